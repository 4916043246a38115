"""What the report is made of. Every string here is plain text: only a renderer writes markup.

`see` and `link` hold keys: a section's anchor, a table's key or a figure's path. One that is not there is dropped.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from splicesig.report.drawing import Drawn


@dataclass(frozen=True)
class Cell:
    text: str
    note: str | None = None
    """In small print, such as why a number is missing."""
    link: str | None = None
    """Where its text leads."""
    bar: float | None = None
    """The length of a bar beside the text, from 0 to 1."""
    see: Sequence[str] = ()
    """Named after its text."""


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell | str]
    style: str = ""
    """heading, lead, level, apparent or warning."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    text_columns: int = 1
    """The first so many columns hold words, and the rest numbers."""
    key: str = ""
    label: str = ""
    """Such as Table 2. Numbering gives one to each table that has a title."""

    def __bool__(self) -> bool:
        return bool(self.rows)


@dataclass(frozen=True)
class Text:
    text: str
    style: str = ""
    """lead, aside, formula, reference or warning."""
    see: Sequence[str] = ()
    """Named in brackets before its last full stop."""

    def __bool__(self) -> bool:
        return bool(self.text)


@dataclass(frozen=True)
class Gallery:
    figures: Sequence[Drawn]
    table: Table | None = None
    """A narrow table that takes its place among the figures."""

    def __bool__(self) -> bool:
        return bool(self.figures or self.table)


@dataclass(frozen=True)
class Listing:
    """Links to numbered figures or tables of the same page."""

    titles: Mapping[str, str]
    """By label, such as Table S2."""

    def __bool__(self) -> bool:
        return bool(self.titles)


@dataclass(frozen=True)
class Answer:
    """One of the questions with which the report opens."""

    question: str
    answer: str
    detail: Text
    verdict: str = ""


@dataclass(frozen=True)
class Verdict:
    signature: str
    link: str
    verdict: str
    about: str
    summary: str
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence["Block"]
    folded: bool = False
    """Whether the reader can fold it away. It starts open, as not every browser prints or links into a closed fold."""

    def __bool__(self) -> bool:
        return bool(self.blocks)


Block = Section | Table | Text | Gallery | Listing | Answer | Verdict


def section(anchor: str, title: str, blocks: Iterable[Block], folded: bool = False) -> Section:
    """Without its empty blocks; a section that has no others is empty in turn."""
    return Section(anchor, title, [block for block in blocks if block], folded)


def within(blocks: Iterable[Block]) -> Iterator[Block]:
    """These blocks and all that they hold, in reading order."""
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from within(block.blocks)
        elif isinstance(block, Gallery) and block.table:
            yield block.table
