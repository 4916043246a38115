"""This machine's workers. The run's own process works too, so they are one fewer than the cores."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from loky import cpu_count

from splicesig.workers.process import Worker

STARTED_EARLY = 4
"""So many workers start with a run. They are few, since each may hold a cohort's matrix."""
ASSETS, DRAWING = "splicesig.assets.catalogue:all_assets", "splicesig.report.drawing:rehearse"

Helper = Callable[[Callable[[], Any]], Any]
"""A function that has another process do some work, and waits for its result."""

_workers: list[Worker] = []


class Helpers(Protocol):
    """Other processes that take whole tasks, while this one does its own."""

    def prepare(self, name: str) -> Sequence[Helper]:
        """Have them call the function `module:function`, and then return a helper for each task they take at once."""


class LocalHelpers:
    def prepare(self, name: str) -> Sequence[Helper]:
        workers = running(STARTED_EARLY)
        for rehearsal in [worker.rehearse(name) for worker in workers]:
            rehearsal.result()
        return [worker.call for worker in workers]


def running(wanted: int = 0) -> list[Worker]:
    """Return the workers, after starting as many as are wanted and have a core."""
    _workers[:] = [worker for worker in _workers if worker.is_alive]
    _workers.extend(Worker() for _ in range(min(wanted, cpu_count() - 1) - len(_workers)))
    return list(_workers)


def rehearse(names: Sequence[str]) -> None:
    """Have the workers load or compile what they will need, while this process gets on with other things.

    Each begins with another of these functions, and calls them all. Only time depends on that, so a failure is ignored.
    """
    for at, worker in enumerate(running(STARTED_EARLY) if names else ()):
        first = at % len(names)
        for name in (*names[first:], *names[:first]):
            worker.rehearse(name)


def dismiss() -> None:
    """End the workers at once."""
    while _workers:
        _workers.pop().end()
