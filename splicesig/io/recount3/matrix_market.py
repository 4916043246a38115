"""Streaming a sparse matrix of counts in Matrix Market's format, of which only some rows are kept.

A tumour project has a hundred million entries, and the annotation's events need a small part of them. scipy's reader
would hold them all, and pandas' and Arrow's take several times as long as unpacking the file does.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BufferedReader
from pathlib import Path

import numpy as np

from splicesig.compiled import compiled
from splicesig.errors import InputError
from splicesig.io.formats.source import locate

_BLOCK_BYTES = 8 << 20
_NEWLINE, _SPACE, _ZERO, _NINE = map(ord, "\n 09")
_ONE, _MOST_DIGITS = np.uint64(1), np.uint64(12)
"""Positions are unsigned, which spares the compiled code its test for a negative index."""


def read_rows(path: Path, shape: tuple[int, int], rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return some rows of the matrix, with its columns summed into fewer.

    Args:
        path: The file, packed or not.
        shape: The numbers of rows and columns that it must have.
        rows: The positions of the rows to keep, counted from 0.
        targets: For each of its columns, the column of the result that it is added to.
    """
    slots = np.full(shape[0], -1, np.int32)
    slots[rows] = np.arange(len(rows))
    counts, entries = np.zeros((len(rows), targets.max() + 1), np.float32), 0
    with locate(path).open() as stream:
        header_lines, expected = _read_header(stream, path, shape)
        for block in _blocks(stream):
            added, is_sound = _add_entries(np.frombuffer(block, np.uint8), slots, targets.astype(np.int32), counts)
            entries += added
            if not is_sound:
                raise InputError(
                    f"{path}, line {header_lines + entries + 1}: is not a row, a column and a count of reads within "
                    f"a matrix of {shape[0]:,} by {shape[1]:,}."
                )
    if entries != expected:
        raise InputError(f"{path}: has {entries:,} entries, where its header says {expected:,}. Download it again.")
    return counts


def _read_header(stream: BufferedReader, path: Path, shape: tuple[int, int]) -> tuple[int, int]:
    """Return the numbers of lines in the header, and of the entries that it announces."""
    if stream.readline(100).lower().split() != b"%%matrixmarket matrix coordinate integer general".split():
        raise InputError(f"{path}: does not start as recount3's matrices do, with %%MatrixMarket matrix coordinate.")
    lines = 2
    while (line := stream.readline()).startswith(b"%"):
        lines += 1
    sizes = [int(word) for word in line.split() if word.isdigit()]
    if len(sizes) != 3 or tuple(sizes[:2]) != shape:
        raise InputError(
            f"{path}, line {lines}: does not announce the {shape[0]:,} junctions of the RR file and the {shape[1]:,} "
            "runs of the ID file. The three files must be whole, and of one project."
        )
    return lines, sizes[2]


def _blocks(stream: BufferedReader) -> Iterator[bytes]:
    """Yield blocks of whole lines. The next one is unpacked while the caller parses this one."""

    def read() -> bytes:
        block = stream.read(_BLOCK_BYTES) + stream.readline()
        return block + b"\n" if block and not block.endswith(b"\n") else block

    with ThreadPoolExecutor(1) as unpacker:
        coming = unpacker.submit(read)
        while block := coming.result():
            coming = unpacker.submit(read)
            yield block


@compiled()
def _add_entries(text: np.ndarray, slots: np.ndarray, targets: np.ndarray, counts: np.ndarray) -> tuple[int, bool]:
    """Add each line's count to its cell. Return the number of entries before any faulty line, and whether none is.

    The text must end in a line feed, which is what stops the loop over a number's digits.
    """
    entries = fields = row = column = reads = 0
    at = np.uint64(0)
    while at < len(text):
        if _ZERO <= text[at] <= _NINE:
            first, number = at, 0
            while _ZERO <= text[at] <= _NINE:
                number = 10 * number + (text[at] - _ZERO)
                at += _ONE
            if at - first > _MOST_DIGITS:
                return entries, False
            row, column, reads = column, reads, number
            fields += 1
        if text[at] > _SPACE:
            return entries, False
        if text[at] == _NEWLINE and fields:
            if not (fields == 3 and 1 <= row <= len(slots) and 1 <= column <= len(targets)):
                return entries, False
            slot, target = slots[row - 1], targets[column - 1]
            if slot >= 0:
                counts[slot, target] += reads
            entries, fields = entries + 1, 0
        at += _ONE
    return entries, True
