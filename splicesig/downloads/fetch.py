"""Bringing an accession's files into a study's `downloads` folder, as links to the cache, and recording them.

Each file is looked for in this order: in the study's own folder, in the cache, and only then at its source.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from splicesig.downloads import transfer
from splicesig.downloads.accession import Local, NotFound, Remote
from splicesig.downloads.cache import Versions, describe
from splicesig.downloads.integrity import Unfit, check_file
from splicesig.downloads.paths import Download
from splicesig.downloads.record import FileRecord, Record, UseRecord
from splicesig.errors import InputError
from splicesig.hashing import sha256
from splicesig.signals import uninterrupted

Status = Literal["already here", "from the cache", "downloaded", "put here by hand", "unchanged", "changed"]
_UPDATE = "`splicesig fetch STUDY --update`"


class Fetched(NamedTuple):
    name: str
    record: FileRecord
    path: Path
    """Where its content lies."""
    status: Status


@dataclass(frozen=True)
class Watcher:
    """Who hears of a download as it goes."""

    told: Callable[[str], object] = lambda message: None
    advanced: Callable[[int, int], object] = lambda done, total: None
    """A function to call with the megabytes that have come, and their total."""


def fetch(download: Download, watcher: Watcher, update: bool = False) -> list[Fetched]:
    """Make sure of all files that a study wants of an accession, and return them.

    A file that the study has recorded stays as it is, unless `update` asks for what the source has now. The study's
    folder changes only once every file is at hand, so a failure leaves no mixture of old and new.
    """
    before = Record.load(download.folder)
    files, uses = _Files(download.folder, before, watcher, update), dict(before.uses)
    for use in download.uses:
        if use in uses and not update:
            for name in uses[use].files:
                files.file(Remote(before.files[name].address, name))
            continue
        files.asked.clear()
        read = download.accession.fetch(use, files)
        uses[use] = UseRecord(input=read.name, files=sorted(files.asked), pubmed_ids=read.pubmed_ids)
    fetched = [files.found[name] for name in sorted(files.found)]
    after = Record(files=before.files | {each.name: each.record for each in fetched}, uses=uses)
    with uninterrupted():
        for each in fetched:
            _link(download.folder / each.name, each)
        if after != before:
            after.save(download.folder)
    return fetched


def _link(place: Path, fetched: Fetched) -> None:
    if place.exists() and place.samefile(fetched.path):
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    if place.exists() and not place.is_symlink():  # The cache has no copy of a file that was put here by hand.
        place.rename(place.with_name(f"{place.name}.replaced-{sha256(place)[:8]}"))
    link = place.with_name(f".{place.name}.{os.getpid()}")
    link.unlink(missing_ok=True)
    link.symlink_to(fetched.path)
    link.replace(place)


class _Files:
    """The `Getter` through which an accession asks for its files."""

    def __init__(self, folder: Path, record: Record, watcher: Watcher, update: bool) -> None:
        self._folder, self._recorded, self._watcher, self._update = folder, record.files, watcher, update
        self.found: dict[str, Fetched] = {}
        self.asked: set[str] = set()

    def file(self, *choices: Remote) -> Local:
        fetched = next(filter(None, map(self._at_hand, choices)), None) or self._first_served(choices)
        self.found[fetched.name] = fetched
        self.asked.add(fetched.name)
        return Local(fetched.name, fetched.path)

    def page(self, address: str) -> str:
        with TemporaryDirectory(prefix="splicesig-") as folder:
            try:
                page = transfer.download(Remote(address, "page"), Path(folder), self._advanced, is_data=False)
            except transfer.Failure as failure:
                raise InputError(f"{address} could not be read: {failure}.") from None
            return page.read_text("latin-1")

    def _at_hand(self, remote: Remote) -> Fetched | None:
        """Return the file if no request is needed for it."""
        if remote.name in self.found:
            return self.found[remote.name]
        place, recorded, versions = self._folder / remote.name, self._recorded.get(remote.name), Versions(remote)
        is_as_recorded = recorded is not None and place.is_file() and sha256(place) == recorded.sha256
        if place.is_file() and not place.is_symlink() and not is_as_recorded:
            return self._adopted(remote, place, recorded)
        if self._update:
            return None
        if recorded and is_as_recorded:
            return Fetched(remote.name, recorded, place, "already here")
        if recorded:
            is_cached = versions.holds(recorded)
            return Fetched(remote.name, recorded, versions.path(recorded), "from the cache") if is_cached else None
        if latest := versions.latest():
            return Fetched(remote.name, latest, versions.path(latest), "from the cache")
        # A link of the user's own to a file elsewhere, such as on a shared disk.
        return self._adopted(remote, place, None) if place.is_file() else None

    def _adopted(self, remote: Remote, place: Path, recorded: FileRecord | None) -> Fetched:
        try:
            check_file(place, remote, as_served=False)
        except Unfit as fault:
            raise InputError(f"{place} {fault}. Replace it with {remote.address}, or delete it.") from None
        if recorded and not self._update:
            raise InputError(
                f"{place} is not the file that this study recorded on {recorded.downloaded_on}. "
                f"Delete it to get that one back, or accept it with {_UPDATE}."
            )
        return Fetched(remote.name, describe(place, remote.address, "hand"), place, "put here by hand")

    def _first_served(self, choices: tuple[Remote, ...]) -> Fetched:
        # What the study has recorded is never swapped for another choice, only because it is out of reach today.
        recorded = [remote for remote in choices if remote.name in self._recorded]
        absent = []
        for remote in recorded or choices:
            try:
                return self._served(remote)
            except transfer.Absent as failure:
                absent.append(self._explain(remote, failure))
            except transfer.Failure as failure:
                raise InputError(self._explain(remote, failure)) from None
        raise NotFound(absent[0])

    def _served(self, remote: Remote) -> Fetched:
        versions, recorded = Versions(remote), self._recorded.get(remote.name)
        with versions.locked(self._watcher.told):
            if fetched := self._at_hand(remote):  # Another run may have brought it meanwhile.
                return fetched
            self._watcher.told(f"Downloading {remote.address}")
            new = versions.download(self._advanced)
        if not recorded:
            return Fetched(remote.name, new, versions.path(new), "downloaded")
        if new.sha256 == recorded.sha256:
            return Fetched(remote.name, recorded, versions.path(new), "unchanged" if self._update else "downloaded")
        if self._update:
            return Fetched(remote.name, new, versions.path(new), "changed")
        raise InputError(
            f"{remote.address} has changed since this study recorded it on {recorded.downloaded_on}, and the cache no "
            f"longer has that version. Put the old file (SHA-256 {recorded.sha256}) at {self._folder / remote.name}, "
            f"or take the new one with {_UPDATE}."
        )

    def _advanced(self, done: int, total: int) -> None:
        self._watcher.advanced(done >> 20, max(done, total) >> 20)

    def _explain(self, remote: Remote, failure: transfer.Failure) -> str:
        self._folder.mkdir(parents=True, exist_ok=True)  # The user is told to save the file there.
        route = " through SPLICESIG_MIRROR" if transfer.mirror() else ""
        advice = "Check the accession. If it is right, fetch" if isinstance(failure, transfer.Absent) else "Fetch"
        place = self._folder / remote.name
        # Saving over a link would write into the cache that other studies share.
        unlink = " delete the link of that name," if place.is_symlink() else ""
        return (
            f"{remote.address} could not be downloaded{route}: {failure}. "
            f"{advice} the file by hand,{unlink} and save it as {place}."
        )
