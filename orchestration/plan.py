"""The one planner, shared by the command line, the schedule, the sensor and the UI.

Dagster's own staleness reaches one hop and misses changed settings, so each partition gets a fingerprint
chained from its inputs' content, its settings, the fingerprints of what it reads, and the code.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from splicesig.assets.catalog import ASSETS
from splicesig.assets.declare import Asset, IfPresent, Partition
from splicesig.assets.discovery import recipe_of
from splicesig.errors import InputError
from splicesig.files.parts import file_of
from splicesig.orchestration.cron import check_schedule
from splicesig.resources.folder import Folders
from splicesig.resources.inputs import Digests, stamp
from splicesig.resources.marks import Mark, Marks
from splicesig.resources.store import Store, Stored
from splicesig.resources.versions import versions
from splicesig.study.load import load_study
from splicesig.study.study import Study


@dataclass(frozen=True)
class Node:
    """One partition of one asset."""

    asset: Asset
    cohort: str = ""
    signature: str = ""

    def __str__(self) -> str:
        keys = ", ".join(filter(None, (self.signature, self.cohort)))
        return f"{self.asset.name} [{keys}]" if keys else self.asset.name

    @property
    def place(self) -> dict[str, str | None]:
        return {"asset": self.asset.name, "cohort": self.cohort or None, "signature": self.signature or None}


@dataclass(frozen=True)
class Settled:
    """A partition's settings, with each file replaced by its hash."""

    settings: Any
    files: dict[Path, str]
    fault: str | None


class Plan:
    """Reads the study file and hashes inputs; writes nothing."""

    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.study_stamp = stamp(folders.study_file)
        self.study: Study = load_study(folders.study_file)
        self.store = Store(folders)
        self.marks = Marks(folders)
        self.digests = Digests(folders)
        self._named = list(_paths(self.study))
        try:
            check_schedule(self.study)
            for name, spec in self.study.signatures.items():
                if not spec.imported:
                    self._named += _paths([s.method for s in recipe_of(self.at(signature=name)).steps.values()])
        except InputError as error:
            raise InputError(f"{folders.study_file}: {error}") from None
        self.nodes = [node for asset in ASSETS.values() for node in self.partitions(asset) if self.applies(node)]
        self.needs = {node: self._needs(node) for node in self.nodes}
        self._errors: dict[Node, str] = {}
        self._settled: dict[Node, Settled] = {}
        self._causes: dict[Node, frozenset[Node]] = {}
        self._fingerprints: dict[Node, str] = {}

    def at(self, cohort: str = "", signature: str = "") -> Partition:
        return Partition(self.study, self.folders.study, cohort, signature)

    def applies(self, node: Node) -> bool:
        return node.asset.applies(self.at(node.cohort, node.signature))

    def partitions(self, asset: Asset) -> list[Node]:
        cohorts = list(self.study.cohorts) if "cohort" in asset.by else [""]
        signatures = list(self.study.signatures) if "signature" in asset.by else [""]
        return [Node(asset, cohort, signature) for signature, cohort in product(signatures, cohorts)]

    def _needs(self, node: Node) -> dict[Node, bool]:
        """What it reads, and whether it can do without."""
        at, found = self.at(node.cohort, node.signature), dict[Node, bool]()
        own_cohorts = [node.cohort] if node.cohort else list(self.study.cohorts)
        own_signatures = [node.signature] if node.signature else list(self.study.signatures)
        for need in node.asset.needs:
            if need.when(at):
                cohorts = set(need.cohorts(at) if need.cohorts else own_cohorts)
                names = set(need.signatures(at) if need.signatures else own_signatures)
                for other in self.partitions(need.asset):
                    if other.cohort in {"", *cohorts} and other.signature in {"", *names} and self.applies(other):
                        found[other] = need.optional and found.get(other, True)
        return found

    def sources(self) -> list[str]:
        """The files, folders and globs that the study names, and the files that those name in turn."""
        listed = (path for settled in self._settled.values() for path in settled.files)
        return sorted(set(map(str, (self.folders.study_file, *self._named, *listed))))

    def settled(self, node: Node) -> Settled:
        if node not in self._settled:
            files: dict[Path, str] = {}
            try:
                settings = self._plain(node.asset.settings(self.at(node.cohort, node.signature)), files)
                self._settled[node] = Settled(settings, files, None)
            except InputError as error:
                self._settled[node] = Settled(None, files, self.brief(str(error)))
        return self._settled[node]

    def _plain(self, value: Any, files: dict[Path, str]) -> Any:
        if isinstance(value, IfPresent):
            self._named.append(value.path)
            return self._plain(value.path, files) if value.path.exists() else None
        if isinstance(value, Path):
            files[value] = ""  # Watched even if it cannot be read yet.
            if not os.path.lexists(file_of(value)):
                raise InputError(f"{value}: no such file or directory. {_where_else(value)}")
            files[value] = self.digests(value)
            return f"sha256:{files[value]}"
        if isinstance(value, BaseModel | Mapping):
            return {str(key): self._plain(item, files) for key, item in dict(value).items()}
        if isinstance(value, list | tuple):
            return [self._plain(item, files) for item in value]
        return value

    def brief(self, message: str) -> str:
        """With paths as the study file gives them, so that a report does not tell where the study lies."""
        return message.replace(f"{self.folders.study}{os.sep}", "")

    def fail(self, node: Node, message: str) -> None:
        self._errors[node] = self.brief(message)
        self._causes.clear()
        self._fingerprints.clear()

    def error(self, node: Node) -> str | None:
        return self._errors.get(node) or self.settled(node).fault

    def causes(self, node: Node) -> frozenset[Node]:
        """The failures that keep it from having a result: its own, or those of what it cannot do without."""
        if node not in self._causes:
            above = frozenset().union(*(self.causes(n) for n, optional in self.needs[node].items() if not optional))
            self._causes[node] = above or frozenset([node] if self.error(node) else [])
        return self._causes[node]

    def failures(self, nodes: Mapping[Node, bool] | None = None) -> list[dict[str, str | None]]:
        """The first causes among these partitions, or all, as rows of `failures`."""
        causes = frozenset().union(*map(self.causes, self.nodes if nodes is None else nodes))
        return [node.place | {"message": self.error(node)} for node in self.nodes if node in causes]

    def upstream(self, node: Node) -> list[Node]:
        return [need for need in self.needs[node] if not self.causes(need)]

    def recalled(self, node: Node) -> list[Mark]:
        """Not the marks of what it reads, which appear only once that is computed."""
        if not node.asset.recalls:
            return []
        return self.marks.of_others({self.fingerprint(need) for need in self.upstream(node)})

    def fingerprint(self, node: Node) -> str:
        """Until a partition fails, it is assumed that it will succeed."""
        if node not in self._fingerprints:
            upstream = [self.fingerprint(need) for need in self.upstream(node)]
            missing = self.failures(self.needs[node]) if len(upstream) < len(self.needs[node]) else []
            content = [node.place, self.settled(node).settings, upstream, missing, self.recalled(node), versions()]
            self._fingerprints[node] = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
        return self._fingerprints[node]

    def is_stored(self, node: Node) -> bool:
        return not self.causes(node) and self.fingerprint(node) in self.store

    def stored(self, node: Node) -> Stored | None:
        """Its current result; None if it is yet to be computed, failed, or does not apply."""
        return self.store[self.fingerprint(node)] if node in self.needs and self.is_stored(node) else None

    def to_compute(self) -> list[Node]:
        return [node for node in self.nodes if not self.causes(node) and not self.is_stored(node)]


def _where_else(missing: Path) -> str:
    beside = [path.name for path in missing.parent.glob("*")]
    nearest = get_close_matches(missing.name, beside, n=1, cutoff=0.85)
    return f"Did you mean '{nearest[0]}'?" if nearest else "Paths are relative to the study file."


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | Mapping):
        yield from _paths(list(dict(value).values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _paths(item)
