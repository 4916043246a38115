"""Splitting a column's name or a cell into words, however they are joined."""

import re
import unicodedata

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+|[^\W\dA-Za-z_]+")


def words(text: str) -> list[str]:
    """Return a text's words in lower case: `OS_5yrStatus` gives os, 5, yr and status."""
    return [word.casefold() for word in _WORD.findall(unicodedata.normalize("NFKC", text))]


def phrase(text: str) -> str:
    """Return the words of a text, between single spaces."""
    return " ".join(words(text))
