"""Landmark analysis: how a score ranks the patients who have come through their first years without the event."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from splicesig.analyses.predictors.neighbour_roc import Predictor
from splicesig.validation.added_value.comparisons import Rival, compare
from splicesig.validation.estimate import attempt
from splicesig.validation.metrics import c_index
from splicesig.validation.scored import ScoredSet


def from_landmark(scored: ScoredSet, years: float) -> ScoredSet:
    """Return the patients who are followed beyond the landmark, with time counted from it. At 0 these are all."""
    later = scored.keep((scored.survival.time > years) | (years == 0), "nobody is followed this long")
    return replace(later, outcome=replace(later.survival, time=later.survival.time - years))


def landmark_concordance(predictors: Sequence[Predictor], landmarks: Sequence[float]) -> pd.DataFrame:
    """Return the rows of `landmark_concordance`, from time 0 on.

    The first predictor is compared with each of the others.
    """
    rows = []
    for years in (0.0, *landmarks) if landmarks else ():
        rivals = [Rival(each.name, from_landmark(each.scored, years)) for each in predictors]
        for each, rival in zip(predictors, rivals, strict=True):
            row = each.key | {"landmark_years": years} | rival.scored.counts
            flattered = rivals[0].scored.apparent and not rival.scored.apparent
            note = "the difference is apparent" if flattered else None
            row |= attempt(c_index, rival.scored).noting(note).row("c_index")
            if rival is not rivals[0]:
                paired = compare(rivals[0], rival, ()).iloc[0]
                row |= {"compared_with": rivals[0].name} | {
                    name: paired.get(name) for name in ("difference", "p_value")
                }
            rows.append(row)
    return pd.DataFrame(rows)
