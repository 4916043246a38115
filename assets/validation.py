"""How each locked survival signature does in each cohort."""

from splicesig.assets.cohorts import samples, splits
from splicesig.assets.declare import asset
from splicesig.assets.discovery import locked_signature
from splicesig.assets.duplicates import duplicates
from splicesig.assets.patients import survival_of
from splicesig.assets.scored import (
    SCORED,
    analysed_rows,
    clinical_columns,
    headline,
    is_scored_for_survival,
    judgments,
    scored_sets,
)
from splicesig.assets.step import Step
from splicesig.resources.result import Result
from splicesig.validation.baseline import baseline_characteristics as describe
from splicesig.validation.batches import batch_checks
from splicesig.validation.estimate import stack, stack_tables
from splicesig.validation.metrics import survival_metrics
from splicesig.validation.risk_groups import risk_group_tables
from splicesig.validation.secondary import secondary_tables
from splicesig.validation.subgroups import follow_up_concordance, score_associations, subgroup_effects


@asset(
    by="cohort",
    group="patients",
    tables=["baseline_characteristics"],
    needs=[samples, splits, duplicates],
    settings=lambda at: {"survival": at.study.has_survival, "split": at.study.split.column},
)
def baseline_characteristics(step: Step) -> Result:
    """Who was studied, in each subset: a paper's first table."""
    survival = step.study.has_survival and step.read(samples).table("samples")["eligible"].any()
    parts = []
    for subset, rows in analysed_rows(step, step.cohort, survival).groupby("subset"):
        outcome = survival_of(rows) if survival else None
        clinical = clinical_columns(step, rows).drop(columns=[step.study.split.column], errors="ignore")
        parts.append(describe(clinical, outcome).assign(subset=subset))
    return Result({"baseline_characteristics": stack(parts)})


@asset(
    by="signature and cohort",
    group="validation",
    tables=[
        "validation_metrics",
        "risk_groups",
        "survival_curves",
        "secondary_metrics",
        "subgroups",
        "follow_up_concordance",
        "score_associations",
        "batch_checks",
    ],
    needs=SCORED,
    applies=is_scored_for_survival,
    settings=lambda at: {"horizons": at.study.horizons, "endpoint": at.study.endpoint_of(at.cohort)},
)
def validation_metrics(step: Step) -> Result:
    """How well the locked score predicts outcome: overall, by risk group, in subgroups and within batches."""
    locked, horizons = locked_signature(step), step.study.horizons
    secondary = step.read(samples).table("secondary_outcomes")
    sets, parts = scored_sets(step), []
    for scored in sets:
        parts.append(
            {"validation_metrics": survival_metrics(locked, scored, horizons, step.study.endpoint_of(step.cohort))}
        )
        parts.append(secondary_tables(locked, scored, secondary, horizons))
        if len(scored):
            parts.append(risk_group_tables(locked, scored))
            parts.append(
                {
                    "subgroups": subgroup_effects(scored),
                    "follow_up_concordance": follow_up_concordance(scored),
                    "score_associations": score_associations(scored),
                    "batch_checks": batch_checks(scored),
                }
            )
    tables = stack_tables(parts)
    return Result(tables, counts=headline(tables, "c_index", "C"), marks=judgments(step, sets))
