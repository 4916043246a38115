"""The asset that asks whether a score follows a clinical column that the study does not adjust for."""

import pandas as pd

from splicesig.assets.definition import asset, optional
from splicesig.assets.discovery.signature import locked_signature, signature, target_of
from splicesig.assets.inputs.samples import described_columns, splits
from splicesig.assets.validation.held_out import HELD_OUT, held_out_patients
from splicesig.assets.validation.scored_sets import SCORED
from splicesig.population import BATCH
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.validation.estimate import stack
from splicesig.validation.robustness.unnamed_variables import unnamed_variables as explain


@asset(by="study", group_name="validation", tables=["unnamed_variables"], deps=[*map(optional, SCORED), *HELD_OUT])
def unnamed_variables(step: Step) -> Result:
    """The clinical columns that explain much of a score in held-out patients, and the result within their levels."""
    cohorts, parts = sorted(stored.cohort for stored in step.each(splits)), []
    for name in (stored.signature for stored in step.each(signature)):
        if locked_signature(step, name).model is None:
            continue
        columns = {cohort: _candidates(step, cohort, target_of(step, name).label) for cohort in cohorts}
        for sets in held_out_patients(step, name, cohorts).values():
            parts.append(explain(sets, columns).assign(signature=name))
    return Result({"unnamed_variables": stack(parts)})


def _candidates(step: Step, cohort: str, label: str | None) -> pd.DataFrame:
    """Return the clinical columns that the score is not adjusted for, which for a classifier include the covariates."""
    named = step.read(splits, cohort).record
    allowed_for = [BATCH, *named["strata"], *([label] if label else named["covariates"])]
    return described_columns(step, cohort).drop(columns=allowed_for, errors="ignore")
