"""Reading tables of text with named columns. `splicesig.io.formats.numbers` turns their text into numbers."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from splicesig.errors import InputError, suggest
from splicesig.io.formats.header import NumberedRow, extent, find_header, fold, is_remark
from splicesig.io.formats.tables.sheets import Sheet, read_sheets

if TYPE_CHECKING:
    import pandas as pd


def as_table(sheet: Sheet, columns: Iterable[str] = (), near: Iterable[str] = ()) -> "pd.DataFrame":
    """Return a sheet as a table of text indexed by line number.

    `columns` and `near` find the header; `columns` are spelled as asked.
    """
    import pandas as pd

    columns = list(columns)
    at = find_header(sheet.rows, [*columns, *near])
    header = sheet.rows[at][1]
    header = [header[0].lstrip("#").strip(), *header[1 : extent(header)]]
    body = [row for row in sheet.rows[at + 1 :] if not is_remark(row[1])]
    extents = [extent(cells) for _, cells in body]
    shortest = min((len(cells) for _, cells in body), default=0)
    if max(extents, default=0) == len(header) + 1 and shortest > len(sheet.rows[at][1]):
        header = ["", *header]  # R names no column for its row names.
    width = max(len(header), len(sheet.rows[at][1]))
    header += [""] * (width - len(header))
    _check_widths(sheet.place, body, extents, extent(header), width)
    asked = {fold(column): column for column in columns if column not in header}
    table = pd.DataFrame(
        [cells if len(cells) == width else (cells + [""] * width)[:width] for _, cells in body],
        index=pd.Index([line for line, _ in body], dtype="int64"),
        columns=[name if name in columns else asked.get(fold(name), name) for name in header],
        dtype=object,
    )
    table = table.loc[:, (table.columns != "") | (table != "").any().to_numpy()] if "" in header else table
    table.attrs["place"] = sheet.place
    return table


def _check_widths(place: str, body: list[NumberedRow], extents: list[int], named: int, width: int) -> None:
    """Refuse a row with a field too many or too few, which moves values into their neighbours' columns."""
    long = [row for row, filled in zip(body, extents, strict=True) if filled > width]
    short = [row for row in body if 1 < len(row[1]) < named]
    # Some editors trim the empty fields from the end of every line.
    if len(short) > 1 and all(cells[-1] for _, cells in body):
        short = []
    for line, cells in [*long, *short][:1]:
        fix = "Quote any value that holds the separator." if long else "Is the file cut short?"
        raise InputError(f"{place}, line {line}: {len(cells)} fields under a header of {named}. {fix}")


def require_columns(table: "pd.DataFrame", columns: Iterable[str]) -> None:
    names = list(table.columns)
    for column in columns:
        if column not in names:
            known = [name for name in names if name]
            fix = suggest(column, known)
            if len(names) == 1 and re.search(rf"(?i)\W{re.escape(column)}\b|\b{re.escape(column)}[^\w ]", names[0]):
                fix = "It has one column only. Separate columns by tabs, commas or semicolons."
            raise InputError(f"{table.attrs['place']}: no column '{column}'. {fix}")
        if names.count(column) > 1:
            raise InputError(f"{table.attrs['place']}: {names.count(column)} columns are named '{column}'.")


def read_table(path: Path, columns: Iterable[str] = (), optional: Iterable[str] = ()) -> "pd.DataFrame":
    """Read a table with every column as text ("" where empty), indexed by line number.

    `columns` must exist. They and `optional` are found in any case, and come back spelled as asked for.
    """
    columns = list(columns)
    asked = [*columns, *optional]
    tables = [as_table(sheet, asked) for sheet in read_sheets(path, asked=asked)]
    found = [(len(set(columns) & set(table.columns)), table.shape[1] > 1) for table in tables]
    best = [table for table, score in zip(tables, found, strict=True) if score == max(found)]
    require_columns(best[0], columns)
    if len(best) > 1:
        raise InputError(f"{path}: {len(best)} sheets could hold the table. Save it in a file of its own.")
    return best[0]
