"""Writing tables as an Excel workbook, in which text stays text and none is cut off."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

SHEET_ROWS = 1_048_575
CELL_UNITS = 32_767
"""The most text that a cell holds. Excel counts UTF-16 units, of which a character takes one or two."""
LONG_TEXT = "long_text"
_PART = 16_000
_WIDE = ("feature", "sheet", "metric", "term", "note")

Rows = Iterable[Sequence[Any]]


def write_workbook(path: Path, sheets: Iterable[tuple[str, Rows]]) -> None:
    """Write a sheet for each name, header first. Text that no cell holds goes in parts to a sheet of its own."""
    parts: list[Sequence[Any]] = []

    def fitted(name: str, rows: Rows) -> Iterator[list[Any]]:
        for number, row in enumerate(map(list, rows)):
            for column, text in enumerate(row):
                if isinstance(text, str) and len(text.encode("utf-16-le")) > 2 * CELL_UNITS:
                    cell, starts = xl_rowcol_to_cell(number, column), range(0, len(text), _PART)
                    parts.extend((name, cell, part, text[at : at + _PART]) for part, at in enumerate(starts, 1))
                    row[column] = f"[Too long for a cell: the sheet {LONG_TEXT} has all of it.] {text[:_PART]}"
            yield row

    # The rows wait in temporary files, which must be as private as the workbook, and go when it fails.
    options = {"constant_memory": True, "tmpdir": path.parent, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    # It is packed in memory: after a failed write, xlsxwriter's open zip file would print a traceback of its own.
    workbook = xlsxwriter.Workbook(packed := io.BytesIO(), options)
    for name, rows in sheets:
        _fill(workbook.add_worksheet(name), fitted(name, rows))
    if parts:
        _fill(workbook.add_worksheet(LONG_TEXT), [("sheet", "cell", "part", "text"), *parts])
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def _fill(sheet: Worksheet, rows: Rows) -> None:
    sheet.freeze_panes(1, 0)
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            if not number:
                width = max(12, len(str(value)) + 2)
                sheet.set_column(column, column, 2 * width if value in _WIDE else width)
            if isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
                # xlsxwriter would take it for its own markup, but escapes it as pieces of rich text.
                sheet.write_rich_string(number, column, value[0], value[1], value[2:])
            elif isinstance(value, str) or (isinstance(value, float) and not math.isfinite(value)):
                sheet.write_string(number, column, str(value))
            else:
                sheet.write(number, column, value)
