"""The features that survival forests choose most often, over random parts of the patients and features."""

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from splicesig.discovery.draft import Draft
from splicesig.discovery.folds import fold_of
from splicesig.discovery.method import Context, Method, register
from splicesig.discovery.moments import standardize
from splicesig.stats.forest.minimal_depth import on_common_clock
from splicesig.stats.forest.survival_forest import quantile_levels
from splicesig.stats.forest.variable_hunting import hunt
from splicesig.stats.statistic import NotEstimable
from splicesig.stats.threads import map_threads

MIN_DRAW = 10
"""Among fewer rivals, being chosen says little about a feature."""


@register("select", "variable-hunting")
class VariableHunting(Method):
    repeats: PositiveInt = 100
    folds: int = Field(5, ge=2)
    """Each repeat holds out one."""
    draw: float = Field(0.5, gt=0, le=1)
    """The share of features offered in a repeat."""
    trees: PositiveInt = 50
    leaf_size: PositiveInt = 5

    def run(self, draft: Draft, context: Context) -> Draft:
        training, count = draft.training, len(draft.features)
        survival = on_common_clock(training.survival, training.strata)
        levels = quantile_levels(standardize(draft.candidates.values))
        offered = min(count, max(MIN_DRAW, round(self.draw * count)))

        def one_round(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
            """The features that it drew, and those that it chose."""
            patients = fold_of(training, self.folds, rng) > 0
            features = np.sort(rng.choice(count, offered, replace=False))
            try:
                found = hunt(
                    levels[np.ix_(features, patients)], survival.take(patients), self.trees, self.leaf_size, rng
                )
            except NotEstimable:
                return features, features[:0]
            return features, features[found]

        rounds = map_threads(one_round, context.rng.spawn(self.repeats))
        drawn, chosen = (np.bincount(np.concatenate(each), minlength=count) for each in zip(*rounds, strict=True))

        # As a share of its draws, so that luck in being drawn is no merit. Ties go to the better screened.
        frequency = chosen / np.maximum(drawn, 1)
        best = np.argsort(-frequency, kind="stable")[: int(np.ceil(chosen.sum() / self.repeats))]
        if context.diagnostics:
            kept = np.isin(np.arange(count), best)
            table = {"feature": draft.features, "drawn": drawn, "chosen": chosen, "kept": kept}
            draft = draft.with_tables(variable_hunting=pd.DataFrame(table))
        return draft.keep(draft.features[best], "select", "most often chosen", "select: {method: variable-hunting}")

    def describe(self) -> str:
        return (
            f"In {self.repeats:,} rounds of variable hunting, a survival forest of {self.trees:,} trees was grown "
            f"on {1 - 1 / self.folds:.0%} of training patients and a random draw of features, which were added "
            "in order of minimal depth while their joint importance rose. The most often chosen were selected, "
            "as many as the mean model size (Ishwaran et al. 2010)."
        )
