"""Cross-validation within the training patients."""

import numpy as np

from splicesig.discovery.training import TrainingSet
from splicesig.signature.file import Linear, Signature
from splicesig.signature.scoring import predict, score_samples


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
    scores = np.empty(len(training.outcome))
    for members in training.members:
        scored = score_samples(signature, measured.take(columns=members), "cohort", ~np.isin(members, held))
        scores[members] = scored.table["score"].fillna(0.0)
    return scores[held]
