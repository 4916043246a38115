"""Reading the rows of a tool's own table, one at a time, for tables whose cells are more than numbers."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from splicesig.errors import InputError
from splicesig.io.formats.delimited import read_rows
from splicesig.io.formats.header import NumberedRow, extent, fold, is_remark, trim
from splicesig.io.formats.matrices.grid import BLOCK_CELLS
from splicesig.io.formats.source import FRAME_FORMATS, locate
from splicesig.io.formats.tables.sheets import read_sheets

_FIRST_ROWS = 30
_LARGEST_TYPED_BYTES = 20 << 20
"""Parquet and R files are loaded whole to see their first rows, so a larger one is taken for a matrix."""


def table_rows(path: Path) -> Iterator[NumberedRow]:
    """Yield the rows that hold anything but a remark. Text is read as it is needed, whatever its length."""
    source = locate(path)
    rows = read_rows(source) if source.format == "text" else max((s.rows for s in read_sheets(path)), key=len)
    for line, cells in rows:
        trimmed = list(map(trim, cells))
        if any(trimmed) and not is_remark(trimmed):
            yield line, trimmed


def first_rows(path: Path) -> list[NumberedRow]:
    """Return enough rows to tell which tool wrote a table, or no rows if the file cannot be one table of a tool."""
    source = locate(path)
    if source.format == "archive" or (
        source.format in ("parquet", *FRAME_FORMATS) and source.size > _LARGEST_TYPED_BYTES
    ):
        return []
    try:
        return list(islice(table_rows(path), _FIRST_ROWS))
    except InputError:
        return []  # Reading it as a matrix gives the cause.


def heading(rows: Iterable[NumberedRow], columns: Iterable[str]) -> list[str] | None:
    """Return the first row that names all these columns, in any case. The rows are used up to there."""
    wanted = set(map(fold, columns))
    return next((cells[: extent(cells)] for _, cells in rows if wanted <= set(map(fold, cells[:50]))), None)


def batches(rows: Iterator[NumberedRow], width: int, path: Path) -> Iterator[list[NumberedRow]]:
    """Yield lists of rows, each row of this width."""
    while batch := list(islice(rows, max(1, BLOCK_CELLS // width))):
        for line, cells in batch:
            if len(cells) < width or extent(cells) > width:
                fix = "Is the file cut short?" if len(cells) < width else "Does a name hold the separator?"
                raise InputError(f"{path}, line {line}: {len(cells)} fields where {width} are expected. {fix}")
        yield batch
