"""Reading tables of paired names, such as networks and probe maps, with a header or without one."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from splicesig.errors import InputError, some
from splicesig.io.formats.header import find_header, fold
from splicesig.io.formats.tables.read import as_table, require_columns
from splicesig.io.formats.tables.sheets import Sheet, read_sheets

_WORDS = {
    *("gene", "protein", "node", "symbol", "probe", "probeset", "name", "feature", "event", "factor"),
    *("source", "target", "regulator", "interactor"),
}
_SHORT_WORDS = {"id", "from", "to", "old", "new", "From", "To"}


def is_heading(cell: str) -> bool:
    """Tell whether a cell is a word such as `gene` or `probe_id`, and not a name such as TF, ID1 or TOX."""
    if re.search(r"\d", cell) and not re.fullmatch(r"#?(?i:gene|protein|node|interactor)[ _]?[12]", cell):
        return False
    words = re.split(r"[\W_\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell))
    return any(word.casefold().removesuffix("s") in _WORDS or word in _SHORT_WORDS for word in words)


def read_pairs(
    path: Path,
    first: Sequence[str],
    second: Sequence[str],
    third: Sequence[str] = (),
    find_second: Callable[[pd.DataFrame], str | None] | None = None,
    find_third: Callable[[pd.DataFrame], str | None] | None = None,
) -> pd.DataFrame:
    """Read the distinct, filled rows of `first`, `second` and, if the table has it, `third`, indexed by line number.

    Each is the column that its `find_` function picks from a table with a header, or else the column with one of the
    given names, or else the column at that position.
    """
    sheet = max(read_sheets(path), key=lambda sheet: len(sheet.rows))
    wanted = {fold(name) for name in (*first, *second, *third)}
    at = find_header(sheet.rows, wanted)
    # One such word proves nothing: TF is a gene.
    if not (named := len(wanted.intersection(map(fold, sheet.rows[at][1]))) > 1):
        at = find_header(sheet.rows)
    line, cells = sheet.rows[at]
    headed = named or any(map(is_heading, cells))
    if headed:
        table = as_table(sheet, near=wanted if named else ())
    else:
        numbers = [str(number) for number in range(1, len(cells) + 1)]
        table = as_table(Sheet(sheet.place, [(line, numbers), *sheet.rows[at:]]))
    by_name = {fold(column): column for column in table.columns}
    found = [next((by_name[fold(n)] for n in names if fold(n) in by_name), None) for names in (first, second, third)]
    for role, find in ((1, find_second), (2, find_third)):
        if headed and find and (column := find(table)) and column not in found[:role]:
            found[role] = column
    # An unnamed column in front holds R's row numbers, unless nothing else could be the first.
    others = [c for c in table.columns if c not in found and (c or table.shape[1] == 2)]
    if headed and found[1] is None and table.shape[1] > 4:
        raise InputError(f"{path}: none of its columns ({some(table.columns)}) is named '{second[0]}'.")
    for role in range(2 if headed else 3):
        if found[role] is None and others:
            found[role] = others.pop(0)
    lacking = InputError(f"{path}: needs rows with two names, in columns such as '{first[0]}' and '{second[0]}'.")
    if found[0] is None or found[1] is None:
        raise lacking
    columns = [column for column in found[: 3 if third else 2] if column is not None]
    require_columns(table, columns)
    pairs = table[columns].set_axis(["first", "second", "third"][: len(columns)], axis=1)
    pairs = pairs[(pairs["first"] != "") & (pairs["second"] != "")]
    if pairs.empty:
        raise lacking
    pairs.attrs["is_headed"] = headed
    return pairs.drop_duplicates()
