"""Fitting the classifiers that vote. `x` is samples by features, as measured: each fit oversamples for itself."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from splicesig.stats.classifiers.oversampling import Oversampling, oversample

Line = tuple[np.ndarray, float]
"""Coefficients on the unscaled features, and an intercept."""


def fit_forest(
    x: np.ndarray, positive: np.ndarray, how: Oversampling, rng: np.random.Generator, trees: int
) -> list[Any]:
    """Fit a random forest to the oversampled classes, and return its trees."""
    seed = int(rng.integers(2**32))
    return random_forest(*oversample(x, positive, how, rng), trees, seed)


def random_forest(x: np.ndarray, positive: np.ndarray, trees: int, seed: int) -> list[Any]:
    """Return the `tree_` of each estimator of `RandomForestClassifier(trees, random_state=seed)`.

    That class copies its settings for each tree, which on a few hundred samples doubles the time.
    """
    x = np.asfortranarray(x, dtype=np.float32)
    if not np.isfinite(x).all():
        raise ValueError("a forest's features must be finite in single precision")
    random, grown = np.random.RandomState(seed), []
    estimator = DecisionTreeClassifier(max_features="sqrt", random_state=random)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for own_seed in random.randint(np.iinfo(np.int32).max, size=trees).tolist():
            random.seed(own_seed)
            times_drawn = np.bincount(random.randint(len(x), size=len(x)), minlength=len(x))
            random.seed(own_seed)
            grown.append(estimator.fit(x, positive, sample_weight=times_drawn, check_input=False).tree_)
    return grown


def fit_logistic(x: np.ndarray, positive: np.ndarray, how: Oversampling, rng: np.random.Generator) -> Line:
    """Fit the log odds by logistic regression, with a ridge penalty on standardized features."""
    return _standardized(LogisticRegression(max_iter=1000), *oversample(x, positive, how, rng))


def fit_svm(
    x: np.ndarray,
    positive: np.ndarray,
    how: Oversampling,
    rng: np.random.Generator,
    folds: Iterable[tuple[np.ndarray, np.ndarray]],
) -> Line:
    """Fit the log odds as a linear SVM's margin, through a sigmoid fitted to the held-out margins of `folds`."""

    def fit(samples: np.ndarray) -> Line:
        return _standardized(SVC(kernel="linear"), *oversample(x[samples], positive[samples], how, rng))

    weights, intercept = fit(np.arange(len(x)))
    margin = x @ weights + intercept
    for kept, held_out in folds:
        if len(np.unique(positive[kept])) == 2:
            fold_weights, fold_intercept = fit(kept)
            margin[held_out] = x[held_out] @ fold_weights + fold_intercept
    # Balanced, as oversampling makes the other voters.
    sigmoid = LogisticRegression(class_weight="balanced").fit(margin[:, None], positive)
    slope, offset = sigmoid.coef_.item(), sigmoid.intercept_.item()
    if slope <= 0:  # The margin predicts nothing, so it abstains rather than vote upside down.
        return np.zeros_like(weights), 0.0
    return slope * weights, slope * intercept + offset


def _standardized(model: LogisticRegression | SVC, x: np.ndarray, positive: np.ndarray) -> Line:
    mean, sd = x.mean(axis=0), x.std(axis=0)
    # A constant's SD is rounding, which must not be blown up.
    scale = np.where(sd > len(x) * np.finfo(float).eps * abs(mean), sd, 1)
    with config_context(skip_parameter_validation=True):
        model.fit((x - mean) / scale, positive)
    weights = model.coef_[0] / scale
    return weights, float(model.intercept_[0] - weights @ mean)
