"""Reading Affymetrix CDF files, text and binary: which cells are the perfect-match probes of each probe set."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some
from splicesig.io.expression.cel import cell_positions
from splicesig.io.formats.binary import Damaged, Fields, content_of

_CELL = np.dtype([("atom", "<i4"), ("x", "<u2"), ("y", "<u2"), ("index", "<i4"), ("bases", "S2")])
"""A cell as a binary file holds it. The bases are the probe's and the target's."""
_COMPLEMENTARY = [b"AT", b"TA", b"CG", b"GC"]

Blocks = list[tuple[bytes, np.ndarray]]
"""The name and cells of each block of the units that measure expression."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A chip's probe sets."""

    path: Path
    chip: str
    """The chip's name. It is empty for a binary file, which does not say."""
    columns: int
    rows: int
    sets: np.ndarray
    """The names of the probe sets."""
    sizes: np.ndarray
    """The number of perfect-match probes in each set."""
    cells: np.ndarray
    """Where those probes stand among a scan's intensities, set after set."""


def read_cdf(path: Path) -> Layout:
    """Read a chip's layout. The format is told by the content, which may be packed or in an archive."""
    with content_of(path) as content:
        if content.startswith(b"\x43\0\0\0\x01\0\0\0"):
            chip, columns, rows, blocks = _binary(content)
        elif re.match(rb"(\xef\xbb\xbf)?\s*\[CDF\]", content):
            chip, columns, rows, blocks = _text(content)
        else:
            raise InputError(
                f"{path}: is not a CDF in the text format or version 1 of the binary one. "
                "R's cdf packages, and PGF and CLF files, cannot stand in for it."
            )
        cells = np.frombuffer(b"".join(cells.tobytes() for _, cells in blocks), _CELL)
        matches = np.isin(np.frombuffer(cells["bases"].tobytes().upper(), "S2"), _COMPLEMENTARY)
        if not matches.any():
            raise InputError(f"{path}: has no probe sets that measure expression. Is it that of a genotyping chip?")
        owners = np.repeat(np.arange(len(blocks)), [len(cells) for _, cells in blocks])
        kept, sizes = np.unique(owners[matches], return_counts=True)
        names = pd.Index([blocks[at][0].decode("latin-1").strip() for at in kept], dtype=object)
        if names.has_duplicates:
            raise InputError(f"{path}: several probe sets are named {some(names[names.duplicated()].unique())}.")
        positions = cell_positions(cells["x"][matches], cells["y"][matches], columns, rows)
    return Layout(path, chip, columns, rows, names.to_numpy(), sizes, positions)


def _binary(content: bytes) -> tuple[str, int, int, Blocks]:
    fields, blocks = Fields(content, "<"), Blocks()
    _magic, _version, columns, rows, units, controls = fields.numbers("IIHHII")
    fields.string()
    names = fields.array("S64", units)
    fields.array("<u4", controls)
    for unit, start in zip(names, fields.array("<u4", units).tolist(), strict=True):
        fields.at = start
        kind, count = fields.numbers("H5xI9x")
        for _ in range(count if kind == 1 else 0):
            size, name = fields.numbers("4xI10x64s")
            blocks.append(((unit if count == 1 else name).partition(b"\0")[0], fields.array(_CELL, size)))
    return "", columns, rows, blocks


def _value(section: bytes, key: bytes) -> bytes:
    if not (found := re.search(rb"\n%b=([^\r\n]*)" % key, section)):
        raise Damaged(f"a section lacks {key.decode()}")
    return found[1]


def _text(content: bytes) -> tuple[str, int, int, Blocks]:
    chip, blocks, units, due, is_expression = b"", Blocks(), 0, 0, False
    try:
        for section in content.split(b"\n["):
            title = section[: section.find(b"]")]
            if title == b"Chip":
                chip = section
            elif title.startswith(b"Unit") and b"_Block" not in title:
                units, due = units + 1, due + int(_value(section, b"NumberBlocks"))
                is_expression = int(_value(section, b"UnitType")) == 3
            elif title.startswith(b"Unit"):
                due -= 1
                if is_expression:
                    blocks.append((_value(section, b"Name"), _text_cells(section)))
        columns, rows, promised = (int(_value(chip, key)) for key in (b"Cols", b"Rows", b"NumberOfUnits"))
    except (ValueError, IndexError, OverflowError):
        raise Damaged(f"the section {title.decode('latin-1')[:40]} cannot be read") from None
    if units < promised or due > 0:
        complete = units - 1 if due > 0 else units
        raise Damaged(f"it holds only {complete:,} of its {promised:,} units in full")
    return _value(chip, b"Name").decode("latin-1").strip(), columns, rows, blocks


def _text_cells(block: bytes) -> np.ndarray:
    header = _value(block, b"CellHeader").split(b"\t")
    x, y, probe, target = map(header.index, (b"X", b"Y", b"PBASE", b"TBASE"))
    lines = [line.split(b"\t") for line in re.findall(rb"\nCell\d+=([^\r\n]*)", block)]
    if len(lines) != int(_value(block, b"NumCells")):
        raise Damaged(f"{_value(block, b'Name').decode('latin-1')} lacks cells")
    return np.array([(0, int(line[x]), int(line[y]), 0, line[probe] + line[target]) for line in lines], _CELL)
