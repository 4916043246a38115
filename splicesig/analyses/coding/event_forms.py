"""The two forms of a splicing event, from the coordinates in its name."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from splicesig.io.psi.coordinates import Event

Span = tuple[float, float]
"""First and last base. Positions run from 5' to 3': on the minus strand they are negated."""


@dataclass(frozen=True)
class Forms:
    """An event's two forms. Between two bases that both forms have, each has a piece of its own, or none."""

    gene_id: str
    event_type: str
    chromosome: str
    strand: str
    before: float
    """The last shared base; minus infinity for first exons."""
    after: float
    """The next shared base; infinity for last exons."""
    counted: Span
    """The piece of the form that PSI counts."""
    other: Span | None

    def exons(self, piece: Span | None) -> list[Span]:
        """Return the exons of the form with this piece, from the last shared base to the next."""
        shared = [(at, at) for at in (self.before, self.after) if abs(at) < inf]
        return joined([*shared, *filter(None, [piece])])


def length(piece: Span | None) -> int:
    return 0 if piece is None else int(piece[1] - piece[0] + 1)


def joined(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, with those that touch made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + 1:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def oriented(span: Span, strand: str) -> Span:
    return (-span[1], -span[0]) if strand == "-" else span


def forms_of(name: str) -> Forms | None:
    """Return an event's two forms, or None unless its name is SUPPA's, with coordinates that fit its type."""
    if not (parsed := Event.parse(name)):
        return None
    gene, event = parsed
    shared, counted, other = _layout(event)
    pieces, strand = sorted(filter(None, (counted, other))), event.strand
    gaps = pairwise([(shared[0], shared[0]), *pieces, (shared[1], shared[1])])
    if any(start > end for start, end in pieces) or any(left[1] >= right[0] for left, right in gaps):
        return None
    counted = oriented(counted, strand)
    other = oriented(other, strand) if other else None
    return Forms(gene, event.kind, event.chromosome, strand, *oriented(shared, strand), counted, other)


def _layout(event: Event) -> tuple[Span, Span, Span | None]:
    """Return the shared bases, the counted piece and the other, along the genome."""
    at = event.points
    if event.segment:
        return (at[1], at[2]) if event.kind == "RI" else (at[0], at[-1]), event.segment, None
    if (event.kind, event.strand) in (("AF", "+"), ("AL", "-")):
        return (-inf, at[4]), (at[0], at[1]), (at[2], at[3])
    return (at[0], at[5] if event.kind == "MX" else inf), (at[1], at[2]), (at[3], at[4])
