"""The registry of the tools whose PSI is read. To add one, write a module in `sources/` that declares a `SOURCE`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

from splicesig.io.formats.header import NumberedRow
from splicesig.io.psi.coordinates import Places
from splicesig.io.psi.inclusion import Inclusion
from splicesig.plugins import module_names


@dataclass(frozen=True)
class PsiSource:
    """A tool that gives PSI. One whose tables are plain matrices needs only its `event_name`."""

    name: str
    """The tool's name as results and signature files record it."""
    title: str | None = None
    """The tool's name as the Methods print it, if they have no sentence of their own for this tool."""
    event_name: str | None = None
    """A pattern for the names of its events, with the groups `gene` and `event_type`."""
    event_types: Mapping[str, str] = field(default_factory=dict)
    """SUPPA's spelling of each of its types that differs."""
    recognises: Callable[[Sequence[NumberedRow]], bool] = lambda rows: False
    """A function that tells from a file's first rows whether it is the tool's own kind of table."""
    read: Callable[[Path, int], Inclusion] | None = None
    """A function that reads such a table, leaving a value missing if it rests on under so many reads."""
    places: Callable[[Inclusion], Places] | None = None
    """A function that gives the coordinates of its events, by which they meet those of other tools."""


@cache
def sources() -> dict[str, PsiSource]:
    """Return every source by its name."""
    modules = map(import_module, module_names("io/psi/sources/*.py"))
    return {module.SOURCE.name: module.SOURCE for module in modules}
