"""Reading GDC's clinical.tsv, which has a row for each diagnosis and treatment and no ready survival time."""

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy

from splicesig.errors import InputError
from splicesig.io.formats.numbers import is_missing, to_numbers

IDS = ("cases.submitter_id", "case_submitter_id")
FOLLOW_UP = "follow_up.tsv"
CONTRADICTION = "(contradiction)"
"""The column that says why a patient's overall survival cannot be told."""

_CONTACTS = ("days_to_last_follow_up", "days_to_follow_up", "days_to_last_known_disease_status")


def _named(table: pd.DataFrame, *fields: str) -> list[str]:
    """Return the columns of these fields. Newer downloads put the entity in front: `demographic.vital_status`."""
    return [column for column in table.columns if column.rpartition(".")[2] in fields]


def is_gdc(table: pd.DataFrame) -> bool:
    has_id = any(name in table for name in IDS)
    return has_id and table.columns.is_unique and bool(_named(table, "vital_status") and _named(table, "days_to_death"))


def _patients(table: pd.DataFrame) -> pd.Series:
    if not (names := [name for name in IDS if name in table]):
        raise InputError(f"{table.attrs['place']}: has no column '{IDS[0]}', as GDC's tables do.")
    return table[names[0]]


def _days(table: pd.DataFrame, *fields: str) -> SeriesGroupBy:
    """Return each row's latest day among these fields, by patient."""
    numbers = {name: to_numbers(table[name], table.attrs["place"]) for name in _named(table, *fields)}
    return pd.DataFrame(numbers, index=table.index, dtype=float).max(axis=1).groupby(_patients(table))


def _overall_survival(table: pd.DataFrame, follow_up: pd.DataFrame | None) -> pd.DataFrame:
    """Return each patient's overall survival: to death, or else to the latest contact in either table."""
    patients = _patients(table)
    status = table[_named(table, "vital_status")[0]].str.casefold()
    dead, alive = ((status == word).groupby(patients).any() for word in ("dead", "alive"))
    deaths = _days(table, "days_to_death")
    death, contact = deaths.max(), _days(table, *_CONTACTS).max()
    contradictions = {
        "different dates of death": deaths.nunique() > 1,
        "alive, but with a date of death": alive & ~dead & death.notna(),
        "last contact is after death": contact > death,
    }
    dead |= death.notna()
    if follow_up is not None:
        contact = np.fmax(contact, _days(follow_up, *_CONTACTS).max().reindex(contact.index))
    return pd.DataFrame(
        {
            "OS": np.select([dead, alive], ["1", "0"], ""),
            "OS.time": death.where(dead, contact).map(lambda time: "" if np.isnan(time) else repr(time)),
            CONTRADICTION: np.select(list(contradictions.values()), list(contradictions), ""),
        },
        dtype=object,
    )


def one_row_a_patient(table: pd.DataFrame, follow_up: pd.DataFrame | None) -> pd.DataFrame:
    """Reduce the table to one row for each patient, with `OS` and `OS.time`.

    Other columns are the primary disease's, and empty where its rows differ.
    """
    patients = _patients(table)
    primary = pd.Series(False, index=table.index)
    for name in _named(table, "diagnosis_is_primary_disease"):
        primary |= table[name].str.casefold() == "true"
    cells = table.to_numpy()
    known = table.mask(is_missing(pd.Series(cells.ravel())).reshape(cells.shape))
    rows = known[primary | ~primary.groupby(patients).transform("any")].groupby(patients)
    values = rows.first()
    values = values.where(values.notna() & (rows.nunique() == 1), "").drop(columns=["OS", "OS.time"], errors="ignore")
    values = values.join(_overall_survival(table, follow_up))
    return values.set_axis(table.index.to_series().groupby(patients).min().to_numpy())
