"""Singular-vector feature selection (Afshar and Usefi 2021), repeated on fresh SMOTE samples.

A has samples in rows and b holds their labels. SMOTE adds only mixtures of rows, so the row space of A never
changes: one decomposition serves every repeat, which then works on as many coordinates as there are samples.
With independent rows pinv(A) b fits every sample exactly, and so every mixture within a class: it too never changes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.linalg import orth
from scipy.spatial.distance import squareform

from splicesig.stats.classifiers.mutual_information import mutual_information
from splicesig.stats.classifiers.oversampling import Oversampler

MAX_RELEVANT = 5_000
"""Only the heaviest weights go on to grouping, whose memory is quadratic. A genome leaves a few hundred."""
ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Choices:
    """What the repeats of SVFS chose, with one entry for each feature."""

    frequency: np.ndarray
    """The share of repeats that chose the feature."""
    information: np.ndarray
    """The feature's mean mutual information with the label in those repeats."""

    @property
    def order(self) -> np.ndarray:
        """Return the positions of all features, the most often chosen first."""
        return np.lexsort((-self.information, -self.frequency))


def svfs(
    x: np.ndarray,
    positive: np.ndarray,
    rng: np.random.Generator,
    *,
    repeats: int = 1000,
    relevance: float = 3,
    redundancy: float = 4,
    group_size: int = 50,
    per_group: int = 5,
    max_features: int = 100,
) -> Choices:
    """Select features by repeated SVFS. `x` is samples by features, with nothing missing."""
    basis = orth(x.T, rcond=ROUNDING)
    coordinates = x @ basis
    chosen, information = np.zeros(x.shape[1]), np.zeros(x.shape[1])
    # A gene that is every sample's highest is constant once scaled. It earns weight as an intercept, and tells nothing.
    varies = np.ptp(x, axis=0) > 0
    sampler, random = Oversampler(coordinates, positive, "smote"), np.random.RandomState()
    b, relevant, groups = sampler.positive, np.empty(0, dtype=np.intp), []
    for repeat in range(repeats if basis.size else 0):
        random.seed(rng.integers(2**32))
        draw = sampler.draw(random)
        if repeat == 0 or basis.shape[1] < len(x):
            weight = np.abs(basis @ np.linalg.lstsq(draw.added_to(coordinates), b.astype(float))[0]) * varies
            if not np.array_equal(heavy := _heavy(weight, relevance), relevant):
                relevant = heavy
                groups = [relevant[group] for group in dependent_groups(x[:, relevant], redundancy, group_size)]
            shortlists = [group[np.argsort(-weight[group], kind="stable")[:per_group]] for group in groups]
            listed = np.concatenate([relevant[:0], *shortlists])
            sizes = np.array([len(shortlist) for shortlist in shortlists], dtype=np.intp)
        if not groups:
            continue
        gain = np.zeros(x.shape[1])
        random.seed(rng.integers(2**32))
        gain[listed] = mutual_information(draw.added_to(x[:, listed]), b, random)
        by_group = np.lexsort((-gain[listed], np.repeat(np.arange(len(sizes)), sizes)))
        best = listed[by_group[sizes.cumsum() - sizes]]
        best = best[np.lexsort((-weight[best], -gain[best]))[:max_features]]
        chosen[best] += 1
        information[best] += gain[best]
    return Choices(chosen / repeats, information / np.maximum(chosen, 1))


def _heavy(weight: np.ndarray, relevance: float) -> np.ndarray:
    heavy = np.flatnonzero(weight > relevance * weight.mean())
    return np.sort(heavy[np.argsort(-weight[heavy], kind="stable")[:MAX_RELEVANT]])


def dependent_groups(a: np.ndarray, redundancy: float, group_size: int) -> list[np.ndarray]:
    """Group the columns that are connected through |I - pinv(A) A|.

    A group that is too large loses its weakest links first.
    """
    if a.shape[1] < 2:
        return list(np.arange(a.shape[1])[:, None])
    basis = orth(a.T, rcond=ROUNDING)
    projector = np.abs(np.eye(a.shape[1]) - basis @ basis.T)
    # Between independent columns the entry is zero but for rounding, which must link nothing.
    projector[projector < ROUNDING] = 0
    strength = projector / np.maximum(projector.mean(axis=0), ROUNDING)
    distance = 1 / (1 + np.maximum(strength, strength.T))
    groups, waiting = [], [to_tree(linkage(squareform(distance, checks=False), "single"))]
    while waiting:
        node = waiting.pop()
        if node.is_leaf() or (node.count <= group_size and node.dist < 1 / (1 + redundancy)):
            groups.append(np.sort(node.pre_order()))
        else:
            waiting += [node.left, node.right]
    return groups
