"""Discovery repeated without one fold of the patients: on their outcomes, permuted ones, or random features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from splicesig.discovery.draft import Draft
from splicesig.discovery.folds import held_out_scores
from splicesig.discovery.method import HORIZONS, Stage
from splicesig.discovery.pipeline import advance, begin, lock
from splicesig.discovery.recipe import Recipe
from splicesig.discovery.training import TrainingSet
from splicesig.outcome import Survival
from splicesig.signature.file import Signature
from splicesig.stats.cox.baseline_hazard import baseline_hazards
from splicesig.stats.risk import risk_of
from splicesig.stats.z_scores import z_scores

OUTCOME_FREE: tuple[Stage, ...] = ("filter", "transform")
"""The stages that read no outcome, so that one run of them serves every permutation."""
OUTCOME_LED: tuple[Stage, ...] = ("screen", "select", "fit")
"""The stages that read the outcome. The cut-off is left out, as it changes no score."""


class FoldScores(NamedTuple):
    scores: np.ndarray
    """The held-out scores, in SDs from the mean of the fold's training scores; 0 for no signature."""
    features: list[str]
    high: np.ndarray | bool = False
    """A mask of the samples above the fold's own cut-off. This and `risks` come only from `Fold.in_full`."""
    risks: np.ndarray | float = np.nan
    """The predicted risks, by sample and horizon."""
    as_drawn: np.ndarray | None = None
    """The scores made as those of permutations and random signatures are, if those are made in another way."""

    @property
    def tested(self) -> np.ndarray:
        """The scores that the draws of a null distribution are compared with."""
        return self.scores if self.as_drawn is None else self.as_drawn


def prepare(training: TrainingSet, recipe: Recipe, seed: int) -> Draft:
    return advance(begin(training), recipe, OUTCOME_FREE, seed, diagnostics=False)


def with_records(training: TrainingSet, donors: TrainingSet, positions: np.ndarray) -> TrainingSet:
    """Return the same measurements under the outcomes and covariates of the `donors` at these positions."""
    return replace(training, outcome=donors.outcome.take(positions), clinical=donors.clinical.iloc[positions])


@dataclass(frozen=True, eq=False)
class Fold:
    training: TrainingSet
    """All patients, in order."""
    recipe: Recipe
    held: np.ndarray
    """A mask of the samples that are only scored."""
    seed: int

    draws_per_task: ClassVar[int] = 25

    @cached_property
    def _prepared(self) -> Draft:
        return prepare(self.training.take(~self.held), self.recipe, self.seed)

    @cached_property
    def _fitted_on(self) -> np.ndarray:
        """Return the positions of the fitted samples among all patients. The filter may have left out outliers."""
        kept, others = self._prepared.training, np.flatnonzero(~self.held)
        return others if len(others) == len(kept.outcome) else self.training.keys.get_indexer(kept.keys)

    @cached_property
    def _donors(self) -> TrainingSet:
        """Return all patients, with their covariates as the filter recodes them."""
        step = self.recipe.steps.get("filter")
        return replace(self.training, clinical=step.method.recoded(self.training.clinical)) if step else self.training

    def observed(self) -> FoldScores:
        return self.by_size([])[0]

    def in_full(self, horizons: Sequence[float]) -> FoldScores:
        """Return the held-out scores with the risk groups and risks of the fold's own signature.

        Without a signature, all patients are low-risk and average.
        """
        draft = advance(self._prepared, self.recipe, (*OUTCOME_LED, "cutoff"), self.seed, False, horizons or HORIZONS)
        signature = lock(draft, self.recipe, self.seed, horizons)
        if (scores := self._scores(draft, signature)) is None:
            outcome, scores = draft.training.outcome, np.zeros(self.held.sum())
            found, none = FoldScores(scores, []), np.zeros(len(outcome))
            hazards = baseline_hazards(none, outcome, horizons) if isinstance(outcome, Survival) else {}
        else:
            high = signature.cutoff is not None and scores > signature.cutoff
            found = FoldScores(z_scores(scores, draft.scores), signature.features, high)
            hazards = {at.horizon_years: at.cumulative_hazard for at in signature.baseline}
        risks = [risk_of(scores, hazards.get(horizon, np.nan)) for horizon in horizons]
        return found._replace(risks=np.reshape(risks, (len(horizons), len(scores))).T)

    def by_size(self, sizes: Sequence[int]) -> list[FoldScores]:
        """Return the held-out results of the recipe as it is, and then with at most each of `sizes` features."""
        recipes = [self.recipe, *map(self.recipe.capped_at, sizes)]
        screened = advance(self._prepared, self.recipe, OUTCOME_LED[:1], self.seed, diagnostics=False)
        return [self._finish(screened, OUTCOME_LED[1:], recipe) for recipe in recipes]

    def permuted(self, orders: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return the held-out scores for each order.

        In an order, sample i takes the outcome and covariates of sample `order[i]`.
        """
        draft = self._prepared
        trainings = (with_records(draft.training, self._donors, order[self._fitted_on]) for order in orders)
        return [self._finish(draft.under(training), OUTCOME_LED).scores for training in trainings]

    def at_random(self, draws: Sequence[np.ndarray], candidates: pd.Index, size: int) -> list[np.ndarray]:
        """Return the held-out scores of a random signature for each draw of positions in `candidates`.

        Only the stages that weigh features are run.
        """
        draft, weighs = self._prepared, self.recipe.weighs_all or "fit" not in self.recipe.steps
        kept = (draft.features[rows] for rows in self._drawn_rows(draws, candidates, size))
        drafts = (draft.keep(features, "select", "drawn at random") for features in kept)
        return [self._finish(each, ("select", "fit") if weighs else ("fit",)).scores for each in drafts]

    def _drawn_rows(self, draws: Sequence[np.ndarray], candidates: pd.Index, size: int) -> Iterator[np.ndarray]:
        """Yield the rows of the first `size` features of each draw that pass this fold's filter."""
        here = self._prepared.features.get_indexer(candidates)
        for rows in (here[drawn] for drawn in draws):
            yield np.sort(rows[rows >= 0][:size])

    def _finish(self, draft: Draft, stages: Sequence[Stage], recipe: Recipe | None = None) -> FoldScores:
        draft = advance(draft, recipe or self.recipe, stages, self.seed, diagnostics=False, calibrate=False)
        signature = lock(draft, recipe or self.recipe, self.seed, with_landmarks=False)
        if (scores := self._scores(draft, signature)) is None:
            return FoldScores(np.zeros(self.held.sum()), signature.features)
        return FoldScores(z_scores(scores, draft.scores), signature.features)

    def _scores(self, draft: Draft, signature: Signature) -> np.ndarray | None:
        if signature.status == "empty" or not draft.scores.std(ddof=1) > 0:
            return None
        return held_out_scores(signature, self.training, np.flatnonzero(self.held))


def random_size(signature: Signature, recipe: Recipe) -> int:
    """Return how many candidates a random signature gets: as many as the real one has features.

    Where selection itself fits, as of gene pairs, its genes are counted.
    """
    return len(signature.features if "fit" in recipe.steps else signature.inputs)
