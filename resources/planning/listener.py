"""How a build tells of its progress."""

from collections.abc import Callable


class Listener:
    """Passes on messages and ignores progress; the command line's subclass draws bars."""

    def __init__(self, say: Callable[[str], object] = print) -> None:
        self.told = say

    def remaining(self, partitions: int) -> None:
        """How many partitions are still to be materialized."""

    def started(self, partition: str) -> None:
        """A partition is being computed."""

    def advanced(self, done: int, total: int) -> None:
        """Progress within that partition."""
