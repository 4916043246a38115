"""Boruta (Kursa and Rudnicki 2010): the features that a forest finds more useful than shuffled copies."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from boruta import BorutaPy
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state

from splicesig.stats.classifiers.oversampling import Oversampler


@dataclass(frozen=True, eq=False)
class Relevance:
    """Boruta's verdicts, with one entry for each feature."""

    confirmed: np.ndarray
    importance: np.ndarray
    """Mean Gini importance over the rounds, counting 0 once a feature is rejected."""

    @property
    def order(self) -> np.ndarray:
        """Return the positions of all features, best first: the confirmed lead."""
        return np.lexsort((-self.importance, ~self.confirmed))


class _OversampledForest(BaseEstimator):
    """A forest that oversamples after Boruta has added its shadows.

    Copies made earlier would agree in every real feature and in no shadow, so noise would beat the shadows.
    """

    def __init__(
        self,
        most_trees: int,
        n_estimators: int = 100,
        max_depth: int = 7,
        random_state: np.random.RandomState | None = None,
    ) -> None:
        self.most_trees = most_trees
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.random_state = random_state

    def fit(self, x: np.ndarray, positive: np.ndarray) -> Self:
        random = check_random_state(self.random_state)
        balanced = np.append(np.arange(len(x)), Oversampler(x, positive.astype(bool), "random").draw(random).start)
        # On a 0/1 outcome squared error is half the Gini impurity, so these are a classifier's splits.
        tree = DecisionTreeRegressor(max_depth=self.max_depth, max_features="sqrt", random_state=random)
        x, outcome = np.asfortranarray(x, dtype=np.float32), positive.astype(float)
        trees = min(self.n_estimators, self.most_trees)
        self.feature_importances_ = np.zeros(x.shape[1])
        # Boruta has checked the values. Checking them and the settings again would take longer than growing a tree.
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(trees):
                drawn = balanced[random.randint(len(balanced), size=len(balanced))]
                tree.fit(x, outcome, sample_weight=np.bincount(drawn, minlength=len(x)), check_input=False)
                self.feature_importances_ += tree.feature_importances_ / trees
        return self


def boruta(
    x: np.ndarray,
    positive: np.ndarray,
    rng: np.random.Generator,
    *,
    trees: int = 500,
    rounds: int = 50,
    alpha: float = 0.01,
) -> Relevance:
    """Run Boruta on `x`, samples by features with nothing missing. Do not oversample it first: each round does.

    `trees` is the most that a round grows; later rounds, with fewer features left, need fewer.
    """
    selector = BorutaPy(
        _OversampledForest(trees),
        n_estimators="auto",
        alpha=alpha,
        max_iter=rounds + 1,
        random_state=int(rng.integers(2**32)),
    )
    selector.fit(np.asarray(x, dtype=np.float32), np.asarray(positive, dtype=int))
    # Where it rejects nothing the package marks even tentative features as supported; its ranks are right.
    confirmed = selector.ranking_ == 1
    importance = np.nan_to_num(selector.importance_history_[1:]).mean(axis=0)
    return Relevance(confirmed, importance)
