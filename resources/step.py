"""The step that an asset's function is handed, through which it reads its parents' results."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from splicesig.resources.storage.rows import gather
from splicesig.resources.storage.store import Stored


class Named(Protocol):
    @property
    def name(self) -> str: ...


@dataclass(frozen=True)
class Step:
    """One partition being computed. It can read the results of its parents in the asset graph, and no others."""

    cohort: str
    signature: str
    """The partition's signature. It is empty, as `cohort` is, where the asset is not partitioned by it."""
    upstream: Sequence[Stored]
    failures: Sequence[Mapping[str, str | None]]
    """Why any optional parents have no result, as rows of `failures`."""
    recalled: Any
    """What the asset's `recalls` made of the marks of this run and earlier ones."""
    cache: Path
    """A folder for work worth keeping across fingerprints, such as kallisto's."""
    digest: Callable[[Path], str]
    progress: Callable[[int, int], None]
    """A function to call with the work done and its total."""
    say: Callable[[str], object]
    """A function to call with a message for whoever watches the run."""
    readable: Collection[str]
    """The warehouse tables that its deps declare."""

    def each(self, asset: Named) -> list[Stored]:
        return [stored for stored in self.upstream if stored.about["asset"] == asset.name]

    def find(self, asset: Named, cohort: str | None = None, signature: str | None = None) -> Stored | None:
        """Return a parent's result for this partition, or for the one named; None if it failed or does not exist."""
        for stored in self.each(asset):
            same_cohort = stored.about["cohort"] in (None, cohort or self.cohort)
            if same_cohort and stored.about["signature"] in (None, signature or self.signature):
                return stored
        return None

    def read(self, asset: Named, cohort: str | None = None, signature: str | None = None) -> Stored:
        if (stored := self.find(asset, cohort, signature)) is None:
            raise LookupError(f"{asset.name} is not among the deps of this asset")
        return stored

    def table(self, name: str) -> pd.DataFrame:
        """Return a warehouse table with the rows of all parents. One that no dep declares raises LookupError."""
        if name not in self.readable:
            raise LookupError(f"No asset that writes the table {name} is among the deps of this asset")
        return gather(name, self.upstream, self.failures).to_pandas()
