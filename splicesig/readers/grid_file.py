"""A grid from a file of any kind."""

from pathlib import Path

import numpy as np

from splicesig.errors import InputError
from splicesig.readers.grid import Grid
from splicesig.readers.grid_parquet import read_parquet_grid
from splicesig.readers.grid_text import read_text_grid, read_workbook_grid
from splicesig.readers.sheets import PARQUET, WORKBOOKS


def read_grid(path: Path, enough: int | None = None) -> Grid:
    """The whole file, or of a text file about `enough` values."""
    path = Path(path)
    if path.suffix.lower() in WORKBOOKS:
        grid = read_workbook_grid(path)
    else:
        grid = read_parquet_grid(path) if path.suffix.lower() in PARQUET else read_text_grid(path, enough)
    if not grid.rows or np.isnan(np.fmax.reduce(grid.values, axis=None)):
        raise InputError(f"{grid.place}: has a header but no rows of values.")
    return grid
