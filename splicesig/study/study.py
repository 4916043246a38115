"""The study file's top level."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PrivateAttr,
    field_validator,
    model_validator,
)

from splicesig.errors import suggest
from splicesig.settings import Assay, InputPath, Settings, as_list
from splicesig.study.analyses import Biology, Validation, check_analyses
from splicesig.study.clinical import ENDPOINTS, FOUND_UNASKED
from splicesig.study.cohort import Cohort
from splicesig.study.signature import SignatureSpec
from splicesig.study.validation import Markers, Resampling
from splicesig.study.variable import Variable


def _check_name(name: str) -> str:
    # Names become file names and Dagster partition keys.
    if not re.fullmatch(r"\w(?:[\w .+-]{0,58}[\w+-])?", name) or ".." in name:
        raise ValueError("a name has 1 to 60 letters, digits, spaces and . _ + -, and starts with a letter or digit")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


class Split(Settings):
    """The discovery patients held out for testing: a share of them, or those that a column marks."""

    test: float = Field(default=0.0, ge=0, lt=1)
    column: str | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.test and self.column:
            raise ValueError("give test or column, not both")
        return self


class Study(Settings):
    description: str | None = None
    endpoint: str | None = None
    covariates: list[str] = Field(default_factory=list)
    strata: Annotated[list[str], BeforeValidator(as_list)] = Field(default_factory=list)
    categorical: list[str] = Field(default_factory=list)
    variables: dict[str, Variable] = Field(default_factory=dict)
    horizons: list[Annotated[float, Field(gt=0, le=60)]] = Field([1.0, 3.0, 5.0], min_length=1, max_length=12)
    seed: NonNegativeInt = 0
    annotation: InputPath | None = None

    cohorts: dict[Name, Cohort] = Field(min_length=1)
    split: Split = Split()
    signatures: dict[Name, SignatureSpec] = Field({"main": SignatureSpec()}, min_length=1)

    markers: Markers = Markers()
    resampling: Resampling = Resampling()
    validation: Validation = Validation()
    biology: Biology = Biology()

    schedule: str | None = None
    timezone: str = "UTC"
    watch: bool = True
    settle_seconds: NonNegativeFloat = 30.0
    dask: Literal["local"] | str | None = None

    _collections: dict[str, SignatureSpec] = PrivateAttr(default_factory=dict)

    @field_validator("signatures", mode="before")
    @classmethod
    def _allow_bare_names(cls, given: Any) -> Any:
        return {name: spec or {} for name, spec in given.items()} if isinstance(given, dict) else given

    @field_validator("strata")
    @classmethod
    def _without_cohort(cls, names: list[str]) -> list[str]:
        """Each cohort is a stratum already."""
        return [name for name in names if name != "cohort"]

    @field_validator("horizons")
    @classmethod
    def _order_horizons(cls, horizons: list[float]) -> list[float]:
        return sorted(set(horizons))

    @model_validator(mode="after")
    def _one_signature_an_entry(self) -> Self:
        collections = {name: spec for name, spec in self.signatures.items() if spec.is_collection}
        singles = [spec.with_types(name) for name, spec in self.signatures.items() if name not in collections]
        names = Counter(name for each in (*singles, collections) for name in each)
        if twice := [name for name, count in names.items() if count > 1]:
            raise ValueError(f"signatures: by_event_type makes a signature named '{twice[0]}', which is taken")
        if not singles and not self.discovery:
            raise ValueError(
                "signatures: the lists of a GMT file or folder are ranked against a signature, and there is none. "
                "Add a discovery cohort, or first name one list by itself: its file, or the GMT file with `set: NAME`"
            )
        signatures = {name: spec for each in singles for name, spec in each.items()} or {"main": SignatureSpec()}
        self._collections = collections
        return self.model_copy(update={"signatures": signatures})

    @model_validator(mode="after")
    def _labels_its_own_variables(self) -> Self:
        known = list(dict.fromkeys([*self.covariates, *self.strata, "age", "sex", "stage"]))
        for name in self.variables:
            if name not in known:
                raise ValueError(f"variables: '{name}' is no covariate or stratum. {suggest(name, known)}")
        if self.variables.get("age", Variable()).unit not in (None, "years"):
            raise ValueError("variables: age is always shown in years. A file's own unit goes under clinical: units")
        return self

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for key in ("cohorts", "signatures", "covariates", "strata"):
            # Two names that differ in case alone are one file on Windows and macOS.
            counts = Counter(name.casefold() for name in getattr(self, key))
            if twice := [name for name, count in counts.items() if count > 1]:
                raise ValueError(f"{key}: '{twice[0]}' is given twice (letter case does not tell names apart)")
        for name, cohort in self.cohorts.items():
            if cohort.sequenced and self.annotation is None:
                raise ValueError(f"cohorts.{name}: junctions, transcripts and reads need the study's annotation")
            optional = (*FOUND_UNASKED, *self.strata, *self.covariates)
            if unnamed := [key for key, own in cohort.clinical.columns.items() if own is None and key not in optional]:
                raise ValueError(f"cohorts.{name}.clinical.columns: name the column for {unnamed[0]}")
        if self.markers.gene_sets and not self.has_survival:
            raise ValueError(
                "markers.gene_sets: sets are tested beside signatures of survival, and this study has none"
            )
        if predicted := [name for name in self.strata if name in self.labels]:
            raise ValueError(f"strata: {predicted[0]} is what a classifier predicts, so it cannot be a stratum too")
        for name, spec in self.collections.items():
            if spec.label and not any(spec.ranks(each) for each in self.signatures.values()):
                raise ValueError(
                    f"signatures.{name}: its lists are ranked against a signature with the same label and positive, "
                    "and there is none. First name one list by itself, with `set: NAME`, or a classifier"
                )
            self._check_cohorts(f"signatures.{name}.selected_on", spec.selected_on)
            able = self.discovery if spec.weights == "training" else self.cohorts
            if not any(self.cohorts[cohort].has("expression") for cohort in able):
                kind = "discovery cohort" if spec.weights == "training" else "cohort"
                raise ValueError(f"signatures.{name}: its gene lists need a {kind} with expression")
        for name, spec in self.signatures.items():
            if spec.recalibrate:
                self._check_cohorts(f"signatures.{name}.recalibrate", [spec.recalibrate.cohort])
            if spec.by_event_type and self.assay_of(name) != "psi":
                raise ValueError(f"signatures.{name}: by_event_type needs PSI in every discovery cohort")
            if (spec.genes or spec.published) and not any(c.has(self.assay_of(name)) for c in self.cohorts.values()):
                advice = f", which {spec.published} needs" if spec.published else ". For events, set `assay: psi`"
                raise ValueError(f"signatures.{name}: no cohort has {self.assay_of(name)}{advice}")
            if spec.network and {self.cohorts[each].has("expression") for each in self.discovery} != {True}:
                raise ValueError(
                    f"signatures.{name}: regulators need a cohort with role: discovery, and expression in each such "
                    "cohort, for their targets' medians"
                )
            self._check_cohorts(f"signatures.{name}.selected_on", spec.selected_on)
            self._check_cohorts(f"signatures.{name}.filter.measured_in", spec.measured_in)
            if spec.imported:
                continue
            if not self.discovery:
                raise ValueError(f"signatures.{name}: a recipe needs a cohort with role: discovery")
            assay = self.assay_of(name)
            for cohort_name in (*self.discovery, *spec.measured_in):
                if not self.cohorts[cohort_name].has(assay):
                    raise ValueError(f"signatures.{name}: uses {assay}, which cohort '{cohort_name}' lacks")
        for name, spec in self.signatures.items():
            if spec.show_quantile and self.assay_of(name) != "expression":
                raise ValueError(f"signatures.{name}.show_quantile: is for expression, and this classifier reads PSI")
        check_analyses(self)
        return self

    def _check_cohorts(self, place: str, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.cohorts:
                raise ValueError(f"{place}: there is no cohort '{name}'. {suggest(name, self.cohorts)}")

    @property
    def collections(self) -> dict[str, SignatureSpec]:
        """The study file's signatures that name a GMT file or a folder. They are not among `signatures`."""
        return self._collections

    @property
    def discovery(self) -> list[str]:
        """The cohorts that are pooled for training."""
        return sorted(name for name, cohort in self.cohorts.items() if cohort.role == "discovery")

    @property
    def external(self) -> list[str]:
        """The cohorts that are only ever scored."""
        return [name for name, cohort in self.cohorts.items() if cohort.role != "discovery"]

    @property
    def primary(self) -> str:
        return next(iter(self.signatures))

    @property
    def has_survival(self) -> bool:
        return any(spec.label is None for spec in self.signatures.values())

    @property
    def labels(self) -> list[str]:
        """The clinical columns that classifiers predict."""
        return list(dict.fromkeys(spec.label for spec in self.signatures.values() if spec.label))

    def assay_of(self, signature: str) -> Assay:
        if assay := self.signatures[signature].assay:
            return assay
        if self.signatures[signature].genes or self.signatures[signature].network:
            return "expression"
        has_psi = [self.cohorts[name].has("psi") for name in self.discovery or self.cohorts]
        return "psi" if (all if self.discovery else any)(has_psi) else "expression"

    def endpoint_of(self, cohort: str) -> str:
        entry = self.cohorts[cohort]
        return entry.endpoint or self.endpoint or ENDPOINTS.get(str(entry.clinical.preset).upper(), "survival")
