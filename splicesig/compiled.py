"""Compiling with numba, behind its own cache, which is kept from going stale and from getting in the way.

By itself, `cache=True` misses an edit to a function that a kernel calls in another file, can pair one process's index
with another's code, and fails where no folder can be written. tests/stats/test_compiled.py shows each remedy.
"""

import hashlib
import inspect
import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock, Timeout
from numba.core import event

LOADING_SECONDS = 3
"""A process that keeps a kernel's lock for longer is compiling it."""
_compiling = threading.RLock()


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` for a function that releases the GIL, divides as NumPy does, and is compiled once for each machine."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
        # With no folder that can be written, each process compiles for itself.
        with suppress(RuntimeError), _cache_of(Path(inspect.getfile(function))):
            dispatcher.enable_caching()
            dispatcher.compile = _guarded(dispatcher.compile, Path(dispatcher.stats.cache_path, function.__name__))
        return dispatcher

    return decorate


@contextmanager
def _cache_of(module: Path) -> Iterator[None]:
    """Point numba at a folder that is named for the source, so that another source starts with an empty one."""
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(chosen or module.parent / "__pycache__", _digest(module)))
    try:
        yield
    finally:
        numba.config.CACHE_DIR = chosen


def _guarded(compile_for: Callable[[Any], Any], kernel: Path) -> Callable[[Any], Any]:
    """One process at a time loads or compiles a kernel, so the others find its code and do not repeat the work."""

    def guarded(signature: Any) -> Any:
        # The threads' lock comes first, or two could each hold a kernel's lock that the other waits for.
        with _compiling, _locked(kernel.with_suffix(".lock")), event.install_listener("numba:compile", _Announcer()):
            try:
                return compile_for(signature)
            except OSError:  # The code could not be saved, as on a full disk, but it is ready.
                return compile_for(signature)

    return guarded


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with ExitStack() as held:
        with suppress(OSError):
            try:
                held.enter_context(FileLock(path, timeout=LOADING_SECONDS))
            except Timeout:
                _announce()
                held.enter_context(FileLock(path))
        yield


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        _announce()

    def on_end(self, ended: event.Event) -> None:
        pass


@cache
def _announce() -> None:
    logging.getLogger(__name__).info("Compiling the numerical code that this study uses. Later runs reuse it.")


def _digest(module: Path) -> str:
    """Hash a module's source, and those of its top package that it imports, however indirectly."""
    top = next((folder for folder in module.parents if folder.parent.name == "splicesig"), module.parent)
    imported = re.compile(rf"^from [\w.]*?\b{re.escape(top.name)}\.([\w.]+) import", re.MULTILINE)
    sources: dict[Path, bytes] = {}
    waiting = [module]
    while waiting:
        if (path := waiting.pop()) not in sources and path.exists():
            sources[path] = path.read_bytes()
            waiting += [top / f"{name.replace('.', '/')}.py" for name in imported.findall(sources[path].decode())]
    return hashlib.sha256(b"".join(sources.values())).hexdigest()[:16]
