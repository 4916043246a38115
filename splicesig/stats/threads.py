"""Threads for kernels that release the GIL.

numba's own pool aborts or hangs under some back ends when it is entered from two threads or after a fork.
Plain threads are safe in joblib and Dask workers alike.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from typing import TypeVar

import numba
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

_alone = ContextVar("alone", default=False)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep all work on one thread, for a caller that is itself one of many workers."""
    token = _alone.set(True)
    try:
        with serial_blas():
            yield
    finally:
        _alone.reset(token)


@cache
def _libraries() -> ThreadpoolController:
    import_module("scipy.linalg")  # It has a BLAS of its own, and only loaded libraries are found.
    return ThreadpoolController()


def serial_blas() -> AbstractContextManager[object]:
    """Keep BLAS on one thread, for products that shape a signature: their rounding depends on the number of threads."""
    return _libraries().limit(limits=1, user_api="blas")


def map_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """Run the tasks on at most NUMBA_NUM_THREADS threads, and return the results in their order."""
    threads = min(numba.config.NUMBA_NUM_THREADS, len(tasks))
    if threads <= 1 or _alone.get():
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))


def chunks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
