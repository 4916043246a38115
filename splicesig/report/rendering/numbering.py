"""Numbers for tables and figures, and where each key leads."""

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
    """Counts in the order in which it is given sections."""

    def __init__(self) -> None:
        self.targets: dict[str, Target] = {}
        self._counts = Counter[tuple[str, str]]()

    def add(self, page: str, sections: Iterable[Section]) -> list[Section]:
        """The sections that are not empty, with a label on each titled table."""
        return [self._section(page, each) for each in sections if each]

    def see(self, keys: Sequence[str]) -> list[Target]:
        return [self.targets[key] for key in dict.fromkeys(keys) if key in self.targets]

    def _next(self, page: str, kind: str, key: str) -> str:
        self._counts[page, kind] += 1
        label = f"{kind} {'S' * (page == SUPPLEMENT)}{self._counts[page, kind]}"
        self.targets[key or label] = Target(label, page, id_of(label))
        return label

    def _section(self, page: str, section: Section) -> Section:
        part = "Supplement: " if page == SUPPLEMENT else "Methods: " * section.anchor.startswith("methods-")
        self.targets[section.anchor] = Target(part + section.title, page, section.anchor)
        return replace(section, blocks=[self._block(page, block) for block in section.blocks])

    def _table(self, page: str, table: Table) -> Table:
        return replace(table, label=self._next(page, "Table", table.key)) if table.title and table else table

    def _block(self, page: str, block: Block) -> Block:
        if isinstance(block, Gallery):
            for drawn in block.figures:
                self._next(page, "Figure", drawn.path)
            return replace(block, table=block.table and self._table(page, block.table))
        if isinstance(block, Section):
            return self._section(page, block)
        return self._table(page, block) if isinstance(block, Table) else block
