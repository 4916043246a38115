"""One round of cross-validation in full, so that a study without new patients has honest curves.

Each fold is scored, grouped and given risks by the signature that was locked without it (Simon et al. 2011). The
score's weight beside the covariates is learned from a second cross-validation among the other folds: their ordinary
cross-validated scores will not do, as this fold's outcomes helped to make them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from splicesig.discovery.recipe import Recipe
from splicesig.discovery.training import TrainingSet
from splicesig.resampling.folds import Fold
from splicesig.resampling.resample import FOLDS, Round
from splicesig.resampling.workers import Task, run_tasks
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.added_value.clinical_models import ClinicalModels, Which, fit_models
from splicesig.validation.scored import ScoredSet


@dataclass(frozen=True, eq=False)
class CrossValidated:
    """The results of one cross-validation. Each table has a row for each training sample, under its cohort and id."""

    scores: pd.DataFrame
    """The columns `fold`, `score` and, if the recipe has a cut-off, `risk_group`."""
    risks: pd.DataFrame
    """The risks by the score alone, for each horizon at which every fold has a baseline."""
    inner: pd.DataFrame
    """For each fold, the scores of the other samples from signatures that saw neither it nor their own fold."""


def cross_validate(
    training: TrainingSet, recipe: Recipe, seed: int, horizons: Sequence[float], nested: bool
) -> CrossValidated:
    """Cross-validate on the folds and seeds of the first round of `resample`. `inner` is filled only if `nested`."""
    training = training.in_order()
    first, keys = Round.numbered(training, seed, 0), training.keys.set_names(["cohort", "sample"])
    pairs = list(combinations(range(FOLDS), 2)) if nested else []
    tasks = first.tasks(partial(Fold.in_full, horizons=horizons))
    tasks += [Task(np.isin(first.fold, pair), first.seeds[pair[0]], Fold.observed) for pair in pairs]
    results = list(run_tasks(training, recipe, tasks))

    scores, high = np.zeros(len(keys)), np.zeros(len(keys), bool)
    risks, inner = np.full((len(keys), len(horizons)), np.nan), np.full((len(keys), FOLDS), np.nan)
    for at, found in enumerate(results[:FOLDS]):
        held = first.fold == at
        scores[held], high[held], risks[held] = found.scores, found.high, found.risks
    for pair, task, found in zip(pairs, tasks[FOLDS:], results[FOLDS:], strict=True):
        inner[task.held, sum(pair) - first.fold[task.held]] = found.scores
    table = pd.DataFrame({"fold": first.fold, "score": scores}, keys)
    if "cutoff" in recipe.steps:
        table["risk_group"] = np.where(high, "high", "low")
    return CrossValidated(table, pd.DataFrame(risks, keys, list(horizons)).dropna(axis=1), pd.DataFrame(inner, keys))


@dataclass(frozen=True)
class FoldModels:
    """The clinical models of each fold, which act as one pair on cross-validated patients."""

    by_fold: Mapping[int, ClinicalModels]

    @classmethod
    def lock(
        cls, sets: Sequence[ScoredSet], inner: pd.DataFrame, covariates: Sequence[str], horizons: Sequence[float]
    ) -> "FoldModels | str":
        """Return the clinical models fitted without each fold, or the reason that there are none.

        `sets` has each discovery cohort's cross-validated patients.
        """

        def without(fold: int) -> ClinicalModels:
            others = [scored.take(np.asarray(scored.fold != fold)) for scored in sets]
            scores = np.concatenate([inner.loc[each.cohort, fold].reindex(each.samples) for each in others])
            return fit_models(others, covariates, horizons, scores[:, None])

        try:
            return cls({fold: without(fold) for fold in inner})
        except NotEstimable as reason:
            return str(reason)

    @property
    def note(self) -> str | None:
        count = sum(not models.models["combined"].coefficients[-1] for models in self.by_fold.values())
        return f"the score's weight beside the covariates was zero in {count} of {FOLDS} folds" if count else None

    @property
    def fitted(self) -> list[str]:
        return list(dict.fromkeys(name for models in self.by_fold.values() for name in models.fitted))

    def usable(self, scored: ScoredSet) -> ScoredSet:
        known = self._each(scored, lambda models, part: part.samples.isin(models.usable(part).samples))
        return scored.keep(known.astype(bool), "no patient has covariates coded as they are in the other folds")

    def predictor(self, which: Which, scored: ScoredSet) -> np.ndarray:
        return self._each(scored, lambda models, part: models.predictor(which, part))

    def part(self, covariate: str, scored: ScoredSet) -> np.ndarray:
        return self._each(scored, lambda models, part: models.part(covariate, part))

    def risk(self, which: Which, scored: ScoredSet, horizon: float) -> np.ndarray:
        return self._each(scored, lambda models, part: models.risk(which, part, horizon))

    def _each(self, scored: ScoredSet, of: Callable[[ClinicalModels, ScoredSet], np.ndarray]) -> np.ndarray:
        values = np.zeros(len(scored))
        for fold, models in self.by_fold.items():
            if (held := np.asarray(scored.fold == fold)).any():
                values[held] = of(models, scored.take(held))
        return values
