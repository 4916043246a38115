"""Each kind of change recomputes exactly what it touches, and gives the results of a run from scratch."""

import shutil

import pandas as pd
import pytest

from tests.studies import add_cohort, build, contents, edit_study, write_cohort


def of(keys, assets):
    return {f"{asset} [{key}]" for key in keys for asset in assets.split()}


SUMMARIES = {"meta_analysis", "unnamed_variables", "verdicts", "summary_figures", "report"}
PATIENTS = "samples splits duplicates baseline_characteristics"
LOCKED = "signature signature_file"
VALIDATION = "risk_scores validation_metrics added_value"
BOTH = ["main, north", "main, south"]


def correct_a_time(study):
    table = pd.read_csv(study / "south.clinical.tsv", sep="\t")
    table.loc[0, "years"] += 1
    table.to_csv(study / "south.clinical.tsv", sep="\t", index=False)


def correct_a_value(study):
    table = pd.read_csv(study / "south.psi.tsv", sep="\t", index_col=0)
    table.iloc[0, 0] = 0.5
    table.to_csv(study / "south.psi.tsv", sep="\t")


CHANGES = {
    "a validation matrix": (correct_a_value, of(["south"], f"psi {PATIENTS}") | of(["main, south"], VALIDATION)),
    "a validation clinical file": (correct_a_time, of(["south"], PATIENTS) | of(["main, south"], VALIDATION)),
    "a new cohort": (
        lambda study: add_cohort(study, "west"),
        of(["west"], f"cohorts psi {PATIENTS}") | of(["main, west"], VALIDATION) | {"external_duplicates"},
    ),
    "discovery": (
        lambda study: write_cohort(study, "north", seed=5),
        of(["north"], f"psi {PATIENTS}")
        | of(["south"], "duplicates baseline_characteristics")
        | of(["main"], f"filtered_features screen selection {LOCKED}")
        | of(BOTH, VALIDATION)
        | {"discovery_figures"},
    ),
    "a signature's setting": (
        lambda study: edit_study(study, lambda s: s.update(signatures={"main": {"select": {"features": 5}}})),
        of(["main"], f"selection {LOCKED}") | of(BOTH, VALIDATION) | {"discovery_figures"},
    ),
    "the horizons": (
        lambda study: edit_study(study, lambda settings: settings.update(horizons=[2])),
        of(["main"], LOCKED) | of(BOTH, VALIDATION) | {"discovery_figures"},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_recomputes_what_it_touches(study, tmp_path, kind):
    change, expected = CHANGES[kind]
    change(study)
    assert build(study) == expected | SUMMARIES
    # A verdict counts the signatures that a cohort has judged before, so a run from scratch is told of those.
    (tmp_path / "scratch/.splicesig").mkdir(parents=True)
    shutil.copy(study / "results/.splicesig/marks.json", tmp_path / "scratch/.splicesig")
    build(study, tmp_path / "scratch")
    assert contents(study) == contents(study, tmp_path / "scratch")


def test_a_file_saved_again_and_a_new_schedule_recompute_nothing(study, built):
    write_cohort(study, "north", seed=0)
    edit_study(study, lambda settings: settings.update(schedule="0 2 * * *"))
    assert build(study) == set()
    assert contents(study) == contents(built)


def test_undoing_a_change_recomputes_nothing(study, built):
    correct_a_time(study)
    build(study)
    assert contents(study) != contents(built)
    write_cohort(study, "south", seed=1)
    assert build(study) == set()
    assert contents(study) == contents(built)


def test_one_signature_is_left_alone_when_another_changes(study):
    edit_study(study, lambda settings: settings.update(signatures={"main": {}, "other": {"recipe": "top"}}))
    build(study, assets={"validation_metrics"})
    edit_study(study, lambda settings: settings["signatures"]["other"].update(cutoff="median"))
    scored = of(["other, north", "other, south"], "risk_scores validation_metrics")
    assert build(study, assets={"validation_metrics"}) == {"signature [other]"} | scored
