"""What the command line draws. Users' text is never read as markup, and never steers the terminal."""

import io
import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from typing import Any, TextIO, cast

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from splicesig.cli.printable import printable
from splicesig.resources.planning.listener import Listener


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text), **options)


class _Screen(io.TextIOBase):
    def write(self, text: str) -> int:
        sys.stdout.write(printable(text))
        return len(text)


def standard_output() -> TextIO:
    """Where CSV and TSV go. A pipe or a file gets the data as it is."""
    return cast(TextIO, _Screen()) if sys.stdout.isatty() else sys.stdout


# In a pipe or a log nothing is wrapped or cut.
out = _Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 100_000)
err = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

LONGEST_UNBROKEN = 20
"""Text longer than this may wrap between its words."""
SECONDS_BETWEEN_LOG_LINES = 30


def cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.6g}" if isinstance(value, float) else printable(str(value))


def show_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """No name or number is split over lines: a table that is too wide for that is shown one row at a time."""
    columns = [printable(column) for column in columns]
    texts = [[cell(value) for value in row] for row in rows]
    if title:
        out.print(f"\n{title}", style="bold")
    by_column = list(zip(columns, *texts, strict=True))
    narrowest = [max(map(_narrowest, column)) for column in by_column]
    if texts and sum(narrowest) + 2 * (len(columns) - 1) > out.width:
        return _show_records(columns, texts)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, least in zip(by_column, narrowest, strict=True):
        table.add_column(Text(column[0]), overflow="fold", no_wrap=least == max(map(cell_len, column)))
    for row in texts:
        table.add_row(*map(Text, row))
    out.print(table)


def _narrowest(text: str) -> int:
    return max([min(cell_len(text), LONGEST_UNBROKEN), *map(cell_len, text.split())])


def _show_records(columns: Sequence[str], rows: list[list[str]]) -> None:
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_column(style="bold", overflow="fold")
    table.add_column(overflow="fold")
    for at, row in enumerate(rows):
        if at:
            table.add_row()
        for pair in zip(columns, row, strict=True):
            table.add_row(*map(Text, pair))
    out.print(table)


def working(on: str) -> AbstractContextManager[object]:
    """A spinner on a terminal. What is printed meanwhile goes to standard error."""
    return err.status(Text(printable(on))) if err.is_terminal else nullcontext()


class _Bars(Listener):
    def __init__(self, progress: Progress) -> None:
        super().__init__(err.print)
        self._progress, self._total, self._done, self._logged = progress, 0, 0, 0.0
        self._all = progress.add_task("Reading the study", total=None)
        self._one = progress.add_task("", visible=False)

    def remaining(self, partitions: int) -> None:
        self._total = max(self._total, partitions)
        self._done = self._total - partitions
        self._progress.update(self._all, total=self._total, completed=self._done)

    def started(self, partition: str) -> None:
        self._progress.update(self._all, description=printable(partition), completed=self._done)
        self._done, self._logged = self._done + 1, time.monotonic()
        self._progress.reset(self._one, visible=False)
        if not err.is_terminal:
            err.print(f"Computing {partition}")

    def advanced(self, done: int, total: int) -> None:
        seconds = self._progress.tasks[self._one].time_remaining
        left = f"about {timedelta(seconds=seconds)} left" if seconds else ""
        self._progress.update(self._one, completed=done, total=total, description=left, visible=True)
        if not err.is_terminal and time.monotonic() - self._logged > SECONDS_BETWEEN_LOG_LINES:
            self._logged = time.monotonic()
            err.print(f"  {done:,} of {total:,} done. {left.capitalize()}")


class _Told(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(record.getMessage())


@contextmanager
def progress_bars() -> Iterator[Listener]:
    """Bars on a terminal; in a log, a line for each partition, and further lines during a long one."""
    columns = (
        TimeElapsedColumn(),
        BarColumn(20),
        MofNCompleteColumn(),
        TextColumn("{task.description}", markup=False),
    )
    log = logging.getLogger("splicesig")
    log.handlers, log.propagate = [_Told()], False
    log.setLevel(logging.INFO)
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        yield _Bars(progress)
