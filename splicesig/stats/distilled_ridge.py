"""A ridge regression on every feature, and the few features that stand in for it.

The response is the deviance residual of a Cox model of the covariates (Therneau et al. 1990), which makes every step
linear. The ridge's matrix then depends on no outcome, so it is inverted once, and many outcomes share each product.
Call these functions under `serial_blas`, as rounding can steer the selection.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, get_lapack_funcs, orth
from scipy.special import expit, xlogy

from splicesig.outcome import Survival
from splicesig.stats.cox.model import fit_cox, martingale_residuals

PENALTY = 3.0
"""The ridge penalty for each feature. It expects all features together to explain a quarter of the response."""
EFFECT_SD = 0.2
"""The prior SD of the effect of a feature that matters by itself, in SDs of the response."""
CORRELATION = 0.2
"""How far sample correlations between features are believed. At 1, noise is copied along with the score."""
REDUNDANT = 0.95
"""A feature this correlated with one that contributes more, such as an event's complement, is not chosen."""


@dataclass(frozen=True, eq=False)
class Block:
    """One cohort's measurements, with the parts of its ridge regression that depend on no outcome."""

    rows: np.ndarray
    """The features that it measures, as ascending positions among all."""
    patients: np.ndarray
    x: np.ndarray
    """The values, centred and on one scale, as float32: (rows, patients)."""

    @cached_property
    def where(self) -> np.ndarray | slice:
        """Return `rows` as an index. Where there is no gap it is a slice, which copies nothing."""
        return slice(len(self.rows)) if self.rows[-1] < len(self.rows) else self.rows

    @property
    def penalty(self) -> float:
        return PENALTY * len(self.rows)

    @property
    def _is_wide(self) -> bool:
        return len(self.rows) >= len(self.patients)

    @cached_property
    def _root(self) -> np.ndarray:
        """Return R, where R'R inverts the penalized products of the patients or, if fewer, of the features."""
        products = self.x.T @ self.x if self._is_wide else self.x @ self.x.T
        products[np.diag_indices(len(products))] += self.penalty
        factor = cholesky(products, lower=True, check_finite=False)
        return get_lapack_funcs("trtri", [factor])(factor, lower=True)[0]

    @cached_property
    def degrees_of_freedom(self) -> float:
        """Return the trace of the ridge's hat matrix."""
        return len(self._root) - self.penalty * float(np.square(self._root).sum(dtype=np.float64))

    def dual(self, response: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Return the vector that `x` turns into ridge coefficients, beside `known` columns that are not penalized."""
        solved = self._solve(np.column_stack([known, response]))
        of_known, of_response = solved[:, :-1], solved[:, -1]
        return of_response - of_known @ np.linalg.solve(known.T @ of_known, known.T @ of_response)

    def _solve(self, columns: np.ndarray) -> np.ndarray:
        """Solve (x'x + penalty I) a = columns, by Woodbury's identity where the features are fewer."""
        if self._is_wide:
            return self._root.T @ (self._root @ columns)
        fitted = self.x.T @ (self._root.T @ (self._root @ (self.x @ columns)))
        return (columns - fitted) / self.penalty

    def among(self, features: np.ndarray) -> "Block":
        """Return the block as if there were only these features, in this order."""
        there = np.searchsorted(self.rows, features)
        here = np.flatnonzero(self.rows.take(there, mode="clip") == features)
        return Block(here, self.patients, self.x[there[here]])


@dataclass(frozen=True, eq=False)
class Response:
    """One outcome, block by block."""

    known: list[np.ndarray]
    """Orthonormal columns that span the strata and covariates."""
    values: list[np.ndarray]
    """The deviance residuals, less what is known, with an SD of 1 over all blocks."""


@dataclass(frozen=True, eq=False)
class Ridge:
    """A score from all features."""

    response: Response
    coefficients: np.ndarray
    covariances: np.ndarray
    """Each feature's covariance with the score where it is measured, given the strata and covariates."""
    measured: np.ndarray
    """The share of patients whose cohort measures each feature."""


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


def ridges(blocks: Sequence[Block], features: int, responses: Sequence[Response]) -> list[Ridge]:
    """Fit each response: the sum of the cohorts' ridge coefficients, plus each feature's own effect.

    A ridge is a linear mixed model. Its coefficients are proportional to that model's score statistics for one more
    effect of each feature, and its degrees of freedom to their mean information.
    """
    usable = [(at, block) for at, block in enumerate(blocks) if len(block.rows)]
    coefficients, statistics, covariances = np.zeros((3, len(responses), features), np.float32)
    information, counts = np.zeros((2, features), np.float32)
    for at, block in usable:
        duals = np.array([block.dual(each.values[at], each.known[at]) for each in responses])
        own = duals @ block.x.T
        coefficients[:, block.where] += own
        statistics[:, block.where] += (1 + PENALTY) * len(block.rows) * own
        information[block.where] += (1 + PENALTY) * block.degrees_of_freedom
        counts[block.where] += len(block.patients)
    coefficients += own_effects(statistics, information)
    for at, block in usable:
        scores = coefficients[:, block.where] @ block.x
        adjusted = np.array([_without(each.known[at], score) for each, score in zip(responses, scores, strict=True)])
        covariances[:, block.where] += adjusted @ block.x.T
    covariances /= np.maximum(counts, 1)
    measured = counts / sum(len(block.patients) for block in blocks)
    return [Ridge(*each, measured) for each in zip(responses, coefficients, covariances, strict=True)]


def own_effects(statistics: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Return the posterior mean of an effect that about one feature has, and that is otherwise 0.

    The prior is the sparse part of Zhou et al. (2013), taken one feature at a time, and the Bayes factor is that of
    Wakefield (2009). The result is next to nothing unless a feature stands out from all that the ridge explains.
    """
    variance = 1 / (information + EFFECT_SD**-2)
    effect = statistics * variance
    log_bayes_factor = (statistics * effect + np.log(variance / EFFECT_SD**2)) / 2
    log_prior_odds = np.float32(-np.log(len(information)))
    return effect * expit(log_bayes_factor + log_prior_odds)


def distil(blocks: Sequence[Block], fit: Ridge, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of at most `size` features, the weightiest first, and weights whose score has an SD of 1.

    They are those that contribute most to the variance of the ridge's score: a coefficient times a covariance.
    Their weights are the regression of that score on them, if the covariance matrix of all features is the observed
    one times `CORRELATION`, and the identity for the rest.
    """
    contributions = np.abs(fit.coefficients * fit.covariances)
    # A few spare ones are usually enough. Twice as many leave enough even where every event has a complement.
    for count in (size + size // 16, 2 * size):
        pool = _largest(contributions, count)
        if not len(pool):
            return pool, np.zeros(0)
        x = _adjusted(blocks, fit.response, pool)
        products = x @ x.T / x.shape[1]
        kept = np.flatnonzero(_is_distinct(products))[:size]
        if len(kept) == size or len(pool) < count:
            break
    chosen = pool[kept]
    if not len(chosen):
        return chosen, np.zeros(0)
    among = CORRELATION * products[kept][:, kept]
    among[np.diag_indices(len(kept))] += 1 - CORRELATION
    with_score = CORRELATION * fit.measured[chosen] * fit.covariances[chosen]
    with_score += (1 - CORRELATION) * fit.coefficients[chosen]
    weights = cho_solve(cho_factor(among, check_finite=False), with_score, check_finite=False).astype(np.float64)
    # Cross-validation carries a slope over from the folds, so the scale must not depend on what stood out in them.
    weights /= (weights @ x[kept]).std()
    order = np.argsort(-np.abs(weights), kind="stable")
    return chosen[order], weights[order]


def noise_of(blocks: Sequence[Block], response: Response, chosen: np.ndarray) -> np.ndarray:
    """Return the chosen rows less what the covariates and the outcome explain; 0 in a cohort that lacks one.

    Features that were chosen for following the outcome resemble each other in training, and not in new patients.
    """
    directions = [values / max(np.linalg.norm(values), np.float32(1e-15)) for values in response.values]
    known = [np.column_stack(each) for each in zip(response.known, directions, strict=True)]
    return _adjusted(blocks, replace(response, known=known), chosen)


def _largest(strength: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of at most `count` positive values, from the largest down."""
    spare = max(len(strength) - count, 0)
    found = np.flatnonzero((strength >= np.partition(strength, spare)[spare]) & (strength > 0))
    # Complements differ only by rounding error. Without it their names decide, so that folds keep the same one.
    return found[np.argsort(-np.log(strength[found]).round(3), kind="stable")][:count]


def _adjusted(blocks: Sequence[Block], response: Response, rows: np.ndarray) -> np.ndarray:
    """Return these rows less what is known, for one block's patients after another's; 0 where a block lacks one."""
    parts = [np.zeros((len(rows), len(block.patients)), np.float32) for block in blocks]
    for part, block, known in zip(parts, blocks, response.known, strict=True):
        if len(block.rows):
            own = block.among(rows)
            part[own.rows] = _without(known, own.x)
    return np.hstack(parts)


def _is_distinct(covariances: np.ndarray) -> np.ndarray:
    """Tell for each feature whether it varies at all, and neither copies nor mirrors an earlier one."""
    variances = covariances.diagonal()
    varies = variances > 1e-6
    bound = np.sqrt(REDUNDANT * np.where(varies, variances, np.inf))
    is_alike = np.abs(covariances) > np.outer(bound, bound)
    is_first = is_alike.argmax(axis=1) == np.arange(len(variances))  # Each is like itself.
    return varies & is_first


def _deviance_residuals(outcome: Survival, covariates: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    coefficients = np.nan_to_num(fit_cox(covariates, outcome, strata).coefficients)
    martingale = martingale_residuals(covariates @ coefficients, outcome, strata)
    deviance = -2 * (martingale + xlogy(outcome.event, np.maximum(outcome.event - martingale, 1e-12)))
    return np.sign(martingale) * np.sqrt(np.maximum(deviance, 0))


def _basis(groups: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    return orth(np.column_stack([groups[:, None] == np.unique(groups), covariates - covariates.mean(axis=0)]))


def _without(known: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows - (rows @ known) @ known.T
