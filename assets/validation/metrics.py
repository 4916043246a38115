"""The assets that describe each cohort's patients, and measure how each locked survival signature does there."""

from dataclasses import dataclass

from splicesig.assets.definition import MAIN_LINE, asset, optional
from splicesig.assets.discovery.signature import locked_signature
from splicesig.assets.inputs.cohort_data import survival_of
from splicesig.assets.inputs.duplicates import duplicates
from splicesig.assets.inputs.named_variables import named_variables, with_named
from splicesig.assets.inputs.samples import samples_by_subset, secondary_outcomes, splits
from splicesig.assets.validation.headline import headline
from splicesig.assets.validation.scored_sets import (
    SCORED,
    analysed_rows,
    clinical_columns,
    evaluation_marks,
    is_scored_for_survival,
    scored_sets,
)
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.study.validation import Cuts
from splicesig.validation.characteristics import baseline_characteristics as describe
from splicesig.validation.estimate import stack, stack_tables
from splicesig.validation.metrics import survival_metrics
from splicesig.validation.populations import population_tables
from splicesig.validation.risk_groups import risk_group_tables
from splicesig.validation.robustness.batches import batch_checks
from splicesig.validation.robustness.secondary_endpoints import secondary_tables
from splicesig.validation.robustness.subgroups import follow_up_concordance, score_associations, subgroup_effects
from splicesig.validation.robustness.time_effects import time_effects


@dataclass(frozen=True)
class CharacteristicsSettings:
    survival: bool
    split_column: str | None


@asset(
    by="cohort",
    group_name="patients",
    tables=["baseline_characteristics"],
    deps=[splits, duplicates],
    settings=lambda at: CharacteristicsSettings(at.study.has_survival, at.study.split.column),
)
def baseline_characteristics(step: Step, settings: CharacteristicsSettings) -> Result:
    """Who was studied, in each subset: a paper's first table."""
    survival = settings.survival and samples_by_subset(step, step.cohort)["eligible"].any()
    parts = []
    for subset, rows in analysed_rows(step, step.cohort, survival).groupby("subset"):
        outcome = survival_of(rows) if survival else None
        clinical = clinical_columns(step, step.cohort, rows).drop(columns=[settings.split_column], errors="ignore")
        parts.append(describe(clinical, outcome).assign(subset=subset))
    return Result({"baseline_characteristics": stack(parts)})


@dataclass(frozen=True)
class MetricSettings:
    horizons: list[float]
    endpoint: str
    cuts: Cuts


@asset(
    by="signature and cohort",
    group_name=MAIN_LINE,
    tables=[
        "validation_metrics",
        "risk_groups",
        "survival_curves",
        "secondary_metrics",
        "subgroups",
        "follow_up_concordance",
        "score_associations",
        "batch_checks",
        "time_effects",
        "populations",
        "omitted_patients",
    ],
    deps=[*SCORED, optional(named_variables)],
    applies=is_scored_for_survival,
    settings=lambda at: MetricSettings(
        at.study.horizons, at.study.endpoint_of(at.cohort), at.study.validation.subgroups
    ),
)
def validation_metrics(step: Step, settings: MetricSettings) -> Result:
    """How well the locked score predicts outcome: overall, by risk group, in subgroups and over time."""
    locked, horizons = locked_signature(step), settings.horizons
    secondary = secondary_outcomes(step, step.cohort)
    sets, parts = scored_sets(step), []
    for scored in sets:
        parts.append({"validation_metrics": survival_metrics(locked, scored, horizons, settings.endpoint)})
        parts.append(secondary_tables(locked, scored, secondary, horizons))
        parts.append(population_tables(scored))
        if len(scored):
            parts.append(risk_group_tables(locked, scored))
            named = with_named(step, scored, sorted(settings.cuts))
            parts.append(
                {
                    "subgroups": subgroup_effects(named, settings.cuts),
                    "follow_up_concordance": follow_up_concordance(scored),
                    "score_associations": score_associations(named, settings.cuts),
                    "batch_checks": batch_checks(scored),
                    "time_effects": time_effects(scored),
                }
            )
    tables = stack_tables(parts)
    return Result(
        tables,
        counts=headline(tables, {"hazard_ratio_per_sd": "Hazard ratio per SD", "c_index": "C"}),
        marks=evaluation_marks(step, sets),
    )
