"""The held-out results that a verdict may rest on, each with its own patients. Apparent ones never get in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from splicesig.findings import Finding
from splicesig.stats.statistic import Z
from splicesig.validation.estimate import MIN_EVENTS_FOR_VERDICT, Estimate
from splicesig.validation.meta_analysis import DISCORDANT_P
from splicesig.validation.subsets import ALPHA, CROSS_VALIDATED, LEFT_OUT, names_in

Rows = Callable[[str], pd.DataFrame]
"""One signature's rows of a warehouse table, by the table's name."""


@dataclass(frozen=True, eq=False)
class HeldOutResult:
    """A held-out figure, and the patients behind it."""

    estimate: Estimate
    subset: str
    patients: int
    events: int
    p_value: float = nan
    """The two-sided p-value, but 1 where the effect points the wrong way."""
    members: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The rows of `meta_analysis_cohorts` that it pools, by cohort."""
    disagree: bool = False
    """Whether the cohorts differ by more than chance."""
    opposed: tuple[str, ...] = ()
    """The cohorts that clearly point the right way and the wrong way, if there are both."""

    @property
    def cohorts(self) -> list[str]:
        return list(self.members.index)

    @property
    def place(self) -> dict[str, Any]:
        """Return who these patients are, as a finding's values."""
        return {"subset": self.subset, "cohorts": self.cohorts, "patients": self.patients, "events": self.events}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The pooled figures of the external cohorts, of the test splits, or of the cohorts left out."""

    ranking: HeldOutResult | None = None
    """C, or a classifier's ROC AUC. The verdict tests this one."""
    per_sd: HeldOutResult | None = None
    cause_specific: HeldOutResult | None = None
    adjusted: HeldOutResult | None = None
    """The hazard ratio per SD beside every covariate."""
    partly_adjusted: HeldOutResult | None = None
    note: str | None = None
    """What `ranking` mixes or leaves out, or why there is none."""
    complete: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each cohort's row for `adjusted`, whether or not it gave an estimate."""


@dataclass(frozen=True, eq=False)
class Evidence:
    signature: str
    is_classifier: bool
    is_empty: bool
    note: str | None
    external: HeldOut = HeldOut()
    test: HeldOut = HeldOut()
    left_out: HeldOut = HeldOut()
    """Each discovery cohort under the signature that was found without it."""
    unused: tuple[str, ...] = ()
    """The discovery cohorts that count as external, since they chose neither features nor weights."""
    cross_validated: HeldOutResult | None = None
    permutation_p: float = nan
    trained_within: Sequence[str] = ()
    """The stratifiers of the training patients."""
    has_apparent_only: bool = False
    """Whether some patients would count as held out, had the features not been chosen on them."""
    cutoff_fails_in: tuple[str, ...] = ()
    """The held-out cohorts in which a classifier's locked cut-off does no better than chance."""
    tried: Mapping[str, int] = field(default_factory=dict)
    """For each held-out cohort, how many distinct signatures of this study it has judged."""
    family: int = 1
    """From among how many signatures it was promoted, after a cohort had judged them."""
    unnamed: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Rows of `unnamed_variables`."""
    warnings: Sequence[Finding] = ()

    @property
    def lead(self) -> HeldOutResult | None:
        """Return the figure that the verdict quotes first."""
        figures = self.external.ranking, self.left_out.ranking, self.cross_validated, self.test.ranking
        return next(filter(None, figures), None)


def gather_evidence(rows: Rows) -> Evidence:
    """Gather a signature's evidence from its rows of the tables of validation, resampling and the meta-analysis."""
    signature, metrics = rows("signatures").iloc[0], rows("validation_metrics")
    is_classifier = signature["task"] == "classification"
    metric = "roc_auc" if is_classifier else "c_index"
    apparent = metrics["apparent"].astype(bool)
    honest = metrics[~apparent & metrics["value"].notna()]
    rates = honest[honest["metric"].isin(["recall", "specificity"])].groupby(["cohort", "subset"])["value"]
    youden = rates.sum(min_count=2) - 1
    return Evidence(
        signature=signature["signature"],
        is_classifier=is_classifier,
        is_empty=signature["status"] == "empty",
        note=signature["note"] if pd.notna(signature["note"]) else None,
        external=_held_out(rows, "external", metric),
        test=_held_out(rows, "test", metric),
        left_out=_held_out(rows, LEFT_OUT, metric),
        unused=tuple(honest.loc[(honest["subset"] == "train") & (honest["metric"] == metric), "cohort"]),
        cross_validated=_cross_validated(honest[honest["metric"] == f"cv_{metric}"], rows("cv_folds"), is_classifier),
        permutation_p=honest.loc[honest["metric"] == "permutation_p", "value"].max(),
        trained_within=names_in(rows("populations").query("subset == 'train'")["stratified_by"]),
        unnamed=rows("unnamed_variables"),
        has_apparent_only=bool(
            (
                apparent
                & (
                    ((metrics["subset"] != "train") & (metrics["metric"] == metric))
                    | (metrics["metric"] == f"cv_{metric}")
                )
            ).any()
        ),
        cutoff_fails_in=tuple(youden.index[youden <= 0].unique("cohort")),
    )


def _held_out(rows: Rows, subset: str, ranking: str) -> HeldOut:
    pooled, members = (each[each["subset"] == subset] for each in map(rows, ("meta_analysis", "meta_analysis_cohorts")))
    notes = pooled.set_index("metric")["note"].dropna()

    def figure(metric: str, null: float) -> HeldOutResult | None:
        for row in pooled[(pooled["metric"] == metric) & pooled["value"].notna()].itertuples():
            own = members[(members["metric"] == metric) & members["weight"].notna()].set_index("cohort")
            enough = ranking == "roc_auc" or row.events >= MIN_EVENTS_FOR_VERDICT
            return HeldOutResult(
                Estimate(row.value, row.std_error, row.low, row.high),
                subset,
                int(row.patients),
                int(row.events),
                (row.p_value if row.value > null else 1.0) if enough else nan,
                own,
                bool(row.heterogeneity_p < DISCORDANT_P),
                _opposed(own if ranking == "roc_auc" else own[own["events"] >= MIN_EVENTS_FOR_VERDICT], null),
            )
        return None

    return HeldOut(
        figure(ranking, 0.5),
        figure("hazard_ratio_per_sd", 1),
        figure("cause_specific_hazard_ratio_per_sd", 1),
        figure("adjusted_hazard_ratio", 1),
        figure("partly_adjusted_hazard_ratio", 1),
        notes.get(ranking),
        members[members["metric"] == "adjusted_hazard_ratio"],
    )


def _opposed(members: pd.DataFrame, null: float) -> tuple[str, ...]:
    """Return the two cohorts that clearly point the right way and the wrong way, or nothing.

    This is the range test of a qualitative interaction (Piantadosi and Gail 1993), at the level of a 95% interval.
    """
    if len(members) < 2:
        return ()
    effects = np.log(members["value"]) if null == 1 else members["value"] - null
    z, limit = effects / members["std_error"], -ndtri(ALPHA / 2 / (len(members) - 1))
    return (z.idxmax(), z.idxmin()) if z.max() > limit and z.min() < -limit else ()


def _cross_validated(found: pd.DataFrame, folds: pd.DataFrame, is_classifier: bool) -> HeldOutResult | None:
    for row in found.itertuples():
        patients, events = map(int, folds.loc[folds["repeat"] == 1, ["patients", "events"]].sum())
        p_value = nan
        if pd.notna(row.low) and (is_classifier or events >= MIN_EVENTS_FOR_VERDICT):
            # The test that Wilson's interval inverts, at the number of pairs that its lower end implies.
            pairs = Z**2 * row.low * (1 - row.low) / (row.value - row.low) ** 2 if row.value > 0.5 else 0.0
            p_value = 2 * float(ndtr(-(row.value - 0.5) * (4 * pairs) ** 0.5))
        return HeldOutResult(
            Estimate(row.value, row.std_error, row.low, row.high), CROSS_VALIDATED, patients, events, p_value
        )
    return None
