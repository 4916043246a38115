"""The versions of Python, splicesig and its requirements, with a hash of the source."""

import hashlib
import platform
import re
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

import splicesig

_SOURCES = {".py", ".sql", ".yaml", ".j2", ".css", ".mplstyle", ".gz"}


@cache
def versions() -> dict[str, str]:
    """Return the versions of Python, splicesig and all that it requires.

    `code` is a hash of the sources, which tells apart two states of one version.
    """
    package = Path(splicesig.__file__).parent
    code = hashlib.sha256()
    # Child by child, because in a checkout four of the folders are symlinks, which rglob does not follow.
    for child in sorted(package.iterdir()):
        for path in sorted(child.rglob("*")) if child.is_dir() else [child]:
            if path.suffix in _SOURCES:
                code.update(path.relative_to(package).as_posix().encode() + b"\0" + path.read_bytes())
    required = [re.split(r"[^\w.-]", line)[0] for line in requires("splicesig") or () if ";" not in line]
    found = {"code": code.hexdigest()[:16], "python": platform.python_version()}
    return found | {name: version(name) for name in ("splicesig", *required)}
