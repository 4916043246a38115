"""Applying a locked signature to measurements."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some
from splicesig.matrix import Matrix
from splicesig.signature.file import MIN_COVERAGE, Linear, Model, Signature
from splicesig.signature.linear import Terms, coverage
from splicesig.signature.own_scale import MIN_REFERENCE, derived, on_z_scores, own_moments, scaling_table
from splicesig.signature.reach import not_logged_with_offset, out_of_reach, shifted
from splicesig.signature.transforms import Unlogged

Scaling = Literal["training", "cohort"]

MIN_FIDELITY = 0.7
"""A sample with little coverage gets a score if that is expected to correlate so well with the whole signature's."""
BY_COHORT = "scaling by the cohort erases real differences in absolute risk"
BY_REFERENCE = "scaling by a reference erases real differences in absolute risk, until the signature is recalibrated"
DROPPED = "a feature that was left out shifts every score by an unknown amount"
TOO_LITTLE = "too little of the signature was measured"
TOO_FAR = "the values are far outside the training range"
NOT_LOGGED = "The values are not log2(x + 1), which `fitted_on: linear` needs."


@dataclass(frozen=True, eq=False)
class Scores:
    table: pd.DataFrame
    """sample, score, risk_group, coverage, fidelity, reason and cause. A withheld score has the last two."""
    coverage: float
    """The mean over the reference samples."""
    scaled_by_cohort: bool
    note: str | None
    public_note: str | None
    """The same without any sample's name or value, for pages that are handed over."""
    risk_withheld: str | None = None
    """Why the signature's absolute risks do not carry to these samples."""
    scaling: pd.DataFrame | None = None
    """Rows of `cohort_scaling`, where the cohort was standardized by itself."""
    present: int = 0
    """How many of the model's features have a usable value in any sample."""
    is_shifted: bool = False
    """Whether all scores are off the training scale by an unknown amount."""
    values: Matrix | None = None
    """The model's features, before any standardizing."""
    terms: Terms | None = None

    @property
    def refused(self) -> bool:
        """Whether no sample got a score. `note` then says why."""
        return bool(self.table["score"].isna().all())

    def measured(self, signature: Signature) -> dict[str, Any]:
        """How much of the signature these samples have, as columns of `signature_coverage`."""
        counts = {"n_features": len(signature.features), "measured": self.present}
        return counts | {"coverage": self.coverage, "fidelity": self.table["fidelity"].mean()}


def model_scores(model: Model, values: Matrix) -> np.ndarray:
    """From the model's own features, whatever their coverage; NaN where a gap has no training mean."""
    if not isinstance(model, Linear):
        return model.probability(values)
    return Terms(model, values.reindex(model.features).values).score


def predict(signature: Signature, matrix: Matrix) -> np.ndarray:
    """Scores alone, with training scaling and none withheld for coverage; 0 for "no signature".

    For held-out folds of the training set. A signature from cohorts that were each standardized has no training
    scale, so give it one cohort at a time, to `score_samples`.
    """
    if signature.model is None:
        return np.zeros(len(matrix.samples))
    if isinstance(signature.model, Linear) and signature.model.scaling == "cohort":
        raise ValueError("a signature from pooled expression cohorts needs each cohort's own scale")
    return model_scores(signature.model, matrix if signature.transform is None else signature.transform.apply(matrix))


def score_samples(
    signature: Signature,
    matrix: Matrix,
    scaling: Scaling = "training",
    reference: np.ndarray | None = None,
    trained_here: bool = False,
) -> Scores:
    """Score every sample of one cohort.

    `scaling` matters only where `signature.scales_by_cohort`. `reference` marks the samples that give the
    cohort's centre and scale, by default all; in a discovery cohort it must be the training patients.
    A sample far outside the training range gets no score, unless its cohort was `trained_here`.
    """
    model, count = signature.model, len(matrix.samples)
    reference = np.ones(count, dtype=bool) if reference is None else np.asarray(reference, dtype=bool)
    if model is None:
        return _refuse(matrix, signature.note or "No signature.", np.full(count, np.nan), False)
    pooled = isinstance(model, Linear) and model.scaling == "cohort"
    by_cohort = pooled or (signature.scales_by_cohort and scaling == "cohort")
    measured = matrix.reindex(signature.inputs)
    measured.values[np.isinf(measured.values)] = np.nan
    if isinstance(signature.transform, Unlogged) and (reason := not_logged_with_offset(measured)):
        return _refuse(matrix, reason, np.full(count, np.nan), False, NOT_LOGGED)
    values, known = derived(signature, measured, reference if by_cohort else None)
    notes, own_scale, cutoff, as_given, terms = [], None, signature.cutoff, values, None
    if signature.reference and not by_cohort:
        usable = ~values.features.isin(signature.reference.lacks)[:, None]
        values, known = replace(values, values=np.where(usable, values.values, np.nan)), known * usable
    if scaling == "cohort" and not by_cohort and _is_as_published(signature):
        notes.append("The coefficients have no training scale to bring this cohort to, and met its values as they are.")
    if by_cohort:
        assert isinstance(model, Linear)
        if reference.sum() < MIN_REFERENCE:
            remedy = " Give a `reference`: other samples from their platform."
            remedy += "" if pooled else " If that is the training platform, set `scaling` to `training`."
            reason = f"{reference.sum()} samples are too few to standardize a cohort: it takes {MIN_REFERENCE}."
            return _refuse(matrix, reason + remedy, _coverage(model, known), True)
        mean, sd = own_moments(values, reference)
        own_scale = scaling_table(model, mean, sd)
        values, model = replace(values, values=(values.values - mean[:, None]) / sd[:, None]), on_z_scores(model)
        known *= ~np.isnan(values.values)
        notes.append("Standardized within this cohort, so absolute risk is withheld.")
        if pooled and scaling == "training" and signature.trained_on:
            notes.append("The signature was trained on pooled cohorts, and has no single training scale.")

    absent = values.features[~known.any(axis=1)]
    model, dropped = _without_unknowable(model, absent)
    covered = _coverage(model, known)
    if isinstance(model, Linear):
        terms = Terms(model, values.reindex(model.features).values)
        score, fidelity, least = terms.score.copy(), terms.fidelity, model.min_coverage
    else:
        score, fidelity, least = model.probability(values), np.full(count, np.nan), MIN_COVERAGE
    reasons = np.full(count, None, dtype=object) if by_cohort or trained_here else out_of_reach(signature, values)
    enough = (covered >= least - 1e-9) | (fidelity >= MIN_FIDELITY)
    if trained_here and isinstance(model, Linear) and model.has_loadings:
        enough = covered > 0  # As in fitting, which counted on these patients' scores.
    gappy = ~enough | np.isnan(score)
    far = pd.notna(reasons) & ~gappy
    for sample in np.flatnonzero(gappy):
        gaps = measured.features[np.isnan(measured.values[:, sample])]
        gaps = gaps if len(gaps) else values.features[known[:, sample] < 1]
        reasons[sample] = (
            f"No value for {some(gaps)}, and no training mean to stand in."
            if enough[sample]
            else _too_little(signature, covered[sample], least, fidelity[sample], gaps)
        )
    score[far | gappy] = np.nan
    causes = np.where(gappy, TOO_LITTLE, np.where(far, TOO_FAR, None))  # type: ignore[call-overload]
    in_public = {}  # For each note that quotes the file, what stands for it in the report.
    if count and np.isnan(score).all():
        notes = [reasons[best := covered.argmax()]]
        if far[best]:
            in_public[notes[-1]] = f"No sample has a score, since {TOO_FAR}."
        if np.isnan(measured.values).all() and len(matrix.features):
            notes.append(f"This cohort's features have names such as {some(matrix.features, 3)}.")
            in_public[notes[-1]] = "This cohort's features have other names."
    else:
        if gappy.any():
            notes.append(f"{gappy.sum():,} of {count:,} samples have too many missing values for a score.")
        if far.any():
            notes.append(f"No score for {some(matrix.samples[far], 3)}. {reasons[far][0]}")
            in_public[notes[-1]] = f"{far.sum():,} of {count:,} samples have no score, since {TOO_FAR}."
        if signature.reference and signature.reference.lacks and not by_cohort:
            notes.append(f"The reference has no scale for {some(signature.reference.lacks)}, which count as missing.")
        if len(unmeasured := measured.features[np.isnan(measured.values).all(axis=1)]) and count:
            notes.append(_unmeasured(model, unmeasured, len(measured.features), fidelity[~gappy], dropped))
    table = _table(matrix, score, None if dropped else cutoff, covered, fidelity, reasons, causes)
    overall = covered[reference] if reference.any() else covered
    shift = DROPPED if dropped else None if by_cohort or trained_here else shifted(signature, score)
    why = BY_COHORT if by_cohort else BY_REFERENCE if signature.reference and not signature.recalibration else shift
    if why == BY_REFERENCE or (shift and signature.baseline):
        notes.append(f"Absolute risk is withheld: {why}.")
    mean_coverage = float(overall.mean()) if count else np.nan
    note, present = " ".join(notes) or None, len(known) - len(absent)
    public = " ".join(in_public.get(each, each) for each in notes) or None
    return Scores(table, mean_coverage, by_cohort, note, public, why, own_scale, present, bool(shift), as_given, terms)


def _without_unknowable(model: Model, absent: pd.Index) -> tuple[Model, bool]:
    """A term that nobody here has, and that has no mean, is left out. That moves all scores by one unknown amount."""
    if not isinstance(model, Linear) or not (lost := {t.feature for t in model.terms if t.mean is None} & {*absent}):
        return model, False
    terms = [term.model_copy(update={"mean": term.center}) if term.feature in lost else term for term in model.terms]
    return model.model_copy(update={"terms": terms}), True


def _unmeasured(model: Model, absent: pd.Index, inputs: int, fidelity: np.ndarray, dropped: bool) -> str:
    text = f"Not measured here: {len(absent):,} of {inputs:,} features ({some(absent)})."
    if dropped:
        return f"{text} They are left out, which shifts the scores by an unknown amount, so the cut-off does not apply."
    if isinstance(model, Linear) and model.has_loadings:
        expected = f"the score is expected to correlate {fidelity.mean():.2f} with that of all"
        return f"{text} The others stand in as far as they correlate with them, and {expected}."
    is_mean = isinstance(model, Linear) and model.averaged
    return f"{text} {'The score is the mean of the others' if is_mean else 'They count as average'}."


def scaling_for(signature: Signature, source: str | None, wanted: Scaling) -> Scaling:
    """PSI keeps the training scale, unless its file shows another `source` than that of training."""
    is_foreign = None not in (source, signature.psi_source) and source != signature.psi_source
    return wanted if signature.assay == "expression" or is_foreign else "training"


def require_scaling(signature: Signature, scaling: Scaling | None, *spelt: str) -> None:
    """Expression is never put on a scale by guess. `spelt` is how the caller gives a reference, and either scaling."""
    if not isinstance(model := signature.model, Linear) or signature.assay != "expression" or signature.is_scale_free:
        return
    reference, training, cohort = spelt
    if model.scaling == "none" and scaling == "cohort" and not signature.scales_by_cohort:
        raise InputError(
            "These coefficients have no training mean and SD to bring the samples to. Import them in a study whose "
            f"discovery cohort measures all their genes, or leave out {cohort}."
        )
    if scaling is None and model.scaling != "none" and not signature.reference:
        same = f"{training} if they were measured as the training patients were, " * (model.scaling == "training")
        raise InputError(
            f"Expression differs between platforms, so say how to standardize these samples: {reference} with ten or "
            f"more other tumours from their platform, {same}or {cohort} for their own mean and SD, if there are ten."
        )


def _is_as_published(signature: Signature) -> bool:
    reads_genes = signature.transform is None
    return signature.assay == "expression" and reads_genes and isinstance(signature.model, Linear)


def _coverage(model: Model, known: np.ndarray) -> np.ndarray:
    return coverage(model, known) if isinstance(model, Linear) else np.cumsum(known, axis=0)[-1] / len(known)


def _too_little(signature: Signature, covered: float, least: float, fidelity: float, gaps: pd.Index) -> str:
    short = f"under {least:.0%}"
    if not np.isnan(fidelity):
        expected = np.floor(100 * fidelity) / 100
        short = f"which would correlate {expected:.2f} with the whole score, under {MIN_FIDELITY:g}"
    was_discovered = bool(signature.trained_on) and signature.recipe != "gene-list"
    remedy = " Where you discover a signature, `filter: {measured_in: [COHORT]}` keeps it to what a cohort measures."
    return (
        f"Only {np.floor(100 * covered):.0f}% of the signature was measured, {short}: "
        f"no usable value for {some(gaps)}.{remedy * was_discovered}"
    )


def _refuse(matrix: Matrix, reason: str, covered: np.ndarray, by_cohort: bool, cause: str | None = None) -> Scores:
    """No score for anybody. A reason that quotes a sample needs a `cause` that does not."""
    unknown, cause = np.full(len(covered), np.nan), cause or reason
    reasons, causes = (np.full(len(covered), text, object) for text in (reason, cause))
    table = _table(matrix, unknown, None, covered, unknown, reasons, causes)
    return Scores(table, float(table["coverage"].mean()), by_cohort, reason, cause)


def _table(
    matrix: Matrix,
    score: np.ndarray,
    cutoff: float | None,
    covered: np.ndarray,
    fidelity: np.ndarray,
    reasons: np.ndarray,
    causes: np.ndarray,
) -> pd.DataFrame:
    group = np.full(len(score), None, dtype=object)
    if cutoff is not None:
        group[score > cutoff], group[score <= cutoff] = "high", "low"
    return pd.DataFrame(
        {
            "sample": matrix.samples,
            "score": score,
            "risk_group": group,
            "coverage": covered,
            "fidelity": fidelity,
            "reason": reasons,
            "cause": causes,
        }
    )
