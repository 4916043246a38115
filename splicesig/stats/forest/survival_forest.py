"""A random survival forest (Ishwaran et al. 2008), on features that are cut into a few levels.

These are the trees of scikit-survival's `RandomSurvivalForest`, and the tests hold them to that. With few levels and
few times a count takes the place of each sort, and variable hunting grows 5,000 trees for one signature.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from splicesig.compiled import compiled
from splicesig.outcome import Survival
from splicesig.stats.threads import chunks

TIME_POINTS = 32
LEVELS = 16
"""A tree's cost grows with the distinct times and the distinct values of a feature, and its quality hardly does."""
LEAF = -1
MIN_SPLIT = 6
"""A node with fewer patients is a leaf, whatever the leaf size."""


class Forest(NamedTuple):
    """A forest as arrays by tree and node, the root first. Places that a tree does not need are leaves of depth 0."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    """The node for levels up to the threshold. The next is that for the others."""
    depth: np.ndarray
    risk: np.ndarray
    """The node's Nelson-Aalen hazard, summed over the event times of all patients."""
    drawn: np.ndarray
    """How often the bootstrap drew each patient, by tree and patient."""


def quantile_levels(values: np.ndarray) -> np.ndarray:
    """Cut each feature (a row, by patients) into equally filled levels, as a forest takes them.

    This also keeps a feature with many distinct values from winning splits by having more to try.
    """
    levels = np.empty(values.shape, np.uint8)
    for rows in chunks(len(values), 4096):
        levels[rows] = (rankdata(values[rows], axis=1) - 0.5) * LEVELS // values.shape[1]
    return levels


def coarsen(survival: Survival) -> Survival:
    """Turn times into numbered intervals with equal shares of the events.

    The censored are at risk in those they complete.
    """
    shares = np.arange(1, TIME_POINTS + 1) / TIME_POINTS
    ends = np.unique(np.quantile(survival.time[survival.event], shares, method="inverted_cdf"))
    reached = np.searchsorted(ends, survival.time, side="left") + 1
    completed = np.searchsorted(ends, survival.time, side="right")
    return Survival(np.where(survival.event, reached, completed), survival.event)


def grow_forest(
    levels: np.ndarray,
    survival: Survival,
    trees: int,
    leaf_size: int,
    rng: np.random.Generator,
    offered: int | None = None,
) -> Forest:
    """Grow log-rank trees on bootstrap samples of `quantile_levels`. A split is `offered` that many random features."""
    if levels.dtype != np.uint8 or levels.max() >= LEVELS:
        raise ValueError("a forest is grown on quantile_levels")
    features, patients = levels.shape
    # With the usual square root, a strong feature among thousands is seldom even offered the root.
    offered = offered or int(np.ceil(features**0.75))
    picks = rng.integers(patients, size=(trees, patients)) + patients * np.arange(trees)[:, None]
    drawn = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    shape = trees, 2 * (patients // leaf_size) + 1
    left, depth = np.zeros((2, *shape), np.int64)
    forest = Forest(np.full(shape, LEAF), np.zeros(shape), left, depth, np.zeros(shape), drawn)
    time, event = coarsen(survival).time.astype(np.int64), survival.event.astype(np.int64)
    _grow(np.ascontiguousarray(levels), time, event, int(time.max()), leaf_size, offered, rng, *forest)
    return forest


def out_of_bag_risk(forest: Forest, levels: np.ndarray, shuffled: np.ndarray, donor: np.ndarray) -> np.ndarray:
    """Return each patient's mean risk in the trees that did not draw them, or the mean of all where every tree did.

    For the features under the mask `shuffled`, a tree reads the levels of `donor[tree, patient]`.
    """
    total, votes = np.zeros(levels.shape[1]), (forest.drawn == 0).sum(axis=0)
    _add_risks(np.ascontiguousarray(levels), shuffled, donor, total, *forest)
    return np.where(votes > 0, total / np.maximum(votes, 1), total.sum() / max(1, votes.sum()))


@compiled()
def _add_risks(
    levels: np.ndarray,
    shuffled: np.ndarray,
    donor: np.ndarray,
    total: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    _depth: np.ndarray,
    risk: np.ndarray,
    drawn: np.ndarray,
) -> None:
    for tree in range(len(drawn)):
        for patient in range(len(total)):
            if drawn[tree, patient] == 0:
                node = 0
                while feature[tree, node] != LEAF:
                    at = feature[tree, node]
                    level = levels[at, donor[tree, patient] if shuffled[at] else patient]
                    node = left[tree, node] + int(level > threshold[tree, node])
                total[patient] += risk[tree, node]


@compiled()
def _grow(
    levels: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    last_time: int,
    leaf_size: int,
    offered: int,
    rng: np.random.Generator,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    depth: np.ndarray,
    risk: np.ndarray,
    drawn: np.ndarray,
) -> None:
    """Grow the trees breadth first. A node's patients are a stretch of `patients`, which its split divides in two."""
    patients, deck = np.empty(len(time), np.int64), np.empty(len(levels), np.int64)
    start, stop = np.empty(feature.shape[1], np.int64), np.empty(feature.shape[1], np.int64)
    for at in range(len(deck)):
        deck[at] = at
    for tree in range(len(drawn)):
        weight, node, nodes = drawn[tree], 0, 1
        start[0] = stop[0] = 0
        for patient in range(len(time)):
            patients[stop[0]] = patient
            stop[0] += weight[patient] > 0
        while node < nodes:
            members = patients[start[node] : stop[node]]
            risk[tree, node], sets = _risk_sets(members, weight, time, event, last_time)
            if len(members) >= max(MIN_SPLIT, 2 * leaf_size):
                best, cut = _best_split(levels, members, sets, leaf_size, deck, offered, rng)
                if best != LEAF:
                    middle = start[node]
                    for at in range(start[node], stop[node]):
                        if levels[best, patients[at]] <= cut:
                            patients[at], patients[middle] = patients[middle], patients[at]
                            middle += 1
                    feature[tree, node], threshold[tree, node], left[tree, node] = best, cut, nodes
                    start[nodes], stop[nodes] = start[node], middle
                    start[nodes + 1], stop[nodes + 1] = middle, stop[node]
                    depth[tree, nodes] = depth[tree, nodes + 1] = depth[tree, node] + 1
                    nodes += 2
            node += 1


@compiled()
def _risk_sets(
    members: np.ndarray, weight: np.ndarray, time: np.ndarray, event: np.ndarray, last_time: int
) -> tuple[float, tuple]:
    """Return a node's risk, and what a log-rank test of any split needs. Its own event times are numbered from 1.

    By member: their weight, their events less those expected, and the last event time at which they are at risk.
    By event time: those at risk, and the hypergeometric variance for each pair of them that a split parts.
    """
    leaving, events = np.zeros(last_time + 1, np.int64), np.zeros(last_time + 1, np.int64)
    remaining = 0
    for patient in members:
        leaving[time[patient]] += weight[patient]
        events[time[patient]] += weight[patient] * event[patient]
        remaining += weight[patient]
    at_risk, variance = np.zeros(last_time + 1, np.int64), np.zeros(last_time + 1)
    hazard, number = np.zeros(last_time + 1), np.zeros(last_time + 1, np.int64)
    times, risk = 0, 0.0
    for t in range(1, last_time + 1):
        remaining -= leaving[t - 1]
        hazard[t] = hazard[t - 1]
        if events[t]:
            times += 1
            hazard[t] += events[t] / remaining
            at_risk[times] = remaining
            variance[times] = events[t] * (remaining - events[t]) / max(remaining - 1, 1) / (remaining * remaining)
        number[t] = times
        risk += hazard[t]
    copies, last, excess = np.empty(len(members), np.int64), np.empty(len(members), np.int64), np.empty(len(members))
    for i in range(len(members)):
        patient = members[i]
        copies[i], last[i] = weight[patient], number[time[patient]]
        excess[i] = weight[patient] * (event[patient] - hazard[time[patient]])
    return risk, (copies, excess, last, at_risk[: times + 1], variance)


@compiled()
def _best_split(
    levels: np.ndarray,
    members: np.ndarray,
    sets: tuple,
    leaf_size: int,
    deck: np.ndarray,
    offered: int,
    rng: np.random.Generator,
) -> tuple[int, float]:
    """Return the feature and threshold with the largest log-rank statistic.

    Dealing from `deck` goes on until one varies.
    """
    copies, excess, last, at_risk, variance = sets
    size, level_excess = np.empty(LEVELS, np.int64), np.empty(LEVELS)
    leaving = np.empty((LEVELS, len(at_risk)), np.int64)
    best, cut, largest, any_varied = LEAF, 0.0, -1.0, False
    for dealt in range(len(deck)):
        if dealt >= offered and any_varied:
            break
        pick = dealt + int(rng.random() * (len(deck) - dealt))
        deck[dealt], deck[pick] = deck[pick], deck[dealt]
        candidate = deck[dealt]
        size.fill(0)
        level_excess.fill(0.0)
        leaving.fill(0)
        for i in range(len(members)):
            level = levels[candidate, members[i]]
            size[level] += 1
            level_excess[level] += excess[i]
            leaving[level, last[i]] += copies[i]
        # Levels join the left side one at a time, and `leaving[below]` is then of that whole side.
        below, left_size, left_excess = 0, 0, 0.0
        for above in range(LEVELS):
            if size[above] == 0:
                continue
            if left_size:
                any_varied = True
                if len(members) - left_size < leaf_size:
                    break
                left_at_risk, total = 0, 0.0
                for t in range(len(at_risk) - 1, 0, -1):
                    left_at_risk += leaving[below, t]
                    total += variance[t] * (left_at_risk * (at_risk[t] - left_at_risk))
                    leaving[above, t] += leaving[below, t]
                # Of splits that are equal but for rounding, the first dealt wins.
                if left_size >= leaf_size and total > 0 and left_excess**2 > largest * total * (1 + 1e-9):
                    best, cut, largest = candidate, (below + above) / 2, left_excess**2 / total
            below, left_size, left_excess = above, left_size + size[above], left_excess + level_excess[above]
    return best, cut
