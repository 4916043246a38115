"""Putting off a request to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C, `kill` and a closed terminal take effect once the block has ended.

    Handlers are swapped, since a mask would bind this thread alone. Only the main thread may do that.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    # A handler that was installed from C reads as None, and could not be put back.
    handlers = {stop: handler for stop in _STOPS if (handler := signal.getsignal(stop)) is not None}
    try:
        for stop in handlers:
            signal.signal(stop, lambda number, _: received.append(number))
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        for number in received:
            signal.raise_signal(number)
