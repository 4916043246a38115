"""Columns centred and scaled for the Cox kernels, whose tolerances assume a standard deviation of 1."""

import numpy as np

from splicesig.errors import InputError
from splicesig.stats.simd import WIDTH, allocate, gather, if_above, kernel, load, splat, sqrt, store

# A standard deviation below this share of the mean is rounding error.
ROUNDING = 1e-13


def standardize_columns(x: np.ndarray | None, patients: int) -> tuple[np.ndarray, np.ndarray]:
    """Standardize (patients, columns) into (columns, patients), and return the scales too. A constant becomes 0."""
    x = np.empty((patients, 0)) if x is None else np.asarray(x, dtype=np.float64)
    if len(x) != patients:
        raise InputError(f"There are {len(x):,} rows of covariates for {patients:,} patients.")
    if not np.isfinite(x).all():
        raise InputError("A Cox model's columns must have no missing or infinite value.")
    columns = np.array(x.T, order="C", ndmin=2)
    mean = columns.sum(axis=1, keepdims=True) / max(patients, 1)
    columns -= mean
    scale = np.sqrt((columns * columns).sum(axis=1, keepdims=True) / max(patients - 1, 1))
    scale[scale <= ROUNDING * np.abs(mean)] = np.inf
    return columns / scale, scale[:, 0]


def feature_matrix(values: np.ndarray, patients: int) -> np.ndarray:
    """Return a view that the kernels can read, after checking that it is (features, patients)."""
    values = np.asarray(values)
    if values.ndim != 2 or values.shape[1] != patients:
        raise InputError(f"Values must be features by {patients:,} patients, not {values.shape}.")
    return values.view(np.int8) if values.dtype == bool else values


def standardize_features(values: np.ndarray, patient: np.ndarray | None = None) -> np.ndarray:
    """Standardize features into stacked blocks of `WIDTH`, each with a row for every one of `patient` or of all.

    Means and SDs are those of all. A missing value counts as the mean.
    """
    # The kernel is compiled anew for every type and layout that it meets.
    values = np.ascontiguousarray(values, np.float32 if values.dtype == np.float32 else np.float64).view()
    values.flags.writeable = False
    return _standardize(values, np.arange(values.shape[1]) if patient is None else patient)


@kernel
def _standardize(values: np.ndarray, patient: np.ndarray) -> np.ndarray:
    features, n = values.shape
    blocks, raw = allocate((features + WIDTH - 1) // WIDTH * len(patient)), allocate(n)
    for first in range(0, features, WIDTH):
        total, count, squares = splat(0.0), splat(0.0), splat(0.0)
        for i in range(n):
            value = gather(values, first, i)
            store(raw, i, value)
            total += if_above(np.inf, value * value, value, 0.0)
            count += if_above(np.inf, value * value, 1.0, 0.0)
        mean = total / count
        for i in range(n):
            value = load(raw, i) - mean
            squares += if_above(np.inf, value * value, value * value, 0.0)
        variance = squares / (n - 1 or 1)
        factor = if_above(variance, ROUNDING**2 * mean * mean, 1.0 / sqrt(variance), 0.0)
        for i in range(len(patient)):
            value = load(raw, patient[i]) - mean
            store(blocks, first // WIDTH * len(patient) + i, if_above(np.inf, value * value, value * factor, 0.0))
    return blocks


def standardize_rows(values: np.ndarray) -> np.ndarray:
    """Standardize as `standardize_features` does, but into (features, patients), to join a model's shared columns."""
    features, n = values.shape
    return standardize_features(values).reshape(-1, n, WIDTH).swapaxes(1, 2).reshape(-1, n)[:features]
