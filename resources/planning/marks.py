"""Marks: the small records that results leave for later runs, and that outlive the results themselves."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

from splicesig.resources.bookkeeping import read_json
from splicesig.resources.folder import Folders
from splicesig.resources.storage.store import Store

Mark = Mapping[str, str]
Recall = Callable[[Sequence[Mark], Sequence[Mark]], Any]
"""A function from all marks ever left, and those of an asset's parents, to the JSON data that the asset needs."""

# No run could compute the marks of a collected result again, so they are kept twice.
_COPIES = ("marks.json", "marks-copy.json")


class Marks:
    """Each result's marks, by its fingerprint. Only the holder of the writer's lock adds to them."""

    def __init__(self, folders: Folders) -> None:
        files = [folders.internal / name for name in _COPIES]
        copies = [read_json(file, dict[str, list[Mark]]) for file in files]
        self._marks = {name: marks for copy in copies for name, marks in (copy or {}).items()}
        if not self._marks and any(file.exists() for file in files):
            store = Store(folders)
            stored = {name: store[name].about["marks"] for name in store.fingerprints() if name in store}
            self._marks = {name: marks for name, marks in stored.items() if marks}
        self._run = str(1 + max((int(mark.get("run", 0)) for mark in self.history), default=0))

    @property
    def history(self) -> list[Mark]:
        """Every mark, with the number of the `run` that first left it, where that is known."""
        return list(chain.from_iterable(self._marks.values()))

    def leave(self, folders: Folders, fingerprint: str, marks: Sequence[Mark]) -> None:
        if marks and fingerprint not in self._marks:
            self._marks[fingerprint] = [{**mark, "run": self._run} for mark in marks]
            for name in _COPIES:
                folders.write(folders.internal / name, json.dumps(self._marks).encode())
