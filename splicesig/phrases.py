"""Counts and lists, as a sentence gives them."""

from collections.abc import Iterable


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def spelt(count: int, noun: str) -> str:
    """As a journal prints a small count: "two cohorts", but "12 cohorts"."""
    words = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
    return f"{words[count]} {noun}{'' if count == 1 else 's'}" if count < len(words) else counted(count, noun)


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    words = list(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def within(stratifiers: Iterable[str]) -> str:
    """The strata that a figure compares patients in, as in "within batches and levels of histology"."""
    names = list(dict.fromkeys(stratifiers))
    kinds = ["batches"] if "batch" in names else []
    if others := [name for name in names if name != "batch"]:
        kinds.append(f"levels of {listed(others)}")
    return f"within {listed(kinds)}" if kinds else ""


def name_as_text(name: str) -> str:
    """Text with a file's name in it. Python keeps bytes that are not UTF-8 as surrogates; they are read as Latin-1."""
    return name.translate({0xDC00 + byte: byte for byte in range(0x80, 0x100)})
