"""Keeping a spreadsheet from running users' text as a formula."""

import re

# A spreadsheet runs a field that starts like a formula. A lone sign (a strand) or a number is harmless.
_FORMULA = re.compile(r"(?![-+]?[\d.]*$)\s*[-+=@]")


def never_a_formula(value: object) -> object:
    """Return the value, with a leading apostrophe if it is text that a spreadsheet would run."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
