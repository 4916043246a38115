"""How an asset is declared. The planner and the Dagster definitions are both made from these declarations."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from splicesig.resources.result import Result
from splicesig.settings import Assay
from splicesig.study.cohort import Cohort
from splicesig.study.signature import SignatureSpec
from splicesig.study.study import Study

if TYPE_CHECKING:
    from splicesig.assets.step import Step

By = Literal["study", "cohort", "signature", "signature and cohort"]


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


@dataclass(frozen=True)
class IfPresent:
    """Among an asset's settings: a file that counts if it exists, and is watched for if it does not."""

    path: Path


def _always(at: Partition) -> bool:
    return True


@dataclass(frozen=True)
class Need:
    """Results that an asset reads: by default the same partition, or all along a dimension that it lacks.

    Partitions to which the needed asset does not apply are passed over.
    """

    asset: "Asset"
    cohorts: Callable[[Partition], Iterable[str]] | None = None
    signatures: Callable[[Partition], Iterable[str]] | None = None
    when: Callable[[Partition], bool] = _always
    optional: bool = False
    """Whether to go on without a result that failed."""


@dataclass(frozen=True, eq=False)
class Asset:
    compute: Callable[["Step"], Result] = field(repr=False)
    name: str
    description: str
    by: By
    group: str
    tables: tuple[str, ...]
    needs: tuple[Need, ...]
    settings: Callable[[Partition], object]
    applies: Callable[[Partition], bool]
    checks: Mapping[str, str]
    recalls: bool


ASSETS: dict[str, Asset] = {}
"""In the order of declaration, so each comes after those it needs."""


def asset(
    *,
    by: By,
    group: str,
    tables: Sequence[str] = (),
    needs: Sequence[Asset | Need] = (),
    settings: Callable[[Partition], object] = lambda at: None,
    applies: Callable[[Partition], bool] = _always,
    checks: Mapping[str, str] | None = None,
    recalls: bool = False,
) -> Callable[[Callable[["Step"], Result]], Asset]:
    """Declare an asset, named and described by its function.

    `tables` are the warehouse tables that the UI lists for it, its main one first. `settings` must return
    all that the function reads from the study: it enters the fingerprint, with each path standing for that
    file's content. `checks` describes each asset check by name. An asset that `recalls` is also handed the marks
    that earlier runs' results left.
    """

    def declare(compute: Callable[["Step"], Result]) -> Asset:
        name, description = compute.__name__, inspect.getdoc(compute) or ""
        wanted = tuple(map(_as_need, needs))
        ASSETS[name] = Asset(
            compute, name, description, by, group, tuple(tables), wanted, settings, applies, checks or {}, recalls
        )
        return ASSETS[name]

    return declare


def _as_need(need: Asset | Need) -> Need:
    return need if isinstance(need, Need) else Need(need)


def of_discovery(need: Asset | Need) -> Need:
    """The discovery cohorts' partitions, so that validation cohorts do not matter."""
    return replace(_as_need(need), cohorts=lambda at: at.study.discovery)


def optional(need: Asset | Need) -> Need:
    """For summaries, which go on when a cohort or signature fails."""
    return replace(_as_need(need), optional=True)
