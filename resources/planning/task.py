"""One partition's work, in a form that another process can do. It needs neither Dagster nor the plan."""

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

from splicesig.errors import InputError
from splicesig.hashing import sha256
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.stats.threads import serial_blas


@dataclass(frozen=True)
class Fault:
    """An error in splicesig itself, as text: an exception may not survive the way back from a worker."""

    summary: str
    details: str

    @classmethod
    def of(cls, error: Exception) -> "Fault":
        return cls(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


@dataclass(frozen=True)
class Outcome:
    """What came of a task. An error is returned and not raised, so that it is told from a lost worker."""

    result: Result | InputError | OSError | Fault
    seconds: float


@dataclass(frozen=True)
class Task:
    function: Callable[[Step, Any], Result] | str
    """The asset's function, or its name as `module:attribute`."""
    step: Step
    settings: Any

    def portable(self, name: str) -> "Task":
        """Return the task without what only this process has. A worker finds the function by its name."""
        return Task(name, replace(self.step, digest=sha256, progress=_ignore, say=_ignore), self.settings)

    def run(self) -> Outcome:
        function = resolve_name(self.function) if isinstance(self.function, str) else self.function
        started = time.perf_counter()
        result: Result | InputError | OSError | Fault
        try:
            with serial_blas():  # Else the last digits would depend on which process took the task.
                result = function(self.step, self.settings)
        except InputError as error:
            result = InputError(str(error))
        except OSError as error:
            result = error
        except Exception as error:
            result = Fault.of(error)
        return Outcome(result, time.perf_counter() - started)


def _ignore(*_: object) -> None:
    pass
