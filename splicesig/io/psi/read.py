"""Reading PSI from any tool's table, and the genes and event types that its events' names give."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splicesig.errors import InputError
from splicesig.genes.hgnc import is_gene
from splicesig.io.formats.matrices.grid import Grid
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.formats.matrices.layout import SPLICESEQ_EXONS
from splicesig.io.formats.numbers import is_missing
from splicesig.io.formats.parts import file_of
from splicesig.io.formats.tables.rows import first_rows, heading
from splicesig.io.matrix.read import as_assay
from splicesig.io.matrix.row_names import gene_column
from splicesig.io.names import gene_keys
from splicesig.io.psi.feature_map import read_feature_map, renamed
from splicesig.io.psi.inclusion import COMPUTED, MIN_READS, Inclusion
from splicesig.io.psi.registry import sources
from splicesig.io.psi.sources import vast_tools
from splicesig.matrix import Matrix

Scheme = Literal["spliceseq", "suppa", "other"]

_SUPPA = r"^(?P<gene>[^;]+);(?P<event_type>SE|MX|A5|A3|AF|AL|RI):.+:[-+]$"
_NAMES = {"suppa": _SUPPA} | {name: each.event_name for name, each in sources().items() if each.event_name}
_AS_SUPPA = {theirs: ours for each in sources().values() for theirs, ours in each.event_types.items()}
_NOT_READ = (("MAJIQ", "lsv_id"), ("MAJIQ", "LSV ID"), ("MISO", "miso_posterior_mean"), ("IRFinder", "IRratio"))
"""Other tools, each with a column that only its tables have."""
_ROUNDING = 1e-6
_ROWS_AT_ONCE = 4096


def names_several(path: Path) -> bool:
    """Tell whether a path is a folder or a pattern, as only Whippet's files are given."""
    return path.is_dir() or (not file_of(path).exists() and glob.has_magic(str(Path(*path.parts[-3:]))))


def tool_of(path: Path) -> str | None:
    """Return the name of the source whose own kind of table this is, or None for a matrix of numbers."""
    if names_several(path):
        return "whippet"
    rows = first_rows(path)
    for tool, column in _NOT_READ:
        if heading(rows, [column]):
            raise InputError(
                f"{path}: is a table of {tool}, which splicesig does not read. Give a matrix with one PSI in each "
                "cell, or STAR's counts of the same reads under `junctions`."
            )
    return next((name for name, source in sources().items() if source.recognises(rows)), None)


def holds_events(path: Path) -> bool:
    """Tell whether a file is a tool's own table of PSI, or starts with rows that are named as a tool names events."""
    rows = first_rows(path)
    return bool(tool_of(path) or heading(rows, ["as_id"]) or _commonest_naming(cells[0] for _, cells in rows[1:]))


def read_psi(
    path: Path,
    clinical_ids: Iterable[str] | None = None,
    features: Iterable[str] | None = None,
    feature_map: Path | None = None,
    outcomes: Iterable[str] = (),
    min_reads: int = MIN_READS,
    feature_column: str | None = None,
) -> Inclusion:
    """Read PSI in [0, 1], under the file's own names for its events.

    The clinical ids, or a signature's `features`, settle which side of a matrix holds the samples. `min_reads` acts on
    the tables that count reads, which are LeafCutter's, Whippet's and rMATS's.
    """
    tool = tool_of(path)
    if tool and (read_table := sources()[tool].read):
        read = read_table(path, min_reads)
    else:
        known = {
            *(() if features is None else features),
            *(read_feature_map(feature_map)["old"] if feature_map else ()),
        }
        grid, is_feature = read_grid(path), known.__contains__ if known else None
        measured = as_assay(grid, clinical_ids, is_feature, outcomes, feature_column=feature_column)
        _confine(measured.matrix, path)
        source = _source_of(grid, measured.matrix.features)
        read = Inclusion(**vars(measured), source=source, described=_described(grid, measured.matrix.features))
    return renamed(read, feature_map) if feature_map else read


def _source_of(grid: Grid, events: pd.Index) -> str | None:
    """Return the source of a matrix of PSI, if it shows one.

    SUPPA leaves the first cell empty, and `splicesig psi` names the source there unless it is transcripts.
    """
    corner, naming = grid.described[0].casefold(), _commonest_naming(events)
    if naming == "suppa" and corner in ("", "event_id"):
        return "transcripts"
    shown = corner.removesuffix("_event_id") if corner.endswith("_event_id") else naming
    return shown if shown in (*COMPUTED, *sources()) else None


def _described(grid: Grid, events: pd.Index) -> pd.DataFrame:
    """Return what the other columns say of each event. A gene is looked for where the events' names give none."""
    if grid.other_names and not _commonest_naming(events[:1000]) and (genes := gene_column(grid)) is not None:
        return genes.to_frame("gene")
    return _exons(grid)


def _exons(grid: Grid) -> pd.DataFrame:
    """Return spliceSeq's exon numbers as text. A table that was saved again may have 7.0 for 7."""
    columns = {name: pd.Series(grid.labels[name], grid.rows, object) for name in SPLICESEQ_EXONS if name in grid.labels}
    return pd.DataFrame({name: text.str.removesuffix(".0").mask(is_missing(text)) for name, text in columns.items()})


def _confine(matrix: Matrix, path: Path) -> None:
    """Make SUPPA's -1 missing and clip rounding error at 0 and 1, in place. Refuse any other value outside them."""
    for start in range(0, len(matrix.features), _ROWS_AT_ONCE):
        block = matrix.values[start : start + _ROWS_AT_ONCE]
        block[block == -1] = np.nan
        outside = (block < -_ROUNDING) | (block > 1 + _ROUNDING)
        if outside.any():
            row, column = np.argwhere(outside)[0]
            hint = "If it is per cent, divide by 100; if the file holds gene expression, name it under `expression`."
            if np.nanmin(block) >= 0 and 20 < np.nanmax(matrix.values) <= 100:
                hint = "These look like per cent: divide them by 100."
            raise InputError(
                f"{path}: PSI must lie between 0 and 1, but {matrix.features[start + row]} "
                f"is {block[row, column]:g} in {matrix.samples[column]}. {hint}"
            )
        np.clip(block, 0, 1, out=block)


def describe_features(names: Iterable[str]) -> pd.DataFrame:
    """Return each `feature` with the `gene` and `event_type` that its name gives, or None.

    Types are SpliceSeq's or SUPPA's.
    """
    text = pa.array(list(names), pa.string())
    found, left = [], text
    for pattern in _NAMES.values():
        found.append(pc.extract_regex(left, pattern))
        left = pc.if_else(found[-1].is_valid(), None, left)
    gene, kind = (
        pd.Series(pc.coalesce(*(pc.struct_field(each, part) for each in found)).to_pylist(), dtype=object)
        for part in ("gene", "event_type")
    )
    # These ids take a kind of pattern that Arrow lacks.
    for at in np.flatnonzero(kind.isna() & pc.starts_with(text, "ENS").to_numpy(zero_copy_only=False)):
        kind[at] = vast_tools.type_in_name(text[at].as_py())
    if (is_custom := (kind.isna() & gene.isna()).to_numpy()).any():
        gene[is_custom] = _genes_within(pd.Series(text.filter(is_custom).to_pylist(), dtype=object)).to_numpy()
    columns = {"gene": gene, "event_type": kind.map(lambda given: _AS_SUPPA.get(given, given))}
    known = {name: np.where(column.astype(bool), column, None) for name, column in columns.items()}
    return pd.DataFrame({"feature": text.to_numpy(zero_copy_only=False), **known})


def _genes_within(names: pd.Series) -> pd.Series:
    """Return the gene in each name such as CD44_exon_v6, where just one word is an approved symbol or Ensembl id."""
    words = (
        names.str.findall(r"(?<![A-Za-z\d])[A-Z][A-Z\d]+(?:orf\d+)?(?:-[A-Z][A-Z\d]*)?(?![A-Za-z\d])")
        .explode()
        .dropna()
    )
    distinct = words.unique()
    genes = words[words.isin(distinct[is_gene(distinct, previous=False)])] if len(distinct) else words
    # A symbol beside its own id is one gene.
    keys = pd.Series(gene_keys(genes), genes.index, object).groupby(level=0).nunique()
    found = genes.groupby(level=0).first()[keys == 1].reindex(names.index)
    return found.astype(object).where(found.notna(), None)


def _commonest_naming(names: Iterable[str]) -> str | None:
    text = pa.array(list(names), pa.string())
    counts = ((tool, pc.match_substring_regex(text, pattern).true_count) for tool, pattern in _NAMES.items())
    return next((tool for tool, count in counts if 2 * count > len(text)), None)


def naming_scheme(names: Iterable[str]) -> Scheme:
    """Return the scheme that most names follow. SUPPA's hold coordinates and SpliceSeq's do not, so they never meet."""
    naming = _commonest_naming(names)
    return "spliceseq" if naming == "spliceseq" else "suppa" if naming == "suppa" else "other"
