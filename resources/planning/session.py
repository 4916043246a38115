"""The session that the steps of one or more Dagster runs share while they hold the writer's lock."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import dagster as dg

from splicesig.errors import InputError
from splicesig.resources.planning.listener import Listener
from splicesig.resources.planning.plan import Node, Plan
from splicesig.resources.planning.task import Fault, Outcome, Task
from splicesig.resources.planning.versions import versions
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.workers.pool import Helpers, LocalHelpers


@dataclass(frozen=True)
class Computed:
    """A result that is yet to be stored."""

    result: Result
    provenance: dict[str, Any]


@dataclass(frozen=True)
class Session:
    plan: Plan
    listener: Listener
    helpers: Helpers = field(default_factory=LocalHelpers)
    catch_up: Callable[[Node, Any], object] | None = None
    """A function that brings a partition's ancestors up to date, where the planner did not choose what runs.

    It records them through the step's `log_event`, its second argument.
    """
    computed: list[Node] = field(default_factory=list)
    _halts: list[BaseException] = field(default_factory=list)

    def node(self, asset: str, key: str | None) -> Node:
        if asset not in self.plan.assets or key not in self.plan.assets[asset].nodes:
            raise dg.Failure(f"{asset} [{key}] is no longer in the study file.", allow_retries=False)
        return self.plan.assets[asset].nodes[key]

    def compute(self, node: Node) -> Computed:
        """Compute a partition in a step of its own. Raise Dagster's `Failure` if it, or a needed parent, has failed."""
        self.raise_causes(node)
        self.listener.started(str(node))
        with self._halting():
            computed = self.accept(node, self.task(node).run())
        self.raise_causes(node)
        assert computed
        return computed

    def task(self, node: Node) -> Task:
        """Return the work of a partition whose parents are computed."""
        self.raise_if_halted()
        plan, asset = self.plan, self.plan.assets[node.asset]
        step = Step(
            node.cohort,
            node.signature,
            upstream=[plan.store[plan.fingerprint(parent)] for parent in plan.upstream(node)],
            failures=plan.failures(plan.parents[node]),
            recalled=plan.recalled(node),
            cache=plan.folders.internal / "cache",
            digest=plan.digests,
            progress=self.listener.advanced,
            say=self.listener.told,
            readable=asset.reads,
        )
        return Task(asset.function, step, plan.settled(node).settings)

    def accept(self, node: Node, outcome: Outcome) -> Computed | None:
        """Return a task's result with its provenance, or None after making its error the partition's failure."""
        plan, asset, result = self.plan, self.plan.assets[node.asset], outcome.result
        with self._attempt(node):
            if isinstance(result, Fault):
                self._fail(node, result)
                return None
            if isinstance(result, Exception):
                raise result
            if asset.download:
                plan.after_download(asset.download)
            if undeclared := result.tables.keys() - asset.writes:
                raise ValueError(f"The asset {node.asset} does not declare the tables {sorted(undeclared)}")
            if changed := plan.digests.changed_since_hashed(plan.settled(node).files or {}):
                raise InputError(f"{changed[0]} changed while it was being read. Run again once it is whole.")
            return Computed(result, self._provenance(node, outcome.seconds))
        return None

    def store(self, node: Node, computed: Computed) -> None:
        """Store a result. One that breaks its tables' definitions is the partition's failure."""
        with self._attempt(node):
            self.plan.leave_marks(node, computed.result.marks)
            self.plan.store.put(computed.result, computed.provenance)
            self.computed.append(node)

    def _provenance(self, node: Node, seconds: float) -> dict[str, Any]:
        plan, asset, settled = self.plan, self.plan.assets[node.asset], self.plan.settled(node)
        files = settled.files or {}
        return node.place | {
            "fingerprint": plan.fingerprint(node),
            "computed_at": datetime.now(UTC).replace(tzinfo=None).isoformat(),
            "seconds": round(seconds, 3),
            "seed": plan.study.seed,
            "settings": settled.plain,
            "versions": versions() | {"code": asset.spec.code_version},
            "declared_tables": sorted(asset.writes),
            "upstream": [plan.fingerprint(parent) for parent in plan.upstream(node)],
            "inputs": {Path(os.path.relpath(path, plan.folders.study)).as_posix(): sha for path, sha in files.items()},
        }

    @contextmanager
    def _attempt(self, node: Node) -> Iterator[None]:
        """Turn an error in the block into this partition's failure."""
        try:
            with self._halting():
                yield
        except InputError as error:
            self.plan.fail(node, str(error))
        except OSError:
            raise
        except Exception as error:
            self._fail(node, Fault.of(error))

    @contextmanager
    def _halting(self) -> Iterator[None]:
        """Remember a full disk or an interrupt, which Dagster would report as only one step's failure."""
        try:
            yield
        except (OSError, KeyboardInterrupt, dg.DagsterExecutionInterruptedError) as error:
            self._halts.append(error)
            raise

    def _fail(self, node: Node, fault: Fault) -> None:
        plan = self.plan
        log = plan.folders.internal / "logs" / f"{plan.fingerprint(node)}.txt"
        plan.folders.write(log, fault.details.encode())
        plan.fail(node, f"A fault in splicesig ({fault.summary}). Details: {log}")

    def raise_causes(self, node: Node) -> None:
        """Raise Dagster's `Failure` if the partition, or a parent that it needs, has failed."""
        if causes := self.plan.causes(node):
            raise dg.Failure("\n".join(sorted(f"{c}: {self.plan.error(c)}" for c in causes)), allow_retries=False)

    def raise_if_halted(self) -> None:
        """Raise any full disk or interrupt that a step met.

        Neither is the fault of a partition: the run ends, and publishes nothing.
        """
        if self._halts:
            raise self._halts[0]
