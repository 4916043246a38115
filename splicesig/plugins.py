"""Finding the modules that extend splicesig, so that adding one edits no list."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

_PACKAGE = Path(__file__).parent
_ANALYSES = "splicesig.analyses"
LAST = 1000
"""The position of an analysis that states none."""


def module_names(*patterns: str) -> list[str]:
    """Return the modules whose files match these patterns, in the report's order. None of them is imported."""
    files = (file for pattern in patterns for file in _PACKAGE.glob(pattern) if file.stem != "__init__")
    names = (".".join(file.relative_to(_PACKAGE.parent).with_suffix("").parts) for file in files)
    return sorted(names, key=position_of)


def analysis_modules(name: str) -> list[ModuleType]:
    """Import the module of this name, such as `text`, from each analysis that has one."""
    return list(map(import_module, module_names(f"analyses/*/{name}.py")))


def position_of(module: str) -> tuple[int, str]:
    """Return the key that sorts the core's modules first, and then each analysis by its `POSITION`."""
    if not module.startswith(f"{_ANALYSES}."):
        return 0, module
    package = import_module(".".join(module.split(".")[:3]))
    return getattr(package, "POSITION", LAST), module
