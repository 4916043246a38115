"""Fine and Gray's (1999) model of the cumulative incidence, as R's `cmprsk::crr`. No Python library has it.

It is a Cox model in which a patient with a competing event stays at risk, weighted by the chance of being still
uncensored. Ties are Breslow's, and the errors are robust ones that allow for the estimated weights.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from splicesig.outcome import Survival
from splicesig.stats.cox.model import CoxFit, fit_cox
from splicesig.stats.cox.newton import ITERATIONS, NO_INFORMATION, TOLERANCE
from splicesig.stats.cox.standardize import standardize_columns
from splicesig.stats.metrics.censoring import Censoring


class _RiskSets:
    """One risk set for each event. Patients are in the order of stratum and time."""

    def __init__(self, outcome: Survival, strata: np.ndarray) -> None:
        self.censoring = Censoring(outcome)
        self.steps = self.censoring.steps_before_exit()
        self.cases = np.flatnonzero(outcome.event)
        inverse_chance = self.censoring.weights_at_exit()
        self._competing_weight = (inverse_chance * (outcome.ended & ~outcome.event))[:, None]
        self._chance = 1 / inverse_chance[self.cases, None]
        places = strata * len(outcome) + self.steps
        self._start = np.searchsorted(strata, strata[self.cases])
        self._first = np.searchsorted(places, places[self.cases])
        self._end = np.searchsorted(strata, strata[self.cases], side="right")

    def followed_sums(self, values: np.ndarray) -> np.ndarray:
        """Sum each column, for each event, over the patients who are still followed."""
        return _sums_between(values, self._first, self._end)

    def competing_sums(self, values: np.ndarray) -> np.ndarray:
        """Sum each column with weights, for each event, over the patients with an earlier competing event."""
        return self._chance * _sums_between(values * self._competing_weight, self._start, self._first)

    def while_followed(self, values: np.ndarray) -> np.ndarray:
        """Sum each column, for each patient, over the events during their follow-up."""
        return _spread_between(values, self._first, self._end, len(self.steps))

    def after_competing(self, values: np.ndarray) -> np.ndarray:
        """Sum each column with weights, for each patient, over the events after their competing event."""
        spread = _spread_between(values * self._chance, self._start, self._first, len(self.steps))
        return np.asarray(self._competing_weight * spread)


class _Terms(NamedTuple):
    """The partial likelihood at some coefficients."""

    likelihood: float
    score: np.ndarray
    information: np.ndarray
    risk: np.ndarray
    """Each patient's relative hazard, as a column."""
    jump: np.ndarray
    """The step of the baseline hazard at each event, as a column."""
    mean: np.ndarray
    """The mean of each column in each event's risk set."""


def fit_fine_gray(x: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> CoxFit:
    """Fit the subdistribution hazard on `x`, which is patients by columns. Faults are marked as by `fit_cox`."""
    codes = np.zeros(len(outcome), int) if strata is None else np.unique(strata, return_inverse=True)[1]
    order = np.lexsort((outcome.time, codes))
    sets = _RiskSets(outcome.take(order), codes[order])
    status = fit_cox(x, outcome, strata).column_status.copy()
    used = ~np.isin(status, ("constant", "collinear"))
    columns, scale = standardize_columns(x[order][:, used], len(outcome))
    z = columns.T

    beta, terms, null_likelihood = _maximize(z, sets)
    inverse = _inverse(terms.information, len(sets.cases))
    # On the way to infinity the likelihood levels off, while the steps stay long or the information vanishes.
    has_long_step = np.abs(inverse @ terms.score) > 1e-3 * (1 + np.abs(beta))
    is_uninformed = (inverse @ terms.information).diagonal() < 1 - 1e-4
    status[used] = np.where(has_long_step | is_uninformed, "separated", "ok")
    influence = _score_residuals(z, sets, terms) @ inverse / scale

    coefficients, covariance = np.full(len(status), np.nan), np.full((len(status), len(status)), np.nan)
    coefficients[used] = beta / scale
    covariance[np.ix_(used, used)] = influence.T @ influence
    covariance[status != "ok"] = covariance[:, status != "ok"] = np.nan
    std_errors = np.sqrt(covariance.diagonal())
    wald = coefficients / std_errors
    fault = next((each for each in status if each != "ok"), "ok")
    p_values = 2 * ndtr(-np.abs(wald))
    return CoxFit(
        coefficients, covariance, std_errors, wald, p_values, terms.likelihood, null_likelihood, fault, status
    )


def _maximize(z: np.ndarray, sets: _RiskSets) -> tuple[np.ndarray, _Terms, float]:
    """Maximize by Newton's method with step halving. Return the coefficients, their terms and the likelihood at 0."""
    beta = np.zeros(z.shape[1])
    terms = _terms(z, beta, sets)
    null_likelihood, length = terms.likelihood, 1.0
    for _ in range(ITERATIONS):
        step = _inverse(terms.information, len(sets.cases)) @ terms.score
        is_last = step @ terms.score < TOLERANCE
        tried = _terms(z, beta + length * step, sets)
        if np.isfinite(tried.likelihood) and tried.likelihood > terms.likelihood - TOLERANCE:
            beta, terms, length = beta + length * step, tried, 1.0
        else:
            length /= 2
        if is_last:
            break
    return beta, terms, null_likelihood


def _terms(z: np.ndarray, beta: np.ndarray, sets: _RiskSets) -> _Terms:
    predictor = z @ beta
    with np.errstate(all="ignore"):  # A step that overshoots has no finite likelihood, and is halved.
        risk = np.exp(predictor)[:, None]
        weighted = np.hstack([risk, risk * z])
        sums = sets.followed_sums(weighted) + sets.competing_sums(weighted)
        jump = 1 / sums[:, :1]
        mean = sums[:, 1:] * jump
        expected = risk * (sets.while_followed(jump) + sets.after_competing(jump))
        likelihood = float(predictor[sets.cases].sum() + np.log(jump).sum())
        information = (expected * z).T @ z - mean.T @ mean
    return _Terms(likelihood, (z[sets.cases] - mean).sum(axis=0), information, risk, jump, mean)


def _score_residuals(z: np.ndarray, sets: _RiskSets, terms: _Terms) -> np.ndarray:
    """Return each patient's influence on the score: directly, and by way of the estimated censoring weights."""
    risk, jump, mean = terms.risk, terms.jump, terms.mean
    followed = risk * (sets.while_followed(jump * mean) - z * sets.while_followed(jump))
    competing = risk * (sets.after_competing(jump * mean) - z * sets.after_competing(jump))
    residuals = followed + competing
    residuals[sets.cases] += z[sets.cases] - mean

    # Each weight is the chance of being uncensored at the event, over that at the competing event.
    by_event = jump * (sets.competing_sums(risk * z) - mean * sets.competing_sums(risk))
    steps = np.concatenate([sets.steps, sets.steps[sets.cases]])
    for at, sensitivity in enumerate(np.vstack([competing, by_event]).T):
        residuals[:, at] += sets.censoring.influence(steps, sensitivity)
    return np.asarray(residuals)


def _inverse(information: np.ndarray, events: int) -> np.ndarray:
    """Invert the information in the directions that have any."""
    sizes, directions = np.linalg.eigh(information)
    known = sizes > NO_INFORMATION * events
    return np.asarray(directions[:, known] / sizes[known] @ directions[:, known].T)


def _sums_between(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the sum of the rows from each start up to its end."""
    totals = np.vstack([np.zeros(values.shape[1]), np.cumsum(values, axis=0)])
    return np.asarray(totals[ends] - totals[starts])


def _spread_between(values: np.ndarray, starts: np.ndarray, ends: np.ndarray, rows: int) -> np.ndarray:
    """Return an array in which each row of `values` is added to all rows from its start up to its end."""
    changes = np.zeros((rows + 1, values.shape[1]))
    np.add.at(changes, starts, values)
    np.subtract.at(changes, ends, values)
    return np.cumsum(changes, axis=0)[:-1]
