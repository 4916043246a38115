"""Whether cohorts use the same words for a variable. A level that training never saw gets no risk."""

from collections.abc import Iterator, Mapping

import pandas as pd
from pandas.api.types import is_numeric_dtype

from splicesig.errors import some
from splicesig.phrases import counted, listed
from splicesig.population import level_key


def unshared_levels(name: str, cohorts: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    """A note for each cohort with levels of this variable that another lacks. `cohorts` has rows of `samples`."""
    known = {cohort: rows.dropna(subset=name) for cohort, rows in cohorts.items() if rows[name].count()}
    factors = {cohort: rows for cohort, rows in known.items() if not is_numeric_dtype(rows[name])}
    if factors and len(factors) < len(known):
        numeric = listed(cohort for cohort in known if cohort not in factors)
        yield f"{name} is a number in {numeric}, and text in {listed(factors)}. `recode` can give all the same levels."
    keys = {cohort: rows[name].map(level_key) for cohort, rows in factors.items()}
    for cohort, rows in factors.items():
        lacking = {other: ~keys[cohort].isin(theirs) for other, theirs in keys.items()}
        if not (others := [other for other, lacks in lacking.items() if lacks.any()]):
            continue
        own = rows[pd.concat(lacking, axis=1).any(axis=1)]
        size = counted(own["patient"].nunique(), "patient")
        size += f", {counted(own['event'].sum(), 'event')}" if own["event"].count() else ""
        yield (
            f"In {cohort}, {name} has the levels {some(sorted(own[name].unique()), 10)} ({size}), which are not all in "
            f"{some(others)}. If those have other words for them, join the levels with `recode`."
        )
