"""How cohorts differ in their patients: a meta-analysis of clinical variables and of the share with an event."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import expit

from splicesig.matrix import Tables
from splicesig.population import level_key
from splicesig.stats.random_effects import egger_p, random_effects
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.characteristics import MAX_LEVELS
from splicesig.validation.estimate import Estimate, ResultRow, attempt
from splicesig.validation.meta_analysis import already_counted

Values = dict[str, pd.Series]
"""The known values of one variable, by cohort."""
Measure = Callable[[pd.Series], Estimate]


@dataclass(frozen=True, eq=False)
class CohortPatients:
    """One cohort's patients, indexed by sample."""

    cohort: str
    endpoint: str
    event: pd.Series
    clinical: pd.DataFrame


def pool_case_mix(cohorts: Sequence[CohortPatients], variables: Sequence[str], pairs: pd.DataFrame) -> Tables:
    """Return the rows of `case_mix` and `case_mix_cohorts`. `pairs` is from `duplicates.certain_pairs`."""
    cohorts = sorted(_count_once(cohorts, pairs), key=lambda each: each.cohort)
    pooled: list[ResultRow] = []
    members: list[ResultRow] = []

    def add(key: ResultRow, values: Values, measure: Measure, note: str | None = None) -> None:
        estimates = {cohort: attempt(measure, own) for cohort, own in values.items()}
        total, weights = _pooled(estimates, key["measure"], note)
        pooled.append(key | total | {"patients": sum(len(values[cohort]) for cohort in weights)})
        for cohort, estimate in estimates.items():
            own = {"cohort": cohort, "patients": len(values[cohort]), "weight": weights.get(cohort)}
            members.append(key | own | _row(estimate, key["measure"]))

    for name in variables:
        values = {each.cohort: each.clinical.get(name, pd.Series(dtype=float)).dropna() for each in cohorts}
        if _is_number(values):
            add({"variable": name, "measure": "mean"}, values, _mean)
            continue
        spellings = {level_key(level): level for own in values.values() for level in own.map(_as_level)}
        values = {cohort: own.map(_as_level).map(level_key).map(spellings) for cohort, own in values.items()}
        known = _shared_levels(values)
        if not 0 < len(known) <= MAX_LEVELS:
            note = f"it has more than {MAX_LEVELS} levels" if known else "no cohort has values"
            pooled.append({"variable": name, "measure": "share", "cohorts": 0, "patients": 0, "note": note})
            continue
        # Of two levels, either share follows from the other.
        for level in known[1:] if len(known) == 2 else known:
            add({"variable": name, "level": level, "measure": "share"}, values, partial(_share_at, level, known))
    endpoints = sorted({each.endpoint for each in cohorts})
    mixed = f"pools different endpoints: {', '.join(endpoints)}" if len(endpoints) > 1 else None
    add({"variable": "event", "measure": "share"}, {each.cohort: each.event for each in cohorts}, _log_odds, mixed)
    return {"case_mix": pd.DataFrame(pooled), "case_mix_cohorts": pd.DataFrame(members)}


def _count_once(cohorts: Sequence[CohortPatients], pairs: pd.DataFrame) -> Iterator[CohortPatients]:
    """Yield the cohorts from the largest, each without the patients whom an earlier one has."""
    counted = set[tuple[str, str]]()
    for each in sorted(cohorts, key=lambda each: (-len(each.event), each.cohort)):
        new = ~already_counted(each.cohort, each.event.index, counted, pairs)
        counted |= {(each.cohort, sample) for sample in each.event.index[new]}
        yield replace(each, event=each.event[new], clinical=each.clinical[new])


def _is_number(values: Values) -> bool:
    """Tell whether a variable is a number. One with only two values, such as 0 and 1, is a factor."""
    return any(is_numeric_dtype(own) and own.nunique() > 2 for own in values.values())


def _as_level(value: float | str) -> str:
    return value.casefold() if isinstance(value, str) else f"{value:g}"


def _shared_levels(values: Values) -> list[str]:
    """Return the levels of the commonest coding. A cohort that writes 1 and 2 for sex does not have 0% men."""
    codings = [set(own) for own in values.values() if len(own)]
    alike = ([other for other in codings if other & own] for own in codings)
    return sorted(set().union(*max(alike, key=len, default=[])))


def _mean(values: pd.Series) -> Estimate:
    _require(values)
    if not is_numeric_dtype(values):
        raise NotEstimable("it is not a number here")
    if values.nunique() < 2:
        return Estimate(float(values.iloc[0]), note="it does not vary")
    return Estimate.wald(float(values.mean()), float(values.sem()))


def _share_at(level: str, known: Sequence[str], values: pd.Series) -> Estimate:
    _require(values)
    if not values.isin(known).all():
        raise NotEstimable("it is coded otherwise here")
    return _log_odds(values == level)


def _log_odds(has: pd.Series) -> Estimate:
    """Return the log odds of a share, as metafor's measure PLO, which adds a half to both counts if one is 0."""
    _require(has)
    counts = np.array([has.sum(), (~has).sum()], float)
    if counts.min() == 0:
        counts += 0.5
    return Estimate.wald(float(np.log(counts[0] / counts[1])), float(np.sqrt((1 / counts).sum())))


def _require(values: pd.Series) -> None:
    if values.empty:
        raise NotEstimable("no values")


def _row(estimate: Estimate, measure: str) -> ResultRow:
    row = estimate.row("value", "std_error")
    return row | {name: float(expit(row[name])) for name in ("value", "low", "high") if measure == "share"}


def _pooled(estimates: dict[str, Estimate], measure: str, note: str | None) -> tuple[ResultRow, dict[str, float]]:
    """Return the pooled row, and each usable cohort's weight."""
    usable = {cohort: estimate for cohort, estimate in estimates.items() if estimate.std_error > 0}
    if not usable:
        return {"cohorts": 0, "note": "no cohort gives an estimate"}, {}
    effects, errors = np.array([(each.value, each.std_error) for each in usable.values()]).T
    pooled, asymmetry = random_effects(effects, errors), attempt(lambda: Estimate(egger_p(effects, errors)))
    estimate = Estimate.wald(pooled.value, pooled.std_error).noting(asymmetry.note).noting(note)
    row = {"cohorts": len(usable), "asymmetry_p": asymmetry.value} | pooled.spread | _row(estimate, measure)
    return row, dict(zip(usable, pooled.weights, strict=True))
