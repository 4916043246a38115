"""Paths that go on inside a file, as `brca.tar.gz/data_clinical_patient.txt` and `book.xlsx/Sheet2` do."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeVar

from splicesig.errors import InputError, some, suggest

Part = TypeVar("Part")


def file_of(path: Path) -> Path:
    """Return the file on disk that holds a part. Any other path is returned as it is."""
    return next((parent for parent in path.parents if parent.is_file()), path)


def matching_parts(name: str, parts: Collection[str]) -> list[str]:
    """Return the parts that a name may mean: as it is, or else without inner folders, or else in any letter case."""
    if name in parts:
        return [name]
    found = [part for part in parts if part.endswith(f"/{name}")]
    return found or [part for part in parts if f"/{part}".casefold().endswith(f"/{name}".casefold())]


def short_names(parts: Collection[str]) -> dict[str, str]:
    """Return each part's name without its inner folders, where that tells it from the others."""
    last = Counter(part.rpartition("/")[2] for part in parts)
    return {part: name if last[name := part.rpartition("/")[2]] == 1 else part for part in parts}


def find_part(container: Path, name: str, parts: Collection[str]) -> str:
    """Return the whole name of the one part that `name` means."""
    found = matching_parts(name, parts)
    if not found:
        raise InputError(f"{container}: holds no '{name}'. {suggest(name, short_names(parts).values())}")
    if len(found) > 1:
        raise several_parts(container, f"parts named '{name}'", found)
    return found[0]


def chosen_parts(container: Path, name: str, parts: Mapping[str, Part]) -> dict[str, Part]:
    """Return the part that `name` means, or all in the list of that name, or all; each by its shortest name."""
    chosen = [part for part in parts if f"/{name}/" in f"/{part}"] if name else list(parts)
    if name and (not chosen or matching_parts(name, parts)):
        chosen = [find_part(container, name, parts)]
    names = short_names(parts)
    return {names[part]: parts[part] for part in chosen}


def several_parts(container: Path, what: str, names: Collection[str]) -> InputError:
    """Return the error that lists a container's parts and shows how to name one."""
    return InputError(
        f"{container}: holds {len(names):,} {what} ({some(names, 20)}). "
        f"Name the one to read, as in {container / next(iter(names))}"
    )
