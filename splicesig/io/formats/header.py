"""Telling a table's header and rows from the titles, comments and notes around them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

HEAD_ROWS = 200
"""How far down a header is looked for."""

CLINICAL_NAME = re.compile(
    r"time(?!less)|status|event$|surviv(?!in)|fustat|^(os|pf[si]|df[si]|dss|rfs|age|sex|gender|stage|label|group|class)$",
    re.IGNORECASE,
)
"""Words that are found in the names of clinical columns, and in no gene's."""

NumberedRow = tuple[int, list[str]]
"""A line or row number, from 1, and its cells without surrounding spaces."""


def fold(name: str) -> str:
    """Return a column's name without the case and spacing that do not tell columns apart."""
    return " ".join(name.casefold().split())


def trim(cell: str) -> str:
    """Return a cell without the spaces around it, or the NULs with which fixed-width exports pad it."""
    return cell.strip().rstrip("\0 ")


def extent(cells: Sequence[str]) -> int:
    """Return the number of cells up to the last filled one."""
    return next((len(cells) - at for at, cell in enumerate(reversed(cells)) if cell), 0)


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith(("#", "!", "```"))


def is_remark(cells: Sequence[str]) -> bool:
    """Tell whether a row is a spreadsheet's totals or a comment, as against a row whose id starts with #."""
    if cells[0].casefold().rstrip(":") in ("total", "totals", "grand total"):
        return True
    return is_comment(cells) and (extent(cells) == 1 or cells[0].startswith(("# ", "##")))


def find_header(rows: Sequence[NumberedRow], columns: Iterable[str] = ()) -> int:
    """Return the position of the header: the row with most of `columns`, else the first as wide as the table."""
    head = [cells for _, cells in rows[:HEAD_ROWS]]
    if wanted := {fold(column) for column in columns}:
        # Names are looked for at either end of a row, since 20,000 genes may stand between.
        ends = [{*row[:500], *row[-500:]} for row in head]
        named = {cell: name for cell in set().union(*ends) if (name := fold(cell).lstrip("#")) in wanted}
        names = ({named[cell] for cell in named.keys() & cells} for cells in ends)
        found = [(len(own), not is_comment(row)) for own, row in zip(names, head, strict=True)]
        if max(found)[0]:
            return found.index(max(found))
    body = [row for row in head if not is_comment(row)] or head
    width = max(Counter(map(extent, body)).items(), key=lambda seen: (seen[1], seen[0]))[0]
    wide = [
        at
        for at, row in enumerate(head)
        if sum(map(bool, row)) >= 0.6 * width - 0.5 and (extent(row) > 1 or width == 1)
    ]
    plain = [at for at in wide if not is_comment(head[at])]
    marked = [at for at in wide if at < min(plain, default=len(head)) and re.match(r"#\w", head[at][0])]
    if len(marked) == 1 and extent(head[marked[0]]) >= width:
        return marked[0]
    return next((at for at in plain if extent(head[at]) >= width - 1), 0)
