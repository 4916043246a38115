"""The assets that filter, screen and select features, on training patients alone."""

from dataclasses import dataclass, replace
from typing import Self

from splicesig.assets.definition import Partition, asset
from splicesig.assets.discovery.drafts import loaded_draft, stored_draft
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.assets.inputs.cohort_data import TRAINING, Training, incomplete_patients, training_set
from splicesig.discovery.method import STAGES, Stage
from splicesig.discovery.pipeline import advance, begin
from splicesig.discovery.recipe import Recipe
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.validation.estimate import stack


def is_discovered(at: Partition) -> bool:
    return not at.spec.imported


def _methods(*stages: Stage) -> list[str]:
    """Return patterns for the modules of these stages' methods, which a recipe finds by name."""
    return [f"splicesig.discovery.{stage}.*" for stage in stages]


ALL_METHODS = _methods(*STAGES)


@dataclass(frozen=True)
class Stages:
    """The part of a recipe that an asset runs, with the stages before it."""

    recipe: Recipe
    seed: int

    @classmethod
    def up_to(cls, last: Stage, at: Partition) -> Self:
        return cls(recipe_of(at).up_to(last), at.study.seed)


@dataclass(frozen=True)
class FilterSettings:
    stages: Stages
    training: Training


@asset(
    by="signature",
    group_name="discovery",
    tables=["filtered_features", "exclusions", "sample_clustering", "outliers", "regulators"],
    runs_methods=True,
    deps=TRAINING,
    applies=is_discovered,
    settings=lambda at: FilterSettings(Stages.up_to("transform", at), Training.of(at)),
    loads=_methods("filter", "transform"),
)
def filtered_features(step: Step, settings: FilterSettings) -> Result:
    """The features that are measured well enough, and vary enough, among training patients."""
    training, stages = training_set(step, settings.training), settings.stages
    draft = advance(begin(training), stages.recipe, ("filter", "transform"), stages.seed)
    excluded = [incomplete_patients(step, settings.training)]
    if (outliers := draft.tables.get("outliers")) is not None:
        excluded.append(outliers.assign(reason="outlier"))
    if len(rows := stack(excluded)):
        reasons = rows["reason"] + ": scored, but left out of training"
        draft = draft.with_tables(exclusions=rows.assign(reason=reasons, cause=reasons))
    result = stored_draft(draft)
    return replace(result, record={**result.record, "incomplete": len(excluded[0])})


@asset(
    by="signature",
    group_name="discovery",
    tables=["screen", "minimal_depth", "cohort_screen"],
    runs_methods=True,
    deps=[filtered_features],
    applies=is_discovered,
    settings=lambda at: Stages.up_to("screen", at),
    loads=_methods("screen"),
)
def screen(step: Step, stages: Stages) -> Result:
    """Each filtered feature tested on its own against the outcome, adjusted for the covariates."""
    before = [step.read(filtered_features)]
    draft = advance(loaded_draft(before), stages.recipe, ["screen"], stages.seed)
    if (tests := draft.tables.get("screen")) is not None:
        from scipy.stats import false_discovery_control  # Slow to import.

        p_values = tests["p_value"].dropna()
        tests.loc[p_values.index, "q_value"] = false_discovery_control(p_values)
    return stored_draft(draft, before)


@asset(
    by="signature",
    group_name="discovery",
    tables=[
        "selection_path",
        "lasso_path",
        "variable_hunting",
        "joint_model",
        "classifier_features",
        "classifier_sizes",
    ],
    runs_methods=True,
    deps=[filtered_features, screen],
    applies=is_discovered,
    # A classifier's number of features is chosen by fitting it.
    settings=lambda at: Stages.up_to("fit" if at.spec.label else "select", at),
    loads=_methods("select", "fit"),
)
def selection(step: Step, stages: Stages) -> Result:
    """The features that predict the outcome together."""
    before = [step.read(filtered_features), step.read(screen)]
    return stored_draft(advance(loaded_draft(before), stages.recipe, ["select"], stages.seed), before)
