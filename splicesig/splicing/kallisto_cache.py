"""Keeping kallisto's cache: which of its files are whole, and which are still of use."""

import gzip
import hashlib
import json
import shutil
import zlib
from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from splicesig.hashing import sha256


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def note_use(inputs: Sequence[str], index: Path, result: Path) -> None:
    """Record that the input files with these hashes are now served by this index and this sample's result."""
    note = index.with_name(f"{key_of(sorted(inputs))}.use")
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(json.dumps({"inputs": list(inputs), "files": [index.name, _checksum(index).name, result.name]}))


def collect_cache(cache: Path, in_use: Sequence[Set[str]]) -> None:
    """Delete all but what serves a stored result. `in_use` holds the hashes of each stored result's input files."""
    kept: set[str] = set()
    for note in cache.glob("*.use"):
        with suppress(ValueError, LookupError, TypeError):
            use = json.loads(note.read_bytes())
            if any(set(use["inputs"]) <= inputs for inputs in in_use):
                kept.update([note.name, *use["files"]])
    for path in cache.iterdir():
        if path.is_dir():  # The scratch folder of a run that was killed.
            shutil.rmtree(path, ignore_errors=True)
        elif path.name not in kept:
            path.unlink()


def is_whole_result(result: Path) -> bool:
    """By gzip's own checksum."""
    try:
        return bool(gzip.decompress(result.read_bytes()))
    except (OSError, EOFError, zlib.error):
        return False


def seal_index(index: Path) -> None:
    _checksum(index).write_text(sha256(index))


def is_whole_index(index: Path) -> bool:
    """kallisto may crash on a damaged index, or take it without a word. One without a checksum is built again."""
    try:
        return _checksum(index).read_bytes() == sha256(index).encode()
    except FileNotFoundError:
        return False


def _checksum(index: Path) -> Path:
    return index.with_suffix(".sha256")
