"""The columns of a clinical table whose values could be an outcome. Which of them is, the user says."""

from collections.abc import Iterator

import pandas as pd

from splicesig.errors import some
from splicesig.io.clinical.read import ClinicalTable
from splicesig.io.formats.dates import is_date
from splicesig.io.formats.numbers import is_missing, is_number

DATES = "start and time, as dates"
_MOST_STATES = 4
"""An event's column has no more values than this: censored, the event, a competing event and unknown."""
_MOST_COLUMNS = 1000
_GEO_OWN = ("characteristics_ch", "relation", "supplementary_file")
"""GEO's raw lines and links, which the columns that are made of them replace."""


def varying_columns(table: ClinicalTable) -> list[str]:
    """Return the columns that tell samples apart. One that is the same for all, as most of GEO's are, is no outcome."""
    varying = table.rows.columns[(table.rows.nunique() > 1).to_numpy()]
    return [name for name in varying if name and name != table.id and not name.startswith(_GEO_OWN)]


def possible_outcomes(table: ClinicalTable) -> Iterator[str]:
    """Yield a line for each part of an endpoint, with the columns that could hold it."""
    durations, dates, events = [], [], []
    for name in table.rows[varying_columns(table)[:_MOST_COLUMNS]].columns.drop_duplicates(keep=False):
        values = table.rows[name][~is_missing(table.rows[name])]
        counts = values.value_counts().sort_index()
        if len(counts) < 2:
            continue
        if len(counts) <= _MOST_STATES:
            states = ", ".join(f"{value:.20}: {count:,}" for value, count in counts.items())
            events.append(f"{name} ({states})")
        elif is_number(values).mean() > 0.9:
            numbers = pd.to_numeric(values, errors="coerce")
            durations.append(f"{name} ({numbers.min():g} to {numbers.max():g})")
        elif all(map(is_date, values[:5])):
            dates.append(name)
    for part, columns in {"time": durations, DATES: dates, "event": events}.items():
        if columns:
            yield f"{part}: {some(columns, 20)}"
