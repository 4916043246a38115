"""Requests to stop: Ctrl-C, `kill` and a closed terminal."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Stopped(BaseException):
    """Unwinds the stack before a signal ends the process."""


def uninterrupted() -> AbstractContextManager[None]:
    """Put off a request to stop until the block has ended."""
    # A handler that was installed from C reads as None, and could not be put back.
    return _deferring([stop for stop in _STOPS if signal.getsignal(stop) is not None], lambda: None)


def unwinding() -> AbstractContextManager[None]:
    """Let the block clean up, as it does after Ctrl-C, before a signal that would end the process at once does so."""

    def unwind() -> None:
        raise _Stopped

    return _deferring([stop for stop in _STOPS if signal.getsignal(stop) == signal.SIG_DFL], unwind)


@contextmanager
def _deferring(stops: Iterable[int], meanwhile: Callable[[], None]) -> Iterator[None]:
    """Handlers are swapped, since a mask would bind this thread alone. Only the main thread may do that."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []

    def receive(number: int, _: object) -> None:
        received.append(number)
        meanwhile()

    handlers = {stop: signal.getsignal(stop) for stop in stops}
    try:
        for stop in handlers:
            signal.signal(stop, receive)
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        for number in received:
            signal.raise_signal(number)
