"""All that Dagster shows and runs for one study: its assets, the `refresh` job, the schedule and the sensor."""

import dagster as dg

from splicesig.errors import InputError
from splicesig.orchestration.checks import checks_of
from splicesig.orchestration.graph import plan_study
from splicesig.orchestration.runs import REFRESH, REFRESH_STEP, fail_with
from splicesig.orchestration.sensor import sensor
from splicesig.orchestration.sessions import StudyResource
from splicesig.resources.folder import Folders
from splicesig.resources.planning.listener import Listener
from splicesig.resources.planning.receipt import Receipt
from splicesig.resources.publishing.publish import publish
from splicesig.resources.storage.io_manager import store_io_manager
from splicesig.study.study import Study


def definitions(folders: Folders) -> dg.Definitions:
    """A faulty study file gives no assets, but the sensor goes on, and its run shows the fault."""
    study = StudyResource(study_file=str(folders.study_file), results=str(folders.results))
    job = _refresh_job(study)
    always = dg.Definitions(
        jobs=[job],
        sensors=[sensor(folders, job)],
        executor=dg.in_process_executor,  # A step costs 0.1 s, against 2 s in a process of its own.
    )
    try:
        plan = plan_study(folders)
    except InputError:
        return always
    graph = dg.Definitions(
        assets=[each.definition for each in plan.assets.values()],
        schedules=[_schedule(folders, plan.study, job)] if plan.study.schedule else [],
        resources={"study": study, "store": store_io_manager},
    )
    return dg.Definitions.merge(always, graph, checks_of(plan))


def _refresh_job(study: StudyResource) -> dg.JobDefinition:
    @dg.op(name=REFRESH_STEP)
    def step(context: dg.OpExecutionContext) -> None:
        """Computes and records every partition that is due, and publishes the results."""
        with study.open(context.instance, context.run, Listener(context.log.info), False) as (runs, inputs):
            runs.refresh(context.log_event)
            publication = publish(runs.session, inputs)
        context.log.info(f"Computed: {', '.join(map(str, runs.session.computed)) or 'nothing'}.")
        fail_with(publication.failures)

    @dg.job(name=REFRESH, description="Brings the whole study up to date, as `splicesig run` does.")
    def job() -> None:
        step()

    return job


def _schedule(folders: Folders, study: Study, job: dg.JobDefinition) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=job,
        cron_schedule=str(study.schedule),
        execution_timezone=study.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def study_schedule(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """The study's `schedule:`."""
        if (receipt := Receipt.load(folders)) and receipt.holds(folders):
            return dg.SkipReason("Everything is up to date.")
        if context.instance.get_runs_count(dg.RunsFilter(job_name=job.name, statuses=[dg.DagsterRunStatus.QUEUED])):
            return dg.SkipReason("A refresh is already waiting for its turn.")
        return dg.RunRequest()

    return study_schedule
