"""Text files, workbooks and Parquet files alike, as rows of text."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from splicesig.errors import InputError
from splicesig.readers.delimited import read_rows
from splicesig.readers.header import Row
from splicesig.readers.source import beside as beside
from splicesig.readers.text import UNPACKING_ERRORS, require_file

MAX_TABLE_BYTES = 2 << 30
MAX_TABLE_CELLS = 100_000_000
"""For anything held as text: workbooks and every table but a matrix."""

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")

_WORKBOOK_ERRORS: tuple[type[Exception], ...] = (CalamineError, *UNPACKING_ERRORS)


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file, a Parquet file or one sheet of a workbook, without the empty ones."""

    place: str
    rows: list[Row]
    name: str | None = None


def _sheet(place: str, rows: Iterable[tuple[int, Iterable[str | None]]], name: str | None = None) -> Sheet:
    kept, size = [], 0
    for line, row in rows:
        cells = [cell.strip() if cell else "" for cell in row]
        size += len(cells) + 1
        _check_cells(place, size)
        if any(cells):
            kept.append((line, cells))
    margin = 0
    while kept and not any(cells[margin] for _, cells in kept if margin < len(cells)):
        margin += 1
    return Sheet(place, [(line, cells[margin:]) for line, cells in kept] if margin else kept, name)


def _check_bytes(path: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: is larger, unpacked, than the limit of {MAX_TABLE_BYTES >> 30} GB for a table.")


def _check_cells(place: object, cells: int) -> None:
    if cells > MAX_TABLE_CELLS:
        raise InputError(f"{place}: has more than the limit of {MAX_TABLE_CELLS:,} cells for a table.")


def content_digest(path: Path) -> bytes:
    require_file(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@lru_cache(maxsize=1)
def _workbook_sheets(path: Path, digest: bytes) -> list[Sheet]:
    """Cached by content, because `init` tries a workbook as a matrix and then as a table."""
    try:
        if zipfile.is_zipfile(path):
            _check_workbook(path)
        # By content, since many a file named .xls is an .xlsx.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            sheets = []
            for name in names:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                place = f"{path}, sheet '{name}'" if len(names) > 1 else str(path)
                sheets.append(_sheet(place, enumerate((map(_cell_text, row) for row in rows), 1), name))
            return sheets
    except _WORKBOOK_ERRORS as error:
        raise InputError(
            f"{path}: cannot be read as a workbook ({error}). Save it again as .xlsx or, if it is text, name it .txt."
        ) from error


def _cell_text(cell: object) -> str:
    """Every digit of a number, and a whole number as it is shown: an id 12 must not become 12.0."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_workbook(path: Path) -> None:
    """Refuse by the declared sizes: a sheet is loaded whole, up to its farthest cell."""
    with zipfile.ZipFile(path) as archive:
        _check_bytes(path, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(corner[1])))
                _check_cells(path, width * int(corner[2]))


@contextmanager
def open_parquet(path: Path) -> Iterator[Any]:
    """A `pyarrow.parquet.ParquetFile`, and the order of its columns with pandas' index first."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    require_file(path)
    try:
        with pq.ParquetFile(path) as file:
            schema = file.schema_arrow
            index = [n for n in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(n, str)]
            yield file, index + [name for name in schema.names if name not in index]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: cannot be read as Parquet ({error}).") from error


def _parquet_sheet(path: Path) -> Sheet:
    with open_parquet(path) as (file, names):
        _check_cells(path, file.metadata.num_rows * len(names))
        columns = [column.cast("string").to_pylist() for column in file.read(names).columns]
    return _sheet(str(path), enumerate([names, *zip(*columns, strict=True)], 1))


def read_sheets(path: Path, until: str | None = None) -> list[Sheet]:
    """Every sheet that holds anything. A file that is no workbook has one. Text ends at a line that is `until`."""
    path = Path(path)
    require_file(path)
    _check_bytes(path, path.stat().st_size)
    if path.suffix.lower() in WORKBOOKS:
        sheets = _workbook_sheets(path, content_digest(path))
    elif path.suffix.lower() in PARQUET:
        sheets = [_parquet_sheet(path)]
    else:
        rows: Iterator[Row] = takewhile(lambda row: row[1][:1] != [until], read_rows(path))
        sheets = [_sheet(str(path), rows)]
    if not (filled := [sheet for sheet in sheets if sheet.rows]):
        raise InputError(f"{path}: the file is empty.")
    return filled
