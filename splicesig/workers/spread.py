"""Sharing many calls of one function between this process and the workers, or sending them to a cluster."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from joblib import Parallel, delayed

from splicesig.workers.pool import STARTED_EARLY, running
from splicesig.workers.process import Worker

T = TypeVar("T")

WORTH_WORKERS_SECONDS = 6.0
"""Less work than this is done before new processes have imported the package."""
TASKS_EACH = 4
"""Beyond the first few, a worker is started only for so many tasks."""

_kept: dict[str, Callable[[Any], Any]] = {}
"""In a worker, the function of each spread that is under way, with the arguments that all its tasks share."""


def spread(
    work: Callable[..., T], tasks: Sequence[Any], shared: Sequence[Any] = (), jobs: int | None = None
) -> Iterator[T]:
    """Yield `work(*shared, task)` for each task, in order. What is `shared` is sent to each worker once.

    With `jobs`, joblib's present backend does the work, with that as its `n_jobs`.
    """
    if jobs:
        calls = (delayed(work)(*shared, task) for task in tasks)
        return iter(Parallel(jobs, return_as="generator", batch_size=1)(calls))
    return _Spread(partial(work, *shared), tasks).results()


def cluster_jobs() -> int | None:
    """Return the `jobs` that send work to a Dask cluster, or None if no client of one is open."""
    if "distributed" not in sys.modules:
        return None
    from distributed import get_client

    try:
        get_client()
    except ValueError:
        return None
    return -1


class _Spread:
    """This process takes tasks from the start, and each worker once it is ready, so none is waited for to start."""

    def __init__(self, work: Callable[[Any], Any], tasks: Sequence[Any]) -> None:
        self._work, self._key = work, uuid4().hex
        self._all: list[tuple[Any, Future[Any]]] = [(task, Future()) for task in tasks]
        self._waiting = deque(self._all)
        self._engaged: set[Worker] = set()
        self._seconds: list[float] = []

    def results(self) -> Iterator[Any]:
        try:
            for task, result in self._all:
                while not result.done() and (own := self._take()):
                    self._engage_workers()
                    own[1].set_result(self._do(own[0]))
                # What failed in a worker, as for want of memory, is tried again here.
                yield self._do(task) if result.exception() else result.result()
        finally:
            self._waiting.clear()

    def _take(self) -> tuple[Any, Future[Any]] | None:
        try:
            return self._waiting.popleft()
        except IndexError:
            return None

    def _do(self, task: Any) -> Any:
        started = time.thread_time()
        result = self._work(task)
        self._seconds.append(time.thread_time() - started)
        return result

    def _engage_workers(self) -> None:
        left = len(self._waiting)
        # The first task also pays for imports.
        is_long = len(self._seconds) > 1 and self._seconds[-1] * left > WORTH_WORKERS_SECONDS
        wanted = max(STARTED_EARLY, left // TASKS_EACH) if is_long else 0
        for worker in running(wanted)[:left]:
            if worker not in self._engaged:
                self._engaged.add(worker)
                threading.Thread(target=self._feed, args=(worker,), daemon=True).start()

    def _feed(self, worker: Worker) -> None:
        with suppress(Exception):  # A worker that fails takes no more.
            worker.submit(_keep, self._key, self._work).result()
            try:
                while taken := self._take():
                    self._hand_over(worker, *taken)
            finally:
                worker.submit(_forget, self._key)

    def _hand_over(self, worker: Worker, task: Any, result: Future[Any]) -> None:
        try:
            result.set_result(worker.submit(_do_kept, self._key, task).result())
        except BaseException as error:
            result.set_exception(error)
            raise


def _keep(key: str, work: Callable[[Any], Any]) -> None:
    _kept[key] = work


def _do_kept(key: str, task: Any) -> Any:
    return _kept[key](task)


def _forget(key: str) -> None:
    del _kept[key]
