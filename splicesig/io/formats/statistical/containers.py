"""The parts of an R, AnnData, SPSS, Stata or SAS file, and which of them a path means."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from splicesig.errors import InputError
from splicesig.io.formats.parts import chosen_parts, several_parts
from splicesig.io.formats.source import Source
from splicesig.io.formats.statistical.frames import Frame, Part, Role

_FAULTS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, OSError)


@contextmanager
def _reading(place: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _FAULTS as error:
        raise InputError(f"{place}: is damaged or cut short ({error}). Save or copy it again.") from error


@lru_cache(maxsize=1)
def _contents(source: Source, stamp: tuple[int, ...]) -> dict[str, Part]:
    """Cached, because each cohort of a study may be a part of one file. Each library is slow to import."""
    with _reading(source.path):
        if source.format == "r":
            from splicesig.io.formats.statistical.r_parts import r_parts

            return r_parts(source)
        if source.format == "hdf5":
            from splicesig.io.formats.statistical.h5ad import h5ad_parts

            return h5ad_parts(source)
        from splicesig.io.formats.statistical.labelled import labelled_parts

        return labelled_parts(source)


def _named_parts(source: Source) -> dict[str, Part]:
    """Return the part that a path names, or else the usual parts of the file or list, by their shortest names."""
    parts = chosen_parts(source.path, source.part, _contents(source.whole(), source.stamp))
    if not parts:
        raise InputError(f"{source.path}: holds no data frame or matrix.")
    # Loading an unreadable part says what to do about it.
    return _with_role(parts, "table", "assay", "samples", "features") or _with_role(parts, "extra") or parts


def _with_role(parts: dict[str, Part], *roles: Role) -> dict[str, Part]:
    return {name: part for name, part in parts.items() if part.role in roles}


def _load(source: Source, name: str, part: Part) -> Frame:
    with _reading(source.path / name):
        return part.load()


def part_names(source: Source) -> list[str]:
    """Return the shortest name of each table and matrix in a file, or in the list that the path names."""
    return list(_named_parts(source))


def table_frames(source: Source) -> dict[str, Frame]:
    """Return the tables that a path may mean. An experiment stands for its table of samples."""
    parts = _named_parts(source)
    tables = _with_role(parts, "table", "samples") or parts
    return {name: _load(source, name, part) for name, part in tables.items()}


def matrix_frame(source: Source) -> tuple[str, Frame]:
    """Return the one matrix that a path means, with its name. An experiment stands for its only assay."""
    parts = _named_parts(source)

    def could_be_matrix(name: str, part: Part) -> bool:
        if part.role == "table":
            return any(column.dtype != object for column in _load(source, name, part).columns)
        return part.role not in ("samples", "features")

    names = [name for name, part in parts.items() if could_be_matrix(name, part)] or list(parts)
    if len(names) > 1:
        are_assays = all(parts[name].role == "assay" for name in names)
        raise several_parts(source.path, "assays" if are_assays else "tables", names)
    name, part = names[0], parts[names[0]]
    if part.role in ("samples", "features"):
        raise InputError(f"{source.path / name}: describes the {part.role}, and is not their matrix.")
    return name, _load(source, name, part)
