"""The warehouse, the report and the signature files change together, whenever a run is stopped."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from splicesig.cli.commands import export, sql
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.warehouse import Warehouse
from tests.platform.stores import FAILURE, ask, edition_in, files_of, published, stored_edition, truncate, visible


class Killed(BaseException):
    pass


@pytest.fixture
def folders(tmp_path):
    return published(tmp_path / "study")


def before_each_change(patch, act):
    """Calls `act` with the path that is about to be renamed, linked or deleted."""

    def wrap(change):
        def wrapped(path, *arguments, **options):
            act(path)
            return change(path, *arguments, **options)

        return wrapped

    for name in ("rename", "replace", "unlink", "hardlink_to"):
        patch.setattr(Path, name, wrap(getattr(Path, name)))


def stop_before(folders, name):
    """Publishes the second edition as far as placing the file of this name."""

    def stop(path):
        if path == folders.pending / "files" / name:
            raise Killed

    publication = stored_edition(folders, 2)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        before_each_change(patch, stop)
        Warehouse(folders).publish(publication)


@pytest.mark.slow
def test_a_kill_at_any_rename_mixes_nothing_and_the_next_command_finishes(folders, tmp_path):
    publication, moments, number = stored_edition(folders, 2), [], count()
    (folders.results / "figures/mine.png").write_bytes(b"mine")
    mine = {"figures/mine.png": b"mine"}

    # A copy is what SIGKILL would leave: no handler and no clean-up has run.
    def keep_copy(_):
        moments.append(shutil.copytree(folders.results, tmp_path / f"moment{next(number)}"))

    with pytest.MonkeyPatch.context() as patch:
        before_each_change(patch, keep_copy)
        Warehouse(folders).publish(publication)

    seen = set()
    for moment in moments:
        shutil.rmtree(folders.results)
        moment.rename(folders.results)
        warehouse, edition = Warehouse(folders), edition_in(folders)
        assert visible(folders).items() <= (files_of(edition) | mine).items()
        settled = warehouse.is_settled()
        assert not settled or visible(folders) == files_of(edition) | mine
        seen.add((edition, settled))

        warehouse.settle(pytest.fail)
        edition = edition if settled else 2
        assert warehouse.is_settled() and edition_in(folders) == edition
        assert visible(folders) == files_of(edition) | mine
        assert warehouse.latest().fingerprints == [f"matrix{edition}", f"rest{edition}"]
        earlier = {path.read_bytes() for path in folders.results.glob("earlier-signatures/*")}
        assert earlier == (set() if edition == 1 else {b"signatures/s.json 1", b"signatures/s.private 1"})
    assert seen >= {(1, True), (1, False), (2, False)}


SIGNALLED = """
import os, sys
from pathlib import Path
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.warehouse import Publication, Warehouse

replace = Path.replace
def signalled(path, target):
    if path.name == "warehouse.duckdb":
        os.kill(os.getpid(), int(sys.argv[2]))
    return replace(path, target)
Path.replace = signalled
Warehouse(Folders.of(Path(sys.argv[1]))).publish(Publication(["matrix2", "rest2"], []))
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda stop: stop.name)
def test_a_signal_takes_effect_once_all_files_are_in_place(folders, stop):
    stored_edition(folders, 2)
    arguments = [sys.executable, "-c", SIGNALLED, folders.study, str(int(stop))]
    # A shell's background jobs, and nohup's, start with some of these ignored.
    ended = subprocess.run(arguments, capture_output=True, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL))
    assert ended.returncode == -stop
    assert Warehouse(folders).is_settled() and edition_in(folders) == 2 and visible(folders) == files_of(2)


@pytest.mark.parametrize("command", ["sql", "export"])
def test_a_command_that_reads_finishes_the_publication(folders, tmp_path, command):
    stop_before(folders, "report.html")
    sql(folders, "SELECT 1", True) if command == "sql" else export(folders, tmp_path / "tables")
    assert visible(folders) == files_of(2)


def test_an_unfinished_publication_that_was_moved_is_finished_there(folders, tmp_path):
    stop_before(folders, "warehouse.duckdb")
    moved = Folders.of(folders.study.rename(tmp_path / "moved"))
    Warehouse(moved).settle(pytest.fail)
    assert visible(moved) == files_of(2) and ask(moved, "SELECT DISTINCT value FROM psi") == [(2,)]


def test_one_that_cannot_be_finished_is_named(folders, monkeypatch, capsys):
    stop_before(folders, "report.html")
    monkeypatch.setattr(os, "access", lambda *_: False)
    sql(folders, "SELECT 1", True)
    assert "stopped while it published" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["publication.json", "files/signatures/s.json"])
def test_a_damaged_unfinished_publication_is_made_again(folders, name):
    stop_before(folders, "report.html")
    truncate(folders.pending / name)
    Warehouse(folders).settle(pytest.fail)
    assert Warehouse(folders).is_settled() and visible(folders) == files_of(2)


def test_a_file_that_stays_the_same_is_not_touched(folders):
    inode = (folders.results / "figures/same.svg").stat().st_ino
    Warehouse(folders).publish(stored_edition(folders, 2))
    assert (folders.results / "figures/same.svg").stat().st_ino == inode


@pytest.mark.parametrize(
    ("failures", "reason", "untrue"), [([FAILURE], "the latest run failed", "changed"), ([], "have changed", "failed")]
)
def test_kept_results_say_why_they_are_out_of_date(folders, capsys, failures, reason, untrue):
    warehouse = Warehouse(folders)
    warehouse.publish(replace(warehouse.latest(), failures=failures, current=False))
    sql(folders, "SELECT 1", True)
    report = visible(folders)["report.html"].decode()
    for text in (capsys.readouterr().err, report):
        assert reason in text and untrue not in text
    assert ("gives the cause, for c." in report) == bool(failures) and "c.tsv" not in report
