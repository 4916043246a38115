"""A cohort's molecular profiles, and the standardized variable features on which two cohorts are compared."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from splicesig.discovery.moments import mid_ranks, moments
from splicesig.matrix import Matrix
from splicesig.stats.threads import chunks

FEATURES = 2000
MIN_FEATURES = 30
"""Fewer features than this are a panel, and no whole profile."""
MIN_SAMPLES = 10
"""Fewer samples than this cannot say what is usual for a feature."""
_FEATURES_FOR_DISTANCE, _STRANGERS = 100, 30_000

Shared = tuple[np.ndarray, np.ndarray]
"""The rows at which two matrices hold the same features."""


@dataclass(frozen=True, eq=False)
class Profiles:
    """A matrix with what is usual for each feature, which is worked out once for all its comparisons."""

    matrix: Matrix
    mean: np.ndarray
    sd: np.ndarray
    spread: np.ndarray
    """Whole numbers in the order of the SDs; 0 for a constant, and where over a fifth is missing."""

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        present, mean, sd = moments(matrix.values)
        sd = sd * np.sqrt(np.maximum(present - 1, 0) / np.maximum(present, 1))
        usable = np.where(5 * present >= 4 * len(matrix.samples), sd.round(9), 0)
        return cls(matrix, mean, sd, np.unique(np.r_[0, usable], return_inverse=True)[1][1:])

    def __len__(self) -> int:
        return len(self.matrix.samples)


def shared_by_name(matrix: Matrix, other: Matrix) -> Shared:
    names = matrix.features.intersection(other.features).sort_values()
    return matrix.features.get_indexer(names), other.features.get_indexer(names)


@dataclass(frozen=True, eq=False)
class ProfilePair:
    """Two cohorts' profiles, or one cohort's twice."""

    ours: Profiles
    theirs: Profiles
    shared: Shared

    @classmethod
    def of(cls, matrix: Matrix, other: Matrix) -> Self:
        return cls(Profiles.of(matrix), Profiles.of(other), shared_by_name(matrix, other))

    @cached_property
    def _variable(self) -> Shared:
        """Return the rows of the features that can be compared, the most variable first; none with too few samples."""
        sides = zip((self.ours, self.theirs), self.shared, strict=True)
        spreads = np.array([each.spread[rows] for each, rows in dict(sides).items() if len(each) >= MIN_SAMPLES])
        chosen = np.zeros(0, np.intp)
        if len(spreads) and len(self.ours) and len(self.theirs):
            usable = np.flatnonzero((spreads > 0).all(axis=0))
            ranks = np.sum([mid_ranks(spread[usable]) for spread in spreads], axis=0)
            chosen = usable[np.argsort(-ranks, kind="stable")[:FEATURES]]
        return self.shared[0][chosen], self.shared[1][chosen]

    @property
    def features(self) -> int:
        """Return the number of features that are compared."""
        return len(self._variable[0])

    def z_scores(self, side: int, features: int = FEATURES, on_one_scale: bool = False) -> np.ndarray:
        """Return the z-scores, features by samples, of our cohort (`side` 0) or theirs (1), in float32.

        They are in SDs of the cohort itself, which removes its platform. They are in those of the larger cohort
        `on_one_scale`, and where a cohort has too few samples.
        """
        both = self.ours, self.theirs
        scale = int(len(self.theirs) > len(self.ours)) if on_one_scale or len(both[side]) < MIN_SAMPLES else side
        z, rows = both[side].matrix.values[self._variable[side][:features]], self._variable[scale][:features]
        z -= both[scale].mean[rows, None].astype(z.dtype)
        z /= both[scale].sd[rows, None].astype(z.dtype)
        return np.asarray(z, np.float32)

    def on_each_scale(self, features: int = FEATURES) -> Iterator[list[np.ndarray]]:
        """Yield both cohorts' samples by features, in SDs: of the larger cohort, and then each of its own."""
        for on_one_scale in (True, False):
            yield [np.ascontiguousarray(self.z_scores(side, features, on_one_scale).T) for side in (0, 1)]

    def distances(self, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """Return how far apart the samples at these positions are, pair by pair.

        A distance is the root mean square difference in SDs: on one scale, or on each cohort's own if that is less.
        """
        found = np.full(len(ours), np.inf)
        for a, b in self.on_each_scale(_FEATURES_FOR_DISTANCE):
            for part in chunks(len(ours), 2000):
                squares = (a[ours[part]] - b[theirs[part]]) ** 2
                known = np.count_nonzero(~np.isnan(squares), axis=1)
                mean = np.fmax(squares, 0).sum(axis=1) / np.maximum(known, 1)
                found[part] = np.minimum(found[part], np.where(2 * known > a.shape[1], np.sqrt(mean), np.inf))
        return found

    def other_distances(self, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """Return the sorted `distances` of a random sample of the pairs other than these."""
        sizes = len(self.ours), len(self.theirs)
        pairs = sizes[0] * sizes[1]
        drawn = np.random.default_rng(0).choice(pairs, min(pairs, _STRANGERS), replace=False)
        others = np.unravel_index(np.setdiff1d(drawn, np.ravel_multi_index((ours, theirs), sizes)), sizes)
        return np.sort(self.distances(*others))
