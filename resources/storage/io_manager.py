"""The I/O manager over the store, and what the UI shows of a stored result."""

import base64
from typing import Any

import dagster as dg

from splicesig.resources.planning.session import Computed, Session
from splicesig.resources.storage.store import Stored


class StoreIOManager(dg.IOManager):
    """Keeps each partition's result under its fingerprint. An output that is `Stored` already was reused."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def handle_output(self, context: dg.OutputContext, obj: Computed | Stored) -> None:
        session = self._session
        node = session.node(
            context.asset_key.to_user_string(), context.partition_key if context.has_partition_key else None
        )
        if isinstance(obj, Computed):
            session.store(node, obj)
            session.raise_causes(node)
        stored = session.plan.stored(node)
        assert stored
        context.add_output_metadata(metadata_of(stored, is_reused=node not in session.computed))

    def load_input(self, context: dg.InputContext) -> list[Stored]:
        """Return the upstream partitions' current results, for an asset that takes one of a study's as an argument."""
        asset, session = context.asset_key.to_user_string(), self._session
        keys = context.asset_partition_keys if context.has_asset_partitions else [None]
        return [stored for key in keys if (stored := session.plan.stored(session.node(asset, key)))]


@dg.io_manager(required_resource_keys={"study"}, description=StoreIOManager.__doc__)
def store_io_manager(context: dg.InitResourceContext) -> StoreIOManager:
    return StoreIOManager(context.resources.study)


def picture(stored: Stored, name: str) -> dg.MetadataValue[str]:
    encoded = base64.b64encode(stored.file(name).read_bytes()).decode()
    return dg.MetadataValue.md(f"![figure](data:image/svg+xml;base64,{encoded})")


def metadata_of(stored: Stored, is_reused: bool) -> dict[str, Any]:
    """Return what the UI shows of a result."""
    about = stored.about
    metadata = dict(about["counts"])
    if about["notes"]:
        metadata["notes"] = "\n".join(about["notes"])
    for name in about["files"]:
        if name.endswith(".svg"):
            metadata[name] = picture(stored, name)
        else:
            metadata[name] = "In the results folder"  # A full path would be untrue once the study is copied.
    metadata |= {f"rows of {name}": rows for name, rows in about["tables"].items()}
    return metadata | {"computed at (UTC)": about["computed_at"][:19], "reused": is_reused}
