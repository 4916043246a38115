"""The `markers:` and `resampling:` blocks of the study file, and the kinds of value under `validation:`."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, model_validator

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
