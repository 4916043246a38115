"""One entry under `signatures:`."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from splicesig.settings import Assay, FittedOn, InputPath, Settings, Values, as_list
from splicesig.study.event_types import SPELLINGS, EventTypes
from splicesig.study.ready import FILES, find_ready
from splicesig.study.validation import Resampling

STAGE_KEYS = ("filter", "transform", "screen", "select", "fit", "cutoff")


def is_gmt(path: Path) -> bool:
    return ".gmt" in (suffix.lower() for suffix in path.suffixes[-2:])


class Recalibrate(Settings):
    """The cohort on which a signature file's risks are updated."""

    cohort: str
    slope: bool = False


class SignatureSpec(Settings):
    """A recipe to run, or a signature to import. A recipe checks the settings of its own stages."""

    recipe: str = "default"
    assay: Assay | None = None
    label: str | None = None
    positive: Values | None = None

    filter: dict[str, Any] = Field(default_factory=dict)
    transform: dict[str, Any] = Field(default_factory=dict)
    screen: dict[str, Any] = Field(default_factory=dict)
    select: dict[str, Any] = Field(default_factory=dict)
    fit: dict[str, Any] = Field(default_factory=dict)
    cutoff: dict[str, Any] = Field(default_factory=dict)

    by_event_type: EventTypes = Field(default_factory=list)
    """Each of these gets a signature of its own, beside this one."""

    published: str | None = None
    """The id of a ready signature, which fills in `genes` or `coefficients`."""

    show_sizes: bool | list[PositiveInt] = False
    """Numbers of a classifier's features at which held-out samples are also measured. They choose nothing."""
    show_quantile: bool = False
    """Whether a classifier's principal components are also taken after quantile normalization."""

    genes: InputPath | None = None
    set: str | None = None
    weights: Literal["signs", "training"] | None = None
    protective: bool = False
    """Whether a high score of the list means a better outcome, or with a label the negative class."""
    coefficients: InputPath | None = None
    fitted_on: FittedOn | None = None
    network: InputPath | None = None
    """With it, the coefficients weigh the activity of regulators."""
    file: InputPath | None = None
    recalibrate: Recalibrate | None = None
    selected_on: list[str] = Field(default_factory=list)
    resampling: Resampling = Resampling()

    @model_validator(mode="before")
    @classmethod
    def _expand_published(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "published" not in given:
            return given
        ready = find_ready(name := given["published"])
        own = {key: FILES / v if key in ("genes", "coefficients") else v for key, v in ready.settings.items()}
        if stray := [
            key for key in ("genes", "coefficients", "file", "assay") if given.get(key) not in (None, own.get(key))
        ]:
            raise ValueError(f"{name} brings its own features and assay, so remove {', '.join(stray)}")
        if ready.needs_network and not given.get("network"):
            raise ValueError(f"{name} needs `network: FILE`, with each regulator's targets. {ready.caveat}")
        return own | given

    @field_validator("cutoff", mode="before")
    @classmethod
    def _expand_cutoff(cls, given: Any) -> Any:
        """`cutoff: median` and `cutoff: -3.14` are short for a method and its setting."""
        if isinstance(given, int | float):
            return {"method": "fixed", "value": given}
        return {"method": given} if isinstance(given, str) else given

    @field_validator("recalibrate", mode="before")
    @classmethod
    def _expand_cohort(cls, given: Any) -> Any:
        return {"cohort": given} if isinstance(given, str | int) else given

    @field_validator("by_event_type", mode="before")
    @classmethod
    def _expand_types(cls, given: Any) -> Any:
        return list(SPELLINGS) * given if isinstance(given, bool) else given

    @field_validator("genes", mode="before")
    @classmethod
    def _refuse_names(cls, given: Any) -> Any:
        if isinstance(given, list):
            raise ValueError("name one file or folder. For a few genes, write them in a file, one to a line")
        return given

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.label is None) != (self.positive is None):
            raise ValueError("label and positive go together")
        if not self.label and (stray := [key for key in ("show_sizes", "show_quantile") if getattr(self, key)]):
            raise ValueError(f"{stray[0]} is for a classifier, which has `label` and `positive`")
        if self.recalibrate and not self.file:
            raise ValueError("recalibrate acts on a signature file. Run the study, then name its file under `file`")
        if self.set and not (self.genes or self.coefficients):
            raise ValueError("set goes with genes or coefficients, and neither is given")
        if not self.genes and (stray := [key for key in ("weights", "protective") if getattr(self, key)]):
            raise ValueError(f"{stray[0]} goes with genes, which is not given")
        if self.protective and self.weights == "training":
            raise ValueError("`weights: training` learns each gene's direction, so remove protective")
        if self.genes and self.label and self.weights == "training" and not self.is_collection:
            raise ValueError("to fit one list to a label, use `recipe: known-genes` with `select: {file: FILE}`")
        if self.fitted_on and not self.coefficients:
            raise ValueError("fitted_on goes with coefficients, which is not given")
        if self.network and self.fitted_on == "linear":
            raise ValueError("regulators' activities are sums of logarithms, so fitted_on is log2 or z")
        if self.network and not self.coefficients:
            raise ValueError("network goes with coefficients. For the recipe regulon, it goes under transform")
        if self.genes and self.set and self.genes.is_dir():
            raise ValueError("set names one list of a file, and genes is a folder")
        if self.by_event_type and "event_types" in self.filter:
            raise ValueError("give by_event_type or the filter's event_types, not both")
        of_recipes = {"recipe", "by_event_type", "show_sizes", *STAGE_KEYS}
        if self.file:
            unused, kind = {"coefficients", "genes", *of_recipes}, "a signature file is applied unchanged"
        elif self.coefficients:
            unused, kind = {"label", "genes", *of_recipes} - {"cutoff"}, "coefficients are applied as given"
        elif self.is_collection:
            unused, kind = {"assay", "resampling", *of_recipes}, "the lists of a GMT or folder are only ranked"
        elif self.genes:
            tuned = {"filter", "cutoff"} if self.weights == "training" else {"cutoff"}
            unused, kind = of_recipes - tuned, "a list of genes is scored as `weights` says"
            if self.label and self.cutoff and "value" not in self.cutoff:
                raise ValueError("with a label, the cutoff of a list is a number")
        else:
            return self
        if given := sorted(unused & self.model_fields_set):
            raise ValueError(f"{kind}, so remove {', '.join(given)}")
        return self

    @property
    def is_collection(self) -> bool:
        """Whether it stands for many published lists, and not for one signature."""
        return self.genes is not None and self.set is None and (is_gmt(self.genes) or self.genes.is_dir())

    @property
    def imported(self) -> bool:
        """Whether both its features and their weights come from elsewhere."""
        return bool(self.coefficients or self.file or (self.genes and self.weights != "training"))

    def ranks(self, other: "SignatureSpec") -> bool:
        """Whether it stands in the other signature's ranking. Lists without a label stand in every ranking."""
        if self.is_collection and not self.label:
            return True
        return (self.label, set(self.positive or ())) == (other.label, set(other.positive or ()))

    @property
    def recipe_name(self) -> str:
        return "gene-list" if self.genes else self.recipe

    @property
    def overrides(self) -> dict[str, dict[str, Any]]:
        listed = {"select": {"file": self.genes, "set": self.set}} if self.genes else {}
        return {stage: getattr(self, stage) for stage in STAGE_KEYS if getattr(self, stage)} | listed

    def with_types(self, name: str) -> dict[str, "SignatureSpec"]:
        """Itself, and one for each of `by_event_type`, by name."""
        filters = {f"{name}-{kind}": self.filter | {"event_types": [kind]} for kind in self.by_event_type}
        return {name: self} | {key: self.model_copy(update={"filter": own}) for key, own in filters.items()}

    @property
    def measured_in(self) -> list[str]:
        """The cohorts whose feature names the filter reads."""
        return list(map(str, as_list(self.filter.get("measured_in") or [])))
