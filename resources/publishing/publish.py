"""Choosing what to publish when a session ends. A partial run never takes away what a whole one published."""

from dataclasses import replace

from splicesig.resources.planning.inputs import Stamp, snapshot
from splicesig.resources.planning.plan import Plan
from splicesig.resources.planning.receipt import Receipt
from splicesig.resources.planning.session import Session
from splicesig.resources.planning.versions import versions
from splicesig.resources.publishing.warehouse import Publication, Warehouse


def recall_failures(plan: Plan) -> None:
    """Take over the last run's failures that still stand, where this session did not try those partitions."""
    latest = Warehouse(plan.folders).latest()
    failed = {row["fingerprint"]: row["message"] for row in (latest.failures if latest else [])}
    for node in plan.to_compute():
        if not plan.causes(node) and (message := failed.get(plan.fingerprint(node))):
            plan.fail(node, message)


def publish(session: Session, inputs: dict[str, Stamp]) -> Publication:
    """Publish the current results or, where they would be less than the last ones, mark those as out of date.

    `inputs` are the stamps from before anything was read, so that a change during the run is seen by the next.
    """
    session.raise_if_halted()
    plan, warehouse = session.plan, Warehouse(session.plan.folders)
    failures = [
        node.place | {"message": plan.error(node), "fingerprint": plan.fingerprint(node)}
        for node in plan.nodes
        if node in plan.causes(node)
    ]
    stored = [plan.fingerprint(node) for node in plan.nodes if plan.is_stored(node)]
    publication, latest = Publication(stored, list(failures), whole=not plan.to_compute()), warehouse.latest()
    has_none = all(map(plan.causes, plan.assets["signature"].nodes.values()))
    is_whole = publication.whole
    if latest and (latest.whole or is_whole) and (has_none or not is_whole) and warehouse.has_signature():
        publication = replace(latest, failures=list(failures), current=False)
    # The runs of a backfill would each mark the same results again.
    if is_whole or publication != latest or not warehouse.is_settled():
        for message in warehouse.publish(publication):
            session.listener.told(message)
        warehouse.collect(wanted=set(stored))
    plan.digests.save()
    # After a partial run the sensor must still see what has changed since the last whole one.
    if is_whole or Receipt.load(plan.folders) is None:
        _leave_receipt(plan, warehouse, publication, inputs, is_whole, is_whole and not failures)
    return publication


def mark_outdated(plan: Plan) -> None:
    """Mark the published results as out of date, if they are, after an interrupted run."""
    warehouse = Warehouse(plan.folders)
    recall_failures(plan)
    wanted = {plan.fingerprint(node) for node in plan.nodes if not plan.causes(node)}
    if (latest := warehouse.latest()) and latest.current and latest.whole and wanted != set(latest.fingerprints):
        warehouse.publish(replace(latest, failures=[], current=False))


def _leave_receipt(
    plan: Plan, warehouse: Warehouse, publication: Publication, inputs: dict[str, Stamp], whole: bool, succeeded: bool
) -> None:
    folders, sources = plan.folders, plan.sources()
    files = dict.fromkeys(name for stored in warehouse.results(publication) for name in stored.about["files"])
    products = [folders.warehouse, f"{folders.warehouse}.wal", folders.dagster_home / "dagster.yaml"]
    products += [folders.results / name for name in files]
    names = list(map(str, products))
    inputs = snapshot(sources, folders) | plan.digests.stamps() | inputs | {str(folders.study_file): plan.study_stamp}
    Receipt(sources, inputs, names, snapshot(names, folders), versions(), succeeded, whole).save(folders)
