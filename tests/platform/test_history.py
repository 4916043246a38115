"""Dagster's history blocks no run, and does not grow without bound."""

import os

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
