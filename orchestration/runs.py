"""Requesting from Dagster the partitions that are due, as runs of the code location's asset job, in this process."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import dagster as dg
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import create_execution_plan, execute_run_iterator
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from splicesig.orchestration.checks import CHECKS, checks_of, result_of
from splicesig.orchestration.history import noting_run, prune
from splicesig.orchestration.warm_up import rehearse_for
from splicesig.resources.planning.plan import Node, Planned
from splicesig.resources.planning.session import Session
from splicesig.resources.storage.io_manager import store_io_manager

LOCATION = "splicesig"
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Runs:
    session: Session
    instance: dg.DagsterInstance
    parent: dg.DagsterRun | None = None
    """The run on whose behalf these are made."""
    _failed: set[Node] = field(default_factory=set)

    def materialize(self, wanted: Collection[Node], record: bool = True) -> None:
        """Those of these partitions and their ancestors that lack a result or, with `record`, a record in Dagster."""
        plan = self.session.plan
        nodes = plan.ancestors(wanted)
        waves, recorded = self._waves(nodes), {node: self._recorded_version(node) for node in nodes if record}
        ran = set[Node]()

        def is_due(node: Node, due: Collection[Node]) -> bool:
            # A failure gets a step of its own, so that the UI shows the cause. What it blocks gets none here.
            if causes := plan.causes(node):
                return node in causes and node not in self._failed
            if not plan.is_stored(node):
                return True
            # A record must be younger than its parents', or Dagster may call it stale.
            follows = any(parent in due or parent in ran for parent in plan.parents[node])
            return record and (follows or recorded[node] != plan.fingerprint(node))

        while True:
            due: dict[Node, tuple[int, object]] = {}
            for node in nodes:
                if node not in ran and is_due(node, due):
                    due[node] = waves[node], self._batch(node)
            self.session.listener.remaining(len(due))
            if not due:
                return
            first = min(due.values(), key=itemgetter(0))
            ran |= self._run([node for node, place in due.items() if place == first])
            self._failed.update(filter(plan.causes, ran))

    def refresh(self) -> None:
        """Everything, so that a partition is green only if it is current, and each check speaks of all partitions."""
        plan = self.session.plan
        rehearse_for(plan)
        self.materialize(plan.nodes)
        self._withdraw([node for node in plan.nodes if plan.causes(node) and self._recorded_version(node)])
        self.report_checks()
        prune(plan.folders, self.instance, self._shown_runs)

    def _withdraw(self, blocked: Sequence[Node]) -> None:
        """Run green partitions that a failure blocks. They fail with its cause, and keep their earlier records."""
        batches = defaultdict(list)
        for node in blocked:
            batches[self._batch(node)].append(node)
        for batch in batches.values():
            self._run(batch)

    def report_checks(self) -> None:
        """Evaluate the checks if Dagster's record of any is untrue, or older than that of its asset."""
        plan = self.session.plan
        if any(self._is_check_due(asset, name) for asset in plan.assets.values() for name in asset.checks):
            self._execute(self._definitions(checks_of(plan)).resolve_job_def(CHECKS))

    def _is_check_due(self, asset: Planned, name: str) -> bool:
        result = result_of(self.session.plan, asset, name)
        record = self.instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(asset.spec.key, name))
        event = record and record.event and record.event.dagster_event
        shown = event.event_specific_data if event else None
        if not isinstance(shown, dg.AssetCheckEvaluation):
            return result is not None
        latest = self.instance.get_latest_materialization_event(asset.spec.key)
        target = shown.target_materialization_data
        is_of_latest = (target and target.run_id) == (latest and latest.run_id)
        return result is None or result.description != shown.description or not is_of_latest

    def _shown_runs(self) -> set[str]:
        """The runs that hold the last record of each partition and check."""
        plan, instance = self.session.plan, self.instance
        records = [instance.get_latest_data_version_record(dg.AssetKey(n.asset), False, n.key) for n in plan.nodes]
        keys = [dg.AssetCheckKey(asset.spec.key, name) for asset in plan.assets.values() for name in asset.checks]
        checks = map(instance.get_latest_asset_check_evaluation_record, keys)
        return {record.run_id for record in (*records, *checks) if record}

    def _last_planned(self, node: Node) -> int:
        found = self.instance.event_log_storage.get_latest_planned_materialization_info(
            dg.AssetKey(node.asset), node.key
        )
        return found.storage_id if found else 0

    def _recorded_version(self, node: Node) -> str | None:
        """The data version of a partition's last materialization, unless an attempt has failed since."""
        record = self.instance.get_latest_data_version_record(dg.AssetKey(node.asset), False, node.key)
        if not record or not record.asset_materialization or record.storage_id < self._last_planned(node):
            return None
        return (record.asset_materialization.tags or {}).get("dagster/data_version")

    def _batch(self, node: Node) -> tuple[str | None, tuple[str | None, ...]]:
        """A run has one partition key, and assets of one partitions definition."""
        return node.key, tuple(self.session.plan.assets[node.asset].nodes)

    def _waves(self, nodes: Sequence[Node]) -> Mapping[Node, int]:
        waves: dict[Node, int] = {}
        for node in nodes:
            after = (
                waves[parent] + (self._batch(parent) != self._batch(node)) for parent in self.session.plan.parents[node]
            )
            waves[node] = max(after, default=0)
        return waves

    def _definitions(self, *others: dg.Definitions) -> dg.Definitions:
        study = dg.ResourceDefinition.hardcoded_resource(replace(self.session, catch_up=None))
        assets = dg.Definitions(
            assets=[each.definition for each in self.session.plan.assets.values()],
            resources={"study": study, "store": store_io_manager},
            executor=dg.in_process_executor,
        )
        return dg.Definitions.merge(assets, *others)

    @cached_property
    def _job(self) -> dg.JobDefinition:
        return self._definitions().resolve_implicit_global_asset_job_def()

    def _run(self, batch: Sequence[Node]) -> set[Node]:
        """Returns the partitions that had their turn: a failure skips the steps below it."""
        selection = {dg.AssetKey(node.asset) for node in batch}
        job = self._job.get_subset(asset_selection=selection)
        return self._turns(batch, *self._execute(job, batch[0].key, selection))

    def _execute(
        self, job: dg.JobDefinition, key: str | None = None, assets: set[dg.AssetKey] | None = None
    ) -> tuple[list[dg.DagsterEvent], dg.DagsterRun]:
        tags = {"dagster/partition": key, "splicesig/requested_by": self.parent and self.parent.run_id}
        # `execute_in_process` names no code location, and a run without one cannot be re-executed.
        origin = self.parent and self.parent.remote_job_origin
        home = (
            origin.repository_origin
            if origin
            else RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
        )
        run = self.instance.create_run_for_job(
            job,
            create_execution_plan(job, _QUIET),
            run_config=_QUIET,
            tags={name: value for name, value in tags.items() if value},
            asset_selection=assets,
            remote_job_origin=RemoteJobOrigin(home, job.name),
        )
        with noting_run(self.session.plan.folders, run.run_id):
            events = list(execute_run_iterator(InMemoryJob(job), run, self.instance))
        # Dagster catches Ctrl-C, and reports it as a failure.
        if any(error.cls_name == dg.DagsterExecutionInterruptedError.__name__ for error in _errors(events).values()):
            raise KeyboardInterrupt
        return events, run

    def _turns(self, batch: Sequence[Node], events: Sequence[dg.DagsterEvent], run: dg.DagsterRun) -> set[Node]:
        errors = _errors(events)
        self.session.raise_if_halted()
        done = {event.step_key for event in events if event.is_step_success}
        for node in batch:
            if node.asset in errors and not self.session.plan.causes(node):
                raise RuntimeError(f"Dagster could not record {node}: {errors[node.asset]}")
        if not (turns := {node for node in batch if node.asset in done or node.asset in errors}):
            raise RuntimeError(f"Dagster did not run {batch[0]}; see run {run.run_id} in the UI. {errors}")
        return turns


def _errors(events: Sequence[dg.DagsterEvent]) -> dict[str | None, Any]:
    """Each step's error, by the step."""
    return {event.step_key: error for event in events if (error := getattr(event.event_specific_data, "error", None))}
