"""Finding which row of a matrix is its header, and which of its columns name or describe the rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import pandas as pd

from splicesig.errors import InputError
from splicesig.io.formats.header import CLINICAL_NAME, NumberedRow, extent, find_header, fold, trim
from splicesig.io.formats.numbers import is_missing, is_number

SPLICESEQ_TYPES = ("AA", "AD", "AP", "AT", "ES", "ME", "RI")
SPLICESEQ_EXONS = ("exons", "from_exon", "to_exon")
POSITION = {
    **dict.fromkeys(("chr", "chrom", "chromosome", "seqname", "seqnames", "contig"), "chromosome"),
    **dict.fromkeys(("start", "chromstart", "intron_start", "junction_start"), "start"),
    **dict.fromkeys(("end", "stop", "chromend", "intron_end", "junction_end"), "end"),
    "strand": "strand",
}
"""What a column says of a row's place in the genome, by its name."""
ROW = "row"
"""Rows without names are called row 1, row 2 and so on."""
MOST_DESCRIPTIVE = 50
"""How many columns at either end may be other than numbers."""

_MOST_NAMING = 10
_SPLICESEQ = ("symbol", "as_id", "splice_type")
_DESCRIPTIVE = re.compile(
    r"as_id|splice_type|exons|(from|to)_exon|novel_splice|pct_with_values|psi_range|std_psi|id(_ref)?|name"
    r"|(hugo|gene|entrez|entrez.gene|locus|probe|probe.?set|event|feature|transcript|sample)s?"
    r"([ ._-]?(id|symbol|name))?|symbol"
    r"|[a-z-]+_event_id|description|cytoband|chr(om(osome)?)?|start|end|strand|length"
)
"""Columns that describe a row, though some of them hold numbers."""
_OF_A_LOCUS = re.compile(
    r"(intron_|junction_|splice_)?(motif|site|width|length|size|type|id)|junctions?|(is_)?(annotat(ed|ion)|known|novel)"
    r"|(max(imum)?_)?overhang|anchor|score|(gene|transcript)_(id|name|symbol|(bio)?type)s?|biotype|(n|num)_samples"
    r"|known_(donor|acceptor|junction)|(acceptors|exons|donors)_skipped"
)
"""Further columns that describe a row, where rows are places in the genome, as junctions are."""
_LOCUS = re.compile(r"(?:chr[\w.]+?|\d\d?|[XY]|MT?|[A-Z]{2}_?\d+\.\d+)[:_]\d+(?:[-:_]|:[-+],[^:]+:)\d+(?:[-+:_(*.].*)?")


@dataclass(frozen=True)
class Layout:
    """A header as wide as the rows, and how many of its columns come before and after the numbers."""

    header: list[str]
    leading: int
    trailing: int
    naming: list[int]
    spliceseq: bool
    passed_over: list[str]
    """Columns of numbers that count as leading because a column of text follows them."""
    locus: int | None = None
    """The leading column that has a place in the genome as one word, such as chr1:100-200."""
    later_texts: Sequence[int] = ()
    """Leading columns of text that stand behind a column of numbers."""

    @property
    def is_numbered(self) -> bool:
        """Tell whether no column names the rows."""
        return not self.naming

    @cached_property
    def other_names(self) -> dict[str, int]:
        """Return the leading columns by their headings, where there is a choice of which names the rows."""
        candidates = [*self.naming[:_MOST_NAMING], *self.later_texts]
        if candidates == self.naming[:1] or self.spliceseq or self.locus == 0:
            return {}
        found: dict[str, int] = {}
        for at in candidates:
            found.setdefault(self.header[at], at)
        return found

    @property
    def columns(self) -> list[str]:
        return self.header[self.leading : len(self.header) - self.trailing]

    @cached_property
    def kept(self) -> dict[str, int]:
        """Return the leading columns that say where in its gene or genome a row lies, by what they say."""
        known = POSITION | {name: name for name in SPLICESEQ_EXONS}
        kept = {known[name]: at for at, name in enumerate(map(_plain, self.header[: self.leading])) if name in known}
        return kept | ({"locus": self.locus} if self.locus else {})

    def name(self, labels: list[str]) -> str | None:
        """Return a row's name, "" if it lacks one, or None for the clinical rows of a SpliceSeq download."""
        if self.is_numbered:
            return ROW
        parts = [trim(labels[at]) for at in self.naming]
        if not self.spliceseq:
            return next(filter(None, parts), "")
        symbol, number, kind = parts[0], parts[1].removesuffix(".0"), parts[2].upper()
        if not number.isdigit() and kind not in SPLICESEQ_TYPES:
            return None
        return f"{symbol}|{number}|{kind}" if number.isdigit() and kind in SPLICESEQ_TYPES else ""


def _plain(name: str) -> str:
    return re.sub("[ .]", "_", fold(name).lstrip("#"))


def _is_corner(cell: str) -> bool:
    return not cell or bool(_DESCRIPTIVE.fullmatch(fold(cell).lstrip("#")))


def holds_values(name: str, cells: pd.Series) -> bool:
    """Tell whether a first column has a measurement or an outcome, where the rows' names would stand."""
    numeric = is_number(cells)
    if _is_corner(name) or not numeric.any() or not (numeric | is_missing(cells)).all():
        return False
    is_outcome = CLINICAL_NAME.search(name) or re.search("day|week|month|year", name, re.IGNORECASE)
    has_fractions = cells.str.fullmatch(r"-?\d+[.,]\d*[1-9]\d*").any()
    return bool(is_outcome or has_fractions or cells.nunique() < 3 < len(cells))


def declared_layout(header: list[str], leading: int) -> Layout:
    """Return the layout of a file whose format says how many columns describe the rows."""
    return Layout(list(map(trim, header)), leading, 0, list(range(leading)), False, [])


def find_layout(header: list[str], body: list[list[str]], place: str) -> Layout:
    """Find which columns name and describe the rows, from the header and the first rows of values."""

    def column(at: int) -> pd.Series:
        return pd.Series([cells[at] if at < len(cells) else "" for cells in body], dtype=object)

    def is_text(at: int) -> bool:
        # One stray word in a short column is a fault to report, not a description.
        return not is_number(column(at)).any() and (~is_missing(column(at))).sum() > min(len(body) / 2, 2)

    folded = [fold(name).replace(" ", "_") for name in header[:MOST_DESCRIPTIVE]]
    spliceseq = set(_SPLICESEQ) <= set(folded)
    first = body[0][:MOST_DESCRIPTIVE] if body else []
    locus = next((at for at, cell in enumerate(first) if _LOCUS.fullmatch(cell)), None)
    located = locus is not None or {"chromosome", "start", "end"} <= {POSITION.get(_plain(name)) for name in folded}

    def describes_locus(at: int) -> bool:
        name = _plain(header[at])
        is_named = name in POSITION or _OF_A_LOCUS.fullmatch(name) or _DESCRIPTIVE.fullmatch(name)
        return located and bool(is_named or repeats_locus(at))

    def repeats_locus(at: int) -> bool:
        """Tell whether a column repeats a position in each row's locus. It is then no count, whatever its name."""
        pairs = zip(column(at), column(locus or 0), strict=True)
        return locus is not None and all(len(cell) > 2 and cell in re.findall(r"\d+", whole) for cell, whole in pairs)

    def describes(at: int) -> bool:
        return not spliceseq and (describes_locus(at) or is_text(at))

    leading = 0 if holds_values(header[0], column(0)) else 1
    while 0 < leading < len(folded) and (_DESCRIPTIVE.fullmatch(folded[leading]) or describes(leading)):
        leading += 1
    if spliceseq:
        naming = [folded.index(name) for name in _SPLICESEQ]
        leading = max(leading, max(naming) + 1)
        body = [cells for cells in body if len(cells) >= leading and cells[naming[2]].upper() in SPLICESEQ_TYPES]
    else:
        # R and pandas save row numbers in front of the names.
        numbered = leading > 1 and not header[0] and all(cell.isdigit() for cell in column(0))
        naming = list(range(1 if numbered else 0, leading))
    trailing = 0
    while body and trailing < min(MOST_DESCRIPTIVE, len(header) - leading - 1):
        if not (describes_locus(last := len(header) - trailing - 1) or is_text(last)):
            break
        trailing += 1
    passed_over: list[str] = []
    front = () if spliceseq else range(leading, min(MOST_DESCRIPTIVE, len(header) - trailing - 1))
    if texts := [at for at in front if is_text(at)]:
        among = [header[at] for at in range(leading, texts[-1]) if at not in texts]
        if _are_descriptions(among, header[texts[-1] + 1 : len(header) - trailing]):
            leading, passed_over = texts[-1] + 1, among
    if naming and trailing and not _is_corner(header[0]) and is_number(column(0)).all():
        raise InputError(f"{place}: its first column, '{header[0]}', holds values. Put the names of the rows first.")
    if leading == len(header):
        raise InputError(
            f"{place}: has no column of numbers after the names of its rows. "
            "Separate columns by tabs, commas or semicolons."
        )
    locus = locus if locus is not None and locus < leading else None
    return Layout(
        list(map(trim, header)),
        leading,
        trailing,
        naming,
        spliceseq,
        passed_over,
        locus,
        [at for at in texts if at < leading],
    )


def _are_descriptions(among: list[str], behind: list[str]) -> bool:
    """Tell whether columns of numbers in front of text are clinical data, as against the first samples or genes."""
    unknown = [name for name in among if not CLINICAL_NAME.search(name)]
    return 2 * len(unknown) < len(behind) and _shape(behind[0]) not in map(_shape, unknown)


def _shape(name: str) -> str:
    """Return what numbered names, such as S1 and S12, have in common."""
    return re.sub(r"\d+", "0", name)


def find_matrix_header(head: list[NumberedRow], place: str) -> int:
    at = find_header(head, ("as_id", "splice_type", "ID_REF"))
    cells = head[at][1]
    values = pd.Series(cells[1 : extent(cells)][:1000], dtype=object)
    fractions = is_number(values) & values.str.contains("[.,]").to_numpy(dtype=bool)
    if not (is_number(values) | is_missing(values)).all():
        return at
    if at and extent(cells) <= 2 and extent(head[at - 1][1]) == 1:
        return at - 1  # The header of one sample, one field short.
    below = [row for _, row in head[at + 1 :]]
    if not _is_corner(cells[0]) and (fractions.any() or _could_be_values(cells, below)):
        raise InputError(
            f"{place}, line {head[at][0]}: holds values, but the samples' names should come first. "
            "If these are their names, write `id` in the first cell."
        )
    return at


def _could_be_values(cells: list[str], below: list[list[str]]) -> bool:
    """Tell whether a first row of whole numbers may be counts or PSI of 0 and 1, as against numbered samples."""
    first = cells[1 : extent(cells)][:1000]
    if not first or any(extent(row) > extent(cells) for row in below):
        return False  # R's header has no cell above the rows' names.
    if len(set(first)) < len(first) or not all(map(str.isdecimal, first)) or set(first) <= {"0", "1"}:
        return True
    if len(first) > 2 and all(int(after) == int(before) + 1 for before, after in pairwise(first)):
        return False
    rows = ({*row[1 : extent(row)][:1000]} for row in below)
    return any(row - {"0", "1"} and all(map(str.isdecimal, row)) for row in rows)


def is_units(cells: list[str]) -> bool:
    """Tell whether a row is a second header with one word for every sample, as Firehose's `normalized_count` is."""
    words = pd.Series(cells[1 : extent(cells)], dtype=object)
    return len(words) > 1 and words.nunique() == 1 and not (is_number(words) | is_missing(words)).any()


def full_header(given: list[str], body: list[list[str]], place: str) -> list[str]:
    """Return the header with one cell for each column.

    R and SUPPA write no cell above the row names; others end their lines with a stray separator.
    """
    header = given[: extent(given)]
    has_corner = _is_corner(header[0])
    longer = [extent(cells) > len(header) for cells in body]
    room = min((len(cells) for cells in body if len(cells) > 1), default=0) > len(header)
    if any(longer) and room and has_corner and len(given) > len(header):
        raise InputError(f"{place}: column {len(header) + 1} has values but no name.")
    if any(longer) and room:
        return ["", *header]
    # An empty last column could be either, so see whether the first cell is named like a sample.
    alike = len(set(map(_shape, header[:2]))) == 1
    return ["", *header] if room and alike and not has_corner else header
