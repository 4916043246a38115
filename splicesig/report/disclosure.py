"""The tables as they may be handed over. Every page, figure and supplementary sheet reads them through here.

The warehouse keeps them whole. Here a group of under five patients is counted but not described, and a level that so
few patients have is not named.
"""

from functools import cache, cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from splicesig.population import level_key
from splicesig.privacy import FEWEST_DESCRIBED, TOO_FEW
from splicesig.report.drawing import Source
from splicesig.validation.characteristics import MISSING_LEVEL, OTHER_LEVELS, QUARTILES

_SET = ["signature", "cohort", "subset"]
_ONLY_COUNTED = {
    *("samples", "splits", "exclusions", "duplicates", "materializations", "failures", "notes", "checks"),
    *("event_counts", "unmatched_events"),
}
"""Tables of which a page tells no more than how many rows they have, or that describe no patient."""
_LISTING_SETS = {"cohorts", "populations", "meta_analysis_cohorts", "leave_one_cohort_out"}
"""Tables in which a small group keeps its row, without the numbers that describe it."""
_OUTCOMES = ["events", "competing_events", "fared", "high_risk"]
_PLACING = ["patients", "horizon_years", "landmark_years", "minimum_years", "time_years", "threshold"]
"""Any other column of fractions describes a row's patients, as `_OUTCOMES` do."""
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
        if name == "classes":
            rows = _with_rare_values_pooled(rows)
        if "patients" in rows and (is_small := _is_small(rows["patients"]).to_numpy()).any():
            rows = _blanked(rows, is_small)
        return self._without_rare_terms(rows) if "term" in rows else rows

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
            return _blanked(rows, is_small)
        return rows[~is_small]

    def _without_rare_shares(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The case mix gives each level's share, from which its count follows."""
        shares = self._source("case_mix_cohorts").dropna(subset="level")
        counts = (shares["value"] * shares["patients"]).round().groupby([shares["variable"], shares["level"]]).sum()
        rare = counts.index[counts < FEWEST_DESCRIBED]
        return rows[~pd.MultiIndex.from_frame(rows[["variable", "level"]]).isin(rare)]

    @cached_property
    def _patients(self) -> pd.DataFrame:
        """Each patient's clinical variables, by cohort and subset."""
        rows = self._source("samples").merge(self._source("splits")[["cohort", "sample", "subset"]])
        variables = rows.columns[rows.columns.get_loc("eligible") + 1 :].drop("subset")
        factors = [name for name in variables if not is_numeric_dtype(rows[name])]
        return rows.drop_duplicates(["cohort", "patient"]).set_index(["cohort", "subset"])[factors]

    def _without_rare_terms(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A Cox model keeps a term for each rare level, since it was fitted with it, but without name or estimate."""
        if "cohort" not in rows:
            return _unnamed(rows, self._patients_of(None, "train"))
        parts = [_unnamed(own, self._patients_of(*key)) for key, own in rows.groupby(["cohort", "subset"])]
        return pd.concat(parts).sort_index() if parts else rows

    def _patients_of(self, cohort: str | None, subset: str) -> pd.DataFrame:
        """Cross-validated and left-out patients are those of training."""
        cohorts, subsets = map(self._patients.index.get_level_values, ("cohort", "subset"))
        in_subset = subsets == (subset if subset in ("test", "external") else "train")
        return self._patients[in_subset & (cohorts == cohort) if cohort in cohorts else in_subset]


def _unnamed(terms: pd.DataFrame, patients: pd.DataFrame) -> pd.DataFrame:
    """The terms of one model, given the patients to whom it was fitted."""
    for variable, column in patients.items():
        counts = column.dropna().map(level_key).value_counts().sort_index()
        for number, key in enumerate(counts.index[counts < FEWEST_DESCRIBED], 1):
            stand_in = f"rare level {number}"
            is_rare = terms["term"].fillna("").map(level_key) == level_key(f"{variable}: {key}")
            terms = _blanked(terms, is_rare.to_numpy())
            terms["term"] = terms["term"].mask(is_rare, f"{variable}: {stand_in}")
            if "level" in terms:
                is_reference = (terms["covariate"] == variable) & (terms["reference"].fillna("").map(level_key) == key)
                terms["level"] = terms["level"].mask(is_rare, stand_in)
                terms["reference"] = terms["reference"].mask(is_reference, stand_in)
    return terms


def _blanked(rows: pd.DataFrame, where: np.ndarray) -> pd.DataFrame:
    """A copy in which these rows have no numbers but their size."""
    described = [*rows.select_dtypes(float).columns.difference(_PLACING), *rows.columns.intersection(_OUTCOMES)]
    rows = rows.assign(**{column: rows[column].mask(where) for column in described})
    return rows.assign(note=rows["note"].mask(where, TOO_FEW)) if "note" in rows else rows


def _with_rare_values_pooled(classes: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `classes`, with the values that few of a cohort's samples have counted together."""
    named = classes.assign(value=classes["value"].mask(_is_small(classes["samples"]), "other values"))
    keys = ["signature", "cohort", "value", "positive"]
    return named.groupby(keys, sort=False, dropna=False, as_index=False)["samples"].sum()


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
