"""Whether a score works alike in every kind of patient, and how it relates to what is known of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import chdtrc

from splicesig.population import strata_of
from splicesig.validation import hazards
from splicesig.validation.characteristics import MAX_LEVELS, QUARTILES
from splicesig.validation.estimate import MIN_EVENTS, Estimate, attempt
from splicesig.validation.metrics import c_index
from splicesig.validation.scored import ScoredSet

FOLLOW_UP_YEARS = (0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 5.0)


Cuts = Mapping[str, Sequence[float]]
"""For some clinical numbers, the rising values at which they are cut."""


def subgroup_effects(scored: ScoredSet, cuts: Cuts | None = None) -> pd.DataFrame:
    """Return the rows of `subgroups`: the score's hazard ratio in each clinical subgroup, with interaction tests."""
    rows = []
    for variable, groups in _clinical_groups(scored, cuts):
        ratios = {level: attempt(_ratio_within, scored, members) for level, members in groups.items()}
        informative = [groups[level] for level, ratio in ratios.items() if ratio.std_error > 0]
        test = interaction_p(scored.standardized(), scored, informative) if informative else np.nan
        common = scored.key | {"variable": variable, "interaction_p": test}
        for level, ratio in ratios.items():
            counts = scored.take(groups[level]).counts
            rows.append(common | {"level": level} | counts | ratio.row("hazard_ratio", "p_value"))
    return pd.DataFrame(rows)


def _ratio_within(scored: ScoredSet, members: np.ndarray) -> Estimate:
    subgroup = scored.take(members)
    if subgroup.outcome.events < MIN_EVENTS:
        return Estimate(note=f"fewer than {MIN_EVENTS} events")
    return hazards.hazard_ratio(scored.standardized()[members], subgroup.survival, subgroup.strata)


def interaction_p(values: np.ndarray, scored: ScoredSet, groups: list[np.ndarray]) -> float:
    """Return the likelihood-ratio p-value of a coefficient of `values` for each level against one for all.

    Each level keeps its own baseline hazard.
    """
    if len(groups) < 2:
        return np.nan
    known = np.any(groups, axis=0)
    member = np.column_stack(groups)[known]
    score, patients = values[known], scored.take(known)
    strata = strata_of(member.argmax(axis=1), patients.strata)
    apart, together = (hazards.fit_effects(x, patients.survival, strata) for x in (member * score[:, None], score))
    return float(chdtrc(len(groups) - 1, max(2 * (apart.log_likelihood - together.log_likelihood), 0)))


def score_associations(scored: ScoredSet, cuts: Cuts | None = None) -> pd.DataFrame:
    """Return the rows of `score_associations`: the score's distribution at each level of a variable, with a test."""
    variables = dict(_clinical_groups(scored, cuts))
    variables |= {name: groups_of(pd.Series(levels, dtype=object)) for name, levels in scored.stratifiers.items()}
    rows = []
    for variable, groups in variables.items():
        scores = {level: scored.score[members] for level, members in groups.items()}
        test = "wilcoxon" if len(scores) == 2 else "kruskal-wallis"
        common = scored.key | {
            "variable": variable,
            "test": test,
            "p_value": rank_test(list(scores.values())),
        }
        for level, values in scores.items():
            shares = {"minimum": 0, **QUARTILES, "maximum": 1}
            summary = {name: np.quantile(values, share) for name, share in shares.items()}
            rows.append(common | {"level": level, "patients": len(values)} | summary)
    return pd.DataFrame(rows)


def rank_test(scores: list[np.ndarray]) -> float:
    from scipy.stats import kruskal, mannwhitneyu

    if len(scores) < 2 or np.ptp(np.concatenate(scores)) == 0:
        return np.nan
    return float((mannwhitneyu(*scores, method="asymptotic") if len(scores) == 2 else kruskal(*scores)).pvalue)


def follow_up_concordance(scored: ScoredSet) -> pd.DataFrame:
    """Return the rows of `follow_up_concordance`: C without the patients censored before each minimum follow-up.

    Events always stay in, which is why it is conditional on outcome.
    """
    rows, outcome = [], scored.survival
    for years in FOLLOW_UP_YEARS:
        followed = outcome.time >= years
        if (followed & ~outcome.ended).any():
            kept = scored.take(followed | outcome.ended)
            estimate = attempt(c_index, kept).noting("conditional on outcome" if years else None)
            rows.append(scored.key | {"minimum_years": years} | kept.counts | estimate.row("c_index"))
    return pd.DataFrame(rows)


def _clinical_groups(scored: ScoredSet, cuts: Cuts | None) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    for name, values in scored.clinical.items():
        if 2 <= len(groups := groups_of(values, (cuts or {}).get(str(name), ()))) <= MAX_LEVELS:
            yield str(name), groups


def groups_of(values: pd.Series, cuts: Sequence[float] = ()) -> dict[str, np.ndarray]:
    """Return a mask of each level's members.

    A number is split at its cuts, or else at its median if it has over two values.
    """
    levels = sorted(values.dropna().unique())
    if not is_numeric_dtype(values):
        return {str(level): (values == level).to_numpy() for level in levels}
    if cuts:
        names = [f"< {cuts[0]:g}", *(f"{low:g} to < {high:g}" for low, high in pairwise(cuts)), f"≥ {cuts[-1]:g}"]
        codes = np.where(values.notna(), np.searchsorted(cuts, values, side="right"), -1)
        return {name: codes == code for code, name in enumerate(names) if code in codes}
    if len(levels) <= 2:
        return {f"{level:g}": (values == level).to_numpy() for level in levels}
    cut = min(values.median(), levels[-2])
    return {f"≤ {cut:.4g}": (values <= cut).to_numpy(), f"> {cut:.4g}": (values > cut).to_numpy()}
