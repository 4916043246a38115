"""How a signature came about, in words: the stages that ran, and the patients that they ran on."""

from collections.abc import Iterator

import numpy as np

from splicesig.discovery.draft import Draft
from splicesig.discovery.recipe import Recipe
from splicesig.discovery.training import TrainingSet
from splicesig.outcome import Survival
from splicesig.phrases import counted, listed
from splicesig.settings import FittedOn
from splicesig.signature.file import Linear, Signature
from splicesig.signature.transforms import RegulatorActivity

_FITTED_ON = {"linear": "unlogged expression", "log2": "log2 expression", "z": "z-scores within each cohort"}


def of_discovery(draft: Draft, recipe: Recipe) -> str:
    """A paragraph for a paper's methods section, from the finished draft."""
    sentences, adjusted = [_patients(draft.training)], False
    for stage, method in ((stage, step.method) for stage, step in recipe.steps.items() if stage in draft.reached):
        if stage == "screen" and draft.scaled_by_cohort:
            sentences.append("Each feature was standardized within each cohort.")
        sentences.append(text := method.account(draft))
        adjusted |= method.adjusts and "Cox" in text
    if adjusted:
        sentences += _adjustment(draft.training)
    if not len(draft.features):
        sentences.append("No feature remained, so no model was fitted.")
    return " ".join(filter(None, sentences))


def _patients(training: TrainingSet) -> str:
    count, events = len(training.outcome), training.outcome.events
    size = f"{counted(count, 'training sample')} ({events:,} positive)"
    if isinstance(training.outcome, Survival):
        size = f"{counted(count, 'training patient')} ({counted(events, 'event')})"
    assay = "PSI" if training.assay == "psi" else "gene expression"
    return f"The model was developed on the {assay} values of {size} from {listed(np.unique(training.cohort))}."


def _adjustment(training: TrainingSet) -> Iterator[str]:
    covariates = [name for name in training.encoding.covariates if name in training.clinical]
    strata = ["cohort"] * (len(training.members) > 1) + training.stratified_by
    ways = [f"adjusted for {listed(covariates)}"] * bool(covariates)
    ways += [f"stratified by {listed(strata)}"] * bool(strata)
    if ways:
        yield f"The Cox models used in discovery were {', and '.join(ways)}."
    if incomplete := int((~training.has_all(covariates)).sum()):
        yield f"Missing covariates, which affected {counted(incomplete, 'training patient')}, were coded by indicators."


def of_file(signature: Signature, recalibrated_here: bool = False) -> str:
    """For a signature file that was made elsewhere."""
    if signature.model is None:
        return "A locked signature file was imported, and holds no model."
    sentences = ["A locked signature file was imported" + ("." if recalibrated_here else " unchanged.")]
    if own := signature.reference:
        sentences.append(f"Its features have the centre and scale of {own.samples:,} samples of {own.name}.")
    if update := signature.recalibration:
        slope = (
            "" if update.slope is None else f", and its weights were multiplied by their slope of {update.slope:.2f}"
        )
        size = f"{counted(update.patients, 'patient')} ({counted(update.events, 'event')})"
        sentences.append(f"Its baseline hazard was estimated again in {size} of {update.cohort}{slope}.")
    return " ".join(sentences)


def of_coefficients(signature: Signature, fitted_on: FittedOn | None) -> str:
    """For a table of coefficients, as `adopt` completed it."""
    sentences = [f"A table of {counted(len(signature.features), 'coefficient')} was imported, and not refitted."]
    if fitted_on and (signature.assay == "expression" or fitted_on == "z") and not signature.is_scale_free:
        sentences.append(f"They were applied to {_FITTED_ON[fitted_on]}, as they had been fitted.")
    if isinstance(signature.transform, RegulatorActivity):
        sentences.append(
            "They weigh regulators' activities: the sum over each one's targets in the given network of expression "
            "minus the gene's median, negated for repressed targets."
        )
    if signature.quartiles is not None:
        learned = (
            ["the score's quartiles"] if fitted_on == "z" else ["each feature's mean and SD", "the score's quartiles"]
        )
        learned += ["the baseline hazard"] * bool(signature.baseline)
        sentences.append(f"Training patients gave {listed(learned)}.")
    return " ".join([*sentences, *_cutoff(signature, "their scores")])


def of_signed_mean(signature: Signature, file: str) -> str:
    """For a list of genes that was given no weights."""
    assert isinstance(signature.model, Linear)
    negative = sum(term.coefficient < 0 for term in signature.model.terms)
    text = (
        f"The score is the mean z-score, within each cohort, of the {counted(len(signature.features), 'feature')} "
        f"listed in {file}, as far as they are measured{f', with {negative} counted negatively' * bool(negative)}."
    )
    return " ".join([text, *(_cutoff(signature, "the training patients' scores") or ["The cut-off was 0."])])


def _cutoff(signature: Signature, whose: str) -> list[str]:
    if signature.cutoff is None or "cutoff" not in signature.settings:
        return []
    if (method := signature.settings["cutoff"]["method"]) == "fixed":
        return [f"The cut-off was given as {signature.cutoff:g}."]
    return [f"The cut-off was learned from {whose}, by the method '{method}'."]
