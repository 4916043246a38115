"""Inverse probability of censoring weights, from the reverse Kaplan-Meier curve of the patients at hand."""

import numpy as np

from splicesig.outcome import Survival
from splicesig.stats.statistic import NotEstimable


class Censoring:
    """G(t), the chance of being still uncensored. At a tied time, events of either kind come before censoring."""

    def __init__(self, outcome: Survival) -> None:
        # `influence` needs the risk sets and hazards behind the curve, which scikit-survival does not return.
        self._ended = outcome.ended
        self.times, self._slot, leaving = np.unique(outcome.time, return_inverse=True, return_counts=True)
        censored = np.bincount(self._slot, weights=~self._ended, minlength=len(self.times))
        # Where everybody left has an event, nobody can be censored and the hazard is 0 over 1.
        self._at_risk = np.maximum(len(outcome) - np.cumsum(leaving) + censored, 1)
        self._hazard = censored / self._at_risk
        self._uncensored = np.concatenate([[1.0], np.cumprod(1 - self._hazard)])

    def steps_before_exit(self) -> np.ndarray:
        """Return how many steps of the curve lie strictly before each patient's own time."""
        return self._slot

    def steps_through(self, time: float) -> int:
        return int(np.searchsorted(self.times, time, side="right"))

    def weights(self, steps: np.ndarray) -> np.ndarray:
        return 1 / self._uncensored[steps]

    def weights_at_exit(self) -> np.ndarray:
        """Return 1 / G just before each patient's own time."""
        return self.weights(self._slot)

    def influence(self, steps: np.ndarray, sensitivity: np.ndarray) -> np.ndarray:
        """Return each patient's influence on a statistic by way of the estimated weights.

        `sensitivity` is the statistic's derivative by the logarithm of each weight, taken at `steps`.
        """
        by_step = np.bincount(steps, weights=sensitivity, minlength=len(self.times) + 1)
        jump = np.cumsum(by_step[::-1])[::-1][1:] / self._at_risk
        compensator = np.concatenate([[0.0], np.cumsum(jump * self._hazard)])
        censored = ~self._ended
        return np.asarray(censored * jump[self._slot] - compensator[self._slot + censored])


def require_both_fates(cases: np.ndarray, controls: np.ndarray) -> None:
    if not cases.any():
        raise NotEstimable("no cases: nobody has an event before this horizon")
    if not controls.any():
        raise NotEstimable("no controls: nobody is followed beyond this horizon")


class Fates:
    """Who is a case by the horizon, and the share of the cohort that each patient whose fate is known stands for.

    A competing event is not censoring: that patient is known never to become a case.
    """

    def __init__(self, outcome: Survival, horizon: float) -> None:
        self.cases, controls = outcome.event & (outcome.time <= horizon), outcome.time > horizon
        require_both_fates(self.cases, controls)
        self._censoring = Censoring(outcome)
        self._steps = np.minimum(self._censoring.steps_before_exit(), self._censoring.steps_through(horizon))
        self.share = (outcome.ended | controls) * self._censoring.weights(self._steps) / len(outcome)

    def influence(self, terms: np.ndarray) -> np.ndarray:
        """Return each patient's influence, by way of `share`, on a sum of terms that are proportional to it."""
        return self._censoring.influence(self._steps, terms)
