"""The checksums of a stored result's files, by which a damaged result is told from a whole one."""

import json
import os
from functools import lru_cache
from pathlib import Path

from splicesig.hashing import sha256
from splicesig.resources.bookkeeping import read_json

CHECKSUMS = "checksums.json"
TRUSTED_FROM_BYTES = 16 << 20
"""The size from which a file is not hashed again while its stamp is the recorded one.

A smaller file is hashed once in each process.
"""

_Stamp = tuple[int, ...]
_Entries = dict[str, tuple[str, _Stamp]]


def checksums_of(folder: Path) -> bytes:
    """Return the content of a result's checksum file: each file's hash and stamp."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return json.dumps({file.relative_to(folder).as_posix(): (sha256(file), _stamp(file)) for file in files}).encode()


def is_whole(folder: Path, only: str | None = None) -> bool:
    """Tell whether the folder has checksums, and each of its files, or the `only` one named, is as it was written."""
    try:
        entries = _entries(folder)
        names = [only] if only else entries.keys() | {"result.json"}
        return all(name in entries and _matches(f"{folder}/{name}", *entries[name]) for name in names)
    except OSError:
        return False


def renewed_checksums(folder: Path) -> bytes | None:
    """Return checksums with the present stamps if a whole folder was copied, so that large files are hashed once."""
    if not is_whole(folder):
        return None
    recorded = _entries(folder)
    present = {name: (digest, _stamp(folder / name)) for name, (digest, _) in recorded.items()}
    stale = any(stamp[0] >= TRUSTED_FROM_BYTES and stamp != recorded[name][1] for name, (_, stamp) in present.items())
    return json.dumps(present).encode() if stale else None


def _stamp(path: Path | str) -> _Stamp:
    status = os.stat(path)  # noqa: PTH116  # The planner asks thousands of times, and making a Path costs more.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _matches(path: str, digest: str, recorded: _Stamp) -> bool:
    stamp = _stamp(path)
    return (stamp == recorded and stamp[0] >= TRUSTED_FROM_BYTES) or _digest(path, stamp) == digest


def _entries(folder: Path) -> _Entries:
    path = f"{folder}/{CHECKSUMS}"
    return _read(path, _stamp(path))


@lru_cache(1 << 16)
def _digest(path: str, _: _Stamp) -> str:
    return sha256(Path(path))


@lru_cache(1 << 14)
def _read(path: str, _: _Stamp) -> _Entries:
    return read_json(Path(path), _Entries) or {}
