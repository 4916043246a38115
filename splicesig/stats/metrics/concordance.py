"""Harrell's and Uno's C, with the errors of R's `concordance`. A higher score predicts an earlier event.

Where events compete, C is that of the cumulative incidence (Wolbers et al. 2014). A patient with a competing event
will never have the event, and so is also compared with those who have it later. That pair counts with the chance
that the patient would still have been in follow-up, as in Fine and Gray's (1999) risk sets.
"""

from typing import NamedTuple

import numpy as np

from splicesig.compiled import compiled
from splicesig.outcome import Outcome, Survival
from splicesig.stats.metrics.censoring import Censoring
from splicesig.stats.statistic import NotEstimable, Statistic

NO_PAIRS = "no patient is followed beyond another's event"


class _Ordered(NamedTuple):
    """Patients by stratum and time, with events first among ties."""

    score: np.ndarray
    time: np.ndarray
    event: np.ndarray
    stratum: np.ndarray
    inverse_chance: np.ndarray
    """One over the chance of being uncensored until the patient's own time."""
    competing: np.ndarray


def harrell_c(score: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> Statistic:
    """Return Harrell's C: the share of comparable pairs (within strata, if any) that the score orders rightly."""
    return _concordance(score, outcome, strata, np.ones(len(outcome)))


def uno_c(score: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> Statistic:
    """Return Uno's C, whose pairs are weighted by 1 / G(t)², which frees C from the cohort's pattern of censoring."""
    return _concordance(score, outcome, strata, Censoring(outcome).weights_at_exit() ** 2)


def as_survival(outcome: Outcome) -> Survival:
    """Return an outcome as survival. ROC AUC is the C of positives failing together while all negatives survive."""
    return outcome if isinstance(outcome, Survival) else Survival(1.0 - outcome.positive, outcome.positive)


def chance_std_error(score: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> float:
    """Return the standard error that Harrell's C has if the score means nothing.

    As in the log-rank test, the d events of a time are then a random draw from the n at risk. Concordant minus
    discordant pairs is the sum of their centred ranks, of variance d (n - d) (n³ - Σ ties³) / (3 n (n - 1)).
    The usual error is estimated from the events themselves, and with few it is least where C is luckiest.
    """
    _, patients = _in_order(score, outcome, strata)
    ranks = np.unique(patients.score, return_inverse=True)[1]
    variance, pairs = _chance_variance(ranks, *patients[1:])
    if not pairs:
        raise NotEstimable(NO_PAIRS)
    return float(np.sqrt(variance) / (2 * pairs))


def _in_order(score: np.ndarray, outcome: Survival, strata: np.ndarray | None) -> tuple[np.ndarray, _Ordered]:
    codes = np.zeros(len(outcome), np.int64) if strata is None else np.unique(strata, return_inverse=True)[1]
    order = np.lexsort((~outcome.event, outcome.time, codes))
    inverse_chance = Censoring(outcome).weights_at_exit() if outcome.has_competing else np.ones(len(outcome))
    competing = outcome.ended & ~outcome.event
    columns = np.asarray(score, dtype=np.float64), outcome.time, outcome.event, codes, inverse_chance, competing
    return order, _Ordered(*(column[order] for column in columns))


def _concordance(score: np.ndarray, outcome: Survival, strata: np.ndarray | None, weight: np.ndarray) -> Statistic:
    """Return a weighted C. `weight` is that of the pairs in which each patient is the one with the event."""
    order, patients = _in_order(score, outcome, strata)
    right, pairs = np.empty((2, len(outcome)))
    right[order], pairs[order] = _count_pairs(*patients, weight[order])
    if not pairs.any():
        raise NotEstimable(NO_PAIRS)
    value = right.sum() / pairs.sum()
    return Statistic(float(value), (right - value * pairs) / (pairs.sum() / 2))


@compiled()
def _count_pairs(
    score: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    stratum: np.ndarray,
    inverse_chance: np.ndarray,
    competing: np.ndarray,
    weight: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Count the concordant and the comparable pairs that each patient is part of."""
    right, pairs = np.zeros(len(score)), np.zeros(len(score))
    has_competing = competing.any()
    for case in np.flatnonzero(event):
        first = np.searchsorted(stratum, stratum[case]) if has_competing else case
        for other in range(first, np.searchsorted(stratum, stratum[case], side="right")):
            if other > case and not (event[other] and time[other] == time[case]):
                share = weight[case]
            elif other < case and competing[other]:
                share = weight[case] * inverse_chance[other] / inverse_chance[case]
            else:
                continue
            credit = share * ((score[case] > score[other]) + 0.5 * (score[case] == score[other]))
            right[case] += credit
            right[other] += credit
            pairs[case] += share
            pairs[other] += share
    return right, pairs


@compiled()
def _chance_variance(
    rank: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    stratum: np.ndarray,
    inverse_chance: np.ndarray,
    competing: np.ndarray,
) -> tuple[float, float]:
    """Return the variance of concordant minus discordant pairs by chance, and the number of pairs."""
    variance, pairs, tied = 0.0, 0.0, np.zeros(len(rank))
    for case in np.flatnonzero(event):
        first = np.searchsorted(stratum, stratum[case])
        if case > first and time[case - 1] == time[case]:  # An earlier event of this time stood for all.
            continue
        members = range(first, np.searchsorted(stratum, stratum[case], side="right"))
        events, at_risk, cubes = 0, 0.0, 0.0
        for other in members:
            share = 1.0 if other >= case else competing[other] * inverse_chance[other] / inverse_chance[case]
            events += event[other] and time[other] == time[case]
            at_risk += share
            tied[rank[other]] += share
        for other in members:
            cubes += tied[rank[other]] ** 3
            tied[rank[other]] = 0
        if at_risk > events:
            pairs += events * (at_risk - events)
            variance += events * (at_risk - events) * max(at_risk**3 - cubes, 0) / (3 * at_risk * (at_risk - 1))
    return variance, pairs
