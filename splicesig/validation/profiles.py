"""Finding one tumour measured twice, by its molecular profile.

Raw PSI correlates above 0.99 between strangers, so profiles are compared over standardized variable features.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from splicesig.matrix import Matrix
from splicesig.survival.threads import chunks

FEATURES = 2000
MIN_FEATURES = 30
MIN_SAMPLES = 10
"""Fewer cannot say what is usual for a feature."""
MAX_COMPONENTS = 5
MIN_COMPONENT = 5
"""In samples' worth of variance. Copies of one tumour make a smaller component, which must stay."""
MIN_CORRELATION = 0.5
MIN_LEAD = 0.45
"""Over the runner-up, on Fisher's z scale."""
COPY = 0.9
MAX_COPIES = 2
"""More rivals than this above `COPY` are a cluster of strangers."""
_FEATURES_FOR_DISTANCE, _STRANGERS = 100, 30_000


@dataclass(frozen=True)
class ProfileMatch:
    sample: str
    other_sample: str
    correlation: float
    runner_up: float


def match_profiles(
    matrix: Matrix, patients: np.ndarray, other: Matrix, other_patients: np.ndarray
) -> list[ProfileMatch]:
    """Mutual best matches far above the runner-up. Give the same matrix twice to search within it."""
    features = variable_features(matrix, other)
    if len(features) < MIN_FEATURES:
        return []
    ours, theirs = matrix.reindex(features).values, other.reindex(features).values
    correlation = _correlations(_standardized(ours, theirs), None if matrix is other else _standardized(theirs, ours))
    if matrix is other:
        correlation[patients[:, None] == patients] = -1
    # With few features, strangers' correlations scatter widely.
    lead = max(MIN_LEAD, 4 / np.sqrt(len(features)))

    matches = []
    candidates = (correlation == correlation.max(axis=1, keepdims=True)) | (correlation >= COPY)
    for row, column in np.argwhere(candidates & (correlation >= MIN_CORRELATION)):
        best = float(correlation[row, column])
        if matrix is other and matrix.samples[row] > matrix.samples[column]:
            continue
        # A patient's second sample is no rival to the first.
        runner_up = max(
            _strongest(correlation[row, other_patients != other_patients[column]], best),
            _strongest(correlation[patients != patients[row], column], best),
        )
        if _fisher_z(best) - _fisher_z(runner_up) >= lead:
            matches.append(ProfileMatch(matrix.samples[row], other.samples[column], best, runner_up))
    return matches


def distances(matrix: Matrix, other: Matrix, ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far apart the samples at these positions are, pair by pair; and, sorted, how far other pairs are.

    A distance is the root mean square difference in SDs: on one scale, or on each cohort's own if that is less.
    """
    sizes = len(matrix.samples), len(other.samples)
    features = variable_features(matrix, other)[:_FEATURES_FOR_DISTANCE]
    if not len(features):
        return np.full(len(ours), np.inf), np.zeros(0)
    pairs = sizes[0] * sizes[1]
    drawn = np.random.default_rng(0).choice(pairs, min(pairs, _STRANGERS), replace=False)
    others = np.unravel_index(np.setdiff1d(drawn, np.ravel_multi_index((ours, theirs), sizes)), sizes)
    rows, columns = np.r_[ours, others[0]], np.r_[theirs, others[1]]
    found = np.full(len(rows), np.inf)
    for a, b in on_each_scale(matrix, other, features):
        for part in chunks(len(rows), 10_000):
            squares = (a[rows[part]] - b[columns[part]]) ** 2
            known = np.count_nonzero(~np.isnan(squares), axis=1)
            mean = np.nansum(squares, axis=1) / np.maximum(known, 1)
            found[part] = np.minimum(found[part], np.where(2 * known > len(features), np.sqrt(mean), np.inf))
    return found[: len(ours)], np.sort(found[len(ours) :])


def on_each_scale(matrix: Matrix, other: Matrix, features: pd.Index) -> Iterator[tuple[np.ndarray, ...]]:
    """Both cohorts' samples by features, in SDs: of the larger cohort, and then each of its own."""
    both = matrix.reindex(features).values, other.reindex(features).values
    larger = max(both, key=lambda values: values.shape[1])
    own = [values if values.shape[1] >= MIN_SAMPLES else larger for values in both]
    for references in ((larger, larger), own):
        yield tuple(_z_scores(*each).T.astype(np.float32) for each in zip(both, references, strict=True))


def _z_scores(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return (values - np.nanmean(reference, axis=1, keepdims=True)) / np.nanstd(reference, axis=1, keepdims=True)


def _strongest(rivals: np.ndarray, best: float) -> float:
    """A third copy of one tumour must not hide the second."""
    copies = rivals >= COPY
    return float((rivals[~copies] if best >= COPY and copies.sum() <= MAX_COPIES else rivals).max(initial=0))


def _fisher_z(correlation: float) -> float:
    return float(np.arctanh(min(correlation, 0.9999)))


def variable_features(matrix: Matrix, other: Matrix) -> pd.Index:
    """Those on which two cohorts' values can be compared, the most variable first; none with too few samples."""
    sizes = len(matrix.samples), len(other.samples)
    if max(sizes) < MIN_SAMPLES or not min(sizes):
        return matrix.features[:0]
    shared = matrix.features.intersection(other.features).sort_values()
    references = [one for one in dict.fromkeys((matrix, other)) if len(one.samples) >= MIN_SAMPLES]
    spread = pd.concat([_spread(one)[shared] for one in references], axis=1)
    ranks = spread[(spread > 0).all(axis=1)].rank().sum(axis=1)
    return ranks.sort_values(ascending=False, kind="stable").index[:FEATURES]


def _spread(matrix: Matrix) -> pd.Series:
    """The SD of each feature; 0 where over a fifth is missing."""
    parts = []
    for block in matrix.blocks():
        usable = np.isnan(block).mean(axis=1) <= 0.2
        parts.append(np.zeros(len(block)))
        parts[-1][usable] = np.nanstd(block[usable], axis=1).round(9)
    return pd.Series(np.concatenate(parts), matrix.features)


def _standardized(values: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """Each cohort's own scale removes its platform."""
    z = _z_scores(values, values if values.shape[1] >= MIN_SAMPLES else fallback)
    # Two strangers who are extreme in the same few features must not look alike for that alone.
    z = np.clip(np.nan_to_num(z), -3, 3)
    return np.asarray(z - z.mean(axis=0))


def _correlations(ours: np.ndarray, theirs: np.ndarray | None) -> np.ndarray:
    """Without the leading principal components: the batches and subtypes that make strangers alike."""
    from sklearn.utils.extmath import randomized_svd

    z = _unit(ours if theirs is None else np.hstack([ours, theirs]))
    directions, sizes, _ = randomized_svd(z, MAX_COMPONENTS, random_state=0)
    shared = directions[:, sizes**2 >= MIN_COMPONENT]
    z = _unit(z - shared @ (shared.T @ z))
    return np.asarray(z[:, : ours.shape[1]].T @ (z if theirs is None else z[:, ours.shape[1] :]))


def _unit(columns: np.ndarray) -> np.ndarray:
    return np.asarray(columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-12))
