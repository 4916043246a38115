"""Splitting delimited text into cells, and finding its separator."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from splicesig.errors import InputError
from splicesig.io.formats.header import HEAD_ROWS, NumberedRow
from splicesig.io.formats.source import Source
from splicesig.io.formats.text import source_text

_HEAD_CHARACTERS = 4 << 20
_DIALECTS = [SimpleDialect(separator, '"', "") for separator in "\t,; "]
_LINE_START = re.compile(r'.{0,1000}$|(?:(?:"[^"]*+"|[^\t,; ])*+[\t,; ]?){1,60}')
"""A short line, or the first cells of a long one."""
_PADDING = re.compile(r"(?m)(?<=[\t,;]) +|(?<! ) +(?=[\t,;]|$)|^ +|(?<= ) +|\0")


def split_line(line: str, separator: str) -> list[str]:
    """Return the cells of one line."""
    if '"' in line:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    if separator == " ":
        return line.split() or [""]
    return [cell.strip() for cell in line.split(separator)]


def find_separator(lines: Sequence[str]) -> str:
    """Return whichever of tab, comma, semicolon and space CleverCSV finds to give the most consistent table."""
    starts = (_LINE_START.match(line.rstrip("\n")) for line in lines if line.strip() and not line.startswith("#"))
    # Padding would count as columns, and CleverCSV takes neither a NUL nor a cell of over 128 kB.
    return _most_consistent(_PADDING.sub("", "\n".join(start[0] for start in starts if start)[:100_000]))


@lru_cache(maxsize=16)
def _most_consistent(sample: str) -> str:
    """Return a sample's best separator.

    It is cached, because a file is opened once for its first rows and again for the rest.
    """
    scores = ConsistencyDetector().compute_consistency_scores(sample, _DIALECTS)
    return str(max(_DIALECTS, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def head_lines(text: Iterable[str]) -> list[str]:
    """Return enough of a file to find its separator and header."""
    lines, size = [], 0
    for line in islice(text, HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and len(lines) >= 8:
            break
    return lines


def read_rows(source: Source) -> Iterator[NumberedRow]:
    """Yield each row with its line number. A quoted cell may span lines; its row has the number of the first."""
    path = source.path
    with source_text(source) as text:
        head = head_lines(text)
        separator, line = find_separator(head), 1
        reader = csv.reader(chain(head, text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                # A quote that never closes swallows the rows below it.
                if reader.line_num > line and any(
                    cell.count(separator) >= max(len(cells) - 1, 1) and "\n" in cell for cell in cells
                ):
                    raise InputError(f"{path}, line {line}: a quotation mark is opened and not closed.")
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path}, line {line}: {error}. Is a quotation mark open?") from error
