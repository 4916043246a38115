"""The warnings that accompany a verdict, drawn from the same tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from splicesig.findings import Finding
from splicesig.privacy import FEWEST_DESCRIBED
from splicesig.signature.file import MIN_COVERAGE
from splicesig.signature.signed_mean import RECIPE as SIGNED_MEAN
from splicesig.validation.meta_analysis import is_lopsided
from splicesig.validation.robustness.unnamed_variables import MUCH
from splicesig.validation.subsets import ALPHA, held_out, names_in
from splicesig.verdict.evidence import Rows

WELL_CALIBRATED = 1.25
"""Observed over expected risk within this factor of 1 is no cause for a warning, however precise."""
_SET = ["cohort", "subset"]


def cautions(rows: Rows) -> list[Finding]:
    """Return the warnings that go with a signature's verdict, from its own tables."""
    signatures, populations = rows("signatures"), rows("populations").set_index(_SET)
    notes = signatures.loc[signatures["recipe"].isin([SIGNED_MEAN, "gene-list"]), "note"].dropna()
    return [
        *_omitted(held_out(rows("omitted_patients")), populations, (signatures["task"] == "classification").any()),
        *changes_with_time(held_out(rows("time_effects")), populations),
        *_partly_measured(
            rows("signature_coverage"),
            held_out(rows("validation_metrics").query("metric == 'coverage'")),
            # Without any one of its features, a published model is no longer its authors'.
            bool((signatures["recipe"] == "imported").any()),
        ),
        *(Finding.of("list_note", note=note) for note in notes),
        *_strata(rows("batch_checks"), populations),
        *_miscalibration(held_out(rows("validation_metrics"))),
        *_misclassified(held_out(rows("validation_metrics"))),
        *_lopsided(held_out(rows("risk_groups"))),
    ]


def _omitted(omitted: pd.DataFrame, populations: pd.DataFrame, classifies: bool) -> Iterator[Finding]:
    for key, own in omitted.groupby(_SET):
        if not (counted := populations.at[key, "patients"]):  # Why nobody was scored is said elsewhere.
            continue
        for row in own.to_dict("records"):
            if row["patients"] < FEWEST_DESCRIBED:
                row |= dict.fromkeys(["events", "p_value", "fared", "hazard_ratio", "low", "high"])
            yield Finding.of(
                "omitted",
                **{name: row[name] for name in ("cause", *_SET, "patients", "events", "p_value", "fared")},
                classifies=classifies,
                everyone=counted + own["patients"].sum(),
                ratio=[row["hazard_ratio"], row["low"], row["high"]],
            )


def changes_with_time(effects: pd.DataFrame, populations: pd.DataFrame) -> Iterator[Finding]:
    """Yield a finding for each set in which the score's effect turns, fades or grows over follow-up.

    Each set's test is adjusted for the number of sets, or one of many would always fail.
    """
    effects = effects.dropna(subset=["p_value", "early_low", "late_low"]).sort_values(_SET)
    for row in effects[effects["p_value"] * len(effects) < ALPHA].itertuples():
        early = [row.early_hazard_ratio, row.early_low, row.early_high]
        late = [row.late_hazard_ratio, row.late_low, row.late_high]
        if (early[0] > 1 and row.late_high < 1) or (early[0] < 1 and row.late_low > 1):
            change = "turns"
        else:
            change = "fades" if abs(np.log(late[0])) < abs(np.log(early[0])) else "grows"
        yield Finding.of(
            "changes_with_time",
            change=change,
            cohort=row.cohort,
            subset=row.subset,
            split_years=row.split_years,
            early=early,
            late=late,
            test={"p_value": row.p_value, "adjustment": None},
            competes=populations.at[(row.cohort, row.subset), "competing_events"] > 0,
        )


def _partly_measured(coverage: pd.DataFrame, judged: pd.DataFrame, needs_all: bool) -> Iterator[Finding]:
    is_short = (coverage["coverage"] < MIN_COVERAGE - 1e-9) | (
        needs_all & (coverage["measured"] < coverage["n_features"])
    )
    short = coverage[coverage["cohort"].isin(judged["cohort"]) & is_short]
    if len(short := short[short["measured"] > 0].sort_values("cohort")):  # Why nobody was scored is said elsewhere.
        cohorts = short[["cohort", "measured", "coverage", "fidelity"]].to_dict("records")
        yield Finding.of("partly_measured", features=short["n_features"].max(), cohorts=cohorts)


def _strata(checks: pd.DataFrame, populations: pd.DataFrame) -> Iterator[Finding]:
    for (cohort, subset), own in checks.groupby(_SET):
        value = own.set_index("metric")["value"]
        if (share := value.get("score_variance_explained", 0)) >= MUCH and value["score_p"] < ALPHA:
            stratifiers = names_in(populations.loc[[(cohort, subset)], "stratified_by"])
            yield Finding.of("strata_explain", stratifiers=stratifiers, share=share, cohort=cohort, subset=subset)


def _miscalibration(metrics: pd.DataFrame) -> Iterator[Finding]:
    ratios = metrics[metrics["metric"] == "observed_over_expected"].dropna(subset="value")
    ratios = ratios.assign(error=np.abs(np.log(ratios["value"].astype(float))))
    off = ratios[(ratios["error"] > np.log(WELL_CALIBRATED)) & ((ratios["low"] > 1) | (ratios["high"] < 1))]
    for row in off.sort_values([*_SET, "error"]).groupby(_SET).tail(1).itertuples():
        place = {"cohort": row.cohort, "subset": row.subset, "horizon_years": row.horizon_years}
        yield Finding.of("miscalibrated", **place, ratio=[row.value, row.low, row.high])


def _misclassified(metrics: pd.DataFrame) -> Iterator[Finding]:
    """A classifier may rank well, and still call most samples of one class wrongly."""
    rates = metrics[metrics["metric"].isin(["recall", "specificity"]) & (metrics["value"] < 0.5)]
    for row in rates.sort_values([*_SET, "metric"]).itertuples():
        rate = [row.value, row.low, row.high]
        yield Finding.of("misclassified", cohort=row.cohort, subset=row.subset, metric=row.metric, rate=rate)


def _lopsided(groups: pd.DataFrame) -> Iterator[Finding]:
    groups = groups[(groups["grouping"] == "cutoff") & groups["endpoint"].isna()]
    for (cohort, subset), own in groups.groupby(_SET):
        high, low = (int(own.loc[own["risk_group"] == name, "patients"].sum()) for name in ("high", "low"))
        if is_lopsided(high, low):
            yield Finding.of("lopsided", cohort=cohort, subset=subset, high=high, low=low)
