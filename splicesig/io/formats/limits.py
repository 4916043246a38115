"""The limits on what a file may unpack to, and the refusal of a file that cannot be read at all."""

import os
from pathlib import Path

from splicesig.downloads.paths import advice_on
from splicesig.errors import InputError

MAX_UNPACKED_BYTES = 64 << 30
MAX_LINE_BYTES = 256 << 20
MAX_PACKING_RATIO = 500
"""Real tables shrink less than 100-fold. Gzip does not declare its size, so this is its quick refusal."""

MAX_TABLE_BYTES = 2 << 30
MAX_TABLE_CELLS = 100_000_000
"""The limit for anything held as text: workbooks and every table but a matrix."""


def most_unpacked(file: Path) -> int:
    """Return how many bytes a file on disk may unpack to."""
    return min(MAX_UNPACKED_BYTES, MAX_PACKING_RATIO * max(file.stat().st_size, 1 << 17))


def too_large(path: Path) -> InputError:
    return InputError(
        f"{path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB, "
        f"or {MAX_PACKING_RATIO} times its own size."
    )


def check_file_size(file: Path) -> None:
    if file.stat().st_size > MAX_UNPACKED_BYTES:
        raise InputError(f"{file}: is larger than the limit of {MAX_UNPACKED_BYTES >> 30} GB.")


def check_line_bytes(path: Path, size: int) -> None:
    if size > MAX_LINE_BYTES:
        raise InputError(f"{path}: a line is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")


def check_table_bytes(place: object, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(f"{place}: is larger, unpacked, than the limit of {MAX_TABLE_BYTES >> 30} GB for a table.")


def check_table_cells(place: object, cells: int) -> None:
    if cells > MAX_TABLE_CELLS:
        raise InputError(f"{place}: has more than the limit of {MAX_TABLE_CELLS:,} cells for a table.")


def require_file(path: Path) -> None:
    """Refuse what is missing, unreadable or empty, whatever its size."""
    if not path.is_file():
        fault = "is a folder, not a file" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {fault}. {advice_on(path)}".strip())
    if not os.access(path, os.R_OK):
        raise InputError(f"{path}: no permission to read it.")
    if not path.stat().st_size:
        raise InputError(f"{path}: the file is empty.")
