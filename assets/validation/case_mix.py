"""The asset that measures how the cohorts differ in their patients."""

from dataclasses import dataclass

from splicesig.analyses.case_mix.pooling import CohortPatients, pool_case_mix
from splicesig.assets.definition import asset, optional
from splicesig.assets.inputs.duplicates import duplicates, external_duplicates, same_patients
from splicesig.assets.inputs.named_variables import named_values, named_variables
from splicesig.assets.inputs.samples import splits
from splicesig.assets.validation.scored_sets import (
    analysed_rows,
)
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@dataclass(frozen=True)
class CaseMixSettings:
    variables: list[str]
    endpoints: dict[str, str]


@asset(
    by="study",
    group_name="patients",
    tables=["case_mix", "case_mix_cohorts"],
    deps=list(map(optional, (splits, duplicates, external_duplicates, named_variables))),
    applies=lambda at: at.study.has_survival and at.study.validation.case_mix is not None,
    settings=lambda at: CaseMixSettings(
        at.study.validation.case_mix or [], {name: at.study.endpoint_of(name) for name in at.study.cohorts}
    ),
)
def case_mix(step: Step, settings: CaseMixSettings) -> Result:
    """How the cohorts differ in their patients and share of events: a meta-analysis, with Egger's test."""
    cohorts = []
    for name, endpoint in settings.endpoints.items():
        needed = [splits, duplicates, named_variables] if settings.variables else [splits, duplicates]
        if all(step.find(each, name) for each in needed) and len(rows := analysed_rows(step, name, True)):
            clinical = named_values(step, name, settings.variables, rows.index)
            cohorts.append(CohortPatients(name, endpoint, rows["event"].astype(bool), clinical))
    return Result(pool_case_mix(cohorts, settings.variables, same_patients(step)))
