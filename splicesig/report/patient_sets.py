"""The sets of patients that a summary shows side by side."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from splicesig.report.wording import SUBSETS, shorten, subset_name
from splicesig.validation.estimate import UNANIMOUS
from splicesig.validation.subsets import CROSS_VALIDATED, LEFT_OUT, held_out

FEW = 3
"""Up to so many sets are each shown in full. More are condensed, so that the report hardly grows with them."""


IN_FOLDS = (
    "Cross-validated models and measures compare patients within folds, and the score's variance is doubled because "
    "the folds train each other."
)


class PatientSet(NamedTuple):
    """One subset of a cohort, with its rows of some table."""

    cohort: str
    subset: str
    rows: pd.DataFrame

    def label(self, limit: int = 60) -> str:
        return f"{shorten(self.cohort, limit)}, {self.kind}"

    @property
    def kind(self) -> str:
        return subset_name(self.subset, "apparent" in self.rows and bool(self.rows["apparent"].all()))

    def among(self, table: pd.DataFrame) -> pd.DataFrame:
        """Their rows of another table."""
        return table[(table["cohort"] == self.cohort) & (table["subset"] == self.subset)]


def by_set(rows: pd.DataFrame) -> list[PatientSet]:
    """The weightiest evidence first, and then by name."""
    found = (PatientSet(cohort, subset, own) for (cohort, subset), own in rows.groupby(["cohort", "subset"]))
    return sorted(found, key=lambda each: list(SUBSETS).index(each.subset))


def held_out_patient_sets(rows: pd.DataFrame) -> list[PatientSet]:
    return by_set(held_out(rows))


def firm_areas(roc_areas: pd.DataFrame) -> pd.DataFrame:
    """The score's areas, without those that rest on too few cases or controls to have an interval."""
    is_firm = roc_areas["low"].notna() | (roc_areas["note"] == UNANIMOUS)
    return roc_areas[is_firm & (roc_areas["model"] == "score")]


def of_other_signatures(subsets: pd.Series, has_intervals: bool = True) -> Iterator[str]:
    """For a caption: which patients were scored by another signature than the locked one."""
    if (subsets == LEFT_OUT).any():
        yield "A cohort that is left out was scored by a signature found without it."
    if (subsets == CROSS_VALIDATED).any():
        yield "In cross-validation, each fold was scored by a signature found without it."
        yield from [IN_FOLDS] * has_intervals
