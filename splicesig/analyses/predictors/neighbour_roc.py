"""Signatures and single covariates side by side, and their nearest-neighbour ROC curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from splicesig.matrix import Tables
from splicesig.stats.metrics.neighbour_roc import neighbour_roc
from splicesig.validation.estimate import MIN_EVENTS, ResultRow, stack
from splicesig.validation.scored import ScoredSet


@dataclass(frozen=True, eq=False)
class Predictor:
    kind: Literal["signature", "covariate"]
    name: str
    scored: ScoredSet
    """A covariate's score is its terms in the locked clinical model."""

    @property
    def key(self) -> ResultRow:
        return self.scored.key | {"kind": self.kind, "predictor": self.name}


def neighbour_tables(predictors: Sequence[Predictor], horizons: Sequence[float]) -> Tables:
    """Rows of `neighbour_roc_areas` and `neighbour_roc_curves`."""
    areas, curves = [], []
    for horizon in horizons:
        for each in predictors:
            scored, key = each.scored, each.key | {"horizon_years": horizon}
            if scored.effective_events(horizon) < MIN_EVENTS:
                area: ResultRow = {"note": f"fewer than {MIN_EVENTS} cases or controls"}
            elif scored.has_competing:
                area = {"note": "the nearest-neighbour estimate does not allow for competing events"}
            elif np.ptp(scored.score) == 0:
                area = {"note": "it is the same for every patient"}
            else:
                roc = neighbour_roc(scored.score, scored.survival, horizon)
                area = {
                    "auc": roc.auc,
                    "note": "not within strata, unlike the other figures" if scored.stratified_by else None,
                }
                rates = {"false_positive_rate": roc.false_positive, "true_positive_rate": roc.true_positive}
                points = pd.DataFrame({name: np.r_[rate[::-1], 1] for name, rate in rates.items()})
                curves.append(points.assign(point=points.index + 1, **key))
            areas.append(key | {"patients": len(scored)} | area)
    return {"neighbour_roc_areas": pd.DataFrame(areas), "neighbour_roc_curves": stack(curves)}
