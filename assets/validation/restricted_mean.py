"""The asset that estimates the restricted mean survival time of each risk group."""

from splicesig.assets.definition import asset
from splicesig.assets.validation.scored_sets import SCORED, is_scored_for_survival, scored_sets
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.validation.estimate import stack


@asset(
    by="signature and cohort",
    group_name="validation",
    tables=["restricted_means"],
    deps=SCORED,
    applies=lambda at: is_scored_for_survival(at) and at.study.validation.restricted_mean is not None,
    settings=lambda at: at.study.validation.restricted_mean,
)
def restricted_means(step: Step, horizon: float) -> Result:
    """Each risk group's restricted mean survival time, and their difference."""
    from splicesig.analyses.restricted_mean import means  # lifelines is slow to import.

    rows = stack([means.restricted_means(scored, horizon) for scored in scored_sets(step)])
    return Result({"restricted_means": rows})
