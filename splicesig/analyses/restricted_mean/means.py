"""Restricted mean survival time (RMST): the area under a Kaplan-Meier curve up to a horizon.

Royston and Parmar (2013), BMC Med Res Methodol 13:152.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter
from lifelines.utils import restricted_mean_survival_time

from splicesig.privacy import FEWEST_DESCRIBED
from splicesig.stats.statistic import NotEstimable, Z
from splicesig.validation.estimate import MIN_EVENTS, Estimate, attempt
from splicesig.validation.scored import ScoredSet


def restricted_means(scored: ScoredSet, horizon: float) -> pd.DataFrame:
    """Return the rows of `restricted_means` for one set of patients: each risk group, then their difference.

    Args:
        scored: One signature's scores beside the outcomes.
        horizon: The time in years up to which survival is counted.
    """
    key = scored.key | {"horizon_years": horizon}
    try:
        is_high = scored.risk_groups()
        _check_follow_up(scored, horizon)
    except NotEstimable as reason:
        return pd.DataFrame([key | {"term": "difference"} | _columns(scored, horizon, Estimate(note=str(reason)))])

    rows = []
    for term, members in {"low": ~is_high, "high": is_high}.items():
        group = scored.take(members)
        rows.append(key | {"term": term} | _columns(group, horizon, attempt(_group_mean, group, horizon)))

    strata = np.zeros(len(is_high), int) if scored.strata is None else scored.strata
    is_compared = _in_comparable_stratum(is_high, strata)
    if is_compared.any():
        compared = scored.take(is_compared)
        difference = attempt(_difference, compared, is_high[is_compared], strata[is_compared], horizon)
        if not is_compared.all():
            uncompared = (~is_compared).sum()
            left_out = f"leaves out {uncompared} patients, whose strata have a risk group of under {FEWEST_DESCRIBED}"
            difference = replace(difference, note="; ".join(filter(None, [difference.note, left_out])))
    else:
        compared = scored
        where = "" if scored.strata is None else " in every stratum"
        difference = Estimate(note=f"a risk group has fewer than {FEWEST_DESCRIBED} patients{where}")
    within = {"within_strata": len(np.unique(strata)) > 1}
    rows.append(key | {"term": "difference"} | within | _columns(compared, horizon, difference))
    return pd.DataFrame(rows)


def area_under_curve(time: np.ndarray, event: np.ndarray, horizon: float) -> tuple[float, float]:
    """Return the RMST and its sampling variance, as `rmean` in R's survival gives them.

    The variance sums A² d / (n (n - d)) over the times before the horizon, where d of n patients at risk have an
    event and A is the area under the curve from that time to the horizon.

    Args:
        time: Each patient's follow-up.
        event: Whether it ended in the event.
        horizon: The end of the area, in the unit of `time`.

    Raises:
        NotEstimable: If the curve ends above zero before the horizon, so that part of the area is unknown.
    """
    curve = KaplanMeierFitter().fit(time, event)
    if time.max() < horizon and not event[time == time.max()].all():
        raise NotEstimable("a risk group's follow-up ends before the horizon")
    # lifelines' `return_variance` is the variance of the restricted times among patients, not that of their mean.
    steps = curve.event_table[curve.event_table.index < horizon]
    heights = curve.survival_function_at_times(steps.index).to_numpy()
    areas = heights * np.diff(steps.index, append=horizon)
    remaining = np.cumsum(areas[::-1])[::-1]
    at_risk, events = steps["at_risk"].to_numpy(float), steps["observed"].to_numpy(float)
    greenwood = np.divide(events, at_risk * (at_risk - events), out=np.zeros_like(events), where=at_risk > events)
    return float(restricted_mean_survival_time(curve, horizon)), float(remaining**2 @ greenwood)


def _check_follow_up(scored: ScoredSet, horizon: float) -> None:
    """Raise NotEstimable if no Kaplan-Meier curve of these patients can give an RMST."""
    survival = scored.survival
    if survival.time.max() < horizon:
        raise NotEstimable("nobody is followed to the horizon")
    if survival.competing is not None and (survival.time[survival.competing] < horizon).any():
        raise NotEstimable("competing events occur before the horizon, so Kaplan-Meier curves would misstate the time")


def _group_mean(group: ScoredSet, horizon: float) -> Estimate:
    """Estimate one risk group's RMST, over all its strata together."""
    time = group.survival.time
    if len(time) < FEWEST_DESCRIBED:
        raise NotEstimable(f"fewer than {FEWEST_DESCRIBED} patients")
    mean, variance = area_under_curve(time, group.survival.event, horizon)
    if _events(group, horizon) < MIN_EVENTS:
        return Estimate(mean, note=f"no interval from fewer than {MIN_EVENTS} events before the horizon")
    error = float(np.sqrt(variance))
    is_thin = (time >= horizon).sum() < FEWEST_DESCRIBED
    note = f"fewer than {FEWEST_DESCRIBED} patients are at risk at the horizon" if is_thin else None
    return Estimate(mean, error, max(mean - Z * error, 0), min(mean + Z * error, horizon), note=note)


def _in_comparable_stratum(is_high: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Mark the patients whose stratum has enough of both risk groups. Outcomes play no part in this choice."""
    sizes = pd.crosstab(strata, is_high).min(axis="columns")
    return np.isin(strata, sizes.index[sizes >= FEWEST_DESCRIBED])


def _difference(scored: ScoredSet, is_high: np.ndarray, strata: np.ndarray, horizon: float) -> Estimate:
    """Estimate high less low RMST as the mean of the strata's differences, weighted by n_low n_high / n."""
    time, event = scored.survival.time, scored.survival.event
    codes = np.unique(strata)
    differences, variances, weights = np.zeros((3, len(codes)))
    for at, code in enumerate(codes):
        low, high = (strata == code) & ~is_high, (strata == code) & is_high
        try:
            low_mean, low_variance = area_under_curve(time[low], event[low], horizon)
            high_mean, high_variance = area_under_curve(time[high], event[high], horizon)
        except NotEstimable as reason:
            raise NotEstimable(f"in a stratum, {reason}" if len(codes) > 1 else str(reason)) from reason
        differences[at] = high_mean - low_mean
        variances[at] = low_variance + high_variance
        weights[at] = low.sum() * high.sum() / (low | high).sum()
    weights /= weights.sum()
    difference = float(weights @ differences)
    error = float(np.sqrt(weights**2 @ variances))

    # A small group that has no event by chance has no variance either, and would test as significant. Counting
    # expected events guards against that, and still tests a large group that the signature has kept free of events.
    expected = _events(scored, horizon) * min(is_high.sum(), (~is_high).sum()) / len(is_high)
    if expected < MIN_EVENTS:
        return Estimate(difference, note=f"no test, as a risk group would have under {MIN_EVENTS} events by chance")
    if error == 0:
        return Estimate(difference, note="no test, as the times do not vary within the risk groups")
    return Estimate.wald(difference, error)


def _events(scored: ScoredSet, horizon: float) -> int:
    """Count the events before the horizon. One at the horizon itself takes nothing from the area."""
    return int((scored.survival.event & (scored.survival.time < horizon)).sum())


def _columns(scored: ScoredSet, horizon: float, estimate: Estimate) -> dict[str, float | str | None]:
    """Return the columns that hold an estimate and count the patients behind it."""
    return {
        "patients": len(scored.score),
        "events": _events(scored, horizon),
        "years": estimate.value,
        "std_error": estimate.std_error,
        "low": estimate.low,
        "high": estimate.high,
        "p_value": estimate.p_value,
        "note": estimate.note,
    }
