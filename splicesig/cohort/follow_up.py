"""Each sample's time and event from the clinical table's text, refused where they would bias every figure."""

import json
import re
from itertools import permutations

import numpy as np
import pandas as pd

from splicesig.cohort import events
from splicesig.cohort.variables import is_unstated, truth
from splicesig.errors import InputError, some
from splicesig.io.clinical import gdc, presets
from splicesig.io.clinical.read import ClinicalTable
from splicesig.io.formats.dates import to_days
from splicesig.io.formats.numbers import to_numbers
from splicesig.io.formats.words import phrase
from splicesig.study.clinical import Endpoint

UNITS_A_YEAR = {"days": 365.25, "months": 12.0, "years": 1.0}
SHORTEST_STUDY_YEARS, LONG_YEARS, LONGEST_YEARS = 365 / 365.25, 30, 60
TOLERATED_SHARE = 0.1

_OR_OVERRIDE = "or, if this is right, set `check_follow_up: false`."


def _durations(cells: pd.DataFrame, table: ClinicalTable, endpoint: Endpoint) -> pd.DataFrame:
    """Years, in a column for each of the endpoint's times."""
    if endpoint.start:
        days = to_days(cells[list(dict.fromkeys([endpoint.start, *endpoint.times]))], table.rows)
        return days[endpoint.times].sub(days[endpoint.start].to_numpy(), axis=0) / UNITS_A_YEAR["days"]
    numbers = {name: to_numbers(cells[name], table.place) for name in endpoint.times}
    return pd.DataFrame(numbers, index=cells.index) / UNITS_A_YEAR[str(endpoint.time_unit)]


def _refuse_wrong_unit(years: np.ndarray, endpoint: Endpoint, where: str) -> None:
    known = years[~np.isnan(years)]
    if endpoint.start and (known < 0).mean() > TOLERATED_SHARE:
        raise InputError(
            f"{where}: {(known < 0).sum():,} of {len(known):,} dates are before those of '{endpoint.start}'. "
            f"Check `start` and write the dates as 2011-08-15 {_OR_OVERRIDE}"
        )
    if not (known >= 0).any():
        return
    setting = f"`start: {endpoint.start}`" if endpoint.start else f"`time_unit: {endpoint.time_unit}`"
    fix = "Correct `start`" if endpoint.start else "Correct the unit"
    if not endpoint.start and known.min() * UNITS_A_YEAR[str(endpoint.time_unit)] > 10_000:
        fix = "If these are a spreadsheet's dates, give `start`. Otherwise correct the unit"
    stated = {presets.stated_unit(name) for name in endpoint.times} - {None, endpoint.time_unit}
    if not SHORTEST_STUDY_YEARS <= known.max() <= LONGEST_YEARS:
        cause = f"the longest follow-up is {known.max():.3g} years"
    elif (known > LONG_YEARS).mean() >= TOLERATED_SHARE:
        cause = f"{(known > LONG_YEARS).mean():.0%} of the patients are followed for over {LONG_YEARS} years"
    elif stated and not endpoint.start:
        cause = f"the column's name, which says {stated.pop()}, is contradicted"
    else:
        return
    raise InputError(f"{where}: with {setting} {cause}. {fix} {_OR_OVERRIDE}")


def _other_time(cells: pd.DataFrame, table: ClinicalTable, endpoint: Endpoint, untimed: np.ndarray) -> str:
    """Advice on where the lacking times may be."""
    if gdc.CONTRADICTION in table.rows:
        return f"GDC keeps later contacts in {gdc.FOLLOW_UP}: put that file beside this one,"
    rows = table.rows.loc[cells.index[untimed]]
    named = [name for name in rows.columns[:1000] if re.search("death|contact|follow|alive", phrase(name))]
    for name in named:
        if name not in (*endpoint.times, endpoint.event) and rows[name].str.match(r"\d").to_numpy().mean() > 0.5:
            both = sorted([*endpoint.times, name], key=lambda column: "death" not in phrase(column))
            return f"Give the time to the event, and else to the last contact, as in `time: [{', '.join(both)}]`,"
    return "`time` takes a list of columns, such as the time to death and else to the last contact. Give both,"


def _refuse_one_sided_time(
    years: np.ndarray, event: pd.Series, cells: pd.DataFrame, table: ClinicalTable, endpoint: Endpoint, where: str
) -> None:
    """Leaving out mostly the dead, or mostly the living, would bias every figure."""
    outcomes = {"with an event": 1, "without an event": 0}
    groups = {kind: event.eq(code).to_numpy(bool, na_value=False) for kind, code in outcomes.items()}
    for (kind, these), (_, others) in permutations(groups.items()):
        # A few patients are last seen on day 0. Where most of an outcome are, 0 is a filler.
        untimed = np.isnan(years) | ((years == 0) & (2 * (years[these] == 0).sum() > these.sum()))
        lost, also = int(untimed[these].sum()), int(untimed[others].sum())
        if lost < 2 or not others.any() or lost / these.sum() <= max(TOLERATED_SHARE, 2 * also / others.sum()):
            continue
        from scipy.stats import hypergeom  # Slow to import.

        if lost > 2 * also or hypergeom.sf(lost - 1, these.sum() + others.sum(), these.sum(), lost + also) < 0.01:
            raise InputError(
                f"{where}: has no time for {lost:,} of the {these.sum():,} samples {kind}, against {also:,} of the "
                f"{others.sum():,} others, so leaving them out would bias survival. "
                f"{_other_time(cells, table, endpoint, untimed & these)} {_OR_OVERRIDE}"
            )


def _refuse_lost_censoring(years: np.ndarray, event: pd.Series, column: pd.Series, place: str, lines: pd.Index) -> None:
    """Where a word such as Not Applicable, or an empty cell, stands for "no event", the censored would all be lost."""
    is_lost, censored = event.isna().to_numpy() & (years >= 0), int(event.eq(0).sum())
    if is_lost.sum() > max(1, censored):
        said = column[~column.index.duplicated()].loc[lines[is_lost]].value_counts().index
        values = ", ".join(json.dumps(value, ensure_ascii=False) for value in said[:5])
        raise InputError(
            f"{place}, column '{column.name}': {is_lost.sum():,} samples have a time, but no event is stated for them "
            f"({values}), against {censored:,} who are censored. If that means no event, add "
            f"`recode: {{event: {{0: [{values}]}}}}` under `clinical`. If it is unknown, set `check_follow_up: false`."
        )


def _refuse_wrong_order(durations: pd.DataFrame, years: np.ndarray, happened: np.ndarray, where: str) -> None:
    """A column that only patients with an event have holds its time, and no other may come before it."""
    for name in durations.columns[1:]:
        own = durations[name].to_numpy()
        filled = own > 0
        if filled.sum() >= 3 and happened[filled].all() and not happened.all() and (own != years)[filled].mean() > 0.1:
            first = durations.iloc[:, 0].to_numpy() > 0
            if not happened[first].all():
                order = ", ".join([name, *durations.columns.drop(name)])
                raise InputError(
                    f"{where}: only patients with an event have '{name}', but an earlier column of `time` overrides "
                    f"it. Write `time: [{order}]` {_OR_OVERRIDE}"
                )


def _events(
    cells: pd.DataFrame, table: ClinicalTable, endpoint: Endpoint, competing_event: str | None
) -> tuple[pd.Series, pd.Series]:
    column = table.rows.loc[table.rows[table.id] != "", endpoint.event]
    competing_column = table.find(competing_event) if competing_event else None
    event, competing = events.read_events(
        cells[endpoint.event],
        column[~is_unstated(column)].unique(),
        table.place,
        endpoint.event_values,
        None if competing_column else competing_event,
    )
    if competing_column:
        other = events.read_competing_events(cells[competing_column], table.place)
        competing = other.mask(event.fillna(0).to_numpy() == 1, 0).mask(event.isna())
    return event, competing


def follow_up(
    cells: pd.DataFrame,
    table: ClinicalTable,
    endpoint: Endpoint,
    stages: pd.Series,
    competing_event: str | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """For each row of `cells`, `time_years`, `event`, `competing` and the `problem` if they are unusable; and notes.

    `stages`, I to IV for each row, serve only to notice a reversed event.
    """
    first, text = endpoint.times[0], cells[endpoint.event]
    if set(cells[first].dropna().map(truth)) == {"0", "1"} and text.nunique() > 10:
        raise InputError(f"{table.place}: '{first}' holds only yes and no. Are `time` and `event` swapped?")
    event, competing = _events(cells, table, endpoint, competing_event)
    if not endpoint.event_values and not events.is_vital_status(text.dropna().unique()):
        events.refuse_falling_with_stage(event, stages, f"{table.place}, column '{endpoint.event}'")
    durations = _durations(cells, table, endpoint)
    happened, spared = (event.eq(code).to_numpy(bool, na_value=False) for code in (1, 0))
    # Some tables write 0 as the day of death of the living.
    filler = (durations == 0) & (spared & (durations > 0).any(axis=1).to_numpy())[:, None]
    years = durations.mask(filler).bfill(axis=1).iloc[:, 0].to_numpy()
    if endpoint.check_follow_up:
        where = f"{table.place}, column {' and '.join(map(repr, endpoint.times))}"
        _refuse_wrong_order(durations, years, happened, where)
        _refuse_one_sided_time(years, event, cells, table, endpoint, where)
        _refuse_wrong_unit(years, endpoint, where)
        _refuse_lost_censoring(years, event, table.rows[endpoint.event], table.place, cells.index)

    notes = []
    if late := int((happened & durations[first].isna().to_numpy() & ~np.isnan(years)).sum()):
        notes.append(f"'{first}' is empty for {late:,} with an event, whose time comes from the next column of `time`.")
    censored = text[spared & (competing.fillna(0).to_numpy() == 0)]
    if censored.map(truth).nunique() > 1:
        counts = some((f"{value} ({count:,})" for value, count in censored.value_counts().items()), 10)
        notes.append(f"In '{endpoint.event}', these values count as no event: {counts}.")
    problems = {
        "negative time": years < 0,
        "missing time": np.isnan(years),
        "missing event": event.isna().to_numpy(),
    }
    outcome = {
        "time_years": np.where(years >= 0, years, np.nan),
        "event": event.array,
        "competing": competing.array if competing_event else pd.array([None] * len(years), "Int8"),
        "problem": np.select(list(problems.values()), list(problems), "").astype(object),
    }
    return pd.DataFrame(outcome), notes
