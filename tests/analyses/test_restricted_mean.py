"""Restricted mean survival time, against R's survival and answers derived on paper."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy.stats import norm

from splicesig.analyses.restricted_mean.figures import restricted_mean_survival
from splicesig.analyses.restricted_mean.means import area_under_curve, restricted_means
from splicesig.outcome import Survival
from splicesig.study.analyses import Validation
from splicesig.validation.scored import ScoredSet
from tests.studies import build, query, write_study

R = json.loads((Path(__file__).parents[1] / "reference/restricted_mean.json").read_text())
TIME, STRATUM = np.array(R["time"]), np.array(R["stratum"])
EVENT, HIGH = np.array(R["event"], bool), np.array(R["high"], bool)


def means(time=TIME, event=EVENT, high=HIGH, horizon=3, competing=None, strata=None):
    scored = ScoredSet(
        Survival(time, event, competing),
        pd.DataFrame(index=range(len(time))),
        stratifiers={} if strata is None else {"histology": strata},
        subset="external",
        score=high.astype(float),
        high=high,
    )
    return restricted_means(scored, horizon).set_index("term")


def test_four_patients_on_paper():
    """The curve is 1, 3/4 from year 1 and 3/8 from year 3, which leaves areas of 15/8 and 3/8 up to year 4."""
    mean, variance = area_under_curve(np.array([1.0, 2, 3, 5]), np.array([True, False, True, False]), 4)
    assert mean == pytest.approx(1 + 15 / 8)
    assert variance == pytest.approx((15 / 8) ** 2 / (4 * 3) + (3 / 8) ** 2 / (2 * 1))


def test_a_curve_that_reaches_zero_gives_the_plain_mean():
    assert area_under_curve(np.array([1.0, 2, 3]), np.ones(3, bool), 10) == pytest.approx((2, 2 / 9))


def test_groups_and_their_difference_agree_with_r():
    rows = means()
    difference, error = np.diff(R["all"]["mean"])[0], np.hypot(*R["all"]["se"])
    assert list(rows.years) == pytest.approx([*R["all"]["mean"], difference])
    assert list(rows.std_error) == pytest.approx([*R["all"]["se"], error])
    assert list(rows.low) == pytest.approx(list(rows.years - 1.959964 * rows.std_error))
    assert list(rows.high) == pytest.approx(list(rows.years + 1.959964 * rows.std_error))
    assert rows.p_value["difference"] == pytest.approx(2 * norm.cdf(-abs(difference) / error))


def test_the_difference_is_taken_within_strata():
    rows = means(strata=STRATUM)
    weights = [np.prod(each["n"]) / sum(each["n"]) for each in R["strata"]]
    weights = np.array(weights) / sum(weights)
    difference = weights @ [np.diff(each["mean"])[0] for each in R["strata"]]
    error = np.linalg.norm(weights * [np.hypot(*each["se"]) for each in R["strata"]])
    assert list(rows.years) == pytest.approx([*R["all"]["mean"], difference])
    assert rows.std_error["difference"] == pytest.approx(error)


def test_a_stratum_of_one_risk_group_is_left_out():
    row = means(strata=np.where(STRATUM == 0, 0, 1 + HIGH)).loc["difference"]
    assert row.years == pytest.approx(np.diff(R["strata"][0]["mean"])[0])
    assert row.patients == (STRATUM == 0).sum()
    assert f"leaves out {STRATUM.sum()}" in row.note


def censored_at_two(members):
    return {"time": np.where(members, TIME.clip(max=2), TIME), "event": EVENT & ~(members & (TIME >= 2))}


@pytest.mark.parametrize(
    ("change", "estimated", "reason"),
    [
        ({"horizon": 50}, [], "nobody is followed"),
        ({"high": np.ones_like(HIGH)}, [], "risk"),
        ({"competing": ~EVENT & (TIME < 1)}, [], "competing"),
        ({"high": np.arange(len(TIME)) < 4}, ["low"], "fewer than 5 patients"),
        ({"strata": HIGH.astype(int)}, ["low", "high"], "every stratum"),
        (censored_at_two(HIGH), ["low"], "ends before the horizon"),
        (censored_at_two(STRATUM == 1) | {"strata": STRATUM}, ["low", "high"], "in a stratum"),
    ],
)
def test_what_cannot_be_estimated_is_null_with_a_reason(change, estimated, reason):
    rows = means(**change)
    assert list(rows.dropna(subset="years").index) == estimated
    assert reason in rows.note["difference"]
    assert (restricted_mean_survival(rows.reset_index()) is not None) == (len(estimated) == 2)


def test_competing_events_after_the_horizon_change_nothing():
    pd.testing.assert_frame_equal(means(competing=~EVENT & (TIME > 3)), means())


def test_few_events_give_no_interval_or_test():
    rows = means(event=EVENT & (np.cumsum(EVENT) <= 4))
    assert rows[["years", "note"]].notna().all(axis=None)
    assert rows[["low", "high", "p_value"]].isna().all(axis=None)


def test_a_large_group_without_events_is_still_compared():
    rows = means(event=EVENT & HIGH)
    assert rows.years["low"] == pytest.approx(3)
    assert rows.p_value["difference"] < 0.001


@pytest.mark.parametrize("horizon", [True, 0, -1, float("inf"), [1, 3]])
def test_the_horizon_is_one_positive_number(horizon):
    with pytest.raises(ValidationError):
        Validation(restricted_mean=horizon)


def test_a_study_gets_the_table_figure_and_methods(tmp_path):
    build(write_study(tmp_path, strata=["stage"], validation={"restricted_mean": 3}))
    assert query(tmp_path, "FROM failures").empty
    assert len(query(tmp_path, "FROM restricted_means WHERE years IS NOT NULL AND NOT apparent")) == 3
    assert (tmp_path / "results/figures/main/south-external/restricted-mean-survival.svg").exists()
    supplement = (tmp_path / "results/supplement.html").read_text()
    for words in ("up to year 3 under main", "averaged over the strata", "Royston P"):
        assert words in supplement
