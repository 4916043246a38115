"""Numbering the report's tables and figures, and finding where each cross-reference leads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from splicesig.report.blocks import Block, Gallery, Section, Table

REPORT, SUPPLEMENT = "report.html", "supplement.html"


@dataclass(frozen=True)
class Target:
    label: str
    page: str
    id: str


def id_of(label: str) -> str:
    return label.lower().replace(" ", "-")


class Numbering:
    """The numbers of tables and figures, counted in the order in which their sections are added."""

    def __init__(self) -> None:
        self.targets: dict[str, Target] = {}
        self._counts = Counter[tuple[str, str]]()

    def add(self, page: str, sections: Iterable[Section]) -> list[Section]:
        """Number a page's sections, and return those that are not empty, with a label on each titled table."""
        return [self._section(page, each) for each in sections if each]

    def see(self, keys: Sequence[str]) -> list[Target]:
        return [self.targets[key] for key in dict.fromkeys(keys) if key in self.targets]

    def _next(self, page: str, kind: str, key: str) -> str:
        self._counts[page, kind] += 1
        prefix = "S" if page == SUPPLEMENT else ""
        label = f"{kind} {prefix}{self._counts[page, kind]}"
        self.targets[key or label] = Target(label, page, id_of(label))
        return label

    def _section(self, page: str, section: Section) -> Section:
        if page == SUPPLEMENT:
            part = "Supplement: "
        elif section.anchor.startswith("methods-"):
            part = "Methods: "
        else:
            part = ""
        self.targets[section.anchor] = Target(part + section.title, page, section.anchor)
        return replace(section, blocks=[self._block(page, block) for block in section.blocks])

    def _table(self, page: str, table: Table) -> Table:
        return replace(table, label=self._next(page, "Table", table.key)) if table.title and table else table

    def _block(self, page: str, block: Block) -> Block:
        if isinstance(block, Gallery):
            for drawn in block.figures:
                self._next(page, "Figure", drawn.path)
            return replace(block, table=self._table(page, block.table) if block.table else block.table)
        if isinstance(block, Section):
            return self._section(page, block)
        return self._table(page, block) if isinstance(block, Table) else block
