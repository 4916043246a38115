"""What a file holds, judged by its name and its first rows."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from splicesig.errors import InputError
from splicesig.readers import presets
from splicesig.readers.grid_file import read_grid
from splicesig.readers.numbers import is_number
from splicesig.readers.sheets import read_sheets

Kind = Literal[
    "annotation", "quantification", "rmats", "reads", "knowledge", "probes", "copy_number",
    "psi", "expression", "transcripts", "table",
]  # fmt: skip

_BY_NAME: dict[Kind, str] = {
    "annotation": r"\.(gtf|ioe)$",
    "quantification": r"^abundance\.tsv$|^quant\.sf$",
    "rmats": r"\.mats\.",
    "reads": r"\.(fastq|fq|fasta|fa)$",
    "knowledge": r"\.gmt$",
    "probes": r"^gpl\d+|\.annot$|probe.*(symbol|gene|map)",
    "copy_number": r"^data_(log2_|linear_)?cna|thresholded\.by_genes",
}
_TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d|[NX][MR]_\d|PB\.\d|MSTRG\.\d+\.\d|TCONS_")
_CLINICAL = re.compile(r"time|status|event$|surviv|futime|fustat|^(os|age|sex|stage|label|group|class)$", re.IGNORECASE)
_VALUES_TO_READ = 2_000_000
_LARGEST_TEXT_TABLE = 10 << 20


@dataclass(frozen=True)
class Found:
    path: Path
    kind: Kind
    names: tuple[tuple[str, ...], ...] = ()
    """Lists of names, one of which is the samples: a matrix has its columns and its first rows."""
    problem: str = ""
    """The fault in what seems meant to be a matrix."""


def plain_name(path: Path) -> str:
    return re.sub(r"\.(gz|bz2|xz|zip)$", "", path.name, flags=re.IGNORECASE)


def _kind_by_name(path: Path) -> Kind | None:
    name = plain_name(path).lower()
    return next((kind for kind, pattern in _BY_NAME.items() if re.search(pattern, name)), None)


def _is_text_table(path: Path) -> bool:
    """Whether a file that is no matrix is meant to be none, as against a matrix with a fault."""
    try:
        sheets = read_sheets(path) if path.stat().st_size < _LARGEST_TEXT_TABLE else []
    except InputError:
        return False
    cells = [cell for sheet in sheets for _, row in sheet.rows[-50:] for cell in row[1:200] if cell]
    return bool(sheets) and (not cells or is_number(pd.Series(cells, dtype=object)).mean() < 0.7)


def _look_at_table(path: Path) -> Found:
    try:
        grid = read_grid(path, _VALUES_TO_READ)
    except InputError as error:
        return Found(path, "table", problem="" if _is_text_table(path) else str(error))
    if len(grid.columns) < 250 and (
        presets.offered_endpoints(grid.columns) or any(map(_CLINICAL.search, grid.columns))
    ):
        return Found(path, "table")
    if grid.columns[-1].casefold() in ("weight", "mor", "score", "combined_score", "coefficient"):
        return Found(path, "knowledge")
    values = grid.values
    names = (tuple(grid.columns), tuple(grid.rows))
    if not ((values != -1) & ((values < 0) | (values > 1.000001))).any():
        return Found(path, "psi", names)
    is_transcripts = 2 * sum(bool(_TRANSCRIPT.match(name)) for name in grid.rows) > len(grid.rows)
    return Found(path, "transcripts" if is_transcripts else "expression", names)


def look_at(path: Path) -> list[Found]:
    """A file, or the quantifications or rMATS tables in a folder, or else each of its files."""
    if not path.exists():
        raise InputError(f"{path}: no such file.")
    if not path.is_dir():
        kind = _kind_by_name(path)
        return [Found(path, kind) if kind else _look_at_table(path)]
    files = sorted(file for pattern in ("*", "*/*") for file in path.glob(pattern) if file.is_file())
    outputs = [file for file in files if _kind_by_name(file) in ("quantification", "rmats")]
    folders = {file.parent for file in outputs}
    others = [file for file in files if file.parent == path and path not in folders and file.name[0] != "."]
    return [found for file in (*outputs, *others) for found in look_at(file)]
