"""Reshaping clinical tables that are laid out for the eye: on their side, or under a header of two rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

import pandas as pd

from splicesig.io.formats.header import CLINICAL_NAME, HEAD_ROWS, extent, fold, is_comment
from splicesig.io.formats.numbers import is_number
from splicesig.io.formats.tables.sheets import Sheet

_TOP_ROWS, _WIDEST = 10, 2000


def upright(sheet: Sheet, named: Collection[str]) -> Sheet:
    """Return the sheet with a row for each patient.

    A table is turned if its first column names more variables than any row does.
    """
    wanted = set(map(fold, named))

    def variables(cells: Sequence[str]) -> int:
        return sum(fold(cell) in wanted or bool(CLINICAL_NAME.search(cell)) for cell in set(cells))

    rows = [cells for _, cells in sheet.rows if extent(cells) > 1 and not is_comment(cells)]
    down = variables([cells[0] for cells in rows[:HEAD_ROWS]])
    if down < 2 or any(variables([*cells[:500], *cells[-500:]]) >= min(down, 2) for cells in rows[:HEAD_ROWS]):
        return sheet
    turned = [list(cells) for cells in zip_longest(*rows, fillvalue="") if any(cells)]
    return replace(sheet, rows=list(enumerate(turned, 1)))


def with_one_header(sheet: Sheet) -> Sheet:
    """Join a heading that is merged over several columns with those below it, as in "Overall survival Months"."""
    for at, ((_, upper), (line, lower)) in enumerate(pairwise(sheet.rows[:_TOP_ROWS])):
        if at + 2 < len(sheet.rows) and (joined := _joined(upper, lower, sheet.rows[at + 2][1])):
            header = joined + [""] * (max(len(upper), len(lower)) - len(joined))
            return replace(sheet, rows=[(line, header), *sheet.rows[at + 2 :]])
    return sheet


def _joined(upper: list[str], lower: list[str], below: list[str]) -> list[str] | None:
    """Return the two rows as one, if only together they give every column a name of its own."""
    width = max(extent(upper), extent(lower))
    upper, lower = ((cells + [""] * width)[:width] for cells in (upper, lower))
    if (
        width > _WIDEST
        or all(upper)
        or sum(map(bool, upper)) < 2
        or (all(lower) and len(set(lower)) == width)
        or is_comment(upper)
    ):
        return None
    has_numbers = [is_number(pd.Series(cells, dtype=object)).any() for cells in (upper, lower, below)]
    spans = [next(filter(None, upper[at::-1]), "") for at in range(width)]
    names = [f"{span} {own}".strip() if own else top for span, top, own in zip(spans, upper, lower, strict=True)]
    return names if has_numbers == [False, False, True] and all(names[1:]) and len(set(names)) == width else None
