"""Typed columns with names: what every R, AnnData, SPSS, Stata and SAS file is turned into."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from splicesig.errors import InputError
from splicesig.io.formats.limits import most_unpacked, too_large
from splicesig.io.formats.matrices.grid import check_size
from splicesig.io.formats.source import Source

Role = Literal["table", "assay", "samples", "features", "extra", "unreadable"]
"""What the format says of a part. A `table` may hold anything, and an `extra` matrix is read only when it is named."""

_FEATURE_ID = "probe"
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Frame:
    """A data frame or matrix. Its row names, unless they only count the rows, are a first column without a name."""

    names: list[str]
    columns: list[np.ndarray]
    """Floats with NaN, or else strings, where a missing value is empty."""


@dataclass(frozen=True)
class Part:
    """A frame in a file. It is loaded on demand, so that a large or faulty part does not stand in another's way."""

    role: Role
    load: Callable[[], Frame]


def text_column(cells: Iterable[str]) -> np.ndarray:
    return np.array(list(cells), dtype=object)


def as_text(column: np.ndarray) -> list[str]:
    """Return a column's cells as text. Whole numbers keep every digit, since they may be identifiers."""
    if column.dtype == object:
        return column.tolist()
    cells = pa.array(column, from_pandas=True).cast(pa.string()).fill_null("").to_pylist()
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN.
        large = np.flatnonzero(np.abs(column) >= 1e9)
    for at in large:
        value = float(column[at])
        if np.isinf(value):
            cells[at] = "Inf" if value > 0 else "-Inf"
        elif value.is_integer() and abs(value) < 1e20:
            cells[at] = f"{value:.0f}"
    return cells


def time_column(seconds: Iterable[float], epoch: datetime = _UNIX_EPOCH, zone: tzinfo = UTC) -> np.ndarray:
    """Return seconds since `epoch` as ISO dates in `zone`, with the time of day unless it is midnight."""

    def written(value: float) -> str:
        try:
            moment = (epoch + timedelta(seconds=value)).astimezone(zone)
        except (ValueError, OverflowError):  # Missing or infinite.
            return ""
        return moment.replace(tzinfo=None).isoformat(" ", "seconds").removesuffix(" 00:00:00")

    return text_column(written(float(value)) for value in seconds)


def with_row_names(names: list[str], frame: Frame) -> Frame:
    if any(len(column) != len(names) for column in frame.columns):
        raise ValueError("its columns differ in length")
    return Frame(["", *frame.names], [text_column(names), *frame.columns])


def with_feature_ids(ids: list[str], frame: Frame) -> Frame:
    """Return an annotation whose first column has the matrix's row names, under a name that a probe map prefers."""
    names = [f"{name}.1" if name.casefold() == _FEATURE_ID else name for name in frame.names]
    return Frame([_FEATURE_ID, *names], with_row_names(ids, frame).columns)


def assay_frame(features: list[str], samples: list[str], columns: list[np.ndarray], place: Path) -> Frame:
    """Return a matrix with features in rows, from one column for each sample."""
    for names, what in ((features, "features"), (samples, "samples")):
        if not any(names):
            raise InputError(f"{place}: its {what} have no names. Name them and save it again.")
    if len(samples) != len(columns):
        raise ValueError("its matrix and its table of samples differ in size")
    return with_row_names(features, Frame(samples, columns))


def dense(source: Source, by_rows: bool, shape: tuple[int, int], arrays: tuple[Any, Any, Any]) -> np.ndarray:
    """Return a compressed sparse matrix with its zeros written out. `arrays` are its values, indices and pointers."""
    from scipy import sparse

    check_size(source.path, *shape)
    if 4 * shape[0] * shape[1] > most_unpacked(source.file):
        raise too_large(source.path)
    matrix = (sparse.csr_array if by_rows else sparse.csc_array)(arrays, shape=shape)
    matrix.check_format()  # Indices are otherwise trusted.
    with np.errstate(invalid="ignore", over="ignore"):
        return matrix.astype(np.float32).toarray(order="C")
