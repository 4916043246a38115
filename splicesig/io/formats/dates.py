"""Parsing text as calendar dates. The order of day and month has to be proved by the dates themselves."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Literal

import numpy as np
import pandas as pd
from dateutil import parser

from splicesig.errors import InputError
from splicesig.io.formats.numbers import is_missing

Order = Literal["day first", "month first"]

_CLOCK = re.compile(r"[ T]+\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?( ?(Z|UTC|[-+]\d\d(:?\d\d)?))?$", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})(?:\W+|年)(\d\d?)(?:\W+|月)(\d\d?)[.日]?|([12]\d{3})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)\W+(\d\d?)\W+(\d{4}|\d\d)\.?")
_SERIAL = re.compile(r"[1-6]\d{4}(\.\d+)?")
_SERIAL_ZERO = date(1899, 12, 30).toordinal()
_CENTURY_TURNS = 69
"""As POSIX has it, 69 is 1969 and 68 is 2068."""
_FIX = "Write the dates as 2011-08-15."


def _day(text: str, order: Order | None) -> int | None:
    """Return the date's ordinal, or None if the text is no whole date."""
    text = _CLOCK.sub("", text)
    with suppress(ValueError, OverflowError):
        if parts := _YEAR_FIRST.fullmatch(text):
            year, month, day = map(int, filter(None, parts.groups()))
        elif parts := _YEAR_LAST.fullmatch(text):
            day, month, year = map(int, parts.groups())
            day, month = (month, day) if order == "month first" else (day, month)
            year += 0 if len(parts[3]) == 4 else 1900 if year >= _CENTURY_TURNS else 2000
        elif _SERIAL.fullmatch(text):
            return _SERIAL_ZERO + int(float(text))
        else:
            # The parser fills in what is lacking, so a partial date differs between two defaults.
            one, other = (parser.parse(text, default=datetime(2000 + n, n, n), ignoretz=True) for n in (1, 3))
            return one.toordinal() if one == other and re.search("[A-Za-z]{3}", text) else None
        return date(year, month, day).toordinal()
    return None


def is_date(text: str) -> bool:
    """Tell whether a cell is written as a date, and not as a number."""
    return not re.fullmatch(r"[\d.]{1,7}", text) and bool(_day(text, "day first") or _day(text, "month first"))


def _proved_order(column: pd.Series, place: str) -> Order | None:
    """Return the order that a day above 12 shows, if the column has one."""
    texts = [_CLOCK.sub("", text) for text in column[~is_missing(column)].unique()]
    year_last = [parts for text in texts if (parts := _YEAR_LAST.fullmatch(text))]
    proofs: dict[Order, str] = {}
    for parts in year_last:
        if (int(parts[1]) > 12) != (int(parts[2]) > 12):
            proofs.setdefault("day first" if int(parts[1]) > 12 else "month first", parts[0])
    where = f"{place}, column '{column.name}'"
    if len(proofs) > 1:
        raise InputError(
            f"{where}: '{proofs['day first']}' has the day first, and '{proofs['month first']}' the month. {_FIX}"
        )
    converted = [parts for text in texts if (parts := _YEAR_FIRST.fullmatch(text))]
    left_as_text = year_last and all(max(int(parts[1]), int(parts[2])) > 12 for parts in year_last)
    if left_as_text and len(converted) > 2 and all(int(parts[3] or parts[6]) <= 12 for parts in converted):
        raise InputError(
            f"{where}: a spreadsheet seems to have swapped day and month where it could, as in '{converted[0][0]}', "
            f"and left the rest as text, as in '{year_last[0][0]}'. Go back to the original. {_FIX}"
        )
    return next(iter(proofs), None)


def to_days(cells: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Return dates as day numbers, NaN where a cell is None.

    `cells` are some rows and columns of `table`, all of whose rows may prove the order of day and month.
    """
    place = table.attrs["place"]
    orders = {name: _proved_order(table[name], place) for name in cells.columns}
    proved = set(filter(None, orders.values()))
    shared = proved.pop() if len(proved) == 1 else None
    days = {}
    for name, order in orders.items():
        order, days[name] = order or shared, np.full(len(cells), np.nan)
        for at, (line, text) in enumerate(cells[name].items()):
            if text is None:
                continue
            where = f"{place}, line {line}, column '{name}': '{text:.60}'"
            if order is None and _day(text, "day first") != _day(text, "month first"):
                raise InputError(f"{where} is ambiguous, since no date shows whether day or month is first. {_FIX}")
            if (day := _day(text, order)) is None:
                raise InputError(f"{where} is not a date with day, month and year, which `start` needs. {_FIX}")
            days[name][at] = day
    return pd.DataFrame(days, index=cells.index)
