"""Bringing partitions up to date, in the store and in Dagster's history.

One step computes and records all that succeeds. A partition that fails, or that the UI shows as failed, also gets a run
of its own asset: only that turns it red, or green again.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import dagster as dg

from splicesig.orchestration.checks import CHECKS, checks_of, result_of
from splicesig.orchestration.history import noting_run, prune
from splicesig.orchestration.internals import create_run, execute_run, job_of_assets
from splicesig.orchestration.records import Log, Records
from splicesig.orchestration.warm_up import rehearse_for
from splicesig.resources.planning.plan import Node, Planned
from splicesig.resources.planning.session import Session
from splicesig.resources.planning.side_by_side import compute
from splicesig.resources.storage.io_manager import store_io_manager

REFRESH, REFRESH_STEP = "refresh", "plan_and_materialize"


@dataclass(frozen=True)
class Runs:
    session: Session
    instance: dg.DagsterInstance
    parent: dg.DagsterRun | None = None
    """The run on whose behalf these are made."""
    _failed: set[Node] = field(default_factory=set)

    def in_a_run(self, work: Callable[["Runs", Log], object]) -> None:
        """Do some work as a run of the job `refresh`, for a caller that has no step of its own to record it."""
        errors: list[BaseException] = []

        @dg.op(name=REFRESH_STEP)
        def step(context: dg.OpExecutionContext) -> None:
            try:
                work(replace(self, parent=context.run), context.log_event)
            except BaseException as error:  # Dagster would keep only its text.
                errors.append(error)
                raise
            fail_with(self.session.plan.failures())

        @dg.job(name=REFRESH, executor_def=dg.in_process_executor)
        def job() -> None:
            step()

        events, run = self._execute(job)
        if errors:
            raise errors[0]
        if not any(event.is_step_success or event.is_step_failure for event in events):
            raise RuntimeError(f"Dagster did not start the run {run.run_id}. {_errors(events)}")

    def materialize(self, wanted: Collection[Node], log: Log) -> None:
        """Compute and record those of these partitions and their ancestors that lack a result, or a record of it."""
        plan, records = self.session.plan, Records(self.session, self.instance)
        renewed, by_step = set[Node](), list[Node]()
        for node in compute(self.session, plan.ancestors(wanted)):
            if causes := plan.causes(node):
                # What a failure blocks gets no step here.
                by_step += [node] if node in causes and node not in self._failed else []
                continue
            version, has_failed = records.state(node)
            # A record must be younger than its parents', or Dagster may call it stale.
            if version != plan.fingerprint(node) or not renewed.isdisjoint(plan.parents[node]):
                renewed.add(node)
                if has_failed or not set(by_step).isdisjoint(plan.upstream(node)):
                    by_step.append(node)
                else:
                    records.add(node, log)
        self._run_in_order(by_step)
        self._failed.update(filter(plan.causes, by_step))

    def _run_in_order(self, nodes: Sequence[Node]) -> None:
        """Give each partition a step of its own asset, in as few runs as Dagster allows. Parents come first."""
        plan, waves = self.session.plan, dict[Node, int]()
        batches = defaultdict(list)
        for node in nodes:
            parents = (parent for parent in plan.parents[node] if parent in waves)
            # A failed step would skip those below it in the same run.
            is_apart = {
                parent: self._batch(parent) != self._batch(node) or bool(plan.causes(parent)) for parent in parents
            }
            waves[node] = max((waves[parent] + apart for parent, apart in is_apart.items()), default=0)
            batches[waves[node], self._batch(node)].append(node)
        for _, batch in sorted(batches.items(), key=lambda item: item[0][0]):
            self._run(batch)

    def refresh(self, log: Log) -> None:
        """Everything, so that a partition is green only if it is current, and each check speaks of all partitions."""
        plan = self.session.plan
        rehearse_for(plan)
        self.materialize(plan.nodes, log)
        records = Records(self.session, self.instance)
        self._withdraw([node for node in plan.nodes if plan.causes(node) and records.state(node)[0]])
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
        records = map(Records(self.session, instance).last, plan.nodes)
        keys = [dg.AssetCheckKey(asset.spec.key, name) for asset in plan.assets.values() for name in asset.checks]
        checks = map(instance.get_latest_asset_check_evaluation_record, keys)
        return {record.run_id for record in (*records, *checks) if record}

    def _batch(self, node: Node) -> tuple[str | None, tuple[str | None, ...]]:
        """A run has one partition key, and assets of one partitions definition."""
        return node.key, tuple(self.session.plan.assets[node.asset].nodes)

    def _definitions(self, *others: dg.Definitions) -> dg.Definitions:
        study = dg.ResourceDefinition.hardcoded_resource(replace(self.session, catch_up=None))
        assets = dg.Definitions(
            assets=[each.definition for each in self.session.plan.assets.values()],
            resources={"study": study, "store": store_io_manager},
            executor=dg.in_process_executor,
        )
        return dg.Definitions.merge(assets, *others)

    @cached_property
    def _job(self) -> Callable[[set[dg.AssetKey]], dg.JobDefinition]:
        return job_of_assets(self._definitions())

    def _run(self, batch: Sequence[Node]) -> None:
        selection = {dg.AssetKey(node.asset) for node in batch}
        errors = _errors(self._execute(self._job(selection), batch[0].key, selection)[0])
        self.session.raise_if_halted()
        for node in batch:
            if node.asset in errors and not self.session.plan.causes(node):
                raise RuntimeError(f"Dagster could not record {node}: {errors[node.asset]}")

    def _execute(
        self, job: dg.JobDefinition, key: str | None = None, assets: set[dg.AssetKey] | None = None
    ) -> tuple[list[dg.DagsterEvent], dg.DagsterRun]:
        tags = {"dagster/partition": key, "splicesig/requested_by": self.parent and self.parent.run_id}
        run = create_run(self.instance, job, {name: tag for name, tag in tags.items() if tag}, assets, self.parent)
        with noting_run(self.session.plan.folders, run.run_id):
            events = execute_run(self.instance, job, run)
        # Dagster catches Ctrl-C, and reports it as a failure.
        if any(error.cls_name == dg.DagsterExecutionInterruptedError.__name__ for error in _errors(events).values()):
            raise KeyboardInterrupt
        return events, run


def fail_with(failures: Sequence[Mapping[str, str | None]]) -> None:
    """Make the step that is under way fail, if there are any of these rows of `failures`."""
    if failures:
        raise dg.Failure("\n".join(str(row["message"]) for row in failures), allow_retries=False)


def _errors(events: Sequence[dg.DagsterEvent]) -> dict[str | None, Any]:
    """Each step's error, by the step."""
    return {event.step_key: error for event in events if (error := getattr(event.event_specific_data, "error", None))}
