"""The evidence of all cohorts together, and what it supports."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import pandas as pd

from splicesig.assets.classification import classifier_metrics
from splicesig.assets.cohorts import splits
from splicesig.assets.declare import asset, optional
from splicesig.assets.discovery import signature
from splicesig.assets.duplicates import duplicates, external_duplicates, same_patients
from splicesig.assets.overlap import training_overlap
from splicesig.assets.resampling import resampling
from splicesig.assets.scored import SCORED, is_judged, scored_sets
from splicesig.assets.step import Step
from splicesig.assets.validation import validation_metrics
from splicesig.phrases import listed
from splicesig.resources.result import Result
from splicesig.validation.cautions import cautions
from splicesig.validation.estimate import stack_tables
from splicesig.validation.evidence import Evidence, gather_evidence
from splicesig.validation.meta_analysis import pool_cohorts
from splicesig.validation.verdict import judge


@asset(
    by="study",
    group="validation",
    tables=["meta_analysis", "meta_analysis_cohorts"],
    needs=[*map(optional, SCORED), optional(external_duplicates)],
    settings=lambda at: {
        "covariates": at.study.covariates,
        "endpoints": {cohort: at.study.endpoint_of(cohort) for cohort in at.study.cohorts},
    },
)
def meta_analysis(step: Step) -> Result:
    """Each signature's held-out figures, pooled over cohorts by random effects, with every patient counted once."""
    study, pairs, parts = step.study, same_patients(step), []
    for name in study.signatures:
        cohorts = [each for each in study.cohorts if is_judged(step, each, name)]
        sets = [scored for cohort in cohorts for scored in scored_sets(step, cohort, name)]
        endpoints = {cohort: study.signatures[name].label or study.endpoint_of(cohort) for cohort in cohorts}
        measured = [each for each in study.external if study.cohorts[each].has(study.assay_of(name))]
        failed = [each for each in measured if each not in cohorts]
        tables = pool_cohorts(sets, study.covariates, endpoints, pairs, failed)
        parts.append({table: rows.assign(signature=name) for table, rows in tables.items()})
    return Result(stack_tables(parts))


_JUDGES = (validation_metrics, classifier_metrics)


@asset(
    by="study",
    group="validation",
    tables=["verdicts"],
    needs=[*map(optional, (signature, splits, duplicates, training_overlap, resampling, *_JUDGES, meta_analysis))],
    settings=lambda at: {"covariates": at.study.covariates, "signatures": list(at.study.signatures)},
    recalls=True,
)
def verdicts(step: Step) -> Result:
    """For each signature, in plain words: is it real, and does it add to the clinical variables?"""
    table, order = cache(step.table), list(step.study.signatures)

    def evidence_of(name: str) -> Evidence:
        def rows(of: str) -> pd.DataFrame:
            return table(of)[table(of)["signature"] == name]

        warnings = [*_gaps(step, name, table("checks")), *cautions(rows)]
        return replace(gather_evidence(rows), tried=_tried(step, name), warnings=warnings)

    evidence = [evidence_of(name) for name in order if step.find(signature, signature=name)]
    rows = judge(evidence, order, step.study.covariates) if evidence else pd.DataFrame()
    return Result({"verdicts": rows}, counts={row.signature: row.verdict for row in rows.itertuples()})


def _tried(step: Step, name: str) -> dict[str, int]:
    """How many distinct signatures each of its held-out cohorts has judged, under this name or another."""
    now = [
        (stored.signature, mark) for judged in _JUDGES for stored in step.each(judged) for mark in stored.about["marks"]
    ]
    ever = [*step.recalled, *(mark for _, mark in now)]
    return {
        own["cohort"]: len(
            {m["signature"] for m in ever if m["cohort"] == own["cohort"] or m["patients"] == own["patients"]}
        )
        for whose, own in now
        if whose == name
    }


def _gaps(step: Step, name: str, checks: pd.DataFrame) -> Iterator[str]:
    """What failed, or could not be checked."""
    failed = [row for row in step.failures if row["signature"] in (None, name)]
    if steps := dict.fromkeys(
        f"{row['asset']} for {row['cohort']}" if row["cohort"] else str(row["asset"]) for row in failed
    ):
        yield f"Incomplete: {listed(steps)} failed, and this verdict rests on the rest."
    spec, judged = step.study.signatures[name], _tried(step, name)
    overlaps = [stored for stored in step.each(training_overlap) if stored.signature == name]
    if judged and (spec.coefficients or not all(stored.record["checked"] for stored in overlaps)):
        why = (
            "a table of coefficients names none" if spec.coefficients else "no .private file lies beside the signature"
        )
        yield f"Overlap with its training patients could not be checked, since {why}."
    own = checks[~checks["passed"].astype(bool) & (checks["signature"].isna() | (checks["signature"] == name))]
    for check in own.itertuples():
        where = f" in {check.cohort}" if pd.notna(check.cohort) else ""
        yield f"Failed check ({check.name.replace('_', ' ')}{where}): {check.detail}"
