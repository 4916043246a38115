"""The files that users see in the results folder. Only files that splicesig wrote are replaced or removed."""

import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from splicesig.hashing import sha256
from splicesig.identity.training_patients import SUFFIX
from splicesig.output import inherit_access
from splicesig.resources.bookkeeping import read_json
from splicesig.resources.folder import Folders


class Outputs:
    """The ledger of published files, which lists for each name the hashes that are splicesig's own."""

    def __init__(self, folders: Folders, recorded: Mapping[str, str]) -> None:
        """Read the ledger. `recorded`, the last publication's hashes, stands in for a ledger that is damaged."""
        self._folders, self._file = folders, folders.internal / "outputs.json"
        self._ours = read_json(self._file, dict[str, list[str]]) or {}
        for name, digest in recorded.items():
            self._ours.setdefault(name, []).append(digest)

    @property
    def names(self) -> list[str]:
        return list(self._ours)

    def untouched(self) -> dict[str, str]:
        """Return the hash of each published file that is still as splicesig wrote it."""
        present = {name: _digest(self._folders.results / name) for name in self._ours}
        return {name: digest for name, digest in present.items() if digest and digest in self._ours[name]}

    def can_place(self, staged: Path, digests: Mapping[str, str]) -> bool:
        """Tell whether each of these files is whole, in the folder `staged` or already in its place."""
        return all(
            digest == (_digest(staged / name) or _digest(self._folders.results / name))
            for name, digest in digests.items()
        )

    def claim(self, digests: Mapping[str, str]) -> None:
        """Add these hashes to the ledger, so that after a crash neither an old nor a new file is taken for a user's."""
        for name, digest in digests.items():
            self._ours.setdefault(name, []).append(digest)
        self._folders.write(self._file, json.dumps(self._ours).encode())

    def place(self, staged: Path, digests: Mapping[str, str]) -> list[str]:
        """Make the claimed files in `staged` the published ones, and say what was set aside. It can be resumed.

        All that changes is withdrawn, the warehouse is replaced, and only then do the other new files appear. So at
        no moment are there files of two publications, and there is always a warehouse.
        """
        folders, ours = self._folders, self.untouched()
        warehouse = folders.warehouse.name
        leaving = {name: digest for name, digest in ours.items() if digest != digests.get(name)}
        _keep_earlier_signatures(folders, leaving)
        arriving = [name for name in sorted(digests, key=lambda name: name != warehouse) if (staged / name).exists()]
        messages = []
        for name in arriving:
            target = folders.results / name
            inherit_access(staged / name, target)
            log = target.with_name(f"{target.name}.wal")
            if log.exists() or (target.exists() and name not in ours):
                messages.append(_set_aside(target, log))
        for name in leaving:
            if name != warehouse:
                _withdraw(folders.results / name, name in digests)
        for name in arriving:
            (folders.results / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(folders.results / name)
        folders.write(self._file, json.dumps({name: [digest] for name, digest in digests.items()}).encode())
        return messages


def _digest(path: Path) -> str | None:
    return sha256(path) if path.is_file() else None


def _keep_earlier_signatures(folders: Folders, leaving: Mapping[str, str]) -> None:
    """Copy each signature file that is leaving, and the file beside it, to `earlier-signatures`.

    Someone may have published it, so a locked signature is never lost.
    """
    for name, digest in leaving.items():
        target = folders.results / name
        if target.parent == folders.results / "signatures" and target.suffix == ".json":
            for file in filter(Path.exists, (target.with_suffix(SUFFIX), target)):
                kept = folders.results / "earlier-signatures" / f"{target.stem}-{digest[:12]}{file.suffix}"
                if not kept.exists():
                    folders.write(kept, file.read_bytes())
                    inherit_access(kept, file)


def _withdraw(target: Path, returns: bool) -> None:
    target.unlink(missing_ok=True)
    if not returns:
        with suppress(OSError):
            target.parent.rmdir()


def _set_aside(target: Path, log: Path) -> str:
    """Rename a user's file out of the way, and return a message that says so.

    A DuckDB file takes its write-ahead log along: without it the user's tables are lost.
    """
    names = (target.with_stem(f"{target.stem}.yours-{number}") for number in count(1))
    aside = next(path for path in names if not path.exists() and not Path(f"{path}.wal").exists())
    for source, destination in ((log, Path(f"{aside}.wal")), (target, aside)):
        if source.exists():
            source.rename(destination)
    return f"{target} was written or changed by someone else. It is now {aside.name}."
