"""The analyses of the `validation:` block, against R and through a run."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from pytest import approx

from splicesig.analyses.case_mix.pooling import CohortPatients, pool_case_mix
from splicesig.analyses.predictors.landmarks import landmark_concordance
from splicesig.analyses.predictors.neighbour_roc import Predictor, neighbour_tables
from splicesig.analyses.subgroups.survival import after_landmarks, within_subgroups
from splicesig.report import registry
from splicesig.study.analyses import Validation
from splicesig.validation.estimate import stack_tables
from splicesig.validation.robustness.subgroups import groups_of
from tests.report.claims import FURTHER, check, sentences, warehouse_of
from tests.report.layout import watching_layout
from tests.report.shapes import Built, edit_table, only
from tests.studies import EVENTS, add_cohort, build, edit_study, query, write_study
from tests.validation.patients import PATIENTS, REFERENCE, SCORED

R = json.loads((REFERENCE / "further.json").read_text())
COMPARED = ["patients", "hazard_ratio", "low", "high", "logrank_p"]
NO_PAIRS = pd.DataFrame(columns=["cohort", "sample", "other_cohort", "other_sample"])


def cohorts():
    parts = (PATIENTS.iloc[end - size : end] for size, end in zip(R["sizes"], np.cumsum(R["sizes"]), strict=True))
    return [CohortPatients(f"c{at:02}", "death", rows.event == 1, rows) for at, rows in enumerate(parts)]


def test_risk_groups_on_each_side_of_a_cut_agree_with_r():
    rows = stack_tables(within_subgroups(SCORED, {"age": [65]}, None))["subgroup_risk_groups"].set_index("level")
    assert list(rows.loc["< 65", COMPARED]) == approx(R["young"], rel=1e-5)
    assert list(rows.loc["≥ 65", COMPARED]) == approx(R["old"], rel=1e-5)
    assert list(rows.interaction_p) == approx(R["interaction_p"] * 2, rel=1e-5)


def test_a_value_at_a_cut_lies_above_it_and_a_missing_one_nowhere():
    groups = groups_of(pd.Series([49, 50, 69.9, 70, np.nan]), [10, 50, 70])
    found = {name: list(np.flatnonzero(members)) for name, members in groups.items()}
    assert found == {"10 to < 50": [0], "50 to < 70": [1, 2], "≥ 70": [3]}


def test_a_landmark_agrees_with_r_and_one_that_nobody_reaches_says_so():
    tables = stack_tables(after_landmarks(SCORED, [2, 50]))
    reached, beyond = (row for _, row in tables["subgroup_risk_groups"].iterrows())
    assert list(reached[COMPARED]) == approx(R["later"], rel=1e-5)
    assert (beyond.patients, beyond.note) == (0, "nobody is followed this long")
    curve = tables["subgroup_curves"].query("risk_group == 'high' and time_years <= 1")
    assert [curve.estimate.iloc[-1]] == approx(R["later_survival"])

    both = [Predictor("signature", "a", SCORED), Predictor("covariate", "b", replace(SCORED, score=-SCORED.score))]
    rows = landmark_concordance(both, [2, 50]).set_index(["predictor", "landmark_years"])
    assert [rows.c_index["a", 2]] == approx(R["later_c"])
    assert rows.difference["b", 2] == approx(2 * R["later_c"][0] - 1)
    assert rows.patients["a", 0] == len(SCORED)
    assert rows.note["b", 50] == "nobody is followed this long"


def test_the_nearest_neighbour_area_agrees_with_r_and_with_its_curve():
    tables = neighbour_tables([Predictor("signature", "a", SCORED)], [3, 50])
    areas, curve = tables["neighbour_roc_areas"], tables["neighbour_roc_curves"]
    assert [areas.auc[0]] == approx(R["neighbour_auc"])
    assert np.trapezoid(curve.true_positive_rate, curve.false_positive_rate) == approx(areas.auc[0])
    assert areas.note[1] == "fewer than 5 cases or controls"


def test_the_case_mix_agrees_with_metafor():
    pooled = pool_case_mix(cohorts(), ["age", "stage"], NO_PAIRS)["case_mix"]
    pooled = pooled[pooled.level.isna() | (pooled.level == "iii")].set_index("variable")
    for name in ("age", "stage", "event"):
        found = pooled.loc[name, ["value", "low", "high", "i2", "heterogeneity_p", "asymmetry_p"]]
        assert list(found) == approx(R[name], rel=1e-5, abs=1e-6)


def test_nine_cohorts_are_too_few_for_a_test_of_asymmetry():
    row = pool_case_mix(cohorts()[:9], [], NO_PAIRS)["case_mix"].iloc[0]
    assert np.isnan(row.asymmetry_p)
    assert row.note == "fewer than 10 cohorts are too few to test for asymmetry"


def test_the_case_mix_counts_a_patient_once_and_leaves_out_another_coding():
    sexes = {"a": ["male", "female", "male", "male"], "b": ["female"] * 3, "c": ["1", "2", "2"]}
    members = [
        CohortPatients(name, "death", pd.Series(np.arange(len(own)) % 2 == 0), pd.DataFrame({"sex": own}))
        for name, own in sexes.items()
    ]
    pairs = pd.DataFrame([("a", 0, "b", 1), ("b", 1, "a", 0)], columns=NO_PAIRS.columns)
    rows = pool_case_mix(members, ["sex"], pairs)["case_mix_cohorts"].query("level == 'male'")
    assert list(rows.patients) == [4, 2, 3]
    assert list(rows.value[:2]) == approx([3 / 4, 0.5 / 3])
    assert rows.note.iloc[2] == "it is coded otherwise here"


@pytest.mark.parametrize("given", [["sex", {"age": 65}], {"sex": None, "age": [65, 65]}])
def test_subgroups_are_a_list_or_a_mapping(given):
    assert Validation(subgroups=given).subgroups == {"sex": [], "age": [65]}


@pytest.mark.parametrize("given", [{"subgroups": {"treated": True}}, {"neighbour_roc": True}, {"landmarks": -1}])
def test_a_cut_or_a_time_must_be_a_fitting_number(given):
    with pytest.raises(ValidationError):
        Validation(**given)


def test_a_study_gains_the_analyses_in_its_supplement_and_keeps_its_split(tmp_path, monkeypatch):
    new = ("subgroups.figures", "predictors.figures", "case_mix.figures")
    monkeypatch.setattr(
        "splicesig.report.selection.registered",
        lambda scope: [spec for spec in registry.registered(scope) if spec.draw.__module__.endswith(new)],
    )
    monkeypatch.setattr("splicesig.analyses.subgroups.figures.MOST_PANELS", 3)
    write_study(tmp_path, covariates=["stage"], split={"test": 0.4}, signatures={"main": {"recipe": "top"}})
    add_cohort(tmp_path, "west")
    edit_table(tmp_path / "south.clinical.tsv", lambda rows: rows.assign(treated=np.where(rows.index % 2, "$x$", "no")))
    again = {"again": {"time": "years", "time_unit": "years", "event": "died"}}
    edit_study(tmp_path, lambda study: study["cohorts"]["south"].update(secondary_endpoints=again))
    asked = {"subgroups": ["treated", {"age": 84}], "landmarks": [1, 40], "neighbour_roc": 3, "case_mix": ["age"]}
    edit_study(tmp_path, lambda study: study.update(validation=asked))
    with watching_layout() as faults:
        build(tmp_path)
    built = Built(tmp_path)
    assert faults == []
    assert built("FROM failures").empty
    assert "age" not in built("FROM samples")  # There it would stratify the split.

    treated = built("FROM subgroup_risk_groups WHERE variable = 'treated' AND level IS NOT NULL")
    assert list(treated.cohort) == ["south"] * 4
    assert treated.groupby("level").hazard_ratio.nunique().max() == 1
    assert set(built("FROM notes WHERE note LIKE '%no values of treated%'").cohort) == {"north", "west"}
    assert set(built("FROM subgroups WHERE variable = 'age'").level) == {"< 84", "≥ 84"}
    assert set(built("FROM neighbour_roc_areas WHERE auc IS NOT NULL").subset) == {"test", "external"}

    said = sentences(built.text("methods-further"))
    assert len(said) == 6
    check(warehouse_of(built), said, FURTHER)
    report, supplement = ((tmp_path / "results" / f"{n}.html").read_text("utf-8") for n in ("report", "supplement"))
    names = "subgroup-risk-groups subgroup-survival landmark-survival landmark-concordance-south neighbour-roc-south"
    for name in (*names.split(), "case-mix", "case-mix-funnel"):
        assert f"{name}.svg" in supplement
        assert name not in report
    assert "The first 3 of 6 are drawn." in supplement  # Two more have under five patients.
    drawn = (tmp_path / "results/figures/main/south-external/subgroup-survival.svg").read_text("utf-8")
    assert all(text in drawn for text in ("treated: $x$", "log-rank", "Again"))


def test_age_in_days_is_refused_and_its_cohort_is_not_said_to_lack_values(tmp_path):
    write_study(tmp_path, validation={"case_mix": True})
    edit_table(tmp_path / "south.clinical.tsv", lambda rows: rows.assign(age=365 * rows["age"]))
    build(tmp_path, assets={"case_mix"})
    assert "units: {age: days}" in query(tmp_path, "FROM failures")["message"].item()
    assert set(query(tmp_path, "FROM case_mix_cohorts")["cohort"]) == {"north"}


def test_a_cohort_to_which_the_cutoff_does_not_apply_has_no_risk_groups_and_a_warning(tmp_path):
    weights = "".join(f"{event}\t{weight}\n" for event, weight in zip(EVENTS, (2, -2, 0.1), strict=False))
    (tmp_path / "weights.tsv").write_text(f"feature\tcoefficient\n{weights}")
    write_study(tmp_path, signatures={"main": {"coefficients": "weights.tsv", "cutoff": 0.1}})
    only(tmp_path, "south")
    edit_table(tmp_path / "south.psi.tsv", lambda rows: rows.drop(index=2))
    build(tmp_path, assets={"verdicts"})
    assert query(tmp_path, "FROM risk_scores")["risk_group"].isna().all()
    assert query(tmp_path, "FROM risk_groups").empty
    warnings = query(tmp_path, "FROM verdicts")["warnings"].item()
    assert "Only some of the signature's 3 features were measured: 2 in south" in warnings
    assert "low-risk" not in warnings
