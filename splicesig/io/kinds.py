"""Telling what kind of data a file holds, by its name and its first rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from splicesig.downloads.paths import advice_on
from splicesig.errors import InputError
from splicesig.genes.hgnc import is_gene
from splicesig.io.clinical import presets
from splicesig.io.formats.header import CLINICAL_NAME
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.formats.matrices.layout import MOST_DESCRIPTIVE
from splicesig.io.formats.numbers import is_number
from splicesig.io.formats.parts import file_of
from splicesig.io.formats.source import FRAME_FORMATS, locate, member_names, plain_name
from splicesig.io.formats.statistical.containers import part_names
from splicesig.io.formats.tables.rows import first_rows, heading
from splicesig.io.formats.tables.sheets import read_sheets
from splicesig.io.psi import junctions
from splicesig.io.psi.read import describe_features, tool_of
from splicesig.io.psi.sources import leafcutter, rmats_table, vast_tools, whippet
from splicesig.io.psi.sources.spliceseq import is_gene_structure
from splicesig.io.recount3 import files as recount3
from splicesig.io.recount3.gene_sums import by_sample
from splicesig.io.recount3.junctions import Columns

Kind = Literal[
    "annotation", "quantification", "rmats", "reads", "knowledge", "probes", "copy_number",
    "psi", "expression", "transcripts", "table", "gene_totals", "other_assay",
    "junction_file", "junctions", "whippet", "gene_structure", "chain", "companion", "metadata",
]  # fmt: skip

_BY_NAME: dict[Kind, str] = {
    "annotation": r"\.(gtf|ioe)$",
    "quantification": r"^abundance\.tsv$|^quant\.sf$|.\.isoforms\.results$",
    "gene_totals": r"\.genes\.results$|^quant\.genes\.sf$",
    "rmats": r"\.mats\.",
    "chain": r"\.chain$",
    "reads": r"\.(fastq|fq|fasta|fa)$",
    "knowledge": r"\.gmt$",
    "probes": r"^gpl\d+|\.annot$|probe.*(symbol|gene|map)|^(fdata|rowdata|var)$",
    "copy_number": r"^data_(log2_|linear_)?cna|thresholded\.by_genes",
    "other_assay": r"^data_(mutations|methylation|rppa|protein|phosphoprotein|sv|armlevel_cna|microbiome)[._]",
}
_TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d|[NX][MR]_\d|PB\.\d|MSTRG\.\d+\.\d|TCONS_")
_VALUES_TO_READ = 2_000_000
_WIDEST_CLINICAL = 250
_FEWEST_IN_PANEL = 3
_END_COLUMNS = _WIDEST_CLINICAL // 2
_LARGEST_TEXT_TABLE = 10 << 20


@dataclass(frozen=True)
class Found:
    path: Path
    kind: Kind
    names: tuple[tuple[str, ...], ...] = ()
    """Lists of names, one of which is the samples: a matrix has its columns and its first rows."""
    problem: str = ""
    """The fault in what seems meant to be a matrix."""
    is_clinical_too: bool = False
    """Whether a matrix with samples in rows has clinical columns beside its features."""
    may_be_table: bool = False
    """Whether it has so few columns of numbers that it may only describe another matrix's samples or features."""


def _kind_by_name(path: Path) -> Kind | None:
    name = plain_name(path).lower()
    return next((kind for kind, pattern in _BY_NAME.items() if re.search(pattern, name)), None)


def _is_text_table(path: Path) -> bool:
    """Tell whether a file that is no matrix is meant to be none, as against a matrix with a fault."""
    try:
        sheets = read_sheets(path) if locate(path).size < _LARGEST_TEXT_TABLE else []
    except InputError:
        return False
    cells = [cell for sheet in sheets for _, row in sheet.rows[-50:] for cell in row[1:200] if cell]
    return bool(sheets) and (not cells or is_number(pd.Series(cells, dtype=object)).mean() < 0.7)


def _look_at_tool(path: Path) -> Found | None:
    """Recognise a table in the form of one tool, which would pass for a faulty matrix or for none."""
    rows, tool = first_rows(path), tool_of(path)
    if tool == "whippet":
        return Found(path, "whippet")
    if tool == "vast-tools":
        header = heading(rows, vast_tools.COLUMNS) or []
        return Found(path, "psi", (tuple(header[at] for at in vast_tools.sample_columns(header, path)),))
    if tool == "rmats":
        return Found(path, "psi", (tuple(rmats_table.long_table_samples(path)),))
    if tool == "leafcutter":
        return Found(path, "psi", (tuple(leafcutter.samples_of(iter(rows), path)[0]),))
    if is_gene_structure([cells for _, cells in rows]):
        return Found(path, "gene_structure")
    return Found(path, "junction_file") if junctions.is_one_sample(rows) else None


def _look_at_table(path: Path) -> Found:
    try:
        if found := _look_at_tool(path):
            return found
        grid = read_grid(path, _VALUES_TO_READ)
    except InputError as error:
        return Found(path, "table", problem="" if _is_text_table(path) else str(error))
    if junctions.is_junction_matrix(grid):
        return Found(path, "junctions", (tuple(grid.columns), tuple(grid.rows)))
    ends = list(dict.fromkeys(grid.columns[:_END_COLUMNS] + grid.columns[-_END_COLUMNS:]))
    # Of the text columns only a whole endpoint counts, since a gene may have a status or a class too.
    has_endpoint = bool(presets.offered_endpoints([*grid.described, *ends]))
    is_clinical = has_endpoint or any(map(CLINICAL_NAME.search, [*grid.passed_over, *ends]))
    if is_clinical and len(grid.columns) < _WIDEST_CLINICAL:
        is_feature = np.array(is_gene(grid.columns)) | describe_features(grid.columns)["event_type"].notna().to_numpy()
        if is_feature.sum() < max(_FEWEST_IN_PANEL, len(grid.columns) / 2):
            return Found(path, "table")
        values = grid.values[:, is_feature]
    elif not is_clinical and (
        grid.is_numbered or (presets.recognise(grid.described) and len(grid.columns) < _WIDEST_CLINICAL)
    ):
        return Found(path, "table")
    elif grid.columns[-1].casefold() in ("weight", "mor", "score", "combined_score", "coefficient"):
        return Found(path, "knowledge")
    else:
        values = grid.values[:, MOST_DESCRIPTIVE:-MOST_DESCRIPTIVE] if is_clinical else grid.values
    kind: Kind = "psi"
    if ((values != -1) & ((values < 0) | (values > 1.000001))).any():
        is_transcripts = 2 * sum(bool(_TRANSCRIPT.match(name)) for name in grid.rows) > len(grid.rows)
        kind = "transcripts" if is_transcripts else "expression"
    may_be_table = len(grid.columns) < MOST_DESCRIPTIVE
    later_ids = [tuple(cells) for cells in grid.other_names.values() if is_clinical and len(set(cells)) == len(cells)]
    return Found(path, kind, (tuple(grid.columns), *later_ids, tuple(grid.rows)), "", is_clinical, may_be_table)


def _look_at_recount3(path: Path, name: recount3.Name) -> Found:
    """Tell what one of a project's files holds, with the samples that its runs make."""
    try:
        if name.ending.endswith("MM"):
            return Found(path, "junctions", (tuple(Columns.of(path).samples),))
        if name.table == "gene_sums":
            grid = by_sample(read_grid(path, _VALUES_TO_READ), path)[0]
            return Found(path, "expression", (tuple(grid.columns), tuple(grid.rows)))
    except InputError as error:
        return Found(path, "companion", problem=str(error))
    return Found(path, "metadata" if name.is_metadata else "companion")


def _parts(path: Path) -> list[Path]:
    """Return an archive's files, a container's tables, or the sheets of a workbook with a matrix among them."""
    source = locate(path)
    if source.format == "archive":
        return [path / name for name in member_names(source)]
    names: list[str] = []
    if source.format in FRAME_FORMATS:
        names = part_names(source)
    elif source.format == "workbook":
        # The sheets of a clinical workbook stay together, since one may add columns to another.
        sheets = [str(sheet.name) for sheet in read_sheets(path)]
        if len(sheets) > 1 and any(_look_at_table(path / name).names for name in sheets):
            names = sheets
    return [source.path / name for name in names] if len(names) > 1 else []


def things_in(path: Path) -> Iterator[Path]:
    """Yield a file or its parts, or the files that tools left in a folder, or else each of its files."""
    if not file_of(path).exists():
        raise InputError(f"{path}: no such file. {advice_on(path)}".strip())
    if path.is_dir():
        files = sorted(file for pattern in ("*", "*/*") for file in path.glob(pattern) if file.is_file())
        outputs = [file for file in files if _kind_by_name(file) in ("quantification", "rmats")]
        # RSEM's files are named for their samples, so they may share a folder with anything else.
        folders = {file.parent for file in outputs if ".isoforms." not in file.name}
        outputs += [
            file
            for file in files
            if junctions.FILE.search(file.name) or (whippet.FILE.search(file.name) and file.suffix == ".gz")
        ]
        others = [file for file in files if file.parent == path and path not in folders and file.name[0] != "."]
        inside = list(dict.fromkeys((*outputs, *others)))
    else:
        try:
            inside = [] if _kind_by_name(path) else _parts(path)
        except InputError:
            inside = []  # Looking at it gives the cause.
        if not inside:
            yield path
    for each in inside:
        yield from things_in(each)


def look_at_one(path: Path) -> Found:
    """Tell what a single file or part holds."""
    if name := recount3.name_of(path):
        return _look_at_recount3(path, name)
    kind = _kind_by_name(path)
    return Found(path, kind) if kind else _look_at_table(path)


def look_at(path: Path) -> list[Found]:
    """Tell what a file, each of its parts, or each file in a folder holds."""
    return [look_at_one(each) for each in things_in(path)]
