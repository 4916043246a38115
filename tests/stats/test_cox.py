import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose
from sksurv.linear_model import CoxPHSurvivalAnalysis

from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.stats import simd as lanes
from splicesig.stats.cox.model import cumulative_hazard, fit_cox, log_likelihood, martingale_residuals
from splicesig.stats.cox.proportional_hazards import ph_test
from tests.stats.cox_cases import COVARIATES, OUTCOME, STRATA, VALUES, R, awkward, simulate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X = np.column_stack([COVARIATES, VALUES[:4].T])


@pytest.mark.parametrize("case", STRATA)
def test_fit_residuals_and_proportional_hazards_match_r(case):
    strata, expected = STRATA[case], R[case]
    fit = fit_cox(X, OUTCOME, strata)
    assert fit.status == "ok"
    assert_allclose(fit.coefficients, expected["coefficients"], atol=1e-8)
    assert_allclose(fit.covariance, expected["covariance"], atol=1e-8)
    assert_allclose(fit.p_values, expected["p_values"], rtol=1e-6)
    assert_allclose([fit.null_log_likelihood, fit.log_likelihood], expected["log_likelihood"])
    predictor = X @ fit.coefficients
    assert_allclose(log_likelihood(predictor, OUTCOME, strata), expected["log_likelihood"][1])
    assert_allclose(martingale_residuals(predictor, OUTCOME, strata), expected["martingale"], atol=1e-7)
    assert_allclose(ph_test(X, OUTCOME, fit, strata), expected["ph"], atol=1e-7)

    shifted = fit_cox(X, OUTCOME, strata, np.array(R["offset"]))
    assert_allclose(shifted.coefficients, expected["offset_coefficients"], atol=1e-8)
    assert_allclose([shifted.null_log_likelihood, shifted.log_likelihood], expected["offset_log_likelihood"])


def test_baseline_hazard_matches_r():
    predictor = X @ R["plain"]["coefficients"]
    assert_allclose(cumulative_hazard(predictor, OUTCOME, R["horizons"]), R["cumulative_hazard"])
    assert cumulative_hazard(predictor, Survival(OUTCOME.time + 1, OUTCOME.event), [0.5]) == [0]


def test_three_patients_derived_on_paper():
    # With r = exp(beta), the tied events have denominators r + 2 and (r + 1) / 2 + 1, so
    # L = 2r / ((r + 2)(r + 3)). Its maximum is at r^2 = 6.
    outcome, x, r = Survival([1, 1, 2], [1, 1, 0]), np.array([[1.0], [0], [0]]), np.sqrt(6)
    fit = fit_cox(x, outcome)
    assert_allclose(fit.coefficients, np.log(r))
    assert_allclose(fit.log_likelihood, np.log(2 * r / (r + 2) / (r + 3)))
    assert_allclose(fit.null_log_likelihood, -np.log(6))
    assert_allclose(1 / fit.covariance, 2 * r / (r + 2) ** 2 + 3 * r / (r + 3) ** 2)
    first, second = 1 / (r + 2), 2 / (r + 3)
    residuals = [1 - r * (first + second / 2), 1 - first - second / 2, -first - second]
    assert_allclose(martingale_residuals(x[:, 0] * np.log(r), outcome), residuals)


@pytest.mark.parametrize("seed", range(4))
def test_many_skewed_columns_match_scikit_survival(seed):
    values, outcome, _ = simulate(seed, 120, 5 + 6 * seed)
    x = np.exp(values.T)
    expected = CoxPHSurvivalAnalysis(ties="efron", tol=1e-14).fit(x, outcome.structured()).coef_
    assert_allclose(fit_cox(x, outcome).coefficients, expected, atol=1e-6)


def test_units_origin_and_patient_order_do_not_matter():
    order = np.random.default_rng(0).permutation(len(X))
    unit = np.array([1e-9, 1e9, 1, -1, 365, 1e-3])
    moved = fit_cox(((X + 1e5) * unit)[order], OUTCOME.take(order))
    assert_allclose(moved.coefficients * unit, R["plain"]["coefficients"], atol=1e-8)


def test_no_columns_gives_the_null_likelihood():
    fit = fit_cox(X[:, :0], OUTCOME)
    assert (fit.status, fit.coefficients.shape, fit.covariance.shape) == ("ok", (0,), (0, 0))
    assert_allclose(fit.log_likelihood, R["plain"]["log_likelihood"][0])


@pytest.mark.parametrize(
    ("column", "status"), [(np.full(len(X), 0.1), "constant"), (X[:, 0] - 3 * X[:, 2], "collinear")]
)
def test_a_redundant_column_is_left_out(column, status):
    x = np.column_stack([X, column])
    fit = fit_cox(x, OUTCOME)
    assert fit.status == status
    assert list(fit.column_status) == ["ok"] * 6 + [status]
    assert_allclose(fit.coefficients, [*R["plain"]["coefficients"], np.nan], atol=1e-8)
    assert_allclose(fit.covariance[:6, :6], R["plain"]["covariance"], atol=1e-8)
    assert_allclose(ph_test(x, OUTCOME, fit), [*R["plain"]["ph"], np.nan], atol=1e-7)


def test_a_level_without_events_is_separated_and_spares_the_other_columns():
    level = ~OUTCOME.event & (np.arange(len(X)) < 30)
    fit = fit_cox(np.column_stack([level, X]), OUTCOME)
    without = fit_cox(X[~level], OUTCOME.take(~level))
    assert list(fit.column_status) == ["separated"] + ["ok"] * 6
    assert fit.coefficients[0] < -10
    assert_allclose(fit.coefficients[1:], without.coefficients, atol=1e-6)
    assert_allclose(fit.std_errors, [np.nan, *without.std_errors], atol=1e-6)


def test_a_separating_combination_marks_each_of_its_columns():
    level = ~OUTCOME.event & (np.arange(len(X)) < 30)
    for size in 0.01, 1, 100:
        fit = fit_cox(np.column_stack([X, X[:, 2] + size * level]), OUTCOME)
        assert list(np.flatnonzero(fit.column_status == "separated")) == [2, 6]


def test_one_column_is_separated_exactly_when_every_event_is_at_one_extreme():
    seen = set()
    for seed in range(400):
        values, outcome, _, strata = awkward(seed)
        x = values[0]
        at_risk = [
            x[(outcome.time >= outcome.time[i]) & (strata == strata[i])] - x[i] for i in np.flatnonzero(outcome.event)
        ]
        sides = any(gap.max() > 0 for gap in at_risk) + any(gap.min() < 0 for gap in at_risk)
        expected = ["constant", "separated", "ok"][sides]
        assert fit_cox(x[:, None], outcome, strata).status == expected, seed
        seen.add(expected)
    assert len(seen) == 3


def test_awkward_cohorts_never_raise_and_never_lose_likelihood():
    for seed in range(400):
        values, outcome, _, strata = awkward(seed)
        fit = fit_cox(values.T, outcome, strata)
        assert fit.null_log_likelihood - 1e-9 <= fit.log_likelihood <= 1e-9, seed
        assert (np.isfinite(fit.std_errors) == (fit.column_status == "ok")).all(), seed
        ph_test(values.T, outcome, fit, strata)
    assert fit_cox(np.empty((0, 1)), Survival([], [])).status == "constant"


def test_missing_values_and_wrong_lengths_are_refused():
    with pytest.raises(InputError, match="missing"):
        fit_cox(X * np.nan, OUTCOME)
    with pytest.raises(InputError, match="89 rows"):
        fit_cox(X[1:], OUTCOME)
    with pytest.raises(InputError, match="Strata"):
        fit_cox(X, OUTCOME, np.zeros(3))


def test_the_vector_exponential_is_accurate_over_its_range():
    @njit
    def exponentiate(rows):
        for i in range(len(rows)):
            lanes.store(rows, i, lanes.exp(lanes.load(rows, i)))

    x = np.linspace(-300, 300, 1000 * lanes.WIDTH).reshape(-1, lanes.WIDTH)
    expected = np.exp(x)
    exponentiate(x)
    assert_allclose(x, expected, rtol=1e-13)
