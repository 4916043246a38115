"""The patients on whom something is computed: their outcome, covariates and strata, and who was left out."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from splicesig.outcome import Labels, Outcome, Survival

Omission = Literal["unscored", "unknown_stratum"]
BATCH = "batch"
"""The one stratifying variable that is looked for in every clinical table."""


@dataclass(frozen=True, eq=False)
class Population:
    """Training patients and held-out ones alike. Every array has one value for each sample, in one order."""

    outcome: Outcome
    clinical: pd.DataFrame
    """Clinical columns as read: numbers are quantities, and text is a factor."""
    stratifiers: Mapping[str, np.ndarray] = field(default_factory=dict, kw_only=True)
    """Each sample's level of batch and of the study's `strata`, or None where that is unknown."""
    omitted: Mapping[Omission, Outcome] = field(default_factory=dict, kw_only=True)
    """The outcomes of those who belong here but could not be counted, by the cause."""

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def survival(self) -> Survival:
        assert isinstance(self.outcome, Survival)
        return self.outcome

    @property
    def labels(self) -> Labels:
        assert isinstance(self.outcome, Labels)
        return self.outcome

    @property
    def has_competing(self) -> bool:
        return isinstance(self.outcome, Survival) and self.outcome.has_competing

    @property
    def counts(self) -> dict[str, Any]:
        """The columns with which a row of results gives its own size."""
        return {"patients": len(self), "events": self.outcome.events}

    @cached_property
    def strata(self) -> np.ndarray | None:
        """A code for each group within which patients are compared, or None where all are one group."""
        return strata_of(self._origin, *self.stratifiers.values())

    @property
    def _origin(self) -> np.ndarray | None:
        """What divides the patients before any stratifier does, such as their cohort."""
        return None

    @property
    def stratified_by(self) -> list[str]:
        """The stratifiers that divide the patients further than their origin does."""
        undivided = _count(strata_of(self._origin))
        return [name for name, own in self.stratifiers.items() if _count(strata_of(self._origin, own)) > undivided]

    @property
    def has_known_stratum(self) -> np.ndarray:
        """Where every stratifier is known. Other patients cannot be compared with their like."""
        known = np.ones(len(self), bool)
        for levels in self.stratifiers.values():
            known &= pd.notna(levels)
        return known

    def has_all(self, variables: Sequence[str]) -> np.ndarray:
        """Where each of these clinical variables is known."""
        return self.clinical.reindex(columns=list(variables)).notna().all(axis=1).to_numpy(bool)

    def within(self, name: str, levels: np.ndarray) -> Self:
        """The same patients, also stratified by these levels."""
        return replace(self, stratifiers={**self.stratifiers, name: levels})

    def take(self, samples: np.ndarray) -> Self:
        """The samples at these positions, or under this mask."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        arrays: dict[str, Any] = {name: own[samples] for name, own in values.items() if isinstance(own, np.ndarray)}
        return replace(
            self,
            outcome=self.outcome.take(samples),
            clinical=self.clinical.iloc[samples],
            stratifiers={name: levels[samples] for name, levels in self.stratifiers.items()},
            **arrays,
        )

    def in_known_strata(self) -> Self:
        """Without the patients whose stratum is unknown, who are recorded as omitted."""
        if (known := self.has_known_stratum).all():
            return self
        return replace(self.take(known), omitted={**self.omitted, "unknown_stratum": self.outcome.take(~known)})


def level_key(level: str) -> str:
    """The same for the spellings of one level, which differ in case, spacing, Unicode form or a final full stop."""
    return "".join(unicodedata.normalize("NFKC", level).casefold().split()).removesuffix(".")


def stratifiers_in(rows: pd.DataFrame, named: Sequence[str]) -> dict[str, np.ndarray]:
    """From rows of `samples`. Unless the study names batch, the samples without one count as one more batch."""
    found = {name: rows[name].to_numpy(object, na_value=None) for name in named if name in rows}
    if BATCH in rows and BATCH not in named:
        return {BATCH: rows[BATCH].to_numpy(object, na_value="unknown")} | found
    return found


def joined_stratifiers(parts: Iterable[Population]) -> dict[str, np.ndarray]:
    """Those of several populations in a row. One that lacks a stratifier has a single level of it."""
    parts = list(parts)
    names = dict.fromkeys(name for part in parts for name in part.stratifiers)
    return {
        name: np.concatenate([part.stratifiers.get(name, np.full(len(part), "all", object)) for part in parts])
        for name in names
    }


def strata_of(*labels: np.ndarray | None) -> np.ndarray | None:
    """A code for each combination of these labels, or None where all are alike. Unknown is a label of its own."""
    given = [each.astype(str) for each in labels if each is not None]
    if not given or not len(given[0]):
        return None
    codes = np.zeros(len(given[0]), np.int64)
    for each in given:
        codes = pd.factorize(codes * len(codes) + pd.factorize(each, sort=True)[0], sort=True)[0]
    return codes if codes.any() else None


def _count(strata: np.ndarray | None) -> int:
    return 1 if strata is None else int(strata.max()) + 1
