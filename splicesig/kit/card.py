"""The model card: for whom a signature is, what it reads, how it has done, and what it cannot do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from splicesig.phrases import counted, listed
from splicesig.signature.file import Linear, Signature
from splicesig.signature.patient import risks_from
from splicesig.signature.risk import Covariate
from splicesig.signature.transforms import Unlogged
from splicesig.study.variable import Variable, label_of, unit_of

MOST_ROWS = 10
"""Of validation, so that the card stays on one page."""


@dataclass(frozen=True)
class Validation:
    """What the study that a signature lies in has found."""

    verdict: str
    opening: str
    """The verdict, with any qualification."""
    meaning: str
    rows: Sequence[Sequence[str]]
    """Held-out patients, events of patients, hazard ratio per SD, and C."""
    findings: Sequence[str]
    """The verdict's own sentences, and those on calibration and scaling."""
    warnings: Sequence[str]
    description: str | None
    """What the study's author says of it, such as that its patients are simulated."""
    variables: Mapping[str, Variable]
    """The labels and units that the study gives its covariates."""


@dataclass(frozen=True)
class Stated:
    """What only the author knows."""

    population: str | None = None
    platform: str | None = None


def units(signature: Signature) -> str:
    if signature.assay == "psi":
        return "PSI as a share from 0 to 1, not in per cent"
    forms = {"counts": "log2(counts per million + 1)", "log-counts": "log2(counts per million + 1)"}
    forms["linear"] = "log2(value + 1) of unlogged values such as TPM"
    if isinstance(signature.transform, Unlogged):
        return "expression as log2(value + 1), which is undone before the coefficients are applied"
    forms["ct"] = "negated qPCR cycle thresholds, such as -24.5"
    return f"expression as {forms.get(signature.expression_scale or '', 'logarithms to base 2')}"


def population(signature: Signature, stated: str | None) -> Iterator[str]:
    if stated:
        yield stated
    if signature.trained_on:
        size = signature.training
        counts = f": {_size(size.patients, size.events)}" if size else ""
        yield f"It is for patients like those of {listed(signature.trained_on)}, on whom it was trained{counts}."
    else:
        yield "Its features come from a publication, which says for whom it is."
    if signature.endpoint:
        yield f"The outcome is {signature.endpoint}."
    if own := signature.recalibration:
        what = "baseline risk was" if own.slope is None else f"baseline risk and slope ({own.slope:.2f}) were"
        yield f"Its {what} updated on {own.cohort}: {_size(own.patients, own.events)}."


def _size(patients: int, events: int) -> str:
    return f"{counted(patients, 'patient')} with {counted(events, 'event')}"


def inputs(signature: Signature, platform: str | None, variables: Mapping[str, Variable]) -> Iterator[str]:
    assert isinstance(signature.model, Linear)
    kind = "splicing event" if signature.assay == "psi" else "gene or probe"
    yield f"One value for each {kind} of the {len(signature.inputs):,} in inputs.tsv: {units(signature)}."
    if signature.psi_source == "spliceseq" and "|" in signature.inputs[0]:
        yield "An event's name joins SpliceSeq's columns symbol, as_id and splice_type with bars."
    if platform:
        yield f"The platform is {platform.rstrip('.')}."
    if own := signature.reference:
        yield f"Samples must be measured as the {own.samples:,} reference samples of {own.name} were."
    elif signature.assay == "expression" and signature.scales_by_cohort:
        yield "Samples must be measured on the training platform, and normalized in the same way."
    elif signature.psi_source:
        yield f"Tools differ in the level of PSI, so it must have the same source as here: {signature.psi_source}."
    needed = f"{signature.model.min_coverage:.0%} of the signature's weight"
    if signature.model.has_loadings:
        yield f"A score needs {needed}, or a smaller part that predicts the whole score well."
    else:
        yield f"A score needs {needed} to be measured."
    if signature.combined and signature.combined.baseline:
        yield f"Risks also use {listed(_described(each, variables) for each in signature.combined.covariates)}."


def _described(covariate: Covariate, variables: Mapping[str, Variable]) -> str:
    """By its name, which score.R needs as a column, and then by any label."""
    label = label_of(covariate.name, variables)
    about = [] if label == covariate.name else [label]
    if covariate.range:
        span = " ".join(filter(None, [covariate.training_range, unit_of(covariate.name, variables)]))
        about.append(f"about {span} in training")
    else:
        about.append(listed(covariate.levels or (), "or"))
    return f"{covariate.name} ({'; '.join(about)})"


def outputs(signature: Signature) -> Iterator[str]:
    yield "A score, of which higher is worse, with the features that move it most."
    if signature.cutoff is not None:
        yield f"Above {signature.cutoff:.4g}, a patient is in the high-risk group."
    if signature.baseline:
        years = listed(f"{at.horizon_years:g}" for at in signature.baseline)
        has_combined = bool(signature.combined and signature.combined.baseline)
        yield f"The risk of an event by year {years}, from {risks_from(signature, has_combined)}."
    elif signature.reference:
        yield "No absolute risk, since a reference erases differences between populations. Recalibration gives one."
    else:
        yield "No absolute risk: the signature has no baseline hazard."


def limits(signature: Signature, validation: Validation | None) -> Iterator[str]:
    yield "It is for research, and not for decisions about a patient."
    if signature.baseline:
        yield "Risks hold only for patients who are diagnosed and treated alike, and they come without an interval."
    if signature.combined and signature.combined.note:
        yield f"In the model with the covariates: {signature.combined.note}."
    yield from warnings(signature, validation)


def warnings(signature: Signature, validation: Validation | None) -> Iterator[str]:
    remarks = [signature.note, *(validation.warnings if validation else ())]
    yield from dict.fromkeys(remark.replace("`", "") for remark in remarks if remark)
