"""Numbers, intervals and p-values as text. The terminal, the UI, figures, the report and verdicts all use these."""

from math import isnan
from typing import Any

MISSING = "\N{EN DASH}"
_MINUS = "\N{MINUS SIGN}"
_MOST_DIGITS = 8


def _is_missing(value: Any) -> bool:
    """None, NaN and pandas' NA are told without importing pandas, which would slow a quick command."""
    try:
        return isnan(value)
    except TypeError:
        return True


def number(value: Any, digits: int = 2) -> str:
    """Format a number with so many decimals, or give a dash if it is missing."""
    if _is_missing(value):
        return MISSING
    if abs(value) >= 1e4 and digits:
        return f"{value:.1e}".replace("-", _MINUS)
    return f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", _MINUS)  # Adding 0.0 turns -0.0 into 0.0.


def significant(value: float, digits: int = 4) -> str:
    """Format a number with so many significant digits, or in full if it has more before its point."""
    if _is_missing(value):
        return MISSING
    text = f"{value + 0.0:.{digits}g}" if abs(value) < 10**digits - 0.5 else f"{value:,.0f}"
    return text.replace("-", _MINUS)


def interval(value: Any, low: Any, high: Any, digits: int = 2, label: str = "", between: str = " to ") -> str:
    """Format an estimate for a table, as in "1.52 (1.30 to 1.78)". One without an interval stands alone."""
    if any(map(_is_missing, (value, low, high))):
        return number(value, digits)
    # A ratio per day or per dollar would otherwise read "1.00 (1.00 to 1.00)".
    while low < high and number(low, digits) == number(high, digits) and digits < _MOST_DIGITS:
        digits += 1
    return f"{number(value, digits)} ({label}{number(low, digits)}{between}{number(high, digits)})"


def with_ci(value: Any, low: Any, high: Any) -> str:
    """Format an estimate for a sentence, as in "1.52 (95% CI 1.30 to 1.78)"."""
    return interval(value, low, high, label="95% CI ")


def narrow_interval(value: Any, low: Any, high: Any) -> str | None:
    """Format an estimate for a terminal's 80 columns, as in "1.52 (1.30-1.78)", or return None if it is missing."""
    return None if _is_missing(value) else interval(value, low, high, between="-")


def p_number(p: Any) -> str:
    """Format a p-value for a table, in which a small one keeps its order of magnitude."""
    if _is_missing(p):
        return MISSING
    if p < 1e-99:
        return "< 1e-99"
    if p < 0.001:
        return f"{p:.1e}".replace("e-0", "e-")
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_text(p: Any) -> str:
    """Format a p-value with its letter, as in "p = 0.012"."""
    return f"p {p_number(p)}" if not _is_missing(p) and p < 1e-99 else f"p = {p_number(p)}"


def p_rounded(p: float) -> str:
    """Format a p-value for a verdict, which goes no further than "p < 0.001"."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
