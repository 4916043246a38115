"""Dagster's own graph, statuses and staleness are true of the study."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from splicesig.assets.catalogue import all_assets
from splicesig.cli.commands import prepare_to_read
from splicesig.resources.folder import Folders
from splicesig.resources.planning.code_version import code_version, modules_run_by
from splicesig.resources.planning.versions import versions as recorded_versions
from splicesig.resources.publishing.warehouse import Warehouse
from tests.platform import dagster_view as ui
from tests.studies import build, contents, edit_study, query, write_cohort, write_study


def change(path, edit):
    edit(pd.read_csv(path, sep="\t", index_col=0)).to_csv(path, sep="\t")


def correct_a_time(study, cohort="south"):
    change(study / f"{cohort}.clinical.tsv", lambda rows: rows.assign(years=rows.years + 0.5))


def published(study):
    return {name: (study / "results" / name).read_bytes() for name in ("signatures/main.json", "report.html")}


def is_current(study):
    return set(query(study, "FROM materializations").is_current)


def test_each_partition_has_exactly_the_parents_that_it_reads(tmp_path):
    write_study(tmp_path, signatures={"main": {}, "genes": {"assay": "expression"}})
    edit_study(tmp_path, lambda study: study["cohorts"]["north"].update(expression="north.psi.tsv"))
    parents = ui.parents(tmp_path)
    assert parents["cohorts[south]"] == set() and parents["psi[south]"] == {"cohorts[south]"}
    assert parents["filtered_features[main]"] == {"splits[north]", "psi[north]"}
    assert parents["filtered_features[genes]"] == {"splits[north]", "expression[north]"}
    assert parents["risk_scores[south:main]"] == {"signature[main]", "splits[south]", "psi[south]"}
    assert not {"expression[south]", "risk_scores[south:genes]", "resampling[main]"} & parents.keys()


def test_the_graph_is_the_lineage_of_the_stored_results(built):
    name = "asset || coalesce('[' || nullif(concat_ws(':', cohort, signature), '') || ']', '')"
    named = f"(SELECT fingerprint, {name} AS name FROM materializations)"
    joined = f"lineage JOIN {named} c USING (fingerprint) JOIN {named} p ON p.fingerprint = upstream"
    edges = query(built, f"SELECT c.name, p.name FROM {joined}")
    assert set(map(tuple, edges.to_numpy())) == {
        (name, each) for name, own in ui.parents(built).items() for each in own
    }
    assert ui.stale(built) == set() and ui.not_green(built) == {}


CHANGES = {
    "a validation matrix": (
        lambda study: change(study / "south.psi.tsv", lambda psi: psi.round(2)),
        "psi[south]",
        {"samples[south]", "duplicates[south]", "risk_scores[south:main]", "summary_figures"},
    ),
    "a validation clinical file": (
        correct_a_time,
        "samples[south]",
        {"splits[south]", "summary_figures"},
    ),
    "a discovery split": (
        lambda study: edit_study(study, lambda settings: settings.update(split={"test": 0.2})),
        "splits[north]",
        {"filtered_features[main]", "signature[main]", "duplicates[south]", "risk_scores[north:main]"},
    ),
    "a signature's setting": (
        lambda study: edit_study(study, lambda s: s.update(signatures={"main": {"select": {"features": 5}}})),
        "selection[main]",
        {"signature[main]", "discovery_figures"},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHANGES)
def test_after_one_partition_is_materialized_dagster_calls_its_children_stale_and_the_results_stay(study, kind):
    edit, changed, expected = CHANGES[kind]
    before, verdicts = published(study), contents(study)["verdicts"]
    edit(study)
    assert ui.materialize(study, changed) == [True]
    assert expected <= ui.stale(study) == {name for name, own in ui.parents(study).items() if changed in own}
    assert published(study)["signatures/main.json"] == before["signatures/main.json"]
    assert b"Out of date" in published(study)["report.html"]
    assert contents(study)["verdicts"] == verdicts and is_current(study) == {False}
    build(study)
    assert ui.stale(study) == set() and is_current(study) == {True}


def test_materializing_an_unrelated_partition_takes_nothing_away(study, built):
    correct_a_time(study, "north")
    assert ui.materialize(study, "psi[south]") == [True]
    assert contents(study)["verdicts"] == contents(built)["verdicts"] and is_current(study) == {False}
    assert b"Out of date" in published(study)["report.html"]
    assert ui.tick(study).run_requests


def test_a_partition_is_never_computed_from_parents_that_are_out_of_date(study):
    before = ui.metadata(study, "validation_metrics", "south:main")["C, external"]
    write_cohort(study, "south", seed=9)
    assert ui.materialize(study, "validation_metrics[south:main]") == [True]
    assert not {"risk_scores[south:main]", "validation_metrics[south:main]"} & ui.stale(study)
    shown = ui.metadata(study, "validation_metrics", "south:main")["C, external"]
    build(study)
    row = query(study, "FROM survival_results").iloc[0]
    assert before != shown == f"{row.c_index:.2f} (95% CI {row.c_low:.2f} to {row.c_high:.2f})"


@pytest.mark.slow
@pytest.mark.parametrize(("file", "cause"), [("south.psi.tsv", "psi[south]"), ("south.clinical.tsv", "cohorts[south]")])
def test_a_failure_turns_what_it_withdraws_red_and_keeps_its_history(study, file, cause):
    whole = (study / file).read_bytes()
    (study / file).write_text("spoilt")
    build(study)
    statuses = ui.not_green(study)
    assert set(statuses.values()) == {"FAILED"} and ui.metadata(study, "samples", "south")["patients"] == 120
    assert {cause, "samples[south]", "risk_scores[south:main]", "validation_metrics[south:main]"} <= statuses.keys()
    assert all("south" in name for name in statuses) and ui.stale(study) <= statuses.keys()
    (study / file).write_bytes(whole)
    assert build(study) == set()
    assert ui.not_green(study) == {} and ui.stale(study) == set()


@pytest.mark.slow
def test_materializing_all_with_a_broken_cohort_keeps_the_last_whole_results(study, built):
    (study / "south.psi.tsv").write_text("spoilt")
    write_cohort(study, "north", seed=5)
    assert ui.materialize(study, "psi[north]", "psi[south]", "signature[main]") == [True, False, True]
    assert ui.not_green(study) == {"psi[south]": "FAILED"}
    assert published(study)["signatures/main.json"] == published(built)["signatures/main.json"]
    assert contents(study)["verdicts"] == contents(built)["verdicts"] and is_current(study) == {False}
    assert query(study, "FROM failures").cohort.tolist() == ["south"]


@pytest.mark.slow
def test_materializing_the_report_of_a_new_study_gives_the_whole_study(tmp_path, built):
    study = write_study(tmp_path)
    assert ui.materialize(study, "signature[main]") == [True]
    assert "Only a part" in prepare_to_read(Folders.of(study)) and not list(study.glob("results/signatures/*"))
    assert ui.materialize(study, "report") == [True]
    assert contents(study) == contents(built) and prepare_to_read(Folders.of(study)) is None


def test_each_published_file_has_one_writer(tmp_path):
    build(write_study(tmp_path, covariates=["age"]))
    warehouse = Warehouse(Folders.of(tmp_path))
    names = [name for stored in warehouse.results(warehouse.latest()) for name in stored.about["files"]]
    assert "signatures/main.json" in names and len(names) == len(set(names))


def test_every_run_belongs_to_a_job_of_the_code_location(built):
    with ui.location(built) as (defs, instance):
        repository = defs.get_repository_def()
        runs = instance.get_runs()
    assert {run.remote_job_origin.location_name for run in runs} == {"splicesig"}
    assert all(repository.has_job(run.job_name) for run in runs)


def test_a_check_that_was_not_evaluated_is_not_reported(built):
    assert ui.checks(built).keys() == {"proportional_hazards", "held_out_patients_are_new"}


def test_a_check_fails_if_any_partition_does_and_passes_once_that_is_gone(study):
    def leak(settings):
        twins = settings["cohorts"]["north"] | {"role": "validation"}
        settings["cohorts"] = {"east": twins, **settings["cohorts"]}

    edit_study(study, leak)
    build(study)
    assert ui.materialize(study, "duplicates[south]") == [True]
    check = ui.checks(study)["held_out_patients_are_new"]
    assert not check.passed and check.description.startswith("east: 120 held-out samples")
    assert check.severity.value == "ERROR"  # Only then is the asset red in the graph.
    edit_study(study, lambda settings: settings["cohorts"].pop("east"))
    build(study)
    assert ui.checks(study)["held_out_patients_are_new"].passed


def test_the_ui_shows_the_verdict_and_no_path_that_a_copy_would_make_untrue(built):
    assert ui.metadata(built, "verdicts")["main"] == query(built, "FROM verdicts").summary.item()
    assert "report.html" in ui.metadata(built, "report") and str(built) not in str(ui.metadata(built, "report"))


def test_a_code_version_covers_the_code_that_its_asset_runs_and_no_other():
    run = {each.name: modules_run_by(each.compute.__module__, tuple(each.loads)) for each in all_assets()}
    for name in ("psi", "resampling", "signature", "validation_metrics"):
        assert not [module for module in run[name] if module.startswith(("splicesig.report", "matplotlib"))], name
    assert "splicesig.io.psi.read" in run["psi"] and "splicesig.discovery.pipeline" not in run["psi"]
    assert "splicesig.discovery.select.lasso" in run["selection"] & run["resampling"] - run["screen"]
    assert "splicesig.report.figures.performance" in run["summary_figures"]


@pytest.mark.parametrize("library", ["liftover", "python-dateutil", "python-calamine", "scikit-learn"])
def test_a_new_version_of_a_library_is_new_code_for_the_assets_that_import_it(library, monkeypatch):
    from splicesig.resources.planning import code_version as module

    def versions():
        module._digest.cache_clear()
        return {each.name: code_version(each.compute.__module__, each.loads) for each in all_assets()}

    before, version = versions(), module.version
    with monkeypatch.context() as patch:
        patch.setattr(module, "version", lambda name: version(name) + "+1" * (name.replace("_", "-") == library))
        after = versions()
    assert versions() == before and library in recorded_versions()
    changed = {name for name in before if before[name] != after[name]}
    assert {"liftover": "psi", "scikit-learn": "selection"}.get(library, "samples") in changed


def test_a_stylesheet_is_code_of_the_report_alone(tmp_path, monkeypatch):
    from splicesig.resources.planning import code_version as module

    def versions():
        module._digest.cache_clear()
        module._data_files.cache_clear()
        return {each.name: code_version(each.compute.__module__, each.loads) for each in all_assets()}

    before = versions()
    copy = shutil.copytree(module._PACKAGE, tmp_path / "splicesig", ignore=shutil.ignore_patterns("__pycache__"))
    with Path(copy, "report/rendering/report.css").open("a") as file:
        file.write("p { color: red }")
    with monkeypatch.context() as patch:
        patch.setattr(module, "_PACKAGE", copy)
        after = versions()
    assert versions() == before
    assert {name for name in before if before[name] != after[name]} == {"report"}
