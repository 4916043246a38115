"""One Cox proportional-hazards model, with Efron's handling of ties."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.stats.cox.derivatives import model_of
from splicesig.stats.cox.newton import COLLINEAR, CONSTANT, NO_INFORMATION, OK, SEPARATED, STATUSES, fit_shared
from splicesig.stats.cox.risk_sets import RiskSets, likelihood_terms, risk_sets
from splicesig.stats.cox.standardize import standardize_columns
from splicesig.stats.simd import kernel


@dataclass(frozen=True, eq=False)
class CoxFit:
    """A fitted Cox model, with estimates per unit of each column.

    `status` is `ok` or the first fault in `column_status`. A `constant` or `collinear` column is left out
    of the model and is NaN throughout. A `separated` or `unconverged` one keeps the last coefficient
    tried, which still ranks patients, and has no standard error.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    std_errors: np.ndarray
    z: np.ndarray
    p_values: np.ndarray
    log_likelihood: float
    null_log_likelihood: float
    status: str
    column_status: np.ndarray


def fit_cox(
    x: np.ndarray, outcome: Survival, strata: np.ndarray | None = None, offset: np.ndarray | None = None
) -> CoxFit:
    """Maximize the partial likelihood of `x`, which is (patients, columns) and may have no columns."""
    columns, scale = standardize_columns(x, len(outcome))
    if offset is not None:
        offset = _centred(offset, outcome)[0]
    fit = fit_shared(model_of(columns, risk_sets(outcome, strata), offset))
    status, information = fit.status[:-1], fit.information[:-1, :-1]
    coefficients = fit.beta[:-1] / scale
    if status.any():
        absent = (status == CONSTANT) | (status == COLLINEAR)
        coefficients[absent] = np.nan
        information[absent] = information[:, absent] = 0
        sizes, directions = np.linalg.eigh(information)
        known = sizes > NO_INFORMATION * max(outcome.events, 1)
        # Where a combination of columns separates, every column in it is without an estimate.
        status[(status == OK) & (np.abs(directions[:, ~known]) > 1e-3).any(axis=1)] = SEPARATED
        covariance = directions[:, known] / sizes[known] @ directions[:, known].T
        covariance[status != OK] = covariance[:, status != OK] = np.nan
    else:
        covariance = np.linalg.inv(information)
    faults = status[status != OK]
    covariance /= scale * scale[:, None]
    std_errors = np.sqrt(covariance.diagonal())
    z = coefficients / std_errors
    return CoxFit(
        coefficients,
        covariance,
        std_errors,
        z,
        2 * ndtr(-np.abs(z)),
        fit.log_likelihood,
        fit.null_log_likelihood,
        STATUSES[faults[0] if len(faults) else OK],
        STATUSES[status],
    )


def log_likelihood(linear_predictor: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> float:
    """Return the partial log-likelihood, with nothing fitted."""
    return _terms(_centred(linear_predictor, outcome)[0], risk_sets(outcome, strata))[0]


def cumulative_hazard(linear_predictor: np.ndarray, outcome: Survival, times: np.ndarray) -> np.ndarray:
    """Return the cumulative hazard at `times` for a linear predictor of 0, as R's `basehaz(fit, centered = FALSE)`."""
    sets = risk_sets(outcome)
    centred, centre = _centred(linear_predictor, outcome)
    jumps = _terms(centred, sets)[1][::-1] * np.exp(-centre)
    passed = np.searchsorted(outcome.time[sets.patient[::-1]], times, side="right")
    return np.concatenate([[0.0], np.cumsum(jumps)])[passed]


def martingale_residuals(
    linear_predictor: np.ndarray, outcome: Survival, strata: np.ndarray | None = None
) -> np.ndarray:
    """Return each patient's observed minus expected events."""
    sets = risk_sets(outcome, strata)
    residuals = outcome.event.astype(np.float64)
    residuals[sets.patient] -= _terms(_centred(linear_predictor, outcome)[0], sets)[2]
    return residuals


def _centred(predictor: np.ndarray, outcome: Survival) -> tuple[np.ndarray, float]:
    predictor = np.asarray(predictor, dtype=np.float64)
    if predictor.shape != outcome.time.shape or not np.isfinite(predictor).all():
        raise InputError("A linear predictor must be one finite number per patient.")
    centre = predictor.sum() / max(len(predictor), 1)
    return predictor - centre, centre


def _terms(predictor: np.ndarray, sets: RiskSets) -> tuple[float, np.ndarray, np.ndarray]:
    return _terms_by_row(predictor[sets.patient], sets.times, sets.share)


@kernel
def _terms_by_row(predictor: np.ndarray, times: np.ndarray, share: np.ndarray) -> tuple:
    risk, jump, expected = np.empty(len(share)), np.empty(len(share)), np.empty(len(share))
    return likelihood_terms(predictor, times, share, risk, jump, expected), jump, expected
