"""An asset's code version: a hash of the modules that it imports, however indirectly, and of their libraries."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path

import grimp

import splicesig

_PACKAGE = Path(splicesig.__file__).parent
_PLUMBING = ("splicesig.resources", "splicesig.sql", "splicesig.assets.definition")
"""The modules that plan and store results, but shape none."""
_DATA = (".css", ".gz", ".j2", ".mplstyle", ".yaml")
_DISTRIBUTIONS = {
    **{"sklearn": "scikit-learn", "sksurv": "scikit-survival", "dateutil": "python-dateutil"},
    **{"docx": "python-docx", "yaml": "pyyaml", "PIL": "pillow"},
}
"""Distributions by import name, as a short cut: a search of all that is installed takes half a second."""
_installed = cache(packages_distributions)


@cache
def _imports() -> grimp.ImportGraph:
    return grimp.build_graph("splicesig", include_external_packages=True, cache_dir=None)


@cache
def modules_run_by(module: str, loaded: tuple[str, ...]) -> frozenset[str]:
    """Return a module and all that it imports, however indirectly, apart from the plumbing.

    `loaded` are patterns for the modules that it finds by name, such as `splicesig.discovery.select.*`.
    """
    graph = _imports()
    waiting, found = {module}.union(*map(graph.find_matching_modules, loaded)), set[str]()
    while waiting:
        name = waiting.pop()
        if name in graph.modules and name not in found and not name.startswith(_PLUMBING):
            found.add(name)
            waiting |= graph.find_modules_directly_imported_by(name)
    return frozenset(found)


@cache
def _digest(module: str) -> str:
    """Return the hash of one of our modules with the data files that it names, or the version of a library."""
    if module.partition(".")[0] != "splicesig":
        return "" if module in sys.stdlib_module_names else _version(module)
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return hashlib.sha256(_with_data(path)).hexdigest()


def _version(library: str) -> str:
    """Return the version of the distribution that is imported under this name; empty if it is not installed."""
    try:
        return version(_DISTRIBUTIONS.get(library, library))
    except PackageNotFoundError:
        return " ".join(map(version, _installed().get(library, ())))


def _with_data(path: Path) -> bytes:
    source = path.read_bytes()
    named = (file for file in _data_files(path.parent) if file != path and file.name.encode() in source)
    return b"\0".join([source, *map(_with_data, named)])


@cache
def _data_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.suffix in _DATA)


def code_version(module: str, loaded: Iterable[str] = ()) -> str:
    digests = [f"{name} {_digest(name)}" for name in sorted(modules_run_by(module, tuple(loaded))) if _digest(name)]
    return hashlib.sha256("\n".join([str(sys.version_info[:2]), *digests]).encode()).hexdigest()[:16]
