"""One worker process, which makes the calls that it is given in their order."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any, TypeVar

from loky.backend import get_context

from splicesig.garbage import collect_seldom

T = TypeVar("T")

_ONE_CORE = ("LOKY_MAX_CPU_COUNT", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class Worker:
    def __init__(self) -> None:
        # Python's own way to start a process would run a user's script again. loky's executor is not used, since it
        # replaces a process that has grown by 300 MB, as this one does by loading libraries.
        self._executor = ProcessPoolExecutor(1, get_context("loky"), _settle_in, (os.getpid(),))
        self._pid = self._executor.submit(os.getpid)
        self._rehearsals: dict[str, Future[None]] = {}

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._executor.submit(function, *arguments)

    def call(self, work: Callable[[], T]) -> T:
        return self.submit(work).result()

    def rehearse(self, name: str) -> Future[None]:
        """Have it call the function `module:function` once, which this process then need not import."""
        if name not in self._rehearsals:
            self._rehearsals[name] = self.submit(_call_by_name, name)
        return self._rehearsals[name]

    @property
    def is_alive(self) -> bool:
        """Whether it still takes calls. The system may have ended it for want of memory."""
        try:
            self.submit(os.getpid)
        except RuntimeError:
            return False
        return True

    def end(self) -> None:
        """End it at once. Python would wait for its calls, and then for it to tidy up."""
        with suppress(RuntimeError, ProcessLookupError):
            if self.is_alive:
                os.kill(self._pid.result(), signal.SIGKILL)
        self._executor.shutdown()


def _settle_in(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker does not outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    os.environ.update(dict.fromkeys(_ONE_CORE, "1"))
    collect_seldom()


def _call_by_name(name: str) -> None:
    resolve_name(name)()
