"""The exon diagrams of a signature's splicing events."""

from dataclasses import replace
from itertools import islice

import pandas as pd
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from splicesig.analyses.coding.effects import UNKNOWN
from splicesig.analyses.coding.event_forms import Span, forms_of
from splicesig.analyses.coding.exon_shapes import Shape, among_ends, from_coordinates, from_numbers
from splicesig.biology.event_types import in_words
from splicesig.report.registry import figure
from splicesig.report.rows import heaviest
from splicesig.report.style import COLUMN, GREY, INK, ORANGE, PALE, add_caption, canvas
from splicesig.report.wording import FeatureNames, shorten

MAX_EVENTS = 12
_ENDS = {"AP": ("AP", "AF"), "AT": ("AT", "AL")}
"""A gene's other ends may have been given coordinates, and SUPPA's type with them."""
_PITCH, _HALF = 1.1, 0.08
_COLOURS = {"shared": PALE, "counted": ORANGE, "other": "white"}


def shape_of(feature: str, features: pd.DataFrame) -> tuple[str, Shape] | None:
    """Return the event's type and its diagram, if its name or its row of `features` gives one."""
    if forms := forms_of(feature):
        shape = from_coordinates(forms)
        return forms.event_type, replace(shape, place=f"{shorten(forms.chromosome, 10)}:{shape.place}")
    row = features.set_index("feature").reindex([feature]).iloc[0]
    from splicesig.io.psi.read import describe_features  # The readers are slow to import.

    kind = describe_features([feature])["event_type"].item() or row["event_type"]
    if kind in _ENDS:
        siblings = features[(features["gene"] == row["gene"]) & features["event_type"].isin(_ENDS[kind])]
        return kind, among_ends(kind, row["exons"], siblings["exons"])
    if kind in ("ES", "ME", "RI", "AD", "AA"):
        return kind, from_numbers(kind, row["exons"], row["from_exon"], row["to_exon"])
    return None


@figure("Splicing events of the signature", "signature", "signature")
def exon_diagrams(
    signature_features: pd.DataFrame, features: pd.DataFrame, event_effects: pd.DataFrame, names: FeatureNames
) -> Figure | None:
    """The events with the most weight, from 5' to 3' and not to scale. PSI is the share of transcripts that use
    the orange piece."""
    terms = heaviest(signature_features, len(signature_features))
    if (features := features[features["assay"] == "psi"]).empty:
        return None
    features = features[features["gene"].isin(features.loc[features["feature"].isin(terms["feature"]), "gene"])]
    shapes = ((term, shape_of(term.feature, features)) for term in terms.itertuples())
    drawn = list(islice(((term, *shape) for term, shape in shapes if shape), MAX_EVENTS))
    if not drawn:
        return None
    effects = event_effects[event_effects["effect"] != UNKNOWN].set_index("feature")["effect"]
    columns = 1 if len(drawn) < 4 else 2
    rows = -(-len(drawn) // columns)
    fig, axes = canvas(COLUMN * columns, 0.3 + 0.85 * rows)
    boxes, colours, solid, dashed, dotted = [], [], [], [], []
    for at, name in enumerate(names(term.feature for term, _, _ in drawn)):
        (term, kind, shape), x, y = drawn[at], _PITCH * (at % columns), -(at // columns)
        for box in shape.boxes:
            boxes.append(_box(box.span, x, y))
            colours.append(_COLOURS[box.role])
            if box.label:
                fits = box.span[1] - box.span[0] > 0.016 * len(box.label)
                lift = 0 if fits else 0.15 if box.role == "counted" else -0.16
                axes.text(x + sum(box.span) / 2, y + lift - 0.005, box.label, ha="center", va="center", size=6)
        solid += [_junction(span, x, y, 1) for span in shape.counted_junctions]
        dashed += [_junction(span, x, y, -1) for span in shape.other_junctions]
        if not shape.counted_junctions and not shape.other_junctions:
            dotted.append([(x, y), (x + 1, y)])
        risk = "" if pd.isna(term.coefficient) else f"more PSI, {'higher' if term.coefficient > 0 else 'lower'} risk"
        axes.text(x, y + 0.44, name, weight="bold", size=7)
        axes.text(x + 1, y + 0.44, risk, ha="right", size=6.5)
        axes.text(x, y + 0.29, ", ".join(filter(None, (in_words(kind), shape.place))), size=6, color=GREY)
        axes.text(x + 1, y - 0.32, effects.get(term.feature, ""), ha="right", size=6, style="italic")
    axes.add_collection(LineCollection(dotted, colors=GREY, linewidths=0.8, linestyles="dotted", zorder=0))
    axes.add_collection(PolyCollection(boxes, facecolors=colours, edgecolors=INK, linewidths=0.5))
    axes.add_collection(LineCollection(solid, colors=INK, linewidths=0.8))
    axes.add_collection(LineCollection(dashed, colors=GREY, linewidths=0.8, linestyles="dashed"))
    axes.set(xlim=(-0.01, _PITCH * (columns - 1) + 1.01), ylim=(0.64 - rows, 0.62), xticks=[], yticks=[])
    axes.set_frame_on(False)
    remarks = {
        "Dashed junctions are those of the other form.": dashed,
        "Numbers without a unit are SpliceSeq's exons.": any(s.place.startswith("exon") for _, _, s in drawn),
        "On a dotted line, the exons in between and the junctions are not known.": dotted,
        "A diagram without labels shows only the type of event.": not all(s.place for _, _, s in drawn),
        "In italics is the effect on the coding sequence.": any(term.feature in effects for term, _, _ in drawn),
    }
    add_caption(fig, " ".join(text for text, applies in remarks.items() if applies))
    return fig


def _box(span: Span, x: float, y: float) -> list[Span]:
    left, right = x + span[0], x + span[1]
    return [(left, y - _HALF), (right, y - _HALF), (right, y + _HALF), (left, y + _HALF)]


def _junction(span: Span, x: float, y: float, side: int) -> list[Span]:
    return [(x + span[0], y + _HALF * side), (x + sum(span) / 2, y + 0.2 * side), (x + span[1], y + _HALF * side)]
