"""A ridge regression on every feature, and the few features that best stand in for it.

The response is the deviance residual of a Cox model of the covariates, which makes every step linear. Each cohort
has its own ridge, on the features that it measures, and their coefficients are added up.
No step forms a matrix of patients by patients or of all features by all features, so time grows as the data do.
Many outcomes can share each matrix product. Call these functions under `serial_blas`, as rounding steers the selection.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import orth, solve_triangular
from scipy.special import xlogy

from splicesig.compiled import compiled
from splicesig.outcome import Survival
from splicesig.stats.cox.model import fit_cox, martingale_residuals

# The prior of the ridge.
PENALTY = 3.0
"""Noise over signal: all features together are expected to explain a quarter of the response."""
EVIDENCE = 0.25
"""The log odds that a feature matters rise by this much for each unit of z squared."""
EXPECTED = 2.0
"""How many features are expected to matter by themselves."""
MEDIAN_CHI_SQUARED = 0.455
TOLERANCE = 1e-3
"""The share of the response that the conjugate gradients may leave unsolved."""

# The distillation.
POOL = 800
CORRELATION = 0.2
"""How far sample correlations between features are believed. At 1, noise is copied along with the score."""
SPREADING = 0.5
"""A penalty on squared weights, so that no single measurement carries a signal that several share."""
REDUNDANT = 0.95
"""A feature this correlated with a chosen one, such as an event's complement, is not chosen too."""

# The size.
RUNNER_UP, LEAD = 20, 10.0
"""A signal is sparse if the best z squared is twice that of this rank, and this much more. Noise seldom is."""
LEAST_GAIN = 0.003
"""For a sparse signal, selection stops at a feature that adds less than this share of what the chosen ones explain."""
NEGLIGIBLE = 1e-5
"""The share that takes the place of `LEAST_GAIN` for a signal that is not sparse."""


@dataclass(frozen=True, eq=False)
class Block:
    """One cohort's measurements."""

    rows: np.ndarray
    """The features that it measures, as ascending positions among all."""
    patients: np.ndarray
    x: np.ndarray
    """The values, centred and on one scale, as float32: (rows, patients)."""
    squares: np.ndarray
    """Each row's mean square."""
    sd: np.ndarray
    """Each row's SD as it was measured."""

    @cached_property
    def where(self) -> np.ndarray | slice:
        """Return `rows` as an index. Where there is no gap it is a slice, which copies nothing."""
        return slice(len(self.rows)) if len(self.rows) and self.rows[-1] < len(self.rows) else self.rows

    def among(self, features: np.ndarray) -> "Block":
        """Return the block as if there were only these ascending features."""
        there = np.searchsorted(self.rows, features)
        here = np.flatnonzero(self.rows.take(there, mode="clip") == features)
        there = there[here]
        return Block(here, self.patients, self.x[there], self.squares[there], self.sd[there])


@dataclass(frozen=True, eq=False)
class Response:
    """One outcome, block by block."""

    known: list[np.ndarray]
    """Orthonormal columns that span the strata and covariates."""
    values: list[np.ndarray]
    """The deviance residuals, less what is known."""


@dataclass(frozen=True, eq=False)
class Ridge:
    """A ridge regression, as far as distillation needs it."""

    response: Response
    pull: np.ndarray
    """Every feature's shrunk covariance with the ridge's score; see `distil`."""
    is_sparse: bool


@dataclass(frozen=True, eq=False)
class Distilled:
    chosen: np.ndarray
    """The rows of the chosen features, the weightiest first."""
    weights: np.ndarray
    """The chosen features' weights, up to one factor that cross-validation must supply."""
    noise: np.ndarray
    """The chosen rows less what the covariates and the outcome explain; 0 in a cohort that lacks one."""


def response_of(
    blocks: Sequence[Block], outcome: Survival, covariates: np.ndarray, strata: np.ndarray | None
) -> Response | None:
    """Return the ridge's response, or None if the outcome does not vary beyond the strata and covariates."""
    groups = np.zeros(len(outcome), np.int64) if strata is None else strata
    residuals = _deviance_residuals(outcome, covariates, strata)
    known = [_basis(groups[block.patients], covariates[block.patients]) for block in blocks]
    values = [_without(own, residuals[block.patients]) for block, own in zip(blocks, known, strict=True)]
    if not blocks or (sd := np.concatenate(values).std()) < 1e-6:
        return None
    return Response([own.astype(np.float32) for own in known], [(own / sd).astype(np.float32) for own in values])


def ridges(blocks: Sequence[Block], head_start: np.ndarray, responses: Sequence[Response]) -> list[Ridge]:
    """Fit one ridge for each response. `head_start` multiplies each feature's prior odds."""
    parts = [
        (block, np.array([each.values[at] for each in responses]), _stacked([each.known[at] for each in responses]))
        for at, block in enumerate(blocks)
        if len(block.rows)
    ]
    products = [values @ block.x.T for block, values, _ in parts]
    total, variances, target = np.zeros((3, len(responses), len(head_start)), np.float32)
    for (block, values, _), own in zip(parts, products, strict=True):
        total[:, block.where] += own
        variances[:, block.where] += block.squares * (values * values).sum(axis=1, keepdims=True)
    z_squared = total * total / np.maximum(variances, np.float32(1e-12))
    ranked = np.sort(z_squared)
    prior = prior_variance(z_squared, ranked, head_start)
    for (block, values, known), own in zip(parts, products, strict=True):
        # A small panel's few features would otherwise be credited with the whole signal.
        share = (variance := prior[:, block.where]).sum(axis=1, keepdims=True)
        target[:, block.where] += np.sqrt(share) * ridge(block.x, values, own, variance / share, known)
    pull, patients = (1 - CORRELATION) * target, sum(len(block.patients) for block in blocks)
    for block, _, known in parts:
        scores = _without(known, (target[:, block.where] @ block.x)[:, None])[:, 0]
        pull[:, block.where] += (CORRELATION / patients * scores) @ block.x.T
    return [Ridge(*each) for each in zip(responses, pull, is_sparse(ranked).tolist(), strict=True)]


def prior_variance(z_squared: np.ndarray, ranked: np.ndarray, head_start: np.ndarray) -> np.ndarray:
    """Return each feature's share of each row's signal: nearly even, unless a few stand far out from the rest.

    Where signal is diffuse every z is inflated, so z is judged against the bulk, as in genomic control.
    """
    count = len(head_start)
    median = (ranked[:, (count - 1) // 2, None] + ranked[:, count // 2, None]) / 2
    against = (head_start.sum() / (EXPECTED * head_start)).astype(np.float32)
    chance = 1 / (1 + against * np.exp(z_squared * (-EVIDENCE / np.maximum(median / MEDIAN_CHI_SQUARED, 1))))
    return chance / chance.sum(axis=1, keepdims=True)


def is_sparse(ranked: np.ndarray) -> np.ndarray:
    """Tell whether a few lead each ascending row of z² by far. A programme of many genes raises the runners-up too."""
    runner_up = ranked[:, -min(RUNNER_UP, (ranked.shape[1] + 2) // 2)]
    return ranked[:, -1] > runner_up + np.maximum(runner_up, LEAD)


def ridge(
    x: np.ndarray, responses: np.ndarray, products: np.ndarray, variance: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """Return each response's posterior mean coefficients beside its `known` columns, which are not penalized.

    `products` is `responses @ x.T`. These are conjugate gradients among the patients, side by side, which SciPy does
    not offer. A row that has converged stays still, so its neighbours do not change it.
    """
    residual, direction, coefficients = responses.copy(), responses, np.zeros_like(variance)
    size = (residual * residual).sum(axis=1, keepdims=True)
    goal = TOLERANCE**2 * size
    for _ in range(10 * x.shape[1]):
        weighted = products * variance
        image = _without(known, (weighted @ x)[:, None])[:, 0] + PENALTY * direction
        step = (size > goal) * size / np.maximum((direction * image).sum(axis=1, keepdims=True), 1e-30)
        coefficients += step * weighted
        residual -= step * image
        size, before = (residual * residual).sum(axis=1, keepdims=True), size
        if not (size > goal).any():
            break
        direction = residual + (size > goal) * size / np.maximum(before, 1e-30) * direction
        products = direction @ x.T
    return coefficients


def distilled(blocks: Sequence[Block], fit: Ridge, patients: int, size: int) -> Distilled:
    """Choose at most `size` features to stand in for the ridge, from a pool of those with the strongest pull."""
    most = min(max(POOL, 2 * size), len(fit.pull))
    pool = np.sort(np.argpartition(-np.abs(fit.pull), most - 1)[:most])
    x = np.zeros((patients, most), np.float32)
    for block, known in zip(blocks, fit.response.known, strict=True):
        if len(block.rows):
            pooled = block.among(pool)
            own = np.zeros((len(block.patients), most), np.float32)
            own[:, pooled.where] = pooled.x.T - known @ (known.T @ pooled.x.T)
            x[block.patients] = own
    chosen, weights = distil(x, fit.pull[pool], size, LEAST_GAIN if fit.is_sparse else NEGLIGIBLE)
    order = np.argsort(-np.abs(weights), kind="stable")
    # Features that were chosen for following the outcome resemble each other here, and not in new patients.
    noise = x[:, chosen[order]]
    for block, values in zip(blocks, fit.response.values, strict=True):
        noise[block.patients] -= np.outer(values / max(values @ values, 1e-30), values @ noise[block.patients])
    return Distilled(pool[chosen[order]], weights[order], noise.T)


def distil(x: np.ndarray, pull: np.ndarray, size: int, least_gain: float) -> tuple[np.ndarray, np.ndarray]:
    """Select columns forward, with weights w, to minimize (w - target)' S (w - target) + SPREADING w'w.

    S is the features' covariance, shrunk toward the identity, and `pull` is S target. The first term is thus the
    squared difference between the two scores that is expected in new patients.
    """
    chosen, factor, leads = _forward(x, pull.astype(np.float64), min(size, len(pull)), least_gain)
    return chosen, solve_triangular(factor, leads, trans="T", lower=True, check_finite=False) if len(chosen) else leads


@compiled(fastmath={"reassoc", "contract"})
def _forward(x: np.ndarray, pull: np.ndarray, size: int, least_gain: float) -> tuple:
    """Return the columns in the order chosen, their Cholesky factor L of S + SPREADING, and the solution of L z = pull.

    Off the diagonal, S is a product over patients. So is each column of L, as `bases[step] @ x`, and neither is formed.
    """
    patients, count = x.shape
    chosen, factor, leads = np.empty(size, np.int64), np.zeros((size, size), np.float32), np.empty(size)
    picked, bases = np.empty((size, patients), np.float32), np.empty((size, patients), np.float32)
    residual, squares, variance, gain = np.empty(count), np.zeros(count), np.empty(count), np.empty(count)
    direction, column = np.empty(count), np.zeros(count, np.float32)
    for j in range(patients):
        for i in range(count):
            squares[i] += x[j, i] * x[j, i]
    for i in range(count):
        residual[i], variance[i] = pull[i], CORRELATION * squares[i] / patients + 1 - CORRELATION + SPREADING
        # 0 bars a feature, here one that the covariates determine.
        direction[i] = pull[i] if squares[i] > 1e-6 * patients else 0.0
    step, explained, lead = 0, 0.0, 0.0
    while step < size:
        for i in range(count):
            residual[i] -= column[i] * lead
            variance[i] -= column[i] * column[i]
            column[i] = 0
            # A feature may not enter against its own direction, merely to cancel another's noise.
            gain[i] = residual[i] * residual[i] / variance[i] if residual[i] * direction[i] > 0 else 0.0
        best, most = -1, least_gain * explained
        for i in range(count):
            if gain[i] > most:
                best, most = i, gain[i]
        if best < 0:
            break
        own, basis, is_redundant, direction[best] = picked[step], bases[step], False, 0.0
        for j in range(patients):
            own[j], basis[j] = x[j, best], 0
        if step:
            alike = np.dot(picked[:step], own)
            for earlier in range(step):
                is_redundant |= alike[earlier] ** 2 >= REDUNDANT**2 * squares[chosen[earlier]] * squares[best]
            np.dot(bases[:step], own, factor[step, :step])
            np.dot(factor[step, :step], bases[:step], basis)
        if not is_redundant:
            root = np.sqrt(variance[best])
            for j in range(patients):
                basis[j] = (CORRELATION / patients * own[j] - basis[j]) / root
            np.dot(basis, x, column)
            lead, explained = residual[best] / root, explained + most
            chosen[step], factor[step, step], leads[step] = best, root, lead
            step += 1
    return chosen[:step], factor[:step, :step], leads[:step]


def _deviance_residuals(outcome: Survival, covariates: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    coefficients = np.nan_to_num(fit_cox(covariates, outcome, strata).coefficients)
    martingale = martingale_residuals(covariates @ coefficients, outcome, strata)
    deviance = -2 * (martingale + xlogy(outcome.event, np.maximum(outcome.event - martingale, 1e-12)))
    return np.sign(martingale) * np.sqrt(np.maximum(deviance, 0))


def _basis(groups: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    return orth(np.column_stack([groups[:, None] == np.unique(groups), covariates - covariates.mean(axis=0)]))


def _stacked(known: Sequence[np.ndarray]) -> np.ndarray:
    """Stack the responses' known columns, padded with columns of 0 to one width."""
    stack = np.zeros((len(known), len(known[0]), max(each.shape[1] for each in known)), np.float32)
    for layer, each in zip(stack, known, strict=True):
        layer[:, : each.shape[1]] = each
    return stack


def _without(known: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows - (rows @ known) @ known.mT
