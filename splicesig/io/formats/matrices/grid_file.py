"""Reading a grid of numbers from a file of any format."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError
from splicesig.io.formats.delimited import find_separator, head_lines, split_line
from splicesig.io.formats.matrices.grid import Grid
from splicesig.io.formats.matrices.grid_columns import read_frame_grid, read_parquet_grid
from splicesig.io.formats.matrices.grid_text import read_text_grid, read_workbook_grid
from splicesig.io.formats.numbers import is_number
from splicesig.io.formats.parts import several_parts
from splicesig.io.formats.source import FRAME_FORMATS, Source, locate, member_names
from splicesig.io.formats.statistical.containers import matrix_frame, part_names
from splicesig.io.formats.statistical.frames import Frame, as_text, text_column
from splicesig.io.formats.text import source_text


def read_grid(path: Path, enough: int | None = None) -> Grid:
    """Read the whole matrix, or of a text file about `enough` values. A container must hold one matrix, or name it."""
    source = locate(path)
    if source.format == "archive":
        return read_grid(_only_matrix(source.path, member_names(source)), enough)
    if source.format in FRAME_FORMATS:
        grid = _read_container_grid(source)
    elif source.format == "workbook":
        grid = read_workbook_grid(Path(path))
    else:
        grid = read_parquet_grid(source) if source.format == "parquet" else read_text_grid(source, enough)
    if not grid.rows or np.isnan(np.fmax.reduce(grid.values, axis=None)):
        raise InputError(f"{grid.place}: has a header but no rows of values.")
    return grid


def _read_container_grid(source: Source) -> Grid:
    name, frame = matrix_frame(source)
    # The first column names the rows, also when it is stored as numbers.
    row_names = [text_column(as_text(column)) for column in frame.columns[:1]]
    return read_frame_grid(Frame(frame.names, row_names + frame.columns[1:]), str(source.path / name))


def _only_matrix(archive: Path, names: list[str]) -> Path:
    """Return the one matrix in an archive.

    A file counts if it holds numbers at all, so that a faulty matrix does not let another take its place.
    """
    found = []
    for name in names:
        with suppress(InputError):
            source = locate(archive / name)
            if source.format == "hdf5":
                part_names(source)  # Raises for HDF5 that is not AnnData, such as kallisto's.
            if source.format != "text" or _starts_with_numbers(source):
                found.append(name)
    if len(found) != 1:
        raise several_parts(archive, "files that could be the matrix" if found else "files", found or names)
    return archive / found[0]


def _starts_with_numbers(source: Source) -> bool:
    with source_text(source) as text:
        lines = head_lines(line for line in text if not line.startswith("!"))
    separator = find_separator(lines)
    cells = [cell for line in lines[-20:] for cell in split_line(line, separator)[1:200] if cell]
    return bool(cells) and is_number(pd.Series(cells, dtype=object)).mean() > 0.25
