"""Permutations of outcomes that leave the folds, the strata and each patient's samples intact."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from splicesig.discovery.training import TrainingSet


class Permutations:
    """Permutations, uniform over the arrangements that give every fold of every stratum the events that it had.

    The folds were stratified on the real outcomes. Conditioning on that keeps the test exact, and keeps each
    fold's measurements the same in every permutation. A patient trades all their samples' records with one
    who has as many in the same strata, and they are then shuffled among that patient's samples.
    """

    def __init__(self, training: TrainingSet, fold: np.ndarray) -> None:
        patients = list(pd.Series(fold).groupby(training.patient.astype(str)).indices.values())
        strata = np.zeros(len(fold), int) if training.strata is None else training.strata
        kinds = [tuple(strata[samples]) for samples in patients]
        events = [int(training.outcome.classes[samples].sum()) for samples in patients]
        self._by_outcome = _blocks(patients, zip(kinds, events, strict=True))
        self._by_fold = _blocks(patients, zip(kinds, (fold[samples[0]] for samples in patients), strict=True))
        self._owner = pd.MultiIndex.from_arrays([strata, training.patient.astype(str)]).factorize()[0]

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """Return a random `order`, in which sample i takes the record of sample `order[i]`."""
        # First each record moves to any fold, in exchange for a like one; then to any place in that fold.
        order = np.arange(len(self._owner))
        for block in (*self._by_outcome, *self._by_fold):
            order[block] = order[rng.permutation(block)]
        order[np.argsort(self._owner, kind="stable")] = order[np.lexsort((rng.random(len(order)), self._owner))]
        return order


def _blocks(patients: list[np.ndarray], keys: Iterable[Hashable]) -> list[np.ndarray]:
    """Return, for each key, the positions of its patients' samples: (patients, samples of each)."""
    blocks = defaultdict(list)
    for samples, key in zip(patients, keys, strict=True):
        blocks[key].append(samples)
    return [np.array(block) for block in blocks.values()]
