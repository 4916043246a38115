"""Writing tables as an Excel workbook, in which text stays text and none is cut off."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.compute as pc
from rustpy_xlsxwriter import validate_sheet_name, write_worksheets

from splicesig.errors import InputError

SHEET_ROWS = 1_048_575
CELL_UNITS = 32_767
"""Excel counts UTF-16 code units, so an emoji is two."""
LONG_TEXT = "long_text"
_PART = 16_000
_WIDE = ("feature", "sheet", "metric", "term", "note")
_WRITTEN_AS_THEY_ARE = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_timestamp)


def write_workbook(path: Path, tables: Iterable[tuple[str, pa.Table]]) -> None:
    """Write a sheet for each name. Text that no cell holds goes in parts to a sheet of its own."""
    sheets: list[tuple[str, pa.Table]] = []
    parts: list[dict[str, Any]] = []
    for name, table in tables:
        if len(name) > 31 or not validate_sheet_name(name) or name.lower() in (other.lower() for other, _ in sheets):
            raise InputError(f"Excel allows no sheet named {name}. Export to a folder of CSV files instead.")
        columns = list(map(_as_cells, table.columns))
        for at, column in enumerate(columns):
            if long := _long_texts(column):
                parts += [part for row, text in long.items() for part in _parts(name, _cell_name(row, at), text)]
                columns[at] = _shortened(column, long)
        sheets.append((name, pa.table(columns, table.column_names)))
    if parts:
        sheets.append((LONG_TEXT, pa.Table.from_pylist(parts)))
    sheets = [(name, pa.table(list(map(_never_markup, table.columns)), table.column_names)) for name, table in sheets]
    write_worksheets(
        sheets,
        packed := io.BytesIO(),
        freeze_panes={"general": {"row": 1}},
        datetime_format="yyyy-mm-dd hh:mm:ss",
        inf_value="inf",
        column_widths={name: list(map(_width, table.column_names)) for name, table in sheets},
        # Else the rows would wait in temporary files, outside the folder that the user chose for them.
        dedupe_strings={name: True for name, _ in sheets},
    )
    path.write_bytes(packed.getbuffer())


def _as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column in a type that the library writes. It would leave any other blank."""
    if column.type == pa.string() or any(is_kind(column.type) for is_kind in _WRITTEN_AS_THEY_ARE):
        return column
    if pa.types.is_decimal(column.type):
        return column.cast(pa.float64())
    return pa.chunked_array([[None if value is None else str(value) for value in column.to_pylist()]], pa.string())


def _never_markup(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The library takes text between <r> and </r> for Excel's own markup, so such text is given as markup of itself."""
    if column.type != pa.string():
        return column
    is_markup = pc.and_(pc.starts_with(column, "<r>"), pc.ends_with(column, "</r>"))
    if not pc.any(is_markup).as_py():
        return column
    as_markup = [text and f"<r><t>{escape(text)}</t></r>" for text in column.to_pylist()]
    return pc.if_else(is_markup, pa.array(as_markup, pa.string()), column)


def _long_texts(column: pa.ChunkedArray) -> dict[int, str]:
    """Return the texts that no cell holds, by row."""
    if column.type != pa.string():
        return {}
    rows = pc.indices_nonzero(pc.greater(pc.binary_length(column), CELL_UNITS)).to_pylist()
    texts = {row: column[row].as_py() for row in rows}
    return {row: text for row, text in texts.items() if len(text.encode("utf-16-le")) > 2 * CELL_UNITS}


def _parts(sheet: str, cell: str, text: str) -> Iterator[dict[str, Any]]:
    for part, start in enumerate(range(0, len(text), _PART), 1):
        yield {"sheet": sheet, "cell": cell, "part": part, "text": text[start : start + _PART]}


def _shortened(column: pa.ChunkedArray, long: dict[int, str]) -> pa.ChunkedArray:
    texts = column.to_pylist()
    for row, text in long.items():
        texts[row] = f"[Too long for a cell: the sheet {LONG_TEXT} has all of it.] {text[:_PART]}"
    return pa.chunked_array([texts], pa.string())


def _cell_name(row: int, column: int) -> str:
    """Return a name such as AB2, from positions that count from 0 and below the header."""
    letters = ""
    while column >= 0:
        column, last = divmod(column, len(ascii_uppercase))
        letters, column = ascii_uppercase[last] + letters, column - 1
    return f"{letters}{row + 2}"


def _width(heading: str) -> float:
    return min(max(12, len(heading) + 2) * (2 if heading in _WIDE else 1), 255)
