"""The paths of a study and its results, and the writer's lock.

This module imports nothing heavy, so that a run with nothing to do is quick.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from splicesig.errors import InputError
from splicesig.output import naming_full_disk, sync_to_disk
from splicesig.phrases import name_as_text


@dataclass(frozen=True)
class Folders:
    study_file: Path
    results: Path

    @classmethod
    def of(cls, study: Path, out: Path | None = None) -> "Folders":
        """Return the folders of a study, which is given by its folder or its file."""
        study = study.expanduser().resolve()
        file = study if study.is_file() else study / "study.yaml"
        results = out.expanduser().resolve() if out else file.parent / "results"
        if results.is_file():
            raise InputError(f"{results} is a file, so results cannot go there. Name a folder with --out.")
        if name_as_text(str(results)) != str(results):
            raise InputError(f"DuckDB cannot open {results}, whose path is not UTF-8. Name another folder with --out.")
        return cls(file, results)

    @property
    def study(self) -> Path:
        return self.study_file.parent

    @property
    def warehouse(self) -> Path:
        return self.results / "warehouse.duckdb"

    @property
    def internal(self) -> Path:
        """The folder for all that users need not look at; only splicesig writes there."""
        return self.results / ".splicesig"

    @property
    def store(self) -> Path:
        return self.internal / "store"

    @property
    def publications(self) -> Path:
        return self.internal / "publications"

    @property
    def pending(self) -> Path:
        """The folder that exists while a publication's files are being moved into place, or if that was cut short."""
        return self.internal / "pending"

    @property
    def dagster_home(self) -> Path:
        return self.internal / "dagster"

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield a temporary folder on the results' file system, so that a rename out of it is atomic."""
        parent = self.internal / "scratch"
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def write(self, path: Path, content: bytes) -> None:
        """Write a file atomically, so that readers see the old file or the new one, whenever the process dies."""
        with self.scratch() as scratch:
            (scratch / "file").write_bytes(content)
            move_into_place(scratch / "file", path)

    @contextmanager
    def if_idle(self) -> Iterator[bool]:
        """Take the writer's lock if nobody has it, and yield whether it was taken."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.internal / "lock")
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    @contextmanager
    def writing(self, on_wait: Callable[[str], object]) -> Iterator[None]:
        """Hold the writer's lock, waiting for any other writer first. The system frees it if its holder dies."""
        from filelock import FileLock, Timeout

        self.internal.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.internal / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait(f"Another run is writing to {self.results}. Waiting for it to finish.")
            lock.acquire(poll_interval=0.25)
        try:
            shutil.rmtree(self.internal / "scratch", ignore_errors=True)
            with naming_full_disk(self.results):
                yield
        finally:
            lock.release()


def move_into_place(source: Path, target: Path) -> None:
    """Rename a file or folder once its content is on disk, so that a power cut leaves no empty shell."""
    sync_to_disk(source)
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
