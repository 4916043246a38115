"""Users' text in a file that a spreadsheet may open."""

import re

# A spreadsheet runs a field that starts like a formula. A lone sign (a strand) or a number is harmless.
_FORMULA = re.compile(r"(?![-+]?[\d.]*$)\s*[-+=@]")


def never_a_formula(value: object) -> object:
    """Text that would be run gets a leading apostrophe. Anything else is left as it is."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
