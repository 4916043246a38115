"""The tables as they may be handed over. Every page, figure and supplementary sheet reads them through here.

The warehouse keeps them whole. Here a group of under five patients is counted but not described, and a level that so
few patients have is not named.
"""

from collections.abc import Mapping
from functools import cache, cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from splicesig.population import level_key
from splicesig.privacy import FEWEST_DESCRIBED
from splicesig.report.drawing import Source
from splicesig.validation.baseline import MISSING_LEVEL, OTHER_LEVELS, QUARTILES

TOO_FEW = "Under five patients are too few to describe."
_SET = ["signature", "cohort", "subset"]
_ONLY_COUNTED = {
    *("samples", "splits", "exclusions", "duplicates", "materializations", "failures", "notes", "checks"),
    *("event_counts", "unmatched_events", "signature_coverage"),
}
"""Tables of which a page tells no more than how many rows they have, or that describe no patient."""
_LISTING_SETS = {"cohorts", "populations", "meta_analysis_cohorts", "leave_one_cohort_out"}
"""Tables in which a small group keeps its row, without the numbers that describe it."""
_DESCRIBING = ["events", "competing_events", "value", "std_error", "low", "high"]
_SIZED_BY_LEVEL = {"subgroups", "score_associations", "subgroup_risk_groups"}
"""Tables whose `patients` are those at the row's level."""


def disclosable(source: Source) -> Source:
    """The same tables, without what would describe single patients."""
    return cache(_Disclosure(cache(source)).table)


class _Disclosure:
    def __init__(self, source: Source) -> None:
        self._source = source

    def table(self, name: str) -> pd.DataFrame:
        rows = self._source(name)
        if rows.empty or name in _ONLY_COUNTED:
            return rows
        if name == "baseline_characteristics":
            return pd.concat(map(_baseline, _each(rows, ["cohort", "subset"])), ignore_index=True)
        rows = self._without_small_sets(name, rows)
        if name in _SIZED_BY_LEVEL:
            rows = rows[rows["level"].isna() | (rows["patients"] >= FEWEST_DESCRIBED)]
        if name in ("case_mix", "case_mix_cohorts"):
            rows = self._without_rare_shares(rows)
        return self._with_rare_levels_unnamed(rows)

    @cached_property
    def _small_cohorts(self) -> list[str]:
        cohorts = self._source("cohorts")
        return list(cohorts.loc[_is_small(cohorts["patients"]), "cohort"])

    @cached_property
    def _small_sets(self) -> pd.DataFrame:
        populations = self._source("populations")
        return populations.loc[_is_small(populations["patients"]), _SET]

    def _without_small_sets(self, name: str, rows: pd.DataFrame) -> pd.DataFrame:
        if "cohort" not in rows:
            return rows
        is_small = rows["cohort"].isin(self._small_cohorts).to_numpy()
        if "subset" in rows and len(self._small_sets):
            keys = [key for key in _SET if key in rows]
            is_small |= pd.MultiIndex.from_frame(rows[keys]).isin(pd.MultiIndex.from_frame(self._small_sets[keys]))
        if not is_small.any():
            return rows
        if name == "validation_metrics":
            rows = rows.assign(note=rows["note"].mask(is_small & (rows["value"] > 0), TOO_FEW))
            return rows[~is_small | rows["metric"].isin(["patients", "samples"])]
        if name in _LISTING_SETS:
            rows = rows.assign(**{column: rows[column].mask(is_small) for column in _DESCRIBING if column in rows})
            return rows.assign(note=rows["note"].mask(is_small, TOO_FEW)) if "note" in rows else rows
        return rows[~is_small]

    def _without_rare_shares(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The case mix gives each level's share, from which its count follows."""
        shares = self._source("case_mix_cohorts").dropna(subset="level")
        counts = (shares["value"] * shares["patients"]).round().groupby([shares["variable"], shares["level"]]).sum()
        rare = counts.index[counts < FEWEST_DESCRIBED]
        return rows[~pd.MultiIndex.from_frame(rows[["variable", "level"]]).isin(rare)]

    @cached_property
    def _rare_levels(self) -> Mapping[tuple[str, str], str]:
        """A stand-in for each level that few patients have, by its variable and its `level_key`."""
        samples = self._source("samples")
        patients = samples[samples["included"].astype(bool)].drop_duplicates(["cohort", "patient"])
        stand_ins = {}
        for variable in patients.columns[patients.columns.get_loc("eligible") + 1 :]:
            if not is_numeric_dtype(patients[variable]):
                counts = patients[variable].dropna().map(level_key).value_counts().sort_index()
                for number, key in enumerate(counts.index[counts < FEWEST_DESCRIBED], 1):
                    stand_ins[variable, key] = f"rare level {number}"
        return stand_ins

    def _with_rare_levels_unnamed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A model keeps the terms of such levels, since it was fitted with them."""
        if "term" not in rows or not (stand_ins := self._rare_levels):
            return rows

        def level_of(variable: str | None, level: str | None) -> str | None:
            return level and stand_ins.get((variable or "", level_key(level)), level)

        def term_of(term: str | None) -> str | None:
            for variable, _ in stand_ins:
                if term and term.startswith(prefix := f"{variable}: "):
                    return f"{prefix}{level_of(variable, term.removeprefix(prefix))}"
            return term

        levels = {
            column: list(map(level_of, rows["covariate"], rows[column]))
            for column in ("level", "reference")
            if column in rows
        }
        return rows.assign(term=rows["term"].map(term_of), **levels)


def _is_small(patients: pd.Series) -> pd.Series:
    return patients.between(1, FEWEST_DESCRIBED - 1)


def _each(rows: pd.DataFrame, keys: list[str]) -> list[pd.DataFrame]:
    return [own for _, own in rows.groupby(keys, sort=False)]


def _baseline(rows: pd.DataFrame) -> pd.DataFrame:
    """One set's rows of `baseline_characteristics`."""
    size = rows[rows["variable"] == "patients"]
    if _is_small(size["patients"]).any():
        return size
    # The quartiles of a few values are nearly those values.
    rows = rows.assign(**{name: rows[name].mask(rows["patients"] < FEWEST_DESCRIBED) for name in QUARTILES})
    return pd.concat(map(_with_rare_levels_pooled, _each(rows, ["variable"])))


def _with_rare_levels_pooled(rows: pd.DataFrame) -> pd.DataFrame:
    is_named = rows["level"].notna() & (rows["level"] != MISSING_LEVEL)
    is_pooled = is_named & ((rows["patients"] < FEWEST_DESCRIBED) | (rows["level"] == OTHER_LEVELS))
    if not is_pooled.any():
        return rows
    sums = {column: np.sum(rows.loc[is_pooled, column]) for column in ("patients", "share")}
    return pd.concat([rows[~is_pooled], rows[is_pooled].tail(1).assign(level=OTHER_LEVELS, **sums)])
