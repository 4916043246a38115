"""Writing a file or folder that a user asked for. Every command does it through `Output`."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from splicesig.errors import InputError
from splicesig.signals import uninterrupted, unwinding

UNFINISHED = "splicesig-unfinished-"
"""Starts the name of the folder in which an output is made. It is not hidden, since it may hold patients."""
_LOCK = "lock"
_FULL_BELOW_BYTES = 8 << 20


@dataclass(frozen=True)
class Output:
    """A place that can be written. Make it with `file` or `folder` before the work, so that a refusal is quick."""

    path: Path
    is_folder: bool
    may_replace: bool
    advice: str
    """What to do if the place is taken."""

    @classmethod
    def file(cls, path: Path, replace: bool | None = None, spare: Iterable[Path | None] = ()) -> "Output":
        """A new file or, with `replace`, an existing one.

        Args:
            path: Where to write. A link is followed.
            replace: The command's `--force`, or None if it has no such option.
            spare: The command's inputs and other outputs, which are never replaced.
        """
        for other in filter(None, spare):
            if _is_same_file(path, other):
                raise InputError(f"{path} would replace {other}, which this command needs. Name another file.")
        can_force = replace is False and not path.is_dir()
        advice = "Name a new file, or add --force." if can_force else "Name a new file."
        return cls(path, False, bool(replace), advice)._if_free()

    @classmethod
    def folder(cls, path: Path) -> "Output":
        """A new folder, or an empty one."""
        return cls(path, True, False, "Name a new or empty folder.")._if_free()

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Give a private path at which to write. It takes the output's place once the block has ended well."""
        with self._explaining():
            if self._is_stream:
                yield self.path
                return
            target = self._target
            # A folder that exists is filled and not replaced: it may be a mount point, or have a mode of its own.
            with _workspace(target if target.is_dir() else target.parent) as workspace:
                # Libraries go by the suffix, and some take no name but one in UTF-8.
                made = workspace / f"output{self.path.suffix}"
                if self.is_folder:
                    made.mkdir()
                with naming_full_disk(workspace):
                    yield made
                self._if_free()
                _put_in_place(made, target)

    def write_text(self, text: str) -> None:
        with self.writing() as path:
            path.write_text(text, encoding="utf-8")

    @property
    def _target(self) -> Path:
        return Path(os.path.realpath(self.path))

    @property
    def _is_stream(self) -> bool:
        """A pipe or a device is written to, as it cannot be replaced."""
        return not self.is_folder and self.path.exists() and not self.path.is_file() and not self.path.is_dir()

    def _if_free(self) -> "Output":
        with self._explaining():
            if self.path.is_dir():
                is_free = self.is_folder and not any(map(_is_content, self.path.iterdir()))
            else:
                is_free = self.may_replace or self._is_stream or not self.path.exists()
            if not is_free:
                raise InputError(f"{self.path} exists. {self.advice}")
            nearest = next(filter(Path.exists, (self._target, *self._target.parents)))
            if nearest != self._target and not nearest.is_dir():
                raise InputError(f"{self.path} cannot be written: {nearest} is not a folder.")
        return self

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else str(error)
            raise InputError(f"{self.path} cannot be written: {cause[:1].lower()}{cause[1:]}.") from None


def _is_same_file(path: Path, other: Path) -> bool:
    """Also by another name, as through a link. `other` may be a part of a file, such as a sheet of a workbook."""
    if os.path.realpath(path) == os.path.realpath(other):
        return not path.exists() or path.is_file()
    return path.is_file() and any(each.is_file() and path.samefile(each) for each in (other, *other.parents))


def _is_content(entry: Path) -> bool:
    """A fresh file system has a `lost+found`, and a desktop leaves `.DS_Store` in any folder that it has shown."""
    return entry.name not in ("lost+found", ".DS_Store") and not entry.name.startswith(UNFINISHED)


@contextmanager
def _workspace(parent: Path) -> Iterator[Path]:
    """A folder that only this account can open. It goes with the process or, after `kill -9`, with the next one."""
    from filelock import FileLock

    parent.mkdir(parents=True, exist_ok=True)
    for lock in parent.glob(f"{UNFINISHED}*/{_LOCK}"):
        with suppress(OSError), FileLock(lock, blocking=False):  # The lock of a running process raises an OSError.
            shutil.rmtree(lock.parent)
    with unwinding():
        folder = Path(tempfile.mkdtemp(prefix=UNFINISHED, dir=parent))
        try:
            with FileLock(folder / _LOCK):
                yield folder
        finally:
            with uninterrupted():
                shutil.rmtree(folder, ignore_errors=True)


def _put_in_place(made: Path, target: Path) -> None:
    sync_to_disk(made)
    with uninterrupted():
        if target.is_dir():
            for entry in sorted(made.iterdir()):
                entry.rename(target / entry.name)
        else:
            inherit_access(made, target)
            made.replace(target)


def inherit_access(new: Path, old: Path) -> None:
    """Give a file the group and mode of the one that it will replace, if there is one."""
    if old.is_file():
        status = old.stat()
        with suppress(OSError):  # Only a member of a group can give it a file.
            shutil.chown(new, group=status.st_gid)
        shutil.copymode(old, new)


def sync_to_disk(path: Path) -> None:
    """Flush a file, or those of a folder, so that a power cut after a rename leaves no empty shell."""
    for each in path.rglob("*") if path.is_dir() else [path]:
        if each.is_file():
            with each.open("rb") as file:
                os.fsync(file.fileno())


@contextmanager
def naming_full_disk(folder: Path) -> Iterator[None]:
    """Turn a library's own error into that of the system, if the disk of this folder is full."""
    try:
        yield
    except (InputError, OSError):
        raise
    except Exception as error:
        if shutil.disk_usage(folder).free < _FULL_BELOW_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder)) from error
        raise
