"""The result of an analysis of biology: a summary, tables and perhaps a network."""

from dataclasses import dataclass, field

from splicesig.matrix import Tables


@dataclass(frozen=True, eq=False)
class Exploration:
    summary: str
    """What was tested and found, or why nothing could be, for the report."""
    tables: Tables = field(default_factory=dict)
    graphml: bytes | None = None
