"""Making the Dagster asset of a declared one, with the partitions and edges that it has in one study."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import dagster as dg

from splicesig.assets.definition import Asset, Partition
from splicesig.orchestration.internals import forget_input_versions
from splicesig.orchestration.records import illustrations
from splicesig.resources.planning.code_version import code_version
from splicesig.resources.planning.plan import Node, Planned
from splicesig.resources.planning.session import Session
from splicesig.resources.storage.rows import PROVENANCE
from splicesig.sql import dictionary

# Data versions are not final, which is one reason why Dagster's minor version is pinned.
warnings.filterwarnings("ignore", category=dg.BetaWarning)


def define(asset: Asset, study: Partition, nodes: Mapping[Asset, Sequence[Node]]) -> Planned:
    """Return the Dagster asset for one study, given the partitions of every asset there."""
    parents: dict[Asset, dict[Node, set[Node]]] = defaultdict(lambda: defaultdict(set))
    needed = set[tuple[Node, Node]]()
    deps = [*asset.parents(nodes), *asset.downloads(study, nodes)]
    for dep, node in product(deps, nodes[asset]):
        for parent in dep.among(study.at(node), nodes[dep.asset]):
            parents[dep.asset][parent].add(node)
            if not dep.optional:
                needed.add((node, parent))

    spec = dg.AssetSpec(
        asset.name,
        description=asset.description,
        group_name=asset.group_name,
        partitions_def=_partitions(nodes[asset]),
        deps=[dg.AssetDep(other.name, partition_mapping=_mapping(edges)) for other, edges in parents.items()],
        code_version=code_version(asset.compute.__module__, asset.loads),
        metadata=_schema(asset.tables),
        kinds={"duckdb"} if asset.tables else {"python"},
    )

    @dg.multi_asset(name=asset.name, specs=[spec.with_io_manager_key("store")], required_resource_keys={"study"})
    def definition(context: dg.AssetExecutionContext) -> Any:
        yield from _materialize(asset.name, context, context.resources.study)

    return Planned(
        definition,
        nodes={node.key: node for node in nodes[asset]},
        settings=lambda current, node: asset.settings and asset.settings(replace(study, study=current).at(node)),
        function=asset.run,
        portable_name=asset.portable_name,
        can_lack=lambda node, parent: (node, parent) not in needed,
        recalls=asset.recalls,
        checks=asset.checks,
        illustrates={other.name: figure for other, figure in asset.illustrates.items()},
        reads=PROVENANCE.union(*(dep.asset.writes(nodes) for dep in deps)),
        writes=asset.writes(nodes),
        download=asset.download,
    )


def _materialize(name: str, context: dg.AssetExecutionContext, session: Session) -> Iterator[object]:
    """Yield a partition's output, reused or computed, and the observations that show figures in the UI."""
    plan, node = session.plan, session.node(name, context.partition_key if context.has_partition_key else None)
    if session.catch_up:  # Dagster runs a partition even if its parents are out of date.
        session.catch_up(node, context.log_event)
        forget_input_versions(context, (dep.asset_key for dep in plan.assets[name].spec.deps))
    output = plan.stored(node) or session.compute(node)
    yield dg.Output(output, name, data_version=dg.DataVersion(plan.fingerprint(node)))
    yield from illustrations(plan, node)


def _partitions(nodes: Sequence[Node]) -> dg.PartitionsDefinition | None:
    """Return static partitions for these nodes, or None if they have no keys.

    Only with static ones can Dagster leave out a partition that does not apply, or an edge that is not read.
    """
    keys = [node.key for node in nodes if node.key]
    return dg.StaticPartitionsDefinition(keys) if keys else None


def _mapping(children: Mapping[Node, set[Node]]) -> dg.PartitionMapping | None:
    keys = {
        parent.key: sorted(child.key for child in own if child.key) for parent, own in children.items() if parent.key
    }
    if not keys:
        return None
    return dg.StaticPartitionMapping(keys) if any(keys.values()) else dg.SpecificPartitionsPartitionMapping(list(keys))


def _schema(tables: Sequence[str]) -> dict[str, Any]:
    if not tables:
        return {}
    table = dictionary.tables()[tables[0]]
    columns = [dg.TableColumn(column.name, column.type, column.comment) for column in table.columns]
    return {
        "dagster/table_name": table.name,
        "dagster/column_schema": dg.TableSchema(columns),
        "warehouse tables": ", ".join(tables),
    }
