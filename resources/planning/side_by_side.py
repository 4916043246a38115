"""Computing partitions in the order of their dependencies, with independent ones side by side.

This process takes one task at a time, and stores every result. Tasks that are ready meanwhile go to helpers, which take
none until they have loaded the code. So a small study never waits for a worker to start.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from graphlib import TopologicalSorter
from queue import SimpleQueue

from splicesig.resources.planning.plan import Node
from splicesig.resources.planning.session import Session
from splicesig.resources.planning.task import Outcome, Task
from splicesig.workers.pool import ASSETS, Helper, Helpers


def compute(session: Session, nodes: Sequence[Node]) -> Iterator[Node]:
    """Give each of these partitions a result or a failure, and yield it then. They must include their ancestors."""
    plan = session.plan
    order = TopologicalSorter({node: plan.parents[node] for node in nodes})
    order.prepare()
    tasks = _Tasks(session.helpers)
    settled: deque[Node] = deque()
    unfinished = set(nodes).intersection(plan.to_compute())
    try:
        while order.is_active():
            for node in order.get_ready():
                if plan.causes(node) or plan.is_stored(node):
                    settled.append(node)
                else:
                    tasks.add(node, session.task(node), plan.assets[node.asset].portable_name)
            if not settled:
                session.listener.remaining(len(unfinished))
                node, outcome = tasks.next_outcome(lambda started: session.listener.started(str(started)))
                if computed := session.accept(node, outcome):
                    session.store(node, computed)
                settled.append(node)
            while settled:
                order.done(node := settled.popleft())
                unfinished.discard(node)
                yield node
    finally:
        tasks.close()


class _Tasks:
    """The tasks whose parents are computed, shared between this process and the threads that feed the helpers."""

    def __init__(self, helpers: Helpers) -> None:
        self._helpers = helpers
        self._own: deque[tuple[Node, Task]] = deque()
        self._shared: deque[tuple[Node, Task, str]] = deque()
        self._finished: SimpleQueue[tuple[Node, Task, Outcome | None]] = SimpleQueue()
        self._new: list[tuple[Node, Task, str]] = []
        self._changed = threading.Condition()
        self._is_closed = self._is_fed = False

    def add(self, node: Node, task: Task, portable_name: str | None) -> None:
        if portable_name:
            self._new.append((node, task, portable_name))
        else:
            self._own.append((node, task))

    def next_outcome(self, announce: Callable[[Node], object]) -> tuple[Node, Outcome]:
        """Return what a helper has finished, or else do a task here, or else wait for a helper."""
        while True:
            own = self._take_one(is_wanted=self._finished.empty())
            if own:
                announce(own[0])
                return own[0], own[1].run()
            node, task, outcome = self._finished.get()
            if outcome:
                announce(node)
                return node, outcome
            self._own.append((node, task))

    def _take_one(self, is_wanted: bool) -> tuple[Node, Task] | None:
        """Take a task for this process, and only then offer the rest, since it is the quickest at any one of them."""
        with self._changed:
            self._shared += self._new
            self._new.clear()
            own = None
            if is_wanted and (self._own or self._shared):
                own = self._own.popleft() if self._own else self._shared.popleft()[:2]
            if self._shared and not self._is_fed:
                self._is_fed = True
                threading.Thread(target=self._start_feeding, daemon=True).start()
            self._changed.notify_all()
        return own

    def _start_feeding(self) -> None:
        with suppress(Exception):  # Without helpers, this process does it all.
            for helper in self._helpers.prepare(ASSETS):
                threading.Thread(target=self._feed, args=(helper,), daemon=True).start()

    def _feed(self, helper: Helper) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._shared or self._is_closed)
                if self._is_closed:
                    return
                node, task, name = self._shared.popleft()
            try:
                outcome = helper(task.portable(name).run)
            except BaseException:  # The worker was lost, as for want of memory. The task goes back.
                self._finished.put((node, task, None))
                return
            self._finished.put((node, task, outcome))

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
