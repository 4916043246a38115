"""Clinical columns as the numbers that a Cox model can estimate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from splicesig.errors import InputError, some
from splicesig.findings import Finding
from splicesig.outcome import Outcome
from splicesig.population import level_key
from splicesig.privacy import FEWEST_DESCRIBED

# A column with less than this share of its length outside the span of earlier ones adds nothing.
COLLINEAR = 1e-6
UNKNOWN = "unknown"
_LEFT_OUT = {
    "constant": "The covariate {covariate} is constant{where}, and was left out.",
    "collinear": "The covariate {covariate} follows from the others, and was left out.",
    "collinear_level": "A level of the covariate {covariate} follows from the others, and was left out.",
}


@dataclass(frozen=True)
class Column:
    """A number as it is, its excess over a knot, or an indicator for one level of a factor."""

    covariate: str
    level: str | None = None
    known: tuple[str, ...] = ()
    """Every level of the factor that was seen in training."""
    knot: float | None = None

    @property
    def name(self) -> str:
        if self.knot is not None:
            return f"{self.covariate}: above {self.knot:g}"
        return self.covariate if self.level is None else f"{self.covariate}: {self.level}"

    def apply(self, column: pd.Series) -> np.ndarray:
        if self.level is None:
            numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
            return numbers if self.knot is None else np.maximum(numbers - self.knot, 0)
        codes, levels = pd.factorize(column.to_numpy(dtype=object))
        known = {level_key(level): float(level == self.level) for level in self.known}
        return np.array([*(known.get(level_key(str(level)), np.nan) for level in levels), np.nan])[codes]


@dataclass(frozen=True)
class Encoding:
    """Learned from training patients, and applied unchanged to any others."""

    parts: tuple[Column, ...]
    left_out: tuple[Finding, ...] = ()
    """Each covariate, or level of one, that got no column."""

    def notes(self, in_training: bool = True) -> list[str]:
        """Say what was left out, and why. No level is named, since its name could be one patient's."""
        where = " in training" if in_training else ""
        return [_LEFT_OUT[each.code].format(where=where, **each.values) for each in self.left_out]

    @property
    def columns(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def covariates(self) -> list[str]:
        """Those that have a column."""
        return list(dict.fromkeys(part.covariate for part in self.parts))

    def reference(self, covariate: str) -> str | None:
        """The level that a factor's others are compared with; None for a number."""
        own = [part for part in self.parts if part.covariate == covariate]
        return next((level for level in own[0].known if all(part.level != level for part in own)), None)

    def apply(self, frame: pd.DataFrame) -> np.ndarray:
        """(patients, columns). A patient with a missing value or an unseen level is NaN throughout."""
        design = np.full((len(frame), len(self.parts)), np.nan)
        for at, part in enumerate(self.parts):
            if part.covariate in frame:
                design[:, at] = part.apply(frame[part.covariate])
        design[~np.isfinite(design).all(axis=1)] = np.nan
        return design


class _Factor(NamedTuple):
    codes: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, column: pd.Series) -> "_Factor":
        text = column.to_numpy(dtype=object).astype(str)
        if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
            levels = [str(level) for level in column.cat.categories]
        else:
            levels = sorted(set(text.tolist()), key=_naturally)
        # Cohorts may spell one level differently.
        codes, _ = pd.factorize(np.array(list(map(level_key, levels)), object))
        first = np.unique(codes, return_index=True)[1]
        return cls(np.append(codes, -1)[pd.Index(levels).get_indexer(text)], np.array(levels, object)[first])


class CovariateTable:
    """Patients' covariates, read once, so that the encoding of any subset of them is quick."""

    def __init__(self, frame: pd.DataFrame, outcome: Outcome) -> None:
        self._event, self._complete = outcome.classes, frame.notna().all(axis=1).to_numpy()
        self._values = cache(lambda part: part.apply(frame[part.covariate]))
        self._columns = {
            str(name): column.to_numpy(np.float64, na_value=np.nan) if is_numeric_dtype(column) else _Factor.of(column)
            for name, column in frame.items()
        }

    def encoding(self, patients: np.ndarray, is_published: bool = False) -> Encoding:
        """Numbers are linear and the rest are factors. Incomplete rows are ignored.

        A level without events keeps its column. Its coefficient then falls without bound, which takes its patients
        out of every comparison as a stratum of their own would, and leaves the other estimates valid.
        Where the ratios are published, a level of very few patients is no reference, or each would tell how they fared.
        """
        patients = patients[self._complete[patients]]
        event, parts, left_out = self._event[patients], list[Column](), list[Finding]()
        for name, column in self._columns.items():
            if isinstance(column, _Factor):
                own = _factor(
                    name, column._replace(codes=column.codes[patients]), event, FEWEST_DESCRIBED if is_published else 1
                )
            else:
                own = _number(name, column[patients])
            parts += own
            if not own:
                left_out.append(Finding("constant", {"covariate": name}))
        kept = []
        for part, is_independent in zip(parts, _independent(self.design(parts, patients)), strict=True):
            if is_independent:
                kept.append(part)
            else:
                code = "collinear" if part.level is None else "collinear_level"
                left_out.append(Finding(code, {"covariate": part.covariate}))
        return Encoding(tuple(kept), tuple(left_out))

    def design(self, parts: Sequence[Column], patients: np.ndarray) -> np.ndarray:
        """(patients, parts)."""
        return np.reshape([self._values(part)[patients] for part in parts], (len(parts), len(patients))).T


def fit_encoding(frame: pd.DataFrame, outcome: Outcome, is_published: bool = False) -> Encoding:
    return CovariateTable(frame, outcome).encoding(np.arange(len(frame)), is_published)


def with_gaps_filled(frame: pd.DataFrame) -> pd.DataFrame:
    """The missing-indicator method: a factor gains the level `unknown`, and a number a column that marks its gaps.

    Beside that column, the value that fills a number's gaps changes no other estimate.
    """
    if not (gaps := frame.isna()).any(axis=None):
        return frame
    filled = {}
    for name in frame.columns[~gaps.all()]:
        if not is_numeric_dtype(frame[name]):
            filled[name] = frame[name].astype(object).mask(gaps[name], UNKNOWN)
            continue
        filled[name] = frame[name].astype(float).fillna(frame[name].median())
        if gaps[name].any():
            filled[f"{name}: {UNKNOWN}"] = gaps[name].astype(float)
    return pd.DataFrame(filled, frame.index)


def stack_covariates(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The rows of several cohorts, without any covariate that none of their patients has."""
    stacked = pd.concat([frame.dropna(axis=1, how="all") for frame in frames])
    return stacked[[name for name in frames[0] if name in stacked]]


def _number(name: str, values: np.ndarray) -> list[Column]:
    if not np.isfinite(values).all():
        raise InputError(f"The covariate {name} has an infinite value.")
    return [Column(name)] if len(values) and np.ptp(values) > 0 else []


def _factor(name: str, factor: _Factor, event: np.ndarray, fewest_in_reference: int) -> list[Column]:
    seen = np.bincount(factor.codes, minlength=len(factor.levels)) > 0
    levels = factor.levels[seen].tolist()
    if len(levels) > max(20, len(event) // 2):
        raise InputError(
            f"The covariate {name} is text with {len(levels):,} different values ({some(levels, 3)}), "
            "too many for a factor. If it is a number, remove the text from its column."
        )
    if len(levels) < 2:
        return []
    # Against a level without events, no other would have a finite ratio.
    has_events = np.bincount(factor.codes[event], minlength=len(seen))[seen] > 0
    is_common = np.bincount(factor.codes, minlength=len(seen))[seen] >= fewest_in_reference
    can_be_reference = has_events & is_common if (has_events & is_common).any() else has_events
    reference = levels[can_be_reference.argmax()]
    return [Column(name, level, tuple(levels)) for level in levels if level != reference]


def _naturally(level: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", level)]


def _independent(design: np.ndarray) -> np.ndarray:
    """Which columns are not a linear function of the ones before them."""
    rests = np.array(design.T - design.sum(axis=0)[:, None] / max(len(design), 1), order="C")
    least, kept = COLLINEAR**2 * (rests * rests).sum(axis=1), np.zeros(len(rests), dtype=bool)
    for at, rest in enumerate(rests):
        if (squares := rest @ rest) > least[at]:
            rests[at + 1 :] -= (rests[at + 1 :] @ rest / squares)[:, None] * rest
            kept[at] = True
    return kept
