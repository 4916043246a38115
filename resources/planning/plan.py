"""The planner. It walks Dagster's asset graph, and tells which partitions have a current result.

Dagster's own staleness reaches one hop and misses changed files and settings. So each partition gets a fingerprint,
chained from its settings, its files' content, its code version and its parents' fingerprints. That is also its data
version, and the name under which its result is stored.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from difflib import get_close_matches
from graphlib import TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import BaseModel

from splicesig.downloads.paths import Download, advice_on
from splicesig.errors import InputError
from splicesig.io.formats.parts import file_of
from splicesig.phrases import name_as_text
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import Digests, Stamp, stamp
from splicesig.resources.planning.marks import Mark, Marks, Recall
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.resources.storage.store import Store, Stored
from splicesig.study.load import load_study
from splicesig.study.study import Study

if TYPE_CHECKING:  # Workers import the assets, and these import this module.
    import dagster as dg

T = TypeVar("T")


@dataclass(frozen=True)
class Node:
    """One partition of one asset."""

    asset: str
    cohort: str = ""
    signature: str = ""
    sole_key: str = ""
    """The key of an asset's only partition. Without one, Dagster would make it a parent of every partition below."""

    def __str__(self) -> str:
        keys = ", ".join(filter(None, (self.signature, self.cohort)))
        return f"{self.asset} [{keys}]" if keys else self.asset

    @property
    def key(self) -> str | None:
        """Dagster's partition key. No name holds a colon, and the UI would split a key at a bar or a comma."""
        return ":".join(filter(None, (self.cohort, self.signature, self.sole_key))) or None

    @property
    def place(self) -> dict[str, str | None]:
        return {"asset": self.asset, "cohort": self.cohort or None, "signature": self.signature or None}


@dataclass(frozen=True)
class IfPresent:
    """Among an asset's settings: a file that counts if it exists, and is watched for if it does not."""

    path: Path


@dataclass(frozen=True)
class Expanded(Generic[T]):
    """Among an asset's settings: a value for which another is hashed, such as a folder and the files in it."""

    value: T
    hashed: object


@dataclass(frozen=True, eq=False)
class Planned:
    """A Dagster asset, with what the planner cannot read from its definition."""

    definition: "dg.AssetsDefinition"
    nodes: Mapping[str | None, Node]
    """The asset's partitions, by partition key."""
    settings: Callable[[Study, Node], object]
    function: Callable[[Step, Any], Result]
    portable_name: str | None
    """The name by which a worker finds the function, if one may compute the asset."""
    can_lack: Callable[[Node, Node], bool]
    """Whether a partition goes on without this parent, if that fails."""
    recalls: Recall | None
    checks: Mapping[str, str]
    """Each asset check's description, by name."""
    illustrates: Mapping[str, str]
    """For a parent's name, the figure among this asset's files that the UI shows there too."""
    reads: frozenset[str]
    """The warehouse tables that its parents declare."""
    writes: frozenset[str]
    download: Download | None
    """What it fetches, if it is the asset of an accession."""

    @property
    def spec(self) -> "dg.AssetSpec":
        return self.definition.get_asset_spec()


@dataclass(frozen=True)
class Settled:
    """A partition's settings: as its function gets them, and as they are hashed."""

    settings: Any = None
    plain: Any = None
    files: Mapping[Path, str] | None = None
    fault: str | None = None


class Plan:
    """The state of every partition of a study: its parents, fingerprint, and result or failure.

    Planning hashes inputs, and writes nothing.
    """

    def __init__(
        self, folders: Folders, study: Study, study_stamp: Stamp, assets: Sequence[Planned], named: Iterable[Path]
    ) -> None:
        self.folders, self.study, self.study_stamp = folders, study, study_stamp
        self.store, self.digests, self.marks = Store(folders), Digests(folders), Marks(folders)
        by_key = {each.spec.key: each for each in assets}
        order = TopologicalSorter({key: [dep.asset_key for dep in each.spec.deps] for key, each in by_key.items()})
        self.assets = {key.to_user_string(): by_key[key] for key in order.static_order()}
        self.nodes = [node for each in self.assets.values() for node in each.nodes.values()]
        self.parents = {node: self._parents(node) for node in self.nodes}
        self._watched = {folders.study_file, *named}
        self._errors: dict[Node, str] = {}
        self._settled: dict[Node, Settled] = {}
        self._causes: dict[Node, frozenset[Node]] = {}
        self._fingerprints: dict[Node, str] = {}

    def _parents(self, node: Node) -> list[Node]:
        own, found = self.assets[node.asset].spec, list[Node]()
        ours = own.partitions_def.subset_with_partition_keys([str(node.key)]) if own.partitions_def else None
        for dep in sorted(own.deps, key=lambda dep: dep.asset_key):
            upstream = self.assets[dep.asset_key.to_user_string()]
            keys: Iterable[str | None] = upstream.nodes
            if (theirs := upstream.spec.partitions_def) and dep.partition_mapping is not None:
                mapped = dep.partition_mapping.get_upstream_mapped_partitions_result_for_partitions
                keys = mapped(ours, own.partitions_def, theirs).partitions_subset.get_partition_keys()
            wanted = set(keys)
            found += [parent for key, parent in upstream.nodes.items() if key in wanted]
        return found

    def ancestors(self, nodes: Iterable[Node]) -> list[Node]:
        """Return these partitions and all that they rest on, parents first."""
        found = set(nodes)
        for node in reversed(self.nodes):
            if node in found:
                found.update(self.parents[node])
        return [node for node in self.nodes if node in found]

    def sources(self) -> list[str]:
        """Return the files, folders and globs that the study names, and the files that those name in turn."""
        return sorted(map(str, self._watched))

    def settled(self, node: Node) -> Settled:
        if node not in self._settled:
            files: dict[Path, str] = {}
            if any(map(self._is_missing, self._needed(node))):
                return Settled()  # Its files cannot be looked at yet, which is no fault.
            try:
                settings = self.assets[node.asset].settings(self.study, node)
                self._settled[node] = Settled(settings, self._plain(settings, files), files)
            except InputError as error:
                self._settled[node] = Settled(fault=self.brief(str(error)))
        return self._settled[node]

    def _needed(self, node: Node) -> list[Node]:
        """Return the parents that a partition cannot go on without."""
        return [parent for parent in self.parents[node] if not self.assets[node.asset].can_lack(node, parent)]

    def _is_missing(self, node: Node) -> bool:
        """Tell whether a partition is a download whose files are not all there."""
        return self.assets[node.asset].download is not None and not self.settled(node).files

    def after_download(self, download: Download) -> None:
        """Plan anew with an accession's files, to which the study's paths can lead only now."""
        study = load_study(self.folders.study_file)
        if stamp(self.folders.study_file) != self.study_stamp:
            raise InputError(f"{self.folders.study_file} changed during the download. Run again.")
        self.study = study
        self.digests.forget(download.folder)
        for known in (self._settled, self._causes, self._fingerprints):
            known.clear()

    def _plain(self, value: Any, files: dict[Path, str]) -> Any:
        """Return settings as JSON data, with each file replaced by its hash, which is also added to `files`."""
        if isinstance(value, Expanded):
            return self._plain(value.hashed, files)
        if isinstance(value, IfPresent):
            self._watched.add(value.path)
            return self._plain(value.path, files) if value.path.exists() else None
        if isinstance(value, Path):
            self._watched.add(value)
            if not os.path.lexists(file_of(value)):
                raise InputError(f"{value}: no such file or directory. {_where_else(value)}")
            files[value] = self.digests(value)
            return f"sha256:{files[value]}"
        if is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, BaseModel | Mapping):
            return {str(key): self._plain(item, files) for key, item in dict(value).items()}
        if isinstance(value, list | tuple):
            return [self._plain(item, files) for item in value]
        return value

    def brief(self, message: str) -> str:
        """Return the message with paths as the study file gives them, so that no report tells where the study lies."""
        return name_as_text(message.replace(f"{self.folders.study}{os.sep}", ""))

    def fail(self, node: Node, message: str) -> None:
        self._errors[node] = self.brief(message)
        self._causes.clear()
        self._fingerprints.clear()

    def leave_marks(self, node: Node, marks: Sequence[Mark]) -> None:
        if marks:
            self.marks.leave(self.folders, self.fingerprint(node), marks)
            self._fingerprints.clear()

    def error(self, node: Node) -> str | None:
        return self._errors.get(node) or self.settled(node).fault

    def causes(self, node: Node) -> frozenset[Node]:
        """Return the failed partitions that keep this one from having a result.

        They are the causes of the parents that it cannot lack, or else the partition itself.
        """
        if node not in self._causes:
            above = frozenset().union(*map(self.causes, self._needed(node)))
            self._causes[node] = above or frozenset([node] if self.error(node) else [])
        return self._causes[node]

    def failures(self, nodes: Iterable[Node] | None = None) -> list[dict[str, str | None]]:
        """Return the first causes of failure among these partitions, or among all, as rows of `failures`."""
        causes = frozenset().union(*map(self.causes, self.nodes if nodes is None else nodes))
        return [node.place | {"message": self.error(node)} for node in self.nodes if node in causes] if causes else []

    def upstream(self, node: Node) -> list[Node]:
        """Return the partition's parents that have not failed."""
        return [parent for parent in self.parents[node] if not self.causes(parent)]

    def recalled(self, node: Node) -> Any:
        """Return what the partition learns from marks, which is final once its parents are computed."""
        if not (recall := self.assets[node.asset].recalls):
            return None
        parents = filter(None, map(self.stored, self.upstream(node)))
        return recall(self.marks.history, [mark for stored in parents for mark in stored.about["marks"]])

    def fingerprint(self, node: Node) -> str:
        """Return the hash that names a partition's result. Until a partition fails, it is assumed to succeed."""
        if node not in self._fingerprints:
            content = [
                node.place,
                self.settled(node).plain,
                self.assets[node.asset].spec.code_version,
                [self.fingerprint(parent) for parent in self.upstream(node)],
                self.failures(self.parents[node]),
                self.recalled(node),
            ]
            self._fingerprints[node] = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
        return self._fingerprints[node]

    def is_stored(self, node: Node) -> bool:
        return not self.causes(node) and self.fingerprint(node) in self.store

    def stored(self, node: Node) -> Stored | None:
        """Return the partition's current result; None if it is yet to be computed, failed, or is not in this study."""
        return self.store[self.fingerprint(node)] if node in self.parents and self.is_stored(node) else None

    def to_compute(self) -> list[Node]:
        return [node for node in self.nodes if not self.causes(node) and not self.is_stored(node)]


def _where_else(missing: Path) -> str:
    beside = [path.name for path in missing.parent.glob("*")]
    nearest = get_close_matches(missing.name, beside, n=1, cutoff=0.85)
    return f"Did you mean '{nearest[0]}'?" if nearest else advice_on(missing) or "Paths are relative to the study file."


def paths_in(value: Any) -> Iterator[Path]:
    """Yield every path among some settings."""
    if isinstance(value, Path):
        yield value
    elif is_dataclass(value):
        yield from paths_in([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, BaseModel | Mapping):
        yield from paths_in([*dict(value).values(), getattr(value, "__pydantic_private__", None)])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from paths_in(item)
