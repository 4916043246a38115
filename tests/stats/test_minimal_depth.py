from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from splicesig.outcome import Survival
from splicesig.stats.forest.minimal_depth import forest_depths, on_common_clock
from splicesig.stats.forest.survival_forest import quantile_levels
from splicesig.stats.forest.variable_hunting import hunt
from splicesig.stats.threads import one_thread

REFERENCE = Path(__file__).parents[1] / "reference"
PATIENTS = pd.read_csv(REFERENCE / "minimal_depth_patients.tsv", sep="\t")
SURVIVAL = Survival(PATIENTS["time"].to_numpy(), PATIENTS["event"].to_numpy())
VALUES = PATIENTS.filter(like="x").to_numpy()


def depths(values=VALUES, survival=SURVIVAL, trees=200):
    return forest_depths(quantile_levels(values.T), survival, trees, 5, np.random.default_rng(0))


def test_planted_features_rank_as_in_randomforestsrc():
    ours, theirs = depths(), pd.read_csv(REFERENCE / "minimal_depth.tsv", sep="\t")["depth"].to_numpy()
    assert set(ours.depth.argsort()[:4]) == set(theirs.argsort()[:4]) == {0, 1, 2, 3}
    assert ours.depth[:3].argsort().tolist() == theirs[:3].argsort().tolist() == [0, 1, 2]
    assert np.corrcoef(ours.depth, theirs)[0, 1] > 0.9
    assert (ours.depth[:4] < ours.threshold).all()
    assert (ours.depth[4:] < ours.threshold).sum() <= 3


def test_the_threshold_is_the_mean_depth_of_noise():
    noise = depths(np.random.default_rng(1).random((200, 40)), trees=100)
    assert noise.depth.mean() == pytest.approx(noise.threshold, rel=0.03)


def test_threads_do_not_change_the_depths():
    with one_thread():
        alone = depths()
    np.testing.assert_array_equal(alone.depth, depths().depth)


def test_a_marker_of_the_cohort_is_not_prognostic_on_the_common_clock():
    rng = np.random.default_rng(2)
    cohort = np.repeat([0, 1], 100)
    survival = Survival(rng.exponential(1 + 9 * cohort), rng.random(200) < 0.8)
    values = rng.random((200, 10))
    values[:, 0] += 2 * cohort
    assert depths(values, survival, 60).depth[0] < 1
    assert depths(values, on_common_clock(survival, cohort), 60).depth[0] > 2.5


def test_hunting_takes_the_planted_features_and_few_others():
    found = hunt(quantile_levels(VALUES.T), SURVIVAL, 100, 5, np.random.default_rng(0))
    assert set(found[:4]) == {0, 1, 2, 3}
    assert len(found) < 10
