"""The supplement's section on the analyses under `biology:`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from splicesig.formatting import p_number
from splicesig.report.analyses import study_blocks
from splicesig.report.blocks import Block, Row, Section, Table, Text, section
from splicesig.report.content import Content

MAX_ROWS = 15
Columns = Mapping[str, tuple[str, Callable[[Any], str]]]

TESTED: Columns = {"p_value": ("p", p_number), "fdr": ("FDR", p_number)}
FDR_METHOD = "false discovery rates (Benjamini and Hochberg 1995)"


def biology(content: Content) -> Section:
    summaries = [
        Row(
            [
                row.analysis.replace("_", " "),
                ", ".join(filter(None, (row.signature, row.cohort))),
                row.summary,
                row.graphml or "",
            ]
        )
        for row in content.rows("biology").itertuples()
    ]
    blocks: list[Block] = [
        Text("These analyses are exploratory. They shape no signature and no verdict." * bool(summaries), "aside"),
        Table("Exploratory analyses", ["Analysis", "Of", "Result", "Network file"], summaries, text_columns=4),
        *study_blocks("biology", content),
        content.gallery("biology"),
        section("biology-tables", "Tables", study_blocks("biology tables", content), folded=True),
    ]
    return section("biology", "Biology", blocks)


def first_rows(content: Content, name: str, title: str, order: str, words: Sequence[str], numbers: Columns) -> Table:
    """Show the first rows of a warehouse table.

    Args:
        name: The warehouse table.
        order: The column that orders its rows.
        words: Its columns of text.
        numbers: Its columns of numbers, each with a heading and the function that formats it.
    """
    table = content.rows(name)
    rows = [
        Row([*(str(row[column]) for column in words), *(show(row[column]) for column, (_, show) in numbers.items())])
        for row in table.sort_values(order, kind="stable").head(MAX_ROWS).to_dict("records")
    ]
    header = [*(column.replace("_", " ").capitalize() for column in words), *(label for label, _ in numbers.values())]
    note = f"The first {len(rows)} of {len(table):,} rows of the table {name}." * (len(table) > len(rows))
    return Table(title, header, rows, note, len(words))
