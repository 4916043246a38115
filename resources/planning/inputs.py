"""A study's input files: whether they have changed, and the hash of their content."""

import glob
import hashlib
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from splicesig.errors import InputError
from splicesig.hashing import sha256
from splicesig.io.formats.limits import check_file_size
from splicesig.io.formats.parts import file_of
from splicesig.resources.bookkeeping import read_json
from splicesig.resources.folder import Folders

Stamp = list[int]
"""A file's size, times of change and inode: if these are the same, so is the content."""

# Some file systems keep times to the second, so a file this young could change again under the same stamp.
_TRUSTED_AFTER_SECONDS = 2
_READS = re.compile(r"\.(fastq|fq)(\.\w+)?$", re.IGNORECASE)
"""The names of FASTQ files, which may be of any size."""


def stamp(path: Path) -> Stamp:
    try:
        status = file_of(path).stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def snapshot(sources: Iterable[str], folders: Folders) -> dict[str, Stamp]:
    """Return the stamp of every file under these files, folders and globs."""
    files: set[Path] = set()
    for source in (str(file_of(Path(source))) for source in sources):
        found: set[Path] = set()
        pattern = source.replace(str(folders.study), glob.escape(str(folders.study)), 1)
        for match in map(Path, [source] if Path(source).exists() else glob.glob(pattern, recursive=True)):  # noqa: PTH207
            found.update(match.rglob("*") if match.is_dir() else [match])
            found.update(match.glob("*/*") if match.is_dir() else [])  # Sample folders may be symlinks.
        # A search passes over splicesig's own files, but the results folder may hold the inputs too.
        ours = folders.internal if Path(source).is_relative_to(folders.results) else folders.results
        files.update(path for path in found if path == Path(source) or not path.is_relative_to(ours))
    return {str(path): stamp(path) for path in sorted(files) if path.is_file()}


def quiet_for(stamps: dict[str, Stamp]) -> float:
    """Return the seconds since any of these files last changed.

    This goes by the time of the status change, since a copy keeps the modification time.
    """
    changed = max((found[2] for found in stamps.values() if found), default=0)
    return abs(time.time() - changed / 1e9)


def wait_until_still(
    sources: Iterable[str], folders: Folders, seconds: float, on_wait: Callable[[str], object]
) -> None:
    """Return once no input has changed for `seconds`, so that none is read while it is being copied."""
    sources = list(sources)
    before, told = snapshot(sources, folders), False
    while (quiet := quiet_for(before)) < seconds:
        time.sleep(seconds - quiet)
        after = snapshot(sources, folders)
        if after == before:
            return
        if not told:
            changing = next(path for path in (*after, *before) if after.get(path) != before.get(path))
            on_wait(f"{changing} is still being written. Waiting for it.")
        before, told = after, True


def finished_saves(stamps: Iterable[Stamp], known: Stamp) -> Iterator[Stamp]:
    """Yield each new one of a file's stamps once it is seen twice, since a file is empty or cut while it is saved."""
    for before, now in pairwise(stamps):
        if now == before != known:
            yield (known := now)


class Digests:
    """Hashes of files, remembered between runs for as long as a file's stamp is the same."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._file = folders.internal / "digests.json"
        self._known = read_json(self._file, dict[str, tuple[Stamp, str]]) or {}
        self._seen: dict[str, tuple[Stamp, str]] = {}
        self._young: set[str] = set()

    def __call__(self, path: Path) -> str:
        """Return the hash of a file. That of a part also covers its name, since two parts of one file differ."""
        file = file_of(path)
        digest = self._of_file(file)
        return digest if file == path else hashlib.sha256(f"{digest}/{path.relative_to(file)}".encode()).hexdigest()

    def _of_file(self, path: Path) -> str:
        key = str(path)
        if key not in self._seen:
            now = stamp(path)
            before, digest = self._known.get(key, ([], ""))
            if not now or now != before:
                digest = self._hash(path)
                if quiet_for({key: now}) < _TRUSTED_AFTER_SECONDS:
                    self._young.add(key)
            self._seen[key] = now, digest
        return self._seen[key][1]

    @staticmethod
    def _hash(path: Path) -> str:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: expected a file, but this is a folder or a device.")
        try:
            if not _READS.search(path.name):
                check_file_size(path)
            return sha256(path)
        except OSError as error:
            raise InputError(f"{path}: {str(error.strerror).lower()}.") from None

    def changed_since_hashed(self, paths: Iterable[Path]) -> list[Path]:
        return [path for path in paths if stamp(path) != self._seen[str(file_of(path))][0]]

    def forget(self, folder: Path) -> None:
        """Look at the files in a folder anew, since this run has changed them."""
        self._seen = {key: entry for key, entry in self._seen.items() if not Path(key).is_relative_to(folder)}

    def stamps(self) -> dict[str, Stamp]:
        return {key: found for key, (found, _) in self._seen.items()}

    def save(self) -> None:
        trusted = {key: entry for key, entry in self._seen.items() if key not in self._young}
        self._folders.write(self._file, json.dumps(trusted).encode())
