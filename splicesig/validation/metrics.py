"""The metrics of a survival signature in one subset of a cohort. Patients are compared within their strata."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from splicesig.signature.file import Signature
from splicesig.stats.metrics.brier import brier_score
from splicesig.stats.metrics.concordance import chance_std_error, harrell_c, uno_c
from splicesig.stats.metrics.incidence import incidence
from splicesig.stats.metrics.time_auc import time_auc
from splicesig.stats.risk import risk_of
from splicesig.stats.statistic import NotEstimable
from splicesig.validation import hazards
from splicesig.validation.estimate import MIN_EVENTS, Estimate, ResultRow, attempt
from splicesig.validation.scored import ScoredSet

NO_SIGNATURE = "no signature"
CALIBRATED_HERE = "apparent, since the signature was calibrated on these patients"
OF_INCIDENCE = "of the cumulative incidence, since events compete"


def survival_metrics(
    signature: Signature, scored: ScoredSet, horizons: Sequence[float], endpoint: str | None = None
) -> pd.DataFrame:
    """Return the rows of `validation_metrics`. Whatever cannot be computed is missing, with the reason in `note`."""
    rows = ranking_rows(signature, scored, horizons)
    for metric, compute in (("observed_over_expected", observed_over_expected), ("brier", brier)):
        for horizon in horizons:
            rows.append(_row(signature, scored, metric, horizon, compute, signature))
            if endpoint and signature.endpoint not in (None, endpoint) and not np.isnan(rows[-1]["value"]):
                mismatch = f"risks are predicted for {signature.endpoint}, but observed for {endpoint}"
                rows[-1]["note"] = "; ".join(filter(None, (rows[-1]["note"], mismatch)))
    rows.append(_row(signature, scored, "coverage", None, coverage))
    has_slope = signature.recalibration is not None and signature.recalibration.slope is not None
    if scored.gave_baseline and not scored.apparent:
        calibrated = ["observed_over_expected", "brier"]
        if has_slope:
            calibrated.append("calibration_slope")
        for row in rows:
            if row["metric"] in calibrated:
                row |= {"apparent": True, "note": row["note"] or CALIBRATED_HERE}
    return pd.DataFrame(rows).astype({"horizon_years": float})


def ranking_rows(signature: Signature, scored: ScoredSet, horizons: Sequence[float]) -> list[ResultRow]:
    """Return the rows of the metrics that need no absolute risk, and so hold for any endpoint."""
    untimed = {
        "patients": lambda scored: Estimate(len(scored), note=scored.unscored_reason),
        "events": lambda scored: Estimate(scored.outcome.events),
        "c_index": c_index,
        "uno_c": uno_c_index,
        "hazard_ratio_per_sd": per_sd,
        "hazard_ratio": high_against_low,
        "logrank_p": between_groups_p,
        "calibration_slope": calibration_slope,
    }
    if scored.has_competing:
        untimed["cause_specific_hazard_ratio_per_sd"] = lambda scored: per_sd(scored.cause_specific())
        untimed["cause_specific_hazard_ratio"] = lambda scored: high_against_low(scored.cause_specific())
    rows = [_row(signature, scored, metric, None, compute) for metric, compute in untimed.items()]
    return rows + [_row(signature, scored, "auc", horizon, auc) for horizon in horizons]


def metric_row(metric: str, estimate: Estimate, horizon: float | None = None) -> ResultRow:
    return {"metric": metric, "horizon_years": horizon} | estimate.row("value", "std_error")


def _row(
    signature: Signature,
    scored: ScoredSet,
    metric: str,
    horizon: float | None,
    compute: Callable[..., Estimate],
    *more: object,
) -> ResultRow:
    if signature.model is None:
        estimate = Estimate(note=NO_SIGNATURE)
    else:
        estimate = attempt(compute, scored, *(() if horizon is None else (horizon,)), *more)
    return scored.key | metric_row(metric, estimate, horizon)


def c_index(scored: ScoredSet) -> Estimate:
    """Return Harrell's C, with the standard error of R's `concordance` and the interval of `c_against_chance`."""
    tested = c_against_chance(scored)
    std_error = harrell_c(scored.score, scored.survival, scored.strata).std_error if tested.std_error > 0 else np.nan
    return replace(tested, std_error=std_error, p_value=np.nan)


def c_against_chance(scored: ScoredSet) -> Estimate:
    """Return Harrell's C with the error that it has by chance, whose test holds its level from 10 events."""
    scored.require_events()
    scored.require_spread()
    statistic = harrell_c(scored.score, scored.survival, scored.strata)
    if scored.outcome.events < MIN_EVENTS:
        return _noting_competition(Estimate.share(statistic, scored.outcome.events), scored)
    if not (std_error := chance_std_error(scored.score, scored.survival, scored.strata)):
        raise NotEstimable("the score is the same for all patients who can be compared")
    return _noting_competition(Estimate.against_chance(statistic.value, std_error), scored)


def uno_c_index(scored: ScoredSet) -> Estimate:
    scored.require_events()
    scored.require_spread()
    statistic = uno_c(scored.score, scored.survival, scored.strata)
    return _noting_competition(Estimate.share(statistic, scored.outcome.events), scored)


def auc(scored: ScoredSet, horizon: float) -> Estimate:
    scored.require_spread()
    statistic = time_auc(scored.score, scored.survival, horizon, scored.strata)
    return _noting_competition(Estimate.share(statistic, scored.effective_events(horizon)), scored)


def _noting_competition(estimate: Estimate, scored: ScoredSet) -> Estimate:
    return estimate.noting(OF_INCIDENCE) if scored.has_competing else estimate


def per_sd(scored: ScoredSet) -> Estimate:
    """Return the hazard ratio per SD of these patients' scores, which rests on no cut-off."""
    fit = hazards.fit_effects(scored.standardized(), scored.survival, scored.strata)
    return _noting_competition(hazards.ratio_of(fit, widening=scored.widening), scored)


def high_against_low(scored: ScoredSet) -> Estimate:
    return _noting_competition(hazards.hazard_ratio(scored.risk_groups(), scored.survival, scored.strata), scored)


def between_groups_p(scored: ScoredSet) -> Estimate:
    return _noting_competition(hazards.group_test(scored.risk_groups(), scored.survival, scored.strata), scored)


def calibration_slope(scored: ScoredSet) -> Estimate:
    """Return the Cox coefficient of the score: 1 is ideal, and less means that the score exaggerates."""
    scored.require_spread()
    fit = hazards.fit_effects(scored.score, scored.survival, scored.strata)
    if fit.status != "ok":
        return hazards.ratio_of(fit)
    return Estimate.wald(float(fit.coefficients[0]), float(fit.std_errors[0]))


def require_absolute_risk(scored: ScoredSet) -> None:
    scored.require_patients()
    if scored.risk_withheld:
        raise NotEstimable(f"withheld: {scored.risk_withheld}")


def predicted_risk(scored: ScoredSet, horizon: float, signature: Signature) -> np.ndarray:
    require_absolute_risk(scored)
    if scored.risks is not None:
        if horizon not in scored.risks:
            raise NotEstimable("not every fold has a baseline risk at this horizon")
        return np.asarray(scored.risks[horizon].reindex(scored.samples))
    for baseline in signature.baseline:
        if baseline.horizon_years == horizon:
            return risk_of(scored.score, baseline.cumulative_hazard)
    raise NotEstimable("the signature has no baseline risk at this horizon")


def observed_over_expected(scored: ScoredSet, horizon: float, signature: Signature) -> Estimate:
    expected = float(predicted_risk(scored, horizon, signature).mean())
    curve = incidence(scored.survival)
    observed = curve.risk_at(horizon)
    if observed == 0 or expected == 0:
        raise NotEstimable(f"no event is {'expected' if observed else 'observed'} by this horizon")
    return Estimate.ratio(np.log(observed / expected), curve.std_error[curve.step_at(horizon)] / observed)


def brier(scored: ScoredSet, horizon: float, signature: Signature) -> Estimate:
    risk = predicted_risk(scored, horizon, signature)
    return Estimate.share(brier_score(risk, scored.survival, horizon), scored.effective_events(horizon))


def coverage(scored: ScoredSet) -> Estimate:
    if scored.coverage is None:
        raise NotEstimable(scored.unscored_reason or "nobody was scored")
    return Estimate(scored.coverage)
