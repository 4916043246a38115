"""The session that the steps of one or more Dagster runs share while they hold the writer's lock."""

import os
import time
import traceback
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
from splicesig.resources.planning.versions import versions
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@dataclass(frozen=True)
class Computed:
    """A result that is yet to be stored."""

    result: Result
    provenance: dict[str, Any]


@dataclass(frozen=True)
class Session:
    plan: Plan
    listener: Listener
    catch_up: Callable[[Node], object] | None = None
    """A function that brings a partition's ancestors up to date, where the planner did not choose what runs."""
    computed: list[Node] = field(default_factory=list)
    _halts: list[BaseException] = field(default_factory=list)

    def node(self, asset: str, key: str | None) -> Node:
        if asset not in self.plan.assets or key not in self.plan.assets[asset].nodes:
            raise dg.Failure(f"{asset} [{key}] is no longer in the study file.", allow_retries=False)
        return self.plan.assets[asset].nodes[key]

    def compute(self, node: Node, function: Callable[[Step, Any], Result]) -> Computed:
        """Compute a partition. Raise Dagster's `Failure` if it, or a parent that it needs, has failed."""
        plan, started = self.plan, time.perf_counter()
        self._raise_causes(node)
        self.raise_if_halted()
        self.listener.started(str(node))
        settled, upstream = plan.settled(node), [plan.fingerprint(parent) for parent in plan.upstream(node)]
        asset = plan.assets[node.asset]
        with self.attempt(node):
            step = Step(
                node.cohort,
                node.signature,
                upstream=[plan.store[fingerprint] for fingerprint in upstream],
                failures=plan.failures(plan.parents[node]),
                recalled=plan.recalled(node),
                cache=plan.folders.internal / "cache",
                digest=plan.digests,
                progress=self.listener.advanced,
                say=self.listener.told,
                readable=asset.reads,
            )
            result = function(step, settled.settings)
            if asset.download:
                plan.after_download(asset.download)
                settled = plan.settled(node)
            files = settled.files or {}
            if undeclared := result.tables.keys() - asset.writes:
                raise ValueError(f"The asset {node.asset} does not declare the tables {sorted(undeclared)}")
            if changed := plan.digests.changed_since_hashed(files):
                raise InputError(f"{changed[0]} changed while it was being read. Run again once it is whole.")
        provenance = node.place | {
            "fingerprint": plan.fingerprint(node),
            "computed_at": datetime.now(UTC).replace(tzinfo=None).isoformat(),
            "seconds": round(time.perf_counter() - started, 3),
            "seed": plan.study.seed,
            "settings": settled.plain,
            "versions": versions() | {"code": asset.spec.code_version},
            "declared_tables": sorted(asset.writes),
            "upstream": upstream,
            "inputs": {Path(os.path.relpath(path, plan.folders.study)).as_posix(): sha for path, sha in files.items()},
        }
        return Computed(result, provenance)

    @contextmanager
    def attempt(self, node: Node) -> Iterator[None]:
        """Turn an error in the block into this partition's failure, in the plan and in Dagster."""
        plan = self.plan
        try:
            yield
        except InputError as error:
            plan.fail(node, str(error))
        except (OSError, KeyboardInterrupt, dg.DagsterExecutionInterruptedError) as error:
            self._halts.append(error)
            raise
        except Exception as error:
            log = plan.folders.internal / "logs" / f"{plan.fingerprint(node)}.txt"
            plan.folders.write(log, traceback.format_exc().encode())
            plan.fail(node, f"A fault in splicesig ({type(error).__name__}: {error}). Details: {log}")
        self._raise_causes(node)

    def _raise_causes(self, node: Node) -> None:
        if causes := self.plan.causes(node):
            raise dg.Failure("\n".join(sorted(f"{c}: {self.plan.error(c)}" for c in causes)), allow_retries=False)

    def raise_if_halted(self) -> None:
        """Raise any full disk or interrupt that a step met.

        Neither is the fault of a partition: the run ends, and publishes nothing.
        """
        if self._halts:
            raise self._halts[0]
