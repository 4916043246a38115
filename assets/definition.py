"""The `@asset` decorator, which declares an asset whose Dagster partitions and edges depend on the study."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, Literal

from splicesig.downloads.paths import Download, downloads_among
from splicesig.resources.planning.marks import Recall
from splicesig.resources.planning.plan import Node, paths_in
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.resources.storage.rows import PROVENANCE
from splicesig.settings import Assay
from splicesig.sql import dictionary
from splicesig.study.cohort import Cohort
from splicesig.study.signature import SignatureSpec
from splicesig.study.study import Study

MAIN_LINE = "main_line"
"""The group on which the UI opens. It is small enough to read, and ends in the report, which needs all the rest."""


@dataclass(frozen=True)
class Partition:
    """A place in the study. `cohort` or `signature` is empty where the asset is not partitioned by it."""

    study: Study
    folder: Path
    cohort: str = ""
    signature: str = ""

    @property
    def source(self) -> Cohort:
        """The cohort's entry in the study file."""
        return self.study.cohorts[self.cohort]

    @property
    def spec(self) -> SignatureSpec:
        """The signature's entry in the study file."""
        return self.study.signatures[self.signature]

    @property
    def assay(self) -> Assay:
        return self.study.assay_of(self.signature)

    def at(self, node: Node) -> "Partition":
        """Return a partition's place in the same study."""
        return replace(self, cohort=node.cohort, signature=node.signature)


@dataclass(frozen=True)
class Dep:
    """A dependency on an asset's partitions.

    By default they are those of the same cohort and signature, and all where the dependent asset has none.
    """

    asset: "Asset"
    cohorts: Callable[[Partition], Iterable[str]] | None = None
    signatures: Callable[[Partition], Iterable[str]] | None = None
    when: Callable[[Partition], bool] = lambda at: True
    optional: bool = False
    """Whether the dependent asset goes on without a parent partition that failed."""

    def among(self, at: Partition, nodes: Iterable[Node]) -> list[Node]:
        if not self.when(at):
            return []
        default_cohorts = [at.cohort] if at.cohort else list(at.study.cohorts)
        default_names = [at.signature] if at.signature else list(at.study.signatures)
        cohorts = {"", *(self.cohorts(at) if self.cohorts else default_cohorts)}
        names = {"", *(self.signatures(at) if self.signatures else default_names)}
        return [node for node in nodes if node.cohort in cohorts and node.signature in names]


def of_discovery(dep: "Asset | Dep") -> Dep:
    """Return the dep narrowed to the discovery cohorts' partitions, so that validation cohorts do not matter."""
    return replace(_as_dep(dep), cohorts=lambda at: at.study.discovery)


def optional(dep: "Asset | Dep") -> Dep:
    """Return the dep made optional, so that a summary goes on when a cohort or signature fails."""
    return replace(_as_dep(dep), optional=True)


def _as_dep(dep: "Asset | Dep") -> Dep:
    return dep if isinstance(dep, Dep) else Dep(dep)


@dataclass(frozen=True, eq=False, kw_only=True)
class Asset:
    """A declared asset: a function from a `Step`, and its settings if it has any, to a `Result`.

    The function's name and docstring name and describe the asset.
    """

    compute: Callable[..., Result] = field(repr=False)
    by: Literal["study", "cohort", "signature", "signature and cohort"]
    group_name: str
    deps: Sequence["Asset | Dep"] | Literal["all"] | Callable[[Sequence["Asset"]], Sequence["Asset | Dep"]] = ()
    """Its parents, or a function that picks them from all assets. `all` is every other, as far as it did not fail."""
    settings: Callable[[Partition], object] | None = None
    """All that the function learns of the study. It is hashed, with each path standing for that file's content."""
    files: Callable[[Partition], object] | None = None
    """The study's keys that name its files, if `settings` opens them and so must wait for any download."""
    applies: Callable[[Partition], bool] = lambda at: True
    """Whether a partition exists."""
    tables: Sequence[str] = ()
    """The warehouse tables that it adds to, its main one first. It can write no other."""
    runs_methods: bool = False
    """Whether it runs a recipe's methods, which may also write the tables that no asset declares."""
    spreads: bool = False
    """Whether it spreads its own work over the workers, and so is not itself handed to one."""
    checks: Mapping[str, str] = field(default_factory=dict)
    """Each asset check's description, by name."""
    loads: Sequence[str] = ()
    """Patterns for the modules that it runs without importing them, which count in its code version."""
    illustrates: Mapping["Asset", str] = field(default_factory=dict)
    """For a parent of this unpartitioned asset, the name of a signature's figure that the UI shows there too."""
    recalls: Recall | None = None
    """A function that sums up the marks that results have left. The summary is hashed, as the settings are."""
    download: Download | None = None
    """What it fetches, if it is the asset of an accession, which then names it."""

    @property
    def name(self) -> str:
        return self.download.accession.name if self.download else self.compute.__name__

    @property
    def description(self) -> str | None:
        own = inspect.getdoc(self.compute)
        return f"`{self.download.accession}`. {own}" if self.download else own

    @property
    def portable_name(self) -> str | None:
        """The name by which a worker finds `run`, or None if the asset is computed by the run's own process."""
        return None if self.spreads or self.download else f"{self.compute.__module__}:{self.name}.run"

    def run(self, step: Step, settings: Any) -> Result:
        return self.compute(step, settings) if self.settings else self.compute(step)

    def parents(self, assets: Collection["Asset"]) -> list[Dep]:
        """Return the asset's deps, given all assets."""
        others = [other for other in assets if other is not self]
        if self.deps == "all":
            return list(map(optional, others))
        return list(map(_as_dep, self.deps(others) if callable(self.deps) else self.deps))

    def downloads(self, study: Partition, assets: Mapping["Asset", Sequence[Node]]) -> list[Dep]:
        """Return a dep on each accession that a partition's files come from."""
        fetching = {each.download.accession: each for each in assets if each.download}
        if not fetching or self.download or not (files := self.files or self.settings):
            return []
        readers = defaultdict(set)
        for node in assets[self]:
            for download in downloads_among(paths_in(files(study.at(node)))):
                readers[fetching[download.accession]].add((node.cohort, node.signature))
        return [Dep(each, when=partial(_is_among, places)) for each, places in readers.items()]

    def writes(self, assets: Collection["Asset"]) -> frozenset[str]:
        """Return the tables that the asset may add to, given all assets."""
        if not self.runs_methods:
            return frozenset(self.tables)
        declared = {table for each in assets for table in each.tables}
        return frozenset(self.tables).union(dictionary.tables().keys() - declared - PROVENANCE)

    def nodes(self, study: Partition) -> list[Node]:
        if self.download:
            return [Node(self.name, sole_key="files")]
        cohorts = study.study.cohorts if "cohort" in self.by else [""]
        signatures = study.study.signatures if "signature" in self.by else [""]
        nodes = (Node(self.name, cohort, signature) for signature, cohort in product(signatures, cohorts))
        return [node for node in nodes if self.applies(study.at(node))]


def asset(**arguments: Any) -> Callable[[Callable[..., Result]], Asset]:
    """Declare an asset. The arguments are the fields of `Asset`."""
    return lambda compute: Asset(compute=compute, **arguments)


def _is_among(places: Collection[tuple[str, str]], at: Partition) -> bool:
    return (at.cohort, at.signature) in places
