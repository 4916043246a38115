"""Reading LeafCutter's `perind.counts`, whose cells are an intron's reads over those of its cluster, as in 6/24."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from splicesig.errors import InputError
from splicesig.io.formats.header import NumberedRow, extent
from splicesig.io.formats.matrices.grid import Grid
from splicesig.io.formats.tables.rows import batches, table_rows
from splicesig.io.matrix.read import as_matrix
from splicesig.io.psi.inclusion import Inclusion, missing_notes
from splicesig.io.psi.registry import PsiSource
from splicesig.matrix import Matrix

NAME = r"^(?P<gene>)(?P<event_type>)[^:]+:\d+:\d+:clu_\d+"
"""The pattern of an intron's name, which gives neither a gene nor a type."""
_RATIO = r"^\d{1,12}/\d{1,12}$"


def _name_column(cells: list[str]) -> int | None:
    """Return the column in which a row has its intron, after any margin or row number."""
    return next((at for at, cell in enumerate(cells[:5]) if re.match(NAME, cell)), None)


def is_leafcutter(rows: Sequence[NumberedRow]) -> bool:
    """Tell whether these first rows of a file have ratios. The table of their numerators is an ordinary matrix."""
    return any(_name_column(cells) is not None and any(re.match(_RATIO, c) for c in cells[:9]) for _, cells in rows)


def samples_of(rows: Iterator[NumberedRow], path: Path) -> tuple[list[str], NumberedRow]:
    """Return the samples' names, and the row of the first intron, up to which the rows are used."""
    header: list[str] = []
    for line, cells in rows:
        if (named := _name_column(cells)) is not None:
            count = extent(cells) - named - 1
            if len(header) - extent(cells) in (-1, 0):
                return header[-count:], (line, cells)
            raise InputError(
                f"{path}, line {line}: has {count:,} ratios, but the line above does not name as many samples."
            )
        header = cells[: extent(cells)]
    raise InputError(f"{path}: lists no introns.")


def _read(path: Path, value: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Matrix:
    """Read the table as a matrix, in which `value` makes each cell from its numerator and denominator."""
    samples, first = samples_of(rows := table_rows(path), path)
    grid, width = Grid(str(path), samples), extent(first[1])
    named = width - len(samples) - 1
    for batch in batches(chain([first], rows), width, path):
        text = pa.array([cell for _, cells in batch for cell in cells[named + 1 : width]], pa.string())
        if (wrong := pc.index(pc.match_substring_regex(text, _RATIO), False).as_py()) >= 0:
            cause = "is not a ratio such as 6/24. A spreadsheet turns these into dates; go back to the original file"
        else:
            reads, total = pc.split_pattern(text, "/").flatten().cast(pa.int64()).to_numpy().reshape(-1, 2).T
            wrong, cause = int((reads > total).argmax()) if (reads > total).any() else -1, "is more than 1"
        if wrong >= 0:
            row, column = divmod(wrong, len(grid.columns))
            raise InputError(f"{path}, line {batch[row][0]}, column '{grid.columns[column]}': '{text[wrong]}' {cause}.")
        grid.rows += [cells[named] for _, cells in batch]
        grid.add(value(reads, total))
    return as_matrix(grid)


def read_leafcutter(path: Path, min_reads: int) -> Inclusion:
    """Return each intron's share of its cluster, missing where the cluster has fewer than `min_reads` reads."""
    missing = {"no reads": 0, f"below min_reads {min_reads}": 0}

    def share(reads: np.ndarray, total: np.ndarray) -> np.ndarray:
        missing["no reads"] += int((total == 0).sum())
        missing[f"below min_reads {min_reads}"] += int(((total > 0) & (total < min_reads)).sum())
        return reads / np.where(total < max(min_reads, 1), np.nan, total)

    matrix = _read(path, share)
    return Inclusion(matrix, tuple(missing_notes(missing)), source="leafcutter", min_reads=min_reads)


def read_leafcutter_reads(path: Path) -> Matrix:
    """Return each intron's reads."""
    return _read(path, lambda reads, _: reads)


SOURCE = PsiSource("leafcutter", "LeafCutter", NAME, recognises=is_leafcutter, read=read_leafcutter)
