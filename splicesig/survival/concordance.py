"""Harrell's and Uno's C, with the errors of R's `concordance`. A higher score predicts an earlier event."""

import numpy as np
import pandas as pd

from splicesig.compiled import compiled
from splicesig.outcome import Outcome, Survival
from splicesig.survival.censoring import Censoring
from splicesig.survival.statistic import NotEstimable, Statistic


def harrell_c(score: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> Statistic:
    """The share of comparable pairs that the score orders rightly; with strata, of pairs within one."""
    return _concordance(score, outcome, outcome.event.astype(np.float64), strata)


def uno_c(score: np.ndarray, outcome: Survival) -> Statistic:
    """Pairs are weighted by 1 / G(t)², which frees C from the cohort's pattern of censoring."""
    censoring = Censoring(outcome)
    return _concordance(score, outcome, outcome.event * censoring.weights(censoring.steps_before_exit()) ** 2)


def as_survival(outcome: Outcome) -> Survival:
    """ROC AUC is the C of positives failing together while all negatives survive."""
    return outcome if isinstance(outcome, Survival) else Survival(1.0 - outcome.positive, outcome.positive)


def chance_std_error(score: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> float:
    """The standard error that Harrell's C has if the score means nothing.

    As in the log-rank test, the d events of a time are then a random draw from the n at risk. Concordant minus
    discordant pairs is the sum of their centred ranks, of variance d (n - d) (n³ - Σ ties³) / (3 n (n - 1)).
    The usual error is estimated from the events themselves, and with few it is least where C is luckiest.
    """
    patients = pd.DataFrame({"stratum": 0 if strata is None else strata, "time": outcome.time, "score": score})
    patients = patients.assign(event=outcome.event).sort_values("time", ascending=False)
    tied = patients.groupby(["stratum", "score"]).cumcount().astype(float)
    joined = patients.assign(n=1.0, cubes=(tied + 1) ** 3 - tied**3)
    at_risk = joined.groupby("stratum")[["n", "cubes"]].cumsum()
    times = joined.assign(**at_risk).groupby(["stratum", "time"]).agg({"event": "sum", "n": "max", "cubes": "max"})
    d, n, cubes = times[times["n"] > 1].to_numpy(float).T
    if not (pairs := d @ (n - d)):
        raise NotEstimable("no patient is followed beyond another's event")
    return float(np.sqrt(np.sum(d * (n - d) * (n**3 - cubes) / (3 * n * (n - 1)))) / (2 * pairs))


def _concordance(
    score: np.ndarray, outcome: Survival, weight: np.ndarray, strata: np.ndarray | None = None
) -> Statistic:
    codes = np.zeros(len(outcome), np.int64) if strata is None else np.unique(strata, return_inverse=True)[1]
    order = np.lexsort((~outcome.event, outcome.time, codes))
    score = np.asarray(score, dtype=np.float64)
    right, pairs = np.empty((2, len(outcome)))
    right[order], pairs[order] = _count_pairs(score[order], outcome.time[order], weight[order], codes[order])
    if not pairs.any():
        raise NotEstimable("no patient is followed beyond another's event")
    value = right.sum() / pairs.sum()
    return Statistic(float(value), (right - value * pairs) / (pairs.sum() / 2))


@compiled()
def _count_pairs(
    score: np.ndarray, time: np.ndarray, weight: np.ndarray, stratum: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The concordant and the comparable pairs that each patient is part of. Weight 0 means censored."""
    right, pairs = np.zeros(len(score)), np.zeros(len(score))
    for early in np.flatnonzero(weight):
        for late in range(early + 1, len(score)):
            if stratum[late] != stratum[early]:
                break
            if time[late] == time[early] and weight[late] > 0:
                continue
            credit = weight[early] * ((score[early] > score[late]) + 0.5 * (score[early] == score[late]))
            right[early] += credit
            right[late] += credit
            pairs[early] += weight[early]
            pairs[late] += weight[early]
    return right, pairs
