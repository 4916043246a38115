"""The base listener of a run, which prints messages and ignores progress."""

from collections.abc import Callable


class Listener:
    """A listener that passes on messages and ignores progress; the command line's subclass draws bars."""

    def __init__(self, say: Callable[[str], object] = print) -> None:
        self.told = say

    def remaining(self, partitions: int) -> None:
        """Report how many partitions are still to be materialized."""

    def started(self, partition: str) -> None:
        """Report that a partition is being computed."""

    def advanced(self, done: int, total: int) -> None:
        """Report the progress within the partition that is being computed."""
