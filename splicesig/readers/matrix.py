"""A matrix from a file, whichever way round it was saved."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splicesig.errors import InputError, some
from splicesig.matrix import Matrix
from splicesig.readers.barcodes import recogniser
from splicesig.readers.grid import BLOCK_CELLS, Grid
from splicesig.readers.grid_file import read_grid
from splicesig.readers.header import fold

Knows = Callable[[str], bool]

DATE = re.compile(
    r"\d{1,2}[-. ]+[A-Z][a-z]{2}|[A-Z][a-z]{2}[-. ]+\d\d|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.]\d{2,4}"
)
"""What a spreadsheet makes of gene names such as MARCH1 and SEPT9."""

_CLINICAL = re.compile(
    r"fu(time|stat)|(os|pfi|pfs|dfs|dfi|dss|rfs|surv|survival)([._ ]?(time|status|event|days|months|years))?"
    r"|time|status|event|vital.status|days.to.\w+|died|dead|death|relapse|recurrence|censor(ed)?|follow.?up"
    r"|age|sex|gender|stage|batch|label|class|group",
    re.IGNORECASE,
)
_TALLIES = re.compile(
    r"__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)
"""Where HTSeq and STAR count the reads that belong to no gene."""
_STRIPE = 16


@dataclass(frozen=True)
class Measured:
    """A matrix, and what the report should say about how it was read."""

    matrix: Matrix
    notes: tuple[str, ...] = ()


def _share(names: Sequence[str], knows: Knows | None) -> float:
    return sum(map(knows, names)) / len(names) if knows else 0.0


def _samples_in_rows(grid: Grid, is_sample: Knows | None, is_feature: Knows | None) -> bool:
    def evidence(samples: list[str], features: list[str]) -> float:
        return _share(samples[:: len(samples) // 20_000 + 1], is_sample) + _share(features, is_feature)

    in_rows, in_columns = evidence(grid.rows, grid.columns), evidence(grid.columns, grid.rows)
    if in_rows == in_columns > 0:
        raise InputError(
            f"{grid.place}: the names of its rows ({some(grid.rows, 3)}) and columns ({some(grid.columns, 3)}) "
            "fit the samples equally well. Give samples and features different names."
        )
    return in_rows > in_columns


def _named_columns(grid: Grid) -> np.ndarray:
    named = np.array([bool(name) for name in grid.columns])
    if len(filled := np.flatnonzero(~named)[~np.isnan(grid.values[:, ~named]).all(axis=0)]):
        raise InputError(f"{grid.place}: column {filled[0] + 1} of the values has no name.")
    return np.flatnonzero(named)


def _sorted(names: list[str], kind: str, place: str) -> tuple[pd.Index, np.ndarray]:
    order = pc.sort_indices(pa.array(names, pa.large_string())).to_numpy().astype(np.intp)
    ordered = np.array(names, dtype=object)[order]
    if repeated := list(dict.fromkeys(ordered[1:][ordered[1:] == ordered[:-1]])):
        fix = "Rename, merge or remove them."
        if any(map(DATE.fullmatch, repeated)):
            fix = "A spreadsheet has turned gene names such as MARCH1 into dates; go back to the original file."
        raise InputError(f"{place}: these {kind} occur more than once: {some(repeated)}. {fix}")
    return pd.Index(ordered, dtype=object), order


def _reordered(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`values[rows][:, columns]` in the memory of `values`. `rows` is a permutation."""
    result = values.reshape(-1)[: len(rows) * len(columns)].reshape(len(rows), len(columns))
    step = max(1, BLOCK_CELLS // values.shape[1])
    for start in range(0, len(rows), step):
        result[start : start + step] = values[start : start + step].take(columns, axis=1)
    step = max(_STRIPE, BLOCK_CELLS // len(rows))
    for start in range(0, len(columns), step):
        result[:, start : start + step] = result[rows, start : start + step]
    return result


def as_matrix(grid: Grid, is_sample: Knows | None = None, is_feature: Knows | None = None) -> Matrix:
    """Sorted by name. This uses up the grid."""
    named = _named_columns(grid)
    turned = _samples_in_rows(grid, is_sample, is_feature)
    kinds = ("samples", "features") if turned else ("features", "samples")
    rows, row_order = _sorted(grid.rows, kinds[0], grid.place)
    columns, column_order = _sorted([grid.columns[at] for at in named], kinds[1], grid.place)
    values = _reordered(grid.values, row_order, named[column_order])
    return Matrix(np.ascontiguousarray(values.T), columns, rows) if turned else Matrix(values, rows, columns)


def read_matrix(path: Path, is_sample: Knows | None = None, is_feature: Knows | None = None) -> Matrix:
    """Features are taken to be in rows, unless `is_sample` or `is_feature` shows otherwise."""
    return as_matrix(read_grid(path), is_sample, is_feature)


def read_assay(
    path: Path, clinical_ids: Iterable[str] | None, is_feature: Knows | None, outcomes: Iterable[str] = ()
) -> Measured:
    """A matrix without the clinical data among its features: `outcomes`, and whatever is named like them."""
    grid = read_grid(path)
    matrix = as_matrix(grid, None if clinical_ids is None else recogniser(clinical_ids), is_feature)
    notes = [f"{grid.skipped:,} rows that are not splicing events were left out."] if grid.skipped else []
    # An outcome that passed for a feature would predict itself.
    clinical, tallies = (
        np.array([len(name) < 30 and bool(pattern.fullmatch(name)) for name in matrix.features])
        for pattern in (_CLINICAL, _TALLIES)
    )
    if named := set(map(fold, outcomes)):
        clinical |= matrix.features.map(fold).isin(named)
    if (clinical | tallies).all():
        raise InputError(f"{path}: holds clinical data ({some(matrix.features)}) and no features.")
    for kind, rows in {"clinical data": clinical, "counts of unassigned reads": tallies}.items():
        if rows.any():
            notes.append(f"Left out as {kind}, not features: {some(matrix.features[rows], 10)}.")
    return Measured(matrix.take(~(clinical | tallies)) if (clinical | tallies).any() else matrix, tuple(notes))
