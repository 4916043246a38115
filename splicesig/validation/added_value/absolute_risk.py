"""Calibration and decision curves: whether predicted risks are right, and whether acting on them would help."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from splicesig.matrix import Tables
from splicesig.outcome import Survival
from splicesig.signature.file import Signature
from splicesig.stats.metrics.censoring import Fates
from splicesig.stats.metrics.incidence import incidence
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.added_value.clinical_models import MODELS, Models
from splicesig.validation.estimate import ResultRow, stack
from splicesig.validation.metrics import predicted_risk
from splicesig.validation.scored import ScoredSet

THRESHOLDS = np.arange(1, 100) / 100
PATIENTS_PER_BIN = 30
MAX_BINS = 5


def absolute_risk_tables(
    signature: Signature, models: Models | None, scored: ScoredSet, horizons: Sequence[float]
) -> Tables:
    """Return the rows of `calibration` and `decision_curves`. Where a horizon has none, its Brier score says why."""
    usable = models.usable(scored) if models else scored
    if not len(usable):
        models, usable = None, scored
    bins, curves = [], []
    for horizon in horizons:
        key = scored.key | {"horizon_years": horizon}
        risks = {}
        with suppress(NotEstimable):
            everyone = predicted_risk(scored, horizon, signature)
            bins += [key | {"model": "score"} | row for row in calibration(everyone, scored.survival, horizon)]
            risks["score"] = predicted_risk(usable, horizon, signature)
        if models:
            with suppress(NotEstimable):
                risks |= {which: models.risk(which, usable, horizon) for which in MODELS}
                combined = calibration(risks["combined"], usable.survival, horizon)
                bins += [key | {"model": "combined"} | row for row in combined]
        if risks:
            with suppress(NotEstimable):
                curves.append(decision_curves(risks, usable.survival, horizon).assign(**key, **usable.counts))
    return {"calibration": pd.DataFrame(bins), "decision_curves": stack(curves)}


def calibration(risk: np.ndarray, outcome: Survival, horizon: float) -> Iterator[ResultRow]:
    """Yield predicted beside observed risk, in groups of about equal size. Equal risks share a group."""
    incidence(outcome).step_at(horizon)  # Raises where nobody is followed that long.
    count = int(np.clip(len(risk) // PATIENTS_PER_BIN, 2, MAX_BINS))
    groups = np.searchsorted(np.quantile(risk, np.arange(1, count) / count), risk)
    for number, group in enumerate(np.unique(groups), 1):
        members = groups == group
        row: ResultRow = {"bin": number, "patients": int(members.sum()), "predicted": risk[members].mean()}
        curve = incidence(outcome.take(members))
        with suppress(NotEstimable):
            row["observed"] = curve.risk_at(horizon)
            if (step := curve.step_at(horizon)) >= 0:
                row["low"], row["high"] = (limit[step] for limit in curve.interval())
        yield row


def decision_curves(risks: dict[str, np.ndarray], outcome: Survival, horizon: float) -> pd.DataFrame:
    """Return each strategy's net benefit at each threshold (Vickers and Elkin 2006).

    Censoring weights keep it defined however few patients are treated.
    """
    fates, curves = Fates(outcome, horizon), []
    for strategy, risk in ({"all": np.ones(len(outcome))} | risks).items():
        treated = risk > THRESHOLDS[:, None]
        helped, harmed = treated @ (fates.share * fates.cases), treated @ (fates.share * ~fates.cases)
        benefit = helped - harmed * THRESHOLDS / (1 - THRESHOLDS)
        curves.append(pd.DataFrame({"strategy": strategy, "threshold": THRESHOLDS, "net_benefit": benefit}))
    return pd.concat(curves, ignore_index=True)
