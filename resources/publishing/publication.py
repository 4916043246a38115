"""The record of one publication."""

from dataclasses import dataclass, field

from splicesig.resources.storage.rows import Entry


@dataclass(frozen=True)
class Publication:
    """All that is needed to build a warehouse from the store."""

    fingerprints: list[str]
    failures: list[Entry]
    current: bool = True
    """False where these results were kept although a run has failed, or the inputs have changed, since."""
    whole: bool = True
    """Whether every partition had a result or had failed, as against a study that has only been run in part."""
    location: str = ""
    """Views name files by absolute path, so a warehouse that has moved is built again. Set by publishing."""
    outputs: dict[str, str] = field(default_factory=dict)
    """The hash of each file that it puts in the results folder. Set by publishing."""
