"""Reading gene expression onto a log scale, from a matrix or a GEO series matrix, with probes mapped to genes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from scipy import sparse

from splicesig.errors import InputError, some
from splicesig.genes.hgnc import DATE, approved_symbols
from splicesig.io.expression import scale as scales
from splicesig.io.expression.probes import read_probe_map
from splicesig.io.formats.matrices.grid import Grid
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.matrix.read import Knows, Measured, as_assay
from splicesig.io.names import match_genes, spelt_as
from splicesig.io.recount3.files import is_table
from splicesig.io.recount3.gene_sums import by_sample
from splicesig.matrix import Matrix
from splicesig.readings import Reading
from splicesig.settings import Scale

_WHOLE_MATRIX = 1000
"""This many genes give a sample's depth as well as all would."""


@dataclass(frozen=True)
class Expression(Measured):
    scale: Scale = "log"
    """How the file held the values. `matrix` is always on a log scale."""
    is_coverage: bool = False
    """Whether its counts are of bases, as recount3's are, and not of reads."""


@dataclass(frozen=True)
class TrainedOn:
    """How a signature's training file held expression."""

    scale: Scale | None = None
    genes: int = 0
    same_platform: bool = False
    """Whether the user says that the file in hand was measured in the same way."""
    is_checked_later: bool = False
    """Whether each signature compares the values with those of training, or reads only their order."""


def read_expression(
    path: Path,
    clinical_ids: Iterable[str] | None = None,
    features: Iterable[str] | None = None,
    probes: Path | None = None,
    outcomes: Iterable[str] = (),
    scale: Scale | None = None,
    trained_on: TrainedOn | None = None,
    feature_column: str | None = None,
) -> Expression:
    """Read expression, and bring it to a log scale.

    Args:
        path: A matrix or a GEO series matrix.
        clinical_ids: With `features`, these settle which side holds the samples.
        features: The genes that a signature needs.
        probes: A table that gives each probe's gene.
        outcomes: The clinical columns, if this file is also the clinical table.
        scale: How the file holds its values. By default they have to show it.
        trained_on: What to follow where they do not.
        feature_column: The column that names the rows.
    """
    genes, trained_on = read_probe_map(probes) if probes else None, trained_on or TrainedOn()
    known = [*(() if features is None else features), *(() if genes is None else genes.index)]
    grid, is_coverage = read_grid(path), is_table(path, "gene_sums")
    grid, of_runs = by_sample(grid, path) if is_coverage else (grid, [])
    measured = as_assay(grid, clinical_ids, _recogniser(known, grid), outcomes, True, feature_column)
    matrix, notes = measured.matrix, list(measured.notes)
    if scale:
        reading, doubts = scales.stated_scale(matrix, scale, path)
        notes += doubts
    elif is_coverage:
        reading = Reading("scale", "counts", "proven", "recount3's gene sums count aligned bases")
    else:
        reading = scales.find_scale(
            matrix, path, trained_on.scale, trained_on.same_platform, trained_on.is_checked_later
        )
    found = cast(Scale, reading.reading)
    is_coverage = is_coverage and found == "counts"
    if is_coverage:
        notes.append(f"{path.name} was read as {scales.COVERAGE_IN_WORDS}.")
    elif found != "log" or trained_on.scale not in (None, "log"):
        grounds = "as stated" if scale else "as in training" if found == trained_on.scale else "by its values"
        notes.append(f"{path.name} was read, {grounds}, as {scales.IN_WORDS[found]}.")
    elif np.nanmin(matrix.values) >= 0 and np.nanmax(matrix.values) <= 1:
        notes.append(f"All of {path.name} lies between 0 and 1. If it is PSI, name it under `psi`, not `expression`.")
    fewest = max(scales.FEWEST_FOR_DEPTH, min(_WHOLE_MATRIX, trained_on.genes // 2))
    notes += scales.to_log(matrix, found, path, fewest)
    if len(repeated := matrix.features[matrix.features.duplicated()].unique()):
        matrix, remark = _averaged(matrix, matrix.features.to_numpy())
        notes.append(f"Genes with several rows were averaged on the log scale: {some(repeated)}.{remark}")
    if probes and genes is not None:
        matrix, note = probes_to_genes(matrix, path, genes, probes)
        notes.append(note)
    notes += _of_dates(matrix.features)
    return Expression(
        matrix, tuple(notes), measured.describes_samples, (*of_runs, *measured.readings, reading), found, is_coverage
    )


def _recogniser(known: Sequence[str], grid: Grid) -> Knows | None:
    """Return a function that tells whether a name of the grid is one of the `known` genes or probes."""
    if not known:
        return None
    if not (exact := set(known)).isdisjoint([*grid.rows, *grid.columns]):
        return exact.__contains__
    return {
        name for side in (grid.rows, grid.columns) for name, own in spelt_as(side, known).items() if own in exact
    }.__contains__


def _of_dates(features: pd.Index) -> list[str]:
    if not (dates := list(filter(DATE.fullmatch, features))):
        return []
    meanings = (f"{date} is {gene or 'unclear'}" for date, gene in zip(dates, approved_symbols(dates), strict=True))
    return [
        f"A spreadsheet has turned {len(dates)} gene names into dates: {some(meanings)}. Unclear ones match nothing."
    ]


def probes_to_genes(matrix: Matrix, path: Path, genes: pd.Series, probes: Path) -> tuple[Matrix, str]:
    """Return the mean of each gene's probes, and a note.

    The rows are named in `path`, and `genes` was read from `probes`.
    """
    rows = match_genes(matrix.features, genes.index)
    if (rows < 0).all():
        raise InputError(
            f"{probes}: its probes ({some(genes.index, 3)}) are not those of {path} "
            f"({some(matrix.features, 3)}). Is it the right platform?"
        )
    matrix, remark = _averaged(matrix, genes.iloc[rows].where(rows >= 0).to_numpy())
    return matrix, (
        f"{(rows >= 0).sum():,} of {len(rows):,} probes were averaged into {len(matrix.features):,} genes; "
        f"the rest have no gene or several.{remark}"
    )


def _averaged(matrix: Matrix, genes: np.ndarray) -> tuple[Matrix, str]:
    """Return the mean of each gene's rows, and any remark. A row whose gene is missing is left out.

    So is an empty copy, such as that of a gene on chrY, which lies at the matrix's floor while another row does not.
    """
    codes, names = pd.factorize(genes, sort=True)
    is_empty = np.fmax.reduce(matrix.values, axis=1) == np.nanmin(matrix.values)
    is_empty_copy = is_empty & (codes >= 0) & np.isin(codes, codes[~is_empty])
    rows = np.flatnonzero((codes >= 0) & ~is_empty_copy)
    membership = sparse.csr_array((np.ones(len(rows)), (codes[rows], rows)), (len(names), len(codes)))
    with np.errstate(invalid="ignore"):
        means = (membership @ np.nan_to_num(matrix.values)) / (membership @ ~np.isnan(matrix.values))
    remark = ""
    if is_empty_copy.any():
        remark = f" Rows without any signal were left out for {some(pd.unique(genes[is_empty_copy]))}."
    return Matrix(np.ascontiguousarray(means, np.float32), pd.Index(names, dtype=object), matrix.samples), remark
