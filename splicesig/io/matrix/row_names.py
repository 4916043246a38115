"""Choosing the column that names a matrix's rows. Rows that share a name are merged, so a wrong column loses data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some, suggest
from splicesig.genes.hgnc import are_genes
from splicesig.io.formats.header import fold
from splicesig.io.formats.matrices.grid import Grid
from splicesig.io.formats.numbers import is_missing
from splicesig.readings import Reading

FEW_REPEATS = 0.05
"""This share of the rows may repeat a name that is not known to be a gene's."""
_ABOUT = "names of rows"
_CONTROLS = ("positive", "negative", "ligation", "spikein", "binding", "purification")
"""NanoString's code classes whose probes measure no gene of the sample."""


def name_rows(grid: Grid, stated: str | None, may_merge: bool) -> list[Reading]:
    """Set `grid.rows` to the `stated` column, or to one that is proven right. Raise an InputError if none is.

    Rows that this column does not name get "", which leaves them out.
    """
    columns = grid.other_names or dict.fromkeys(grid.described[:1], grid.rows)
    if stated is not None:
        if (found := next((name for name in columns if fold(name) == fold(stated)), None)) is None:
            raise InputError(f"{grid.place}: no column '{stated}' stands before the values. {suggest(stated, columns)}")
        return _use(grid, columns[found], Reading(_ABOUT, f"column '{found}'", "stated", "feature_column"))
    first, distinct = next(iter(columns), ""), len(set(grid.rows))
    if distinct == len(grid.rows):
        return []
    if may_merge and are_genes(grid.rows):
        return [Reading(_ABOUT, f"column '{first}'", "proven", "its names are genes")]
    if len(grid.rows) - distinct <= max(1, FEW_REPEATS * len(grid.rows)) or (len(columns) == 1 and not may_merge):
        return []
    others = {name: cells for name, cells in columns.items() if name != first}
    if may_merge:
        fitting, evidence = [name for name, cells in others.items() if are_genes(cells)], "its names are genes"
    else:
        fitting, evidence = [name for name, cells in others.items() if _is_key(cells)], "only it tells the rows apart"
    if len(fitting) == 1:
        return _use(grid, others[fitting[0]], Reading(_ABOUT, f"column '{fitting[0]}'", "proven", evidence))
    shown = "; ".join(f"'{name}' has {len(set(cells)):,}, such as {cells[0]}" for name, cells in columns.items())
    best = max(fitting or columns, key=lambda name: len(set(columns[name])))
    raise InputError(
        f"{grid.place}: its {len(grid.rows):,} rows have only {distinct:,} different names, and it is unclear what "
        f'they measure. Of different names, {shown}. Name the column to use, as in `feature_column: "{best}"`'
        + (". Rows that share a name are then averaged." if may_merge else ".")
    )


def _is_key(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells) and all(cells) and not all(map(str.isdigit, cells))


def _use(grid: Grid, names: Sequence[str], reading: Reading) -> list[Reading]:
    cells = pd.Series(names, dtype=object)
    grid.rows = cells.mask(is_missing(cells) & (cells != "UNK"), "").tolist()  # UNK is a gene.
    return [reading]


def control_probes(grid: Grid) -> tuple[np.ndarray, list[str]]:
    """Return a mask of the rows that NanoString's column of code classes marks as controls, and a note."""
    for cells in grid.other_names.values():
        classes = pd.Series(cells, dtype=object).str.casefold().str.rstrip("0123456789")
        is_control = classes.isin(_CONTROLS).to_numpy()
        if is_control.any() and classes.isin(["endogenous", "housekeeping"]).any():
            kinds = some(sorted(set(classes[is_control])))
            return is_control, [f"{is_control.sum():,} control probes ({kinds}) were left out."]
    return np.zeros(len(grid.rows), bool), []


def gene_column(grid: Grid) -> pd.Series | None:
    """Return each row's gene as another of the leading columns gives it, or None if none does."""
    named = (name for name in grid.other_names if fold(name) in ("gene", "symbol", "gene_name", "gene_symbol"))
    proven = (name for name, cells in grid.other_names.items() if cells != grid.rows and are_genes(cells))
    if (name := next(named, None) or next(proven, None)) is None:
        return None
    genes = pd.Series(grid.other_names[name], grid.rows, object)
    return genes[~is_missing(genes) & ~genes.index.duplicated()]
