"""Parsing text as numbers: the spellings of a missing value, decimal commas and thousands separators."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from splicesig.errors import InputError

_MISSING = (
    r"(?i)^(|na|n/a|n\.a\.?|<na>|-?nan|null|missing|unknown|unk|undetermined|no ct"
    r"|not (available|applicable|reported|evaluated)"
    r"|\.|\?|'?[-\x{2013}\x{2014}]+|#(n/a|nv|div/0!|value!|num!|null!|ref!)"
    r"|\[(not [a-z ]+|unknown|discrepancy|pending|completed)\])$"
)
_USUALLY_MISSING = ["", "NA", "null", "nan", "NaN"]
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d*)?$"
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_POINT = r"^[-+]?([\d,]*\.\d+([eE][-+]?\d+)?|\d+(,\d{3}){2,})$"


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _as_text(column: pd.Series) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.array(column, pa.string(), from_pandas=True).fill_null(""))


def is_missing(column: pd.Series) -> np.ndarray:
    """Tell which cells say that there is no value: NA, `[Not Available]`, `'--`, `#N/A` and the like."""
    return _matches(_as_text(column), _MISSING)


def _tidy(text: pa.Array) -> pa.Array:
    text = pc.replace_substring_regex(pc.utf8_trim_whitespace(text), "[\N{MINUS SIGN}\N{EN DASH}]", "-")
    return pc.replace_substring_regex(text, r"\b[ '\x{a0}\x{202f}\x{2019}](\d{3})\b", r"\1")


def is_number(column: pd.Series) -> np.ndarray:
    """Tell which cells are numbers in any notation."""
    return _matches(_tidy(_as_text(column)), r"^[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?%?$")


class Notation:
    """How one column or matrix writes numbers, learned as its parts are parsed."""

    def __init__(self) -> None:
        self._decimal_mark: str | None = None

    def parse(self, text: pa.Array, place: Callable[[int], str]) -> np.ndarray:
        """Parse cells as float64, with NaN for missing. `place` names the cell at a position, for a message."""
        values = None if self._decimal_mark == "," else _parse_plain(text)
        if values is None:
            values = self._parse_any(_tidy(text), place)
        elif self._decimal_mark is None and pc.match_substring(text, ".").true_count:
            # Plain numbers hold no comma, so one that proves the point is enough.
            proved = (_matches(text[:1000], _POINT) & ~_matches(text[:1000], _EITHER)).any()
            self._decimal_mark = "." if proved else _decimal_mark(text, place)
        if np.isinf(values).any():
            at = int(np.isinf(values).argmax())
            raise InputError(f"{place(at)}: '{text[at]}' is not a finite number. Write NA if it is missing.")
        return values

    def parse_rows(self, rows: Sequence[str], separator: str, place: Callable[[int], str]) -> np.ndarray:
        """Parse all the cells of these rows as `parse` does, one row after another."""
        text = separator.join([*rows, ""])
        is_settled = self._decimal_mark == "." or (self._decimal_mark is None and "." not in text)
        if is_settled and (values := _parse_plain_cells(text, separator)) is not None:
            return values
        return self.parse(pc.split_pattern(pa.array(rows, pa.string()), separator).flatten(), place)

    def _parse_any(self, given: pa.Array, place: Callable[[int], str]) -> np.ndarray:
        text = pc.if_else(_matches(given, _MISSING), None, given)
        per_cent = pc.ends_with(text, "%").fill_null(False).to_numpy(zero_copy_only=False)
        if per_cent.any():
            text = pc.replace_substring_regex(text, r"(\d)\s?%$", r"\1")
        self._decimal_mark = self._decimal_mark or _decimal_mark(text, place)
        mark, other = (",", ".") if self._decimal_mark == "," else (".", ",")
        mixed = _matches(text, rf"\{other}")
        if mixed.any():
            mixed &= ~_matches(text, _GROUPED.format(other, mark))
        text = pc.replace_substring(pc.replace_substring(text, other, ""), mark, ".")
        wrong = ~_matches(text, _NUMBER) & text.is_valid().to_numpy(zero_copy_only=False)
        if (wrong | mixed).any():
            at = int((wrong | mixed).argmax())
            cause = "is not a number. Write NA if it is missing"
            if not wrong[at]:
                cause = f"does not fit the other numbers, whose decimal mark is '{mark}'. Use one notation"
            raise InputError(f"{place(at)}: '{given[at].as_py():.60}' {cause}.")
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False) / np.where(per_cent, 100, 1)


def _parse_plain(text: pa.Array) -> np.ndarray | None:
    """Parse numbers quickly if they are as programs write them, and else return None."""
    try:
        numbers = pc.if_else(pc.is_in(text, pa.array(_USUALLY_MISSING)), None, text).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False, writable=True)


def _parse_plain_cells(text: str, separator: str) -> np.ndarray | None:
    """Parse cells in the quickest way, as one Arrow column on all cores.

    Return None unless all are plain and finite.
    """
    if not text.isascii() or any(space in text for space in " \t\r\n" if space != separator):
        return None
    # In Arrow's own memory, since its threads may hold on to it while Python exits.
    lines = pa.scalar(text.replace(separator, "\n"), pa.large_string()).as_buffer()
    try:
        table = csv.read_csv(
            lines,
            csv.ReadOptions(column_names=["value"], block_size=1 << 18),
            csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types={"value": pa.float64()}, null_values=_USUALLY_MISSING),
        )
    except pa.ArrowException:
        return None
    values = table["value"].to_numpy()
    return None if np.isinf(values).any() else values


def _decimal_mark(text: pa.Array, place: Callable[[int], str]) -> str | None:
    """Return the mark that these numbers prove, or None if they have none. 1,234 alone proves nothing."""
    either = _matches(text, _EITHER)
    proving = text.filter(~either)
    points = _matches(proving, _POINT).sum()
    commas = _matches(proving, r"^[-+]?([\d.]*,\d+([eE][-+]?\d+)?|\d+(\.\d{3}){2,})$")
    commas &= ~_matches(proving, r",.*,")
    if points or commas.any():
        return "," if commas.sum() > points else "."
    if not either.any():
        return None
    # 1.234 is a plain number, unless it stands among whole numbers that stop short of a thousand.
    doubtful = either & _matches(text, ",")
    if not doubtful.any() and _matches(text, r"^-?\d{3}$").any() and not _matches(text, r"^-?\d{4,}$").any():
        doubtful = either
    if doubtful.any():
        at = int(doubtful.argmax())
        raise InputError(
            f"{place(at)}: '{text[at]}' could have a decimal mark or a thousands separator. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    return "."


def to_numbers(column: pd.Series, place: object) -> np.ndarray:
    """Parse a column of `read_table` as float64, NaN where missing. `place` is its file, for messages."""
    return Notation().parse(_as_text(column), lambda at: f"{place}, line {column.index[at]}, column '{column.name}'")
