"""A file of numbers as it is laid out, before anyone knows which side holds the samples."""

from dataclasses import dataclass, field

import numpy as np

from splicesig.errors import InputError
from splicesig.io.formats.header import trim
from splicesig.io.formats.matrices.layout import Layout

MAX_SIDE = 10_000_000
MAX_VALUES = 2_500_000_000
BLOCK_CELLS = 1 << 18


def check_size(place: object, rows: int, columns: int) -> None:
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_VALUES:
        raise InputError(
            f"{place}: is larger than the limit of {MAX_SIDE:,} rows or columns and {MAX_VALUES:,} values."
        )


@dataclass
class Grid:
    place: str
    columns: list[str]
    rows: list[str] = field(default_factory=list)
    skipped: int = 0
    """The number of clinical rows that were skipped in a SpliceSeq download."""
    described: list[str] = field(default_factory=list)
    """The columns before and after the values, which name or describe the rows."""
    passed_over: list[str] = field(default_factory=list)
    """Those of `described` that hold numbers, but stand in front of a column of text."""
    labels: dict[str, list[str]] = field(default_factory=dict)
    """Each row's text in the columns that the layout keeps."""
    other_names: dict[str, list[str]] = field(default_factory=dict)
    """Where several columns could name the rows, each row's text in each of them."""
    is_numbered: bool = False
    """Whether the rows have no names, and are counted."""
    _buffer: bytearray = field(default_factory=bytearray, init=False, repr=False)
    """The values' bytes, which grow in place, so that a matrix of unknown length is never in memory twice."""

    @classmethod
    def laid_out(cls, place: str, layout: Layout) -> "Grid":
        """Return a grid that has its columns, and as yet no rows."""
        described = layout.header[: layout.leading] + layout.header[len(layout.header) - layout.trailing :]
        return cls(
            place, layout.columns, described=described, passed_over=layout.passed_over, is_numbered=layout.is_numbered
        )

    def add_row(self, name: str, labels: list[str], layout: Layout) -> None:
        """Name a row, whose values follow."""
        self.rows.append(f"{name} {len(self.rows) + 1}" if self.is_numbered else name)
        for column, at in layout.other_names.items():
            self.other_names.setdefault(column, []).append(trim(labels[at]))
        for column, at in layout.kept.items():
            self.labels.setdefault(column, []).append(labels[at])

    def add(self, values: np.ndarray) -> None:
        """Append the values of the rows that were named last."""
        check_size(self.place, len(self.rows), len(self.columns))
        with np.errstate(over="ignore"):
            values = np.ascontiguousarray(values, np.float32)
        if np.isinf(values).any():
            raise InputError(f"{self.place}: holds a value that is infinite or too large. Write NA for it.")
        self._buffer += values.reshape(-1).data

    @property
    def values(self) -> np.ndarray:
        """Return the values as float32, rows by columns, without a copy."""
        return np.frombuffer(self._buffer, np.float32).reshape(len(self.rows), len(self.columns))
