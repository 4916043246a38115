"""The settings that the analyses under `biology:` share, and the choice of what each runs on."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from splicesig.errors import suggest
from splicesig.settings import Assay, InputPath, Settings, as_list

if TYPE_CHECKING:
    from splicesig.study.study import Study


Names = Annotated[list[str], BeforeValidator(as_list)]
Threshold = Annotated[float, Field(gt=0, le=1)]


class AnalysisSettings(Settings):
    shorthand: ClassVar[str]
    """The setting that a bare value stands for, as in `gsea: hallmark.gmt`."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        return given if isinstance(given, dict | AnalysisSettings) else {cls.shorthand: given}


class OfEvents(AnalysisSettings):
    """An analysis of one cohort's splicing events."""

    cohorts: Names = Field(default_factory=list)
    min_present: Threshold = 0.7
    min_sd: NonNegativeFloat = 0.05
    min_mean: float = Field(0, ge=0, lt=1)


class OfGeneSets(AnalysisSettings):
    shorthand = "gene_sets"

    gene_sets: Annotated[list[InputPath], BeforeValidator(as_list)] = Field(min_length=1)
    signatures: Names = Field(default_factory=list)
    min_size: PositiveInt
    max_size: PositiveInt = 500

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.min_size > self.max_size:
            raise ValueError("min_size exceeds max_size")
        return self


def chosen_cohorts(study: "Study", settings: OfEvents | None, assays: Sequence[Assay]) -> list[str]:
    """Return the cohorts that are named, or else those of discovery that have the assays, since outcomes are read."""
    if settings is None:
        return []
    default = study.discovery or study.cohorts
    return settings.cohorts or [name for name in default if all(map(study.cohorts[name].has, assays))]


def require_cohorts(study: "Study", key: str, cohorts: Sequence[str], assays: Sequence[Assay], which: str = "") -> None:
    """Refuse an analysis that has no cohort, or one that lacks an assay. `which` describes those that would serve."""
    needs = " and ".join(assays)
    require_known(f"biology.{key}.cohorts", "cohort", cohorts, study.cohorts)
    if not cohorts:
        raise ValueError(f"biology.{key}: needs a {which or 'discovery cohort, or one under `cohorts`,'} with {needs}")
    for name in cohorts:
        if not all(map(study.cohorts[name].has, assays)):
            raise ValueError(f"biology.{key}: needs {needs}, which cohort '{name}' does not have")


def require_known(place: str, kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{place}: there is no {kind} '{name}'. {suggest(name, known)}")
