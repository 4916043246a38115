"""Decisions about what a file means, each with its grounds.

A reading that drops, merges or transforms data is stated by a setting, or proven by the format, by reference data or
by the values. Otherwise the reader raises an InputError that shows the choice.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import pandas as pd


class Reading(NamedTuple):
    about: str
    """What was decided, such as the scale."""
    reading: str
    grounds: Literal["stated", "proven", "inferred"]
    evidence: str
    """The setting that states it, or what shows it."""


def readings_table(readings: Iterable[Reading]) -> pd.DataFrame:
    """Rows of `readings`."""
    return pd.DataFrame(list(readings), columns=list(Reading._fields))
