"""Minimal depth (Ishwaran et al. 2010): a prognostic feature tends to split a survival tree near its root."""

from dataclasses import dataclass

import numpy as np

from splicesig.outcome import Survival
from splicesig.stats.forest.survival_forest import LEAF, Forest, grow_forest
from splicesig.stats.threads import chunks, map_threads

GROVE = 50
"""The number of trees that are grown together, on one thread."""


@dataclass(frozen=True, eq=False)
class MinimalDepth:
    depth: np.ndarray
    """The depth of each feature's first split, averaged over trees: 0 at the root, the tree's height if unused."""
    threshold: float
    """The mean depth of a feature if trees of these shapes chose their features at random."""


def on_common_clock(survival: Survival, strata: np.ndarray | None) -> Survival:
    """Rescale time to each stratum's own cumulative hazard, so a forest gains nothing by telling strata apart."""
    if strata is None:
        return survival
    from sksurv.nonparametric import nelson_aalen_estimator  # Slow to import.

    clock = np.zeros(len(survival))
    for stratum in np.unique(strata[survival.event]):
        members = strata == stratum
        if members.sum() > 1:
            times, hazard = nelson_aalen_estimator(survival.event[members], survival.time[members])
            clock[members] = hazard[np.searchsorted(times, survival.time[members])]
    return Survival(clock, survival.event)


def minimal_depth(forest: Forest, features: int) -> MinimalDepth:
    """Return the minimal depth of each of the `features` that the forest was grown on."""
    tree, node = np.nonzero(forest.feature != LEAF)
    feature, depth, height = forest.feature[tree, node], forest.depth[tree, node], forest.depth.max(axis=1)
    # Nodes are in order of depth, so a feature's first in a tree is its shallowest.
    first = np.unique(tree * features + feature, return_index=True)[1]
    total = height.sum() - np.bincount(feature[first], height[tree[first]] - depth[first], features)
    splits = np.zeros((len(height), height.max()))
    np.add.at(splits, (tree, depth), 1)
    # A feature lies deeper than d if every split down to d passed it over.
    by_chance = ((1 - 1 / features) ** splits.cumsum(axis=1))[splits > 0].sum()
    return MinimalDepth(total / len(height), float(by_chance / len(height)))


def forest_depths(
    levels: np.ndarray, survival: Survival, trees: int, leaf_size: int, rng: np.random.Generator
) -> MinimalDepth:
    """Return the minimal depths in a forest that is grown in parallel groves, and not kept."""
    sizes = [grove.stop - grove.start for grove in chunks(trees, GROVE)]
    groves = map_threads(
        lambda task: minimal_depth(grow_forest(levels, survival, task[0], leaf_size, task[1]), len(levels)),
        list(zip(sizes, rng.spawn(len(sizes)), strict=True)),
    )
    return MinimalDepth(
        np.average([grove.depth for grove in groves], axis=0, weights=sizes),
        float(np.average([grove.threshold for grove in groves], weights=sizes)),
    )
