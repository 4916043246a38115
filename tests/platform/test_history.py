"""Dagster's history blocks no run, and does not grow without bound."""

import os

import dagster as dg
import pytest

from splicesig.orchestration import history
from splicesig.resources.folder import Folders
from tests.platform import dagster_view as ui
from tests.studies import build, contents, write_cohort


@pytest.mark.parametrize(("name", "share"), [("runs.db", 0.5), ("runs/index.db", 0.5), ("runs.db", 0)])
def test_a_truncated_history_blocks_nothing(study, built, name, share, capsys):
    file = Folders.of(study).dagster_home / "history" / name
    os.truncate(file, int(file.stat().st_size * share))
    assert build(study) == set()
    assert contents(study) == contents(built) and ui.not_green(study) == {}
    assert ("was damaged" in capsys.readouterr().out) == bool(share)


def test_a_run_is_closed_only_once_its_process_has_gone(study):
    with ui.location(study) as (defs, instance):
        run = instance.create_run_for_job(defs.resolve_job_def("refresh"), status=dg.DagsterRunStatus.STARTED)
        with pytest.raises(SystemExit), history.noting_run(folders := Folders.of(study), run.run_id):
            history.close_abandoned_runs(folders, instance)
            assert not instance.get_run_by_id(run.run_id).is_finished
            raise SystemExit
        history.close_abandoned_runs(folders, instance)
        assert instance.get_run_by_id(run.run_id).is_failure and not list(folders.internal.glob("running/*"))


def test_old_runs_are_deleted_but_not_those_that_the_ui_shows(study, monkeypatch):
    def runs():
        with ui.location(study) as (_, instance):
            return {run.run_id for run in instance.get_runs()}

    first = runs()
    monkeypatch.setattr(history, "MOST_BYTES", 1)
    write_cohort(study, "south", seed=9)
    build(study)
    assert first - runs() and first & runs()
    assert {log.stem for log in Folders.of(study).dagster_home.glob("history/runs/*-*.db")} == runs()
    assert ui.not_green(study) == {} and ui.stale(study) == set() and ui.checks(study)
