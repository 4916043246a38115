"""Recalibrating a signature's risks on a new population. The order of patients does not change."""

from typing import Any

import numpy as np
import pandas as pd

from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.phrases import listed
from splicesig.signature.file import Linear, Signature, identity
from splicesig.signature.risk import Combined, Recalibration, baselines
from splicesig.signature.sketches import sketches_of
from splicesig.stats.cox.baseline_hazard import baseline_hazards, curve_times
from splicesig.stats.cox.model import fit_cox

MIN_EVENTS = 10
MIN_EVENTS_FOR_SLOPE = 30
"""A slope is far less certain than a baseline."""


def recalibrated(
    signature: Signature,
    cohort: str,
    score: pd.Series,
    outcome: Survival,
    clinical: pd.DataFrame | None,
    horizons: list[float],
    with_slope: bool,
) -> Signature:
    """Return the signature recalibrated on one cohort.

    `score` is by sample. `clinical` has the covariates as the combined model codes them, if the cohort has them.
    """
    assert isinstance(signature.model, Linear)
    needed = MIN_EVENTS_FOR_SLOPE if with_slope else MIN_EVENTS
    if outcome.events < needed:
        what = "the slope" if with_slope else "the baseline"
        raise InputError(f"recalibrate: {what} takes {needed} events, and {cohort} has {outcome.events} with a score.")
    values = score.to_numpy()
    slope = _slope(values, outcome, f"the score does not predict outcome in {cohort}") if with_slope else 1.0
    terms = [term.model_copy(update={"coefficient": slope * term.coefficient}) for term in signature.model.terms]
    combined, notes = signature.combined, [signature.note]
    if combined:
        combined = (
            None if clinical is None else _combined(combined, values, clinical, outcome, horizons, slope, with_slope)
        )
    if signature.combined and not combined:
        notes.append(f"The model with {listed(signature.combined.names)} was dropped, since {cohort} cannot update it.")
    record = Recalibration(
        cohort=cohort,
        patients=len(outcome),
        events=outcome.events,
        slope=slope if with_slope else None,
        sketches=sketches_of(score.index, [np.arange(len(score))]),
    )
    return signature.model_copy(
        update={
            "model": signature.model.model_copy(update={"terms": terms}),
            "cutoff": None if signature.cutoff is None else slope * signature.cutoff,
            "quartiles": None if signature.quartiles is None else tuple(slope * each for each in signature.quartiles),
            "percentiles": {rank: slope * each for rank, each in signature.percentiles.items()},
            "combined": combined,
            "recalibration": record,
            "origin": identity(signature),
            "note": " ".join(filter(None, notes)) or None,
            **_baselines(slope * values, outcome, horizons, with_slope),
        }
    )


def _slope(predictor: np.ndarray, outcome: Survival, otherwise: str) -> float:
    fit = fit_cox(predictor[:, None], outcome)
    if fit.column_status[0] != "ok" or fit.coefficients[0] <= 0:
        raise InputError(f"recalibrate: {otherwise}, so it has no positive slope there. Leave out `slope`.")
    return float(fit.coefficients[0])


def _baselines(predictor: np.ndarray, outcome: Survival, horizons: list[float], with_slope: bool) -> dict[str, Any]:
    """Return the baseline hazards at the horizons and along the curve.

    Cox's baseline gives the right mean risk only under the right slope.
    """
    times = {"baseline": horizons, "curve": curve_times(outcome, horizons)}
    return {key: baselines(baseline_hazards(predictor, outcome, at, not with_slope)) for key, at in times.items()}


def _combined(
    model: Combined,
    score: np.ndarray,
    clinical: pd.DataFrame,
    outcome: Survival,
    horizons: list[float],
    score_slope: float,
    with_slope: bool,
) -> Combined | None:
    """Return the combined model recalibrated, or None if too few patients or events have its covariates.

    It has a slope of its own, and reads a score that has been multiplied by `score_slope`.
    """
    predictor = model.predictor(score, clinical)
    known = ~np.isnan(predictor)
    predictor, outcome = predictor[known], outcome.take(known)
    if 2 * known.sum() < len(known) or outcome.events < (MIN_EVENTS_FOR_SLOPE if with_slope else MIN_EVENTS):
        return None
    slope = _slope(predictor, outcome, "the model with the covariates does not predict outcome") if with_slope else 1.0
    covariates = [each.times(slope) for each in model.covariates]
    scaled = {"score_coefficient": model.score_coefficient * slope / score_slope, "center": slope * model.center}
    return model.model_copy(
        update=scaled | {"covariates": covariates} | _baselines(slope * predictor, outcome, horizons, with_slope)
    )
