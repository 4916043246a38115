"""Hazard ratios and tests between groups that measure a locked score. Nothing fitted here is used to predict.

Where events compete, they are those of the cumulative incidence: Fine and Gray's ratio, and Gray's test.
"""

import numpy as np
from scipy.special import chdtrc

from splicesig.outcome import Survival
from splicesig.stats.cox.fine_gray import fit_fine_gray
from splicesig.stats.cox.model import CoxFit, fit_cox
from splicesig.stats.metrics.gray import gray_p
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.estimate import NO_ESTIMATE, Estimate

FAULTS = {
    "constant": "it does not vary among these patients",
    "collinear": "it follows from the other terms",
    "separated": "it separates the events completely, so the estimate is infinite",
    "unconverged": "the Cox model did not converge",
}


def fit_effects(x: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> CoxFit:
    if not outcome.events:
        raise NotEstimable("no events")
    fit = fit_fine_gray if outcome.has_competing else fit_cox
    return fit(np.column_stack([x]).astype(np.float64), outcome, strata)


def ratio_of(fit: CoxFit, column: int = -1, widening: float = 1.0) -> Estimate:
    """Return the hazard ratio of one column. A fault in another, such as a stage without events, leaves it valid."""
    if (status := str(fit.column_status[column])) != "ok":
        return Estimate(note=f"{NO_ESTIMATE}: {FAULTS[status]}", brief=NO_ESTIMATE)
    return Estimate.ratio(float(fit.coefficients[column]), widening * float(fit.std_errors[column]))


def hazard_ratio(x: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> Estimate:
    """Return the hazard ratio per unit of `x`, or of its last column."""
    return ratio_of(fit_effects(x, outcome, strata))


def group_test(groups: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> Estimate:
    """Return the p-value that all groups fare alike within each stratum: the log-rank test's, or Gray's."""
    if not outcome.events:
        raise NotEstimable("no events")
    # A group that has left before the first event adds nothing, and makes the variance singular.
    is_at_risk = (outcome.time >= outcome.time[outcome.event].min()) | outcome.ended
    compared = np.isin(groups, groups[is_at_risk])
    names, codes = np.unique(groups[compared], return_inverse=True)
    if len(names) < 2:
        raise NotEstimable("only one group is at risk when events occur")
    outcome, strata = outcome.take(compared), None if strata is None else strata[compared]
    try:
        p_value = gray_p(codes, outcome, strata) if outcome.has_competing else _log_rank_p(codes, outcome, strata)
    except np.linalg.LinAlgError:
        raise NotEstimable("the groups cannot be compared at any event") from None
    return Estimate(p_value)


def _log_rank_p(groups: np.ndarray, outcome: Survival, strata: np.ndarray | None) -> float:
    """Return the log-rank test's p-value, from lifelines or, since that cannot stratify it, from statsmodels."""
    # Both are slow to import, and many who need this module test nothing.
    if strata is None:
        from lifelines.statistics import multivariate_logrank_test

        return float(multivariate_logrank_test(outcome.time, groups, outcome.event).p_value)
    from statsmodels.duration.survfunc import survdiff

    statistic, _ = survdiff(outcome.time, outcome.event.astype(int), groups, strata=strata)
    return float(chdtrc(groups.max(), statistic))
