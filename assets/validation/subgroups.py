"""The asset that compares the locked risk groups within named subgroups, and after landmarks."""

from dataclasses import dataclass

from splicesig.analyses.subgroups.survival import after_landmarks, within_subgroups
from splicesig.assets.definition import asset
from splicesig.assets.inputs.named_variables import named_variables, with_named
from splicesig.assets.inputs.samples import secondary_outcomes
from splicesig.assets.validation.scored_sets import (
    SCORED,
    is_scored_for_survival,
    scored_sets,
)
from splicesig.matrix import Tables
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.study.validation import Cuts
from splicesig.validation.estimate import stack_tables
from splicesig.validation.robustness.secondary_endpoints import by_endpoint


@dataclass(frozen=True)
class SubgroupSettings:
    variables: list[str]
    cuts: Cuts
    landmarks: list[float]


@asset(
    by="signature and cohort",
    group_name="validation",
    tables=["subgroup_risk_groups", "subgroup_curves"],
    deps=[*SCORED, named_variables],
    applies=lambda at: (
        is_scored_for_survival(at) and bool(at.study.validation.subgroups or at.study.validation.landmarks)
    ),
    settings=lambda at: SubgroupSettings(list((own := at.study.validation).subgroups), own.subgroups, own.landmarks),
)
def subgroup_survival(step: Step, settings: SubgroupSettings) -> Result:
    """The locked risk groups within each named subgroup, and among the patients who reach each landmark."""
    secondary, parts = secondary_outcomes(step, step.cohort), list[Tables]()
    for whole in scored_sets(step):
        scored = with_named(step, whole, settings.variables)
        for endpoint, followed in ((None, scored), *by_endpoint(scored, secondary)):
            parts += within_subgroups(followed, settings.cuts, endpoint)
        parts += after_landmarks(scored, settings.landmarks)
    return Result(stack_tables(parts))
