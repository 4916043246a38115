import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from splicesig.outcome import Survival
from splicesig.stats.metrics.neighbour_roc import NeighbourRoc, is_estimable, neighbour_roc

REFERENCE = json.loads((Path(__file__).parents[1] / "reference/neighbour_roc.json").read_text())


@pytest.mark.parametrize("case", ["distinct", "tied"])
def test_curve_is_that_of_survivalroc(case):
    r = {name: np.array(values) for name, values in REFERENCE[case].items()}
    roc = neighbour_roc(r["score"], Survival(r["time"], r["event"]), 3)
    np.testing.assert_allclose(roc.true_positive, r["true_positive"], atol=1e-10)
    np.testing.assert_allclose(roc.false_positive, r["false_positive"], atol=1e-10)
    assert roc.auc == pytest.approx(r["auc"][0], abs=1e-10)


def test_without_censoring_or_smoothing_it_is_the_ordinary_curve():
    rng = np.random.default_rng(0)
    score = rng.normal(size=80)
    time = rng.exponential(np.exp(-score))
    roc = neighbour_roc(score, Survival(time, np.ones(80)), 1, span=1e-6)
    assert roc.auc == pytest.approx(roc_auc_score(time <= 1, score))


def test_the_corner_leaves_patients_on_both_sides():
    backwards = NeighbourRoc(np.array([0.0, 1.0]), np.array([0.1, 0.0]), np.array([0.9, 0.0]))
    assert backwards.nearest_corner == 0


def test_a_horizon_needs_a_case_and_a_control():
    survival = Survival(np.array([1, 2, 3]), np.array([0, 1, 0]))
    assert [is_estimable(survival, horizon) for horizon in (1.5, 2, 3)] == [False, True, False]
