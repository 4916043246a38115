"""Python's garbage collector, for processes that are splicesig's own."""

import gc


def collect_seldom() -> None:
    """Collect garbage less often than by default, which searches the libraries' million objects again and again."""
    gc.set_threshold(100_000)
