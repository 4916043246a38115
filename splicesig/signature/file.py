"""The signature file: everything needed to score a patient, and nothing about any patient."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from splicesig.errors import InputError, some
from splicesig.settings import Assay, Scale, Settings, Values, explain
from splicesig.signature.classifier import Classifier
from splicesig.signature.risk import Baseline, Combined, Recalibration, Sketch
from splicesig.signature.transforms import AnyTransform, Unlogged

FORMAT = "splicesig-signature"
VERSION = 3
MAX_CHARACTERS = 256 << 20
MIN_COVERAGE = 0.8


class Term(Settings):
    """Adds `coefficient * (value - center) / scale` to the score."""

    feature: str
    coefficient: float
    center: float = 0.0
    scale: PositiveFloat = 1.0
    mean: float | None = None
    """The training mean, which stands in for a missing value."""
    sd: PositiveFloat | None = None
    """The training SD, by which a value is judged to be out of range."""
    loadings: tuple[float, ...] | None = None
    """Its correlations with the factors through which measured features stand in for missing ones."""


class Linear(Settings):
    """A score that is the sum of its terms."""

    kind: Literal["linear"] = "linear"
    scaling: Literal["training", "cohort", "none"] = "training"
    """How features were standardized for fitting: over all training patients, within each cohort, or not."""
    limit: PositiveFloat | None = None
    """`(value - center) / scale` counts as no more than this, either way."""
    averaged: bool = False
    """Whether the sum is divided by the share of the weight that was measured."""
    min_coverage: float = Field(default=MIN_COVERAGE, gt=0, le=1)
    """The share of the absolute weight that a sample needs for a score, unless the loadings vouch for less."""
    terms: list[Term] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_distinct_terms(self) -> Self:
        if twice := [name for name, count in Counter(self.features).items() if count > 1]:
            raise ValueError(f"listed more than once: {some(twice)}")
        if not any(term.coefficient for term in self.terms):
            raise ValueError("every coefficient is 0")
        return self

    @model_validator(mode="after")
    def _loadings_agree(self) -> Self:
        if len({None if term.loadings is None else len(term.loadings) for term in self.terms}) > 1:
            raise ValueError("every term needs as many loadings as the others")
        if any(sum(loading**2 for loading in term.loadings or ()) >= 1 for term in self.terms):
            raise ValueError("the squares of a term's loadings must add up to less than 1")
        return self

    @property
    def has_loadings(self) -> bool:
        return self.terms[0].loadings is not None

    @property
    def features(self) -> list[str]:
        return [term.feature for term in self.terms]


class Reference(Settings):
    """The samples whose centre and scale the terms have, in place of the training patients'."""

    name: str
    samples: PositiveInt
    lacks: list[str] = Field(default_factory=list)
    """The features that they give no scale for, which count as missing in everyone."""


class Size(Settings):
    patients: PositiveInt
    events: PositiveInt


Model = Annotated[Linear | Classifier, Field(discriminator="kind")]
Transform = AnyTransform


class Signature(Settings):
    """A locked signature. A higher score always means worse, or for a classifier more probably `positive`."""

    format: Literal["splicesig-signature"] = "splicesig-signature"
    version: Literal[3] = 3
    name: str = "signature"
    recipe: str
    assay: Assay
    expression_scale: Scale | None = None
    """How the training files held expression, if all alike. The model reads it on a log scale."""
    psi_source: str | None = None
    """The tool or method that gave the training PSI, if all cohorts show the same. Others differ in level."""
    genes_measured: int | None = None
    """In the smallest training file. Read counts of far fewer genes give another depth."""
    endpoint: str | None = None
    label: str | None = None
    positive: Values | None = None
    note: str | None = None
    transform: Transform | None = None
    model: Model | None = None
    """None for "no signature"."""
    cutoff: float | None = None
    quartiles: tuple[float, float, float] | None = None
    percentiles: dict[int, float] = Field(default_factory=dict)
    """The training scores at some percentiles."""
    usual_level: tuple[float, float] | None = None
    """The bounds of a sample's mean z-score over the features. Another unit or logarithm moves them all one way."""
    baseline: list[Baseline] = Field(default_factory=list)
    curve: list[Baseline] = Field(default_factory=list)
    """The baseline at more times, for a survival curve."""
    combined: Combined | None = None
    reference: Reference | None = None
    recalibration: Recalibration | None = None
    origin: str | None = None
    """The `identity` of the signature that this one is, with another reference or calibration."""
    training: Size | None = None
    trained_on: list[str] = Field(default_factory=list)
    selected_on: list[str] = Field(default_factory=list)
    sketches: list[Sketch] = Field(default_factory=list)
    """Digests of the training cohorts' public accessions, by which they are recognised under other names."""
    seed: int | None = None
    settings: dict[str, dict[str, Any]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _transform_gives_the_features(self) -> Self:
        derived = None if self.transform is None else self.transform.features
        if derived is not None and (absent := sorted(set(self.features) - set(derived))):
            raise ValueError(f"the transform does not give {some(absent)}")
        return self

    @model_validator(mode="after")
    def _cutoff_suits_a_classifier(self) -> Self:
        if isinstance(self.model, Classifier) and self.cutoff is not None and not 0 <= self.cutoff <= 1:
            raise ValueError(f"cutoff: a classifier's is a probability from 0 to 1, not {self.cutoff:g}")
        return self

    @model_validator(mode="after")
    def _percentiles_rise(self) -> Self:
        if any(list(each) != sorted(each) for each in (self.percentiles.keys(), self.percentiles.values())):
            raise ValueError("percentiles: they and their scores must rise")
        return self

    @property
    def is_scale_free(self) -> bool:
        """Whether it reads only what holds within a sample, as the order of two genes does."""
        return not isinstance(self.transform, Unlogged | None) and not self.transform.scales_by_cohort

    @property
    def positive_class(self) -> str:
        return " or ".join(self.positive or ())

    @property
    def status(self) -> Literal["ok", "empty"]:
        return "empty" if self.model is None else "ok"

    @property
    def features(self) -> list[str]:
        return [] if self.model is None else self.model.features

    @property
    def inputs(self) -> list[str]:
        """The measured features that scoring reads."""
        return self.features if self.transform is None else self.transform.inputs()

    @property
    def scales_by_cohort(self) -> bool:
        """Whether a cohort may be standardized by itself: only where the training scale is known."""
        if not isinstance(self.model, Linear):
            return False
        terms = self.model.terms
        if self.model.scaling == "none" and (any(t.mean is None for t in terms) or not any(t.sd for t in terms)):
            return False
        return self.transform is None or self.transform.scales_by_cohort


def identity(signature: Signature) -> str:
    """A digest that two signatures share where they rank patients alike, whatever their names and cut-offs."""
    if signature.origin:
        return signature.origin
    model: Any = signature.model and signature.model.model_dump(mode="json", exclude={"inputs": {"__all__": {"sd"}}})
    if isinstance(signature.model, Linear):
        weights = {term.feature: term.coefficient / term.scale for term in signature.model.terms}
        model = {name: f"{weight / max(map(abs, weights.values())):.6f}" for name, weight in weights.items()}
    content = [signature.assay, signature.inputs if signature.transform else None, model]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def to_json(signature: Signature) -> str:
    """ASCII text that reads back to the same numbers, and is the same for the same signature."""
    return json.dumps(signature.model_dump(mode="json"), indent=1, allow_nan=False) + "\n"


def _from_version_1(content: dict[str, Any]) -> Signature:
    """Version 1 calls the sketches `fingerprints`. It has no `sd`, but standardizes by it."""
    renamed = {"sketches" if key == "fingerprints" else key: value for key, value in content.items()}
    signature = Signature.model_validate(renamed | {"version": VERSION})
    if not isinstance(model := signature.model, Linear) or model.scaling != "training":
        return signature
    terms = [term.model_copy(update={"sd": None if term.mean is None else term.scale}) for term in model.terms]
    return signature.model_copy(update={"model": model.model_copy(update={"terms": terms})})


def read_signature(path: Path) -> Signature:
    """The signature in a file of this format version or an earlier one. Any other file raises `InputError`."""
    from splicesig.io.formats.text import open_text

    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path}: is over the limit of {MAX_CHARACTERS >> 20} MB for a signature file.")
    advice = "A run writes signature files to results/signatures; a table goes under `coefficients`."
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not JSON ({error}). {advice}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{path}: is not a signature file. {advice}")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise InputError(f"{path}: has format version {version}, newer than {VERSION}. Upgrade splicesig.")
    try:
        if version == 1:
            return _from_version_1(content)
        # Version 3 only adds to version 2.
        return Signature.model_validate(content | {"version": VERSION} if version == 2 else content)
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from None
