"""Leave-one-cohort-out: all of discovery repeated without each cohort, whose patients are then scored."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from splicesig.discovery.method import STAGES
from splicesig.discovery.pipeline import advance, begin, lock
from splicesig.discovery.recipe import Recipe
from splicesig.discovery.training import TrainingSet
from splicesig.errors import InputError
from splicesig.matrix import Tables
from splicesig.signature.file import Signature
from splicesig.signature.scoring import Scores, score_samples
from splicesig.validation.estimate import attempt, stack
from splicesig.validation.meta_analysis import ranking_of
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import LEFT_OUT


@dataclass(frozen=True, eq=False)
class Division:
    cohort: str
    held: np.ndarray
    fit: np.ndarray
    """Masks of the training samples. A patient who is in both this cohort and another is not fitted on."""


def divisions(training: TrainingSet, pairs: pd.DataFrame) -> Iterator[Division]:
    """Yield a division of the training samples for each cohort. `pairs` is from `duplicates.certain_pairs`."""
    for cohort in np.unique(training.cohort):
        yield Division(cohort, training.cohort == cohort, apart_from(training, cohort, pairs))


def apart_from(training: TrainingSet, cohort: str, pairs: pd.DataFrame) -> np.ndarray:
    """Return a mask of the samples that are neither in this cohort nor of its patients."""
    twins = pairs.loc[pairs["cohort"] == cohort, ["other_cohort", "other_sample"]]
    return (training.cohort != cohort) & ~training.keys.isin(list(twins.itertuples(index=False)))


def leave_cohorts_out(training: TrainingSet, recipe: Recipe, seed: int, pairs: pd.DataFrame) -> Tables:
    """Return the rows of `leave_one_cohort_out` and `left_out_scores`.

    Discovery reads nothing of the cohort that is left out, not even the names of its features.
    """
    training, rows, parts = training.in_order(), [], []
    for division in divisions(training, pairs):
        signature = _discover(training.take(division.fit), recipe, seed)
        held = training.take(division.held)
        scores = score_samples(signature, held.matrix, "cohort" if training.differs_by_cohort else "training")
        scored = scores.table["score"].notna().to_numpy()
        parts.append(scores.table.loc[scored, ["sample", "score", "risk_group"]].assign(cohort=division.cohort))
        found = _scored_set(held, scores).keep(scored, scores.note or "nobody was scored").in_known_strata()
        unscored = (
            f"{(~scored).sum():,} have too many missing values for a score" if 0 < scored.sum() < len(scored) else None
        )
        rows.append(
            {"cohort": division.cohort, "training_patients": int(division.fit.sum()), **found.counts}
            | scores.measured(signature)
            | attempt(ranking_of, found).noting(unscored).row()
        )
    return {"leave_one_cohort_out": pd.DataFrame(rows), "left_out_scores": stack(parts)}


def _discover(training: TrainingSet, recipe: Recipe, seed: int) -> Signature:
    """Return the signature of the other cohorts, or an empty one if they cannot give any.

    Its weights are not calibrated, since their scale changes no ranking.
    """
    try:
        if not training.rarer_patients:
            raise InputError("the other cohorts have no event, or only one class.")
        return lock(advance(begin(training), recipe, STAGES, seed, diagnostics=False, calibrate=False), recipe, seed)
    except InputError as error:
        return Signature(recipe=recipe.name, assay=training.assay, note=f"No signature: {error}")


def _scored_set(held: TrainingSet, scores: Scores) -> ScoredSet:
    score, clinical = scores.table["score"].to_numpy(), held.clinical.set_axis(held.matrix.samples)
    return ScoredSet(
        held.outcome, clinical, stratifiers=held.stratifiers, subset=LEFT_OUT, score=score, patient=held.patient
    )
