"""The asset that pools each signature's held-out results over the cohorts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from splicesig.assets.definition import Partition, asset, optional
from splicesig.assets.discovery.signature import locked_signature, signature, target_of
from splicesig.assets.inputs.duplicates import external_duplicates, same_patients
from splicesig.assets.validation.added_value import clinical_models, locked_models
from splicesig.assets.validation.left_out import leave_one_cohort_out, left_out_sets
from splicesig.assets.validation.scored_sets import SCORED, evaluation_marks, has_scores, scored_sets
from splicesig.resources.planning.marks import Mark
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.file import identity
from splicesig.validation.added_value.gain import pooled_gain
from splicesig.validation.estimate import stack, stack_tables
from splicesig.validation.meta_analysis import held_out_sets, pool_cohorts
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import LEFT_OUT


@dataclass(frozen=True)
class MetaAnalysisSettings:
    covariates: list[str]
    endpoints: dict[str, str]
    external: dict[str, list[str]]
    """For each signature, the validation cohorts that have its assay."""
    primary: str

    @classmethod
    def of(cls, at: Partition) -> Self:
        study = at.study
        external = {
            name: [cohort for cohort in study.external if study.cohorts[cohort].has(study.assay_of(name))]
            for name in study.signatures
        }
        return cls(
            study.covariates, {cohort: study.endpoint_of(cohort) for cohort in study.cohorts}, external, study.primary
        )


@asset(
    by="study",
    group_name="validation",
    tables=["meta_analysis", "meta_analysis_cohorts", "pooled_gains"],
    deps=[*map(optional, SCORED), *map(optional, (external_duplicates, leave_one_cohort_out, clinical_models))],
    settings=MetaAnalysisSettings.of,
)
def meta_analysis(step: Step, settings: MetaAnalysisSettings) -> Result:
    """Each signature's held-out figures, pooled over cohorts by random effects, with every patient counted once."""
    pairs, parts, marks = same_patients(step), [], []
    for name, measured in settings.external.items():
        cohorts = [each for each in settings.endpoints if has_scores(step, each, name)]
        if not cohorts:
            continue
        sets = [scored for cohort in cohorts for scored in scored_sets(step, cohort, name)]
        marks += _with_role(step, name, sets, "primary" if name == settings.primary else "secondary")
        sets += left_out_sets(step, name)
        endpoints = {cohort: target_of(step, name).label or settings.endpoints[cohort] for cohort in settings.endpoints}
        failed = [each for each in measured if each not in cohorts]
        tables = pool_cohorts(sets, settings.covariates, endpoints, pairs, failed)
        if not isinstance(models := locked_models(step, name), str):
            # The clinical models were fitted on any training patients, even where the signature was not.
            unseen = [replace(each, apparent=each.apparent or each.subset == "train") for each in sets]
            by_subset = held_out_sets([each for each in unseen if each.subset != LEFT_OUT], pairs)
            tables["pooled_gains"] = stack([pooled_gain(models, [s for s, _ in own]) for own in by_subset.values()])
        parts.append({table: rows.assign(signature=name) for table, rows in tables.items()})
    return Result(stack_tables(parts), marks=marks)


def _with_role(step: Step, name: str, sets: Sequence[ScoredSet], role: str) -> list[Mark]:
    """Return marks of the role in which each cohort judged the signature. Training patients judge it by resampling."""
    about = {"name": name, "role": role}
    if genes := step.read(signature, signature=name).record["list"]:
        about["list"] = genes
    locked = locked_signature(step, name)
    trained = [
        {"cohort": each.cohort, "signature": identity(locked)} for each in sets if each.apparent and locked.model
    ]
    return [{**mark, **about} for mark in (*evaluation_marks(step, sets, name), *trained)]
