"""Computing what the plan finds missing, and publishing it. A build holds the writer's lock throughout."""

import os
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from dagster import DagsterExecutionInterruptedError

from splicesig.assets.step import Step
from splicesig.errors import InputError
from splicesig.orchestration.cluster import workers
from splicesig.orchestration.listener import Listener
from splicesig.orchestration.plan import Node, Plan
from splicesig.resources.folder import Folders
from splicesig.resources.inputs import snapshot, wait_until_still
from splicesig.resources.receipt import Receipt
from splicesig.resources.store import Stored
from splicesig.resources.versions import versions
from splicesig.resources.warehouse import Publication, Warehouse

# Someone at the keyboard knows whether a copy is under way; the daemon waits for the study's `settle_seconds`.
ATTENDED_SETTLE_SECONDS = 1.0


class Build:
    def __init__(self, plan: Plan, listener: Listener) -> None:
        self.plan, self.listener, self.warehouse = plan, listener, Warehouse(plan.folders)
        self.computed: list[Node] = []
        self._halt: BaseException | None = None
        self._inputs = snapshot(plan.sources(), plan.folders)

    def ensure(self, node: Node) -> Stored | None:
        """Its result, computed now if need be, after whatever it reads; None if it failed."""
        plan = self.plan
        if not plan.is_stored(node):
            for need in plan.needs[node]:
                self.ensure(need)
            if not plan.causes(node) and not plan.is_stored(node):
                self._try(node)
        return plan.stored(node)

    def raise_if_halted(self) -> None:
        """A full disk or an interrupt is no fault of a partition: the run ends, and publishes nothing."""
        if self._halt:
            raise self._halt

    def _try(self, node: Node) -> None:
        self.raise_if_halted()
        self.listener.started(str(node))
        try:
            self._compute(node)
            self.computed.append(node)
        except InputError as error:
            self.plan.fail(node, str(error))
        except (OSError, KeyboardInterrupt, DagsterExecutionInterruptedError) as error:
            self._halt = error
            raise
        except Exception as error:
            log = self.plan.folders.internal / "logs" / f"{self.plan.fingerprint(node)}.txt"
            self.plan.folders.write(log, traceback.format_exc().encode())
            self.plan.fail(node, f"A fault in splicesig ({type(error).__name__}: {error}). Details: {log}")

    def _compute(self, node: Node) -> None:
        plan, started = self.plan, time.perf_counter()
        settled, upstream = plan.settled(node), [plan.fingerprint(need) for need in plan.upstream(node)]
        step = Step(
            plan.study,
            plan.folders.study,
            node.cohort,
            node.signature,
            upstream=[plan.store[fingerprint] for fingerprint in upstream],
            failures=plan.failures(plan.needs[node]),
            recalled=plan.recalled(node),
            cache=plan.folders.internal / "cache",
            digest=plan.digests,
            progress=self.listener.advanced,
        )
        result = node.asset.compute(step)
        if changed := plan.digests.changed_since_hashed(settled.files):
            raise InputError(f"{changed[0]} changed while it was being read. Run again once it is whole.")
        provenance = node.place | {
            "fingerprint": plan.fingerprint(node),
            "computed_at": datetime.now(UTC).replace(tzinfo=None).isoformat(),
            "seconds": round(time.perf_counter() - started, 3),
            "seed": plan.study.seed,
            "settings": settled.settings,
            "versions": versions(),
            "upstream": upstream,
            "inputs": {self._relative(path): digest for path, digest in settled.files.items()},
        }
        plan.marks.leave(plan.folders, plan.fingerprint(node), result.marks)
        plan.store.put(result, provenance)

    def _relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.plan.folders.study)).as_posix()

    def recall_failures(self) -> None:
        """Take over the last run's failures that still stand, where this run did not try those partitions."""
        latest = self.warehouse.latest()
        failed = {row["fingerprint"]: row["message"] for row in (latest.failures if latest else [])}
        for node in self.plan.to_compute():
            if not self.plan.causes(node) and (message := failed.get(self.plan.fingerprint(node))):
                self.plan.fail(node, message)

    def publish(self) -> Publication:
        """Publish the results that are current, and no others, unless a failure has left no signature at all."""
        self.raise_if_halted()
        plan, latest = self.plan, self.warehouse.latest()
        failures = [
            node.place | {"message": plan.error(node), "fingerprint": plan.fingerprint(node)}
            for node in plan.nodes
            if node in plan.causes(node)
        ]
        stored = [plan.fingerprint(node) for node in plan.nodes if plan.is_stored(node)]
        publication = Publication(stored, list(failures))
        signatures = [node for node in plan.nodes if node.asset.name == "signature"]
        if latest and all(map(plan.causes, signatures)) and _has_signature(self.warehouse.results(latest)):
            publication = replace(latest, failures=list(failures), current=False)
        for message in self.warehouse.publish(publication):
            self.listener.told(message)
        self.warehouse.collect(wanted=set(stored))
        plan.digests.save()
        return publication

    def leave_receipt(self, publication: Publication) -> None:
        folders, sources = self.plan.folders, self.plan.sources()
        files = [name for stored in self.warehouse.results(publication) for name in stored.about["files"]]
        products = [folders.warehouse, f"{folders.warehouse}.wal", folders.dagster_home / "dagster.yaml"]
        products += [folders.results / name for name in files]
        products += [self.plan.store[name].path / "result.json" for name in publication.fingerprints]
        names = list(map(str, products))
        # Stamps from before anything was read, so that a change during the run is seen by the next.
        inputs = snapshot(sources, folders) | self.plan.digests.stamps() | self._inputs
        inputs[str(folders.study_file)] = self.plan.study_stamp
        Receipt(sources, inputs, names, snapshot(names, folders), versions(), not publication.failures).save(folders)


def _has_signature(results: list[Stored]) -> bool:
    return any(stored.about["asset"] == "signature" for stored in results)


@contextmanager
def open_build(folders: Folders, listener: Listener, attended: bool = True) -> Iterator[Build]:
    Plan(folders)  # A faulty study file is refused before anything is written or waited for.
    with folders.writing(listener.told):
        plan = Plan(folders)
        seconds = min(plan.study.settle_seconds, ATTENDED_SETTLE_SECONDS if attended else float("inf"))
        last = Receipt.load(folders)
        wait_until_still([*plan.sources(), *(last.sources if last else [])], folders, seconds, listener.told)
        with workers(plan.study.dask):
            yield Build(Plan(folders), listener)
