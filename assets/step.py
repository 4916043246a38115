"""What an asset's function is handed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from splicesig.assets.declare import Asset, Partition
from splicesig.resources.rows import gather
from splicesig.resources.store import Stored


@dataclass(frozen=True, kw_only=True)
class Step(Partition):
    """One partition being computed. It can read the results that its asset declared, and no others."""

    upstream: Sequence[Stored]
    failures: Sequence[Mapping[str, str | None]]
    """The causes of whatever optional needs are missing, as rows of `failures`."""
    recalled: Sequence[Mapping[str, str]]
    """For an asset that `recalls`: the marks of results that it does not read."""
    cache: Path
    """A folder for work worth keeping across fingerprints, such as kallisto's."""
    digest: Callable[[Path], str]
    progress: Callable[[int, int], None]
    """Call with the work done and its total."""

    def each(self, asset: Asset) -> list[Stored]:
        return [stored for stored in self.upstream if stored.about["asset"] == asset.name]

    def find(self, asset: Asset, cohort: str | None = None, signature: str | None = None) -> Stored | None:
        """The result for this partition, or for the one named; None if it failed or does not apply."""
        for stored in self.each(asset):
            same_cohort = stored.about["cohort"] in (None, cohort or self.cohort)
            if same_cohort and stored.about["signature"] in (None, signature or self.signature):
                return stored
        return None

    def read(self, asset: Asset, cohort: str | None = None, signature: str | None = None) -> Stored:
        if (stored := self.find(asset, cohort, signature)) is None:
            raise LookupError(f"{asset.name} is not among the needs of this asset")
        return stored

    def table(self, name: str) -> pd.DataFrame:
        """A warehouse table, with the rows of all needed results."""
        return gather(name, self.upstream, self.failures).to_pandas()
