"""The asset that checks that some cohort has each covariate that the study names."""

from splicesig.assets.definition import asset, optional
from splicesig.assets.inputs.samples import described_columns, samples_by_subset, splits
from splicesig.cohort.levels import unshared_levels
from splicesig.errors import InputError, suggest
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@asset(
    by="study",
    group_name="patients",
    deps=[optional(splits)],
    applies=lambda at: bool(at.study.covariates),
    settings=lambda at: at.study.covariates,
)
def covariates(step: Step, names: list[str]) -> Result:
    """How many samples have each covariate. Any one cohort may lack it, but a name that all lack is a mistake."""
    cohorts = [stored.cohort for stored in step.each(splits)]
    counts = {name: sum(int(samples_by_subset(step, each)[name].count()) for each in cohorts) for name in names}
    if (absent := [name for name in names if not counts[name]]) and not step.failures:
        hint = suggest(absent[0], (column for each in cohorts for column in described_columns(step, each)))
        raise InputError(
            f"covariates: no cohort has values of '{absent[0]}'. {hint} "
            f"To use another column, set `columns: {{{absent[0]}: COLUMN}}`."
        )
    rows = {cohort: samples_by_subset(step, cohort) for cohort in cohorts}
    return Result(counts=counts, notes=[note for name in names for note in unshared_levels(name, rows)])
