import numba
import numpy as np
import pytest
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.stats.cox.model import fit_cox, martingale_residuals
from splicesig.stats.lasso import path as lasso
from splicesig.stats.lasso.path import cross_validated_lasso, lasso_path
from tests.stats.cox_cases import COVARIATES, OUTCOME, STRATA, VALUES, R, awkward, simulate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

UNTIED = Survival(R["untied"], R["event"])


@pytest.mark.parametrize(
    ("case", "outcome", "ties"),
    [("tied", OUTCOME, "breslow"), ("untied", UNTIED, "efron"), ("stratified", UNTIED, "efron")],
)
def test_the_path_matches_glmnet(case, outcome, ties):
    expected = R["lasso"][case]
    path = lasso_path(VALUES, outcome, COVARIATES, strata=STRATA.get(case), ties=ties)
    assert_allclose(path.penalty[:40:4], expected["penalty"], rtol=1e-4)
    assert_allclose(path.coefficients[:40:4], expected["coefficients"], atol=1e-4)


@pytest.mark.parametrize("rule", ["min", "1se"])
def test_cross_validation_matches_glmnet(rule, monkeypatch):
    expected = R["lasso"]["cv"]
    monkeypatch.setattr(lasso, "draw_folds", lambda *_: np.array(expected["fold"]))
    fit = cross_validated_lasso(VALUES, OUTCOME, COVARIATES, default_rng(0), 5, 2, rule, ties="breslow")
    count = min(len(fit.curve), len(expected["mean"]))
    assert_allclose(fit.curve.mean_deviance[:count], expected["mean"][:count], rtol=1e-4)
    assert_allclose(fit.curve.std_error[:count], expected["std_error"][:count], rtol=2e-3)
    assert_allclose(fit.penalty, expected[rule], rtol=1e-4)
    alone = lasso_path(VALUES, OUTCOME, COVARIATES, [fit.penalty], ties="breslow")
    assert_allclose(fit.coefficients, alone.coefficients[0], atol=1e-5)


def pairs(values):
    return np.concatenate([values[i] > values[i + 1 :] for i in range(len(values))])


@pytest.mark.parametrize("seed", range(4))
def test_every_solution_is_optimal_among_many_correlated_features(seed):
    values, outcome, covariates = simulate(seed)
    values = pairs(values) if seed % 2 else np.vstack([values, 1 - values, np.tile(values[0], (100, 1))])
    strata = np.arange(80) % (1 + seed // 2)
    path = lasso_path(values, outcome, covariates, strata=strata)
    assert len(path.penalty) == 100
    assert not path.coefficients[0].any()
    for penalty, coefficients in zip(path.penalty[1::7], path.coefficients[1::7], strict=True):
        score = coefficients @ values
        predictor = score + covariates @ fit_cox(covariates, outcome, strata, score).coefficients
        gradient = values @ martingale_residuals(predictor, outcome, strata) / values.std(axis=1) / 80
        assert np.abs(gradient).max() < penalty * (1 + 1e-4)
        active = coefficients != 0
        assert_allclose(gradient[active], penalty * np.sign(coefficients[active]), rtol=1e-4)


def test_planted_features_lead_whatever_the_thread_count(monkeypatch):
    values, outcome, covariates = simulate(5, patients=150, features=200)
    fits = []
    for threads in 1, 3:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        fits.append(cross_validated_lasso(values, outcome, covariates, default_rng(0), 5, 4))
    assert set(np.argsort(-np.abs(fits[0].coefficients))[:2]) == {0, 1}
    assert_array_equal(fits[0].coefficients, fits[1].coefficients)
    assert_frame_equal(fits[0].curve, fits[1].curve, check_exact=True)


def test_faulty_covariates_do_not_end_the_path():
    values, outcome, covariates = simulate(6)
    level = ~outcome.event & (np.arange(80) < 30)
    rare = np.arange(80) == outcome.event.argmax()
    faulty = np.column_stack([covariates, level, rare, np.ones(80), covariates[:, 0]])
    fit = cross_validated_lasso(values, outcome, faulty, default_rng(0), 5, 3)
    assert len(fit.curve) > lasso.PATIENCE
    assert fit.coefficients[0] > 0.2 > -0.2 > fit.coefficients[1]


def test_awkward_cohorts_give_finite_coefficients():
    for seed in range(100):
        values, outcome, covariates, strata = awkward(seed)
        fit = cross_validated_lasso(values[: seed % 7], outcome, covariates, default_rng(0), strata=strata)
        assert np.isfinite(fit.coefficients).all(), seed
        assert np.isfinite(fit.curve.to_numpy()).all(), seed
        assert np.isnan(fit.penalty) == fit.curve.empty


def test_missing_values_are_refused():
    with pytest.raises(InputError, match="missing"):
        lasso_path(VALUES * np.nan, OUTCOME)
