"""The `markers:`, `resampling:` and `validation:` blocks."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, field_validator, model_validator

from splicesig.settings import InputPath, Settings, as_list
from splicesig.study.ready import READY, find_ready


def _as_numbers(given: Any) -> list[Any]:
    if isinstance(given, bool):
        raise ValueError("expected a number, or a list of numbers")
    return [] if given is None else as_list(given)


_RISING = AfterValidator(lambda numbers: sorted(set(numbers)))
Years = Annotated[
    list[Annotated[float, Field(gt=0, le=60)]], Field(max_length=12), BeforeValidator(_as_numbers), _RISING
]
Cuts = dict[str, Annotated[list[float], Field(max_length=12), BeforeValidator(_as_numbers), _RISING]]
"""Clinical variables, each with the values at which it is cut, if any."""


class Markers(Settings):
    """Known markers that a signature should add to."""

    clinical: list[str] = Field(default_factory=list)
    expression: list[str] = Field(default_factory=list)
    copy_number: list[str] = Field(default_factory=list)
    proliferation: InputPath | None = None
    """A gene list in place of the built-in one, for the comparison with published lists."""
    gene_sets: InputPath | None = None
    """A GMT file, a gene list or a folder of lists. The score is tested beside each."""
    published: str | None = None
    """The id of a ready signature, whose paper's markers are added to `expression` and `copy_number`."""

    @property
    def single(self) -> Self:
        """Without the files of genes, which have tests of their own."""
        return self.model_copy(update={"proliferation": None, "gene_sets": None})

    @model_validator(mode="after")
    def _add_published(self) -> Self:
        if self.published is None:
            return self
        ready = find_ready(self.published, {name: each for name, each in READY.items() if each.markers})
        both = {key: list(dict.fromkeys([*getattr(self, key), *genes])) for key, genes in ready.markers.items()}
        return self.model_copy(update=both)


class Resampling(Settings):
    """How often all of discovery is repeated. Unset means the recipe's default; 0 turns it off."""

    permutations: NonNegativeInt | None = None
    repeats: NonNegativeInt | None = None
    leave_one_cohort_out: bool | None = None
    """Unset means with three or more discovery cohorts."""


class Validation(Settings):
    """Optional analyses of survival signatures; each is off until it is named."""

    subgroups: Cuts = Field(default_factory=dict)
    landmarks: Years = Field(default_factory=list)
    neighbour_roc: Years = Field(default_factory=list)
    case_mix: list[str] | None = None
    """The variables to pool over cohorts, beside the share with an event."""

    @field_validator("subgroups", mode="before")
    @classmethod
    def _allow_bare_names(cls, given: Any) -> Any:
        """As in `[chemotherapy, age: 65]`."""
        entries = (entry if isinstance(entry, dict) else {str(entry): None} for entry in as_list(given or []))
        return {name: cuts for entry in entries for name, cuts in entry.items()}

    @field_validator("case_mix", mode="before")
    @classmethod
    def _switch(cls, given: Any) -> Any:
        if given is True:
            return ["age", "sex"]
        return None if given is None or given is False else as_list(given)

    @field_validator("case_mix")
    @classmethod
    def _without_repeats(cls, names: list[str] | None) -> list[str] | None:
        return names and [name for name in dict.fromkeys(names) if name != "event"]

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys([*self.subgroups, *(self.case_mix or ())]))
