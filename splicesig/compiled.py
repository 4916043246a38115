"""Compiling with numba, behind a cache that is never stale and never in the way.

numba's own `cache=True` misses an edit to a function that a kernel calls in another file, can pair one process's
index with another's code, and fails the import where no folder can be written. tests/stats/test_compiled.py
shows the first and the last: with `cache=True` a kernel returns its old answer.
"""

import hashlib
import inspect
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

LOADING_SECONDS = 3
"""A process that keeps a kernel's lock for longer is compiling it."""


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` for a function that releases the GIL, divides as NumPy does, and is compiled once for each machine."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
        # numba tries the package's folder and then the user's. With neither, each process compiles for itself.
        with suppress(RuntimeError):
            dispatcher._cache = _Cache(function)
            dispatcher.compile = _alone(dispatcher._cache.lock)(dispatcher.compile)
        return dispatcher

    return decorate


@contextmanager
def _alone(path: str) -> Iterator[None]:
    """One process at a time loads or compiles a kernel, so the others find its code and do not repeat the work."""
    # numba's own lock comes first, or two threads could each hold the one that the other waits for.
    with global_compiler_lock, ExitStack() as held:
        with suppress(OSError):
            try:
                held.enter_context(FileLock(path, timeout=LOADING_SECONDS))
            except Timeout:
                _announce()
                held.enter_context(FileLock(path))
        yield


@cache
def _announce() -> None:
    logging.getLogger(__name__).info("Compiling the numerical code that this study uses. Later runs reuse it.")


class _Cache(FunctionCache):
    """A cache that cannot be read or written, as on a full disk, only costs time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _digest(Path(inspect.getfile(function)))
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)
        self.lock = f"{self._cache_file._index_path}.lock"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all of its compiler, for half a second. Finished code needs only the runtime.
        rtsys.initialize(target_context)
        with suppress(OSError):
            if found := self._load_overload(sig, target_context):
                return found
        _announce()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def _digest(module: Path) -> bytes:
    """Of a module's source, and of those of its top package that it imports, however indirectly."""
    top = next((folder for folder in module.parents if folder.parent.name == "splicesig"), module.parent)
    imported = re.compile(rf"^from [\w.]*?\b{re.escape(top.name)}\.([\w.]+) import", re.MULTILINE)
    sources: dict[Path, bytes] = {}
    waiting = [module]
    while waiting:
        if (path := waiting.pop()) not in sources and path.exists():
            sources[path] = path.read_bytes()
            waiting += [top / f"{name.replace('.', '/')}.py" for name in imported.findall(sources[path].decode())]
    return hashlib.sha256(b"".join(sources.values())).digest()
