"""The cumulative/dynamic ROC curve and its area, by inverse probability of censoring weights (Blanche et al. 2013).

Cases have the event before the horizon. Controls are followed beyond it or have had a competing event, as in R's
riskRegression. With `strata`, each case is placed among the controls of its own stratum (Janes and Pepe 2009).
"""

from collections.abc import Iterator

import numpy as np

from splicesig.outcome import Survival
from splicesig.stats.metrics.censoring import Censoring, require_both_fates
from splicesig.stats.statistic import Statistic


class _Fates:
    """The cases that have controls to be compared with, and those controls."""

    def __init__(self, outcome: Survival, horizon: float, strata: np.ndarray | None) -> None:
        self._strata = np.zeros(len(outcome), int) if strata is None else strata
        self.cases = outcome.event & (outcome.time < horizon)
        require_both_fates(self.cases, outcome.time > horizon)
        self.controls = (outcome.time > horizon) | (outcome.ended & ~outcome.event)
        self.cases &= np.isin(self._strata, self._strata[self.controls])
        require_both_fates(self.cases, self.controls)
        self.censoring = Censoring(outcome)
        self.steps = np.minimum(self.censoring.steps_before_exit(), self.censoring.steps_through(horizon))
        weights = self.censoring.weights(self.steps)
        self.share = weights * self.cases / weights[self.cases].sum()
        """How much of all cases each case stands for, and how much of its stratum's controls each control."""
        for _, controls in self.by_stratum():
            self.share[controls] = weights[controls] / weights[controls].sum()

    def by_stratum(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for stratum in np.unique(self._strata[self.cases]):
            yield self.cases & (self._strata == stratum), self.controls & (self._strata == stratum)

    def placements(self, score: np.ndarray) -> np.ndarray:
        """Return for each case the share of controls with a higher score, and with one at least as high."""
        above = np.zeros((2, len(score)))
        for cases, controls in self.by_stratum():
            above[:, cases] = _shares_below(-score[cases], -score[controls], self.share[controls])
        # Rounding must not part one place on the curve into two.
        return above[:, self.cases].round(12)


def time_auc(score: np.ndarray, outcome: Survival, horizon: float, strata: np.ndarray | None = None) -> Statistic:
    """Return the AUC at the horizon: the chance that a case outranks a control."""
    fates = _Fates(outcome, horizon, strata)
    outranked = np.zeros(len(outcome))
    outranked[fates.cases] = 1 - fates.placements(score).mean(axis=0)
    value = float(fates.share @ outranked)
    influence = fates.cases * fates.share * (outranked - value)
    for cases, controls in fates.by_stratum():
        share = fates.share[cases]
        outranking = share.sum() - _shares_below(score[controls], score[cases], share).mean(axis=0)
        influence[controls] = fates.share[controls] * (outranking - share @ outranked[cases])
    return Statistic(value, influence + fates.censoring.influence(fates.steps, influence))


def time_roc(score: np.ndarray, outcome: Survival, horizon: float, strata: np.ndarray | None = None) -> np.ndarray:
    """Return the corners of the curve whose area is `time_auc`, as rows of false and true positive rate. Ties slope."""
    fates = _Fates(outcome, horizon, strata)
    (start, end), share = fates.placements(score), fates.share[fates.cases]
    knots, tied = np.unique([0, *start, *end, 1]), end > start

    def at_knots(places: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(np.searchsorted(knots, places), amounts, len(knots))

    rate, steps = share[tied] / (end - start)[tied], at_knots(start[~tied], share[~tied])
    slopes = np.cumsum(at_knots(start[tied], rate) - at_knots(end[tied], rate))
    after = np.cumsum(steps + np.append(0, slopes[:-1] * np.diff(knots)))
    corners = np.column_stack([np.repeat(knots, 2), np.column_stack([after - steps, after]).ravel().clip(0, 1)])
    return corners[np.column_stack([steps > 0, np.ones(len(knots), bool)]).ravel()]


def _shares_below(scores: np.ndarray, others: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return how much of `others` lies below each score: in one row without ties, and in another with them."""
    order = np.argsort(others, kind="stable")
    below = np.concatenate([[0.0], np.cumsum(share[order])])
    return np.array([below[np.searchsorted(others[order], scores, side)] for side in ("left", "right")])
