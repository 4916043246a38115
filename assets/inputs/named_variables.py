"""The asset that reads the clinical variables that the `validation:` block names, and helpers that fetch them."""

from dataclasses import dataclass, replace

import pandas as pd
from pandas.api.types import is_numeric_dtype

from splicesig.assets.definition import asset
from splicesig.assets.inputs.measurements import expression, psi
from splicesig.assets.inputs.samples import Enrolment, enrol, samples
from splicesig.cohort.columns import OWN_COLUMNS
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.study.validation import Cuts
from splicesig.validation.scored import ScoredSet


@dataclass(frozen=True)
class VariableSettings:
    enrolment: Enrolment
    variables: list[str]
    cuts: Cuts


# Not in `samples`, where a new column would have all of discovery computed again.
@asset(
    by="cohort",
    group_name="patients",
    deps=[samples, psi, expression],
    applies=lambda at: at.study.has_survival and bool(at.study.validation.variables),
    settings=lambda at: VariableSettings(
        Enrolment.of(at), at.study.validation.variables, at.study.validation.subgroups
    ),
)
def named_variables(step: Step, settings: VariableSettings) -> Result:
    """Each sample's values of the variables that are named for subgroups or the case mix."""
    enrolment = replace(settings.enrolment, optional=[*settings.enrolment.optional, *settings.variables])
    table = enrol(step, enrolment).table.set_index("sample")
    clinical = table.drop(columns=[name for name in OWN_COLUMNS if name != "tissue"], errors="ignore")
    found = clinical.reindex(columns=settings.variables).dropna(axis=1, how="all")
    notes = [
        f"{enrolment.cohort.clinical.file.name} has no values of {name}, which `validation` names. "
        f"If another column holds them, set `columns: {{{name}: COLUMN}}`."
        for name in settings.variables
        if name not in found
    ]
    notes += [
        f"{name} is not a number here, so its subgroups are its levels and its cut is not used."
        for name, values in found.items()
        if settings.cuts.get(str(name)) and not is_numeric_dtype(values)
    ]
    return Result(private={"values": found.reset_index()}, counts={"variables": found.shape[1]}, notes=notes)


def named_values(step: Step, cohort: str, names: list[str], index: pd.Index) -> pd.DataFrame:
    """Return these samples' values of those of the named variables that the cohort has."""
    if not (stored := step.find(named_variables, cohort)):
        return pd.DataFrame(index=index)
    values = stored.table("values").set_index("sample")
    return values[[name for name in names if name in values]].reindex(index)


def with_named(step: Step, scored: ScoredSet, names: list[str]) -> ScoredSet:
    """Return the scored set with the named variables among its clinical ones."""
    values = named_values(step, scored.cohort, names, scored.samples)
    return replace(scored, clinical=scored.clinical.assign(**values))
