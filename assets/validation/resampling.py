"""The asset that repeats all of discovery within the training patients."""

from dataclasses import dataclass

import pandas as pd

from splicesig.assets.definition import Partition, asset, of_discovery
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.assets.discovery.signature import locked_signature, signature
from splicesig.assets.discovery.stages import ALL_METHODS, Stages
from splicesig.assets.inputs.cohort_data import TRAINING, Training, training_set
from splicesig.assets.inputs.duplicates import duplicates, same_patients
from splicesig.assets.validation.headline import headline
from splicesig.errors import InputError
from splicesig.identity.duplicates import as_one_patient
from splicesig.resources.result import Result
from splicesig.resources.step import Step


def resampling_counts(at: Partition) -> dict[str, int]:
    """Return the numbers of repeats and permutations: the signature's, or else the study's, or else the recipe's."""
    sources = at.spec.resampling, at.study.resampling, recipe_of(at)
    return {
        key: next(count for source in sources if (count := getattr(source, key)) is not None)
        for key in ("repeats", "permutations")
    }


def is_resampled(at: Partition) -> bool:
    """Tell whether the signature's discovery is to be resampled.

    An imported signature has no discovery to repeat, and a faulty recipe is reported by discovery itself.
    """
    try:
        return not at.spec.imported and any(resampling_counts(at).values())
    except InputError:
        return False


@dataclass(frozen=True)
class ResamplingSettings:
    stages: Stages
    training: Training
    repeats: int
    permutations: int


@asset(
    by="signature",
    group_name="validation",
    tables=[
        "cv_folds",
        "cv_scores",
        "selection_frequencies",
        "null_distributions",
        "panel_sizes",
        "validation_metrics",
    ],
    deps=[signature, *TRAINING, of_discovery(duplicates)],
    applies=is_resampled,
    spreads=True,
    settings=lambda at: ResamplingSettings(Stages.up_to("cutoff", at), Training.of(at), **resampling_counts(at)),
    loads=ALL_METHODS,
)
def resampling(step: Step, settings: ResamplingSettings) -> Result:
    """All of discovery repeated: cross-validation, permuted outcomes, and random signatures of the same size."""
    from splicesig.resampling.resample import resample

    locked, cohorts = locked_signature(step), settings.training.cohorts
    training = as_one_patient(training_set(step, settings.training), same_patients(step))
    recipe, seed = settings.stages.recipe, settings.stages.seed
    found = resample(training, recipe, locked, seed, settings.repeats, settings.permutations, step.progress)
    metrics = pd.DataFrame({"metric": name} | each.row("value", "std_error") for name, each in found.metrics.items())
    place = {"cohort": " + ".join(cohorts), "subset": "train", "apparent": bool({*cohorts} & {*locked.selected_on})}
    tables = found.tables | {"validation_metrics": metrics.assign(**place)}
    counts = headline(tables, {"cv_c_index": "Cross-validated C", "cv_roc_auc": "Cross-validated ROC AUC"})
    p_values = {name: f"{each.value:.3g}" for name, each in found.metrics.items() if name.endswith("_p")}
    return Result(tables, counts=counts | p_values)
