"""Reading a grid of numbers from a text file or a workbook, a block of lines at a time."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path

import pandas as pd

from splicesig.errors import InputError
from splicesig.io.formats.delimited import find_separator, head_lines, split_line
from splicesig.io.formats.header import HEAD_ROWS, extent, is_remark
from splicesig.io.formats.matrices.grid import BLOCK_CELLS, Grid
from splicesig.io.formats.matrices.layout import (
    Layout,
    declared_layout,
    find_layout,
    find_matrix_header,
    full_header,
    is_units,
)
from splicesig.io.formats.numbers import Notation, is_number
from splicesig.io.formats.parts import several_parts
from splicesig.io.formats.source import Source
from splicesig.io.formats.tables.sheets import read_sheets
from splicesig.io.formats.text import source_text

_GCT = re.compile(r"#1\.3\s*$")
_UNIT = "\x1f"
"""The character that stands between cells once a line is split, so that any separator may be part of a cell."""


Line = tuple[int, str]
"""A line's number and text."""
Values = tuple[int, str, str]
"""A line's number, the text of its values, and what stands between them."""


def _fields(line: str, separator: str, leading: int) -> tuple[list[str], str, str]:
    """Return the cells before the numbers, the rest, and what parts its cells. The rest is not split if possible."""
    *labels, rest = line.split(separator, leading)
    if len(labels) == leading and separator != " " and '"' not in rest:
        if not any('"' in label for label in labels):
            return [label.strip() for label in labels], rest, separator
        if all(re.fullmatch(r'"[^"]*"|[^"]*', label) for label in labels):
            return [label.strip('"').strip() for label in labels], rest, separator
    cells = split_line(line, separator)
    return cells[:leading], _UNIT.join(cells[leading:]), _UNIT


def _read_lines(lines: Iterator[Line], separator: str, head: list[Line], place: str, enough: int | None) -> Grid:
    rows = [(number, split_line(line, separator)) for number, line in head]
    rows = [row for row in rows if any(row[1])]
    if not rows:
        raise InputError(f"{place}: holds no table.")
    at = find_matrix_header(rows, place)
    header = rows[at][1]
    if at + 1 < len(rows) and is_units(rows[at + 1][1]):
        at += 1
    body = [cells for _, cells in rows[at + 1 :] if not is_remark(cells)]
    if not body:
        raise InputError(f"{place}: has a header but no rows of values.")
    layout = find_layout(full_header(header, body, place), body, place)
    grid = Grid.laid_out(place, layout)
    below = dropwhile(lambda numbered: numbered[0] <= rows[at][0], chain(head, lines))
    most_rows = enough // len(grid.columns) + 20 if enough else enough
    _fill(grid, islice(_value_lines(below, separator, layout, grid), most_rows))
    return grid


def _value_lines(lines: Iterable[Line], separator: str, layout: Layout, grid: Grid) -> Iterator[Values]:
    """Yield each row's numbers as text with exactly one field a column. Its name goes to the grid."""
    width = len(grid.columns) + layout.trailing
    for number, line in lines:
        labels, rest, unit = _fields(line.rstrip("\n"), separator, layout.leading)
        if not any(labels) and not rest.strip(unit + " "):
            continue
        if is_remark([*labels, rest.strip(unit + " ")]):
            continue
        name = layout.name(labels) if len(labels) == layout.leading else ""
        if name is None:
            grid.skipped += 1
            continue
        extra = rest.count(unit) + 1 - width
        if extra > 0 and not "".join((cut := rest.rsplit(unit, extra))[1:]).strip():
            rest, extra = cut[0], 0
        if extra or len(labels) < layout.leading:
            fix = "Does a name hold the separator?" if extra > 0 else "Is the file cut short?"
            raise InputError(
                f"{grid.place}, line {number}: {len(split_line(line, separator))} fields "
                f"where {len(layout.header)} are expected. {fix}"
            )
        if not name:
            lacking = "valid as_id and splice_type" if layout.spliceseq else "name"
            raise InputError(f"{grid.place}, line {number}: the row has values but no {lacking}.")
        grid.add_row(name, labels, layout)
        yield number, rest.rsplit(unit, layout.trailing)[0], unit


def _fill(grid: Grid, lines: Iterator[Values]) -> None:
    notation, width = Notation(), len(grid.columns)
    while batch := list(islice(lines, max(1, BLOCK_CELLS // width))):
        numbers, texts, units = zip(*batch, strict=True)
        if len(set(units)) > 1:
            texts, units = tuple(text.replace(unit, _UNIT) for _, text, unit in batch), (_UNIT,)

        def place(at: int, numbers: tuple[int, ...] = numbers) -> str:
            return f"{grid.place}, line {numbers[at // width]}, column '{grid.columns[at % width]}'"

        grid.add(notation.parse_rows(texts, units[0], place))


def read_text_grid(source: Source, enough: int | None) -> Grid:
    """Read a text file as a grid: all of it, or about `enough` values."""
    with source_text(source) as text:
        # A GEO series matrix describes its samples at any length before its table.
        lines = dropwhile(lambda numbered: re.match(r'"?!|\s*$', numbered[1]), enumerate(text, 1))
        first = next(lines, (1, ""))
        head = list(enumerate(head_lines(line for _, line in chain([first], lines)), first[0]))
        if _GCT.match(first[1]):
            return _read_gct(chain(head[1:], lines), str(source.path), enough)
        return _read_lines(lines, find_separator([line for _, line in head]), head, str(source.path), enough)


def _read_gct(lines: Iterator[Line], place: str, enough: int | None) -> Grid:
    """Read a GCT 1.3 file.

    After the version, a line counts the rows, the samples, and the columns and rows that only describe them.
    """
    sizes, header = (split_line(next(lines, (0, ""))[1], "\t") for _ in range(2))
    if len(counts := [int(cell) for cell in sizes if cell.isdecimal()]) != 4:
        raise InputError(f"{place}, line 2: a GCT 1.3 file has four numbers here, separated by tabs.")
    rows, samples, describing_columns, describing_rows = counts
    layout = declared_layout(header[: extent(header)], 1 + describing_columns)
    grid = Grid.laid_out(place, layout)
    if len(grid.columns) != samples or not samples:
        raise InputError(f"{place}: declares {samples:,} samples, but its header has {len(grid.columns):,}.")
    values = _value_lines(islice(lines, describing_rows, None), "\t", layout, grid)
    most_rows = enough // samples + 20 if enough else enough
    _fill(grid, islice(values, most_rows))
    if not enough and len(grid.rows) != rows:
        raise InputError(f"{place}: declares {rows:,} rows, but has {len(grid.rows):,}. Is the file cut short?")
    return grid


def read_workbook_grid(path: Path) -> Grid:
    sheets = read_sheets(path)
    numeric = [
        sheet
        for sheet in sheets
        if is_number(pd.Series([c for _, row in sheet.rows[-20:] for c in row[1:200]], dtype=object)).any()
    ]
    if len(numeric) > 1:
        raise several_parts(path, "sheets of numbers", [str(sheet.name) for sheet in numeric])
    sheet = (numeric or sheets)[0]
    lines = ((number, _UNIT.join(map(_quoted, cells))) for number, cells in sheet.rows)
    return _read_lines(lines, _UNIT, list(islice(lines, HEAD_ROWS)), sheet.place, None)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if '"' in cell or "\n" in cell else cell
