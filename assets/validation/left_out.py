"""The asset that tests whether discovery carries from some cohorts to another, and the helper that reads it."""

from dataclasses import dataclass, replace

import pandas as pd

from splicesig.assets.definition import Partition, asset, of_discovery
from splicesig.assets.discovery.stages import ALL_METHODS, Stages
from splicesig.assets.inputs.cohort_data import TRAINING, Training, training_set
from splicesig.assets.inputs.duplicates import duplicates, same_patients
from splicesig.assets.validation.scored_sets import development_cohorts, rescored
from splicesig.resampling.left_out import leave_cohorts_out
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import LEFT_OUT

BY_DEFAULT_FROM = 3
"""The fewest discovery cohorts at which each is left out by default.

With two cohorts, each half learns from too little to speak for the whole.
"""


def leaves_out(at: Partition) -> bool:
    asked = [each.leave_one_cohort_out for each in (at.spec.resampling, at.study.resampling)]
    cohorts = len(at.study.discovery)
    wanted = next((each for each in asked if each is not None), cohorts >= BY_DEFAULT_FROM)
    return wanted and cohorts > 1 and not at.spec.imported


@dataclass(frozen=True)
class LeftOutSettings:
    stages: Stages
    training: Training


@asset(
    by="signature",
    group_name="validation",
    tables=["leave_one_cohort_out", "left_out_scores"],
    deps=[*TRAINING, of_discovery(duplicates)],
    applies=leaves_out,
    spreads=True,
    settings=lambda at: LeftOutSettings(Stages.up_to("cutoff", at), Training.of(at)),
    loads=ALL_METHODS,
)
def leave_one_cohort_out(step: Step, settings: LeftOutSettings) -> Result:
    """All of discovery repeated without each discovery cohort in turn, and measured in that cohort."""
    stages = settings.stages
    tables = leave_cohorts_out(training_set(step, settings.training), stages.recipe, stages.seed, same_patients(step))
    measured = tables["leave_one_cohort_out"].dropna(subset="value")
    return Result(tables, counts={row.cohort: f"{row.value:.2f}" for row in measured.itertuples()})


def left_out_sets(step: Step, name: str) -> list[ScoredSet]:
    """Return each discovery cohort as scored by the signature that was found without it. Needs `SCORED` too."""
    if (stored := step.find(leave_one_cohort_out, signature=name)) is None:
        return []
    scores, sets = stored.table("left_out_scores"), []
    for row in stored.table("leave_one_cohort_out").itertuples():
        scored = rescored(step, row.cohort, name, scores[scores["cohort"] == row.cohort], LEFT_OUT)
        reason = row.note if pd.notna(row.note) and not len(scored) else None
        sets.append(replace(scored, unscored_reason=reason, apparent=row.cohort in development_cohorts(step, name)))
    return [scored.if_enough() for scored in sets]
