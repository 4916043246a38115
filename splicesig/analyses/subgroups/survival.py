"""The locked risk groups among some of the patients: a named subgroup, or those who reach a landmark."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from splicesig.analyses.predictors.landmarks import from_landmark
from splicesig.matrix import Tables
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.characteristics import MAX_LEVELS
from splicesig.validation.estimate import MIN_EVENTS, Estimate, ResultRow, attempt
from splicesig.validation.metrics import between_groups_p, high_against_low
from splicesig.validation.risk_groups import curve_of
from splicesig.validation.robustness.subgroups import Cuts, groups_of, interaction_p
from splicesig.validation.scored import ScoredSet


def within_subgroups(scored: ScoredSet, cuts: Cuts, endpoint: str | None) -> Iterator[Tables]:
    """Yield rows of `subgroup_risk_groups` and `subgroup_curves` for each variable of `cuts`, in their order."""
    for variable in cuts:
        key: ResultRow = {"endpoint": endpoint, "variable": variable}
        groups = groups_of(scored.clinical[variable], cuts[variable]) if variable in scored.clinical else {}
        if not 0 < len(groups) <= MAX_LEVELS:
            note = f"it has more than {MAX_LEVELS} levels" if groups else "no scored patient has a value"
            note = note if len(scored) else scored.unscored_reason or note
            yield {"subgroup_risk_groups": pd.DataFrame([scored.key | key | {"note": note}])}
            continue
        ratios = {level: attempt(_ratio, scored.take(members)) for level, members in groups.items()}
        informative = [groups[level] for level, ratio in ratios.items() if ratio.std_error > 0]
        test = np.nan if scored.high is None else interaction_p(scored.high, scored, informative)
        for level, members in groups.items():
            yield from _tables(scored.take(members), key | {"level": level}, ratios[level], test)


def after_landmarks(scored: ScoredSet, landmarks: Sequence[float]) -> Iterator[Tables]:
    """Yield rows of `subgroup_risk_groups` and `subgroup_curves` for each landmark, in years.

    They are of the patients who are still followed and free of the event after it.
    """
    for years in landmarks:
        later = from_landmark(scored, years)
        yield from _tables(later, {"landmark_years": years}, attempt(_ratio, later))


def _ratio(scored: ScoredSet) -> Estimate:
    scored.risk_groups()
    if scored.outcome.events < MIN_EVENTS:
        raise NotEstimable(f"fewer than {MIN_EVENTS} events")
    return high_against_low(scored)


def _tables(scored: ScoredSet, key: ResultRow, ratio: Estimate, interaction: float = np.nan) -> Iterator[Tables]:
    row = scored.key | key | scored.counts | ratio.row("hazard_ratio") | {"interaction_p": interaction}
    if scored.high is not None:
        row["high_risk"] = int(scored.high.sum())
        if scored.outcome.events >= MIN_EVENTS:
            row["logrank_p"] = attempt(between_groups_p, scored).value
        for name, members in (("low", ~scored.high), ("high", scored.high)):
            if members.any():
                curve = curve_of(scored.survival.take(members))
                yield {"subgroup_curves": curve.assign(**scored.key, **key, risk_group=name)}
    yield {"subgroup_risk_groups": pd.DataFrame([row])}
