"""Opening a study for writing: for a refresh of all of it, and as the resource of runs that users launch."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import dagster as dg

from splicesig.assets.report.pages import report
from splicesig.downloads.paths import downloads_among
from splicesig.errors import InputError
from splicesig.garbage import collect_seldom
from splicesig.orchestration.cluster import workers
from splicesig.orchestration.graph import plan_study
from splicesig.orchestration.history import close_abandoned_runs, noting_run, open_history, set_aside_if_damaged
from splicesig.orchestration.records import Log
from splicesig.orchestration.runs import Runs
from splicesig.orchestration.warm_up import rehearse_for
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import Stamp, snapshot, wait_until_still
from splicesig.resources.planning.listener import Listener
from splicesig.resources.planning.plan import Plan, paths_in
from splicesig.resources.planning.receipt import Receipt
from splicesig.resources.planning.session import Session
from splicesig.resources.publishing.publish import mark_outdated, publish, recall_failures
from splicesig.study.load import load_study
from splicesig.study.study import Study
from splicesig.workers.pool import dismiss

# Someone at the keyboard knows whether a copy is under way; the daemon waits for the study's `settle_seconds`.
ATTENDED_SETTLE_SECONDS = 1.0


@contextmanager
def open_session(
    folders: Folders, listener: Listener, attended: bool = True
) -> Iterator[tuple[Session, dict[str, Stamp]]]:
    """Holds the writer's lock. Also gives the stamps of the inputs, from before any was read."""
    load_study(folders.study_file)  # A faulty study file is refused before anything is written or waited for.
    with folders.writing(listener.told):
        study, last = load_study(folders.study_file), Receipt.load(folders)
        seconds = min(study.settle_seconds, ATTENDED_SETTLE_SECONDS if attended else float("inf"))
        sources = [*map(str, (folders.study_file, *paths_in(study))), *(last.sources if last else [])]
        wait_until_still(sources, folders, seconds, listener.told)
        _fetch_signature_files(study, listener)
        plan = plan_study(folders)
        # This run may yet change what lies in `downloads`, so those stamps are taken when the files are hashed.
        own = [source for source in plan.sources() if not _is_downloaded(Path(source), plan)]
        try:
            with workers(
                plan.study.dask, [folders.internal, *filter(Path.exists, map(Path, plan.sources()))]
            ) as helpers:
                yield Session(plan, listener, helpers), snapshot(own, folders)
        except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
            listener.told("Stopped. What was computed is kept for the next run.")
            with suppress(InputError):  # Damaged results are left as they are.
                mark_outdated(plan)
            raise


def _fetch_signature_files(study: Study, listener: Listener) -> None:
    """Fetch any signature file before the graph is planned, since its assay and label decide which assets exist."""
    for download in downloads_among(spec.file for spec in study.signatures.values() if spec.file):
        from splicesig.downloads.fetch import Watcher, fetch  # Slow to import.

        with suppress(InputError):  # Its own asset reports it.
            fetch(download, Watcher(listener.told))


def _is_downloaded(path: Path, plan: Plan) -> bool:
    return any(each.download and path.is_relative_to(each.download.folder) for each in plan.assets.values())


def refresh(folders: Folders, listener: Listener, assets: Collection[str] | None = None) -> Session:
    """What `splicesig run` does: materialize all that is due, or only what these assets need, and publish."""
    with open_session(folders, listener) as (session, inputs):

        def only_assets(runs: Runs, log: Log) -> None:
            runs.materialize([node for node in session.plan.nodes if node.asset in (assets or ())], log)
            runs.report_checks()

        def materialize() -> None:
            with open_history(folders) as instance:
                close_abandoned_runs(folders, instance)
                Runs(session, instance).in_a_run(Runs.refresh if assets is None else only_assets)

        if assets is None:
            rehearse_for(session.plan)  # Opening the history takes a second, which the workers can use.
        try:
            materialize()
        except Exception:
            # Only now is the history checked, which would add a second to every run.
            if not set_aside_if_damaged(folders, listener.told):
                raise
            materialize()
        publish(session, inputs)
    return session


class StudyResource(dg.ConfigurableResource[Session]):
    """The study. A run holds the writer's lock on its results, and publishes them at its end."""

    study_file: str
    results: str

    @contextmanager
    def open(
        self, instance: dg.DagsterInstance, run: dg.DagsterRun, listener: Listener, attended: bool
    ) -> Iterator[tuple[Runs, dict[str, Stamp]]]:
        collect_seldom()
        folders = Folders(Path(self.study_file), Path(self.results))
        try:
            with noting_run(folders, run.run_id), open_session(folders, listener, attended) as (session, inputs):
                close_abandoned_runs(folders, instance)
                yield Runs(session, instance, run), inputs
        except InputError as error:
            raise dg.Failure(str(error), allow_retries=False) from None
        finally:
            dismiss()  # The run's process would wait for them to time out.

    def create_resource(self, context: dg.InitResourceContext) -> Iterator[Session]:  # type: ignore[override]
        assert context.instance and context.run and context.log
        with self.open(context.instance, context.run, Listener(context.log.info), True) as (runs, inputs):
            session = runs.session
            if _wants_whole_study(context.instance, context.run, session.plan.folders):
                runs.in_a_run(Runs.refresh)
            try:
                yield replace(session, catch_up=lambda node, log: runs.materialize(session.plan.parents[node], log))
            finally:
                recall_failures(session.plan)
                runs.report_checks()
                publish(session, inputs)


def _wants_whole_study(instance: dg.DagsterInstance, run: dg.DagsterRun, folders: Folders) -> bool:
    """Whether this is the first run of a backfill that ends in the report, as "Materialize all" does.

    It then does all the work. Dagster would wait half a minute between steps, and stop at a cohort that fails.
    """
    backfill = instance.get_backfill(run.tags["dagster/backfill"]) if "dagster/backfill" in run.tags else None
    if not backfill or dg.AssetKey(report.name) not in (backfill.asset_selection or ()):
        return False
    return not ((receipt := Receipt.load(folders)) and receipt.is_current(folders))
