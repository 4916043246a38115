"""Compiling with numba, behind a cache that is never stale and never in the way.

numba's own `cache=True` misses an edit to a function that a kernel calls in another file, can pair one process's
index with another's code, and fails the import where no folder can be written. tests/survival/test_compiled.py
shows the first and the last: with `cache=True` a kernel returns its old answer.
"""

import hashlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` for a function that releases the GIL, divides as NumPy does, and is compiled once for each machine."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
        # numba tries the package's folder and then the user's. With neither, each process compiles for itself.
        with suppress(RuntimeError):
            dispatcher._cache = _Cache(function)
        return dispatcher

    return decorate


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _digest(Path(inspect.getfile(function)))
        self._cache_file = _LockedFiles(self.cache_path, self._impl.filename_base, stamp)


class _LockedFiles(IndexDataCacheFile):
    """A cache that cannot be read or written, as on a full disk, only costs time."""

    def load(self, key: Any) -> Any:
        with suppress(OSError), FileLock(f"{self._index_path}.lock"):
            return super().load(key)

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError), FileLock(f"{self._index_path}.lock"):
            super().save(key, data)


def _digest(module: Path) -> bytes:
    """Of a module's source, and of those in its folder that it imports, however indirectly."""
    sibling = re.compile(rf"^from [\w.]*\b{re.escape(module.parent.name)}\.(\w+) import".encode(), re.MULTILINE)
    sources: dict[Path, bytes] = {}
    waiting = [module]
    while waiting:
        if (path := waiting.pop()) not in sources and path.exists():
            sources[path] = path.read_bytes()
            waiting += [path.with_name(f"{name.decode()}.py") for name in sibling.findall(sources[path])]
    return hashlib.sha256(b"".join(sources.values())).digest()
