"""What happened to each patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from splicesig.errors import InputError


@dataclass(frozen=True, eq=False)
class Survival:
    """Right-censored follow-up. `time` is in years in a study; `event` is True where it was observed."""

    time: np.ndarray
    event: np.ndarray
    competing: np.ndarray | None = None
    """True where a competing event ended follow-up. Discovery treats it as censoring; validation does not."""

    def __post_init__(self) -> None:
        time, event = np.asarray(self.time, dtype=np.float64), np.asarray(self.event)
        if time.ndim != 1 or time.shape != event.shape:
            raise InputError("Times and events must be one per patient.")
        if not (np.isfinite(time) & (time >= 0)).all():
            raise InputError("Times must be finite and not negative.")
        if event.dtype != bool and not np.isin(event, (0, 1)).all():
            raise InputError("Events must be 0 or 1.")
        object.__setattr__(self, "time", time)
        object.__setattr__(self, "event", event.astype(bool))

    def __len__(self) -> int:
        return len(self.time)

    @property
    def events(self) -> int:
        return int(self.event.sum())

    @property
    def classes(self) -> np.ndarray:
        """What folds are stratified on."""
        return self.event

    @property
    def has_competing(self) -> bool:
        return self.competing is not None and bool(self.competing.any())

    @property
    def ended(self) -> np.ndarray:
        """True where either kind of event ended follow-up, so that the patient was not censored."""
        return self.event if self.competing is None else self.event | self.competing

    def cause_specific(self) -> "Survival":
        """The same follow-up with competing events counted as censoring."""
        return Survival(self.time, self.event)

    def take(self, patients: np.ndarray) -> "Survival":
        competing = None if self.competing is None else self.competing[patients]
        return Survival(self.time[patients], self.event[patients], competing)

    def structured(self) -> np.ndarray:
        """As scikit-survival takes it."""
        return np.rec.fromarrays([self.event, self.time], formats="?,f8", names=["event", "time"]).view(np.ndarray)


@dataclass(frozen=True, eq=False)
class Labels:
    """A binary outcome: True for the positive class."""

    positive: np.ndarray

    def __len__(self) -> int:
        return len(self.positive)

    @property
    def events(self) -> int:
        return int(self.positive.sum())

    @property
    def classes(self) -> np.ndarray:
        """What folds are stratified on."""
        return self.positive

    def take(self, samples: np.ndarray) -> "Labels":
        return Labels(self.positive[samples])


Outcome = Survival | Labels


@overload
def concatenate(parts: Sequence[Survival]) -> Survival: ...
@overload
def concatenate(parts: Sequence[Outcome]) -> Outcome: ...
def concatenate(parts: Sequence[Outcome]) -> Outcome:
    """Of one kind."""
    if not (timed := [part for part in parts if isinstance(part, Survival)]):
        return Labels(np.concatenate([part.classes for part in parts]))
    competing = np.concatenate([part.event & False if part.competing is None else part.competing for part in timed])
    time, event = np.concatenate([part.time for part in timed]), np.concatenate([part.event for part in timed])
    return Survival(time, event, competing if competing.any() else None)
