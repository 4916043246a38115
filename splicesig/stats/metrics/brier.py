"""The Brier score under censoring (Graf et al. 1999), as R's pec with marginal weights."""

import numpy as np

from splicesig.outcome import Survival
from splicesig.stats.metrics.censoring import Fates
from splicesig.stats.statistic import Statistic


def brier_score(risk: np.ndarray, outcome: Survival, horizon: float) -> Statistic:
    """Return the mean squared error of `risk`, the predicted chance of an event by the horizon."""
    fates = Fates(outcome, horizon)
    loss = fates.share * (fates.cases - risk) ** 2
    return Statistic(float(loss.sum()), loss - loss.mean() + fates.influence(loss))
