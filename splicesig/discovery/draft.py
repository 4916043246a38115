"""`Draft`, the unfinished signature that each stage of discovery updates and hands on."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from splicesig.discovery.moments import by_cohort
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix, Tables
from splicesig.outcome import Survival
from splicesig.signature.file import Linear, Model, Transform
from splicesig.signature.scoring import model_scores

T = TypeVar("T")


@dataclass(frozen=True)
class Count:
    """One bar of the feature funnel."""

    stage: str
    step: str
    kept: int
    setting: str | None = None
    """What governs this step, such as `screen: {p: 0.01}`."""


@dataclass(frozen=True, eq=False)
class Draft:
    """A signature in the making. All but `training` is plain data, which the assets store between stages."""

    training: TrainingSet
    """Only the filter stage changes it; later stages narrow `features`."""
    features: pd.Index
    """The candidates still standing, named as `transform` names them; best first once screened."""
    transform: Transform | None = None
    model: Model | None = None
    cutoff: float | None = None
    tables: Tables = field(default_factory=dict)
    funnel: tuple[Count, ...] = ()
    notes: tuple[str, ...] = ()
    reached: tuple[str, ...] = ()
    """The stages that ran. None does once the features are gone."""
    _outcome_free: dict[object, Any] = field(default_factory=dict, init=False)

    @property
    def scaled_by_cohort(self) -> bool:
        """Whether pooled cohorts differ in scale, so that each is standardized by itself, as in scoring."""
        training = self.training
        if not training.differs_by_cohort or len(training.members) < 2:
            return False
        if isinstance(self.model, Linear) and self.model.scaling == "none":
            return False
        return isinstance(training.outcome, Survival) and (self.transform is None or self.transform.scales_by_cohort)

    @cached_property
    def measured(self) -> Matrix:
        """The training values of `features`, transformed."""
        matrix = self.training.matrix
        if self.transform is None:
            return matrix if self.features.equals(matrix.features) else matrix.select(self.features)
        transform = self.transform.restrict(self.features)
        if not self.scaled_by_cohort:
            return transform.apply(matrix)
        values = np.empty((len(self.features), len(matrix.samples)))
        for members in self.training.members:
            own = matrix.take(columns=members)
            values[:, members] = transform.centred_on(own).apply(own).values
        return Matrix(values, self.features, matrix.samples)

    @cached_property
    def candidates(self) -> Matrix:
        """`measured`, standardized if `scaled_by_cohort`. What is constant in a cohort is then missing there."""
        if not self.scaled_by_cohort:
            return self.measured
        values = self.measured.values.astype(np.float64)
        _, mean, sd = by_cohort(self.measured.values, self.training.members)
        for at, members in enumerate(self.training.members):
            # A cohort's samples are usually together, and a slice is changed in place.
            own = slice(members[0], members[-1] + 1) if np.ptp(members) < len(members) else members
            values[:, own] -= mean[:, [at]]
            values[:, own] /= np.where(sd[:, [at]] > 0, sd[:, [at]], np.nan)
        return replace(self.measured, values=values)

    def once(self, compute: Callable[["Draft"], T]) -> T:
        """The result of work that reads no outcome, which drafts made by `under` share."""
        if compute not in self._outcome_free:
            self._outcome_free[compute] = compute(self)
        return self._outcome_free[compute]

    def under(self, training: TrainingSet) -> "Draft":
        """With other outcomes and covariates for the same measurements, cohorts and strata."""
        other = replace(self, training=training)
        object.__setattr__(other, "_outcome_free", self._outcome_free)
        return other

    @cached_property
    def scores(self) -> np.ndarray:
        """The fitted model's scores of the training patients, to the last bit those of scoring."""
        assert self.model is not None
        return model_scores(self.model, self.candidates)

    def keep(self, features: pd.Index, stage: str, step: str, setting: str | None = None) -> "Draft":
        count = Count(stage, step, len(features), setting)
        return replace(self, features=features, funnel=(*self.funnel, count))

    def kept_by(self, step: str) -> int | None:
        """How many features the step whose name starts so kept; None if it did not run, or was handed none."""
        for before, count in pairwise(self.funnel):
            if count.step.startswith(step) and before.kept:
                return count.kept
        return None

    def with_tables(self, **tables: pd.DataFrame) -> "Draft":
        return replace(self, tables=self.tables | tables)

    def with_note(self, note: str) -> "Draft":
        return replace(self, notes=(*self.notes, note))
