"""The data frames and matrices in an R file, as columns of numbers or of text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from rdata.parser import CharFlags, RObject, RObjectType

from splicesig.errors import InputError
from splicesig.files.parts import chosen_parts
from splicesig.files.r_objects import attributes, parse_r, tagged
from splicesig.files.source import Source
from splicesig.files.text import find_encoding

_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
_ASCII = CharFlags.ASCII.value
_SECONDS = {b"Date": 86_400, b"POSIXct": 1}
_EXTRACTORS = {
    "ExpressionSet": ("Biobase::exprs(x)", "Biobase::pData(x)"),
    "SummarizedExperiment": ("SummarizedExperiment::assay(x)", "as.data.frame(SummarizedExperiment::colData(x))"),
}


@dataclass(frozen=True)
class Frame:
    """A data frame or matrix. Its row names, unless they only count the rows, are a first column without a name."""

    names: list[str]
    columns: list[np.ndarray]
    """Float64 with NaN, or else strings, where a missing value is empty."""


def as_text(column: np.ndarray) -> list[str]:
    """A column's cells, with whole numbers written as they are shown."""
    if column.dtype == object:
        return column.tolist()
    return pa.array(column, from_pandas=True).cast(pa.string()).fill_null("").to_pylist()


def _strings(items: Sequence[RObject]) -> np.ndarray:
    """R marks a string as UTF-8 or Latin-1, or else leaves it in the encoding of whatever file it came from."""
    marks = CharFlags.UTF8.value | CharFlags.LATIN1.value
    unmarked = b"\n".join(item.value for item in items if item.value and not item.info.gp & (marks | _ASCII))
    encodings = {CharFlags.UTF8.value: "utf-8", CharFlags.LATIN1.value: "cp1252"}
    encodings[0] = find_encoding([unmarked]) if unmarked else "ascii"
    texts = [(item.value or b"").decode(encodings[item.info.gp & marks], "replace").strip() for item in items]
    return np.array(texts, dtype=object)


def _classes(item: RObject) -> list[bytes]:
    found = attributes(item).get(b"class")
    return [name.value for name in found.value] if found else []


def _vector(item: RObject) -> np.ndarray:
    if item.info.type is RObjectType.STR:
        return _strings(item.value)
    values = item.value if type(item.value) is np.ndarray else item.value.astype(float).filled(np.nan)
    values, classes = values.astype(float, copy=False), _classes(item)
    if item.info.type is RObjectType.LGL:
        return np.array(["FALSE", "TRUE", ""], dtype=object)[np.nan_to_num(values, nan=2).astype(int)]
    if b"factor" in classes:
        return np.append("", _strings(attributes(item)[b"levels"].value))[np.nan_to_num(values).astype(int)]
    if b"integer64" in classes:
        return np.where((whole := values.view(np.int64)) == np.iinfo(np.int64).min, np.nan, whole)
    if seconds := next((_SECONDS[name] for name in classes if name in _SECONDS), None):
        # Without a zone of its own, a time is shown in UTC, so that it does not depend on who reads it.
        zone = attributes(item).get(b"tzone")
        times = pd.to_datetime(values * seconds, unit="s", errors="coerce", utc=True)
        times = times.tz_convert((zone and _strings(zone.value)[0]) or "UTC").strftime("%Y-%m-%d %H:%M:%S")
        return np.array([time.removesuffix(" 00:00:00") for time in times.fillna("")], dtype=object)
    return values


def _names(item: RObject | None, count: int) -> list[str]:
    return as_text(_vector(item)) if item and item.info.type in _VECTORS else [""] * count


def _matrix(item: RObject) -> Frame:
    about = attributes(item)
    height, width = map(int, about[b"dim"].value)
    rows, columns = about[b"dimnames"].value if b"dimnames" in about else (None, None)
    values = list(_vector(item).reshape(width, height)) if height else []
    names = _names(columns, len(values))
    if any(row_names := _names(rows, height if values else 0)):
        return Frame(["", *names], [np.array(row_names, dtype=object), *values])
    return Frame(names, values)


def _is_matrix(item: RObject) -> bool:
    return item.info.type in _VECTORS and (dim := attributes(item).get(b"dim")) is not None and len(dim.value) == 2


def _data_frame(item: RObject) -> Frame:
    about = attributes(item)
    names, columns = [], []
    for name, column in zip(_names(about.get(b"names"), len(item.value)), item.value, strict=True):
        if _is_matrix(column):  # Such as Surv() or scale() gives.
            inner = _matrix(column)
            width = int(attributes(column)[b"dim"].value[1])
            names += [name] if width == 1 else [f"{name}.{each}" for each in inner.names[-width:]]
            columns += inner.columns[-width:]
        elif column.info.type in _VECTORS:
            names.append(name)
            columns.append(_vector(column))
        elif column.info.type is RObjectType.VEC and not _classes(column):
            # TCGAbiolinks has lists for columns. A cell that is one value is that value.
            cells = (as_text(_vector(cell)) if cell.info.type in _VECTORS else [] for cell in column.value)
            names.append(name)
            columns.append(np.array([";".join(cell) for cell in cells], dtype=object))
    rows = _vector(about[b"row.names"])
    counted = rows.dtype != object and (np.isnan(rows[:1]).all() or (rows == np.arange(len(rows)) + 1).all())
    if not counted:
        names, columns = ["", *names], [np.array(as_text(rows), dtype=object), *columns]
    if len(set(map(len, columns))) > 1:
        raise ValueError("its columns differ in length")
    return Frame(names, columns)


def _walk(item: RObject, steps: tuple[str, ...]) -> Iterator[tuple[str, Frame | str]]:
    """Each table under its name, and the class of each S4 object. An entry without a name has its number."""
    if item.info.type is RObjectType.S4:
        yield "/".join(steps), _classes(item)[0].decode()
    elif _is_matrix(item):
        yield "/".join(steps), _matrix(item)
    elif item.info.type is RObjectType.VEC and b"data.frame" in _classes(item):
        yield "/".join(steps), _data_frame(item)
    elif item.info.type is RObjectType.VEC:
        names = _names(attributes(item).get(b"names"), len(item.value))
        repeats = pd.Index(names).duplicated(keep=False)
        for at, (name, entry) in enumerate(zip(names, item.value, strict=True)):
            yield from _walk(entry, (*steps, name if name.strip("./") and not repeats[at] else str(at + 1)))


@lru_cache(maxsize=1)
def _contents(source: Source, stamp: tuple[int, ...]) -> dict[str, Frame | str]:
    """Cached, because each cohort of a study may be a part of one file."""
    parsed = parse_r(source)
    try:
        if parsed.info.type is not RObjectType.LIST:
            return dict(_walk(parsed, ()))
        return dict(each for name, item in tagged(parsed) for each in _walk(item, tuple(_strings([name]))))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{source.path}: holds a damaged R object ({error}). Save it again.") from error


def _s4_error(place: Path, name: str) -> InputError:
    values, samples = next((lines for kind, lines in _EXTRACTORS.items() if kind in name), ("as.matrix(x)", ""))
    lines = f'saveRDS({values}, "matrix.rds")' + (f'; saveRDS({samples}, "clinical.rds")' if samples else "")
    return InputError(f"{place}: is an R object of class {name}, not a table. With it as x in R, run: {lines}")


def read_frames(source: Source) -> dict[str, Frame]:
    """The table that a path names, or else every table in the file or list, by its shortest name."""
    contents = chosen_parts(source.path, source.part, _contents(source.whole(), source.stamp))
    if frames := {name: each for name, each in contents.items() if isinstance(each, Frame)}:
        return frames
    for name, kind in contents.items():
        raise _s4_error(source.path / name, str(kind))
    raise InputError(f"{source.path}: holds no data frame or matrix.")
