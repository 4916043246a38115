"""Stratified, adjusted and competing-risk figures of a whole study, against R's from the same files."""

import json
import shutil

import pytest
from pytest import approx

from tests.studies import build, query
from tests.validation.patients import REFERENCE

R = json.loads((REFERENCE / "adjustment/answers.json").read_text())
FIGURES = [(cohort, metric) for cohort in R if cohort != "versions" for metric in R[cohort]]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = shutil.copytree(REFERENCE / "adjustment", tmp_path_factory.mktemp("r") / "study")
    build(folder, assets={"verdicts", "added_value"})
    return folder


@pytest.mark.parametrize(("cohort", "metric"), FIGURES)
def test_a_figure_is_that_of_r(study, cohort, metric):
    rows = f"FROM validation_metrics WHERE metric = '{metric}'"
    if metric == "adjusted":
        rows = "SELECT hazard_ratio AS value, * FROM adjusted_tests WHERE (model, role) = ('covariates', 'score')"
    found = query(study, f"{rows} AND cohort = '{cohort}'").iloc[0]
    assert found["value"] == approx(R[cohort][metric]["value"], rel=1e-5)
    if expected := R[cohort][metric].get("std_error"):
        # riskRegression divides a variance by n - 1, and we by n.
        assert found["std_error"] == approx(expected, rel=3e-3 if metric == "auc" else 1e-5)


def test_the_verdict_pools_those_same_figures(study):
    pooled = query(study, "FROM meta_analysis_cohorts").set_index(["cohort", "metric"])["value"]
    for cohort in ("mixed", "frail"):
        for metric, in_r in {"c_index": "c_index", "adjusted_hazard_ratio": "adjusted"}.items():
            assert pooled[cohort, metric] == approx(R[cohort][in_r]["value"], rel=1e-4)
