"""Reading Affymetrix CEL files: text (version 3), binary (version 4) and Calvin (Command Console).

Biopython's reader cannot serve: it lacks Calvin, reads cell by cell in Python, and fills a text file that was cut
short with zeros.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from splicesig.errors import InputError
from splicesig.io.formats.binary import Damaged, Fields, content_of

_BINARY_CELL = np.dtype([("mean", "<f4"), ("sd", "<f4"), ("pixels", "<i2")])
_MOST_BLANK = 0.01
"""A scanner sees some light in every cell, so more zeros than this share are a hole in the file."""


@dataclass(frozen=True, eq=False)
class Scan:
    """One array as the scanner measured it."""

    chip: str
    """The chip's name, such as HG-U133_Plus_2; empty if the file does not say."""
    columns: int
    rows: int
    intensities: np.ndarray
    """The intensity of every cell, masked or not, as float32. That of (x, y) is at `y * columns + x`."""


def read_cel(path: Path) -> Scan:
    """Read one array's scan. The format is told by the content, which may be packed or in an archive."""
    with content_of(path) as content:
        if content.startswith(b"\x40\0\0\0\x04\0\0\0"):
            scan = _binary(content)
        elif content.startswith(b"\x3b\x01"):
            scan = _calvin(content, path)
        elif re.match(rb"(\xef\xbb\xbf)?\s*\[CEL\]", content):
            scan = _text(content)
        else:
            raise InputError(f"{path}: is not a CEL file in the text, binary or Calvin format.")
        values = scan.intensities
        if not 0 < len(values) == scan.columns * scan.rows:
            raise Damaged(f"it has {len(values):,} cells for a chip of {scan.columns} by {scan.rows}")
        if bad := np.count_nonzero(~(np.isfinite(values) & (values >= 0))):
            raise Damaged(f"the intensity is missing or negative in {bad:,} of its cells")
        if (blank := np.count_nonzero(values == 0)) > _MOST_BLANK * len(values):
            raise Damaged(f"{blank:,} of its {len(values):,} cells are blank")
    return scan


def _described(header: bytes) -> tuple[str, int, int]:
    """Return the chip, columns and rows in the header that text and binary files share."""
    columns, rows = (re.search(rb"(?m)^%b=(\d{1,5})\s*$" % key, header) for key in (b"Cols", b"Rows"))
    if not columns or not rows:
        raise Damaged("its header lacks the chip's size")
    chip = re.search(rb"(?i)[\s\x14]([^\s\x14]+)\.1sq\b", header)
    return chip[1].decode("latin-1") if chip else "", int(columns[1]), int(rows[1])


def _text(content: bytes) -> Scan:
    if not (heading := re.search(rb"\[INTENSITY\]\s+NumberCells=\d+\s+CellHeader=[^\r\n]*", content)):
        raise Damaged("it has no intensities")
    chip, columns, rows = _described(content[: heading.start()].replace(b"\r", b"\n"))
    end = content.find(b"[", heading.end())
    types = {"f0": pa.int32(), "f1": pa.int32(), "f2": pa.float32()}
    try:
        cells = csv.read_csv(
            pa.BufferReader(content[heading.end() : end if end > 0 else None].strip()),
            csv.ReadOptions(autogenerate_column_names=True, use_threads=False),
            csv.ParseOptions(delimiter="\t"),
            csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
        )
    except pa.ArrowException:
        raise Damaged("a line of its intensities is incomplete, or holds something other than numbers") from None
    x, y, means = (column.to_numpy() for column in cells.columns)
    if len(means) != columns * rows:
        return Scan(chip, columns, rows, means)
    intensities = np.full(len(means), np.nan, np.float32)
    intensities[cell_positions(x, y, columns, rows)] = means
    return Scan(chip, columns, rows, intensities)


def cell_positions(x: np.ndarray, y: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """Return where these cells stand among a scan's intensities."""
    try:
        return np.ravel_multi_index((y, x), (rows, columns))
    except ValueError:
        raise Damaged(f"a cell lies outside its {columns} by {rows}") from None


def _binary(content: bytes) -> Scan:
    fields = Fields(content, "<")
    *_, count = fields.numbers("5I")
    header, _algorithm, _parameters = (fields.string() for _ in range(3))
    _margin, outliers, masked, _subgrids = fields.numbers("4I")
    cells = fields.array(_BINARY_CELL, count)
    fields.take(4 * (outliers + masked))
    return Scan(*_described(header), cells["mean"].astype(np.float32))


def _wide(text: bytes) -> str:
    return text.decode("utf-16-be", "replace").partition("\0")[0]


def _parameters(fields: Fields) -> dict[str, bytes]:
    """Read Calvin's triples of a name, a value and its type, and return the values by name."""
    triples = ((fields.string(2), fields.string(), fields.string(2)) for _ in range(fields.count()))
    return {_wide(name): value for name, value, _ in triples}


def _calvin(content: bytes, path: Path) -> Scan:
    fields = Fields(content, ">")
    *_, first_group = fields.numbers("BBII")
    kind, _id, _time, _locale = fields.string(), fields.string(), fields.string(2), fields.string(2)
    if kind != b"affymetrix-calvin-intensity":
        raise InputError(f"{path}: is not the CEL file of a one-colour array, but {kind.decode('latin-1')[:60]!r}.")
    about = _parameters(fields)
    columns, rows = (int.from_bytes(about.get(f"affymetrix-cel-{key}", b"")[:4]) for key in ("cols", "rows"))
    fields.at = first_group
    _next_group, fields.at, count = fields.numbers("III")
    sets = {}
    # The sets after the intensities are read only to notice a file that was cut short.
    for _ in range(min(count, 16)):
        start, following = fields.numbers("II")
        name, _ = _wide(fields.string(2)), _parameters(fields)
        width = sum(size for _, (_, size) in ((fields.string(2), fields.numbers("BI")) for _ in range(fields.count())))
        length, fields.at = fields.count(), start
        sets[name], fields.at = (width, fields.take(width * length)), following
    width, data = sets.get("Intensity", (0, memoryview(b"")))
    if width != 4:
        raise Damaged("it has no intensities")
    chip = _wide(about.get("affymetrix-array-type", b""))
    return Scan(chip, columns, rows, np.frombuffer(data, ">f4").astype(np.float32))
