"""The study file's keys `validation: {subgroups, landmarks}`."""

from typing import Any

from pydantic import Field, field_validator

from splicesig.settings import Settings, as_list
from splicesig.study.validation import Cuts, Years


class ValidationKeys(Settings):
    subgroups: Cuts = Field(default_factory=dict)
    landmarks: Years = Field(default_factory=list)

    @field_validator("subgroups", mode="before")
    @classmethod
    def _allow_bare_names(cls, given: Any) -> Any:
        """Let a variable stand without cuts, as in `[chemotherapy, age: 65]`."""
        entries = (entry if isinstance(entry, dict) else {str(entry): None} for entry in as_list(given or []))
        return {name: cuts for entry in entries for name, cuts in entry.items()}

    def clinical_variables(self) -> list[str]:
        return list(self.subgroups)
