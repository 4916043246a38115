"""One Cox model for every feature, each adjusted for the same covariates."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from splicesig.outcome import Survival
from splicesig.stats.cox.derivatives import model_of
from splicesig.stats.cox.feature_fits import fit_blocks
from splicesig.stats.cox.newton import STATUSES, fit_shared
from splicesig.stats.cox.proportional_hazards import time_weights
from splicesig.stats.cox.risk_sets import risk_sets
from splicesig.stats.cox.standardize import feature_matrix, standardize_columns, standardize_features
from splicesig.stats.simd import WIDTH
from splicesig.stats.threads import chunks, map_threads

# Features are standardized a chunk at a time, of a size that stays in the processor's cache.
CHUNK_VALUES = 100_000


@dataclass(frozen=True, eq=False)
class Screen:
    """Wald tests, one for each feature. Coefficients are per SD; numbers are NaN unless `status` is `ok`."""

    coefficient: np.ndarray
    std_error: np.ndarray
    z: np.ndarray
    p_value: np.ndarray
    status: np.ndarray
    ph_p_value: np.ndarray


def screen_features(
    values: np.ndarray,
    outcome: Survival,
    covariates: np.ndarray | None = None,
    strata: np.ndarray | None = None,
    ph_test: bool = False,
) -> Screen:
    """Fit each row of `values` (features, patients) together with `covariates` (patients, columns).

    A missing value counts as the feature's mean. `ph_p_value` is NaN unless `ph_test` asks for it.
    """
    estimates, status = _screen(values, outcome, covariates, strata, True, ph_test)
    coefficient, std_error, trend = estimates
    z = coefficient / std_error
    ph_p_value = 2 * ndtr(-np.abs(trend)) if ph_test else trend
    return Screen(coefficient, std_error, z, 2 * ndtr(-np.abs(z)), STATUSES[status], ph_p_value)


def score_features(
    values: np.ndarray,
    outcome: Survival,
    covariates: np.ndarray | None = None,
    strata: np.ndarray | None = None,
) -> np.ndarray:
    """Return each feature's score-test z at the fit of the covariates alone; NaN if it is constant or collinear."""
    estimates, _ = _screen(values, outcome, covariates, strata, False, False)
    return estimates[0] / estimates[1]


def _screen(
    values: np.ndarray,
    outcome: Survival,
    covariates: np.ndarray | None,
    strata: np.ndarray | None,
    refit: bool,
    ph_test: bool,
) -> tuple[np.ndarray, np.ndarray]:
    n = len(outcome)
    values = feature_matrix(values, n)
    model = model_of(standardize_columns(covariates, n)[0], risk_sets(outcome, strata))
    origin = fit_shared(model).beta
    weights = time_weights(outcome, model) if ph_test else np.empty((0, 0))
    estimates, status = np.empty((3, len(values))), np.empty(len(values), np.int8)

    def fit_chunk(chunk: slice) -> None:
        blocks = standardize_features(values[chunk], model.patient)
        estimates[:, chunk], status[chunk] = fit_blocks(*model, origin, refit, weights, blocks, len(status[chunk]))

    map_threads(fit_chunk, chunks(len(values), WIDTH * max(32, CHUNK_VALUES // (WIDTH * max(n, 1)))))
    return estimates, status
