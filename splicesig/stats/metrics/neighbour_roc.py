"""The nearest-neighbour time-dependent ROC curve (Heagerty, Lumley and Pepe 2000)."""

from dataclasses import dataclass

import numpy as np

from splicesig.outcome import Survival


@dataclass(frozen=True, eq=False)
class NeighbourRoc:
    """A ROC curve with one point for each distinct score, rising. A patient is called positive above the threshold."""

    threshold: np.ndarray
    true_positive: np.ndarray
    false_positive: np.ndarray

    @property
    def auc(self) -> float:
        return -float(np.trapezoid(np.r_[1, self.true_positive], np.r_[1, self.false_positive]))

    @property
    def nearest_corner(self) -> int:
        """Return the point closest to a perfect test, of those that leave patients on both sides."""
        distance = np.hypot(1 - self.true_positive, self.false_positive)
        return int(distance[: max(1, len(distance) - 1)].argmin())


def is_estimable(survival: Survival, horizon: float) -> bool:
    """Tell whether someone had an event by the horizon and someone was followed beyond it."""
    return bool((survival.event & (survival.time <= horizon)).any() and (survival.time > horizon).any())


def neighbour_roc(score: np.ndarray, survival: Survival, horizon: float, span: float | None = None) -> NeighbourRoc:
    """Return the ROC curve at an estimable horizon. `span` is the share of patients in half a neighbourhood."""
    span = 0.25 * len(score) ** -0.2 if span is None else span
    ranked = np.sort(score)
    levels, first, patients = np.unique(ranked, return_index=True, return_counts=True)
    # As in survivalROC: a neighbourhood reaches `span` up the ranks, and as far down in score.
    radius = ranked[np.minimum(first + int(len(score) * span + 0.5), len(score) - 1)] - levels

    by_time = np.lexsort((~survival.event, survival.time))
    score, case = score[by_time], (survival.event & (survival.time <= horizon))[by_time]
    surviving = np.array(
        [_kaplan_meier(case[abs(score - level) <= reach]) for level, reach in zip(levels, radius, strict=True)]
    )
    return NeighbourRoc(levels, _share_above(patients * (1 - surviving)), _share_above(patients * surviving))


def _kaplan_meier(case: np.ndarray) -> float:
    """Return the Kaplan-Meier survival past the last case, for patients in order of time, events first among ties."""
    # Called once for each distinct score, where scikit-survival's whole curve takes 0.5 ms or more.
    return float(np.prod(1 - case / np.arange(len(case), 0, -1)))


def _share_above(weight: np.ndarray) -> np.ndarray:
    below = weight.cumsum()
    return 1 - below / below[-1]
