"""The assets that measure how each locked classifier does in each cohort."""

from collections.abc import Sequence
from dataclasses import dataclass

from splicesig.assets.definition import MAIN_LINE, Partition, asset, optional
from splicesig.assets.discovery.signature import locked_signature, signature, target_of
from splicesig.assets.inputs.cohort_data import COHORT, measurements, members
from splicesig.assets.inputs.measurements import ASSAYS
from splicesig.assets.inputs.samples import samples, splits
from splicesig.assets.scoring import is_scored
from splicesig.assets.validation.headline import headline
from splicesig.assets.validation.scored_sets import SCORED, evaluation_marks, scored_sets
from splicesig.cohort.labels import count_classes, is_positive, require_known_words, require_listed_values
from splicesig.resources.result import Check, Result
from splicesig.resources.step import Step
from splicesig.validation.estimate import stack, stack_tables
from splicesig.validation.populations import population_tables
from splicesig.validation.scored import ScoredSet


def _classifies(at: Partition) -> bool:
    return at.spec.label is not None


@dataclass(frozen=True)
class ClassSettings:
    label: str
    positive: Sequence[str]
    is_imported: bool


@asset(
    by="signature",
    group_name="patients",
    tables=["classes"],
    deps=[optional(samples)],
    applies=_classifies,
    settings=lambda at: ClassSettings(str(at.spec.label), at.spec.positive or [], at.spec.imported),
)
def classes(step: Step, settings: ClassSettings) -> Result:
    """Which values of the label count as positive, and which as negative, in each cohort."""
    label, positive = settings.label, settings.positive
    tables = {stored.cohort: stored.table("samples").set_index("sample") for stored in step.each(samples)}
    cohorts = {name: tables[name].loc[tables[name]["included"], label].dropna() for name in sorted(tables)}
    if not step.failures and not settings.is_imported:
        require_listed_values(label, positive, list(cohorts.values()))
    return Result({"classes": stack([count_classes(label, positive, cohorts[n]).assign(cohort=n) for n in cohorts])})


@asset(
    by="signature and cohort",
    group_name=MAIN_LINE,
    tables=["validation_metrics", "confusion_matrix", "classifier_curves", "populations", "omitted_patients"],
    deps=[*SCORED, classes],
    applies=lambda at: _classifies(at) and is_scored(at),
    checks={"cutoff_separates": "Where both classes are present, the locked cut-off calls some samples of each."},
)
def classifier_metrics(step: Step) -> Result:
    """How well the locked classifier tells its classes apart: ROC AUC, the confusion matrix and what follows."""
    from splicesig.validation.classification import classification_metrics, classification_tables, one_sided

    target = target_of(step)
    require_known_words(str(target.label), target.positive or (), step.read(classes).table("classes"), step.cohort)
    locked, sets = locked_signature(step), scored_sets(step)
    parts = [{"validation_metrics": classification_metrics(locked, s)} | classification_tables(s) for s in sets]
    tables = stack_tables([*parts, *map(population_tables, sets)])
    warnings = [f"in the {scored.subset} set, {warning}" for scored in sets if (warning := one_sided(scored))]
    detail = f"{'; '.join(warnings)}." if warnings else "No subset is called all one class."
    return Result(
        tables,
        counts=headline(tables, {"roc_auc": "ROC AUC"}),
        checks={"cutoff_separates": Check(not warnings, detail)} if any(map(_has_both_classes, sets)) else {},
        marks=evaluation_marks(step, sets),
    )


def _has_both_classes(scored: ScoredSet) -> bool:
    return scored.high is not None and 0 < scored.outcome.events < len(scored)


@asset(
    by="signature",
    group_name="validation",
    tables=["cohort_pca"],
    deps=[signature, *map(optional, COHORT)],
    applies=_classifies,
    settings=lambda at: at.spec.show_quantile,
)
def cohort_pca(step: Step, quantile: bool) -> Result:
    """Principal components of all cohorts, before and after scaling: do samples group by class, or by platform?"""
    from splicesig.validation.principal_components import cohort_components

    target, locked = target_of(step), locked_signature(step)
    label, positive = str(target.label), target.positive or ()
    read = sorted(each.cohort for each in step.each(splits) if step.find(ASSAYS[target.assay], each.cohort))
    rows = {name: members(step, target, name).dropna(subset=[label, target.column]) for name in read}
    matrices = {name: measurements(step, target.assay, name, here, locked.inputs) for name, here in rows.items()}
    if locked.model is None or (plane := cohort_components(locked, matrices, quantile)) is None:
        return Result()
    truth = [
        here[["sample"]].assign(cohort=name, positive=is_positive(label, here[label], positive))
        for name, here in rows.items()
    ]
    return Result({"cohort_pca": plane.merge(stack(truth))}, counts={"samples": sum(map(len, rows.values()))})
