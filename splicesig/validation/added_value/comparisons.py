"""Comparing two signatures on the same held-out patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from splicesig.outcome import Labels
from splicesig.stats.metrics.concordance import as_survival, harrell_c
from splicesig.stats.statistic import NotEstimable, Statistic
from splicesig.validation.added_value.clinical_models import ClinicalModels
from splicesig.validation.added_value.gain import events_by, paired, ranking
from splicesig.validation.estimate import ResultRow
from splicesig.validation.scored import ScoredSet


@dataclass(frozen=True, eq=False)
class Rival:
    name: str
    scored: ScoredSet
    models: ClinicalModels | None = None


def compare(first: Rival, second: Rival, horizons: Sequence[float]) -> pd.DataFrame:
    """Return the rows of `signature_comparisons`: the scores alone, then each within its combined model."""
    ours, theirs = _shared(first.scored, second.scored)
    if isinstance(ours.outcome, Labels):
        rows = [_classifiers(ours, theirs)]
    else:
        rows = _survival(ours, ours.score, theirs.score, horizons, adjusted=False)
        if first.models and second.models:
            ours, theirs = _shared(first.models.usable(ours), second.models.usable(theirs))
            predictors = first.models.predictor("combined", ours), second.models.predictor("combined", theirs)
            rows += _survival(ours, *predictors, horizons, adjusted=True)
    key = {"signature": first.name, "other": second.name, "subset": ours.subset}
    return pd.DataFrame(rows).assign(**key, apparent=ours.apparent or theirs.apparent)


def _shared(ours: ScoredSet, theirs: ScoredSet) -> tuple[ScoredSet, ScoredSet]:
    ours = ours.keep(ours.samples.isin(theirs.samples), "nobody has both scores")
    return ours, theirs.take(theirs.samples.get_indexer(ours.samples))


def _survival(
    scored: ScoredSet, ours: np.ndarray, theirs: np.ndarray, horizons: Sequence[float], adjusted: bool
) -> list[ResultRow]:
    rows = []
    for horizon in (None, *horizons):
        both = {
            "value": partial(ranking, ours, scored, horizon),
            "other_value": partial(ranking, theirs, scored, horizon),
        }
        row = {"metric": "auc" if horizon else "c_index", "horizon_years": horizon} | scored.counts
        rows.append(row | {"adjusted": adjusted} | paired(both, events_by(scored, horizon)))
    return rows


def _classifiers(ours: ScoredSet, theirs: ScoredSet) -> ResultRow:
    both = {"value": partial(_roc_auc, ours), "other_value": partial(_roc_auc, theirs)}
    rarer = min(ours.outcome.events, len(ours) - ours.outcome.events)
    return {"metric": "roc_auc", "adjusted": False} | ours.counts | paired(both, rarer)


def _roc_auc(scored: ScoredSet) -> Statistic:
    """Return the ROC AUC, as Harrell's C where cases come before controls.

    A patient's samples have one influence together.
    """
    scored.require_patients()
    positive = scored.labels.positive
    if positive.all() or not positive.any():
        raise NotEstimable("all samples are of one class")
    return harrell_c(scored.score, as_survival(scored.outcome), scored.strata).by_cluster(scored.patient)
