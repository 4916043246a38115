"""Splines for covariates whose effect may not be a straight line."""

import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import orth

from splicesig.stats.z_scores import z_scores


def spline_basis(values: np.ndarray, freedom: int) -> np.ndarray:
    """Return B-splines with knots at quantiles.

    They match R's `bs(values, df = freedom, degree = min(freedom, 3))` and a constant.

    Patients are in rows. The values must be finite, and not all equal.
    """
    degree = min(freedom, 3)
    knots = np.unique(np.quantile(values, np.linspace(0, 1, freedom - degree + 2)))
    return np.asarray(BSpline.design_matrix(values, np.pad(knots, degree, mode="edge"), degree).toarray())


def curvature(values: np.ndarray, freedom: int) -> np.ndarray:
    """Return the columns that turn a straight line into the spline of `spline_basis`.

    They are uncorrelated with the values, so beside them the values' own coefficient is the curve's mean slope.
    """
    line = orth(np.column_stack([np.ones(len(values)), z_scores(values)]))
    basis = spline_basis(values, freedom)
    directions, sizes, _ = np.linalg.svd(basis - line @ (line.T @ basis), full_matrices=False)
    return np.asarray(directions[:, sizes > 1e-8])
