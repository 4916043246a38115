"""What each stage hands to the next."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from splicesig.discovery.moments import standardize
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix, Tables
from splicesig.outcome import Survival
from splicesig.signature.file import Linear, Model, Transform
from splicesig.signature.scoring import model_scores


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

    @property
    def scaled_by_cohort(self) -> bool:
        """Pooled expression cohorts differ by platform, so each is standardized by itself, as in scoring."""
        training = self.training
        if training.assay != "expression" or len(training.members) < 2:
            return False
        if isinstance(self.model, Linear) and self.model.scaling == "none":
            return False
        return isinstance(training.outcome, Survival) and (self.transform is None or self.transform.scales_by_cohort)

    @cached_property
    def candidates(self) -> Matrix:
        """The training values of `features`: transformed, and standardized only if `scaled_by_cohort`."""
        matrix = self.training.matrix
        transform = None if self.transform is None else self.transform.restrict(self.features)
        if transform is None and not self.features.equals(matrix.features):
            matrix = matrix.select(self.features)
        if not self.scaled_by_cohort:
            return matrix if transform is None else transform.apply(matrix)
        values = np.empty((len(self.features), len(matrix.samples)))
        for members in self.training.members:
            own = matrix.take(columns=members)
            values[:, members] = standardize(
                (own if transform is None else transform.centred_on(own).apply(own)).values
            )
        return Matrix(values, self.features, matrix.samples)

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
