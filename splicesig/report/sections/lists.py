"""The lists of figures and tables with which the supplement opens."""

from collections.abc import Sequence

from splicesig.report.blocks import Gallery, Listing, Section, Table, Text, section, within
from splicesig.report.rendering.numbering import Numbering
from splicesig.report.selection import RULE


def list_of_figures(sections: Sequence[Section], numbering: Numbering) -> Section:
    """List the figures of these numbered sections, and say how to get those that no page shows."""
    figures = [drawn for block in within(sections) if isinstance(block, Gallery) for drawn in block.figures]
    titles = {numbering.targets[drawn.path].label: drawn.full_title for drawn in figures}
    rest = f"{RULE} The command splicesig figures draws them all, as SVG, PDF or PNG."
    return section("list-of-figures", "List of figures", [Text(rest if titles else "", "aside"), Listing(titles)])


def list_of_tables(sections: Sequence[Section]) -> Section:
    """List the tables of these numbered sections."""
    titles = {block.label: block.title for block in within(sections) if isinstance(block, Table) and block.label}
    return section("list-of-tables", "List of tables", [Listing(titles)])
