"""Reading copy number by gene and sample, as cBioPortal and GISTIC write it."""

from pathlib import Path

import pandas as pd

from splicesig.io.clinical.barcodes import barcode
from splicesig.io.formats.matrices.grid import Grid
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.matrix.read import as_matrix
from splicesig.matrix import Matrix


def read_copy_number(path: Path) -> Matrix:
    """Read a matrix of copy number.

    These tables list a few symbols twice. Such a gene is missing in the samples where its rows differ.
    """
    grid = read_grid(path)
    table = pd.DataFrame(grid.values, index=grid.rows)
    if table.index.has_duplicates and not any(map(barcode, grid.rows[:100])):
        lowest, highest = table.groupby(level=0).min(), table.groupby(level=0).max()
        grid = Grid(grid.place, grid.columns, list(lowest.index))
        grid.add(lowest.where(lowest == highest).to_numpy())
    return as_matrix(grid, is_sample=lambda name: barcode(name) is not None)
