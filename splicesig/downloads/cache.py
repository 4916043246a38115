"""The cache that all of a user's studies share.

A file is kept under its SHA-256 and never changed, so one study's update leaves every other study as it was.
"""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import pooch
from filelock import FileLock, Timeout
from pydantic import ValidationError

from splicesig.downloads import transfer
from splicesig.downloads.accession import Remote
from splicesig.downloads.record import FileRecord, Route
from splicesig.hashing import sha256
from splicesig.output import sync_to_disk

_READ_ONLY = stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH


def cache_folder() -> Path:
    return Path(os.environ.get("SPLICESIG_CACHE") or pooch.os_cache("splicesig")).expanduser().absolute()


def describe(path: Path, address: str, route: Route) -> FileRecord:
    """Return the record of a file that has just come."""
    today = datetime.now(UTC).date()
    return FileRecord(
        address=address, downloaded_on=today, size_bytes=path.stat().st_size, sha256=sha256(path), route=route
    )


class Versions:
    """The versions of one address's file that the cache holds."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        digest = hashlib.sha256(remote.address.encode()).hexdigest()[:12]
        self._folder = cache_folder() / str(urlsplit(remote.address).hostname) / f"{remote.name}-{digest}"
        self._latest = self._folder / "latest.json"

    def path(self, record: FileRecord) -> Path:
        return self._folder / record.sha256

    def holds(self, record: FileRecord) -> bool:
        return self.path(record).is_file() and sha256(self.path(record)) == record.sha256

    def latest(self) -> FileRecord | None:
        """Return the version that was downloaded last, if it is still whole."""
        with suppress(OSError, ValidationError):
            record = FileRecord.model_validate_json(self._latest.read_bytes())
            return record if self.holds(record) else None
        return None

    @contextmanager
    def locked(self, on_wait: Callable[[str], object]) -> Iterator[None]:
        """Keep other runs from downloading this file meanwhile. The system frees the lock if its holder dies."""
        self._folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._folder / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait(f"Another run is downloading {self._remote.name}. Waiting for it.")
            lock.acquire(poll_interval=0.25)
        try:
            yield
        finally:
            lock.release()

    def download(self, progress: transfer.Progress) -> FileRecord:
        """Add what the source has now. The caller holds the lock."""
        incoming = self._folder / "incoming"
        shutil.rmtree(incoming, ignore_errors=True)  # A run that was killed leaves its part of the file.
        file = transfer.download(self._remote, incoming, progress)
        record = describe(file, self._remote.address, "mirror" if transfer.mirror() else "service")
        if not self.holds(record):
            # Studies reach it through links, so an edit in one of them would change all.
            file.chmod(_READ_ONLY)
            sync_to_disk(file)
            file.replace(self.path(record))
        (incoming / "record").write_text(record.model_dump_json())
        (incoming / "record").replace(self._latest)
        shutil.rmtree(incoming)
        return record
