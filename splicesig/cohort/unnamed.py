"""The clinical columns that a study does not adjust for. They are read only to see whether a score follows one."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from splicesig.cohort import variables
from splicesig.cohort.records import find_records, matched_rows
from splicesig.errors import InputError
from splicesig.io.clinical.read import ClinicalTable
from splicesig.io.formats.numbers import is_number, to_numbers

MOST_COLUMNS = 300
IDENTIFYING = ("age", "sex")
"""These tell two patients apart, so they are read under our names wherever a table has them."""


def read_unnamed(
    clinical: ClinicalTable, samples: Sequence[str], sources: Mapping[str, str], passed_over: Collection[str]
) -> pd.DataFrame:
    """By sample, the table's columns as numbers or text. `sources` gives our name for any that has one.

    Nobody asked for them, so one that cannot be read is left out and stops nothing.
    """
    rows, ours = matched_rows(clinical, samples), {column: name for name, column in sources.items()}
    unique = rows.columns.drop_duplicates(keep=False)
    wanted = [name for name in unique if name not in ("", clinical.id) and name not in passed_over]
    wanted = [name for name in wanted if name in ours or _could_explain(rows[name])][:MOST_COLUMNS]
    found = {}
    for column, text in find_records(clinical, samples, [], wanted).cells.items():
        name = ours.get(str(column), str(column))
        if column in ours or name not in sources:
            with suppress(InputError):
                found[name] = _values(name, text, clinical.place)
    return pd.DataFrame(found, pd.Index(samples, dtype=object, name="sample"))


def _could_explain(text: pd.Series) -> bool:
    """Not a constant, nor text that differs for nearly everyone, such as an id."""
    values = text.drop_duplicates()
    return len(values) > 1 and (2 * len(values) <= len(text) or 2 * is_number(values).sum() > len(values))


def _values(name: str, text: pd.Series, place: str) -> np.ndarray:
    if name == "sex":
        return variables.as_variable(name, text, place, categorical=True)[0].to_numpy()
    given = text.dropna()
    # A stray word, such as >89 among ages, does not make a column of numbers text.
    if len(given) and (is_number(given).mean() > 0.9):
        return to_numbers(text.where(is_number(text.fillna("")), None), place)
    return text.map(variables.plain, na_action="ignore").to_numpy(object)
