"""Outcome by risk group: at the locked cut-off, and at the quartiles of the training scores."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from splicesig.matrix import Tables
from splicesig.signature.file import Signature
from splicesig.survival.incidence import incidence
from splicesig.survival.statistic import NotEstimable
from splicesig.validation import hazards
from splicesig.validation.estimate import Estimate, ResultRow, attempt, stack
from splicesig.validation.scored import ScoredSet


def risk_group_tables(signature: Signature, scored: ScoredSet, endpoint: str | None = None) -> Tables:
    """Rows of `survival_curves` and `risk_groups`."""
    curves, rows = [], []
    for grouping, names, codes in _groupings(signature, scored):
        logrank = attempt(hazards.logrank_p, codes, scored.survival)
        for code in np.unique(codes):
            group = scored.take(codes == code)
            key: ResultRow = scored.key | {"endpoint": endpoint, "grouping": grouping, "risk_group": names[code]}
            curves.append(_curve(group).assign(**key))
            ratio = attempt(_against_lowest, scored, codes, code).noting(logrank.note)
            rows.append(key | group.counts | ratio.row("hazard_ratio") | {"logrank_p": logrank.value})
    return {"survival_curves": stack(curves), "risk_groups": pd.DataFrame(rows)}


def _groupings(signature: Signature, scored: ScoredSet) -> Iterator[tuple[str, list[str], np.ndarray]]:
    if scored.high is not None:
        yield "cutoff", ["low", "high"], scored.high.astype(int)
    if signature.quartiles is not None:
        yield "quartiles", ["Q1", "Q2", "Q3", "Q4"], np.searchsorted(signature.quartiles, scored.score)


def _against_lowest(scored: ScoredSet, codes: np.ndarray, code: int) -> Estimate:
    lowest, *others = np.unique(codes)
    if code == lowest:
        return Estimate(1.0, note="reference")
    if not scored.survival.event[codes == lowest].any():
        raise NotEstimable("no events in the reference group")
    fit = hazards.fit_effects(codes[:, None] == np.array(others), scored.survival)
    return hazards.ratio_of(fit, others.index(code))


def _curve(group: ScoredSet) -> pd.DataFrame:
    curve = incidence(group.survival)
    low, high = curve.interval()
    steps = pd.DataFrame(
        {
            "time_years": np.r_[0, curve.time],
            "estimate": np.r_[0, curve.risk],
            "low": np.r_[0, np.where(np.isnan(low), curve.risk, low)],
            "high": np.r_[0, np.where(np.isnan(high), curve.risk, high)],
            "at_risk": np.r_[len(group), curve.at_risk],
            "events": np.r_[0, curve.events],
            "censored": np.r_[0, curve.censored],
        }
    )
    if group.survival.competing is not None:
        return steps.assign(estimator="cumulative-incidence")
    return steps.assign(
        estimator="kaplan-meier", estimate=1 - steps["estimate"], low=1 - steps["high"], high=1 - steps["low"]
    )
