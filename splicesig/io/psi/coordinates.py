"""Converting between a splicing event's positions on the genome and its one name, in SUPPA's form."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, Self

from splicesig.io.formats.header import trim
from splicesig.io.names import EVENT_NAME

Junction = tuple[int, int]
"""The last base of the exon to the left and the first of the exon to the right, counted from 1."""

# How a name lists an event's positions, which are numbered from left to right.
_LEFT_SITE, _RIGHT_SITE = "{1}-{2}:{0}-{2}", "{0}-{1}:{0}-{2}"
_LEFT_EXONS, _RIGHT_EXONS = "{0}:{1}-{4}:{2}:{3}-{4}", "{0}-{1}:{2}:{0}-{3}:{4}"
_ON_PLUS = {
    "SE": "{0}-{1}:{2}-{3}",
    "MX": "{0}-{1}:{2}-{5}:{0}-{3}:{4}-{5}",
    "RI": "{0}:{1}-{2}:{3}",
    "A5": _LEFT_SITE,
    "A3": _RIGHT_SITE,
    "AF": _LEFT_EXONS,
    "AL": _RIGHT_EXONS,
}
_FORMS = {"+": _ON_PLUS, "-": _ON_PLUS | {"A5": _RIGHT_SITE, "A3": _LEFT_SITE, "AF": _RIGHT_EXONS, "AL": _LEFT_EXONS}}
_ORDER = {form: [int(at) for at in re.findall(r"\d", form)] for form in _ON_PLUS.values()}
_FIRST = {form: [order.index(at) for at in range(max(order) + 1)] for form, order in _ORDER.items()}
_JUNCTIONS = {form: [(int(a), int(b)) for a, b in re.findall(r"(\d)}-{(\d)", form)] for form in _ORDER}
_SPLICE_SITES = {form: sorted({at for ends in junctions for at in ends}) for form, junctions in _JUNCTIONS.items()}
_NAME, _NUMBER = re.compile(EVENT_NAME), re.compile(r"\d+")

LEFT_EXON_INCLUDED = ("MX", "AF", "AL")
"""The types whose PSI counts the exon to the left, which is another one when the genome is read the other way."""


def plain_chromosome(name: str) -> str:
    """Return what UCSC's and Ensembl's names of a chromosome have in common."""
    plain = trim(name).upper().removeprefix("CHR")
    return "M" if plain == "MT" else plain


class Event(NamedTuple):
    """A splicing event on the genome.

    `points` are the distinct positions of the event's name, from left to right. `kind` is SUPPA's.
    """

    kind: str
    chromosome: str
    strand: str
    points: tuple[int, ...]

    @classmethod
    def parse(cls, name: str) -> tuple[str, Self] | None:
        """Return the gene and the event in a name of SUPPA's form, or None for any other name."""
        if not (parts := _NAME.match(name)):
            return None
        gene, kind, chromosome, coordinates, strand = parts.groups()
        form, numbers = _FORMS[strand][kind], _NUMBER.findall(coordinates)
        if len(numbers) != len(_ORDER[form]):
            return None
        points = tuple(int(numbers[at]) for at in _FIRST[form])
        return (gene, cls(kind, chromosome, strand, points)) if form.format(*points) == coordinates else None

    @property
    def _form(self) -> str:
        return _FORMS[self.strand][self.kind]

    def name(self, gene: str) -> str:
        return f"{gene};{self.kind}:{self.chromosome}:{self._form.format(*self.points)}:{self.strand}"

    @property
    def splice_sites(self) -> tuple[int, ...]:
        """Return the points without the outer ends of exons, on which annotations differ."""
        return tuple(self.points[at] for at in _SPLICE_SITES[self._form])

    @property
    def junctions(self) -> tuple[list[Junction], list[Junction]]:
        """Return the junctions of the included form, and those of the other. A retained intron has none."""
        joined = [(self.points[left], self.points[right]) for left, right in _JUNCTIONS[self._form]]
        if self.kind == "SE":
            return joined, [(self.points[0], self.points[3])]
        return joined[: len(joined) // 2], joined[len(joined) // 2 :]

    @property
    def segment(self) -> tuple[int, int] | None:
        """Return the first and last base that only the included form has, or None if the other has bases of its own."""
        points = self.points
        if self.kind == "SE":
            return points[1], points[2]
        if self.kind == "RI":
            return points[1] + 1, points[2] - 1
        return {_LEFT_SITE: (points[0] + 1, points[1]), _RIGHT_SITE: (points[1], points[2] - 1)}.get(self._form)

    @property
    def terminal_sites(self) -> tuple[int, int] | None:
        """Return where the included and the other of two first or last exons are spliced."""
        return (self.points[1], self.points[3]) if self.kind in ("AF", "AL") else None


def distinct_events(names: Iterable[str]) -> Iterator[tuple[str, Event]]:
    """Yield the first by name of the events that have the same splice sites.

    Names without coordinates are passed over.
    """
    seen = set()
    for name in sorted(names):
        if parsed := Event.parse(name):
            event = parsed[1]
            if (key := (event.kind, event.chromosome, event.strand, event.splice_sites)) not in seen:
                seen.add(key)
                yield name, event


class Place(NamedTuple):
    """Where a tool says that one of its events lies."""

    gene: str
    event: Event
    given: Literal["whole", "splice sites", "segment", "terminal exon"] = "whole"
    """What the event's points are. Unless they are whole, only an annotation can complete the name.

    A terminal exon has the sites at which it may be spliced, and its PSI is a share among all such exons of its gene.
    """
    inverted: bool = False
    """Whether the tool's PSI counts the other form."""


Places = dict[str, Place | str]
"""By the tool's name for each event: its place, or the reason why it has none."""

DISORDERED = "its coordinates do not fit its type"
NO_COORDINATES = "its name has no coordinates"


def along_strand(
    gene: str, kind: str, chromosome: str, strand: str, points: list[int], inverted: bool = False
) -> Place | str:
    """Place an event from all its points in the order of transcription.

    PSI counts the first of two exons unless inverted.
    """
    ordered = points if strand == "+" else points[::-1]
    if ordered != sorted(ordered) or len(ordered) != len(_FIRST[_FORMS[strand][kind]]):
        return DISORDERED
    swapped = strand == "-" and kind in LEFT_EXON_INCLUDED
    return Place(gene, Event(kind, chromosome, strand, tuple(ordered)), inverted=inverted != swapped)
