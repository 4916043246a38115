"""Oversampling the rarer of two classes, only ever among the samples that a model is fitted to.

The samples are those of imbalanced-learn for the same seed, and the tests hold them to that. It checks its input and
seeks the neighbours anew for each draw, which takes far longer than the draw, and SVFS makes thousands.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

Oversampling = Literal["smote", "random"]
NEIGHBOURS = 5


class Draw(NamedTuple):
    """New samples, each a `step` of the way from the sample at `start` to that at `end`."""

    start: np.ndarray
    end: np.ndarray
    step: np.ndarray

    def added_to(self, x: np.ndarray) -> np.ndarray:
        """Return the samples (rows of `x`), then the new ones."""
        return np.concatenate([x, x[self.start] + self.step[:, None] * (x[self.end] - x[self.start])])


class Oversampler:
    """A sampler that draws enough new samples of the rarer class to match the other. `x` is samples by features."""

    def __init__(self, x: np.ndarray, positive: np.ndarray, how: Oversampling) -> None:
        self._rarer = np.flatnonzero(positive if 2 * positive.sum() < len(positive) else ~positive)
        if not len(self._rarer):
            raise ValueError("oversampling needs samples of both classes")
        self._lacking = len(x) - 2 * len(self._rarer)
        self._neighbours = _nearest(x[self._rarer]) if how == "smote" and len(self._rarer) > 1 else None
        self.positive = np.append(positive, np.full(self._lacking, positive[self._rarer[0]]))
        """The classes of the samples, then of the new ones."""

    def draw(self, random: np.random.RandomState) -> Draw:
        """Draw copies, or by SMOTE (Chawla et al. 2002) points on the way from a sample to one of its nearest."""
        if self._neighbours is None:
            copied = self._rarer[random.randint(len(self._rarer), size=self._lacking)]
            return Draw(copied, copied, np.zeros(self._lacking))
        own, nth = np.divmod(random.randint(self._neighbours.size, size=self._lacking), self._neighbours.shape[1])
        return Draw(self._rarer[own], self._rarer[self._neighbours[own, nth]], random.uniform(size=self._lacking))


def oversample(
    x: np.ndarray, positive: np.ndarray, how: Oversampling, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the samples (rows of `x`) with one draw of new ones, and their classes."""
    sampler = Oversampler(x, positive, how)
    return sampler.draw(np.random.RandomState(rng.integers(2**32))).added_to(x), sampler.positive


def _nearest(x: np.ndarray) -> np.ndarray:
    """Return the positions of each sample's nearest others, the nearest first."""
    distance = squareform(pdist(x, "sqeuclidean"))
    np.fill_diagonal(distance, -1)
    return np.argsort(distance, axis=1, kind="stable")[:, 1 : NEIGHBOURS + 1].copy()
