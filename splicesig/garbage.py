"""Python's garbage collector, for processes that are splicesig's own."""

import gc


def collect_seldom() -> None:
    """Collect garbage less often than by default, which searches the libraries' million objects again and again."""
    gc.set_threshold(100_000)


def skip_last_collection() -> None:
    """Spare a process that is about to end the second that Python takes to search all its objects once more."""
    gc.freeze()
