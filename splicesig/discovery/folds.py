"""Cross-validation within the training patients."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.signature.file import Linear, Signature
from splicesig.signature.linear import Terms
from splicesig.signature.own_scale import cohort_z_scores
from splicesig.signature.scoring import predict


def fold_of(training: TrainingSet, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each sample's fold, from 0: even in outcome and stratum, with a patient's samples kept together."""
    # scikit-learn's StratifiedGroupKFold takes 300 times as long (41 ms for 160 patients, in every permutation),
    # and refuses where each class has fewer than k patients.
    _, first, patient = np.unique(training.patient.astype(str), return_index=True, return_inverse=True)
    share = np.bincount(patient, training.outcome.classes) / np.bincount(patient)
    stratum = np.zeros(len(first)) if training.strata is None else training.strata[first]
    fold = np.empty(len(first), dtype=np.int64)
    fold[np.lexsort((rng.random(len(first)), stratum, share))] = np.arange(len(first)) % k
    return fold[patient]


def folds(training: TrainingSet, k: int, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """The positions to fit on and to hold out, for each fold; fewer than `k` only with fewer patients."""
    fold = fold_of(training, k, rng)
    return [(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in np.unique(fold)]


def held_out_scores(signature: Signature, training: TrainingSet, held: np.ndarray) -> np.ndarray:
    """Scores at the positions `held`, from a signature that was trained on the others. Never NaN."""
    measured = training.matrix.reindex(signature.inputs)
    if not isinstance(signature.model, Linear) or signature.model.scaling != "cohort":
        return predict(signature, measured.take(columns=held))
    z = on_cohort_scale(partial(cohort_z_scores, signature), measured, training, held)
    return Terms(signature.model, z).score


def on_cohort_scale(
    z_scores: Callable[[Matrix, np.ndarray], np.ndarray], measured: Matrix, training: TrainingSet, held: np.ndarray
) -> np.ndarray:
    """Return the samples at the positions `held` as `z_scores` against the other samples of their own cohort."""
    is_fitted = np.ones(len(training.outcome), bool)
    is_fitted[held] = False
    parts, positions = [], []
    for members in training.members:
        z = z_scores(measured.take(columns=members), is_fitted[members])
        parts.append(z[:, ~is_fitted[members]])
        positions.append(members[~is_fitted[members]])
    return np.hstack(parts)[:, pd.Index(np.concatenate(positions)).get_indexer(pd.Index(held))]
