"""Worker processes, for work that holds the GIL. No result depends on where it is computed."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any, Protocol, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from splicesig.garbage import collect_seldom

T = TypeVar("T")

WORTH_WORKERS_SECONDS = 6.0
"""Less work than this is done before new processes have imported the package."""
STARTED_EARLY, TASKS_EACH = 4, 4
"""So many workers start with a run. More are started only once there are so many tasks for each."""
DRAWING = "splicesig.report.drawing:rehearse"

_running = 0


class Helpers(Protocol):
    """Other processes that take whole tasks, while this one does its own."""

    def prepare(self, call: str) -> int:
        """Have them call the function `module:function`, wait for that, and return how many tasks they take at once."""

    def call(self, work: Callable[[], T]) -> T:
        """Have one of them do some work, and wait for its result. Any thread may call this."""


class LocalHelpers:
    """This machine's workers, as many as there are other cores. Few start, since each may hold a cohort's matrix."""

    def prepare(self, call: str) -> int:
        if rehearsal := rehearse([call]):
            rehearsal.join()
        return min(cpu_count() - 1, STARTED_EARLY)

    def call(self, work: Callable[[], T]) -> T:
        (result,) = _local(_running)([delayed(work)()])
        return result


def rehearse(calls: Sequence[str]) -> threading.Thread | None:
    """Have the workers load or compile what they will need, while this process gets on with other things.

    Each call is a function's name, as `module:function`, so that this process need not import it. Each worker
    begins with another, and makes all of them. Only time depends on that, so a failure does not matter.
    Returns the thread that waits for them, if there are workers.
    """
    if not calls or cpu_count() < 2:
        return None
    parallel = _local(min(cpu_count(), STARTED_EARLY))
    results = parallel(delayed(_call)(calls, first % len(calls)) for first in range(_running))

    def wait() -> None:
        with suppress(Exception):
            list(results)

    (waiting := threading.Thread(target=wait, daemon=True)).start()
    return waiting


def spread(
    work: Callable[..., T], tasks: Sequence[tuple[Any, ...]], workers: int | None = None, cluster: bool = False
) -> Iterator[T]:
    """The result of `work` on each task's arguments, in order. joblib shares large arrays among them.

    `workers` is joblib's `n_jobs`. By default they are used if they are running, or the work is worth starting them.
    With `cluster`, the work goes to the backend that joblib has been given, if a Dask client is open.
    """
    waiting, is_first = list(tasks), True
    while waiting and workers is None and (_running < 2 or len(tasks) == 1):
        started = time.process_time()
        result = work(*waiting.pop(0))
        # The first task also pays for imports.
        is_long = not is_first and (time.process_time() - started) * len(waiting) > WORTH_WORKERS_SECONDS
        yield result
        if is_long:
            break
        is_first = False
    if not waiting:
        return
    if workers or (cluster and _has_dask_client()):
        parallel = Parallel(workers or -1, return_as="generator", batch_size=1)
    else:
        parallel = _local(min(cpu_count(), max(STARTED_EARLY, len(waiting) // TASKS_EACH)))
    yield from parallel(delayed(work)(*arguments) for arguments in waiting)


def dismiss() -> None:
    """End the workers at once. Python would wait for their rehearsals, and then for each to tidy up."""
    global _running
    if _running > 1:
        unwanted = _local(_running)([])
        # joblib kills its workers when a generator of their results is closed unread, and may warn of that.
        with warnings.catch_warnings(action="ignore"):
            unwanted.close()
    _running = 0


def _has_dask_client() -> bool:
    if "distributed" not in sys.modules:
        return False
    from distributed import get_client

    try:
        get_client()
    except ValueError:
        return False
    return True


def _local(least: int) -> Parallel:
    """joblib keeps its processes for as long as it is asked for the same ones."""
    global _running
    _running = max(_running, least)
    # joblib replaces a worker that has grown by 300 MB, which loading libraries can do. No task is lost by that.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
    with parallel_config("loky", inner_max_num_threads=1, initializer=_settle_in, initargs=(os.getpid(),)):
        return Parallel(_running, return_as="generator", batch_size=1)


def _settle_in(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker does not outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    collect_seldom()


def _call(names: Sequence[str], first: int) -> None:
    def make_all() -> None:
        os.nice(4)  # On Linux, for this thread alone. The run's own process then keeps a whole core.
        for name in (*names[first:], *names[:first]):
            with suppress(Exception):  # joblib would end all workers, whatever else they are doing.
                resolve_name(name)()

    (thread := threading.Thread(target=make_all)).start()
    thread.join()
