import errno
import os
import shutil
import sqlite3
from types import SimpleNamespace

import pytest

from splicesig.cli.commands import run
from splicesig.errors import InputError
from splicesig.resources.folder import Folders
from splicesig.resources.publishing import database
from splicesig.resources.storage import store
from tests.studies import add_cohort, build, contents, edit_study, query, write_cohort


def spoil(path):
    lines = path.read_text().splitlines()
    cells = lines[5].split("\t")
    lines[5] = "\t".join([cells[0], "oops", *cells[2:]])
    path.write_text("\n".join(lines))


def test_a_failing_cohort_fails_alone(study, built, capsys):
    add_cohort(study, "west")
    spoil(study / "south.psi.tsv")
    assert run(Folders.of(study)) == 1
    told = capsys.readouterr().err
    assert "Error in south: south.psi.tsv" in told and "oops" in told and "Traceback" not in told
    for table in ("risk_scores", "validation_metrics", "psi"):
        assert set(query(study, f"FROM {table}")["cohort"].dropna()) == {"north", "west"}
    assert query(study, "FROM failures")["cohort"].tolist() == ["south"]
    report = (study / "results/report.html").read_text()
    assert "Part of this run failed" in report and "oops" not in report

    write_cohort(study, "south", 1)
    edit_study(study, lambda settings: settings["cohorts"].pop("west"))
    assert build(study) == set()
    assert contents(study) == contents(built)


def test_a_failing_signature_fails_alone(study):
    (study / "theirs.tsv").write_text("feature\tweight of evidence\nA\tlarge\n")
    edit_study(study, lambda s: s.update(signatures={"main": {}, "theirs": {"coefficients": "theirs.tsv"}}))
    build(study)
    assert query(study, "FROM failures")["signature"].tolist() == ["theirs"]
    assert query(study, "FROM signatures")["signature"].tolist() == ["main"]


def test_bad_discovery_input_leaves_earlier_results_marked_as_out_of_date(study, built):
    spoil(study / "north.psi.tsv")
    build(study)
    assert contents(study)["risk_scores"] == contents(built)["risk_scores"]
    assert not query(study, "FROM materializations")["is_current"].any()
    assert "Out of date" in (study / "results/report.html").read_text()


def test_a_faulty_study_file_changes_nothing(study):
    before = (study / "results/warehouse.duckdb").read_bytes()
    edit_study(study, lambda settings: settings.update(horizon=[2]))
    with pytest.raises(InputError, match=r"horizon.*horizons"):
        build(study)
    assert (study / "results/warehouse.duckdb").read_bytes() == before


@pytest.mark.parametrize(("module", "writer"), [(store.pq, "write_table"), (database, "_comment")])
def test_a_full_disk_publishes_nothing_and_the_next_run_is_whole(study, module, writer, monkeypatch):
    def no_space(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    build(study)
    before = contents(study)
    add_cohort(study, "west")
    with monkeypatch.context() as full, pytest.raises(OSError, match="No space"):
        full.setattr(module, writer, no_space)
        build(study)
    assert contents(study) == before
    build(study)
    assert len(query(study, "FROM risk_scores")) == 360


@pytest.mark.parametrize(("free", "raised"), [(0, OSError), (1 << 30, sqlite3.OperationalError)])
def test_a_database_error_on_a_full_disk_names_the_disk(tmp_path, monkeypatch, free, raised):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    with pytest.raises(raised), Folders.of(tmp_path).writing(print):
        raise sqlite3.OperationalError("disk I/O error")
