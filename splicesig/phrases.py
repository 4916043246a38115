"""Counts and lists, as a sentence gives them."""

from collections.abc import Iterable


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    words = list(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)
