"""The study's samples, with who is who across cohorts and the settings that the results were made with."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from splicesig.errors import InputError
from splicesig.explore.lookup import Feature
from splicesig.explore.results import Results
from splicesig.identity.duplicates import persons

Values = dict[str, pd.Series]
"""A feature's value by cohort and sample, where it is not missing."""


@dataclass(frozen=True)
class Label:
    """What a classifier predicts."""

    column: str
    positive: tuple[str, ...]

    def among(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A cohort's samples that have a class. Normal tissue counts only as a class of its own, as in a diagnosis."""
        rows = rows[rows["included"] & rows[self.column].notna()]
        is_normal = rows["tissue"] == "normal"
        return rows[~(is_normal & rows[self.column].isin(rows.loc[~is_normal, self.column]))]


@dataclass(frozen=True, eq=False)
class Patients:
    samples: dict[str, pd.DataFrame]
    """Each cohort's rows of `samples` by name, with `_subset`, `_unlisted` (it has no clinical row) and `_person`,
    which holds across cohorts. The underscores keep them apart from clinical columns."""
    pairs: pd.DataFrame
    """Each sample with every sample of its patient under another name."""
    covariates: list[str]
    strata: list[str]
    labels: list[Label]

    def values(self, results: Results, features: Sequence[Feature]) -> dict[Feature, Values]:
        found: dict[Feature, Values] = {feature: {} for feature in features}
        for cohort, rows in self.samples.items():
            for assay in {feature.assay for feature in features if cohort in feature.spellings}:
                own = [each for each in features if each.assay == assay and cohort in each.spellings]
                matrix = results.matrix(assay, cohort, [each.spellings[cohort] for each in own])
                columns = rows[f"{assay}_sample"].dropna()
                at = matrix.samples.get_indexer(columns)
                for each in own:
                    values = matrix.values[matrix.features.get_loc(each.spellings[cohort]), at]
                    found[each][cohort] = pd.Series(values, columns.index, float).dropna()
        return found


def read_patients(results: Results, training_only: bool) -> Patients:
    """With `training_only`, nobody who is held out, under any name, remains."""
    table = results.rows("SELECT s.*, subset AS _subset FROM samples s LEFT JOIN splits USING (cohort, sample)")
    table = table.sort_values(["cohort", "sample"], ignore_index=True)
    patient = table.groupby(["cohort", table["patient"].fillna(table["sample"])]).ngroup().to_numpy()
    table["_person"] = persons(_keys(table), patient, results.rows("FROM duplicates WHERE certain"))
    unlisted = results.rows("SELECT cohort, sample FROM exclusions WHERE reason = 'no clinical row'")
    table["_unlisted"] = _keys(table).isin(_keys(unlisted))
    if training_only:
        table = _in_training(table, results.cohorts)
    settings = results.settings("samples")[0]
    strata = settings.get("strata", [])  # Earlier results have none.
    factors = [*settings["categorical"], *strata]
    numeric = [name for name in settings["covariates"] if name not in (*factors, "batch", "tissue")]
    samples = {
        cohort: _with_numbers(rows.set_index("sample"), numeric)
        for cohort in results.cohorts.index
        if len(rows := table[table["cohort"] == cohort])
    }
    labels = dict.fromkeys(Label(each["label"], tuple(each["positive"] or ())) for each in results.settings("classes"))
    return Patients(samples, _pairs(table), settings["covariates"], strata, [each for each in labels if each.positive])


def _keys(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[["cohort", "sample"]])


def _pairs(table: pd.DataFrame) -> pd.DataFrame:
    named = table[["cohort", "sample", "patient", "_person"]].fillna({"patient": table["sample"]})
    both = named.merge(named.add_prefix("other_"), left_on="_person", right_on="other__person")
    return both[(both["cohort"] != both["other_cohort"]) | (both["patient"] != both["other_patient"])]


def _in_training(table: pd.DataFrame, cohorts: pd.DataFrame) -> pd.DataFrame:
    """Training samples, and those in no subset, such as normal tissue, unless their patient is held out."""
    trains = table["_subset"] == "train"
    if not trains.any():
        raise InputError("This study has no training patients. Leave out --training-only.")
    held_out = table.loc[table["_subset"].notna() & ~trains, "_person"]
    spare = table["_subset"].isna() & (table["cohort"].map(cohorts["role"]) == "discovery")
    return table[trains | (spare & ~table["_person"].isin(held_out))]


def _with_numbers(rows: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The warehouse holds a cohort's numbers as text where another cohort has words in that column."""
    numbers = {name: pd.to_numeric(rows[name], errors="coerce") for name in names}
    return rows.assign(**{name: own for name, own in numbers.items() if own.count() == rows[name].count()})
