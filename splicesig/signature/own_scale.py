"""A platform's own centre and scale: taken from the cohort in hand, or frozen from reference samples."""

import warnings

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some
from splicesig.matrix import Matrix
from splicesig.signature.file import Linear, Reference, Signature, identity
from splicesig.signature.linear import Terms

MIN_REFERENCE = 10
"""Fewer samples than this cannot give a centre and scale."""
LEAST_PRESENT = 5
"""Nor can fewer values of one feature."""


def derived(signature: Signature, measured: Matrix, reference: np.ndarray | None) -> tuple[Matrix, np.ndarray]:
    """The model's features, and the share of each value that rests on measurements. `reference` centres a transform."""
    if (transform := signature.transform) is None:
        return measured, (~np.isnan(measured.values)).astype(np.float64)
    transform = transform.restrict(signature.features)
    transform = transform if reference is None else transform.centred_on(measured.take(columns=reference))
    values = transform.apply(measured)
    return values, ~np.isnan(values.values) * transform.coverage(measured)


def own_moments(values: Matrix, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and SD in the reference samples. A feature that is constant or rare there has no SD, so is not measured."""
    # Sorted, so that rounding does not depend on the order of the samples.
    own = np.sort(values.values[:, reference], axis=1)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        mean, sd = np.nanmean(own, axis=1), np.nanstd(own, axis=1, ddof=1)
    usable = (sd > 1e-12 * np.abs(mean)) & ((~np.isnan(own)).sum(axis=1) >= LEAST_PRESENT)
    return mean, np.where(usable, sd, np.nan)


def cohort_z_scores(signature: Signature, measured: Matrix, reference: np.ndarray) -> np.ndarray:
    """The features of a signature from pooled cohorts, on the scale of one cohort's `reference` samples."""
    return own_z_scores(derived(signature, measured, reference)[0], reference)


def own_z_scores(values: Matrix, reference: np.ndarray) -> np.ndarray:
    """Return the values in SDs from the mean of the `reference` samples."""
    mean, sd = own_moments(values, reference)
    return (values.values - mean[:, None]) / sd[:, None]


def on_z_scores(model: Linear) -> Linear:
    """A z-score stands for the value that lies as many SDs from the training mean."""
    if all((term.center, term.scale, term.mean, term.sd) == (0, 1, 0, 1) for term in model.terms):
        return model
    terms = []
    for term in model.terms:
        mean, sd = term.center if term.mean is None else term.mean, term.sd or term.scale
        moved = {"center": (term.center - mean) / sd, "scale": term.scale / sd, "mean": 0.0, "sd": 1.0}
        terms.append(term.model_copy(update=moved))
    return model.model_copy(update={"terms": terms})


def scaling_table(model: Linear, means: np.ndarray, sds: np.ndarray) -> pd.DataFrame:
    """Each term's centre and scale for a platform's own values, which give the score that its z-scores do."""
    rows = []
    for term, on_z, mean, sd in zip(model.terms, on_z_scores(model).terms, means, sds, strict=True):
        if np.isnan(sd):
            rows.append((term.feature, term.center if term.mean is None else term.mean, sd, term.center, term.scale))
        else:
            rows.append((term.feature, mean, sd, mean + on_z.center * sd, on_z.scale * sd))
    return pd.DataFrame(rows, columns=["feature", "mean", "sd", "center", "scale"])


def frozen(signature: Signature, samples: Matrix, name: str) -> Signature:
    """The signature on the scale of these reference samples, so that it scores any one sample of their platform.

    That erases real differences between them and the training patients, so the baseline risk is dropped.
    """
    if not isinstance(model := signature.model, Linear) or not signature.scales_by_cohort:
        raise InputError(f"{name}: this signature has no scale to set by a reference. Leave the reference out.")
    if (count := len(samples.samples)) < MIN_REFERENCE:
        raise InputError(f"{name}: {count} samples are too few for a reference, which takes {MIN_REFERENCE}.")
    measured, everyone = samples.reindex(signature.inputs), np.ones(count, bool)
    measured.values[np.isinf(measured.values)] = np.nan
    values = derived(signature, measured, everyone)[0]
    mean, sd = own_moments(values, everyone)
    if np.isnan(sd).all():
        raise InputError(
            f"{name}: measures none of the signature's features ({some(signature.inputs, 3)}). "
            f"Its own have names such as {some(samples.features, 3)}."
        )
    scaled = scaling_table(model, mean, sd)
    terms = [
        term.model_copy(update=own if own["sd"] > 0 else {})
        for term, own in zip(model.terms, scaled.to_dict("records"), strict=True)
    ]
    no_risk: dict[str, list[object]] = {"baseline": [], "curve": []}
    return signature.model_copy(
        update={
            "model": model.model_copy(update={"scaling": "training", "terms": terms}),
            "transform": signature.transform and signature.transform.centred_on(measured),
            "reference": Reference(name=name, samples=count, lacks=list(scaled["feature"][np.isnan(sd)])),
            "combined": signature.combined and signature.combined.model_copy(update=no_risk),
            "usual_level": signature.usual_level
            or Terms(on_z_scores(model), (values.values - mean[:, None]) / sd[:, None]).usual_level,
            "recalibration": None,
            "origin": identity(signature),
            **no_risk,
        }
    )


def frozen_table(signature: Signature) -> pd.DataFrame:
    """The `scaling_table` of the reference that a signature was frozen on."""
    assert isinstance(signature.model, Linear) and signature.reference
    table = pd.DataFrame(term.model_dump() for term in signature.model.terms)[
        ["feature", "mean", "sd", "center", "scale"]
    ]
    return table.assign(sd=table["sd"].mask(table["feature"].isin(signature.reference.lacks)))
