"""Reading the inclusion table of `vast-tools combine`: per cent, with a column of quality scores after each sample."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from splicesig.errors import InputError
from splicesig.io.formats.header import fold
from splicesig.io.formats.matrices.grid import Grid
from splicesig.io.formats.numbers import Notation
from splicesig.io.formats.tables.rows import batches, heading, table_rows
from splicesig.io.matrix.read import as_matrix
from splicesig.io.psi.coordinates import DISORDERED, Place, Places, along_strand
from splicesig.io.psi.inclusion import Inclusion, missing_notes
from splicesig.io.psi.registry import PsiSource

COLUMNS = ("gene", "event", "fullco", "complex")
NAME = r"^(?P<gene>)[A-Z][A-Za-z0-9]{2}(?P<event_type>EX|INT|ALTD|ALTA)\d+(?:-\d+/\d+)?$"

_NAME = re.compile(NAME)
_OLD_NAMES = {
    "EX": re.compile(r"ENS\w+(_CASSETTE\d|_MULTIEX\d|-MICROEX\d|-\d+-\d+,\d+-\d+,\d+-\d+$)"),
    "INT": re.compile(r"ENS\w+-[^:]+:[^:]+:\d+$"),
    "ALTA": re.compile(r"ENS\w+-(\d+)-\d+(,\1-\d+)+-\d+/\d+$"),
    "ALTD": re.compile(r"ENS\w+-\d+-(\d+)(,\d+-\1)+-\d+/\d+$"),
}
"""Ids from before VastDB's. Most list a gene's junctions, each as the numbers of a donor and an acceptor."""
_SEVERAL = "it has further alternative splice sites, so it is more than one pair of forms"


def type_in_name(name: str) -> str | None:
    """Return an event's type (EX, INT, ALTD or ALTA), if an id of either style shows it."""
    if named := _NAME.match(name):
        return named["event_type"]
    return next((kind for kind, pattern in _OLD_NAMES.items() if pattern.match(name)), None)


def sample_columns(header: list[str], path: Path) -> dict[int, int | None]:
    """Return the position of each sample's PSI, and of its quality unless that was removed. R writes `-Q` as `.Q`."""
    others = {at: name for at, name in enumerate(header) if name and fold(name) not in (*COLUMNS, "coord", "length")}
    quality = {name[:-2]: at for at, name in others.items() if name[-2:].upper() in ("-Q", ".Q")}
    if lacking := sorted(quality.keys() - set(header)):
        raise InputError(f"{path}: has the quality of {lacking[0]}, but not its PSI.")
    if not (samples := sorted(others.keys() - set(quality.values()))):
        raise InputError(f"{path}: has no samples after the column COMPLEX.")
    return {at: quality.get(header[at]) for at in samples}


def read_vast_tools(path: Path) -> Inclusion:
    """Read PSI, with events named by EVENT. It is missing where vast-tools scores the coverage N, its lowest grade."""
    rows = table_rows(path)
    header = heading(rows, COLUMNS) or []
    gene, event, coordinates = (list(map(fold, header)).index(name) for name in COLUMNS[:3])
    samples = sample_columns(header, path)
    grid, notation, described, uncovered = Grid(str(path), [header[at] for at in samples]), Notation(), [], 0
    for batch in batches(rows, len(header), path):

        def place(at: int, batch: list[tuple[int, list[str]]] = batch) -> str:
            return f"{path}, line {batch[at // len(samples)][0]}, column '{grid.columns[at % len(samples)]}'"

        if unnamed := [line for line, cells in batch if not cells[event]]:
            raise InputError(f"{path}, line {unnamed[0]}: the row has values but no EVENT.")
        text = [cells[at].removesuffix("%") for _, cells in batch for at in samples]
        per_cent = notation.parse(pa.array(text, pa.string()), place)
        if (outside := (per_cent < 0) | (per_cent > 100)).any():
            raise InputError(f"{place(int(outside.argmax()))}: '{text[outside.argmax()]}' is not from 0 to 100.")
        poor = np.array(
            [at is not None and cells[at][:2] in ("N", "N,") for _, cells in batch for at in samples.values()]
        )
        uncovered += int((poor & ~np.isnan(per_cent)).sum())
        grid.rows += [cells[event] for _, cells in batch]
        grid.add(np.where(poor, np.nan, per_cent / 100))
        described += [
            (cells[gene] if cells[gene] not in ("", "NA") else None, cells[coordinates]) for _, cells in batch
        ]
    if not grid.rows:
        raise InputError(f"{path}: has a header but no rows of values.")
    return Inclusion(
        as_matrix(grid),
        tuple(missing_notes({"vast-tools scores their coverage N": uncovered})),
        source="vast-tools",
        described=pd.DataFrame(described, grid.rows, ["gene", "coordinates"]),
    )


def vast_tools_places(described: pd.DataFrame) -> Places:
    """Return each event's place in the genome, from its `gene` and its FullCO as `coordinates`."""
    return {name: _place(name, gene or name, where) for name, gene, where in described.itertuples()}


def _place(name: str, gene: str, where: str) -> Place | str:
    """Place an event by its FullCO.

    FullCO lists exons along the strand, each from its lower end, and joins alternative sites by a plus.
    """
    chromosome, _, rest = where.partition(":")
    kind = type_in_name(name) or _type_of_coordinates(rest)
    if kind == "INT" and (found := re.fullmatch(r"(\d+)-(\d+)=(\d+)-(\d+):([-+])", rest)):
        points = sorted(map(int, found.groups()[:4]), reverse=found[5] == "-")
        return along_strand(gene, "RI", chromosome, found[5], points)
    if kind == "EX" and re.fullmatch(r"[\d+]+,[\d+]+-[\d+]+,[\d+]+", rest):
        if "+" in rest:
            return _SEVERAL
        donor, low, high, acceptor = map(int, re.findall(r"\d+", rest))
        strand, exon = ("+", [low, high]) if donor < acceptor else ("-", [high, low])
        return along_strand(gene, "SE", chromosome, strand, [donor, *exon, acceptor])
    if kind in ("ALTD", "ALTA") and rest.count(",") == 1:
        return _alternative_site(name, gene, chromosome, kind == "ALTD", *rest.split(","))
    return DISORDERED


def _type_of_coordinates(where: str) -> str:
    if "=" in where:
        return "INT"
    return "EX" if where.count(",") != 1 else "ALTD" if "+" in where.partition(",")[0] else "ALTA"


def _alternative_site(name: str, gene: str, chromosome: str, donors: bool, before: str, after: str) -> Place | str:
    """Place an alternative donor or acceptor.

    Each site has a row. They are numbered from the inside of the exon, so the first of two is the shorter form.
    """
    if not name.endswith(("-1/2", "-2/2")):
        return _SEVERAL
    exon, flank = (before, after) if donors else (after, before)
    pairs = [end for end in exon.split("-") if re.fullmatch(r"\d+\+\d+", end)]
    if len(pairs) != 1 or not flank.isdecimal():
        return _SEVERAL
    sites = [int(site) for site in pairs[0].split("+")]
    strand = "+" if (sites[0] < int(flank)) == donors else "-"
    sites.sort(reverse=strand == "-")
    points = [*sites, int(flank)] if donors else [int(flank), *sites]
    return along_strand(gene, "A5" if donors else "A3", chromosome, strand, points, inverted=name.endswith("-1/2"))


SOURCE = PsiSource(
    "vast-tools",
    "vast-tools",
    NAME,
    event_types={"EX": "SE", "INT": "RI", "ALTD": "A5", "ALTA": "A3"},
    recognises=lambda rows: bool(heading(rows, COLUMNS)),
    read=lambda path, min_reads: read_vast_tools(path),
    places=lambda read: vast_tools_places(read.described) if "coordinates" in read.described else {},
)
