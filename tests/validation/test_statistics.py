import numpy as np
import pytest
from pytest import approx

from splicesig.stats.metrics.brier import brier_score
from splicesig.stats.metrics.concordance import harrell_c, uno_c
from splicesig.stats.metrics.incidence import incidence
from splicesig.stats.metrics.time_auc import time_auc
from splicesig.stats.random_effects import random_effects
from tests.validation.patients import COMPETING, OUTCOME, PATIENTS, SCORE, R, simulate


def risk_by(horizon):
    return 1 - np.exp(-0.15 * horizon * np.exp(0.5 * SCORE))


def summary(statistic):
    return {"value": statistic.value, "std_error": statistic.std_error}


def test_concordance_agrees_with_r():
    assert summary(harrell_c(SCORE, OUTCOME)) == approx(R["harrell"])
    assert summary(uno_c(SCORE, OUTCOME)) == approx(R["uno"])
    assert harrell_c(SCORE, OUTCOME, PATIENTS.batch.to_numpy()).value == approx(R["stratified_c"])


def test_paired_difference_agrees_with_r():
    assert summary(harrell_c(SCORE, OUTCOME) - harrell_c(PATIENTS.other, OUTCOME)) == approx(R["paired"])


def test_inverted_score_falls_below_half():
    assert harrell_c(-SCORE, OUTCOME).value == approx(1 - R["harrell"]["value"])


def test_auc_agrees_with_r():
    found = [time_auc(SCORE, OUTCOME, horizon) for horizon in (1, 3, 5)]
    assert [auc.value for auc in found] == approx(R["auc"]["value"])
    assert [auc.std_error for auc in found] == approx(R["auc"]["std_error"], rel=0.01)


def test_brier_score_agrees_with_pec():
    found = [brier_score(risk_by(horizon), OUTCOME, horizon) for horizon in R["horizons"]]
    assert [brier.value for brier in found] == approx(R["brier"])
    assert [brier.std_error for brier in found] == approx(R["brier_std_error"], rel=0.03)
    competing = [brier_score(risk_by(horizon), COMPETING, horizon).value for horizon in R["horizons"]]
    assert competing == approx(R["competing_brier"])


def test_kaplan_meier_agrees_with_r():
    curve, expected = incidence(OUTCOME), R["kaplan_meier"]
    steps = [curve.step_at(horizon + 1e-9) for horizon in R["horizons"]]
    low, high = curve.interval()
    assert 1 - curve.risk[steps] == approx(expected["survival"])
    assert curve.std_error[steps] == approx(expected["std_error"])
    assert 1 - high[steps] == approx(expected["low"])
    assert 1 - low[steps] == approx(expected["high"])


def test_cumulative_incidence_agrees_with_cmprsk():
    curve = incidence(COMPETING)
    steps = [curve.step_at(horizon + 1e-9) for horizon in R["horizons"]]
    assert curve.risk[steps] == approx(R["incidence"]["risk"])
    assert curve.std_error[steps] == approx(R["incidence"]["std_error"], rel=0.02)


@pytest.mark.parametrize("expected", R["meta"])
def test_pooling_agrees_with_metafor(expected):
    pooled = random_effects(np.array(expected["effects"]), np.array(expected["std_errors"]))
    for name in ("value", "std_error", "tau2", "i2", "heterogeneity_p", "weights"):
        assert getattr(pooled, name) == approx(expected[name], abs=1e-6)


@pytest.mark.parametrize(
    "measure",
    [
        lambda s: harrell_c(s.score, s.outcome),
        lambda s: time_auc(s.score, s.outcome, 5),
        lambda s: brier_score(1 - np.exp(-0.75 * np.exp(s.score)), s.outcome, 5),
    ],
)
def test_standard_errors_match_the_spread_between_cohorts(measure):
    found = [measure(simulate(seed)) for seed in range(300)]
    assert np.mean([s.std_error for s in found]) == approx(np.std([s.value for s in found]), rel=0.12)
