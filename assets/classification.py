"""How each locked classifier does in each cohort."""

import pandas as pd

from splicesig.assets.cohorts import samples, splits
from splicesig.assets.declare import Partition, asset, optional
from splicesig.assets.discovery import locked_signature, signature
from splicesig.assets.measurements import ASSAYS
from splicesig.assets.patients import COHORT, measurements, members
from splicesig.assets.scored import SCORED, headline, judgments, scored_sets
from splicesig.assets.scoring import is_scored
from splicesig.assets.step import Step
from splicesig.cohort.labels import count_classes, is_positive, require_known_words, require_listed_values
from splicesig.resources.result import Check, Result
from splicesig.validation.estimate import stack, stack_tables


def _classifies(at: Partition) -> bool:
    return at.spec.label is not None


def _labels(step: Step, cohort: str) -> pd.Series:
    table = step.read(samples, cohort).table("samples").set_index("sample")
    return table.loc[table["included"], step.spec.label].dropna()


@asset(
    by="signature",
    group="patients",
    tables=["classes"],
    needs=[optional(samples)],
    applies=_classifies,
    settings=lambda at: {"label": at.spec.label, "positive": at.spec.positive, "cohorts": sorted(at.study.cohorts)},
)
def classes(step: Step) -> Result:
    """Which values of the label count as positive, and which as negative, in each cohort."""
    label, positive = str(step.spec.label), step.spec.positive or ()
    cohorts = {name: _labels(step, name) for name in sorted(step.study.cohorts) if step.find(samples, name)}
    if len(cohorts) == len(step.study.cohorts) and not step.spec.file:
        require_listed_values(label, positive, list(cohorts.values()))
    return Result({"classes": stack([count_classes(label, positive, cohorts[n]).assign(cohort=n) for n in cohorts])})


@asset(
    by="signature and cohort",
    group="validation",
    tables=["validation_metrics", "confusion_matrix", "classifier_curves"],
    needs=[*SCORED, classes],
    applies=lambda at: _classifies(at) and is_scored(at),
    checks={"cutoff_separates": "Where both classes are present, the locked cut-off calls some samples of each."},
)
def classifier_metrics(step: Step) -> Result:
    """How well the locked classifier tells its classes apart: ROC AUC, the confusion matrix and what follows."""
    from splicesig.validation.classification import classification_metrics, classification_tables, one_sided

    require_known_words(
        str(step.spec.label), step.spec.positive or (), step.read(classes).table("classes"), step.cohort
    )
    locked, sets = locked_signature(step), scored_sets(step)
    parts = [{"validation_metrics": classification_metrics(locked, s)} | classification_tables(s) for s in sets]
    tables = stack_tables(parts)
    warnings = [f"{scored.subset}: {warning}" for scored in sets if (warning := one_sided(scored))]
    return Result(
        tables,
        counts=headline(tables, "roc_auc", "ROC AUC"),
        checks={"cutoff_separates": Check(not warnings, "; ".join(warnings) or "No subset is called all one class.")},
        marks=judgments(step, sets),
    )


@asset(
    by="signature",
    group="validation",
    tables=["cohort_pca"],
    needs=[signature, *map(optional, COHORT)],
    applies=_classifies,
)
def cohort_pca(step: Step) -> Result:
    """Principal components of all cohorts, before and after scaling: do samples group by class, or by platform?"""
    from splicesig.validation.components import cohort_components

    label, positive, locked = str(step.spec.label), step.spec.positive or (), locked_signature(step)
    read = [name for name in step.study.cohorts if all(step.find(a, name) for a in (splits, ASSAYS[step.assay]))]
    rows = {name: members(step, name).dropna(subset=[label, f"{step.assay}_sample"]) for name in read}
    matrices = {name: measurements(step, name, here, locked.inputs) for name, here in rows.items()}
    if locked.model is None or (plane := cohort_components(locked, matrices)) is None:
        return Result()
    truth = [
        here[["sample"]].assign(cohort=name, positive=is_positive(label, here[label], positive))
        for name, here in rows.items()
    ]
    return Result({"cohort_pca": plane.merge(stack(truth))}, counts={"samples": sum(map(len, rows.values()))})
