"""Reading a grid of numbers from a file that stores typed columns: Parquet, or R's data frames and matrices."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from splicesig.errors import InputError
from splicesig.io.formats.header import HEAD_ROWS
from splicesig.io.formats.matrices.grid import BLOCK_CELLS, Grid, check_size
from splicesig.io.formats.matrices.layout import MOST_DESCRIPTIVE, Layout, find_layout
from splicesig.io.formats.matrices.parquet import open_parquet
from splicesig.io.formats.numbers import Notation
from splicesig.io.formats.source import Source

if TYPE_CHECKING:
    from splicesig.io.formats.statistical.frames import Frame


def read_parquet_grid(source: Source) -> Grid:
    place = str(source.path)
    with open_parquet(source, partial(check_size, place), 4) as (file, names):
        if not file.metadata.num_rows:
            raise InputError(f"{place}: has a header but no rows of values.")
        if len(set(names)) < len(names):
            raise InputError(f"{place}: several columns have the same name. Rename, merge or remove them.")
        header = ["" if name.startswith("__index_level_") else name for name in names]
        layout = _layout(header, next(file.iter_batches(HEAD_ROWS)).select(names).columns, place)
        grid, notation = Grid.laid_out(place, layout), Notation()
        for batch in file.iter_batches(max(1000, 16 * BLOCK_CELLS // len(names))):
            _add(grid, layout, batch.select(names).columns, notation)
    return grid


def read_frame_grid(frame: "Frame", place: str) -> Grid:
    if not frame.columns or not (height := len(frame.columns[0])):
        raise InputError(f"{place}: has no rows of values.")
    if not any(frame.names):
        raise InputError(f"{place}: its columns have no names. In R, set colnames() and rownames().")
    check_size(place, height, len(frame.names))
    columns = [
        pa.array(each, pa.string() if each.dtype == object else None, from_pandas=True) for each in frame.columns
    ]
    layout = _layout(frame.names, columns, place)
    grid, notation = Grid.laid_out(place, layout), Notation()
    step = max(1000, 16 * BLOCK_CELLS // len(columns))
    for start in range(0, height, step):
        _add(grid, layout, [column[start : start + step] for column in columns], notation)
    return grid


def _layout(header: list[str], columns: Sequence[pa.Array], place: str) -> Layout:
    """Find the layout of typed columns.

    Only the columns at either end can be descriptions, so the others are left empty.
    """
    between = max(0, len(columns) - 2 * MOST_DESCRIPTIVE)
    ends = [*columns[:MOST_DESCRIPTIVE], *columns[MOST_DESCRIPTIVE + between :]]
    rows = _text([column[:HEAD_ROWS] for column in ends])
    return find_layout(
        header, [row[:MOST_DESCRIPTIVE] + [""] * between + row[MOST_DESCRIPTIVE:] for row in rows], place
    )


def _add(grid: Grid, layout: Layout, columns: Sequence[pa.Array], notation: Notation) -> None:
    labels = _text(columns[: layout.leading]) or [[]] * len(columns[0])
    rows = list(map(layout.name, labels))
    if "" in rows:
        raise InputError(f"{grid.place}, row {len(grid.rows) + rows.index('') + 1}: has values but no name.")
    values = columns[layout.leading : len(columns) - layout.trailing]
    if None in rows:
        values = [column.filter([name is not None for name in rows]) for column in values]
    for name, cells in zip(rows, labels, strict=True):
        if name:
            grid.add_row(name, cells, layout)
    grid.skipped += rows.count(None)
    places = (partial(_place, grid.place, name) for name in grid.columns)
    grid.add(np.array([_numbers(column, notation, place) for column, place in zip(values, places, strict=True)]).T)


def _place(file: str, column: str, row: int) -> str:
    return f"{file}, column '{column}'"


def _text(columns: Sequence[pa.Array]) -> list[list[str]]:
    texts = [column.cast(pa.string()).fill_null("").to_pylist() for column in columns]
    return [list(cells) for cells in zip(*texts, strict=True)]


def _numbers(column: pa.Array, notation: Notation, place: Callable[[int], str]) -> np.ndarray:
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return column.to_numpy(zero_copy_only=False).astype(float, copy=False)
    return notation.parse(column.cast(pa.string()), place)
