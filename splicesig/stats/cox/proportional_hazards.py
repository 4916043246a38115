"""Grambsch and Therneau's test of proportional hazards, as `cox.zph` in R's survival 3.

It is the score test for adding column * g(time) to the fitted model, where g is one minus the Kaplan-Meier
estimate just before that time. lifelines has only the approximation of survival 2, whose p-values can be far off.
"""

import numpy as np
from scipy.special import ndtr

from splicesig.outcome import Survival
from splicesig.stats.cox.derivatives import Model, model_of
from splicesig.stats.cox.feature_fits import fit_blocks
from splicesig.stats.cox.model import CoxFit
from splicesig.stats.cox.risk_sets import risk_sets
from splicesig.stats.cox.standardize import standardize_columns, standardize_features


def ph_test(x: np.ndarray, outcome: Survival, fit: CoxFit, strata: np.ndarray | None = None) -> np.ndarray:
    """Return a p-value for each column of `x`; NaN where the column's fit is not `ok` or events are too few."""
    columns, scale = standardize_columns(x, len(outcome))
    model = model_of(columns, risk_sets(outcome, strata))
    beta = np.append(np.nan_to_num(fit.coefficients * scale), 0.0)
    # As a feature, a column adds nothing to the model that has it, and its trend is tested in that model.
    blocks = standardize_features(columns, model.patient)
    z = fit_blocks(*model, beta, False, time_weights(outcome, model), blocks, len(columns))[0][2]
    return np.where(fit.column_status == "ok", 2 * ndtr(-np.abs(z)), np.nan)


def time_weights(outcome: Survival, model: Model) -> np.ndarray:
    """Return g(time) and its square at each of the model's events, g being centred over the events."""
    from sksurv.nonparametric import kaplan_meier_estimator  # Slow to import.

    times, surviving = kaplan_meier_estimator(outcome.event, outcome.time)
    g = 1 - np.r_[1.0, surviving[:-1]]
    g -= g[np.searchsorted(times, outcome.time[outcome.event])].sum() / max(outcome.events, 1)
    g = g[np.searchsorted(times, outcome.time[model.patient[model.share > 0]])]
    return np.array([g, g * g])
