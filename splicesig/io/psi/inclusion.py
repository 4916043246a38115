"""The form in which every reader returns PSI (per cent spliced in)."""

from dataclasses import dataclass, field

import pandas as pd

from splicesig.io.matrix.read import Measured
from splicesig.phrases import counted

COMPUTED = ("transcripts", "junctions")
"""The sources of PSI that splicesig computes itself. The others are the tools in `sources/`."""

MIN_READS = 10


@dataclass(frozen=True)
class Inclusion(Measured):
    """PSI, with what its file says of where it came from and of its events."""

    source: str | None = None
    """The tool or method, each of which has its own level for one event. None where the file does not show it."""
    described: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By event: SpliceSeq's `exons`, `from_exon` and `to_exon`, or vast-tools' `gene` and `coordinates`."""
    min_reads: int | None = None
    """The number of reads under which a value was left missing, where the file counts reads."""


def missing_notes(missing: dict[str, int]) -> list[str]:
    """Return a sentence for each reason why values are missing."""
    return [f"Left {counted(count, 'value')} missing: {reason}." for reason, count in missing.items() if count]
