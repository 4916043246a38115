"""Reading the clinical columns of a table that holds 20,000 genes too, which would take gigabytes as text."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice

import pandas as pd

from splicesig.errors import InputError
from splicesig.io.formats.header import CLINICAL_NAME, NumberedRow, extent, fold, is_remark
from splicesig.io.formats.numbers import is_missing, is_number

END_COLUMNS = 100


def columns_to_read(names: Sequence[str], is_text: Callable[[int], bool], asked: Collection[str]) -> list[int]:
    """Return the columns at either end, and those between that hold text, are asked for, or have a clinical name."""
    wanted, middle = set(map(fold, asked)), range(END_COLUMNS, len(names) - END_COLUMNS)
    return [
        at
        for at, name in enumerate(names)
        if at not in middle or is_text(at) or fold(name) in wanted or CLINICAL_NAME.search(name)
    ]


def without_measurements(
    place: str, header: NumberedRow, rows: Iterator[NumberedRow], asked: Collection[str]
) -> Iterator[NumberedRow]:
    """Yield a header and the rows below it, with only the `columns_to_read`, as judged from the first rows."""
    first = list(islice(rows, 10))
    names, body = header[1], [cells for _, cells in first if any(cells) and not is_remark(cells)]
    if body and min(map(len, body)) > len(names):
        names = ["", *names] if max(map(extent, body)) > extent(names) else names  # R names no column for row names.
    width, text = extent(names), set()
    for cells in body:
        values = pd.Series(cells, dtype=object)
        text.update(values.index[~(is_number(values) | is_missing(values))])
    if 2 * len(text) > width:
        yield from chain([header], first, rows)
        return
    kept = columns_to_read(names[:width], text.__contains__, asked)
    for line, cells in chain([(header[0], names)], first, rows):
        if extent(cells) <= width <= len(cells):
            yield line, [cells[at] for at in kept]
        elif any(cells) and not is_remark(cells):
            fix = "Quote any value that holds the separator." if len(cells) > width else "Is the file cut short?"
            raise InputError(f"{place}, line {line}: {len(cells):,} fields under a header of {width:,}. {fix}")
