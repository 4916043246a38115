"""Standardizing one variable, such as a score. `discovery.moments.standardize` does the same for many features."""

import numpy as np


def z_scores(values: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """Return the values in SDs from the mean: their own, or those of the reference values."""
    reference = values if reference is None else reference
    return np.asarray((values - reference.mean()) / reference.std(ddof=1))
