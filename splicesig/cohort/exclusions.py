"""Why a sample is left out. `reasons` has a text for each sample, which is empty while it is in."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from splicesig.cohort import variables
from splicesig.cohort.records import ClinicalRecords
from splicesig.errors import InputError, some
from splicesig.study.cohort import Cohort


def exclude(reasons: pd.Series, where: pd.Series | np.ndarray, reason: str | pd.Series) -> None:
    """A sample keeps the first reason that it is given."""
    reasons.mask((reasons == "") & where, reason, inplace=True)


def not_included(
    table: pd.DataFrame, records: ClinicalRecords, cohort: Cohort, place: str, notes: list[str]
) -> pd.Series:
    reasons = pd.Series(["no clinical row" if row is None else "" for row in records.ids], dtype=object)
    conflicts = pd.Series(records.conflicts, dtype=object)
    exclude(reasons, conflicts != "", "the patient's clinical rows differ in " + conflicts)
    for name, wanted in sorted(cohort.keep.items()):
        if not (kept := _listed(table[name], wanted, "keep", notes)).any():
            held = some(sorted(table[name].dropna().unique()), 10) or "no values"
            raise InputError(f"{place}: `keep` leaves no sample, for {name} is never {some(wanted)}. It has: {held}.")
        exclude(reasons, table[name].isna(), f"missing {name}, an inclusion criterion")
        exclude(reasons, ~kept, f"{name} outside the inclusion criteria")
    for name, unwanted in sorted(cohort.drop.items()):
        exclude(reasons, _listed(table[name], unwanted, "drop", notes), f"{name} among the exclusion criteria")
    return reasons


def _listed(column: pd.Series, values: Sequence[str], setting: str, notes: list[str]) -> np.ndarray:
    """Where a variable has any of these values. In a sample's name, * stands for any text."""
    name, listed = str(column.name), np.zeros(len(column), bool)
    for value in values:
        if name == "sample" and "*" in value:
            found = column.str.fullmatch(".*".join(map(re.escape, value.split("*"))), case=False).to_numpy(bool)
        else:
            found = variables.has_value(name, column, value)
        listed |= found
        if not found.any():
            notes.append(f"`{setting}` names {name} '{value}', which no sample has.")
    return listed


def check_usable(table: pd.DataFrame, reasons: pd.Series, place: str, discovery: bool) -> None:
    if not table["eligible"].any():
        counts = some(f"{reason} ({count:,})" for reason, count in Counter(reasons).most_common())
        tissues = table.loc[table["included"], "tissue"]
        no_tumour = len(tissues) and not (tissues == "tumour").any()
        fix = " Other tissue than tumour enters through `keep: {tissue: [...]}`." if no_tumour else ""
        raise InputError(f"{place}: no sample is left for survival analysis: {counts}.{fix}")
    if discovery and not table.loc[table["eligible"], "event"].any():
        raise InputError(
            f"{place}: none of the {table['eligible'].sum():,} discovery patients has an event. "
            "Check `event` and `event_value`, or choose another endpoint."
        )
