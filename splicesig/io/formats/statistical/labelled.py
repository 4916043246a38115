"""SPSS, Stata and SAS data sets, read with pyreadstat and shown with their value labels and date formats."""

import io
import re
import warnings
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from splicesig.errors import InputError
from splicesig.io.formats.limits import MAX_TABLE_CELLS, check_table_bytes, check_table_cells
from splicesig.io.formats.numbers import is_missing
from splicesig.io.formats.source import Format, Source
from splicesig.io.formats.statistical.frames import Frame, Part, as_text, text_column, time_column

_READERS: dict[Format, Callable[..., Any]] = {
    "spss": pyreadstat.read_sav,
    "stata": pyreadstat.read_dta,
    "sas": pyreadstat.read_sas7bdat,
    "xport": pyreadstat.read_xport,
}
_DAY = 86_400
_SAS_TIMES = {
    r"(DATETIME|DATEAMPM|MDYAMPM|DTDATE|NLDATM|[BE]8601D[NTXZ]|IS8601D[NTZ])[\d.]*": 1,
    r"(DATE|(DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|(WEEK|WORD)DAT[EX]|MONYY|JULIAN)[\d.]*": _DAY,
    r"(NLDATE|EURDFD[DE]|[BE]8601DA|IS8601DA)[\d.]*": _DAY,
}
_SECONDS: dict[Format, Mapping[str, float]] = {
    "spss": {r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*": 1},
    "stata": {r"%-?t?d.*": _DAY, r"%-?t[cC].*": 0.001},
    "sas": _SAS_TIMES,
    "xport": _SAS_TIMES,
}
"""The display formats that make a number a date, with the length of its unit."""
_CLOCK = re.compile(r"(D?TIME|TIMEAMPM|TOD|HHMM|[BE]8601TM|IS8601TM)[\d.]*")
_STATA_PERIOD = re.compile(r"%-?t([wmqh]).*")
_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}
_SPSS_EPOCH = datetime(1582, 10, 14, tzinfo=UTC)
_STATA_AND_SAS_EPOCH = datetime(1960, 1, 1, tzinfo=UTC)
_XPORT_RECORD = 80


def labelled_parts(source: Source) -> dict[str, Part]:
    """Return a file's one data set, or each of those in a SAS transport file."""
    check_table_bytes(source.path, source.size)
    with source.open_whole() as stream:
        data = stream.read()
    # Stata's value labels come last, and the library does not miss them.
    if data.startswith(b"<stata_dta>") and b"</stata_dta>" not in data[-100:]:
        raise ValueError("its end is missing")
    members = _xport_members(data) if source.format == "xport" else {"": data}
    return {
        name: Part("table", cache(partial(_frame, member, source.format, source.path / name)))
        for name, member in members.items()
    }


def _xport_members(data: bytes) -> dict[str, bytes]:
    """Return each data set as a file of its own, since the library takes a second one for rows of the first."""
    if len(data) % _XPORT_RECORD:
        raise ValueError("its last record is incomplete")
    headers = re.finditer(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD", data)
    starts = [header.start() for header in headers if header.start() % _XPORT_RECORD == 0]
    if len(starts) < 2:
        return {"": data}
    members = {}
    name_length = 32 if b"LIBV8" in data[:_XPORT_RECORD] else 8
    for start, end in pairwise([*starts, len(data)]):
        name_start = start + 2 * _XPORT_RECORD + 8
        name = data[name_start : name_start + name_length].decode("latin-1").strip()
        members[name] = data[: starts[0]] + data[start:end]
    return members


def _read(data: bytes, kind: Format, **options: Any) -> Any:
    read = partial(_READERS[kind], output_format="dict", disable_datetime_conversion=True, **options)
    try:
        with warnings.catch_warnings(action="ignore"):
            try:
                return read(io.BytesIO(data))
            except UnicodeDecodeError:  # Older files do not state their encoding.
                return read(io.BytesIO(data), encoding="WINDOWS-1252")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error


def _frame(data: bytes, kind: Format, place: Path) -> Frame:
    _, about = _read(data, kind, metadataonly=True)
    width = about.number_columns
    if not width:
        raise InputError(f"{place}: holds no variables.")
    check_table_cells(place, (about.number_rows or 0) * width)
    # Not every file declares its rows, so no more are read than it takes to pass the limit.
    limit = 0 if about.number_rows else MAX_TABLE_CELLS // width + 1
    table, about = _read(data, kind, row_limit=limit)
    check_table_cells(place, sum(map(len, table.values())))
    return Frame(list(table), [_column(name, cells, about, kind) for name, cells in table.items()])


def _column(name: str, cells: Any, about: Any, kind: Format) -> np.ndarray:
    storage = about.readstat_variable_types[name]
    labels = about.variable_value_labels.get(name, {})
    if storage == "string":
        return text_column(labels.get(cell, cell).strip() if isinstance(cell, str) else "" for cell in cells)
    # Stata's float, widened, would turn 61.3 into 61.29999923706055.
    values = np.array(cells, dtype=np.float32 if storage == "float" else float)
    display = about.original_variable_types.get(name) or ""
    for pattern, seconds in _SECONDS[kind].items():
        if re.fullmatch(pattern, display):
            epoch = _SPSS_EPOCH if kind == "spss" else _STATA_AND_SAS_EPOCH
            return time_column(values.astype(float) * seconds, epoch)
    if _CLOCK.fullmatch(display):
        return text_column(map(_clock, values.tolist()))
    if period := _STATA_PERIOD.fullmatch(display):
        return text_column(_period(value, period[1]) for value in values.tolist())
    return _with_labels(values, labels) if labels else values


def _clock(seconds: float) -> str:
    if not np.isfinite(seconds):
        return ""
    minutes, second = divmod(int(abs(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{hour:02}:{minute:02}:{second:02}"


def _period(count: float, unit: str) -> str:
    """Return a week, month, quarter or half-year as Stata shows it, such as 2020m2."""
    if not np.isfinite(count):
        return ""
    years, within = divmod(int(count), _PERIODS_A_YEAR[unit])
    return f"{_STATA_AND_SAS_EPOCH.year + years}{unit}{within + 1}"


def _with_labels(values: np.ndarray, labels: Mapping[Any, str]) -> np.ndarray:
    """Return each value's label. A column of 0 and 1 keeps its codes, as in `1:Dead`, since they tell the event."""
    held = set(values[~np.isnan(values)].tolist())
    shown = {code: label.strip() for code, label in labels.items() if code in held and label.strip()}
    if not shown:
        return values
    says_missing = is_missing(pd.Series(list(shown.values()), dtype=object))
    unknown = {code for code, missing in zip(shown, says_missing, strict=True) if missing}
    if held - unknown <= {0, 1}:
        for code in shown.keys() - unknown:
            label = re.sub(rf"^{code:.0f}\s*[:=]\s*", "", shown[code])
            shown[code] = f"{code:.0f}:{label}"
    return text_column(shown.get(code, text) for code, text in zip(values.tolist(), as_text(values), strict=True))
