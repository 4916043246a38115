"""All that splicesig needs of Dagster beyond its public API.

tests/platform/test_internals.py tries each of these, and keeps such imports out of every other module.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.definitions.data_version import (
    CODE_VERSION_TAG,
    DATA_VERSION_IS_USER_PROVIDED_TAG,
    DATA_VERSION_TAG,
    get_input_data_version_tag,
    get_input_event_pointer_tag,
)
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import create_execution_plan, execute_run_iterator
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

LOCATION = "splicesig"
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def open_instance(home: Path) -> dg.DagsterInstance:
    """Return the instance in a folder. `DagsterInstance.get` would need DAGSTER_HOME set for the whole process."""
    return dg.DagsterInstance.from_config(str(home))


def create_run(
    instance: dg.DagsterInstance,
    job: dg.JobDefinition,
    tags: Mapping[str, str],
    assets: set[dg.AssetKey] | None,
    parent: dg.DagsterRun | None,
) -> dg.DagsterRun:
    """Create a run in the code location. `execute_in_process` names none, so the UI could not re-execute its run."""
    origin = parent and parent.remote_job_origin
    ours = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
    return instance.create_run_for_job(
        job,
        create_execution_plan(job, _QUIET),
        run_config=_QUIET,
        tags=tags,
        asset_selection=assets,
        remote_job_origin=RemoteJobOrigin(origin.repository_origin if origin else ours, job.name),
    )


def execute_run(instance: dg.DagsterInstance, job: dg.JobDefinition, run: dg.DagsterRun) -> list[dg.DagsterEvent]:
    return list(execute_run_iterator(InMemoryJob(job), run, instance))


def job_of_assets(definitions: dg.Definitions) -> Callable[[set[dg.AssetKey]], dg.JobDefinition]:
    """Return a function that gives the job with which the UI materializes a selection of assets."""
    job = definitions.resolve_implicit_global_asset_job_def()
    return lambda selection: job.get_subset(asset_selection=selection)


def version_tags(
    data_version: str, code_version: str, parents: Iterable[tuple[dg.AssetKey, dg.EventLogRecord | None]]
) -> dict[str, str]:
    """Return the tags by which Dagster tells whether a materialization is stale, as an asset's own step sets them.

    `parents` gives the latest materialization of each upstream asset.
    """
    tags = {DATA_VERSION_TAG: data_version, DATA_VERSION_IS_USER_PROVIDED_TAG: "true", CODE_VERSION_TAG: code_version}
    for key, record in parents:
        tags[get_input_data_version_tag(key)] = data_version_of(record) or "NULL"
        tags[get_input_event_pointer_tag(key)] = str(record.storage_id) if record else "NULL"
    return tags


def data_version_of(record: dg.EventLogRecord | None) -> str | None:
    materialization = record and record.asset_materialization
    return (materialization.tags or {}).get(DATA_VERSION_TAG) if materialization else None


def last_attempt(instance: dg.DagsterInstance, asset: dg.AssetKey, partition: str | None) -> int:
    """Return the storage id of the event with which a step last set out to materialize a partition, or 0."""
    planned = instance.event_log_storage.get_latest_planned_materialization_info(asset, partition)
    return planned.storage_id if planned else 0


def forget_input_versions(context: dg.AssetExecutionContext, parents: Iterable[dg.AssetKey]) -> None:
    """Make a step look up its parents' versions again, which it did before they were brought up to date."""
    for key in parents:
        context.get_step_execution_context().wipe_input_asset_version_info(key)


def has_waiting_backfill(instance: dg.DagsterInstance) -> bool:
    return bool(instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED]), limit=1))


class Workspace:
    """Dagster's web server and daemon in this process. `dagster dev` cannot put a token in front of its pages."""

    def __init__(self, module: str, home: Path) -> None:
        from dagster._core.workspace.context import WorkspaceProcessContext  # These are slow to import.
        from dagster._core.workspace.load_target import ModuleTarget

        target = ModuleTarget(module, None, str(home), LOCATION)
        self._context = WorkspaceProcessContext(dg.DagsterInstance.get(), target, dg.__version__)

    def start_daemon(self) -> None:
        from dagster._daemon.controller import DagsterDaemonController, create_daemons_from_instance

        DagsterDaemonController(self._context, create_daemons_from_instance(self._context.instance))

    def web_app(self) -> Any:
        from dagster_webserver.webserver import DagsterWebserver

        return DagsterWebserver(self._context).create_asgi_app()

    def reload(self) -> None:
        self._context.reload_code_location(LOCATION)
