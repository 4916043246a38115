"""The evidence of all cohorts together, and what it supports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import pandas as pd

from splicesig.assets.added_value import clinical_models, locked_models
from splicesig.assets.classification import classifier_metrics
from splicesig.assets.covariates import covariates
from splicesig.assets.definition import Partition, asset, optional
from splicesig.assets.duplicates import external_duplicates, same_patients
from splicesig.assets.left_out import leave_one_cohort_out, left_out_sets
from splicesig.assets.overlap import training_overlap
from splicesig.assets.published import published_ranking
from splicesig.assets.resampling import resampling
from splicesig.assets.scored import SCORED, is_judged, judgments, scored_sets
from splicesig.assets.signature import locked_signature, signature, source_of, target_of
from splicesig.assets.unnamed import unnamed_variables
from splicesig.assets.validation import validation_metrics
from splicesig.findings import Finding
from splicesig.resources.marks import Mark
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.file import identity
from splicesig.validation.added_value import pooled_gain
from splicesig.validation.cautions import cautions
from splicesig.validation.estimate import stack, stack_tables
from splicesig.validation.evidence import Evidence, gather_evidence
from splicesig.validation.meta_analysis import held_out_sets, pool_cohorts
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import LEFT_OUT
from splicesig.validation.tries import count_tries
from splicesig.validation.verdict import judge


@dataclass(frozen=True)
class Pooling:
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
    settings=Pooling.of,
)
def meta_analysis(step: Step, settings: Pooling) -> Result:
    """Each signature's held-out figures, pooled over cohorts by random effects, with every patient counted once."""
    pairs, parts, marks = same_patients(step), [], []
    for name, measured in settings.external.items():
        cohorts = [each for each in settings.endpoints if is_judged(step, each, name)]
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
    """Marks of the role in which each cohort judged the signature. Training patients judge it by resampling."""
    about = {"name": name, "role": role}
    if genes := step.read(signature, signature=name).record["list"]:
        about["list"] = genes
    locked = locked_signature(step, name)
    trained = [
        {"cohort": each.cohort, "signature": identity(locked)} for each in sets if each.apparent and locked.model
    ]
    return [{**mark, **about} for mark in (*judgments(step, sets, name), *trained)]


_EVIDENCE = (
    *(resampling, validation_metrics, classifier_metrics, meta_analysis),
    *(unnamed_variables, published_ranking, covariates),
)


@dataclass(frozen=True)
class Weighing:
    covariates: list[str]
    signatures: list[str]


@asset(
    by="study",
    group_name="validation",
    tables=["verdicts", "findings"],
    deps=[*map(optional, SCORED), *map(optional, _EVIDENCE)],
    settings=lambda at: Weighing(at.study.covariates, list(at.study.signatures)),
    recalls=count_tries,
)
def verdicts(step: Step, settings: Weighing) -> Result:
    """For each signature, in plain words: is it real, and does it add to the clinical variables?"""
    table, order = cache(step.table), settings.signatures

    def evidence_of(name: str) -> Evidence:
        def rows(of: str) -> pd.DataFrame:
            return table(of)[table(of)["signature"] == name]

        tries = step.recalled.get(name, {})
        warnings = [*_gaps(step, name, bool(tries.get("tried")), table("checks")), *cautions(rows)]
        return replace(gather_evidence(rows), **tries, warnings=warnings)

    evidence = [evidence_of(name) for name in order if step.find(signature, signature=name)]
    if not evidence:
        return Result()
    tables = judge(evidence, order, settings.covariates)
    return Result(tables, counts={row.signature: row.summary for row in tables["verdicts"].itertuples()})


def _gaps(step: Step, name: str, was_judged: bool, checks: pd.DataFrame) -> Iterator[Finding]:
    """What failed, or could not be checked."""
    failed = [row for row in step.failures if row["signature"] in (None, name)]
    if steps := dict.fromkeys(
        f"{row['asset']} for {row['cohort']}" if row["cohort"] else str(row["asset"]) for row in failed
    ):
        yield Finding.of("incomplete", steps=list(steps))
    source = source_of(step, name)
    overlaps = [stored for stored in step.each(training_overlap) if stored.signature == name]
    names_no_patients = source in ("coefficients", "genes")
    if was_judged and any(stored.record.get("by_accession") for stored in overlaps):
        yield Finding("overlap_by_accession")
    elif was_judged and (names_no_patients or not all(stored.record["checked"] for stored in overlaps)):
        yield Finding.of("overlap_unchecked", source=source)
    if unmatched := [str(stored.cohort) for stored in overlaps if stored.record.get("records_only")]:
        yield Finding.of("overlap_by_records", cohorts=unmatched)
    own = checks[~checks["passed"].astype(bool) & (checks["signature"].isna() | (checks["signature"] == name))]
    for check in own.itertuples():
        yield Finding.of("failed_check", name=check.name, cohort=check.cohort, detail=check.detail)
