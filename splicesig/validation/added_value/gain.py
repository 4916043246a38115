"""What the score adds to the covariates: both locked models, measured on the same patients."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from splicesig.stats.metrics.brier import brier_score
from splicesig.stats.metrics.concordance import harrell_c
from splicesig.stats.metrics.time_auc import time_auc
from splicesig.stats.random_effects import random_effects
from splicesig.stats.statistic import NotEstimable, Statistic
from splicesig.validation.added_value.clinical_models import MODELS, Models, Which
from splicesig.validation.estimate import MIN_EVENTS, Estimate, ResultRow, stack
from splicesig.validation.scored import ScoredSet

CURVE_POINTS = 25


def added_value(models: Models | str, scored: ScoredSet, horizons: Sequence[float]) -> pd.DataFrame:
    """Return the rows of `added_value`. Text in place of the models is the reason that there are none."""
    metrics = [("c_index", None), *((metric, horizon) for metric in ("auc", "brier") for horizon in horizons)]
    usable = scored if isinstance(models, str) else models.usable(scored)
    rows = []
    for metric, horizon in metrics:
        row = usable.key | usable.counts | {"metric": metric, "horizon_years": horizon}
        if isinstance(models, str):
            rows.append(row | {"note": models})
        else:
            measure = partial(_measure, models, usable, metric, horizon)
            both = {which: partial(measure, which) for which in ("combined", "clinical")}
            rows.append(row | paired(both, events_by(usable, horizon), models.note))
    return pd.DataFrame(rows)


def _measure(models: Models, scored: ScoredSet, metric: str, horizon: float | None, which: Which) -> Statistic:
    scored.require_events()
    if metric == "brier" and horizon:
        return scored.widened(brier_score(models.risk(which, scored, horizon), scored.survival, horizon))
    return scored.widened(ranking(models.predictor(which, scored), scored, horizon))


def pooled_gain(models: Models, sets: Sequence[ScoredSet]) -> pd.DataFrame:
    """Return the row of `pooled_gains` for these sets of one kind, if any gives Harrell's C under both models."""
    each = stack([added_value(models, scored, ()) for scored in sets])
    if "std_error" not in each or (each := each.dropna(subset="std_error")).empty:
        return pd.DataFrame()
    if (each["std_error"] > 0).any():
        each = each[each["std_error"] > 0]
        pooled = random_effects(each["difference"].to_numpy(float), each["std_error"].to_numpy(float))
        weights, gain = pooled.weights, Estimate.wald(pooled.value, pooled.std_error)
    else:  # Both models rank every patient alike.
        weights, gain = each["events"] / each["events"].sum(), Estimate(0.0)
    row = {"subset": sets[0].subset, "cohorts": len(each)} | each[["patients", "events"]].sum().to_dict()
    row["adjusted_for"] = ", ".join(models.fitted) or None
    row |= {which: float(weights @ each[which]) for which in MODELS}
    return pd.DataFrame([row | gain.noting(models.note).row("difference", "std_error", "p_value")])


def ranking(predictor: np.ndarray, scored: ScoredSet, horizon: float | None) -> Statistic:
    """Return the predictor's AUC at the horizon, or Harrell's C if there is no horizon."""
    scored.require_events()
    if horizon is None:
        return harrell_c(predictor, scored.survival, scored.strata)
    return time_auc(predictor, scored.survival, horizon, scored.strata)


def events_by(scored: ScoredSet, horizon: float | None) -> int:
    return scored.outcome.events if horizon is None else scored.effective_events(horizon)


def paired(measures: Mapping[str, Callable[[], Statistic]], events: int, note: str | None = None) -> ResultRow:
    """Return two statistics of the same patients under their names, and the first minus the second."""
    try:
        first, second = (measure() for measure in measures.values())
    except NotEstimable as reason:
        return {"note": str(reason)}
    difference = Estimate.difference(first - second, events).noting(note)
    values = dict(zip(measures, (first.value, second.value), strict=True))
    return values | difference.row("difference", "std_error", "p_value")


def predictors_of(models: Models | None, scored: ScoredSet) -> dict[str, ScoredSet]:
    """Return the score in all these patients, and each locked model as the score of those to whom it applies."""
    if not models or not len(usable := models.usable(scored)):
        return {"score": scored}
    return {"score": scored} | {which: replace(usable, score=models.predictor(which, usable)) for which in MODELS}


def auc_curves(models: Models | None, scored: ScoredSet, horizons: Sequence[float]) -> pd.DataFrame:
    """Return the rows of `auc_curves`: the AUC over time of the score and of each locked model."""
    predictors = predictors_of(models, scored)
    return pd.DataFrame(
        {"model": model} | row for model, own in predictors.items() for row in _auc_over_time(own, horizons)
    )


def _auc_over_time(scored: ScoredSet, horizons: Sequence[float]) -> Iterator[ResultRow]:
    """Yield the AUC at times across the span that has enough cases and controls."""
    outcome = scored.survival
    if outcome.events < MIN_EVENTS:
        return
    first, last = np.sort(outcome.time[outcome.event])[MIN_EVENTS - 1], np.sort(outcome.time)[-MIN_EVENTS]
    times = np.unique([*np.linspace(first, last, CURVE_POINTS + 2)[1:-1], *horizons])
    for time in times[(first < times) & (times < last)]:
        with suppress(NotEstimable):
            estimate = Estimate.share(ranking(scored.score, scored, time), outcome.events)
            point = {"time_years": time, "auc": estimate.value, "low": estimate.low, "high": estimate.high}
            yield scored.key | scored.counts | point
