"""Publishing the warehouse. Any open connection blocks a DuckDB writer, so each run builds a new file and renames it.

A publication is made whole in a scratch folder, and one rename makes that folder the pending one. From then on it is
the latest: whoever holds the writer's lock next moves the rest of its files into place.
"""

import json
import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import duckdb

from splicesig.errors import InputError
from splicesig.hashing import sha256
from splicesig.resources.bookkeeping import read_json
from splicesig.resources.folder import Folders, move_into_place
from splicesig.resources.publishing.banner import with_banner
from splicesig.resources.publishing.database import build_database, published_in, restate_database
from splicesig.resources.publishing.outputs import Outputs
from splicesig.resources.publishing.publication import Publication
from splicesig.resources.storage.store import Store, Stored
from splicesig.signals import uninterrupted
from splicesig.splicing.kallisto_cache import collect_cache

__all__ = ["Publication", "Warehouse"]

# Undoing a recent change then recomputes nothing.
PUBLICATIONS_KEPT = 5
REPORT = "report.html"


class Warehouse:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.store = Store(folders)
        self._history = folders.publications

    def _records(self) -> list[Path]:
        """Return the publications' records, oldest first. A deleted one is still known by its link to the warehouse."""
        return sorted({path.with_suffix(".json") for path in self._history.glob("*") if path.stem.isdecimal()})

    def _pending(self) -> Publication | None:
        return read_json(self.folders.pending / "publication.json", Publication)

    def _recorded(self) -> Publication | None:
        return read_json(records[-1], Publication) if (records := self._records()) else None

    def latest(self) -> Publication | None:
        """Return the latest publication, if any.

        If its record is damaged, the warehouse tells what it was built from.
        """
        return self._pending() or self._recorded() or published_in(self.folders.warehouse)

    def results(self, publication: Publication) -> list[Stored]:
        """Return a publication's results whose description can still be read. Only those `in` the store are whole."""
        found = (self.store[fingerprint] for fingerprint in publication.fingerprints)
        return [stored for stored in found if stored.is_described]

    def has_signature(self) -> bool:
        """Tell whether a signature file is published, whatever has become of its stored result."""
        return any(Path(name).match("signatures/*.json") for name in self._outputs().names)

    def is_settled(self) -> bool:
        """Tell, without writing, whether publishing has finished. Until it has, some files may be missing."""
        return not self.folders.pending.exists()

    def _outputs(self) -> Outputs:
        recorded = self._recorded()
        return Outputs(self.folders, recorded.outputs if recorded else {})

    def publish(self, publication: Publication) -> list[str]:
        """Publish the warehouse and files, and return what the user should be told. Needs the writer's lock.

        Raises InputError, and changes nothing, if a result is damaged and its good files are not already published.
        """
        messages = self._finish()
        with self.folders.scratch() as scratch:
            (staged := scratch / "pending" / "files").mkdir(parents=True)
            self._stage(publication, staged)
            for page in staged.glob("*.html"):
                page.write_bytes(with_banner(page.read_bytes(), publication.current, publication.failures))
            database = staged / self.folders.warehouse.name
            database.chmod(database.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
            files = sorted(path for path in staged.rglob("*") if path.is_file())
            outputs = {file.relative_to(staged).as_posix(): sha256(file) for file in files}
            publication = replace(publication, location=str(self.folders.results), outputs=outputs)
            published = self._outputs()
            for name, digest in published.untouched().items():
                if digest == outputs.get(name) and name != database.name:
                    (staged / name).unlink()  # It is in place already, so it need not be synced to disk.
            staged.with_name("publication.json").write_text(json.dumps(asdict(publication)))
            with uninterrupted():
                if self.folders.pending.exists():  # It was damaged, or it would have been finished above.
                    self.folders.pending.rename(scratch / "damaged")
                move_into_place(staged.parent, self.folders.pending)
                return messages + self._place(publication, published)

    def _stage(self, publication: Publication, folder: Path) -> None:
        database = folder / self.folders.warehouse.name
        if all(fingerprint in self.store for fingerprint in publication.fingerprints):
            results = self.results(publication)
            _copy({name: stored.file(name) for stored in results for name in stored.about["files"]}, folder)
            return build_database(database, results, publication.failures, publication.current)
        # The same results can still be marked as out of date, or follow a move, from the files as they are published.
        shown, ours = published_in(self.folders.warehouse), self._outputs().untouched()
        if not shown or set(shown.fingerprints) != set(publication.fingerprints) or database.name not in ours:
            causes = "".join(f"\n{failure['message']}" for failure in publication.failures)
            raise InputError(
                f"Stored results in {self.folders.results} are damaged, so the published files were left as they are. "
                f"`splicesig run` computes them again.{causes}"
            )
        _copy({name: self.folders.results / name for name in ours}, folder)
        restate_database(database, self.folders, publication.failures, publication.current)

    def _finish(self) -> list[str]:
        """Put the pending publication in place, from wherever that last stopped. A damaged one stays pending."""
        if (publication := self._pending()) is None:
            return []
        outputs = self._outputs()
        is_whole = outputs.can_place(self.folders.pending / "files", publication.outputs)
        return self._place(publication, outputs) if is_whole else []

    def _place(self, publication: Publication, outputs: Outputs) -> list[str]:
        staged = self.folders.pending / "files"
        with uninterrupted(), self.folders.scratch() as scratch:
            outputs.claim(publication.outputs)
            if self._recorded() != publication:
                number = int(records[-1].stem) + 1 if (records := self._records()) else 1
                self.folders.write(self._history / f"{number:09}.json", json.dumps(asdict(publication)).encode())
            if not (link := self._records()[-1].with_suffix(".duckdb")).exists():
                with suppress(OSError):  # Without hard links, open readers go unnoticed but recent results stay.
                    link.hardlink_to(staged / self.folders.warehouse.name)
            messages = outputs.place(staged, publication.outputs)
            self.folders.pending.rename(scratch / "finished")
        return messages

    def settle(self, say: Callable[[str], object]) -> None:
        """Finish an unfinished publication, and follow a move of the results, or else say what is amiss.

        It takes the writer's lock if there is anything to do. Results that cannot be written are left as they are.
        """
        if (self._has_moved() or not self.is_settled()) and os.access(self.folders.internal, os.W_OK):
            try:
                with self.folders.writing(say):
                    messages = self._finish()
                    if (self._has_moved() or not self.is_settled()) and (latest := self.latest()):
                        messages += self.publish(latest)
                        self._renew(latest)
            except (InputError, PermissionError) as error:
                messages = [str(error)]
            for message in messages:
                say(message)
        if not self.is_settled():
            say(f"A run was stopped while it published, so {self.folders.results} may lack files. Run the study again.")

    def _has_moved(self) -> bool:
        return (latest := self.latest()) is not None and latest.location != str(self.folders.results)

    def _renew(self, publication: Publication) -> None:
        for fingerprint in publication.fingerprints:
            self.store.renew_checksums(fingerprint)

    def collect(self, wanted: set[str]) -> None:
        """Delete the results that are not wanted, recently published, or visible to an open reader."""
        latest = self.latest()
        kept, recent = {*wanted, *(latest.fingerprints if latest else ())}, set[frozenset[str]]()
        for record in reversed(self._records()):
            link = record.with_suffix(".duckdb")
            publication = read_json(record, Publication) or published_in(link)
            fingerprints = frozenset(publication.fingerprints if publication else ())
            if publication and len(recent) < PUBLICATIONS_KEPT and fingerprints not in recent:
                recent.add(fingerprints)
            elif not _is_open(link):
                link.unlink(missing_ok=True)
                record.unlink(missing_ok=True)
                continue
            kept |= fingerprints
        self.store.discard(self.store.fingerprints() - kept)
        if latest:
            self._renew(latest)
            # Only after a whole run: otherwise hours of kallisto's work may be waiting for a result to use them.
            if latest.current and not latest.failures and REPORT in latest.outputs:
                self._collect_kallisto(kept)

    def _collect_kallisto(self, kept: set[str]) -> None:
        if (cache := self.folders.internal / "cache" / "kallisto").is_dir():
            results = (self.store[name] for name in kept if name in self.store)
            collect_cache(cache, [set(stored.about["inputs"].values()) for stored in results])


def _is_open(link: Path) -> bool:
    """Tell whether a publication's warehouse may still be in use.

    A reader's lock is on the file, not its name, so it shows through a link that outlives the name.
    """
    if not link.exists():
        return False
    if link.stat().st_nlink > 1:  # Still the warehouse, or set aside for its user.
        return True
    try:
        link.chmod(0o600)
        duckdb.connect(link).close()
    except PermissionError:  # A colleague's file is left for their next run to try.
        return True
    except duckdb.Error:  # Held by a reader, unless it is too damaged to have one.
        return published_in(link) is not None
    return False


def _copy(sources: dict[str, Path], folder: Path) -> None:
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
