import numpy as np
import pytest
from pytest import approx
from sksurv.tree import SurvivalTree

from splicesig.outcome import Survival
from splicesig.stats.forest.survival_forest import LEAF, coarsen, grow_forest, out_of_bag_risk, quantile_levels

RNG = np.random.default_rng(0)
VALUES = RNG.normal(size=(6, 300))
VALUES[1], VALUES[2] = VALUES[1].round(), 0
LEVELS = quantile_levels(VALUES)
SURVIVAL = Survival(RNG.exponential(np.exp(VALUES[0] - VALUES[1])).round(2), RNG.random(300) < 0.7)
NOTHING = np.zeros(len(LEVELS), bool)


def reference(levels, drawn, leaf_size):
    tree = SurvivalTree(min_samples_leaf=leaf_size, low_memory=True, random_state=0)
    return tree.fit(levels.T, coarsen(SURVIVAL).structured(), sample_weight=drawn)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("features", "leaf_size"), [(6, 15), (1, 5), (1, 1)])
def test_a_tree_that_is_offered_every_feature_is_scikit_survivals(features, leaf_size, seed):
    levels = LEVELS[:features]
    ours = grow_forest(levels, SURVIVAL, 1, leaf_size, np.random.default_rng(seed), offered=features)
    theirs, unseen = reference(levels, ours.drawn[0], leaf_size), ours.drawn[0] == 0
    splits = [
        sorted(zip(depth[at >= 0], at[at >= 0], cut[at >= 0], strict=True))
        for depth, at, cut in [
            (ours.depth, ours.feature, ours.threshold),
            (theirs.tree_.compute_node_depths() - 1, theirs.tree_.feature, theirs.tree_.threshold),
        ]
    ]
    assert splits[0] == splits[1]
    assert out_of_bag_risk(ours, levels, NOTHING, ours.drawn)[unseen] == approx(theirs.predict(levels.T[unseen]))


def test_a_shuffled_feature_is_read_from_the_donor():
    forest = grow_forest(LEVELS, SURVIVAL, 10, 5, np.random.default_rng(0))
    donor, swapped = np.tile(np.arange(300)[::-1], (10, 1)), np.vstack([LEVELS[0, ::-1], LEVELS[1:]])
    shuffled = out_of_bag_risk(forest, LEVELS, np.arange(6) == 0, donor)
    assert shuffled == approx(out_of_bag_risk(forest, swapped, NOTHING, donor))
    assert shuffled != approx(out_of_bag_risk(forest, LEVELS, NOTHING, donor))


def test_features_are_offered_evenly_and_a_constant_does_not_end_a_tree():
    roots = grow_forest(LEVELS, SURVIVAL, 1000, 25, np.random.default_rng(0), offered=1).feature[:, 0]
    assert np.bincount(roots[roots != LEAF]) / 1000 == approx([0.2, 0.2, 0, 0.2, 0.2, 0.2], abs=0.04)


def test_values_that_are_not_levels_are_refused():
    with pytest.raises(ValueError, match="quantile_levels"):
        grow_forest(VALUES, SURVIVAL, 1, 5, np.random.default_rng(0))
