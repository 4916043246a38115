"""A feature against the outcome in each cohort, and pooled: hazard ratios per SD, or a classifier's ROC AUC."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from splicesig.cohort.labels import is_positive
from splicesig.explore.patients import Label, Patients, Values
from splicesig.outcome import Labels, Outcome, Survival
from splicesig.phrases import counted, listed
from splicesig.population import stratifiers_in
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.added_value.adjusted_tests import adjusted_ratio
from splicesig.validation.added_value.adjustment import complete_cases, usable_covariates
from splicesig.validation.estimate import MIN_EVENTS, Estimate, ResultRow, attempt
from splicesig.validation.meta_analysis import count_once, pooled_row, ranking_of
from splicesig.validation.metrics import per_sd
from splicesig.validation.scored import ScoredSet

FEWEST_DIFFERING = 10
"""Where fewer patients differ from the median, as when PSI is nearly always 1, Wald's test finds effects in noise."""
DOMINATED = "one patient holds over a quarter of the variance"

Counted = tuple[ScoredSet, str | None]
"""A cohort's patients, with a note on any who were counted elsewhere."""


@dataclass(frozen=True, eq=False)
class Effect:
    """One measure of one feature."""

    title: str
    metric: str
    cohorts: list[ResultRow]
    pooled: ResultRow
    held_out: ResultRow | None
    """Pooled over the held-out patients alone, where there are others too."""
    label: Label | None = None

    @property
    def rows(self) -> list[tuple[str, ResultRow]]:
        """Each cohort, and then the pooled rows that say something more."""
        rows = [(row["cohort"], row) for row in self.cohorts]
        rows += [("Pooled", self.pooled)] * (len(rows) > 1)
        return [*rows, ("Held-out only", self.held_out)] if self.held_out else rows


@dataclass(frozen=True, eq=False)
class Analysis:
    """A feature as the score of each cohort's patients, for survival or for one label."""

    patients: Patients
    label: Label | None
    sets: list[ScoredSet]
    endpoints: dict[str, str]

    @classmethod
    def of(cls, patients: Patients, values: Values, label: Label | None, endpoints: pd.Series) -> "Analysis":
        sets = []
        for cohort, own in values.items():
            rows = patients.samples[cohort]
            rows = label.among(rows) if label else rows[rows["eligible"]]
            if len(rows):
                sets.append(_scored(cohort, rows, own, label, patients.strata))
        return cls(patients, label, sets, {cohort: label.column if label else endpoints[cohort] for cohort in values})

    def counted(self) -> list[Counted]:
        """In the cohorts' order. A patient of several cohorts counts in the largest."""
        once = {scored.cohort: (scored, note) for scored, note in count_once(self.sets, [], self.patients.pairs)}
        return [once[scored.cohort] for scored in self.sets]

    def held_out(self, used: Collection[tuple[str, str]]) -> list[Counted]:
        """Without training patients, or those of the `used` cohorts and subsets. Empty if that is all or nobody."""
        fresh, spent = [], []
        for scored in self.sets:
            subsets = scored.clinical["_subset"]
            is_new = np.array([name in ("test", "external") and (scored.cohort, name) not in used for name in subsets])
            fresh += [scored.take(is_new)] if is_new.any() else []
            spent += [scored.take(~is_new)] if not is_new.all() else []
        return list(count_once(fresh, spent, self.patients.pairs)) if spent else []

    def effects(self, everyone: Sequence[Counted], held_out: Sequence[Counted] = ()) -> list[Effect]:
        found = []
        for title, metric, measure in self._measures():
            cohorts, others = ([self._row(measure, *each) for each in sets] for sets in (everyone, held_out))
            apart = _pooled(others, metric) if others else None
            found.append(Effect(title, metric, cohorts, _pooled(cohorts, metric), apart, self.label))
        return found

    def _measures(self) -> list[tuple[str, str, Callable[[ScoredSet], ResultRow]]]:
        if not self.sets:
            return []
        if self.label:
            return [(f"ROC AUC for {self.label.column} {listed(self.label.positive, 'or')}", "roc_auc", _auc)]
        measures = [("HR per SD", "hazard_ratio_per_sd", partial(_ratio, covariates=[]))]
        if covariates := self.patients.covariates:
            measures.append(("adjusted HR", "adjusted_hazard_ratio", partial(_ratio, covariates=covariates)))
        return [*measures]

    def _row(self, measure: Callable[[ScoredSet], ResultRow], scored: ScoredSet, note: str | None) -> ResultRow:
        return measure(scored) | {"cohort": scored.cohort, "endpoint": self.endpoints[scored.cohort], "repeats": note}


def _pooled(rows: list[ResultRow], metric: str) -> ResultRow:
    """Its note only names the cohorts that it leaves out, since their own rows say why."""
    if not (usable := [row for row in rows if row["std_error"] > 0]):
        return pooled_row(rows, (), metric, 1.0) | {"note": rows[0]["note"] if len(rows) == 1 else "no cohort has one"}
    pooled = pooled_row(usable, (), metric, 1.0)
    if lost := [row["cohort"] for row in rows if not row["std_error"] > 0]:
        pooled["note"] = "; ".join(filter(None, (pooled["note"], f"leaves out {listed(lost)}")))
    return pooled


def require_variation(scored: ScoredSet) -> None:
    """Raises NotEstimable where too few patients or events could tell anything about the feature."""
    scored.require_events()
    if (events := scored.outcome.events) < MIN_EVENTS:
        raise NotEstimable(f"only {counted(events, 'event')}")
    median = np.median(scored.score)
    if not (differing := int((scored.score != median).sum())):
        raise NotEstimable(f"it is {median:.3g} in every patient")
    if differing < FEWEST_DIFFERING:
        raise NotEstimable(f"it differs from {median:.3g} in only {counted(differing, 'patient')}")


def _scored(
    cohort: str, rows: pd.DataFrame, values: pd.Series, label: Label | None, strata: Sequence[str]
) -> ScoredSet:
    outcome: Outcome
    if label:
        outcome = Labels(is_positive(label.column, rows[label.column], label.positive))
    else:
        competing = rows["competing"].to_numpy(float, na_value=np.nan)
        time, event = rows["time_years"].to_numpy(float), rows["event"].to_numpy(float)
        outcome = Survival(time, event, None if np.isnan(competing).all() else competing == 1)
    score = values.reindex(rows.index).to_numpy(float)
    # The warehouse gives every cohort the columns of all.
    stratifiers = stratifiers_in(rows.dropna(axis=1, how="all"), strata)
    scored = ScoredSet(
        outcome,
        rows,
        stratifiers=stratifiers,
        subset="all",
        score=score,
        cohort=cohort,
        patient=rows["_person"].to_numpy(),
    )
    return scored.in_known_strata().keep(np.isfinite(score[scored.has_known_stratum]), "it is missing in every patient")


def _ratio(scored: ScoredSet, covariates: Sequence[str]) -> ResultRow:
    """Within strata, and beside the covariates that the cohort can be adjusted for, as in validation."""
    known = usable_covariates(scored, covariates)
    complete = complete_cases(scored, known or covariates)
    estimate = attempt(_checked_ratio, complete, known or covariates)
    used = [name for name in known if complete.clinical[name].nunique() > 1]
    model = {"adjusted_for": used, "stratified_by": scored.stratified_by, "competes": scored.has_competing}
    return complete.counts | estimate.row("value", "std_error", "p_value", "brief") | model


def _checked_ratio(scored: ScoredSet, covariates: Sequence[str]) -> Estimate:
    require_variation(scored)
    squares = scored.standardized() ** 2
    # Beyond a half, real PSI with shuffled outcomes gives p < 0.001 sixteen times too often. Curves rest on ranks.
    if (share := squares.max() / squares.sum()) > 0.5:
        raise NotEstimable("one patient holds over half of the variance")
    estimate = adjusted_ratio(scored, covariates) if covariates else per_sd(scored)
    if share > 0.25:
        return replace(estimate.noting(DOMINATED), brief=estimate.brief or DOMINATED)
    return estimate


def _auc(scored: ScoredSet) -> ResultRow:
    def checked() -> Estimate:
        scored.require_spread()
        return ranking_of(scored)

    return scored.counts | attempt(checked).row("value", "std_error", "p_value")
