"""An estimate with its confidence interval, or the reason that it cannot be computed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import exp, log, nan, sqrt
from typing import Any, ParamSpec

import numpy as np
import pandas as pd
from scipy.special import ndtr

from splicesig.matrix import Tables
from splicesig.stats.statistic import NotEstimable, Statistic, Z

UNANIMOUS = "no interval, as every patient gives the same answer"
NO_ESTIMATE = "no estimate"
MIN_EVENTS = 5
"""With fewer events, a rank statistic's standard error is far too small (for one event, it can be 0)."""
MIN_EVENTS_FOR_VERDICT = 10
"""Below this, the normal approximation behind a verdict's tests is poor."""

ResultRow = dict[str, Any]
P = ParamSpec("P")


@dataclass(frozen=True)
class Estimate:
    value: float = nan
    std_error: float = nan
    low: float = nan
    high: float = nan
    p_value: float = nan
    note: str | None = None
    brief: str | None = None
    """A few words that stand for the note, if it has any. Code may compare them with a constant."""

    @classmethod
    def wald(cls, value: float, std_error: float, null: float = 0.0) -> "Estimate":
        p_value = 2 * float(ndtr(-abs(value - null) / std_error)) if std_error > 0 else nan
        return cls(value, std_error, value - Z * std_error, value + Z * std_error, p_value)

    @classmethod
    def ratio(cls, logarithm: float, std_error: float) -> "Estimate":
        """Return a ratio from its logarithm. The standard error stays that of the logarithm."""
        on_log = cls.wald(logarithm, std_error)
        with np.errstate(over="ignore"):
            low, high = np.exp([on_log.low, on_log.high])
        return replace(on_log, value=exp(logarithm), low=float(low), high=float(high))

    @classmethod
    def difference(cls, statistic: Statistic, events: int) -> "Estimate":
        if events < MIN_EVENTS:
            return cls(statistic.value, note=f"no interval from fewer than {MIN_EVENTS} cases or controls")
        return cls.wald(statistic.value, statistic.std_error)

    @classmethod
    def share(cls, statistic: Statistic, events: int) -> "Estimate":
        """Return the estimate of a statistic that lies between 0 and 1: C, AUC or the Brier score."""
        if events >= MIN_EVENTS and statistic.std_error < 1e-12:
            return cls(statistic.value, note=UNANIMOUS)
        return replace(cls.difference(statistic, events), p_value=nan).within_unit()

    @classmethod
    def against_chance(cls, value: float, chance_std_error: float) -> "Estimate":
        """Return C with Wilson's interval, at the number of pairs that has this error at 0.5.

        The interval inverts the test that C is 0.5.
        """
        k = (2 * Z * chance_std_error) ** 2
        centre, half = (value + k / 2) / (1 + k), sqrt(k * value * (1 - value) + k * k / 4) / (1 + k)
        return replace(cls.wald(value, chance_std_error, 0.5), low=centre - half, high=centre + half).within_unit()

    @property
    def logarithm(self) -> float:
        return log(self.value)

    def within_unit(self) -> "Estimate":
        return replace(self, low=float(np.maximum(self.low, 0)), high=float(np.minimum(self.high, 1)))

    def noting(self, note: str | None) -> "Estimate":
        return replace(self, note="; ".join(filter(None, dict.fromkeys((self.note, note)))) or None)

    def row(self, name: str = "value", *more: str) -> ResultRow:
        """Return the value under `name`, with its interval, its note and any `more` fields."""
        return {name: self.value} | {field: getattr(self, field) for field in (*more, "low", "high", "note")}


def attempt(compute: Callable[P, Estimate], *arguments: P.args, **keywords: P.kwargs) -> Estimate:
    """Return the estimate that `compute` gives, or an empty one that says why these patients cannot give it."""
    try:
        return compute(*arguments, **keywords)
    except NotEstimable as reason:
        return Estimate(note=str(reason), brief=reason.brief)


def stack(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate the rows of all parts, of which there may be none."""
    filled = [part.dropna(axis=1, how="all") for part in parts if len(part)]
    columns = list(dict.fromkeys(name for part in parts for name in part))
    return pd.concat(filled, ignore_index=True).reindex(columns=columns) if filled else pd.DataFrame(columns=columns)


def stack_tables(parts: Iterable[Tables]) -> Tables:
    """Concatenate the parts' tables that have the same name."""
    by_name = defaultdict(list)
    for part in parts:
        for name, rows in part.items():
            by_name[name].append(rows)
    return {name: stack(rows) for name, rows in by_name.items()}
