"""What one patient is told beside their score. None of it depends on any other patient in the file."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtri

from splicesig.errors import InputError
from splicesig.phrases import listed
from splicesig.signature.file import MIN_COVERAGE, Signature
from splicesig.signature.reach import FAR_OUT, far_out, is_watched
from splicesig.signature.risk import Combined, Covariate
from splicesig.signature.scoring import Scores
from splicesig.stats.risk import risk_of

DRIVERS = 3
UNLIKE = "Its values are unlike those of training, so treat the result with caution."
MOVED = "Its values lie to one side of training, as under another unit, logarithm or platform, so it has no risk."
PARTIAL = "Much of the signature was not measured, so the score is less certain."


def usual_distance(features: int) -> float:
    """The root mean square z beyond which a sample is unlike training: 2, or with few features one in a thousand."""
    return max(2.0, float(np.sqrt(chdtri(features, 0.001) / features)))


def patient_table(signature: Signature, scores: Scores, clinical: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row a sample. With `clinical`, coded as the combined model is, the risks come from that model."""
    table, score = scores.table[["sample", "score", "risk_group"]].copy(), scores.table["score"].to_numpy()
    if (terms := scores.terms) is None:  # A classifier's probability says all that it can.
        return table
    combined = signature.combined if clinical is not None else None
    predictor = score if combined is None or clinical is None else combined.predictor(score, clinical)
    is_moved = np.zeros(len(score), bool)
    if signature.usual_level and is_watched(signature):
        is_moved = (terms.level < signature.usual_level[0]) | (terms.level > signature.usual_level[1])
    is_far = far_out(signature, score)
    baseline = [] if scores.risk_withheld else (combined or signature).baseline
    for at in baseline:
        table[f"risk_{at.horizon_years:g}y"] = np.where(
            is_far | is_moved, np.nan, risk_of(predictor, at.cumulative_hazard)
        )
    if baseline:
        table["risks_from"] = risks_from(signature, combined is not None)
    table["percentile"] = np.nan
    if signature.percentiles and not scores.is_shifted:
        table["percentile"] = np.interp(score, list(signature.percentiles.values()), list(signature.percentiles))
    unlike = is_moved | (terms.distance > usual_distance(len(signature.features)))
    table["coverage"] = scores.table["coverage"]
    table["drivers"] = pd.Series(_drivers(signature, terms.contributions), dtype=object).mask(np.isnan(score), None)
    table["unlike_training"] = pd.Series(unlike, dtype="boolean").mask(np.isnan(terms.distance))
    remarks = {
        MOVED: is_moved,
        UNLIKE: unlike & ~is_moved,
        FAR_OUT: is_far & ~is_moved & bool(baseline),
        PARTIAL: table["coverage"].to_numpy() < MIN_COVERAGE - 1e-9,
    }
    notes = [[text for text, applies in remarks.items() if applies[at]] for at in range(len(score))]
    if combined and clinical is not None and baseline:
        notes = [[*own, *_covariate_notes(combined, clinical.iloc[[at]])] for at, own in enumerate(notes)]
    table["note"] = [reason or " ".join(own) or None for reason, own in zip(scores.table["reason"], notes, strict=True)]
    return table


def require_combined(signature: Signature) -> Combined:
    if signature.combined is None:
        raise InputError(
            "This signature has no model with covariates, so clinical data have no use. "
            "It gets one from a run of a study that names `covariates`."
        )
    return signature.combined


def risks_from(signature: Signature, with_covariates: bool) -> str:
    if signature.combined is None:
        return "the score alone"
    if with_covariates and signature.combined.score_coefficient == 0:
        return f"{listed(signature.combined.names)} alone, to which the score added nothing in training"
    if with_covariates:
        return listed(["the score", *signature.combined.names])
    return f"the score alone, ignoring {listed(signature.combined.names)}"


def _drivers(signature: Signature, contributions: np.ndarray) -> Iterator[str]:
    features = signature.features
    for own in contributions.T:
        most = np.argsort(-np.abs(own), kind="stable")[:DRIVERS]
        yield ", ".join(f"{features[at]} ({own[at]:+.2g})" for at in most if own[at])


def doubt_about(covariate: Covariate) -> str:
    """What follows "age is 8," for a number outside the training range."""
    return f"and in training about {covariate.training_range}. Check its unit."


def _covariate_notes(combined: Combined, patient: pd.DataFrame) -> Iterator[str]:
    for covariate in combined.covariates:
        value = patient[covariate.name].iloc[0]
        has_effect = not np.isnan(covariate.effect(patient[covariate.name])[0])
        if pd.isna(value):
            yield f"No risk without {covariate.name}."
        elif covariate.range and not covariate.range[0] <= value <= covariate.range[1]:
            doubt = f"{covariate.name} is {value:g}, {doubt_about(covariate)}"
            yield doubt if has_effect else f"No risk: {doubt}"
        elif not has_effect:
            yield f"No risk: {covariate.name} is {value}, and the signature knows {listed(covariate.levels or ())}."
