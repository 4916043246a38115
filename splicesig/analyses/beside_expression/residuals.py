"""The part of PSI that gene expression does not predict. No outcome is read.

Adjusting a Cox model for 200 genes takes thousands of events. Regressing PSI on them takes only patients, and what is
left is unrelated to anything that those genes do, however they act on the hazard.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lstsq

from splicesig.stats.cox.splines import spline_basis

PATIENTS_PER_COMPONENT = 5
MAX_COMPONENTS = 100
PATIENTS_PER_PIECE = 25
MAX_PIECES = 8
ERROR = 0.3
"""The share of expression's measured variance that is allowed to be error."""
MIN_FREEDOM = 5
"""A regression that leaves fewer degrees of freedom tells nothing."""


@dataclass(frozen=True, eq=False)
class Remainder:
    values: np.ndarray
    """The residuals; 0 where PSI or the gene is missing, so that missingness is never credited to splicing."""
    inflation: float
    """The factor that gives the residuals the spread of errors, which fitting has shrunk. 0 if nothing was fitted."""

    @property
    def errors(self) -> np.ndarray:
        return self.values * self.inflation


def remainder(values: np.ndarray, design: np.ndarray) -> Remainder:
    """Return least-squares residuals, in the patients who have the value and every column."""
    known = np.isfinite(values) & np.isfinite(design).all(axis=1)
    residuals, count = np.zeros(len(values)), int(known.sum())
    if count <= MIN_FREEDOM or np.ptp(values[known]) == 0:
        return Remainder(residuals, 0.0)
    x, y = design[known] - design[known].mean(axis=0), values[known] - values[known].mean()
    x = x[:, np.ptp(x, axis=0) > 0]
    x /= np.linalg.norm(x, axis=0)
    weights, _, rank, _ = lstsq(x, y, cond=1e-8, lapack_driver="gelsy") if x.size else (np.zeros(0), 0, 0, 0)
    if (freedom := count - 1 - rank) < MIN_FREEDOM:
        return Remainder(residuals, 0.0)
    residuals[known] = y - x @ weights
    return Remainder(residuals, float(np.sqrt((count - 1) / freedom)))


def curve(values: np.ndarray) -> np.ndarray:
    """Return a cubic spline basis with knots at quantiles, patients in rows. It is NaN where a value is missing."""
    known = np.isfinite(values)
    if not known.any() or np.ptp(values[known]) == 0:
        return np.where(known, 1.0, np.nan)[:, None]
    pieces = int(np.clip(known.sum() // PATIENTS_PER_PIECE, 1, MAX_PIECES))
    measured = spline_basis(values[known], pieces + 2)
    basis = np.full((len(values), measured.shape[1]), np.nan)
    basis[known] = measured
    return basis


def components(genes: np.ndarray) -> np.ndarray:
    """Return the leading principal components of genes by patients: all of them, where patients are many."""
    genes = np.ma.masked_invalid(genes)
    standard = ((genes - genes.mean(axis=1, keepdims=True)) / genes.std(axis=1, keepdims=True)).filled(0.0)
    _, sizes, axes = np.linalg.svd(standard, full_matrices=False)
    most = min(genes.shape[1] // PATIENTS_PER_COMPONENT, MAX_COMPONENTS)
    return np.asarray(axes[sizes > 1e-8][:most].T)


def explained(before: np.ndarray, after: np.ndarray) -> float:
    """Return the share of variance that a regression accounts for, from the `errors` without and with it."""
    return float(max(1 - after @ after / (before @ before), 0)) if before.any() else np.nan


def error_contrast(explained: float, fitted: float) -> np.ndarray:
    """Return weights that cancel the coefficients of a score's remainder and predicted part if only expression acts.

    Where ERROR of measured expression is error, the remainder is a second measurement of the true expression. Its
    coefficient is then that of the predicted part, times the odds of `explained` and of ERROR. A regression has
    `fitted` more of the variance than it explains, and that surplus dilutes the predicted part with remainder.
    """
    explained = min(explained, 1 - ERROR)  # No more can be explained by expression that has so much error.
    odds = ERROR / (1 - ERROR) / (1 - explained)
    return np.array([1 + odds * (fitted - explained), -odds * fitted])
