"""Reading a file of any format as sheets, which are rows of text."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from splicesig.errors import InputError
from splicesig.hashing import sha256
from splicesig.io.formats.delimited import read_rows
from splicesig.io.formats.header import NumberedRow, extent, is_comment, trim
from splicesig.io.formats.limits import check_table_bytes, check_table_cells
from splicesig.io.formats.parts import chosen_parts, several_parts
from splicesig.io.formats.source import FRAME_FORMATS, Source, locate, member_names, member_sizes
from splicesig.io.formats.tables.workbooks import read_workbook

if TYPE_CHECKING:
    from splicesig.io.formats.statistical.frames import Frame

WIDE_COLUMNS = 2000
"""In a wider table, measurements are passed over: see `splicesig.io.formats.tables.wide`."""

_TABLE_NAME = re.compile(r"\.(tsv|csv|txt|xlsx?|rds|rda|rdata|h5ad|z?sav|dta|sas7bdat|xpt)(\.\w+)?$", re.IGNORECASE)
_LARGEST_UNNAMED_BYTES = 128 << 20
"""An archive that holds more is not searched for a table."""


@dataclass(frozen=True)
class Sheet:
    """The rows of a file or of one table in it, without the empty ones."""

    place: str
    rows: list[NumberedRow]
    name: str | None = None


def _sheet(place: str, rows: Iterable[tuple[int, Sequence[str | None]]], name: str | None = None) -> Sheet:
    kept, count, size = [], 0, 0
    for line, row in rows:
        cells = [trim(cell) if cell else "" for cell in row]
        count, size = count + len(cells) + 1, size + sum(map(len, cells))
        check_table_cells(place, count)
        check_table_bytes(place, size)
        if any(cells):
            kept.append((line, cells))
    margin = 0
    while kept and not any(cells[margin] for _, cells in kept if margin < len(cells)):
        margin += 1
    return Sheet(place, [(line, cells[margin:]) for line, cells in kept] if margin else kept, name)


def _text_rows(source: Source, until: str | None, asked: Collection[str]) -> Iterator[NumberedRow]:
    rows = takewhile(lambda row: row[1][:1] != [until], read_rows(source))
    for row in islice(rows, 10):
        if extent(row[1]) > WIDE_COLUMNS and not is_comment(row[1]):
            from splicesig.io.formats.tables.wide import without_measurements

            yield from without_measurements(str(source.path), row, rows, asked)
        else:
            yield row
    yield from rows


def _check_size(source: Source) -> None:
    # These may hold a small table beside a large matrix.
    if source.format not in ("archive", "r", "hdf5"):
        check_table_bytes(source.path, source.size)


def content_digest(path: Path) -> str:
    """Return the hash of the file that is, or holds, a table."""
    source = locate(path)
    _check_size(source)
    return sha256(source.file)


@lru_cache(maxsize=1)
def _workbook_sheets(source: Source, digest: str) -> dict[str, Sheet]:
    """Return a workbook's sheets.

    They are cached by content, because `init` tries a workbook as a matrix and then as a table.
    """
    sheets = {name: _sheet(f"{source.path}, sheet '{name}'", rows, name) for name, rows in read_workbook(source)}
    if len(sheets) == 1:
        return {name: replace(sheet, place=str(source.path)) for name, sheet in sheets.items()}
    return sheets


def _parquet_sheet(source: Source) -> Sheet:
    from splicesig.io.formats.matrices.parquet import open_parquet
    from splicesig.io.formats.statistical.frames import as_text

    with open_parquet(source, lambda rows, columns: check_table_cells(source.path, rows * columns), 32) as opened:
        file, names = opened
        columns = [
            as_text(column.to_numpy()) if column.type == "double" else column.cast("string").to_pylist()
            for column in file.read(names).columns
        ]
    return _sheet(str(source.path), enumerate([names, *zip(*columns, strict=True)], 1))


def _frame_sheet(path: Path, name: str, frame: "Frame", asked: Collection[str]) -> Sheet:
    from splicesig.io.formats.statistical.frames import as_text
    from splicesig.io.formats.tables.wide import columns_to_read

    names, columns = frame.names, frame.columns
    if len(names) > WIDE_COLUMNS:
        kept = columns_to_read(names, lambda at: frame.columns[at].dtype == object, asked)
        names, columns = [names[at] for at in kept], [columns[at] for at in kept]
    check_table_cells(path / name, sum(map(len, columns)))
    return _sheet(str(path / name), enumerate([names, *zip(*map(as_text, columns), strict=True)], 1), name or None)


def _archive_sheets(archive: Source, until: str | None, asked: Collection[str]) -> list[Sheet]:
    names = member_names(archive)
    if sum(member_sizes(archive)) > _LARGEST_UNNAMED_BYTES:
        raise several_parts(archive.path, "files", sorted(names, key=lambda name: "clinical" not in name))
    sheets, faults = [], []
    for name in names:
        try:
            found = read_sheets(archive.path / name, until, asked)
            sheets += [replace(each, name=f"{name}/{each.name}" if len(found) > 1 else name) for each in found]
        except InputError as error:
            faults.append((name, error))
    # Documents and pictures are passed over, but a faulty table must not let another take its place.
    for name, fault in faults:
        if not sheets or (_TABLE_NAME.search(name) and "is empty" not in str(fault)):
            raise fault
    return sheets


def read_sheets(path: Path, until: str | None = None, asked: Collection[str] = ()) -> list[Sheet]:
    """Read every table that holds anything, in a file or in the part that the path names.

    Text ends at a line that starts with `until`. Columns in `asked` are read even from among a wide table's genes.
    """
    source = locate(path)
    _check_size(source)
    if source.format == "archive":
        sheets = _archive_sheets(source, until, asked)
    elif source.format == "workbook":
        book = _workbook_sheets(source.whole(), sha256(source.file))
        sheets = list(chosen_parts(source.path, source.part, book).values())
    elif source.format == "parquet":
        sheets = [_parquet_sheet(source)]
    elif source.format in FRAME_FORMATS:
        from splicesig.io.formats.statistical.containers import table_frames

        sheets = [_frame_sheet(source.path, name, frame, asked) for name, frame in table_frames(source).items()]
    else:
        sheets = [_sheet(str(source.path), _text_rows(source, until, asked))]
    if not (filled := [sheet for sheet in sheets if sheet.rows]):
        raise InputError(f"{path}: the file is empty.")
    return filled
