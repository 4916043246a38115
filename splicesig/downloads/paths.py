"""Turning an accession in a study file into the path of its data, without any request.

The data lie in the study's folder `downloads`, so every reader sees an ordinary file.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path, PosixPath
from typing import NamedTuple

from splicesig.downloads.accession import Accession
from splicesig.downloads.record import FileRecord, Record
from splicesig.errors import InputError
from splicesig.plugins import module_names

DOWNLOADS = "downloads"
SERVICES = "downloads/services/*.py"


class Request(NamedTuple):
    """What one key of a study wants of an accession."""

    accession: Accession
    use: str
    folder: Path


class DownloadedPath(PosixPath):
    """A path that remembers the accession behind it. A path that is made from it, such as its parent, does not."""

    request: Request | None = None


@dataclass(frozen=True)
class Download:
    """An accession, with all that a study wants of it."""

    accession: Accession
    uses: tuple[str, ...]
    folder: Path

    def files(self) -> dict[Path, FileRecord] | None:
        """Return the files of its uses, or None unless each has been recorded and is there."""
        record = Record.load(self.folder)
        if not record.uses.keys() >= set(self.uses):
            return None
        names = sorted({name for use in self.uses for name in record.uses[use].files})
        files = {self.folder / name: record.files[name] for name in names}
        return files if all(map(Path.exists, files)) else None


@cache
def _services() -> dict[str, type[Accession]]:
    return {module.ACCESSION.scheme: module.ACCESSION for module in map(import_module, module_names(SERVICES))}


def parse(text: object) -> tuple[Accession, str] | None:
    """Return the accession that a text names, with any part of its archive, or None if it names a local path."""
    if not isinstance(text, str):
        return None
    scheme, colon, rest = (piece.strip() for piece in text.partition(":"))
    if colon and (service := _services().get(scheme.lower())):
        accession, part = service.parse(rest)
        if part.startswith("/") or ".." in part.split("/"):
            raise InputError(f"'{part}' is no name of a file in an archive")
        return accession, part
    if re.match(r"[A-Za-z]\w+://", text):
        raise InputError(f"only https:// addresses are fetched, and {scheme}:// is not. Try https:{rest}")
    return None


def advice_on(missing: Path) -> str:
    """Return what to write if a missing file's name is an accession, or else ""."""
    for service in _services().values():
        if any(part.lower().startswith(f"{service.scheme}:") for part in missing.parts):
            return "An accession or address can be named only in a study file, or to `splicesig init`."
        if service.bare_ids and re.fullmatch(service.bare_ids, missing.name.upper()):
            return f"For the public data, write {service.scheme}:{missing.name.upper()}."
    return ""


def folder_of(accession: Accession, study_folder: Path) -> Path:
    return study_folder / DOWNLOADS / accession.name


def path_of(accession: Accession, part: str, key: str, study_folder: Path) -> DownloadedPath | None:
    """Return what a key of the study reads, or None if the accession has turned out to have nothing for it.

    Until the accession is fetched, the path leads to nothing.
    """
    request = Request(accession, accession.use_for(key, part), folder_of(accession, study_folder))
    known = Record.load(request.folder).uses.get(request.use)
    name = known.input if known else accession.file_name
    if name is None:
        return None
    path = DownloadedPath(request.folder, name, part)
    path.request = request
    return path


def accession_of(path: object) -> Accession | None:
    return path.request.accession if isinstance(path, DownloadedPath) and path.request else None


def downloads_among(paths: Iterable[Path]) -> list[Download]:
    """Return the accessions behind these paths, by name."""
    uses = defaultdict(set)
    for path in paths:
        if isinstance(path, DownloadedPath) and path.request:
            uses[path.request.accession, path.request.folder].add(path.request.use)
    found = [Download(accession, tuple(sorted(own)), folder) for (accession, folder), own in uses.items()]
    return sorted(found, key=lambda download: download.accession.name)


def with_companions(given: object) -> object:
    """Return a block of the study file with the keys that its accessions bring along, such as a series' probes."""
    if not isinstance(given, dict):
        return given
    brought = {}
    for key, text in given.items():
        with suppress(InputError):  # The key's own validation reports it.
            accession, part = parse(text) or (None, "")
            if accession and key in accession.companions and not part:
                brought[accession.companions[key]] = text
    return brought | given
