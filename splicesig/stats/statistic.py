"""A statistic with each patient's influence on it, from which errors of paired differences follow."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

Z = float(ndtri(0.975))
"""Standard errors to either end of a 95% interval."""


class NotEstimable(Exception):
    """These patients cannot give this number. The message is the reason that is stored in its place."""

    def __init__(self, reason: str, brief: str | None = None) -> None:
        """`brief` stands for a long reason where the reasons of several cohorts are listed."""
        super().__init__(reason)
        self.brief = brief


@dataclass(frozen=True, eq=False)
class Statistic:
    value: float
    influence: np.ndarray
    """The derivative of the value by each patient's weight (the infinitesimal jackknife)."""

    @property
    def std_error(self) -> float:
        return float(np.linalg.norm(self.influence))

    def by_cluster(self, clusters: np.ndarray | None) -> "Statistic":
        """Return the statistic with one influence for each cluster, such as a patient's samples."""
        if clusters is None:
            return self
        return Statistic(self.value, np.bincount(np.unique(clusters, return_inverse=True)[1], self.influence))

    def __sub__(self, other: "Statistic") -> "Statistic":
        """Return the paired difference. Both must come from the same patients in the same order."""
        return Statistic(self.value - other.value, self.influence - other.influence)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Return Holm's (1979) adjusted p-values.

    statsmodels' version collects all garbage, which takes a second in a run.
    """
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
