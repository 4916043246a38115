"""Boruta, then as many of its confirmed features as predict best."""

from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from splicesig.discovery.method import register
from splicesig.discovery.sizing import RankedSelection, Ranking
from splicesig.stats.classifiers.boruta import boruta


@register("select", "boruta")
class Boruta(RankedSelection):
    step: ClassVar[str] = "confirmed by Boruta"

    trees: PositiveInt = 500
    rounds: int = Field(50, ge=10)
    alpha: float = Field(0.01, gt=0, lt=1)

    def rank(self, x: np.ndarray, positive: np.ndarray, rng: np.random.Generator) -> Ranking:
        found = boruta(x, positive, rng, trees=self.trees, rounds=self.rounds, alpha=self.alpha)
        return Ranking(found.order, int(found.confirmed.sum()), {"importance": found.importance})

    def setting(self) -> str:
        return f"alpha: {self.alpha:g}, rounds: {self.rounds}"

    def describe(self) -> str:
        return (
            f"Features were tested by Boruta (Kursa and Rudnicki 2010; at most {self.rounds} rounds, alpha "
            f"{self.alpha:g}, the rarer class oversampled in each round) and ranked by importance."
        )
