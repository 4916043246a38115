"""The default recipe: its algebra against direct solutions, and its behaviour where the truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy.linalg import orth
from sklearn.linear_model import Ridge

from splicesig.discovery.fit.shrunk import PRIOR_SD, positive_mean
from splicesig.discovery.method import STAGES
from splicesig.discovery.pipeline import advance, begin, discover
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import pool
from splicesig.outcome import Survival
from splicesig.signature.scoring import predict, score_samples
from splicesig.simulation.cohorts import Scenario, simulate
from splicesig.stats import distilled_ridge as method
from splicesig.stats.cox.model import fit_cox
from splicesig.stats.metrics.concordance import harrell_c


def default(training, **steps):
    return discover(training, load_recipe("default", training.assay, steps), 1)


def weights(signature):
    return pd.Series({term.feature: term.coefficient for term in signature.model.terms})


def with_values(training, values):
    return replace(training, matrix=replace(training.matrix, values=values))


def regression(features, patients=40, seed=0):
    """Return a block of correlated features, and a response that the first follows, beside one covariate."""
    rng = np.random.default_rng(seed)
    x = stats.zscore(rng.standard_normal((features, patients)) + rng.standard_normal(patients), axis=1)
    known = orth(np.column_stack([np.ones(patients), rng.standard_normal(patients)]))
    values = 2 * x[0] + rng.standard_normal(patients)
    values = stats.zscore(values - known @ (known.T @ values))
    block = method.Block(np.arange(features), np.arange(patients), x.astype(np.float32))
    return block, method.Response([known.astype(np.float32)], [values.astype(np.float32)])


@pytest.mark.parametrize("features", [1, 15, 40, 80])
def test_the_ridge_is_scikit_learns_whether_patients_or_features_are_fewer(features):
    block, response = regression(features)
    (known,), (values,) = response.known, response.values
    adjusted = block.x - block.x @ known @ known.T
    expected = Ridge(alpha=3 * features, fit_intercept=False).fit(adjusted.T, values).coef_
    np.testing.assert_allclose(block.x @ block.dual(values, known), expected, atol=1e-5)


@pytest.mark.parametrize("features", [15, 80])
def test_a_features_own_effect_comes_from_the_mixed_model_written_out(features):
    block, response = regression(features, patients=60)
    x, (known,), (values,) = block.x.astype(float), response.known, response.values
    precision = np.linalg.inv(0.25 * x.T @ x / features + 0.75 * np.eye(60))
    projection = precision - precision @ known @ np.linalg.solve(known.T @ precision @ known, known.T @ precision)
    statistics, information = x @ projection @ values, np.diag(x @ precision @ x.T).mean()
    own = method.own_effects(statistics, np.full(features, information))
    (fit,) = method.ridges([block], features, [response])
    assert own.argmax() == 0 and own[0] > 0.1
    np.testing.assert_allclose(fit.coefficients, 0.25 / features * statistics + own, atol=1e-5)
    adjusted = x - x @ known @ known.T
    np.testing.assert_allclose(fit.covariances, adjusted @ adjusted.T @ fit.coefficients / 60, atol=1e-5)


@pytest.mark.parametrize(("z", "information"), [(0.5, 20), (-3, 100), (4.5, 100), (12, 1000)])
def test_a_features_own_effect_is_the_mean_of_its_posterior(z, information):
    grid, statistic = np.linspace(-2, 2, 40_001), z * np.sqrt(information)
    density = stats.norm.pdf(grid, 0, 0.2) * np.exp(grid * statistic - information * grid**2 / 2)
    expected = integrate.simpson(grid * density, x=grid) / (integrate.simpson(density, x=grid) + 500)
    found = method.own_effects(np.full(500, statistic), np.full(500, information))
    assert found[0] == pytest.approx(expected, rel=1e-5)


def test_each_cohort_adds_its_own_ridge_however_few_features_it_measures(monkeypatch):
    monkeypatch.setattr(method, "EFFECT_SD", 1e-6)
    (array, of_array), (panel, of_panel) = regression(80), regression(10, seed=1)
    alone = method.ridges([array], 80, [of_array])[0].coefficients
    alone[5::8] += method.ridges([panel], 10, [of_panel])[0].coefficients
    blocks = [array, method.Block(np.arange(5, 80, 8), np.arange(40, 80), panel.x)]
    both = method.Response(of_array.known + of_panel.known, of_array.values + of_panel.values)
    np.testing.assert_allclose(method.ridges(blocks, 80, [both])[0].coefficients, alone, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_greatest_contributors_are_kept_and_weighted_to_stay_closest_to_the_score(seed):
    block, response = regression(80, seed=seed)
    (fit,), (known,) = method.ridges([block], 80, [response]), response.known
    chosen, weights = method.distil([block], fit, 10)
    adjusted = (block.x - block.x @ known @ known.T).astype(float)
    contributions = fit.coefficients * (adjusted @ adjusted.T @ fit.coefficients)
    assert set(chosen) == set(np.argsort(-np.abs(contributions))[:10])
    root = np.linalg.cholesky(0.2 * adjusted @ adjusted.T / 40 + 0.8 * np.eye(80)).T
    expected = np.linalg.lstsq(root[:, chosen], root @ fit.coefficients)[0]
    np.testing.assert_allclose(weights, expected / (expected @ adjusted[chosen]).std(), atol=1e-5)


def test_a_diffuse_signal_survives_the_cut_from_very_many_features():
    kept = []
    for data in (simulate(Scenario(10_000, active_programmes=5), seed, 200, 200) for seed in range(3)):
        kept.append(np.corrcoef(predict(default(data.training), data.held_out.matrix), data.true_score)[0, 1])
    assert np.mean(kept) > 0.7


def test_on_noise_own_effects_seldom_outweigh_the_ridge():
    statistics = np.random.default_rng(0).normal(0, 10, (200, 2000))
    own = method.own_effects(statistics, np.full(2000, 100))
    assert (np.linalg.norm(own, axis=1) > np.linalg.norm(statistics / 8000, axis=1)).mean() < 1 / 4


def test_a_diffuse_signal_takes_every_feature_that_it_may():
    training = simulate(Scenario(active_programmes=3), 0, patients=300).training
    assert len(default(training).features) == 200 and len(default(training, select={"features": 30}).features) == 30


def test_an_extreme_value_moves_a_score_no_more_than_a_high_one():
    data = simulate(Scenario(features=200, active_programmes=2, assay="expression"), 0)
    signature = default(data.training)
    lead, scores = signature.model.terms[0], []
    for distance in (3, 1000):
        matrix = data.held_out.matrix.reindex(signature.features)
        matrix.values[0] = lead.mean + distance * lead.sd
        scores.append(score_samples(signature, matrix).table["score"])
    assert scores[0].notna().all() and scores[0].equals(scores[1])


@pytest.mark.parametrize(("estimate", "std_error"), [(0.8, 0.1), (0.0, 0.2), (-0.5, 0.1), (3.0, 2.0)])
def test_the_slope_is_the_mean_of_its_posterior(estimate, std_error):
    grid = np.linspace(0, 8, 40_001)
    density = stats.norm.pdf(grid, 0, PRIOR_SD) * stats.norm.pdf(estimate, grid, std_error)
    expected = integrate.simpson(grid * density) / integrate.simpson(density)
    assert positive_mean(estimate, std_error) == pytest.approx(expected, rel=1e-6)


def test_strong_features_lead_and_the_score_is_near_the_truth():
    data = simulate(Scenario(features=500, planted=4, effect=1.3, shared=0.1, covariates=True), 0, patients=400)
    signature = default(data.training)
    assert set(signature.features[:4]) == set(data.planted)
    assert (weights(signature)[:4] ** 2).sum() > 0.9 * (weights(signature) ** 2).sum()
    assert np.corrcoef(predict(signature, data.held_out.matrix), data.true_score)[0, 1] > 0.9


@pytest.mark.parametrize("steps", [{}, {"screen": {"p": 0.05}, "select": {"method": "top", "features": 30}}])
def test_scores_are_calibrated_on_new_patients(steps):
    scenario, scores, outcomes = Scenario(features=400, planted=2, active_programmes=3), [], []
    for data in (simulate(scenario, seed) for seed in range(12)):
        scores.append(predict(default(data.training, **steps), data.held_out.matrix))
        outcomes.append(data.held_out.survival)
    outcome = Survival(np.hstack([each.time for each in outcomes]), np.hstack([each.event for each in outcomes]))
    assert 0.8 < fit_cox(np.hstack(scores)[:, None], outcome, np.repeat(range(12), 300)).coefficients[0] < 1.25


@pytest.mark.parametrize("steps", [{}, {"screen": {"p": 0.05}}])
def test_on_noise_the_score_is_faint_and_never_flipped(steps):
    spreads, notes = [], []
    for data in (simulate(Scenario(features=400), seed) for seed in range(8)):
        signature = default(data.training, **steps)
        assert harrell_c(predict(signature, data.training.matrix), data.training.survival).value > 0.6
        spreads.append(predict(signature, data.held_out.matrix).std())
        notes.append(signature.note or "")
    assert np.median(spreads) < 0.2
    assert any("did not predict in cross-validation" in note for note in notes)


def test_calibration_changes_only_the_scale():
    training, recipe = simulate(Scenario(features=200, planted=2), 0).training, load_recipe("default", "psi")
    shrunk, raw = (advance(begin(training), recipe, STAGES, 1, calibrate=each).scores for each in (True, False))
    np.testing.assert_allclose(stats.zscore(shrunk), stats.zscore(raw), atol=1e-12)


def test_a_feature_that_only_mirrors_a_covariate_earns_nothing():
    training = simulate(Scenario(features=200, covariates=True), 0, patients=500).training
    values = training.matrix.values.copy()
    values[0] = 0.2 * pd.factorize(training.covariates["stage"], sort=True)[0] + 0.1 * values[0]
    values[1] = training.covariates["age"] / 128
    training = with_values(training, values)
    unadjusted = default(replace(training, clinical=training.covariates[[]]))
    assert set(unadjusted.features[:2]) == {"F000000", "F000001"}
    adjusted = weights(default(training)).abs()
    assert adjusted.reindex(["F000000", "F000001"], fill_value=0).max() < adjusted.median() / 2


def test_an_event_and_its_complement_are_not_both_chosen_and_names_nearly_always_decide():
    signature = default(simulate(Scenario(features=200, planted=3, complements=0.5), 0).training)
    assert len({int(name[1:]) % 100 for name in signature.features}) == len(signature.features) == 100
    assert sum(name < "F000100" for name in signature.features) >= 90


def test_units_of_expression_do_not_matter():
    training = simulate(Scenario(features=200, planted=3, assay="expression"), 0).training
    rescaled = with_values(training, 1000 * training.matrix.values.astype(float) - 3)
    pd.testing.assert_series_equal(weights(default(training)), weights(default(rescaled)), rtol=1e-4)


@pytest.mark.parametrize("assay", ["psi", "expression"])
def test_an_offset_between_pooled_cohorts_is_no_signal(assay):
    data = simulate(Scenario(features=200, planted=2, assay=assay), 0, held_out=150)
    sicker = replace(data.held_out, outcome=Survival(data.held_out.survival.time / 5, data.held_out.survival.event))
    offset = np.random.default_rng(0).normal(0, 0.3, (200, 1))
    plain = default(pool([data.training, data.held_out]))
    shifted = default(pool([data.training, with_values(sicker, sicker.matrix.values + offset)]))
    assert set(shifted.features[:2]) == set(data.planted)
    scores = [score_samples(each, data.training.matrix).table["score"] for each in (plain, shifted)]
    # PSI keeps one centre for all cohorts, so an offset moves its limits.
    assert np.corrcoef(scores)[0, 1] > (0.99 if assay == "psi" else 0.999) and scores[1].std() == pytest.approx(
        scores[0].std(), rel=0.05
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("patients", "events", "features"), [(2, 1, 5), (4, 4, 1), (12, 1, 300), (30, 2, 3)])
def test_a_handful_of_patients_events_or_features_gives_modest_finite_scores(patients, events, features):
    data = simulate(Scenario(features=features), 0, patients)
    training = replace(data.training, outcome=Survival(np.arange(patients) + 1, np.arange(patients) < events))
    signature = default(training)
    assert signature.features and np.abs(predict(signature, training.matrix)).max() < 30


def test_patients_with_one_fate_give_no_signature():
    training = simulate(Scenario(features=20), 0, 10).training
    signature = default(replace(training, outcome=Survival(np.ones(10), np.ones(10))))
    assert signature.status == "empty" and "does not vary" in signature.note


def test_the_leagues_ridge_is_scikit_survivals():
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    from benchmarks.league_peers import dual_coefficients

    training = simulate(Scenario(features=60, planted=3), 0, 50).training
    z = stats.zscore(training.matrix.values.astype(float), axis=1)
    expected = CoxPHSurvivalAnalysis(alpha=40).fit(z.T, training.survival.structured()).coef_
    np.testing.assert_allclose(z @ dual_coefficients(z.T @ z / 40, training.survival) / 40, expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_the_median_patient_of_pooled_cohorts_is_low_risk(seed):
    training = simulate(Scenario(40, active_programmes=2), seed, patients=61, held_out=1).training
    training = replace(training, assay="expression", cohort=np.where(np.arange(61) < 30, "a", "b").astype(object))
    signature = default(training)
    scores = [score_samples(signature, training.matrix.take(columns=own), "cohort").table for own in training.members]
    assert sum((table.risk_group == "high").sum() for table in scores) == 30
    quarters = np.searchsorted(signature.quartiles, np.concatenate([table.score for table in scores]))
    assert np.bincount(quarters).tolist() == [16, 15, 15, 15]
