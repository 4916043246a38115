"""Finding one tumour measured twice, by its whole molecular profile.

Raw PSI correlates above 0.99 between strangers, so profiles are compared over standardized variable features.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from splicesig.identity.profiles import MIN_FEATURES, ProfilePair
from splicesig.stats.threads import chunks, map_threads, serial_blas

MAX_COMPONENTS = 5
MIN_COMPONENT = 5
"""The least variance of a component that is removed, in samples' worth.

Copies of one tumour make a smaller component, which must stay.
"""
MIN_CORRELATION = 0.5
MIN_LEAD = 0.45
"""The least lead of a match over the runner-up, on Fisher's z scale."""
COPY = 0.9
MAX_COPIES = 2
"""More rivals than this above `COPY` are a cluster of strangers."""
_SPARE_COMPONENTS, _ITERATIONS = 10, 7
_BLOCK = 512
"""The samples whose correlations are held at once, so that memory grows only in step with a cohort."""


@dataclass(frozen=True)
class ProfileMatch:
    column: int
    other_column: int
    correlation: float
    runner_up: float


def match_profiles(pair: ProfilePair, patients: np.ndarray, other_patients: np.ndarray) -> list[ProfileMatch]:
    """Return the mutual best matches that are far above the runner-up.

    `patients` and `other_patients` number each sample's patient.
    """
    if pair.features < MIN_FEATURES:
        return []
    within, names = pair.ours is pair.theirs, pair.ours.matrix.samples
    # With few features, strangers' correlations scatter widely.
    lead = max(MIN_LEAD, 4 / np.sqrt(pair.features))

    def correlations(samples: np.ndarray, first: np.ndarray, second: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the correlations of each of these samples of `first` with all of `second`."""
        for part in chunks(len(samples), _BLOCK):
            block = first[:, samples[part]].T @ second
            yield from np.where(patients[samples[part], None] == patients, -1, block) if within else block

    with serial_blas():
        z = _residuals(pair.z_scores(0) if within else np.hstack([pair.z_scores(0), pair.z_scores(1)]))
        ours, theirs = (z, z) if within else (z[:, : len(names)], z[:, len(names) :])
        rows, leading = np.flatnonzero(_nearest(ours, theirs) >= MIN_CORRELATION), []
        for row, across in zip(rows, correlations(rows, ours, theirs), strict=True):
            for column in np.flatnonzero(across >= np.clip(across.max(), MIN_CORRELATION, COPY)):
                if within and names[row] > names[column]:
                    continue
                best = float(across[column])
                # A patient's second sample is no rival to the first.
                rival = _strongest(across[other_patients != other_patients[column]], best)
                if _fisher_z(best) - _fisher_z(rival) >= lead:
                    leading.append((row, column, best, rival))
        columns, matches = np.array([column for _, column, _, _ in leading], np.intp), []
        for (row, column, best, rival), down in zip(leading, correlations(columns, theirs, ours), strict=True):
            runner_up = max(rival, _strongest(down[patients != patients[row]], best))
            if _fisher_z(best) - _fisher_z(runner_up) >= lead:
                matches.append(ProfileMatch(int(row), int(column), min(best, 1.0), min(runner_up, 1.0)))
    return matches


def _nearest(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Return each sample's highest correlation with another. This alone takes time for every pair of samples."""

    def among(part: slice) -> np.ndarray:
        found = np.full(ours.shape[1], -1, np.float32)
        if ours is theirs:  # Half of the products serve both samples of a pair.
            block = ours[:, part].T @ ours[:, part.start :]
            np.fill_diagonal(block, -1)
            found[part.start :] = block.max(axis=0)
        else:
            block = ours[:, part].T @ theirs
        found[part] = block.max(axis=1)
        return found

    return np.asarray(np.max(map_threads(among, chunks(ours.shape[1], _BLOCK)), axis=0))


def _strongest(rivals: np.ndarray, best: float) -> float:
    """Return the strongest rival correlation, passing over a few further copies if the best match is a copy.

    A third copy of one tumour must not hide the second.
    """
    copies = rivals >= COPY
    return float((rivals[~copies] if best >= COPY and copies.sum() <= MAX_COPIES else rivals).max(initial=0))


def _fisher_z(correlation: float) -> float:
    return float(np.arctanh(min(correlation, 0.9999)))


def _residuals(z: np.ndarray) -> np.ndarray:
    """Turn `z`, in place, into columns whose products are correlations.

    The batches and subtypes that make strangers alike are removed.
    """
    z[np.isnan(z)] = 0
    # Two strangers who are extreme in the same few features must not look alike for that alone.
    np.clip(z, -3, 3, out=z)
    z -= z.mean(axis=0)
    shared = _components(_unit(z))
    scores = shared.T @ z
    for part in chunks(len(z), _BLOCK):
        z[part] -= shared[part] @ scores
    return _unit(z)


def _components(z: np.ndarray) -> np.ndarray:
    """Return the large principal components by subspace iteration (Halko, Martinsson and Tropp 2011, algorithm 4.4)."""
    tall = z if len(z) >= z.shape[1] else z.T
    basis = np.random.RandomState(0).normal(size=(tall.shape[1], MAX_COMPONENTS + _SPARE_COMPONENTS)).astype(z.dtype)
    # With few samples, one product of the whole costs less than many of a few columns.
    gram = tall.T @ tall if tall.shape[1] <= 2 * _BLOCK else None
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(tall.T @ (tall @ basis) if gram is None else gram @ basis).Q
    basis = np.linalg.qr(tall @ basis).Q
    right, sizes, left = np.linalg.svd(tall.T @ basis, full_matrices=False)
    directions = basis @ left.T if tall is z else right
    return np.asarray(directions[:, np.flatnonzero(sizes[:MAX_COMPONENTS] ** 2 >= MIN_COMPONENT)])


def _unit(columns: np.ndarray) -> np.ndarray:
    """Scale the columns to length 1, in place. A column that is no more than rounding error stays near 0."""
    columns /= np.maximum(np.sqrt(np.einsum("ij,ij->j", columns, columns)), 1e-3)
    return columns
