"""The candidates cohort by cohort, as z-scores that no extreme value dominates. No outcome is read."""

from collections.abc import Sequence

import numpy as np

from splicesig.compiled import compiled
from splicesig.discovery.draft import Draft
from splicesig.discovery.moments import by_cohort, mid_ranks, moments, pooled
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
            squares = np.einsum("ij,ij->i", x, x) / len(patients) - x.mean(axis=1) ** 2
            blocks.append(Block(rows, patients, x, squares, sd))
    return blocks


def head_start(blocks: Sequence[Block], features: int) -> np.ndarray:
    """In the prior, a widely varying feature starts ahead, as less of its variation is error of measurement.

    Platforms differ in scale, so what counts is its rank within each cohort.
    """
    ranks, counts = np.zeros((2, features))
    for block in blocks:
        place = np.unique(block.sd, return_inverse=True)[1]
        ranks[block.where] += len(block.patients) * mid_ranks(place) / max(len(place), 1)
        counts[block.where] += len(block.patients)
    return np.sqrt(np.maximum(ranks, 1e-12) / np.maximum(counts, 1))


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
