"""Where the exons and junctions of one event go in its diagram: from 5' to 3', on a scale of 0 to 1."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from math import inf, log, sqrt
from typing import Literal

from splicesig.analyses.coding.event_forms import Forms, Span, length

Role = Literal["shared", "counted", "other"]
Exon = tuple[int, int]
"""SpliceSeq's number of an exon, and of a part of it: 0 where it has only one."""

_FLANK = 12.0
_WITHOUT_NUMBERS = {
    "ES": ("2", "1", "3"),
    "ME": ("2|3", "1", "4"),
    "RI": ("1.2", "1.1", "1.3"),
    "AD": ("1.2", "1.1", "2"),
    "AA": ("2.1", "1", "2.2"),
}


@dataclass(frozen=True)
class Box:
    span: Span
    role: Role
    label: str = ""


@dataclass(frozen=True)
class Shape:
    boxes: list[Box]
    counted_junctions: list[Span] = field(default_factory=list)
    other_junctions: list[Span] = field(default_factory=list)
    place: str = ""
    """Where the counted piece lies, in words."""


@dataclass(frozen=True)
class _Piece:
    role: Role
    width: float
    gap: float
    """The space before the piece: 0 where it goes on from the last one."""
    label: str = ""


def _laid_out(pieces: Sequence[_Piece], place: str, spliced: bool = True) -> Shape:
    ends = list(accumulate(piece.gap + piece.width for piece in pieces))
    boxes = [
        Box(((end - piece.width) / ends[-1], end / ends[-1]), piece.role, piece.label)
        for piece, end in zip(pieces, ends, strict=True)
    ]

    def junctions(without: Role) -> list[Span]:
        spans = pairwise(box.span for box in boxes if box.role != without)
        return [(left[1], right[0]) for left, right in spans if spliced and right[0] - left[1] > 1e-9]

    return Shape(boxes, junctions("other"), junctions("counted"), place)


def from_coordinates(forms: Forms) -> Shape:
    """Return the diagram of an event that has coordinates.

    A longer piece or intron is drawn longer, though far less than in proportion.
    """
    spans: list[tuple[Span, Role]] = [((at, at), "shared") for at in (forms.before, forms.after) if abs(at) < inf]
    spans.append((forms.counted, "counted"))
    if forms.other:
        spans.append((forms.other, "other"))
    pieces, last = [], inf
    for span, role in sorted(spans):
        gap = 4 + log(span[0] - last) if span[0] > last + 1 else 0.0
        width, label = 3 + sqrt(min(length(span), 1500)), f"{length(span):,} nt"
        pieces.append(_Piece(role, _FLANK, gap) if role == "shared" else _Piece(role, width, gap, label))
        last = span[1]
    first, last = sorted(abs(int(at)) for at in forms.counted)
    return _laid_out(pieces, f"{first}-{last} ({forms.strand})")


def _numbers(text: object) -> list[Exon]:
    """Return the exons of SpliceSeq's list, such as 5.2:6.1, in order, or none for other text.

    Part 10 comes after part 9.
    """
    if not isinstance(text, str) or not re.fullmatch(r"\d{1,6}(\.\d{1,6})?(:\d{1,6}(\.\d{1,6})?)*", text):
        return []
    return sorted({(int(exon), int(part or 0)) for exon, _, part in (each.partition(".") for each in text.split(":"))})


def _named(exons: Sequence[Exon]) -> str:
    ends = (f"{exon}.{part}" if part else str(exon) for exon, part in (exons[0], exons[-1]))
    return "\N{EN DASH}".join(dict.fromkeys(ends))


def _in_words(exons: Sequence[Exon]) -> str:
    noun = "exons" if len(exons) > 1 else "exon"
    return f"{noun} {_named(exons)}"


def from_numbers(event_type: str, exons: object, before: object, after: object) -> Shape:
    """Return the diagram of a SpliceSeq event between two exons or, without usable numbers, that of its type."""
    first, _, second = exons.partition("|") if isinstance(exons, str) else ("", "", "")
    counted, other, flanks = _numbers(first), _numbers(second), _numbers(before) + _numbers(after)
    roles: dict[Exon, Role] = dict.fromkeys(flanks, "shared")
    roles |= dict.fromkeys(other, "other")
    roles |= dict.fromkeys(counted, "counted")
    if not counted or len(flanks) != 2 or (min(roles), max(roles)) != tuple(flanks) or roles[min(roles)] != "shared":
        plain = from_numbers(event_type, *_WITHOUT_NUMBERS[event_type])
        return Shape([Box(box.span, box.role) for box in plain.boxes], plain.counted_junctions, plain.other_junctions)
    runs: list[tuple[Role, bool, list[Exon]]] = []
    for exon, role in sorted(roles.items()):
        goes_on = bool(runs) and runs[-1][2][-1] == (exon[0], exon[1] - 1)
        if goes_on and runs[-1][0] == role:
            runs[-1][2].append(exon)
        else:
            runs.append((role, goes_on or not runs, [exon]))
    pieces = [
        _Piece(role, _FLANK, 0 if touches else 9, _named(run) if len(runs) <= 6 or role == "shared" else "")
        for role, touches, run in runs
    ]
    return _laid_out(pieces, _in_words(counted))


def among_ends(event_type: str, exons: object, siblings: Iterable[object]) -> Shape:
    """Return the diagram of a SpliceSeq promoter (AP) or terminator (AT), among the gene's others.

    Their junctions are not known.
    """
    own = _numbers(exons)
    ends: list[tuple[Exon, ...]]
    ends = sorted({tuple(each) for each in map(_numbers, [exons, *siblings]) if each}) if own else [()]
    pieces = [_Piece("counted" if list(end) == own else "other", _FLANK, 6, _named(end) if end else "") for end in ends]
    if len(pieces) > 8:
        pieces = [piece if piece.role == "counted" else _Piece("other", _FLANK, 6) for piece in pieces]
    body = _Piece("shared", 2 * _FLANK, 6 if event_type == "AP" else 0)
    pieces = [body, *pieces] if event_type == "AT" else [replace(pieces[0], gap=0), *pieces[1:], body]
    place = _in_words(own) if own else ""
    if len(ends) > 1:
        outwards = ends if event_type == "AT" else ends[::-1]
        rank = {0: "proximal", len(ends) - 1: "distal"}.get(outwards.index(tuple(own)), "intermediate")
        place += f", {rank} of {len(ends)} measured"
    return _laid_out(pieces, place, spliced=False)
