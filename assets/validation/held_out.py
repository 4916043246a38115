"""A helper with which assets read all the patients who were held out of one signature, in whichever way."""

from collections.abc import Sequence

from splicesig.assets.definition import optional
from splicesig.assets.inputs.duplicates import external_duplicates, same_patients
from splicesig.assets.validation.left_out import leave_one_cohort_out, left_out_sets
from splicesig.assets.validation.resampling import resampling
from splicesig.assets.validation.scored_sets import development_cohorts, has_scores, rescored, scored_sets
from splicesig.resources.step import Step
from splicesig.validation.meta_analysis import held_out_sets
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import CROSS_VALIDATED

HELD_OUT = list(map(optional, (external_duplicates, leave_one_cohort_out, resampling)))
"""The deps that `held_out_patients` needs besides `SCORED`."""


def held_out_patients(step: Step, name: str, cohorts: Sequence[str]) -> dict[str, list[ScoredSet]]:
    """Return a signature's held-out patients, by subset.

    These are the external cohorts and test splits; then each cohort left out, or else the first cross-validation.
    """
    sets = [
        scored for cohort in cohorts if has_scores(step, cohort, name) for scored in scored_sets(step, cohort, name)
    ]
    left_out = left_out_sets(step, name)
    distinct = held_out_sets([*sets, *left_out], same_patients(step))
    found = {subset: [scored for scored, _ in own] for subset, own in distinct.items()}
    if left_out or not (stored := step.find(resampling, signature=name)):
        return found
    folds = stored.table("cv_scores").query("repeat == 1")
    for cohort, rows in folds[~folds["cohort"].isin(development_cohorts(step, name))].groupby("cohort"):
        if has_scores(step, str(cohort), name):
            scored = rescored(step, str(cohort), name, rows, CROSS_VALIDATED)
            # Scores of different folds come from different signatures, so patients are compared within one.
            fold = rows.set_index("sample").loc[scored.samples, "fold"].to_numpy()
            found.setdefault(CROSS_VALIDATED, []).append(scored.within("fold", fold))
    return found
