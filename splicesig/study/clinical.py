"""The `clinical:` block of a cohort."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from splicesig.downloads.paths import with_companions
from splicesig.population import level_key
from splicesig.settings import InputPath, Settings, as_list

TimeUnit = Literal["days", "months", "years"]

ENDPOINTS = {
    "OS": "overall survival",
    "PFI": "progression-free interval",
    "PFS": "progression-free survival",
    "DSS": "disease-specific survival",
    "DFI": "disease-free interval",
    "DFS": "disease-free survival",
    "RFS": "recurrence-free survival",
}
"""The presets, and what each is called in words."""

FOUND_UNASKED = ("patient", "tissue", "batch")
"""The variables that are looked for in every clinical table."""


def _as_text(given: Any) -> Any:
    return str(given).lower() if isinstance(given, bool) else given


Value = Annotated[str, BeforeValidator(_as_text)]
"""A cell of the clinical table, which YAML may have read as a number or as true or false."""


class Endpoint(Settings):
    """Where a time to event stands in the clinical table."""

    preset: str | None = None
    """An endpoint such as OS or PFI, whose columns are known for the table's source."""
    time: str | Annotated[list[str], Field(min_length=1)] | None = None
    """A column, or several of which the first with a value counts."""
    start: str | None = None
    """The column with the date on which follow-up began. With it, `time` holds dates."""
    time_unit: TimeUnit | None = None
    event: str | None = None
    event_value: Value | list[Value] | None = None
    check_follow_up: bool = True
    """Whether to refuse what looks like a wrong unit, another endpoint's time, or a time for one outcome only."""

    @property
    def is_given(self) -> bool:
        return any((self.preset, self.time, self.event))

    @property
    def times(self) -> list[str]:
        return as_list(self.time or [])

    @property
    def event_values(self) -> list[str]:
        return as_list(self.event_value or [])

    @property
    def columns_named(self) -> list[str]:
        """Every column that holds a part of the outcome."""
        return list(dict.fromkeys(filter(None, (self.start, *self.times, self.event))))


class Clinical(Endpoint):
    file: InputPath
    sample_file: InputPath | None = None
    """cBioPortal's table of samples, where `file` is its table of patients."""
    sheet: str | None = None
    id: str | None = None
    columns: dict[str, str | None] = Field(default_factory=dict)
    """The table's column for each of our names. None says that this cohort has no such column."""
    competing_event: Value | None = None
    """A value of the event column, or a column of its own."""
    recode: dict[str, dict[Value, Annotated[list[Value], BeforeValidator(as_list)]]] = Field(default_factory=dict)
    """For each variable, its new levels with the values that each stands for."""
    units: dict[str, TimeUnit] = Field(default_factory=dict)
    """The unit of each variable that is to be reported in years."""

    _brings_its_samples = model_validator(mode="before")(with_companions)

    @field_validator("recode")
    @classmethod
    def _lists_each_value_once(cls, recode: dict[str, dict[str, list[str]]]) -> dict[str, dict[str, list[str]]]:
        for name, groups in recode.items():
            listed = Counter(old for olds in groups.values() for old in set(map(level_key, olds)))
            if twice := [old for old, count in listed.items() if count > 1]:
                raise ValueError(f"{name}: '{twice[0]}' is listed under two levels")
        return recode


class ClinicalInMatrix(Clinical):
    """A table that is its cohort's matrix too, so that its rows need no ids."""
