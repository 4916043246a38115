"""The receipt of what the last full run saw and left. If none of it has changed, there is nothing to do."""

import hashlib
import json
import os
import time
from dataclasses import asdict, dataclass, replace
from typing import get_origin, get_type_hints

from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import Stamp, snapshot
from splicesig.resources.planning.versions import versions


@dataclass(frozen=True)
class Receipt:
    sources: list[str]
    inputs: dict[str, Stamp]
    products: list[str]
    outputs: dict[str, Stamp]
    versions: dict[str, str]
    succeeded: bool
    whole: bool = True
    """Whether the run was of the whole study. False after a first run of only some partitions."""
    stored: str = ""
    """A hash of the stamps of all stored results and of the records of publishing. Set by `save`."""
    finished_at: float = 0.0
    """When the run finished, in seconds since 1970. Set by `save`."""

    @classmethod
    def load(cls, folders: Folders) -> "Receipt | None":
        try:
            receipt = cls(**json.loads((folders.internal / "receipt.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return receipt if receipt._is_well_formed() else None

    def _is_well_formed(self) -> bool:
        """Tell whether each field has its type, without pydantic, whose import would slow a run with nothing to do."""
        fields = get_type_hints(Receipt).items()
        return all(isinstance(getattr(self, name), get_origin(kind) or kind) for name, kind in fields) and all(
            isinstance(path, str) for path in (*self.sources, *self.products)
        )

    def save(self, folders: Folders) -> None:
        receipt = replace(self, stored=_stored(folders), finished_at=time.time())
        folders.write(folders.internal / "receipt.json", json.dumps(asdict(receipt)).encode())

    def inputs_unchanged(self, folders: Folders) -> bool:
        return str(folders.study_file) in self.sources and snapshot(self.sources, folders) == self.inputs

    def is_stale(self, folders: Folders) -> bool:
        """Tell whether an input was touched since the run.

        A moved study has other paths and times, which say nothing of that.
        """
        return str(folders.study_file) in self.sources and not self.inputs_unchanged(folders)

    def is_current(self, folders: Folders) -> bool:
        """Tell whether the run, with any failures, was of the whole study and these inputs, and is all published."""
        return self.whole and self.inputs_unchanged(folders) and not folders.pending.exists()

    def holds(self, folders: Folders) -> bool:
        """Tell whether another run would change nothing."""
        return (
            self.succeeded
            and self.is_current(folders)
            and self.versions == versions()
            and str(folders.warehouse) in self.outputs
            and snapshot(self.products, folders) == self.outputs
            and self.stored == _stored(folders)
        )


def _stored(folders: Folders) -> str:
    """Return a hash of the stamps of all stored results and of the records of publishing.

    It does not use `snapshot`, which takes several times as long for each of these many files.
    """
    files = [f"{folder}/{name}" for folder, _, names in os.walk(folders.store) for name in names]
    files += map(str, (*folders.internal.glob("outputs.json"), *folders.publications.glob("*.json")))
    try:
        stamps = [(file, (found := os.lstat(file)).st_size, found.st_ctime_ns, found.st_ino) for file in sorted(files)]
    except OSError:  # Another run is collecting results.
        return "changing"
    return hashlib.sha256(json.dumps(stamps).encode()).hexdigest()
