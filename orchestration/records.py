"""Telling Dagster of results by events. A step for each would cost more than most results take to compute."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import dagster as dg

from splicesig.orchestration.internals import data_version_of, last_attempt, version_tags
from splicesig.resources.planning.plan import Node, Plan
from splicesig.resources.planning.session import Session
from splicesig.resources.storage.io_manager import metadata_of, picture
from splicesig.resources.storage.store import Stored

Log = Callable[[dg.AssetMaterialization | dg.AssetObservation], object]
"""The `log_event` of the step that is under way."""


@dataclass(frozen=True)
class Records:
    """Dagster's record of each partition."""

    session: Session
    instance: dg.DagsterInstance
    _latest: dict[dg.AssetKey, dg.EventLogRecord | None] = field(default_factory=dict)

    def last(self, node: Node) -> dg.EventLogRecord | None:
        """Return the partition's last materialization."""
        return self._last(dg.AssetKey(node.asset), node.key)

    def _last(self, asset: dg.AssetKey, partition: str | None = None) -> dg.EventLogRecord | None:
        wanted = dg.AssetRecordsFilter(asset, asset_partitions=[partition] if partition else None)
        return next(iter(self.instance.fetch_materializations(wanted, limit=1).records), None)

    def state(self, node: Node) -> tuple[str | None, bool]:
        """Return the data version that the UI shows as current, if any, and whether the last attempt failed."""
        if (asset := dg.AssetKey(node.asset)) not in self._known:
            return None, False
        record, attempt = self.last(node), last_attempt(self.instance, asset, node.key)
        has_failed = attempt > (record.storage_id if record else 0)
        return None if has_failed else data_version_of(record), has_failed

    @cached_property
    def _known(self) -> set[dg.AssetKey]:
        """The assets that had any record at first. A first run asks for nothing more."""
        return set(self.instance.all_asset_keys())

    def add(self, node: Node, log: Log) -> None:
        """Record a partition's current result, as its own step would."""
        plan, spec = self.session.plan, self.session.plan.assets[node.asset].spec
        stored = plan.stored(node)
        assert stored
        for dep in spec.deps:
            if dep.asset_key not in self._latest:
                self._latest[dep.asset_key] = self._last(dep.asset_key)
        parents = [(dep.asset_key, self._latest[dep.asset_key]) for dep in spec.deps]
        tags = version_tags(plan.fingerprint(node), str(spec.code_version), parents)
        metadata = metadata_of(stored, is_reused=node not in self.session.computed)
        log(dg.AssetMaterialization(spec.key, metadata=metadata, partition=node.key, tags=tags))
        self._latest.pop(spec.key, None)
        for observation in illustrations(plan, node):
            log(observation)


def illustrations(plan: Plan, node: Node) -> Iterator[dg.AssetObservation]:
    """Yield the observations that show figures: those drawn of this partition, and those that it drew of its parents.

    The UI shows only what was observed since a materialization, so figures that still hold are shown again.
    """
    for name, asset in plan.assets.items():
        if figure := asset.illustrates.get(node.asset):
            yield from _illustration(node, plan.stored(Node(name)), figure)
    for parent in plan.upstream(node):
        if figure := plan.assets[node.asset].illustrates.get(parent.asset):
            yield from _illustration(parent, plan.stored(node), figure)


def _illustration(node: Node, figures: Stored | None, figure: str) -> Iterator[dg.AssetObservation]:
    """Show the figure of this name on the partition's page, if it was drawn for the partition's signature."""
    file = f"figures/{node.signature}/{figure}.svg"
    if figures and file in figures.about["files"]:
        yield dg.AssetObservation(node.asset, partition=node.key, metadata={file: picture(figures, file)})
