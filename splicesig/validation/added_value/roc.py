"""ROC curves at each horizon: of the score, of the locked models, and of each covariate alone."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from splicesig.matrix import Tables
from splicesig.stats.metrics.time_auc import time_auc, time_roc
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.added_value.clinical_models import Models
from splicesig.validation.added_value.gain import predictors_of
from splicesig.validation.estimate import Estimate, stack
from splicesig.validation.scored import ScoredSet


def roc_tables(models: Models | None, scored: ScoredSet, horizons: Sequence[float]) -> Tables:
    """Return the rows of `roc_curves` and `roc_areas`.

    Only the models' curves are limited to patients with covariates.
    """
    predictors: dict[tuple[str, str | None], ScoredSet] = {
        (model, None): own for model, own in predictors_of(models, scored).items()
    }
    if models and len(models.fitted) > 1 and (usable := predictors.get(("clinical", None))):
        predictors |= {("covariate", name): replace(usable, score=models.part(name, usable)) for name in models.fitted}
    curves, areas = [], []
    for horizon in horizons if len(scored) else ():
        for (model, covariate), own in predictors.items():
            key = own.key | {"horizon_years": horizon, "model": model, "covariate": covariate}
            try:
                corners = time_roc(own.score, own.survival, horizon, own.strata)
                statistic = time_auc(own.score, own.survival, horizon, own.strata)
            except NotEstimable as reason:
                area = Estimate(note=str(reason))
            else:
                area = Estimate.share(own.widened(statistic), own.effective_events(horizon))
                points = pd.DataFrame(corners, columns=["false_positive_rate", "true_positive_rate"])
                curves.append(points.assign(point=points.index + 1, **key))
            areas.append(key | own.counts | area.row("auc"))
    return {"roc_curves": stack(curves), "roc_areas": pd.DataFrame(areas)}
