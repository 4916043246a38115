"""The asset that sets signatures and single covariates side by side in held-out patients."""

from dataclasses import dataclass, replace

from splicesig.analyses.predictors.landmarks import landmark_concordance
from splicesig.analyses.predictors.neighbour_roc import Predictor, neighbour_tables
from splicesig.assets.definition import asset, optional
from splicesig.assets.discovery.signature import locked_signature
from splicesig.assets.validation.added_value import clinical_models, locked_models
from splicesig.assets.validation.scored_sets import (
    SCORED,
    has_scores,
    scored_sets,
)
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@dataclass(frozen=True)
class PredictorSettings:
    signatures: list[str]
    landmarks: list[float]
    roc_horizons: list[float]


@asset(
    by="cohort",
    group_name="validation",
    tables=["landmark_concordance", "neighbour_roc_areas", "neighbour_roc_curves"],
    deps=[*map(optional, SCORED), optional(clinical_models)],
    applies=lambda at: (
        at.study.has_survival and bool(at.study.validation.landmarks or at.study.validation.neighbour_roc)
    ),
    settings=lambda at: PredictorSettings(
        [name for name, spec in at.study.signatures.items() if spec.label is None],
        at.study.validation.landmarks,
        at.study.validation.neighbour_roc,
    ),
)
def side_by_side(step: Step, settings: PredictorSettings) -> Result:
    """Each signature and covariate in the held-out patients: C after each landmark, and nearest-neighbour ROC."""
    predictors = [
        Predictor("signature", name, scored)
        for name in settings.signatures
        if has_scores(step, step.cohort, name) and locked_signature(step, name).model
        for scored in scored_sets(step, name=name)
        if scored.subset != "train" and len(scored)
    ]
    if predictors and not isinstance(models := locked_models(step, predictors[0].name), str):
        # The model of the covariates knows no score, so its figures are not apparent where a signature's are.
        usable = replace(models.usable(predictors[0].scored), apparent=False, high=None)
        for name in models.fitted if len(usable) else ():
            predictors.append(Predictor("covariate", name, replace(usable, score=models.part(name, usable))))
    tables = {"landmark_concordance": landmark_concordance(predictors, settings.landmarks)}
    return Result(tables | neighbour_tables(predictors, settings.roc_horizons))
