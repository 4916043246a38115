"""How many of its ranked features a classifier keeps, by cross-validation within the training patients."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from sklearn.metrics import roc_auc_score

from splicesig.discovery.draft import Draft
from splicesig.discovery.examples import MIN_PATIENTS, examples, too_few_patients
from splicesig.discovery.fit.classifier import FitClassifier
from splicesig.discovery.folds import folds
from splicesig.discovery.method import Context, Method, Task
from splicesig.stats.threads import map_threads

SIZES = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500)
MOST_TREES = 100
"""For comparing sizes, which takes a forest for each size and fold. The final forest has all of its trees."""


@dataclass(frozen=True, eq=False)
class Ranking:
    order: np.ndarray
    """Positions of all candidates, best first."""
    selected: int
    """How many of the first passed the method's own test."""
    evidence: dict[str, np.ndarray]
    """Columns of `classifier_features`, in the order of the candidates."""


class RankedSelection(Method):
    """A select method that ranks candidates, and leaves their number to cross-validation."""

    tasks: ClassVar[tuple[Task, ...]] = ("classification",)
    step: ClassVar[str]

    size: PositiveInt | None = None
    """Keep this many, without cross-validation."""
    folds: int = Field(5, ge=2)
    fold_repeats: PositiveInt = 1
    """Rounds of cross-validation, each with new folds. Their errors are averaged."""
    nested: bool = True
    """Rank afresh in each fold. Otherwise the errors are optimistic, the more so for larger sizes."""

    @abstractmethod
    def rank(self, x: np.ndarray, positive: np.ndarray, rng: np.random.Generator) -> Ranking: ...

    @abstractmethod
    def setting(self) -> str:
        """What governs how many features pass."""

    def run(self, draft: Draft, context: Context) -> Draft:
        if draft.training.rarer_patients < MIN_PATIENTS:
            return too_few_patients(draft, "select")
        ranking = self.rank(examples(draft), draft.training.labels.positive, context.rng)
        best = ranking.order[: ranking.selected]
        ranked = draft.keep(draft.features[best], "select", self.step, f"select: {{{self.setting()}}}")
        if not len(best):
            return ranked
        if self.size is not None:
            size, step, setting = self.size, f"the best {self.size}", f"size: {self.size}"
        else:
            curve = self._performance(draft, ranking, context)
            size = int(curve.loc[curve["chosen"], "n_features"].item())
            step, setting = "least cross-validated error", f"folds: {self.folds}"
            ranked = ranked.with_tables(classifier_sizes=curve)
        rank = np.arange(1, len(best) + 1)
        evidence = {column: values[best] for column, values in ranking.evidence.items()}
        table = pd.DataFrame({"feature": ranked.features, "rank": rank, **evidence, "kept": rank <= size})
        kept = ranked.keep(ranked.features[:size], "select", step, f"select: {{{setting}}}")
        return kept.with_tables(classifier_features=table)

    def _performance(self, draft: Draft, ranking: Ranking, context: Context) -> pd.DataFrame:
        fit = context.recipe.steps["fit"].method
        fit = fit if isinstance(fit, FitClassifier) else FitClassifier()
        fit = fit.model_copy(update={"trees": min(fit.trees, MOST_TREES)})
        sizes = [size for size in SIZES if size < ranking.selected] + [ranking.selected]
        if len(sizes) == 1 and not context.diagnostics:
            return pd.DataFrame({"n_features": sizes, "chosen": True})
        curve = sum(self._round(draft, ranking, fit, sizes, context) for _ in range(self.fold_repeats))
        curve = pd.DataFrame(curve) / self.fold_repeats
        curve.insert(0, "n_features", sizes)
        # Easy problems tie at no errors; the Brier score then prefers the classifier with room to spare.
        best = curve.round(12).sort_values(["error", "brier", "n_features"]).index[0]
        return curve.assign(chosen=curve.index == best, selection_repeated=self.nested)

    def _round(
        self, draft: Draft, ranking: Ranking, fit: FitClassifier, sizes: list[int], context: Context
    ) -> pd.DataFrame:
        """The errors of one cross-validation, one row for each size."""
        positive = draft.training.labels.positive
        splits = folds(draft.training, min(self.folds, draft.training.rarer_patients), context.rng)
        parts = map_threads(
            lambda task: self._held_out(draft, ranking, fit, sizes, *task[0], task[1]),
            list(zip(splits, context.rng.spawn(len(splits)), strict=True)),
        )
        truth = positive[np.concatenate([held for _, held in splits])]
        return pd.DataFrame([_errors(score, truth) for score in np.hstack(parts)])

    def _held_out(
        self,
        draft: Draft,
        ranking: Ranking,
        fit: FitClassifier,
        sizes: list[int],
        kept: np.ndarray,
        held_out: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Probabilities of the held-out samples, one row for each size."""
        fold = replace(draft, training=draft.training.take(kept))
        x, unseen = examples(fold), draft.candidates.take(columns=held_out)
        order = (self.rank(x, fold.training.labels.positive, rng) if self.nested else ranking).order
        models = (fit.fit(x[:, order[:size]], draft.features[order[:size]], fold.training, rng) for size in sizes)
        return np.array([model.probability(unseen) for model in models])

    def account(self, draft: Draft) -> str:
        if (passed := draft.kept_by(self.step)) is None:
            return "A class had too few patients to select features."
        return f"{self.describe()} {self._size(draft)}" if passed else self.describe()

    def _size(self, draft: Draft) -> str:
        if self.size is not None:
            return f"At most the best {self.size} were kept."
        repeated = "repeated" if self.nested else "not repeated"
        rounds = f"{self.fold_repeats} rounds of " * (self.fold_repeats > 1)
        return (
            f"The number of features was chosen to minimize balanced error in {rounds}"
            f"{min(self.folds, draft.training.rarer_patients)}-fold cross-validation by patient, "
            f"with the ranking {repeated} in each fold."
        )


def _errors(score: np.ndarray, positive: np.ndarray) -> dict[str, float]:
    """Each class counts equally, as it does in fitting."""

    def balanced(loss: np.ndarray) -> float:
        return float(loss[positive].mean() + loss[~positive].mean()) / 2

    return {
        "error": balanced((score > 0.5) != positive),
        "brier": balanced((score - positive) ** 2),
        "roc_auc": float(roc_auc_score(positive, score)),
    }
