"""The sensor, which launches `refresh` whenever the published results are out of date and nothing is mending them."""

import hashlib
import json
import time

import dagster as dg

from splicesig.errors import InputError
from splicesig.orchestration.graph import plan_study
from splicesig.orchestration.history import close_abandoned_runs
from splicesig.orchestration.internals import has_waiting_backfill
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import Stamp, quiet_for, snapshot
from splicesig.resources.planning.receipt import Receipt
from splicesig.resources.planning.versions import versions

SENSOR_SECONDS = 10
SAVING_SECONDS = 1
"""A study file may be empty or cut for this long while it is saved."""
STARTING_SECONDS = 60
"""A run that has started has the writer's lock within this time, unless it was killed."""
MOST_TRIES = 3
"""Of a refresh of the same inputs, so that one which runs out of memory is not repeated for ever."""
_STATE_TAG = "splicesig/inputs"

Tick = dg.RunRequest | dg.SkipReason


def sensor(folders: Folders, job: dg.JobDefinition) -> dg.SensorDefinition:
    loaded_at = time.time()

    @dg.sensor(job=job, minimum_interval_seconds=SENSOR_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def changed_inputs(context: dg.SensorEvaluationContext) -> Tick:
        """Refreshes the study when its results are out of date, once changed files have stopped changing."""
        saved = snapshot([str(folders.study_file)], folders)
        try:
            plan = plan_study(folders)
        except InputError as error:
            return _on_faulty_study(context, folders, saved, error)
        context.update_cursor("sound")
        if not plan.study.watch:
            return dg.SkipReason("The study has `watch: false`.")
        receipt = Receipt.load(folders)
        # Other code than ours is an earlier release only if it ran before we were loaded.
        is_upgraded = receipt and receipt.finished_at < loaded_at and receipt.versions != versions()
        if receipt and receipt.is_current(folders) and not is_upgraded:
            return dg.SkipReason("No input has changed.")
        if not receipt and not folders.store.exists() and not context.instance.get_runs(limit=1):
            return dg.SkipReason("Watching starts after the study's first run.")
        stamps = snapshot([*plan.sources(), *(receipt.sources if receipt else ())], folders)
        if quiet_for(stamps) < plan.study.settle_seconds:
            return dg.SkipReason("An input has just changed, and may still be being copied.")
        if _is_busy(folders, context.instance):
            return dg.SkipReason("A run is under way, or waiting for its turn.")
        return _next_try(context.instance, job, stamps, receipt)

    return changed_inputs


def _on_faulty_study(
    context: dg.SensorEvaluationContext, folders: Folders, saved: dict[str, Stamp], error: InputError
) -> Tick:
    """One red run shows the fault where users look. After that, each tick fails until it is mended."""
    time.sleep(max(0, SAVING_SECONDS - quiet_for(saved)))
    if snapshot([str(folders.study_file)], folders) != saved:
        return dg.SkipReason("The study file is being saved.")
    if context.cursor == (state := _state(saved)):
        raise dg.Failure(f"Nothing is refreshed until the study file is mended. {error}") from None
    context.update_cursor(state)
    return dg.RunRequest()


def _is_busy(folders: Folders, instance: dg.DagsterInstance) -> bool:
    close_abandoned_runs(folders, instance)
    with folders.if_idle() as is_idle:
        if not is_idle:
            return True
    status = dg.DagsterRunStatus
    if instance.get_runs_count(dg.RunsFilter(statuses=[status.QUEUED])):
        return True
    started = instance.get_run_records(dg.RunsFilter(statuses=[status.NOT_STARTED, status.STARTING, status.STARTED]))
    if any(time.time() - record.update_timestamp.timestamp() < STARTING_SECONDS for record in started):
        return True
    return has_waiting_backfill(instance)


def _next_try(
    instance: dg.DagsterInstance, job: dg.JobDefinition, stamps: dict[str, Stamp], receipt: Receipt | None
) -> Tick:
    """A refresh that ends leaves a new receipt, even if a cohort failed. So runs with the same tag were cut short."""
    tags = {_STATE_TAG: _state([stamps, receipt and receipt.finished_at])}
    if len(instance.get_runs(dg.RunsFilter(tags=tags), limit=MOST_TRIES)) == MOST_TRIES:
        raise dg.Failure(
            f"The results are out of date, but {MOST_TRIES} runs of `refresh` have ended before they could publish. "
            "Their logs may say why. Launch it by hand, or change an input."
        )
    last = instance.get_run_records(dg.RunsFilter(job_name=job.name), limit=1)
    was_cancelled = last and last[0].dagster_run.status == dg.DagsterRunStatus.CANCELED
    if was_cancelled and time.time() - last[0].update_timestamp.timestamp() < quiet_for(stamps):
        return dg.SkipReason("The last refresh was cancelled, and no input has changed since.")
    return dg.RunRequest(tags=tags)


def _state(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
