"""Log-rank tests of many features, each split at its median, with p-values from permuted outcomes."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from splicesig.matrix import Matrix
from splicesig.outcome import Survival


@dataclass(frozen=True, eq=False)
class MedianLogrank:
    """One log-rank test for each feature, NaN where its median does not split the patients."""

    z: np.ndarray
    """Observed minus expected events above the median, over its SD under permutation."""
    p_value: np.ndarray


def logrank_scores(survival: Survival) -> np.ndarray:
    """Return each patient's event minus their Nelson-Aalen hazard. A group's sum is its observed minus expected."""
    _, level, leaving = np.unique(survival.time, return_inverse=True, return_counts=True)
    at_risk = leaving[::-1].cumsum()[::-1]
    return survival.event - (np.bincount(level, survival.event) / at_risk).cumsum()[level]


def median_logrank(matrix: Matrix, survival: Survival, permutations: int, rng: np.random.Generator) -> MedianLogrank:
    """Test each feature, which must have no missing value, split at its median.

    Permuting outcomes only permutes the scores, so the tests are a matrix product.
    """
    # A library's test takes over 1 ms for one feature and one permutation, and a screen needs millions.
    scores = logrank_scores(survival)
    shuffled = rng.permuted(np.tile(scores, (permutations, 1)), axis=1).T
    z, p_value = [], []
    for block in matrix.blocks(cells=(1 << 22) * len(scores) // max(len(scores), permutations)):
        high = _above_median(block).astype(np.float64)
        excess, size = high @ scores, high.sum(axis=1)
        variance = size * (1 - size / len(scores)) * (scores @ scores) / max(1, len(scores) - 1)
        variance[variance == 0] = np.nan
        # Equal sums must count as equal, in whatever order they were added up.
        as_extreme = (abs(high @ shuffled) >= abs(excess)[:, None] - 1e-9).sum(axis=1)
        z.append(excess / np.sqrt(variance))
        p_value.append(np.where(np.isnan(variance), np.nan, (1 + as_extreme) / (1 + permutations)))
    return MedianLogrank(np.concatenate(z), np.concatenate(p_value))


def combine_fisher(p_values: np.ndarray) -> np.ndarray:
    """Combine p-values over the first axis (Fisher). The result is small if any cohort's evidence is strong."""
    # One NaN would make scipy loop over the features, which is 400 times slower.
    combined = stats.combine_pvalues(np.nan_to_num(p_values, nan=1.0), method="fisher", axis=0).pvalue
    return np.where(np.isnan(p_values).any(axis=0), np.nan, combined)


def combine_max_p(p_values: np.ndarray) -> np.ndarray:
    """Combine p-values over the first axis by the largest, which is small only if every cohort shows an effect."""
    return p_values.max(axis=0) ** len(p_values)


def _above_median(block: np.ndarray) -> np.ndarray:
    """Mark the values above each row's median. Where most values sit at a ceiling, the ceiling is the high group."""
    median = np.median(block, axis=1, keepdims=True)
    high = block > median
    return np.where(high.any(axis=1, keepdims=True), high, block >= median)
