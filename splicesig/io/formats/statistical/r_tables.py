"""R's vectors, matrices and data frames, also those of S4Vectors, as columns of numbers or of text."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, tzinfo
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
from dateutil.tz import tzstr
from rdata.parser import CharFlags, RObject, RObjectType

from splicesig.io.formats.limits import MAX_TABLE_CELLS
from splicesig.io.formats.statistical.frames import Frame, as_text, text_column, time_column, with_row_names
from splicesig.io.formats.statistical.r_objects import attributes, classes
from splicesig.io.formats.text import find_encoding

_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR, RObjectType.CPLX, RObjectType.RAW)
_ASCII = CharFlags.ASCII.value
_DAY = 86_400


def strings(items: Sequence[RObject]) -> np.ndarray:
    """Decode R's strings.

    R marks a string as UTF-8 or Latin-1, or else leaves it in the encoding of whatever file it came from.
    """
    marks = CharFlags.UTF8.value | CharFlags.LATIN1.value
    unmarked = b"\n".join(item.value for item in items if item.value and not item.info.gp & (marks | _ASCII))
    encodings = {CharFlags.UTF8.value: "utf-8", CharFlags.LATIN1.value: "cp1252"}
    encodings[0] = find_encoding([unmarked]) if unmarked else "ascii"
    return text_column((item.value or b"").decode(encodings[item.info.gp & marks], "replace").strip() for item in items)


def _zone(item: RObject) -> tzinfo:
    """Return a time's own zone, or else UTC, so that its date does not depend on who reads it."""
    name = next(iter(texts(attributes(item).get(b"tzone"))), "")
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    with suppress(ValueError):
        return tzstr(name, posix_offset=True) if name else UTC  # A rule such as CST-8.
    return UTC  # As R treats a name that it does not know.


def vector(item: RObject) -> np.ndarray:
    """Return an atomic vector as a frame's column."""
    if item.info.type is RObjectType.STR:
        return strings(item.value)
    if item.info.type is RObjectType.RAW:
        return text_column(f"{byte:02x}" for byte in item.value)
    if item.info.type is RObjectType.CPLX:
        return text_column("" if np.isnan(each) else f"{each.real:.15g}{each.imag:+.15g}i" for each in item.value)
    values = item.value if type(item.value) is np.ndarray else item.value.astype(float).filled(np.nan)
    values = values.astype(float, copy=False)
    kinds = classes(item)
    if item.info.type is RObjectType.LGL:
        return text_column(["FALSE", "TRUE", ""])[np.nan_to_num(values, nan=2).astype(int)]
    if b"factor" in kinds:
        return text_column(["", *texts(attributes(item)[b"levels"])])[np.nan_to_num(values).astype(int)]
    if b"integer64" in kinds:
        whole = values.view(np.int64)
        missing = whole == np.iinfo(np.int64).min
        if (np.abs(whole[~missing]) > 2**53).any():  # A float would lose digits.
            return np.where(missing, "", text_column(map(str, whole)))
        return np.where(missing, np.nan, whole)
    if b"Date" in kinds:
        return time_column(day // 1 * _DAY for day in values.tolist())
    if b"POSIXct" in kinds:
        return time_column(values, zone=_zone(item))
    return values


def texts(item: RObject | None) -> list[str]:
    """Return a vector's cells as text, and none for anything else, such as NULL."""
    return as_text(vector(item)) if item and item.info.type in _VECTORS else []


def entries(item: RObject) -> list[tuple[str, RObject]]:
    """Return the names and entries of a list, or of an S4Vectors SimpleList or DataFrame."""
    if item.info.type is RObjectType.S4:
        item = attributes(item)[b"listData"]
    names = texts(attributes(item).get(b"names")) or [""] * len(item.value)
    return list(zip(names, item.value, strict=True))


def is_matrix(item: RObject) -> bool:
    return item.info.type in _VECTORS and (dim := attributes(item).get(b"dim")) is not None and len(dim.value) == 2


def is_data_frame(item: RObject) -> bool:
    if item.info.type is RObjectType.S4:
        return attributes(item).keys() >= {b"listData", b"nrows"}
    return item.info.type is RObjectType.VEC and b"data.frame" in classes(item)


def matrix_columns(item: RObject) -> tuple[list[str], Frame]:
    """Return a matrix's row names, if it has any, and its columns."""
    about = attributes(item)
    height = int(about[b"dim"].value[0])
    values = list(vector(item).reshape(-1, height)) if height else []
    sides = about[b"dimnames"].value if b"dimnames" in about else []
    if not values or len(sides) != 2:
        return [], Frame([""] * len(values), values)
    return texts(sides[0]), Frame(texts(sides[1]) or [""] * len(values), values)


def matrix(item: RObject) -> Frame:
    rows, frame = matrix_columns(item)
    return with_row_names(rows, frame) if any(rows) else frame


def row_names(table: RObject) -> list[str]:
    """Return a data frame's row names, or none if they only count the rows."""
    about = attributes(table)
    if table.info.type is RObjectType.S4:
        return texts(about.get(b"rownames"))
    rows = vector(about[b"row.names"])
    if rows.dtype != object and (np.isnan(rows[:1]).all() or (rows == np.arange(len(rows)) + 1).all()):
        return []
    return as_text(rows)


def _height(table: RObject) -> int:
    about = attributes(table)
    if table.info.type is RObjectType.S4:
        return int(about[b"nrows"].value[0])
    rows = about[b"row.names"].value
    # R stores the row names 1:n as NA and -n.
    return abs(int(rows[1])) if len(rows) == 2 and rows[0] is np.ma.masked else len(rows)


def _calendar_times(item: RObject) -> np.ndarray:
    """Return a POSIXlt, which is a list of the fields of local times."""
    fields = np.broadcast_arrays(*(vector(field) for field in item.value[:6]))
    second, minute, hour, day, month, year = fields
    with np.errstate(invalid="ignore"):
        months = (year - 70) * 12 + month
        first_days = np.nan_to_num(months).astype(np.int64).astype("datetime64[M]").astype("datetime64[D]")
        days = np.where(np.isnan(months), np.nan, first_days.astype(np.int64) + day - 1)
        return time_column(days * _DAY + hour * 3600 + minute * 60 + second)


def _cell(item: RObject) -> str:
    """Return a list column's cell, as TCGAbiolinks has them: all its values, joined."""
    if item.info.type is RObjectType.VEC:
        return ";".join(filter(None, map(_cell, item.value)))
    return ";".join(texts(item))


def _column(item: RObject, height: int) -> np.ndarray:
    if item.info.type in _VECTORS:
        return vector(item)
    about, kinds = attributes(item), classes(item)
    if b"POSIXlt" in kinds:
        return _calendar_times(item)
    if item.info.type is RObjectType.VEC and len(item.value) == height:
        return text_column(map(_cell, item.value))
    if b"listData" in about:
        return _column(about[b"listData"], height)
    if b"Rle" in kinds and about[b"lengths"].value.sum() == height:
        return np.repeat(vector(about[b"values"]), about[b"lengths"].value)
    if b"partitioning" in about and about[b"unlistData"].info.type in _VECTORS:
        values = texts(about[b"unlistData"])
        ends = attributes(about[b"partitioning"])[b"end"].value
        return text_column(";".join(values[start:end]) for start, end in pairwise([0, *ends]))
    # The column stays in sight, and using it as numbers is refused.
    return text_column([f"<{kinds[0].decode() if kinds else 'object'}>"] * height)


def data_frame_columns(table: RObject) -> Frame:
    """Return a data frame without its row names. A matrix or data frame inside it is spread over columns."""
    height = _height(table)
    if height > MAX_TABLE_CELLS:
        raise ValueError(f"it declares {height:,} rows")
    names, columns = [], []
    for name, item in entries(table):
        is_nested = is_data_frame(item)
        if is_nested:
            inner = data_frame_columns(item)
        elif item.info.type in _VECTORS and b"dim" in attributes(item):
            inner = matrix_columns(item)[1]  # Such as Surv() or scale() gives.
        else:
            inner = Frame([""], [_column(item, height)])
        if len(inner.names) == 1 and not is_nested:
            names.append(name)
        else:
            names += [f"{name}.{each or at}" for at, each in enumerate(inner.names, 1)]
        columns += inner.columns
    if any(len(column) != height for column in columns):
        raise ValueError("its columns differ in length")
    return Frame(names, columns)


def data_frame(table: RObject) -> Frame:
    rows, frame = row_names(table), data_frame_columns(table)
    return with_row_names(rows, frame) if rows else frame
