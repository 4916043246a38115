from dataclasses import astuple

import numba
import numpy as np
import pytest
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal

from splicesig.outcome import Survival
from splicesig.stats.cox import forward_selection as forward
from splicesig.stats.cox.forward_selection import robust_forward
from splicesig.stats.cox.held_out_likelihood import Holdout, best_first
from splicesig.stats.cox.model import fit_cox, log_likelihood
from splicesig.stats.cox.risk_sets import time_order
from splicesig.stats.cox.standardize import standardize_features, standardize_rows
from tests.stats.cox_cases import awkward, simulate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("cohorts", [1, 2])
def test_each_step_is_the_one_that_plain_fits_choose(cohorts, monkeypatch):
    values, outcome, covariates = simulate(0, patients=120, features=20)
    strata, drawn, draw = np.arange(120) % cohorts, [], forward._draw_holdout

    def record(*arguments):
        drawn.append(draw(*arguments))
        return drawn[-1]

    monkeypatch.setattr(forward, "_draw_holdout", record)
    path = robust_forward(values, outcome, covariates, default_rng(0), 0.25, 3, 7, strata)
    assert len({held.tobytes() for held in drawn}) == len(drawn)
    assert all(abs(outcome.event[held].sum() - outcome.events / 4) <= 1 for held in drawn)

    def held_out(x, held):
        fit = fit_cox(x[~held], outcome.take(~held), strata[~held])
        return log_likelihood(x[held] @ fit.coefficients, outcome.take(held), strata[held])

    chosen = []
    for step, holdouts in enumerate(np.reshape(drawn[-21:], (7, 3, -1))):
        models = {j: np.column_stack([covariates, values[[*chosen, j]].T]) for j in {*range(20)} - {*chosen}}
        means = {j: np.mean([held_out(x, held) for held in holdouts]) for j, x in models.items()}
        chosen.append(max(means, key=means.get))
        assert_allclose(path.held_out_log_likelihood[step], means[chosen[-1]], atol=1e-3)
        fitted = fit_cox(models[chosen[-1]], outcome, strata).log_likelihood
        assert_allclose([path.log_likelihood[step], path.aic[step]], [fitted, 2 * (step + 3 - fitted)])
    assert list(path.order) == chosen
    assert path.best == path.aic.argmin() + 1


@pytest.mark.parametrize("seed", range(6))
def test_a_planted_pair_comes_first(seed):
    values, outcome, covariates = simulate(seed, patients=150)
    assert set(robust_forward(values, outcome, covariates, default_rng(seed), max_features=2).order) == {0, 1}


def test_the_path_ends_while_fitting_events_exceed_coefficients():
    values, outcome, covariates = simulate(1, patients=150)
    outcome = Survival(outcome.time, np.arange(150) < 15)
    path = robust_forward(values, outcome, covariates, default_rng(0))
    assert len(path.order) == 10 - 1 - 2
    assert np.isfinite([path.held_out_log_likelihood, path.aic]).all()


def test_candidates_that_cannot_be_estimated_are_never_added():
    values, outcome, covariates = simulate(2, features=2)
    values = np.vstack([values, 1 - values[0], np.ones(80), covariates[:, 0], outcome.event])
    assert sorted(robust_forward(values, outcome, covariates, default_rng(0)).order) == [0, 1]


def test_the_covariates_alone_can_be_best():
    values, outcome, covariates = simulate(3, effect=0)
    gains = [abs(fit_cox(np.column_stack([covariates, row]), outcome).z[-1]) for row in values]
    path = robust_forward(values[[np.argmin(gains)]], outcome, covariates, default_rng(0))
    assert (len(path.order), path.best) == (1, 0)


def test_threads_and_candidate_order_do_not_matter(monkeypatch):
    values, outcome, covariates = simulate(4, patients=50)
    monkeypatch.setattr("splicesig.stats.cox.held_out_likelihood.THREADED_PATIENTS", 0)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    path = robust_forward(values, outcome, covariates, default_rng(0))
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    reversed_path = robust_forward(values[::-1].copy(), outcome, covariates, default_rng(0))
    assert_array_equal(len(values) - 1 - reversed_path.order, path.order)
    for ours, theirs in zip(astuple(reversed_path)[1:], astuple(path)[1:], strict=True):
        assert_array_equal(ours, theirs)


def test_awkward_cohorts_give_a_finite_path():
    for seed in range(150):
        values, outcome, covariates, strata = awkward(seed)
        path = robust_forward(values[: seed % 7], outcome, covariates, default_rng(0), 1 / 3, 2, None, strata)
        assert np.isfinite([path.held_out_log_likelihood, path.aic]).all(), seed
        assert path.best <= len(set(path.order)) == len(path.order)


@pytest.mark.parametrize("shape", [np.positive, lambda z: np.exp(2 * z), lambda z: z > 1.5])
@pytest.mark.parametrize("chosen", [1, 6, 18])
def test_ceilings_give_the_order_of_full_fits(shape, chosen):
    values, outcome, _ = simulate(chosen, patients=60, features=100)
    values, rng = shape(values), default_rng(0)
    columns, candidates = standardize_rows(values[:chosen]), values[chosen:]
    holdouts = [Holdout(columns, np.zeros(chosen + 1), time_order(outcome), rng.random(60) < 1 / 3) for _ in range(5)]
    full = np.mean([each.test(standardize_features(candidates))[0] for each in holdouts], axis=0)[: len(candidates)]
    rows, means = zip(*best_first(candidates, holdouts), strict=True)
    assert_array_equal(rows[:3], np.argsort(-full)[:3])
    assert sorted(rows) == list(range(len(candidates)))
    assert_allclose(means, full[list(rows)])


def test_the_fit_on_all_patients_leaves_no_trace_in_a_holdout():
    values, outcome, _ = simulate(5, patients=90)
    held = np.arange(90) < 30
    # An ordinary feature, one that only held patients have, and one that only they keep from separating.
    for feature in values[0], held * values[0], np.where(held, values[0] > 0, ~outcome.event):
        columns = standardize_rows(np.vstack([values[1], feature]))
        beta = np.append(fit_cox(columns.T, outcome).coefficients, 0)
        warm, cold = (Holdout(columns, start, time_order(outcome), held) for start in (beta, 0 * beta))
        blocks = standardize_features(values[2:10])
        assert_allclose(warm.test(blocks), cold.test(blocks), atol=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_path_ends_once_no_later_step_can_win(seed, monkeypatch):
    cohort = simulate(seed, patients=200, features=25)
    path = robust_forward(*cohort, default_rng(0), repeats=3)
    monkeypatch.setattr(forward, "_highest_log_likelihood", lambda *_: 0.0)
    whole = robust_forward(*cohort, default_rng(0), repeats=3)
    assert whole.best == path.best < len(path.order) < len(whole.order) == 25
    assert_array_equal(path.aic, whole.aic[: len(path.aic)])
