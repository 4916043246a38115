"""What each splicing event of a signature does to its transcript."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from splicesig.readers.names import EVENT_NAME
from splicesig.readers.psi import describe_features
from splicesig.report.registry import figure
from splicesig.report.rows import heaviest
from splicesig.report.style import COLUMN, GREY, INK, ORANGE, PALE, canvas
from splicesig.report.wording import FeatureNames, shorten

MAX_EVENTS = 12
Span = tuple[float, float]


@dataclass(frozen=True)
class Shape:
    """An event from left to right along the genome, on a scale of 0 to 10."""

    constant: list[Span]
    counted: Span
    """The piece whose use PSI measures."""
    counted_junctions: list[Span]
    other_junctions: list[Span]
    other: Span | None = None

    def mirrored(self) -> "Shape":
        def flip(span: Span) -> Span:
            return 10 - span[1], 10 - span[0]

        spans = (list(map(flip, each)) for each in (self.constant, self.counted_junctions, self.other_junctions))
        return Shape(next(spans), flip(self.counted), next(spans), next(spans), self.other and flip(self.other))


_SKIPPED = Shape([(0, 2), (8, 10)], (4, 6), [(2, 4), (6, 8)], [(2, 8)])
_EXCLUSIVE = Shape([(0, 2), (8, 10)], (3, 4.4), [(2, 3), (4.4, 8)], [(2, 5.6), (7, 8)], (5.6, 7))
_RETAINED = Shape([(0, 3), (7, 10)], (3, 7), [], [(3, 7)])
_LEFT_SITE = Shape([(0, 2.5), (8, 10)], (2.5, 4.5), [(4.5, 8)], [(2.5, 8)])
_LEFT_END = Shape([(8, 10)], (0, 2), [(2, 8)], [(5.5, 8)], (3.5, 5.5))
_RIGHT_END = Shape([(0, 2)], (4.5, 6.5), [(2, 4.5)], [(2, 8)], (8, 10))

# Each type's name, and its shape on the plus and on the minus strand.
_TYPES = {
    "SE": ("skipped exon", _SKIPPED, _SKIPPED),
    "MX": ("mutually exclusive exons", _EXCLUSIVE, _EXCLUSIVE),
    "RI": ("retained intron", _RETAINED, _RETAINED),
    "A5": ("alternative 5' site", _LEFT_SITE, _LEFT_SITE.mirrored()),
    "A3": ("alternative 3' site", _LEFT_SITE.mirrored(), _LEFT_SITE),
    "AF": ("alternative first exon", _LEFT_END, _RIGHT_END),
    "AL": ("alternative last exon", _RIGHT_END, _LEFT_END),
}
_SPLICESEQ = {"ES": "SE", "ME": "MX", "AD": "A5", "AA": "A3", "AP": "AF", "AT": "AL"}


def shape_of(event_type: str, strand: str) -> Shape:
    """From 5' to 3'."""
    _, on_plus, on_minus = _TYPES[event_type]
    return on_minus.mirrored() if strand == "-" else on_plus


@figure("Splicing events of the signature", "signature", "signature")
def exon_diagrams(signature_features: pd.DataFrame, names: FeatureNames) -> Figure | None:
    """Up to 12 events with the most weight, from 5' to 3' and not to scale. PSI is the share of transcripts that use
    the orange piece and the solid junctions. A SpliceSeq name has no coordinates, so its diagram shows the type of
    event, not which of two alternative exons is counted."""
    terms = heaviest(signature_features, len(signature_features)).reset_index(drop=True)
    terms["type"] = describe_features(terms["feature"])["event_type"].map(lambda kind: _SPLICESEQ.get(kind, kind))
    terms = terms.join(terms["feature"].str.extract(EVENT_NAME).fillna("")).dropna(subset="type").head(MAX_EVENTS)
    if terms.empty:
        return None
    columns = 1 if len(terms) < 4 else 2
    rows = -(-len(terms) // columns)
    fig, axes = canvas(COLUMN * columns, 0.3 + 0.72 * rows)
    exons: list[tuple[list[Span], str]] = []
    solid: list[list[Span]] = []
    dashed: list[list[Span]] = []
    for at, (term, name) in enumerate(zip(terms.itertuples(), names(terms["feature"], 26), strict=True)):
        x, y, shape = 11.5 * (at % columns), -(at // columns), shape_of(term.type, term.strand)
        pieces = [*((span, PALE) for span in shape.constant), (shape.counted, ORANGE), (shape.other, "white")]
        exons += [(_box(span, x, y), colour) for span, colour in pieces if span]
        solid += [_junction(span, x, y, 1) for span in shape.counted_junctions]
        dashed += [_junction(span, x, y, -1) for span in shape.other_junctions]
        risk = "" if pd.isna(term.coefficient) else f"more PSI, {'higher' if term.coefficient > 0 else 'lower'} risk"
        axes.text(x, y + 0.44, name, weight="bold", size=7)
        axes.text(x + 10, y + 0.44, risk, ha="right", size=6.5)
        numbers = sorted(map(int, term.coordinates.replace(":", "-").split("-"))) if term.coordinates else []
        site = f", {shorten(term.chromosome, 10)}:{numbers[0]}-{numbers[-1]} ({term.strand})" if numbers else ""
        axes.text(x, y + 0.27, _TYPES[term.type][0] + site, size=6, color=GREY)
    boxes, colours = zip(*exons, strict=True)
    axes.add_collection(PolyCollection(boxes, facecolors=colours, edgecolors=INK, linewidths=0.5))
    axes.add_collection(LineCollection(solid, colors=INK, linewidths=0.8))
    axes.add_collection(LineCollection(dashed, colors=GREY, linewidths=0.8, linestyles="dashed"))
    axes.set(xlim=(-0.1, 11.5 * columns - 1.4), ylim=(0.7 - rows, 0.62), xticks=[], yticks=[], frame_on=False)
    return fig


def _box(span: Span, x: float, y: float) -> list[Span]:
    return [(x + span[0], y - 0.08), (x + span[1], y - 0.08), (x + span[1], y + 0.08), (x + span[0], y + 0.08)]


def _junction(span: Span, x: float, y: float, side: int) -> list[Span]:
    return [(x + span[0], y + 0.08 * side), (x + sum(span) / 2, y + 0.2 * side), (x + span[1], y + 0.08 * side)]
