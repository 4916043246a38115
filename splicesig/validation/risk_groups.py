"""Outcome by risk group: at the locked cut-off, and at the quartiles of the training scores."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from splicesig.matrix import Tables
from splicesig.outcome import Survival
from splicesig.signature.file import Signature
from splicesig.stats.metrics.incidence import incidence
from splicesig.stats.statistic import NotEstimable
from splicesig.validation import hazards
from splicesig.validation.estimate import Estimate, ResultRow, attempt, stack
from splicesig.validation.scored import ScoredSet

Grouping = tuple[str, list[str], np.ndarray]
"""A grouping's name, the names of its groups from the lowest, and each patient's position among those."""


def risk_group_tables(signature: Signature, scored: ScoredSet, endpoint: str | None = None) -> Tables:
    """Return the rows of `survival_curves` and `risk_groups`."""
    return grouped_outcomes(scored, _groupings(signature, scored), endpoint)


def grouped_outcomes(scored: ScoredSet, groupings: Iterable[Grouping], endpoint: str | None = None) -> Tables:
    """Return the rows of `survival_curves` and `risk_groups`, for any ways of grouping these patients."""
    curves, rows = [], []
    for grouping, names, codes in groupings:
        logrank = attempt(_logrank, scored, codes)
        for code in np.unique(codes):
            group = scored.take(codes == code)
            key: ResultRow = scored.key | {"endpoint": endpoint, "grouping": grouping, "risk_group": names[code]}
            curves.append(curve_of(group.survival).assign(**key))
            ratio = attempt(_against_lowest, scored, codes, code).noting(logrank.note)
            rows.append(key | group.counts | ratio.row("hazard_ratio") | {"logrank_p": logrank.value})
            if scored.has_competing:
                own = attempt(_against_lowest, scored.cause_specific(), codes, code)
                limits = {"cause_specific_low": own.low, "cause_specific_high": own.high}
                rows[-1] |= {"cause_specific_hazard_ratio": own.value} | limits
    return {"survival_curves": stack(curves), "risk_groups": pd.DataFrame(rows)}


def _groupings(signature: Signature, scored: ScoredSet) -> Iterator[Grouping]:
    if scored.high is not None:
        yield "cutoff", ["low", "high"], scored.high.astype(int)
    # Where the cut-off does not apply, nor do the quartiles.
    if signature.quartiles is not None and (scored.high is not None or signature.cutoff is None):
        yield "quartiles", ["Q1", "Q2", "Q3", "Q4"], np.searchsorted(signature.quartiles, scored.score)


def _logrank(scored: ScoredSet, codes: np.ndarray) -> Estimate:
    if scored.fold is not None:
        raise NotEstimable("the log-rank test does not hold for cross-validated groups")
    return hazards.group_test(codes, scored.survival, scored.strata)


def _against_lowest(scored: ScoredSet, codes: np.ndarray, code: int) -> Estimate:
    lowest, *others = np.unique(codes)
    if code == lowest:
        return Estimate(1.0, note="reference")
    if not scored.survival.event[codes == lowest].any():
        raise NotEstimable("no events in the reference group")
    fit = hazards.fit_effects(codes[:, None] == np.array(others), scored.survival, scored.strata)
    return hazards.ratio_of(fit, others.index(code), scored.widening)


def curve_of(outcome: Survival) -> pd.DataFrame:
    """Return the steps of Kaplan-Meier's curve, or of the cumulative incidence where events compete."""
    curve, competes = incidence(outcome), outcome.competing is not None
    risk, low, high = (np.r_[0, np.where(np.isnan(each), curve.risk, each)] for each in (curve.risk, *curve.interval()))
    return pd.DataFrame(
        {
            "time_years": np.r_[0, curve.time],
            "estimate": risk if competes else 1 - risk,
            "low": low if competes else 1 - high,
            "high": high if competes else 1 - low,
            "at_risk": np.r_[len(outcome), curve.at_risk],
            "events": np.r_[0, curve.events],
            "censored": np.r_[0, curve.censored],
            "estimator": "cumulative-incidence" if competes else "kaplan-meier",
        }
    )
