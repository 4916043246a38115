"""The lists of figures and tables with which the supplement opens."""

from collections.abc import Sequence

from splicesig.report.blocks import Gallery, Listing, Section, Table, Text, section, within
from splicesig.report.content import Content
from splicesig.report.rendering.numbering import Numbering
from splicesig.report.selection import RULE


def list_of_figures(content: Content, sections: Sequence[Section], numbering: Numbering) -> Section:
    """List the figures of these numbered sections, and say where the figures that no page shows are."""
    figures = [drawn for block in within(sections) if isinstance(block, Gallery) for drawn in block.figures]
    titles = {numbering.targets[drawn.path].label: drawn.full_title for drawn in figures}
    others = len(content.figures) - len(content.shown_figures)
    rest = f"{RULE} The rest, {others:,} in all, are files under figures/ in the results folder."
    return section("list-of-figures", "List of figures", [Text(rest if others else "", "aside"), Listing(titles)])


def list_of_tables(sections: Sequence[Section]) -> Section:
    """List the tables of these numbered sections."""
    titles = {block.label: block.title for block in within(sections) if isinstance(block, Table) and block.label}
    return section("list-of-tables", "List of tables", [Listing(titles)])
