"""The features that SVFS chooses most often, and as many of them as predict best."""

from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from splicesig.discovery.method import register
from splicesig.discovery.sizing import RankedSelection, Ranking
from splicesig.stats.classifiers.svfs import svfs


@register("select", "svfs")
class Svfs(RankedSelection):
    step: ClassVar[str] = "most often chosen by SVFS"

    repeats: PositiveInt = 1000
    relevance: NonNegativeFloat = 3
    """A feature's weight in pinv(A) b must exceed this many times the mean weight."""
    redundancy: PositiveFloat = 4
    """Features are linked where |I - pinv(A) A| exceeds this many times its column's mean."""
    group_size: PositiveInt = 50
    per_group: PositiveInt = 5
    max_features: PositiveInt = 100

    def rank(self, x: np.ndarray, positive: np.ndarray, rng: np.random.Generator) -> Ranking:
        found = svfs(x, positive, rng, **self.model_dump(exclude=set(RankedSelection.model_fields)))
        selected = min(self.max_features, int(np.count_nonzero(found.frequency)))
        return Ranking(found.order, selected, {"frequency": found.frequency, "importance": found.information})

    def setting(self) -> str:
        return f"relevance: {self.relevance:g}, max_features: {self.max_features}"

    def describe(self) -> str:
        return (
            "SMOTE (Chawla et al. 2002) and singular-vector feature selection (Afshar and Usefi 2021; relevance "
            f"threshold {self.relevance:g}, redundancy threshold {self.redundancy:g}, groups of at most "
            f"{self.group_size}) were repeated {self.repeats:,} times, and up to {self.max_features} features "
            "were ranked by how often they were chosen."
        )
