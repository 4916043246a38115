"""What results leave behind for later runs, after the results themselves are gone."""

import json
from collections.abc import Collection, Mapping, Sequence

from splicesig.resources.folder import Folders

Mark = Mapping[str, str]


class Marks:
    """Each result's marks, by its fingerprint. Only the holder of the writer's lock adds to them."""

    def __init__(self, folders: Folders) -> None:
        self._file = folders.internal / "marks.json"
        self._marks: dict[str, list[Mark]] = json.loads(self._file.read_bytes()) if self._file.exists() else {}

    def leave(self, folders: Folders, fingerprint: str, marks: Sequence[Mark]) -> None:
        if marks:
            self._marks[fingerprint] = list(marks)
            folders.write(folders.internal / self._file.name, json.dumps(self._marks).encode())

    def of_others(self, fingerprints: Collection[str]) -> list[Mark]:
        """The distinct marks of all results but these, in order."""
        found = (mark for name, marks in self._marks.items() if name not in fingerprints for mark in marks)
        return [json.loads(text) for text in sorted({json.dumps(mark, sort_keys=True) for mark in found})]
