"""Dagster's record of runs, kept with the results so that `run` and `ui` share it."""

import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from splicesig.orchestration.internals import open_instance
from splicesig.resources.folder import Folders, move_into_place

MOST_BYTES = 500 << 20
"""Of the runs' logs, beyond which the oldest are deleted. The index of their events takes about as much again."""
_LOGS = "history/runs"
_SHARED_DATABASES = ("history/runs.db", f"{_LOGS}/index.db", "schedules/schedules.db")


def open_history(folders: Folders) -> dg.DagsterInstance:
    """Needs the writer's lock."""
    settings, home = Path(__file__).with_name("dagster.yaml").read_bytes(), folders.dagster_home
    if not home.exists():
        # Made aside, because Dagster cannot open databases whose creation was interrupted.
        with folders.scratch() as scratch:
            (made := scratch / "dagster").mkdir()
            (made / "dagster.yaml").write_bytes(settings)
            open_instance(made).dispose()
            move_into_place(made, home)
    if not (file := home / "dagster.yaml").is_file() or file.read_bytes() != settings:
        folders.write(file, settings)
    return open_instance(home)


def set_aside_if_damaged(folders: Folders, say: Callable[[str], object]) -> bool:
    """Make way for a new history if this one cannot be read, and return whether it was so. Needs the writer's lock."""
    home = folders.dagster_home
    logs = (home / _LOGS / f"{mark.name}.db" for mark in _marks(folders))
    if all(map(_is_sound, (*(home / name for name in _SHARED_DATABASES), *logs))):
        return False
    aside = home.with_name("damaged-dagster")
    shutil.rmtree(aside, ignore_errors=True)
    home.rename(aside)
    say(f"Dagster's history of runs was damaged, so a new one begins. No result is lost. The old one is in {aside}.")
    return True


def _is_sound(database: Path) -> bool:
    if not database.exists():
        return True
    try:
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    except sqlite3.DatabaseError as error:
        # A locked file or a full disk is no damage.
        return error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def prune(folders: Folders, instance: dg.DagsterInstance, needed: Callable[[], Collection[str]]) -> None:
    """Delete the oldest finished runs while the history is too large. A deployment's own history is left alone.

    `needed` gives the runs that the UI shows for the partitions as they are now.
    """
    logs = folders.dagster_home / _LOGS
    sizes = {log.stem: log.stat().st_size for log in logs.glob("*-*.db")}
    if Path(instance.root_directory) != folders.dagster_home or (size := sum(sizes.values())) <= MOST_BYTES:
        return
    spared = needed()
    for run in instance.get_runs(ascending=True):
        if size <= MOST_BYTES * 0.8:  # With room to spare, so that the next run need not prune again.
            break
        if run.is_finished and run.run_id not in spared:
            size -= sizes.get(run.run_id, 0)
            # The log goes first as well, since a damaged one could not be emptied.
            _delete_log(logs, run.run_id)
            instance.delete_run(run.run_id)
            _delete_log(logs, run.run_id)


def _delete_log(logs: Path, run_id: str) -> None:
    for file in logs.glob(f"{run_id}.db*"):
        file.unlink(missing_ok=True)


def _marks(folders: Folders) -> list[Path]:
    return [path for path in folders.internal.glob("running/*") if not path.suffix]


@contextmanager
def noting_run(folders: Folders, run_id: str) -> Iterator[None]:
    """Mark a run as under way. If its process dies the mark stays, but the lock beside it is freed."""
    mark = folders.internal / "running" / run_id
    mark.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(mark.with_suffix(".lock")):
        mark.touch()
        yield
        _remove(mark)


def close_abandoned_runs(folders: Folders, instance: dg.DagsterInstance) -> None:
    """Fail the runs whose processes have died. They would count as under way for ever, and hold up the queue."""
    for mark in _marks(folders):
        # A run that this history does not know is a deployment's, or the command line's, to close.
        with suppress(Timeout), FileLock(mark.with_suffix(".lock"), blocking=False):
            if mark.exists() and (run := instance.get_run_by_id(mark.name)):
                if not run.is_finished:
                    instance.report_run_failed(run, "The process ended before the run did.")
                _remove(mark)


def _remove(mark: Path) -> None:
    mark.unlink()
    mark.with_suffix(".lock").unlink(missing_ok=True)
