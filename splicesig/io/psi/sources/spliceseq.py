"""Reading TCGA SpliceSeq's gene structure, which gives coordinates to the exon numbers of its events.

Exons are numbered along the strand. One with several splice sites is cut into parts at each: 2.1, 2.2 and so on.
"""

import re
from collections import defaultdict
from itertools import dropwhile, pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from splicesig.errors import InputError, some
from splicesig.io.formats.matrices.layout import SPLICESEQ_EXONS, SPLICESEQ_TYPES
from splicesig.io.formats.tables.rows import table_rows
from splicesig.io.psi.coordinates import Event, Place, Places, along_strand
from splicesig.io.psi.registry import PsiSource

_COLUMNS = "symbol, chromosome, strand, exon, start and stop"
_EXON = r"\d{1,4}(?:[.,]\d{1,4})?"
_POSITION = r"\d{1,10}(?:\.0)?|\d(?:\.\d+)?[eE]\+0?\d"  # R writes 1e+05.
_ROW = re.compile(rf"\t*(?:\d+\t)?([^\t]+)\t([^\t]+)\t([-+]|-?1)\t({_EXON})\t({_POSITION})\t({_POSITION})(?:\t.*)?")
_SUPPA = {"ES": "SE", "ME": "MX", "RI": "RI", "AD": "A5", "AA": "A3", "AP": "AF", "AT": "AL"}
_TOUCHES = {"ES": (False, False), "ME": (False, False), "AD": (True, False), "AA": (False, True), "RI": (True, True)}
"""Whether each type's own bases continue the exon before them, and the exon after them."""
_COMPLEX = "it spans several exons, or is of two types at once"


class Part(NamedTuple):
    """An exon or a part of one. `first` is its 5' base, which on the minus strand is the higher."""

    chromosome: str
    strand: str
    first: int
    last: int


Number = tuple[int, int]
"""An exon's number, and its part's or else 0. Part 10 is not part 1, so these are no decimals."""
Gene = dict[Number, set[Part]]


def _number(text: str) -> Number:
    exon, _, part = text.replace(",", ".").partition(".")
    return (int(exon), int(part or 0)) if re.fullmatch(_EXON, text) else (-1, 0)


def _row(cells: list[str]) -> re.Match[str] | None:
    """Match a row of a gene structure. Empty margins and R's row numbers may stand in front."""
    return _ROW.fullmatch("\t".join(cells))


def is_gene_structure(rows: list[list[str]]) -> bool:
    """Tell whether these first rows of a file are those of a gene structure."""
    return 2 * sum(map(bool, map(_row, rows))) > len(rows)


def read_gene_structure(path: Path) -> dict[str, Gene]:
    """Read each gene's exons from six columns by position, with or without a header."""
    genes: dict[str, Gene] = defaultdict(lambda: defaultdict(set))
    rows = dropwhile(
        lambda row: row[0] < 20 and not any(map(str.isdecimal, row[1][4:])) and not _row(row[1]), table_rows(path)
    )
    for line, cells in rows:
        if not (row := _row(cells)):
            raise InputError(
                f"{path}, line {line}: a gene structure has {_COLUMNS}, but this is {some(cells, 8):.120}."
            )
        symbol, chromosome, strand, exon, start, stop = row.groups()
        strand = "-" if strand[0] == "-" else "+"
        ends = sorted((int(float(start)), int(float(stop))), reverse=strand == "-")
        genes[symbol][_number(exon)].add(Part(chromosome, strand, *ends))
    if not genes:
        raise InputError(f"{path}: lists no exons. A gene structure has the columns {_COLUMNS}.")
    return {symbol: dict(gene) for symbol, gene in genes.items()}


def spliceseq_places(events: pd.Index, described: pd.DataFrame, structure: Path) -> Places:
    """Return each event's place in the genome. `described` has the exon numbers of the events."""
    if not set(SPLICESEQ_EXONS) <= set(described.columns):
        raise InputError(
            "`gene_structure` needs PSI with SpliceSeq's columns exons, from_exon and to_exon. "
            "Give the table as it was downloaded."
        )
    genes = read_gene_structure(structure)
    symbols = [name.split("|")[0] for name in events]
    if genes.keys().isdisjoint(symbols):
        raise InputError(
            f"{structure}: its first column ({some(genes, 3)}) names none of the genes "
            f"({some(dict.fromkeys(symbols), 3)}). Its columns must be {_COLUMNS}."
        )
    numbers = described.reindex(events)[list(SPLICESEQ_EXONS)].fillna("").itertuples(index=False)
    return {
        name: _place(symbol, name[-2:], genes[symbol], *row)
        if symbol in genes
        else "its gene is not in the gene structure"
        for name, symbol, row in zip(events, symbols, numbers, strict=True)
    }


def _place(symbol: str, kind: str, gene: Gene, exons: str, from_exon: str, to_exon: str) -> Place | str:
    forms = [list(map(_number, form.split(":"))) for form in exons.split("|")]
    before, after = _number(from_exon), _number(to_exon)
    if kind in ("AP", "AT"):
        # A transcript that starts in one part runs on through the later ones, and may be spliced after any.
        rest = _run(gene, forms[0][0], 1 if kind == "AP" else -1)
        numbers = [*forms[0], *rest]
    else:
        numbers = [before, *(number for form in forms for number in form), after]
    if not all(number in gene for number in numbers):
        return "an exon is not in the gene structure"
    if len({part[:2] for number in numbers for part in gene[number]}) > 1 or any(len(gene[n]) > 1 for n in numbers):
        return "the gene structure gives an exon more than one place"
    parts = {number: next(iter(gene[number])) for number in numbers}
    chromosome, strand, *_ = parts[numbers[0]]
    if kind in ("AP", "AT"):
        sites = sorted({part.last if kind == "AP" else part.first for part in parts.values()})
        return Place(symbol, Event(_SUPPA[kind], chromosome, strand, tuple(sites)), "terminal exon")

    touches = _continues(before, forms[0][0]), _continues(forms[-1][-1], after)
    whole = all(_continues(*pair) for form in forms for pair in pairwise(form))
    if not whole or touches != _TOUCHES[kind] or len(forms) != (2 if kind == "ME" else 1):
        return _COMPLEX
    inner = [end for form in forms for end in (parts[form[0]].first, parts[form[-1]].last)]
    donor, acceptor = parts[before].last, parts[after].first
    if kind == "RI":
        points = [parts[before].first, donor, acceptor, parts[after].last]
    elif kind == "AD":
        points = [donor, *inner[1:], acceptor]
    elif kind == "AA":
        points = [donor, *inner[:-1], acceptor]
    else:
        points = [donor, *inner, acceptor]
    # Of two mutually exclusive exons SpliceSeq counts the first, as PKM and FGFR1 show in its downloads.
    return along_strand(symbol, _SUPPA[kind], chromosome, strand, points)


def _continues(earlier: Number, later: Number) -> bool:
    return earlier[1] > 0 and later == (earlier[0], earlier[1] + 1)


def _run(gene: Gene, number: Number, step: int) -> list[Number]:
    """Return the other parts of an exon, from this one to its end in one direction."""
    return [other for other in gene if other[0] == number[0] and (other[1] - number[1]) * step > 0]


SOURCE = PsiSource("spliceseq", event_name=rf"^(?P<gene>[^|]*)\|\d+\|(?P<event_type>{'|'.join(SPLICESEQ_TYPES)})$")
