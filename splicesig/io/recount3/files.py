"""Recognising recount3's files by the names that the service gives them, and finding those that belong together."""

import re
from pathlib import Path
from typing import NamedTuple

from splicesig.errors import InputError
from splicesig.io.formats.source import beside, plain_name

_NAME = re.compile(
    r"(?P<source>sra|tcga|gtex)\.(?P<table>\w+)\.(?P<project>\w+)\.(?P<ending>(ALL|UNIQUE)\.(MM|RR|ID)|MD|[A-Z]\d{3})"
)


class Name(NamedTuple):
    """The parts of a name such as sra.junctions.SRP074349.ALL.MM.gz."""

    source: str
    table: str
    project: str
    ending: str

    @property
    def is_metadata(self) -> bool:
        """Whether it is the one of a project's five tables that describes the samples."""
        return self.table == self.source


def name_of(path: Path) -> Name | None:
    """Return the parts of a file's name, or None unless it is one of recount3's."""
    found = _NAME.fullmatch(plain_name(path))
    return Name(*found.group(*Name._fields)) if found else None


def is_table(path: Path, table: str) -> bool:
    """Tell whether a file is one of a project's `junctions` or `gene_sums`."""
    return (name := name_of(path)) is not None and name.table == table


def junction_file(path: Path, kind: str) -> Path:
    """Return the matrix (MM), its rows (RR) or its columns (ID), given any one of the three."""
    name = name_of(path)
    assert name
    wanted = f"{plain_name(path).rpartition('.')[0]}.{kind}"
    if name.ending.endswith(kind):
        return path
    if found := beside(path, wanted):
        return found
    raise InputError(f"{path}: recount3's junctions are three files, and {wanted}.gz is not beside this one.")


def metadata_name(name: Name) -> str:
    return f"{name.source}.{name.source}.{name.project}.MD"


def metadata_file(path: Path) -> Path | None:
    """Return a project's table of samples, from beside one of its files or from the service's layout of folders."""
    name = name_of(path)
    assert name
    in_layout = (
        above / "metadata" / name.project[-2:] / name.project / f"{metadata_name(name)}{suffix}"
        for above in path.absolute().parents[3:4]
        for suffix in (".gz", "")
    )
    return beside(path, metadata_name(name)) or next(filter(Path.is_file, in_layout), None)


def companions(path: Path) -> list[Path]:
    """Return the other files that are read with this one. There are none unless it is recount3's."""
    if is_table(path, "junctions"):
        found = [junction_file(path, "RR"), junction_file(path, "ID"), metadata_file(path)]
    else:
        found = [metadata_file(path) if is_table(path, "gene_sums") else None]
    return list(filter(None, found))
