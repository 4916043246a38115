"""Principal components of all cohorts together: do samples group by class, or by platform?

A description, made after the signature is locked. Nothing is learned from it.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.decomposition import PCA

from splicesig.matrix import Matrix
from splicesig.signature.file import Signature
from splicesig.signature.min_max import MinMax

ROUNDING = 1e-5
"""A second component with less of the variance is noise, as between two events whose PSI sums to 1."""


def cohort_components(
    signature: Signature, cohorts: Mapping[str, Matrix], quantile: bool = False
) -> pd.DataFrame | None:
    """Return the rows of `cohort_pca`, over every feature that the signature reads, or None if there is no plane."""
    measured = {name: _by_name(cohorts[name].reindex(signature.inputs)) for name in sorted(cohorts)}
    views = {"measured": _pooled(measured)}
    if isinstance(signature.transform, MinMax):
        every_gene = signature.transform.restrict(signature.inputs)
        views["scaled"] = _pooled({name: every_gene.apply(matrix) for name, matrix in measured.items()})
    if quantile and (pooled := views["measured"]).size:
        views["quantile"] = pd.DataFrame(quantile_normalize(pooled.to_numpy()), pooled.index)
    planes = [plane.assign(scaling=view) for view in views if (plane := _plane(views[view])) is not None]
    return pd.concat(planes, ignore_index=True) if planes else None


def quantile_normalize(values: np.ndarray) -> np.ndarray:
    """Give every sample (row) the mean of all samples' sorted values. Ties take the value at their mean rank."""
    common = np.sort(values, axis=1).mean(axis=0, dtype=np.float64)
    return np.interp(rankdata(values, axis=1), np.arange(1, len(common) + 1), common)


def _by_name(matrix: Matrix) -> Matrix:
    return matrix.take(columns=matrix.samples.argsort())


def _pooled(cohorts: Mapping[str, Matrix]) -> pd.DataFrame:
    """Return all cohorts as one table of samples by features.

    A gap counts as its cohort's mean; a feature that a whole cohort lacks is left out.
    """
    filled = {}
    for name, matrix in cohorts.items():
        frame = pd.DataFrame(matrix.values.T, matrix.samples).dropna(how="all")
        if len(frame):
            filled[name] = pd.DataFrame(np.where(frame.isna(), frame.mean(), frame), frame.index)
    return pd.concat(filled, names=["cohort", "sample"]).dropna(axis=1) if filled else pd.DataFrame()


def _plane(pooled: pd.DataFrame) -> pd.DataFrame | None:
    if len(pooled) < 3 or (np.ptp(pooled.to_numpy(), axis=0) > 0).sum() < 2:
        return None
    pca = PCA(2, svd_solver="full")
    plane = pd.DataFrame(pca.fit_transform(pooled.to_numpy()), pooled.index, ["pc1", "pc2"]).reset_index()
    first, second = pca.explained_variance_ratio_
    return plane.assign(pc1_variance=first, pc2_variance=second) if second > ROUNDING else None
