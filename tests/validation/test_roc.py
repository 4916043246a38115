import numpy as np
import pytest
from lifelines import CoxPHFitter
from pytest import approx
from sklearn.metrics import roc_auc_score, roc_curve

from splicesig.outcome import Survival
from splicesig.stats.metrics.time_auc import time_auc, time_roc
from splicesig.validation.added_value.adjusted_tests import adjusted_tests, univariable_tests
from splicesig.validation.added_value.gain import added_value, pooled_gain
from splicesig.validation.added_value.roc import roc_tables
from tests.splines import bends
from tests.validation.patients import OUTCOME, PATIENTS, SCORE, SCORED, simulate
from tests.validation.test_added_value import COVARIATES, TEST, TRAIN, lock


def area(corners):
    return np.trapezoid(corners[:, 1], corners[:, 0])


@pytest.mark.parametrize("digits", [0, 6])
@pytest.mark.parametrize("strata", [None, np.arange(len(SCORE)) % 3])
def test_a_curve_rises_from_corner_to_corner_and_has_the_area_of_the_auc(digits, strata):
    corners = time_roc(SCORE.round(digits), OUTCOME, 3, strata)
    assert corners[[0, -1]] == approx(np.array([[0, 0], [1, 1]]))
    assert (np.diff(corners, axis=0) > -1e-12).all()
    assert area(corners) == approx(time_auc(SCORE.round(digits), OUTCOME, 3, strata).value)


def test_without_censoring_the_curve_is_the_ordinary_one():
    outcome, score = Survival(OUTCOME.time, np.ones(len(SCORE), bool)), SCORE.round(1)
    corners, cases = time_roc(score, outcome, 2.0005), outcome.time < 2.0005
    points = np.column_stack(roc_curve(cases, score, drop_intermediate=False)[:2])
    assert max(np.abs(points - corner).sum(axis=1).min() for corner in corners) < 1e-9
    assert area(corners) == approx(roc_auc_score(cases, score))


def test_within_strata_each_counts_by_its_cases_whatever_its_level():
    outcome, strata = Survival(OUTCOME.time, np.ones(len(SCORE), bool)), np.arange(len(SCORE)) % 3
    cases = outcome.time < 2.0005
    each = [roc_auc_score(cases[strata == at], SCORE[strata == at]) for at in range(3)]
    expected = np.average(each, weights=np.bincount(strata[cases]))
    assert time_auc(SCORE + 10 * strata, outcome, 2.0005, strata).value == approx(expected)


def test_each_covariate_has_a_curve_in_its_locked_direction_and_the_models_agree_with_added_value():
    models = lock(TRAIN)
    areas = roc_tables(models, TEST, [3.0, 99.0])["roc_areas"].fillna({"covariate": ""})
    at_three = areas[areas.horizon_years == 3].set_index(["model", "covariate"]).auc
    sign = np.sign(models.models["clinical"].coefficients[0])
    assert at_three["covariate", "age"] == approx(time_auc(sign * TEST.clinical.age.to_numpy(), TEST.outcome, 3).value)
    gain = added_value(models, TEST, [3.0]).set_index("metric").loc["auc"]
    assert [at_three["clinical", ""], at_three["combined", ""]] == approx([gain.clinical, gain.combined])
    assert areas.loc[areas.horizon_years == 99, "note"].notna().all()


def test_univariable_ratios_agree_with_lifelines_and_name_their_reference():
    found = univariable_tests(SCORED, COVARIATES).set_index("term")
    assert set(found.index) == set(adjusted_tests(SCORED, COVARIATES, {}).query("model == 'covariates'").term)
    patients = PATIENTS.join(bends(PATIENTS.age))
    for covariate, formula in {"age": "age + bend0 + bend1 + bend2 + bend3", "stage": "stage"}.items():
        fit = CoxPHFitter().fit(patients, "time_years", "event", formula=formula).summary.filter(like=covariate, axis=0)
        own = found[found.covariate == covariate]
        assert list(own.hazard_ratio) == approx(list(fit["exp(coef)"]), rel=1e-4)
        assert list(own.high) == approx(list(fit["exp(coef) upper 95%"]), rel=1e-4)
    assert set(found.loc[found.covariate == "stage", "reference"]) == {min(PATIENTS.stage)}


def test_a_pooled_gain_lies_between_its_cohorts_and_is_the_difference_of_its_two_figures():
    models, sets = lock(simulate(0, age_effect=0.5)), [simulate(seed, age_effect=0.5) for seed in (1, 2)]
    each = [added_value(models, scored, ()).iloc[0] for scored in sets]
    pooled = pooled_gain(models, sets).iloc[0]
    assert min(row.difference for row in each) < pooled.difference < max(row.difference for row in each)
    assert pooled.combined - pooled.clinical == approx(pooled.difference)
    assert pooled_gain(models, sets[:1]).iloc[0].difference == approx(each[0].difference)
