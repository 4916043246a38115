"""Patients ordered so that every risk set is a running sum, and the partial likelihood over that order."""

from typing import NamedTuple

import numpy as np

from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.stats.simd import kernel, subroutine

# exp() of a linear predictor within this bound can be summed and multiplied without overflow.
LARGEST_PREDICTOR = 300.0


class RiskSets(NamedTuple):
    """The risk sets, as rows by stratum from the latest time to the earliest. Patients in none have no row.

    `times[t]` is (first, dying, end, fresh) for one event time: rows first to end join the risk set, of
    which those from `dying` have their event then, and `fresh` is 1 where a stratum begins. For each
    event, `share[row]` is the part of the tied events' risk that is still in its denominator (Efron).
    """

    patient: np.ndarray
    times: np.ndarray
    share: np.ndarray


class TimeOrder(NamedTuple):
    """Patients sorted once, for the risk sets of many subsets. The other arrays are by patient."""

    order: np.ndarray
    time: np.ndarray
    event: np.ndarray
    stratum: np.ndarray

    def risk_sets(self, among: np.ndarray | None = None) -> RiskSets:
        order = self.order if among is None else self.order[among[self.order]]
        return RiskSets(*_group(order, self.time[order], self.event[order], self.stratum[order]))


def time_order(outcome: Survival, strata: np.ndarray | None = None) -> TimeOrder:
    if strata is None:
        stratum = np.zeros(len(outcome), np.int64)
    elif len(strata) != len(outcome):
        raise InputError("Strata must be one per patient.")
    elif (stratum := np.asarray(strata)).dtype != np.int64:
        stratum = np.unique(strata, return_inverse=True)[1]
    return TimeOrder(np.lexsort((outcome.event, -outcome.time, stratum)), outcome.time, outcome.event, stratum)


def risk_sets(outcome: Survival, strata: np.ndarray | None = None, among: np.ndarray | None = None) -> RiskSets:
    """Return the risk sets of all patients, or of those where the mask `among` is true."""
    return time_order(outcome, strata).risk_sets(among)


@kernel
def _group(order: np.ndarray, time: np.ndarray, event: np.ndarray, stratum: np.ndarray) -> tuple:
    n = len(order)
    patient, times, share = np.empty(n, np.int64), np.empty((n, 4), np.int64), np.empty(n)
    rows = count = first = tied = 0
    fresh = 1
    for i in range(n):
        if i > 0 and stratum[i] != stratum[i - 1]:
            rows, fresh = first, 1
        patient[rows], share[rows] = order[i], 0.0
        rows += 1
        tied += event[i]
        if tied and (i + 1 == n or time[i + 1] != time[i] or stratum[i + 1] != stratum[i]):
            times[count, 0], times[count, 1], times[count, 2] = first, rows - tied, rows
            times[count, 3] = fresh
            for k in range(tied):
                share[rows - tied + k] = (tied - k) / tied
            count, first, tied, fresh = count + 1, rows, 0, 0
    return patient[:first], times[:count], share[:first]


@subroutine
def likelihood_terms(
    predictor: np.ndarray,
    times: np.ndarray,
    share: np.ndarray,
    risk: np.ndarray,
    jump: np.ndarray,
    expected: np.ndarray,
) -> float:
    """Return the partial log-likelihood of a linear predictor by row.

    Fills in each row's `risk`, its `jump` in the baseline hazard (events only) and its `expected` events.
    """
    total = at_risk = 0.0
    for t in range(len(times)):
        first, dying, end = times[t, 0], times[t, 1], times[t, 2]
        if times[t, 3]:
            at_risk = 0.0
        tied = 0.0
        for i in range(first, end):
            bounded = min(max(predictor[i], -LARGEST_PREDICTOR), LARGEST_PREDICTOR)
            risk[i], jump[i] = np.exp(bounded), 0.0
            if i < dying:
                at_risk += risk[i]
            else:
                tied += risk[i]
                total += bounded
        for i in range(dying, end):
            jump[i] = 1.0 / (at_risk + share[i] * tied)
            total += np.log(jump[i])
        at_risk += tied
    hazard = 0.0
    for t in range(len(times) - 1, -1, -1):
        first, dying, end = times[t, 0], times[t, 1], times[t, 2]
        own = hazard
        for i in range(dying, end):
            own += share[i] * jump[i]
            hazard += jump[i]
        for i in range(first, end):
            expected[i] = risk[i] * (hazard if i < dying else own)
        if times[t, 3]:
            hazard = 0.0
    return total
