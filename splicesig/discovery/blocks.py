"""The candidates cohort by cohort, as z-scores that no extreme value dominates. No outcome is read."""

import numpy as np

from splicesig.compiled import compiled
from splicesig.discovery.draft import Draft
from splicesig.discovery.moments import by_cohort, moments, pooled
from splicesig.stats.distilled_ridge import Block

LIMIT = 1.5
"""In SD. PSI near 0 or 1, and a gene that few tumours express, are so skewed that a few patients would decide."""


def cohort_blocks(draft: Draft) -> list[Block]:
    """Each cohort's measured features."""
    training, values = draft.training, draft.measured.values
    strata = np.zeros(len(training.cohort), np.int64) if training.strata is None else training.strata
    blocks, each = [], by_cohort(values, training.members)
    for at, patients in enumerate(training.members):
        rows = np.flatnonzero(each.sd[:, at])
        means, sd = each.mean[rows, at, None], each.sd[rows, at]
        codes, stratum = np.unique(strata[patients], return_inverse=True)
        if len(codes) > 1:
            within = by_cohort(values[rows], [patients[stratum == code] for code in range(len(codes))])
            sd = pooled(within).sd
            rows, means, sd = rows[sd > 0], within.mean[sd > 0], sd[sd > 0]
        if len(rows):
            x = _limited(np.ascontiguousarray(values), rows, patients, stratum, np.ascontiguousarray(means), sd, LIMIT)
            blocks.append(Block(rows, patients, x))
    return blocks


def widening(draft: Draft) -> np.ndarray:
    """Weights are learned per SD within strata. Times this, they are per SD over all training patients."""
    values = draft.candidates.values
    with np.errstate(divide="ignore", invalid="ignore"):
        return moments(values).sd / pooled(by_cohort(values, draft.training.by_stratum)).sd


@compiled()
def _limited(
    values: np.ndarray,
    rows: np.ndarray,
    patients: np.ndarray,
    stratum: np.ndarray,
    means: np.ndarray,
    sd: np.ndarray,
    limit: float,
) -> np.ndarray:
    """These rows and columns in SDs from their stratum's mean, within the limit. A missing value is 0."""
    x = np.empty((len(rows), len(patients)), np.float32)
    for at in range(len(rows)):
        row, factor = values[rows[at]], 1 / sd[at]
        for i in range(len(patients)):
            z = (row[patients[i]] - means[at, stratum[i]]) * factor
            x[at, i] = min(max(z, -limit), limit) if z == z else 0.0
    return x
