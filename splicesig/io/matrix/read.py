"""Reading a matrix of features by samples from a file, whichever way round it was saved."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splicesig.errors import InputError, some
from splicesig.genes.hgnc import DATE
from splicesig.io.clinical.barcodes import recogniser
from splicesig.io.formats.matrices.grid import BLOCK_CELLS, Grid
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.matrix.non_features import find_non_features
from splicesig.io.matrix.row_names import control_probes, name_rows
from splicesig.matrix import Matrix
from splicesig.readings import Reading

Knows = Callable[[str], bool]

_STRIPE = 16


@dataclass(frozen=True)
class Measured:
    """A matrix, and what the report should say about how it was read."""

    matrix: Matrix
    notes: tuple[str, ...] = ()
    describes_samples: bool = False
    """Whether the file also has text about each sample, as a GEO series matrix or a table with samples in rows may."""
    readings: tuple[Reading, ...] = ()


def _share(names: Sequence[str], knows: Knows | None) -> float:
    return sum(map(knows, names)) / len(names) if knows else 0.0


def _samples_in_rows(grid: Grid, is_sample: Knows | None, is_feature: Knows | None) -> bool:
    rows, columns = (names[:: len(names) // 20_000 + 1] for names in (grid.rows, grid.columns))
    in_columns = _share(columns, is_sample) + _share(grid.rows, is_feature)
    as_features, possible = _share(grid.columns, is_feature), len(rows)
    for name in rows:
        if not (is_sample and is_sample(name)):
            possible -= 1
        if possible / len(rows) + as_features < in_columns:
            return False  # Whatever the other rows are named.
    in_rows = possible / len(rows) + as_features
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


def _sorted(names: list[str], kind: str, place: str, may_repeat: bool) -> tuple[pd.Index, np.ndarray]:
    order = pc.sort_indices(pa.array(names, pa.large_string())).to_numpy().astype(np.intp)
    ordered = np.array(names, dtype=object)[order]
    repeated = list(dict.fromkeys(ordered[1:][ordered[1:] == ordered[:-1]]))
    if repeated and (kind == "samples" or not may_repeat):
        raise InputError(f"{place}: these {kind} occur more than once: {some(repeated)}. Rename, merge or remove them.")
    return pd.Index(ordered, dtype=object), order


def _reordered(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return `values[rows][:, columns]` in the memory of `values`. `rows` is a permutation."""
    result = values.reshape(-1)[: len(rows) * len(columns)].reshape(len(rows), len(columns))
    step = max(1, BLOCK_CELLS // values.shape[1])
    for start in range(0, len(rows), step):
        result[start : start + step] = values[start : start + step].take(columns, axis=1)
    step = max(_STRIPE, BLOCK_CELLS // len(rows))
    for start in range(0, len(columns), step):
        result[:, start : start + step] = result[rows, start : start + step]
    return result


def _arranged(grid: Grid, turned: bool, may_repeat: bool = False) -> tuple[Matrix, np.ndarray]:
    """Return the matrix sorted by name, and where each of its features stood in the file.

    Rows named "" are left out.
    """
    named, kept = _named_columns(grid), np.flatnonzero(list(map(bool, grid.rows)))
    kinds = ("samples", "features") if turned else ("features", "samples")
    rows, row_order = _sorted(list(filter(None, grid.rows)), kinds[0], grid.place, may_repeat)
    columns, column_order = _sorted([grid.columns[at] for at in named], kinds[1], grid.place, may_repeat)
    values = _reordered(
        grid.values if len(kept) == len(grid.rows) else grid.values[kept], row_order, named[column_order]
    )
    if turned:
        return Matrix(np.ascontiguousarray(values.T), columns, rows), column_order
    return Matrix(values, rows, columns), row_order


def _refuse_numbered(grid: Grid) -> None:
    if grid.is_numbered:
        first = (grid.passed_over or grid.columns)[0]
        raise InputError(f"{grid.place}: its first column, '{first}', holds values. Put the names of the rows first.")


def as_matrix(grid: Grid, is_sample: Knows | None = None, is_feature: Knows | None = None) -> Matrix:
    """Return a grid as a matrix of features by samples, sorted by name. This uses up the grid."""
    _refuse_numbered(grid)
    return _arranged(grid, _samples_in_rows(grid, is_sample, is_feature))[0]


def read_matrix(path: Path, is_sample: Knows | None = None, is_feature: Knows | None = None) -> Matrix:
    """Read a matrix. Features are taken to be in rows, unless `is_sample` or `is_feature` shows otherwise."""
    return as_matrix(read_grid(path), is_sample, is_feature)


def _is_series_matrix(grid: Grid, matrix: Matrix) -> bool:
    return grid.described[:1] == ["ID_REF"] and matrix.samples[0].startswith("GSM")


def as_assay(
    grid: Grid,
    clinical_ids: Iterable[str] | None,
    is_feature: Knows | None,
    outcomes: Iterable[str] = (),
    may_repeat: bool = False,
    feature_column: str | None = None,
) -> Measured:
    """Return a grid's matrix without its clinical data: `outcomes`, and whatever is named or made like them.

    `outcomes` are given where the file is its own clinical table. Its rows then need no names.
    """
    is_sample, outcomes = None if clinical_ids is None else recogniser(clinical_ids), list(outcomes)
    readings = _name_rows_by_ids(grid, is_sample) if is_sample else []
    if not (outcomes or _share(grid.rows[:1], is_sample)):
        _refuse_numbered(grid)
    turned = _samples_in_rows(grid, is_sample, is_feature)
    notes = [f"{grid.skipped:,} rows that are not splicing events were left out."] if grid.skipped else []
    readings.append(_orientation(grid, turned, is_sample, is_feature))
    if not turned:
        _refuse_text_for_samples(grid, is_sample)
        readings += name_rows(grid, feature_column, may_repeat)
        notes += _leave_out_rows(grid, may_repeat)
    elif feature_column:
        raise InputError(f"{grid.place}: has its samples in rows, so remove `feature_column`.")
    matrix, places = _arranged(grid, turned, may_repeat)
    others = find_non_features(matrix, places, outcomes)
    if grid.passed_over:
        notes.append(f"Left out, since they stand among columns of text: {some(grid.passed_over, 20)}.")
    describes = len(grid.described) > 1 if turned else _is_series_matrix(grid, matrix)
    if others:
        kept = ~np.any(list(others.values()), axis=0)
        if not kept.any():
            raise InputError(f"{grid.place}: holds clinical data ({some(matrix.features)}) and no features.")
        notes += [f"Left out as {kind}, not features: {some(matrix.features[at], 20)}." for kind, at in others.items()]
        matrix = matrix.take(kept)
    return Measured(matrix, tuple(notes), describes, tuple(readings))


def _name_rows_by_ids(grid: Grid, is_sample: Knows) -> list[Reading]:
    """Name the rows by a later column that has the samples' ids, where neither side of the grid has them."""
    if not grid.other_names or _share(grid.columns[:5000], is_sample) or _share(grid.rows[:5000], is_sample):
        return []
    for name, cells in grid.other_names.items():
        if _share(cells[:5000], is_sample) > 0.5:
            grid.rows, grid.is_numbered = cells, False
            return [Reading("names of rows", f"column '{name}'", "proven", "the clinical table has these ids")]
    return []


def _orientation(grid: Grid, turned: bool, is_sample: Knows | None, is_feature: Knows | None) -> Reading:
    samples, features = (grid.rows, grid.columns) if turned else (grid.columns, grid.rows)
    reading = f"samples in {'rows' if turned else 'columns'}"
    if is_sample and any(map(is_sample, samples)):
        return Reading("layout", reading, "proven", "the clinical table has their ids")
    if is_feature and any(map(is_feature, features)):
        return Reading("layout", reading, "proven", "the other side has known features")
    return Reading("layout", reading, "inferred", "that is usual")


def _refuse_text_for_samples(grid: Grid, is_sample: Knows | None) -> None:
    """Refuse a matrix most of whose samples' columns hold text, since they would be passed over as descriptions."""
    if is_sample and len(lost := [name for name in grid.described if is_sample(name)]) > len(grid.columns):
        raise InputError(f"{grid.place}: the samples' columns ({some(lost, 3)}) hold text, and not one number a cell.")


def _leave_out_rows(grid: Grid, may_repeat: bool) -> list[str]:
    """Take the name from each row that is no feature, and return notes."""
    names = pd.Series(grid.rows, dtype=object)
    is_control, notes = control_probes(grid)
    if unnamed := int((names[~is_control] == "").sum()):
        notes.append(f"{unnamed:,} rows without a name were left out.")
    # Two dates may be two genes: MARC1 and MARCH1 both become 1-Mar.
    dates = list(filter(DATE.fullmatch, names[names.duplicated()].unique())) if may_repeat else []
    if dates:
        notes.append(f"Rows named {some(dates)} were left out: a spreadsheet has given several genes each date.")
    grid.rows = names.mask(is_control | names.isin(dates), "").tolist()
    if not any(grid.rows):
        raise InputError(f"{grid.place}: none of its rows has a name.")
    return notes
