"""What results leave behind for later runs, after the results themselves are gone."""

import json
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from splicesig.resources.bookkeeping import read_json
from splicesig.resources.folder import Folders
from splicesig.resources.store import Store

Mark = Mapping[str, str]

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

    def leave(self, folders: Folders, fingerprint: str, marks: Sequence[Mark]) -> None:
        if marks:
            self._marks[fingerprint] = list(marks)
            for name in _COPIES:
                folders.write(folders.internal / name, json.dumps(self._marks).encode())

    def of_others(self, fingerprints: Collection[str]) -> list[Mark]:
        """The distinct marks, in order, that add something to those of these results."""
        own = {(mark["signature"], mark["cohort"]) for name in fingerprints for mark in self._marks.get(name, ())}
        signatures, cohorts = {pair[0] for pair in own}, {pair[1] for pair in own}
        found = (
            mark
            for mark in chain.from_iterable(self._marks.values())
            if mark["signature"] not in signatures
            or (mark["cohort"] in cohorts and (mark["signature"], mark["cohort"]) not in own)
        )
        return [json.loads(text) for text in sorted({json.dumps(mark, sort_keys=True) for mark in found})]
