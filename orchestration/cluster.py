"""Where partitions, resampling and kallisto run: on this machine's cores, or on a Dask cluster."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from logging import CRITICAL
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import joblib

from splicesig.errors import InputError
from splicesig.workers.pool import Helper, Helpers, LocalHelpers

WAIT_SECONDS = 600
"""For a cluster's first worker, which a batch system may keep in its queue."""


@dataclass(frozen=True)
class ClusterHelpers:
    """The workers of a Dask cluster. They take whole partitions only if they see the study and its results."""

    client: Any
    needed: list[Path]

    def prepare(self, name: str) -> Sequence[Helper]:
        self.client.wait_for_workers(1, timeout=WAIT_SECONDS)
        if not all(self.client.run(_is_prepared, name, self.needed).values()):
            return []
        return [self._call] * sum(self.client.nthreads().values())

    def _call(self, work: Callable[[], Any]) -> Any:
        return self.client.submit(work, pure=False).result()


def _is_prepared(name: str, needed: list[Path]) -> bool:
    resolve_name(name)()
    return all(map(Path.exists, needed))


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def workers(dask: str | None, needed: list[Path]) -> Iterator[Helpers]:
    """`dask` is `local`, a scheduler's address, or None for this machine's cores.

    Partitions read the `needed` paths.
    """
    if dask is None:
        yield LocalHelpers()
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("dask: needs the Dask extra. In the checkout, run: pip install '.[dask]'") from None
    try:
        if dask == "local":
            # Ctrl-C is this process's to handle. Dask would report each task that it cancels as lost data.
            client = Client(threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=CRITICAL)
            client.run(_ignore_interrupts)
        else:
            client = Client(dask, timeout=20)
    except (OSError, ValueError) as error:
        raise InputError(f"dask: no scheduler answers at '{dask}' ({error}).") from None
    with client, joblib.parallel_config(backend="dask", wait_for_workers_timeout=WAIT_SECONDS):
        yield ClusterHelpers(client, needed)
