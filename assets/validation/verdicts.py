"""The asset that gives each signature's verdict, from all its held-out results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import pandas as pd

from splicesig.assets.definition import asset, optional
from splicesig.assets.discovery.signature import signature, source_of
from splicesig.assets.inputs.covariates import covariates
from splicesig.assets.validation.classification import classifier_metrics
from splicesig.assets.validation.meta_analysis import meta_analysis
from splicesig.assets.validation.metrics import validation_metrics
from splicesig.assets.validation.published import published_ranking
from splicesig.assets.validation.resampling import resampling
from splicesig.assets.validation.scored_sets import SCORED
from splicesig.assets.validation.training_overlap import training_overlap
from splicesig.assets.validation.unnamed_variables import unnamed_variables
from splicesig.findings import Finding
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.verdict.cautions import cautions
from splicesig.verdict.decision import judge
from splicesig.verdict.evidence import Evidence, gather_evidence
from splicesig.verdict.tries import count_tries

_EVIDENCE = (
    *(resampling, validation_metrics, classifier_metrics, meta_analysis),
    *(unnamed_variables, published_ranking, covariates),
)


@dataclass(frozen=True)
class VerdictSettings:
    covariates: list[str]
    signatures: list[str]


@asset(
    by="study",
    group_name="validation",
    tables=["verdicts", "findings"],
    deps=[*map(optional, SCORED), *map(optional, _EVIDENCE)],
    settings=lambda at: VerdictSettings(at.study.covariates, list(at.study.signatures)),
    recalls=count_tries,
)
def verdicts(step: Step, settings: VerdictSettings) -> Result:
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
    """Yield a finding for whatever failed, or could not be checked, for this signature."""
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
