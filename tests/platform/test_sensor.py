"""The sensor launches a refresh whenever the results are out of date, and only then."""

import time

import dagster as dg
import pytest

from splicesig.orchestration.history import noting_run
from splicesig.orchestration.sensor import MOST_TRIES
from splicesig.resources.folder import Folders
from splicesig.resources.planning.receipt import Receipt
from splicesig.resources.planning.versions import versions
from tests.platform import dagster_view as ui
from tests.studies import build, edit_study, write_cohort, write_study


def launch_and_kill(study, status=dg.DagsterRunStatus.STARTED):
    """Leaves what a refresh does that the sensor launched, and whose process was killed."""
    (request,) = ui.tick(study).run_requests
    with ui.location(study) as (defs, instance):
        run = instance.create_run_for_job(defs.resolve_job_def("refresh"), tags=request.tags, status=status)
    with pytest.raises(SystemExit), noting_run(Folders.of(study), run.run_id):
        raise SystemExit
    return run.run_id


def test_watching_starts_with_any_part_of_a_first_run(tmp_path):
    study = write_study(tmp_path)
    assert "first run" in ui.tick(study).skip_message
    assert ui.materialize(study, "cohorts[south]") == [True]
    assert ui.tick(study).run_requests


def test_a_file_that_goes_missing_twice_is_noticed_twice(study):
    file = study / "south.psi.tsv"
    for source, target in [(file, study / "away"), (study / "away", file), (file, study / "away")]:
        source.rename(target)
        assert [request.run_key for request in ui.tick(study).run_requests] == [None]
        build(study)
        assert ui.tick(study).skip_message == "No input has changed."


def test_a_killed_refresh_is_closed_and_tried_again_but_not_for_ever(study):
    write_cohort(study, "south", seed=9)
    killed = [launch_and_kill(study) for _ in range(MOST_TRIES)]
    with pytest.raises(dg.Failure, match="3 runs"):
        ui.tick(study)
    with ui.location(study) as (_, instance):
        assert all(instance.get_run_by_id(run).is_failure for run in killed)
    write_cohort(study, "south", seed=10)
    assert ui.tick(study).run_requests


def test_a_cancelled_refresh_stays_so_until_an_input_changes(study):
    write_cohort(study, "south", seed=9)
    time.sleep(1)  # Dagster keeps a run's time to the second.
    launch_and_kill(study, dg.DagsterRunStatus.CANCELED)
    assert "cancelled" in ui.tick(study).skip_message
    write_cohort(study, "south", seed=10)
    assert ui.tick(study).run_requests


def test_no_refresh_is_launched_beside_another_run(study):
    write_cohort(study, "south", seed=9)
    with ui.location(study) as (defs, instance), Folders.of(study).writing(print):
        tick = defs.resolve_sensor_def("changed_inputs").evaluate_tick(dg.build_sensor_context(instance))
    assert "under way" in tick.skip_message


def test_results_of_an_earlier_release_are_out_of_date(study, monkeypatch):
    build(study)
    monkeypatch.setitem(versions(), "code", "newer")
    assert ui.tick(study).run_requests
    # A server that is older than its run workers must not launch one refresh after another.
    with ui.location(study) as (defs, instance):
        Receipt.load(folders := Folders.of(study)).save(folders)
        assert (
            not defs.resolve_sensor_def("changed_inputs").evaluate_tick(dg.build_sensor_context(instance)).run_requests
        )


def test_a_typo_in_the_study_file_gives_a_red_run_and_failing_ticks_until_it_is_mended(study):
    edit_study(study, lambda settings: settings.update(horizon=[2]))
    first = ui.tick(study)
    assert len(first.run_requests) == 1
    with ui.location(study) as (defs, instance), pytest.raises(dg.Failure, match="horizons"):
        defs.resolve_job_def("refresh").execute_in_process(instance=instance)
    with pytest.raises(dg.Failure, match=r"until the study file is mended.*horizon"):
        ui.tick(study, first.cursor)
    edit_study(study, lambda settings: settings.update(horizons=settings.pop("horizon")))
    assert ui.tick(study, first.cursor).run_requests


def test_the_sensor_takes_no_half_saved_study_file_for_a_faulty_one(study, monkeypatch):
    whole = (file := study / "study.yaml").read_text()
    file.write_text("")
    monkeypatch.setattr("splicesig.orchestration.sensor.quiet_for", lambda _: file.write_text(whole))
    assert ui.tick(study).skip_message == "The study file is being saved."
