"""What computed a result."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

import splicesig

LIBRARIES = {
    **{name: name for name in ("numpy", "scipy", "numba", "pandas", "polars", "statsmodels", "boruta", "gseapy")},
    **{"sklearn": "scikit-learn", "sksurv": "scikit-survival"},
    **{name: name for name in ("matplotlib", "chardet", "clevercsv", "rdata")},
}
"""The distributions that can change a result, by the name under which they are imported."""
_SOURCES = {".py", ".sql", ".yaml", ".j2", ".css", ".mplstyle", ".gz"}


@cache
def versions() -> dict[str, str]:
    """`code` is a hash of splicesig's own source, which tells apart two states of one version."""
    package = Path(splicesig.__file__).parent
    code = hashlib.sha256()
    # Child by child, because in a checkout four of the folders are symlinks, which rglob does not follow.
    for child in sorted(package.iterdir()):
        for path in sorted(child.rglob("*")) if child.is_dir() else [child]:
            if path.suffix in _SOURCES:
                code.update(path.relative_to(package).as_posix().encode() + b"\0" + path.read_bytes())
    found = {"code": code.hexdigest()[:16], "python": platform.python_version()}
    return found | {name: version(name) for name in ("splicesig", *LIBRARIES.values())}
