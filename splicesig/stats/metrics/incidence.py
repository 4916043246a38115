"""The observed risk of an event over time: Kaplan-Meier, or Aalen-Johansen where events compete."""

from dataclasses import dataclass

import numpy as np

from splicesig.outcome import Survival
from splicesig.stats.statistic import NotEstimable, Z


@dataclass(frozen=True, eq=False)
class Incidence:
    """A risk curve, with a step at each distinct time. Without competing events, `risk` is one minus Kaplan-Meier."""

    time: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    censored: np.ndarray
    risk: np.ndarray
    std_error: np.ndarray

    def step_at(self, horizon: float) -> int:
        """Return the step in force at the horizon, or -1 before the first."""
        if horizon > self.time[-1] and self.censored[-1]:
            raise NotEstimable("nobody is followed as far as this horizon")
        return int(np.searchsorted(self.time, horizon, side="right")) - 1

    def risk_at(self, horizon: float) -> float:
        step = self.step_at(horizon)
        return float(self.risk[step]) if step >= 0 else 0.0

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Return pointwise 95% limits of the risk, on the log-log scale; none where it is 0 or 1."""
        free = np.where((self.risk > 0) & (self.risk < 1 - 1e-12), 1 - self.risk, np.nan)
        spread = np.exp(Z * self.std_error / (free * -np.log(free)))
        return 1 - free ** (1 / spread), 1 - free**spread


def incidence(outcome: Survival) -> Incidence:
    """Return scikit-survival's estimate of the risk, with its error and the counts at each time.

    The outcome must have at least one patient.
    """
    from sksurv.nonparametric import cumulative_incidence_competing_risks, kaplan_meier_estimator  # Slow to import.

    competing = np.zeros_like(outcome.event) if outcome.competing is None else outcome.competing
    cause = np.select([outcome.event, competing], [1, 2])
    time, free = kaplan_meier_estimator(cause > 0, outcome.time)
    if not outcome.events:
        risk = np.zeros_like(free)
    elif (cause == 2).any():
        risk = cumulative_incidence_competing_risks(cause, outcome.time)[1][1]
    else:
        risk = 1 - free

    slot = np.searchsorted(time, outcome.time)
    censored, events, others = (np.bincount(slot[cause == code], minlength=len(time)) for code in range(3))
    at_risk = np.cumsum((censored + events + others)[::-1])[::-1]
    std_error = _std_error(risk, np.r_[1.0, free[:-1]], at_risk, events, events + others)
    return Incidence(time, at_risk, events, censored, risk, std_error)


def _std_error(
    risk: np.ndarray, free_before: np.ndarray, at_risk: np.ndarray, events: np.ndarray, ended: np.ndarray
) -> np.ndarray:
    """Return the risk's standard error by the delta method (Dinse and Larson 1986).

    That gives Greenwood's formula without competing events.
    """
    # scikit-survival returns limits but no error, and with competing events needs 1 GB for those of 5,000 patients.
    # lifelines' Aalen-Johansen breaks tied times at random, so its risks change from one call to the next.
    greenwood = ended / (at_risk * np.maximum(at_risk - ended, 1))
    cross = free_before * events / at_risk**2
    own = cross * free_before * (at_risk - events) / at_risk
    variance = (
        risk**2 * np.cumsum(greenwood)
        - 2 * risk * np.cumsum(greenwood * risk + cross)
        + np.cumsum(greenwood * risk**2 + 2 * cross * risk + own)
    )
    return np.sqrt(np.maximum(variance, 0))
