"""The record of one publication: the results and failures that a run put in the results folder."""

from dataclasses import dataclass, field

from splicesig.resources.storage.rows import Entry


@dataclass(frozen=True)
class Publication:
    """All that is needed to build a warehouse from the store."""

    fingerprints: list[str]
    failures: list[Entry]
    current: bool = True
    """Whether the results are up to date. False if they were kept after a run failed or the inputs changed."""
    whole: bool = True
    """Whether every partition had a result or had failed, as against a study that has only been run in part."""
    location: str = ""
    """The path of the results folder, set by publishing.

    Views name files by absolute path, so a warehouse that has moved is built again.
    """
    outputs: dict[str, str] = field(default_factory=dict)
    """The hash of each file that it puts in the results folder. Set by publishing."""
