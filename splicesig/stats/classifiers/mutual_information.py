"""Mutual information between continuous features and a class (Ross 2014).

This is the estimate of scikit-learn's `mutual_info_classif`, and the tests hold it to that. In one dimension
a sort finds the neighbours, which spares the search trees that would take most of the time of SVFS.
"""

import numpy as np
from scipy.special import digamma

from splicesig.compiled import compiled

NEIGHBOURS = 3
STRIDE = 6
"""Samples compared at once, which is quicker than a branch after each that the processor cannot predict."""


def mutual_information(x: np.ndarray, positive: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Return the mutual information of each column of `x` with the class, in nats. Each class needs two samples."""
    sd = x.std(axis=0)
    x = x / np.where(sd > 0, sd, 1)
    # The estimate assumes distinct values, so ties are broken at random.
    x += 1e-10 * np.maximum(1, np.abs(x).mean(axis=0)) * random.standard_normal(x.shape)
    rows = np.ascontiguousarray(x.T)
    class_size = np.where(positive, positive.sum(), (~positive).sum())
    psi = digamma(np.arange(len(x) + 1))
    constant = psi[len(x)] + np.mean(psi[np.minimum(NEIGHBOURS, class_size - 1)] - psi[class_size])
    closer = _closer_than_neighbour(rows, np.argsort(rows, axis=1), np.ascontiguousarray(positive))
    return np.maximum(constant - psi[closer].mean(axis=1), 0)


@compiled()
def _closer_than_neighbour(rows: np.ndarray, order: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Count the samples, itself included, nearer to each than its k-th neighbour of the same class, in `order`."""
    closer, samples = np.empty(rows.shape, dtype=np.int64), len(positive)
    # Sorted, between margins at infinity: all values, and each class's with its places among them.
    row, own = np.full(samples + 2 * STRIDE, np.inf), np.full((2, samples + 2 * NEIGHBOURS), np.inf)
    place, size = np.empty((2, samples), np.int64), np.empty(2, np.int64)
    for feature in range(len(rows)):
        size[0] = size[1] = 0
        for at in range(samples):
            value, label = rows[feature, order[feature, at]], int(positive[order[feature, at]])
            row[STRIDE + at] = own[label, NEIGHBOURS + size[label]] = value
            place[label, size[label]] = at
            size[label] += 1
        for label in range(2):
            k = min(NEIGHBOURS, size[label] - 1)
            for rank in range(size[label]):
                near, at, radius = own[label, rank + NEIGHBOURS - k :], place[label, rank], np.inf
                for first in range(k + 1):
                    radius = min(radius, max(abs(near[k] - near[first]), near[first + k] - near[k]))
                closer[feature, at] = 1 + _within(row, STRIDE + at, -1, radius) + _within(row, STRIDE + at, 1, radius)
    return closer


@compiled(inline="always")
def _within(row: np.ndarray, at: int, direction: int, radius: float) -> int:
    """Count the values on one side of `row[at]` that are nearer to it than the radius."""
    count = compared = 0
    while count == compared:
        for step in range(1, STRIDE + 1):
            count += abs(row[np.uint64(at + direction * (compared + step))] - row[at]) < radius
        compared += STRIDE
    return count
