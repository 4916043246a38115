"""Dividing a table of genes that may hold several signatures, one below the other."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from splicesig.errors import InputError, some, suggest
from splicesig.io.formats.header import fold
from splicesig.io.formats.numbers import is_missing, is_number
from splicesig.io.formats.words import phrase

WHOLE = "all"
"""The value of `set` which says that the table is one list."""
_NAMES_LISTS = re.compile(r"\b(signature|list|set|model|panel|classifier)s?\b")


def dividing_column(table: pd.DataFrame, genes: pd.Series, read: Collection[str]) -> tuple[str | None, bool]:
    """Return the column that parts the rows into lists, if any; and whether that is proven.

    It is proven by its heading, or by a gene that is in two of its parts. Any other column whose values stand in blocks
    may name lists, or only the genes' functions. The columns that are `read` have another meaning.
    """
    doubtful = None
    for name in (name for name in table.columns.drop_duplicates(keep=False) if name not in read):
        given = table[name].mask(is_missing(table[name]))
        labels = given.ffill()  # A merged cell is filled in its first row only.
        is_named = bool(_NAMES_LISTS.search(phrase(name)))
        if (
            labels.isna().any()
            or not 1 < labels.nunique() <= len(table) / 2
            or (is_number(labels).all() and not is_named)
        ):
            continue
        is_in_blocks = (labels != labels.shift()).sum() == labels.nunique() and labels.value_counts().min() > 1
        if is_named or (is_in_blocks and (labels.groupby(genes).nunique() > 1).any()):
            return name, True
        doubtful = doubtful or (name if is_in_blocks else None)
    return doubtful, False


def lists_in(table: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    labels = table[column].mask(is_missing(table[column])).ffill()
    return {str(name): rows for name, rows in table.drop(columns=column).groupby(labels, sort=False)}


def chosen_rows(
    table: pd.DataFrame, genes: pd.Series, read: Collection[str], chosen: str | None, path: Path
) -> pd.DataFrame:
    """Return the rows of the `chosen` list. Raise an InputError if the table may hold several and none is chosen."""
    if chosen == WHOLE:
        return table
    if chosen is not None:
        for name in (name for name in table.columns.drop_duplicates(keep=False) if name not in read):
            if found := [rows for label, rows in lists_in(table, name).items() if fold(label) == fold(chosen)]:
                return found[0]
    column, _ = dividing_column(table, genes, read)
    lists = lists_in(table, column) if column is not None else {}
    if chosen is not None:
        raise InputError(f"{path}: has no set '{chosen}'. {suggest(chosen, lists) if lists else 'Remove `set`.'}")
    if lists:
        sizes = some(f"{name} ({len(rows):,})" for name, rows in lists.items())
        raise InputError(
            f"{path}: its column '{column}' parts the genes into {sizes}. If those are signatures, name one, as in "
            f'`set: "{next(iter(lists))}"`. If the table is one signature, add `set: {WHOLE}`.'
        )
    return table
