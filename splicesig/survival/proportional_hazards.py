"""Grambsch and Therneau's test of proportional hazards, as `cox.zph` in R's survival 3.

It is the score test for adding column * g(time) to the fitted model, where g is one minus the Kaplan-Meier
estimate just before that time.
"""

import numpy as np
from scipy.special import ndtr
from sksurv.nonparametric import kaplan_meier_estimator

from splicesig.outcome import Survival
from splicesig.survival.cox import CoxFit
from splicesig.survival.derivatives import Model, Terms, differentiate, expected_events, model_of, terms_for
from splicesig.survival.lanes import (
    allocate,
    if_above,
    kernel,
    load,
    sqrt,
    store,
    subroutine,
)
from splicesig.survival.newton import NO_INFORMATION, Search, evaluate_shared, factorize, search_for
from splicesig.survival.risk_sets import risk_sets
from splicesig.survival.standardize import standardize_columns


def ph_test(x: np.ndarray, outcome: Survival, fit: CoxFit, strata: np.ndarray | None = None) -> np.ndarray:
    """A p-value for each column of `x`; NaN where the column's fit is not `ok` or events are too few."""
    columns, scale = standardize_columns(x, len(outcome))
    model = model_of(columns, risk_sets(outcome, strata))
    beta = np.append(np.nan_to_num(fit.coefficients * scale), 0.0)
    z = _test_columns(*model, beta, time_weights(outcome, model))
    return np.where(fit.column_status == "ok", 2 * ndtr(-np.abs(z)), np.nan)


def time_weights(outcome: Survival, model: Model) -> np.ndarray:
    """g and its square at each of the model's events, g being centred over the events."""
    times, surviving = kaplan_meier_estimator(outcome.event, outcome.time)
    g = 1 - np.r_[1.0, surviving[:-1]]
    g -= g[np.searchsorted(times, outcome.time[outcome.event])].sum() / max(outcome.events, 1)
    g = g[np.searchsorted(times, outcome.time[model.patient[model.share > 0]])]
    return np.array([g, g * g])


@subroutine
def trend_z(
    model: Model,
    feature: np.ndarray,
    weights: np.ndarray,
    column: int,
    terms: Terms,
    search: Search,
    z: np.ndarray,
) -> None:
    """Store the test's z for one column, given the fit's `terms` and their factors in `search`.

    Overwrites the score and information from `column` on.
    """
    p, information, solved = len(search.beta), terms.information, search.accepted
    expected_events(model, weights[1], terms)
    differentiate(model, feature, weights[1], column, terms)
    variance = load(information, column * p + column)
    expected_events(model, weights[0], terms)
    differentiate(model, feature, weights[0], column, terms)
    for j in range(p):
        entry = load(information, max(j, column) * p + min(j, column))
        for k in range(j):
            entry -= load(search.lower, j * p + k) * load(solved, k)
        store(solved, j, entry)
        variance -= entry * entry * load(search.precision, j)
    floor = NO_INFORMATION * len(terms.jump)
    store(z, 0, if_above(variance, floor, load(terms.score, column) / sqrt(variance), np.nan))


@kernel
def _test_columns(
    design: np.ndarray,
    offset: np.ndarray,
    patient: np.ndarray,
    times: np.ndarray,
    share: np.ndarray,
    beta: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    model = Model(design, offset, patient, times, share)
    terms, search, feature = terms_for(design, times), search_for(design), allocate(len(patient))
    evaluate_shared(model, feature, beta, terms, search)
    factorize(terms, np.int64(0), search)
    z, lanes = np.empty(len(beta) - 1), allocate(1)
    for column in range(len(z)):
        trend_z(model, feature, weights, column, terms, search, lanes)
        z[column] = lanes[0, 0]
    return z
