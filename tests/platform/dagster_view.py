"""A study as Dagster sees it, asked through its code location and its history."""

from contextlib import contextmanager

import dagster as dg
from dagster._core.asset_graph_view.asset_graph_view import AssetGraphView, TemporalContext
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._time import get_current_datetime

from splicesig.orchestration.definitions import definitions
from splicesig.orchestration.history import open_history
from splicesig.resources.folder import Folders


def name_of(key, partition):
    return f"{key.to_user_string()}[{partition}]" if partition else key.to_user_string()


def partitions(graph):
    for key in graph.toposorted_asset_keys:
        defined = graph.get(key).partitions_def
        yield from ((key, partition) for partition in (defined.get_partition_keys() if defined else [None]))


def parents(study):
    graph = definitions(Folders.of(study)).resolve_asset_graph()
    return {
        name_of(*each): {name_of(*parent) for parent in graph.get_parents_partitions(*each).parent_partitions}
        for each in partitions(graph)
    }


@contextmanager
def location(study):
    folders = Folders.of(study)
    with folders.writing(print):
        instance = open_history(folders)
    with instance:
        yield definitions(folders), instance


def stale(study):
    with location(study) as (defs, instance):
        graph, now = (
            defs.resolve_asset_graph(),
            TemporalContext(effective_dt=get_current_datetime(), last_event_id=None),
        )
        resolver = CachingStaleStatusResolver(
            instance, graph, AssetGraphView(temporal_context=now, instance=instance, asset_graph=graph)
        )
        return {name_of(*each) for each in partitions(graph) if resolver.get_status(*each).name == "STALE"}


def not_green(study):
    """Each partition that is FAILED or MISSING."""
    with location(study) as (defs, instance):
        graph, found = defs.resolve_asset_graph(), {}
        for key, partition in partitions(graph):
            if partition:
                status = instance.get_status_by_partition(key, [partition], graph.get(key).partitions_def)[partition]
                found[name_of(key, partition)] = status.name if status else "MISSING"
                continue
            entry = next((record.asset_entry for record in instance.get_asset_records([key])), None)
            done, tried = entry and entry.last_materialization, entry and entry.last_run_id
            failed = tried and (not done or done.run_id != tried) and instance.get_run_by_id(tried).is_failure
            found[name_of(key, None)] = "FAILED" if failed else "MATERIALIZED" if done else "MISSING"
        return {name: status for name, status in found.items() if status != "MATERIALIZED"}


def materialize(study, *names):
    """One run for each partition, as the UI launches them. Returns whether each succeeded."""
    with location(study) as (defs, instance):
        job, results = defs.resolve_implicit_global_asset_job_def(), []
        for asset, _, partition in (name.rstrip("]").partition("[") for name in names):
            options = {"asset_selection": [dg.AssetKey(asset)], "partition_key": partition or None}
            results.append(job.execute_in_process(instance=instance, raise_on_error=False, **options).success)
        return results


def metadata(study, asset, partition=None, kind="materializations"):
    with location(study) as (_, instance):
        wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=partition and [partition])
        record = getattr(instance, f"fetch_{kind}")(wanted, limit=1).records[0]
        return {name: entry.value for name, entry in record.asset_event.metadata.items()}


def tick(study, cursor=None):
    with location(study) as (defs, instance):
        context = dg.build_sensor_context(instance, cursor, definitions=defs)
        return defs.resolve_sensor_def("changed_inputs").evaluate_tick(context)


def checks(study):
    """The last evaluation of each check that has one, by its name."""
    with location(study) as (defs, instance):
        records = map(instance.get_latest_asset_check_evaluation_record, defs.resolve_asset_graph().asset_check_keys)
        found = (record.event.dagster_event.event_specific_data for record in records if record)
        return {each.check_name: each for each in found if isinstance(each, dg.AssetCheckEvaluation)}
