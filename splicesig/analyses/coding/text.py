"""What the Methods and the report say of what each signature's events do to the coding sequence."""

from collections.abc import Iterator

import pandas as pd

from splicesig.analyses.coding.effects import EFFECTS, UNKNOWN
from splicesig.formatting import MISSING, number
from splicesig.phrases import counted, listed
from splicesig.report.analyses import for_study, methods
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.rows import heaviest
from splicesig.report.sections.formula import TERMS_WRITTEN_OUT
from splicesig.report.wording import FeatureNames

SHEETS = {"Effects of events": "event_effects"}


@for_study("after signatures")
def coding(content: Content) -> Section:
    effects = content.rows("event_effects")
    blocks: list[Block]
    if set(effects["effect"]) == {UNKNOWN} and effects["detail"].nunique() == 1:
        blocks = [Text(f"No event's effect on the protein can be told, since {effects['detail'].iloc[0]}.")]
    else:
        blocks = [_of_signature(content, name) for name in content.signatures]
    return section("coding", "What the events do", blocks)


def _of_signature(content: Content, name: str) -> Section:
    effects, anchor = content.rows("event_effects", signature=name), f"{content.anchor(name)}-coding"
    if effects.empty:
        return section(anchor, name, [])
    terms = content.rows("signature_features", signature=name)[["feature", "coefficient"]]
    table = _table(content, name, heaviest(effects.merge(terms, how="left"), len(effects)))
    counts = effects["effect"].value_counts()
    tally = "; ".join(f"{effect}: {counts[effect]:,}" for effect in EFFECTS if effect in counts)
    title = f"All {counted(len(effects), 'event')}"
    detail = section(f"{anchor}-all", title, [table], folded=True) if len(effects) > TERMS_WRITTEN_OUT else table
    return section(anchor, name, [Text(f"{counted(len(effects), 'event')}. {tally.capitalize()}."), detail])


def _table(content: Content, signature: str, effects: pd.DataFrame) -> Table:
    names = FeatureNames(content.rows("features", assay="psi"))
    effects = effects.astype(object).where(effects.notna(), None)
    rows = [
        Row(
            [
                Cell(name, row.feature if name != row.feature else None),
                Cell(row.effect, row.detail),
                Cell(row.transcript or MISSING, f"in others: {row.elsewhere}" if row.elsewhere else None),
                number(row.nucleotides, 0),
            ]
        )
        for name, row in zip(names.uncut(effects["feature"]), effects.itertuples(), strict=True)
    ]
    note = (
        "By weight. Each event is applied to its gene's main annotated transcript that has one of its two forms. "
        "Length is that of the form that PSI counts, minus that of the other, in nucleotides."
    )
    header = ["Event", "Effect", "In the transcript", "Length"]
    return Table(f"What the events of {signature} do", header, rows, note, 3, f"effects of {signature}")


@methods("biology")
def describe(content: Content) -> Iterator[str]:
    if len(rows := content.rows("event_effects").dropna(subset="transcript")):
        yield (
            f"The effect of the events of {listed(rows['signature'].unique())} on the reading frame was read from "
            "the annotation's coding sequences, without the genome's sequence."
        )
