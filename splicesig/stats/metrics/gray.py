"""Gray's (1988) test that groups have one cumulative incidence, as R's `cmprsk::cuminc`. No Python library has it."""

import numpy as np
from scipy.special import chdtrc

from splicesig.outcome import Survival


def gray_p(groups: np.ndarray, outcome: Survival, strata: np.ndarray | None = None) -> float:
    """Return Gray's p-value over all groups, with scores and variances summed over strata.

    Raise LinAlgError if there is no variance.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    count = int(codes.max()) + 1
    strata = np.zeros(len(outcome), int) if strata is None else strata
    score, variance = np.zeros(count), np.zeros((count, count))
    for members in (strata == stratum for stratum in np.unique(strata)):
        own_score, own_variance = _within_stratum(codes[members], count, outcome.take(members))
        score += own_score
        variance += own_variance
    # The scores sum to 0, so the last tells nothing more.
    return float(chdtrc(count - 1, score[:-1] @ np.linalg.solve(variance[:-1, :-1], score[:-1])))


def _within_stratum(codes: np.ndarray, count: int, outcome: Survival) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's observed minus expected events, and their covariance. Arrays have times in rows."""
    times, slot = np.unique(outcome.time, return_inverse=True)

    def tally(patients: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(times), count))
        np.add.at(counts, (slot[patients], codes[patients]), 1)
        return counts

    events, competing = tally(outcome.event), tally(outcome.ended & ~outcome.event)
    at_risk = np.cumsum(tally(np.ones(len(outcome), bool))[::-1], axis=0)[::-1]
    free = np.cumprod(1 - _ratio(events + competing, at_risk), axis=0)
    free_before = _lagged(free, 1)
    incidence_before = _lagged(np.cumsum(free_before * _ratio(events, at_risk), axis=0), 0)
    uncensored = _ratio(at_risk, free_before)
    all_events, all_uncensored = events.sum(axis=1, keepdims=True), uncensored.sum(axis=1, keepdims=True)

    without_event = uncensored * (1 - incidence_before)
    score = (events - all_events * _ratio(without_event, without_event.sum(axis=1, keepdims=True))).sum(axis=0)

    # Under the null hypothesis, all groups share the incidence that rises by `rise` at each time.
    rise = all_events / all_uncensored
    spared = 1 - np.cumsum(rise, axis=0)
    direct = uncensored[:, :, None] * (np.eye(count) - (uncensored / all_uncensored)[:, None, :])
    through_hazard = np.cumsum(direct * _ratio(rise, _lagged(spared, 1))[:, :, None], axis=0)
    later = through_hazard[-1] - through_hazard
    odds = _ratio(spared, free)

    event_ties = 1 - _ratio(all_events - 1, all_uncensored * free_before - 1)
    competing_ties = 1 - _ratio(competing - 1, at_risk - 1)
    sources = (
        (direct + (1 - odds)[:, None, :] * later, event_ties * _ratio(rise, uncensored)),
        (odds[:, None, :] * later, competing_ties * _ratio(competing, uncensored**2)),
    )
    return score, np.sum([np.einsum("tir,tjr,tr->ij", each, each, weight) for each, weight in sources], axis=0)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, giving 0 where the divisor is not positive, as in a group that has nobody left."""
    return np.asarray(top / np.where(bottom > 1e-12, bottom, np.inf))


def _lagged(values: np.ndarray, first: float) -> np.ndarray:
    """Return each row's value just before its time."""
    return np.vstack([np.full(values.shape[1], first), values[:-1]])
