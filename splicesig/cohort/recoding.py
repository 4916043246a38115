"""`recode` and `units`: what the user says of the values in a clinical table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from splicesig.cohort import variables
from splicesig.cohort.follow_up import UNITS_A_YEAR
from splicesig.errors import InputError, some
from splicesig.io.clinical.presets import stated_unit
from splicesig.io.clinical.read import ClinicalTable
from splicesig.readings import Reading
from splicesig.study.clinical import Clinical, Endpoint

OLDEST = 150
"""Most ages are below this in years."""


def recoded(
    clinical: ClinicalTable, given: Clinical, sources: dict[str, str], endpoint: Endpoint | None, notes: list[str]
) -> ClinicalTable:
    """The table with `recode` applied. A variable gets a column of its own in `sources`, as two may share one."""
    rows = clinical.rows
    for name, groups in given.recode.items():
        is_event = name == "event" and endpoint is not None
        column = str(endpoint.event) if is_event and endpoint else sources.get(name) or clinical.column(name)
        target = f"{column}, as {name}" if list(sources.values()).count(column) > 1 and name in sources else column
        rows = rows.assign(**{target: _regrouped(name, rows[column], groups, notes)})
        if name in sources:
            sources[name] = target
    return replace(clinical, rows=rows) if given.recode else clinical


def _regrouped(name: str, cells: pd.Series, groups: Mapping[str, Sequence[str]], notes: list[str]) -> pd.Series:
    """A value is listed as it is written, apart from case and spacing. Stage II also stands for Stage IIB."""
    new = {variables.level_key(old): level for level, olds in groups.items() for old in olds}
    found, used = {}, set()
    for cell in cells.unique():
        spellings = [cell, variables.stage(cell)] if "stage" in name.casefold() else [cell]
        keys = (variables.level_key(each) for each in spellings if each is not None)
        if (key := next((key for key in keys if key in new), None)) is not None:
            found[cell] = new[key]
            used.add(key)
    if unused := [old for olds in groups.values() for old in olds if variables.level_key(old) not in used]:
        notes.append(f"`recode` lists {name} {some(map(repr, unused))}, which the table does not have.")
    return cells.map(lambda cell: found.get(cell, cell))


def in_years(
    table: pd.DataFrame, given: Clinical, sources: Mapping[str, str], used: Sequence[str], place: str
) -> list[Reading]:
    """Converts each variable under `units`, and an age whose column names its unit. Only a `used` age is checked."""
    readings = []
    for name, column in sources.items():
        unit = given.units.get(name) or (stated_unit(column) if name == "age" else None)
        is_number = name in table and pd.api.types.is_float_dtype(table[name])
        if name in given.units and not is_number:
            raise InputError(f"{place}: `units` names {name}, which is not a number here.")
        if is_number and unit and unit != "years":
            table[name] /= UNITS_A_YEAR[unit]
            is_stated = name in given.units
            grounds = ("stated", "units") if is_stated else ("proven", f"the column is named '{column}'")
            readings.append(Reading(name, f"{unit}, turned into years", *grounds))  # type: ignore[arg-type]
        elif is_number and name == "age" and not unit and name in used and table[name].median() > OLDEST:
            raise InputError(
                f"{place}, column '{column}': the median age is {table[name].median():,.0f}, so it is not in years. "
                "Under `clinical`, add `units: {age: days}` or `units: {age: months}`."
            )
    return readings
