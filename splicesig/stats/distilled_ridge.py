"""A ridge regression on every feature, and the few features that stand in for it.

The response is the deviance residual of a Cox model of the covariates (Therneau et al. 1990), which makes every step
linear. The ridge's matrix then depends on no outcome, so it is inverted once, and many outcomes share each product.
Call these functions under `serial_blas`, as rounding can steer the selection.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import orth
from scipy.special import expit, xlogy

from splicesig.outcome import Survival
from splicesig.stats.cox.model import fit_cox, martingale_residuals

PENALTY = 3.0
"""The ridge penalty for each feature. It expects all features together to explain a quarter of the response."""
EFFECT_SD = 0.2
"""The prior SD of the effect of a feature that matters by itself, in SDs of the response."""
REDUNDANT = 0.95
"""A feature this correlated with a weightier one, such as an event's complement, is not chosen."""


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
    def _inverse(self) -> np.ndarray:
        """Invert the penalized products of the patients or of the features, whichever are fewer."""
        products = self.x.T @ self.x if self._is_wide else self.x @ self.x.T
        return np.linalg.inv(products + self.penalty * np.eye(len(products))).astype(np.float32)

    @cached_property
    def degrees_of_freedom(self) -> float:
        """Return the trace of the ridge's hat matrix."""
        return len(self._inverse) - self.penalty * float(self._inverse.trace(dtype=np.float64))

    def dual(self, response: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Return the vector that `x` turns into ridge coefficients, beside `known` columns that are not penalized."""
        solved = self._solve(np.column_stack([known, response]))
        of_known, of_response = solved[:, :-1], solved[:, -1]
        return of_response - of_known @ np.linalg.solve(known.T @ of_known, known.T @ of_response)

    def _solve(self, columns: np.ndarray) -> np.ndarray:
        """Solve (x'x + penalty I) a = columns, by Woodbury's identity where the features are fewer."""
        if self._is_wide:
            return self._inverse @ columns
        fitted = self.x.T @ (self._inverse @ (self.x @ columns))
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

    coefficients: np.ndarray
    covariances: np.ndarray
    """Each feature's covariance with the score, given the strata and covariates."""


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
    measured = [(at, block) for at, block in enumerate(blocks) if len(block.rows)]
    coefficients, statistics, covariances = np.zeros((3, len(responses), features), np.float32)
    information = np.zeros(features, np.float32)
    for at, block in measured:
        duals = np.array([block.dual(each.values[at], each.known[at]) for each in responses])
        own = duals @ block.x.T
        coefficients[:, block.where] += own
        statistics[:, block.where] += (1 + PENALTY) * len(block.rows) * own
        information[block.where] += (1 + PENALTY) * block.degrees_of_freedom
    coefficients += own_effects(statistics, information)
    patients = sum(len(block.patients) for block in blocks)
    for at, block in measured:
        scores = coefficients[:, block.where] @ block.x
        adjusted = np.array([_without(each.known[at], score) for each, score in zip(responses, scores, strict=True)])
        covariances[:, block.where] += (adjusted / patients) @ block.x.T
    return [Ridge(*each) for each in zip(coefficients, covariances, strict=True)]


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
    """Return the rows of at most `size` features, the weightiest first, and their weights up to a common factor.

    Each also stands in for its share of the features that are left out, so its coefficient moves 1 / `size` of the way
    to its covariance with the whole score. A signature of one is thus the feature that follows that score best.
    """
    weights = fit.coefficients + (fit.covariances - fit.coefficients) / size
    strength = np.abs(weights)
    # Twice as many leave enough where every event has a complement.
    spare = max(len(strength) - 2 * size, 0)
    pool = np.flatnonzero((strength >= np.partition(strength, spare)[spare]) & (strength > 0))
    # Complements tie up to rounding. Rounding that away lets their names decide, so that folds keep the same one.
    pool = pool[np.argsort(-np.log(strength[pool]).round(3), kind="stable")][: 2 * size]
    chosen = pool[~_is_redundant(_values(blocks, pool))][:size]
    chosen = chosen[np.argsort(-strength[chosen], kind="stable")]
    return chosen, weights[chosen].astype(np.float64)


def noise_of(blocks: Sequence[Block], response: Response, chosen: np.ndarray) -> np.ndarray:
    """Return the chosen rows less what the covariates and the outcome explain; 0 in a cohort that lacks one.

    Features that were chosen for following the outcome resemble each other in training, and not in new patients.
    """
    x = _values(blocks, chosen)
    for block, known, values in zip(blocks, response.known, response.values, strict=True):
        direction = values / max(np.linalg.norm(values), np.float32(1e-15))
        x[:, block.patients] = _without(np.column_stack([known, direction]), x[:, block.patients])
    return x


def _values(blocks: Sequence[Block], rows: np.ndarray) -> np.ndarray:
    """Return these rows for all patients, with 0 in a cohort that lacks one."""
    x = np.zeros((1 + max(block.patients.max() for block in blocks), len(rows)), np.float32)
    for block in blocks:
        if len(block.rows):
            part = block.among(rows)
            own = np.zeros((len(rows), len(block.patients)), np.float32)
            own[part.rows] = part.x
            x[block.patients] = own.T
    return x.T


def _is_redundant(x: np.ndarray) -> np.ndarray:
    """Tell for each row whether it nearly copies or mirrors an earlier one."""
    if not len(x):
        return np.zeros(0, bool)
    unit = x / np.sqrt(np.einsum("ij,ij->i", x, x))[:, None]
    is_alike = np.abs(unit @ unit.T) > REDUNDANT
    return is_alike.argmax(axis=1) < np.arange(len(x))


def _deviance_residuals(outcome: Survival, covariates: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    coefficients = np.nan_to_num(fit_cox(covariates, outcome, strata).coefficients)
    martingale = martingale_residuals(covariates @ coefficients, outcome, strata)
    deviance = -2 * (martingale + xlogy(outcome.event, np.maximum(outcome.event - martingale, 1e-12)))
    return np.sign(martingale) * np.sqrt(np.maximum(deviance, 0))


def _basis(groups: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    return orth(np.column_stack([groups[:, None] == np.unique(groups), covariates - covariates.mean(axis=0)]))


def _without(known: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows - (rows @ known) @ known.T
