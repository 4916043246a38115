"""The study file's key `validation: {case_mix}`."""

from typing import Any

from pydantic import field_validator

from splicesig.settings import Settings, as_list


class ValidationKeys(Settings):
    case_mix: list[str] | None = None
    """The variables to pool over cohorts, beside the share with an event."""

    @field_validator("case_mix", mode="before")
    @classmethod
    def _allow_true_and_false(cls, given: Any) -> Any:
        if given is True:
            return ["age", "sex"]
        return None if given is None or given is False else as_list(given)

    @field_validator("case_mix")
    @classmethod
    def _without_repeats(cls, names: list[str] | None) -> list[str] | None:
        return None if names is None else [name for name in dict.fromkeys(names) if name != "event"]

    def clinical_variables(self) -> list[str]:
        return self.case_mix or []
