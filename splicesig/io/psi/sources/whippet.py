"""Reading Whippet's `.psi.gz` files, one for each sample, with a row for each node of a gene's splice graph."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some
from splicesig.io.formats.header import fold
from splicesig.io.formats.numbers import to_numbers
from splicesig.io.formats.tables.rows import batches, heading, table_rows
from splicesig.io.psi.coordinates import Event, Place, Places
from splicesig.io.psi.inclusion import Inclusion, missing_notes
from splicesig.io.psi.registry import PsiSource
from splicesig.io.sample_files import PACKED, sample_files
from splicesig.matrix import Matrix

COLUMNS = ("gene", "coord", "strand", "type", "psi", "total_reads")
FILE = re.compile(rf"(?i)\.psi{PACKED}")
NAME = r"^(?P<gene>[^|]+)\|(?P<event_type>CE|AA|AD|RI|AF|AL|TS|TE|BS)\|[^|]+:\d+-\d+:[-+]$"

_SEGMENTS = {"CE": "SE", "AD": "A5", "AA": "A3", "RI": "RI"}


def whippet_files(source: Path | list[Path]) -> dict[str, Path]:
    """Return Whippet's files by the sample that each is named for."""
    return sample_files(source, FILE, "holds none of Whippet's .psi.gz files. For a PSI matrix, name its file")


def read_whippet(files: Mapping[str, Path], min_reads: int) -> Inclusion:
    """Read the PSI of nodes, named GENE|TYPE|COORD:STRAND.

    It is missing where a node has fewer than `min_reads` reads.
    """
    rows: dict[str, int] = {}
    columns, low = [], 0
    for path in files.values():
        names, psi, reads = _read(path)
        low += int((~np.isnan(psi) & (reads < min_reads)).sum())
        at = np.array([rows.setdefault(name, len(rows)) for name in names], np.int32)
        columns.append((at, np.where(reads < min_reads, np.nan, psi).astype(np.float32)))
    if not rows:
        raise InputError(f"{some(files.values(), 1)}: no node has a type, so there are no events.")
    events = pd.Index(list(rows), dtype=object)
    ranks = events.argsort().argsort()
    values = np.full((len(columns), len(rows)), np.nan, np.float32)
    while columns:  # From the end, to free each sample as it is placed.
        at, psi = columns.pop()
        values[len(columns), ranks[at]] = psi
    matrix = Matrix(values.T, events.sort_values(), pd.Index(list(files), dtype=object))
    notes = missing_notes({f"below min_reads {min_reads}": low})
    return Inclusion(matrix, tuple(notes), source="whippet", min_reads=min_reads)


def _read(path: Path) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the nodes that have a type, with their PSI and reads."""
    rows = table_rows(path)
    if not (header := heading(rows, COLUMNS)):
        raise InputError(
            f"{path}: is not Whippet's, which has the columns Gene, Coord, Strand, Type, Psi and Total_Reads. "
            "Other tools' PSI must be in one matrix."
        )
    gene, where, strand, kind, psi, reads = (list(map(fold, header)).index(name) for name in COLUMNS)
    nodes = [
        (line, f"{cells[gene]}|{cells[kind].upper()}|{cells[where]}:{cells[strand]}", cells[psi], cells[reads])
        for batch in batches(rows, len(header), path)
        for line, cells in batch
        if cells[kind] not in ("", "NA")
    ]
    table = pd.DataFrame(nodes, columns=["line", "name", header[psi], header[reads]]).set_index("line")
    if len(repeated := table["name"][table["name"].duplicated()]):
        raise InputError(f"{path}, line {repeated.index[0]}: {repeated.iloc[0]} is listed again.")
    values = to_numbers(table[header[psi]], path)
    if (outside := (values < 0) | (values > 1)).any():
        raise InputError(f"{path}, line {table.index[outside.argmax()]}: Psi is {values[outside][0]:g}, not 0 to 1.")
    return table["name"].tolist(), values, to_numbers(table[header[reads]], path)


def whippet_places(names: Iterable[str]) -> Places:
    """Return each node's place. A node has only its own bases, so an annotation must give its neighbours."""
    return {name: _place(name) for name in names}


def _place(name: str) -> Place | str:
    found = re.fullmatch(r"(.+)\|(CE|A[ADFL]|RI)\|(.+):(\d+)-(\d+):([-+])", name)
    if not found:
        return "its type has no counterpart among the seven"
    gene, kind, chromosome, start, end, strand = found.groups()
    if kind in _SEGMENTS:
        return Place(gene, Event(_SEGMENTS[kind], chromosome, strand, (int(start), int(end))), "segment")
    site = end if (kind == "AF") == (strand == "+") else start
    return Place(gene, Event(kind, chromosome, strand, (int(site),)), "terminal exon")


SOURCE = PsiSource(
    "whippet",
    "Whippet",
    NAME,
    event_types={"CE": "SE"},  # Its AA and AD are also SpliceSeq's.
    recognises=lambda rows: bool(heading(rows, COLUMNS)),
    read=lambda path, min_reads: read_whippet(whippet_files(path), min_reads),
    places=lambda read: whippet_places(read.matrix.features),
)
