"""A meta-analysis of one signature over the cohorts that had no part in making it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from splicesig.matrix import Tables
from splicesig.outcome import Labels
from splicesig.stats.random_effects import random_effects
from splicesig.stats.statistic import NotEstimable, Z
from splicesig.validation.added_value.adjusted_tests import adjusted_ratio
from splicesig.validation.added_value.adjustment import complete_cases, usable_covariates
from splicesig.validation.estimate import MIN_EVENTS_FOR_VERDICT, Estimate, ResultRow, attempt
from splicesig.validation.metrics import c_against_chance, high_against_low, per_sd
from splicesig.validation.scored import ScoredSet, joined
from splicesig.validation.subsets import CROSS_VALIDATED, LEFT_OUT, VARIANCE_FACTOR

Measure = Callable[[ScoredSet], Estimate]
SMALLEST_GROUP = 0.1
DISCORDANT_P = 0.1
"""Cohorts disagree below this p-value of Cochran's Q, which has little power with few cohorts."""


def pool_cohorts(
    sets: Sequence[ScoredSet],
    covariates: Sequence[str],
    endpoints: Mapping[str, str],
    pairs: pd.DataFrame,
    failed: Sequence[str] = (),
) -> Tables:
    """Return the rows of `meta_analysis` and `meta_analysis_cohorts`.

    `pairs` is from `duplicates.certain_pairs`, and `failed` names the validation cohorts that have no result.
    """
    pooled: list[ResultRow] = []
    members: list[ResultRow] = []
    for subset, distinct in held_out_sets(sets, pairs).items():
        for metric, estimates in _estimates([scored for scored, _ in distinct], covariates).items():
            rows = [
                row | _about(scored, row["note"], note) | {"endpoint": endpoints[scored.cohort]}
                for row, (scored, note) in zip(estimates, distinct, strict=True)
            ]
            key = {"subset": subset, "metric": metric}
            lost = failed if subset == "external" else ()
            pooled.append(key | pooled_row(rows, lost, metric, variance_factor(subset)))
            members += [key | row for row in sorted(rows, key=lambda row: row["cohort"])]
    return {
        "meta_analysis": pd.DataFrame(pooled),
        "meta_analysis_cohorts": pd.DataFrame(members).drop(columns="brief", errors="ignore"),
    }


def held_out_sets(sets: Sequence[ScoredSet], pairs: pd.DataFrame) -> dict[str, list[tuple[ScoredSet, str | None]]]:
    """Return by subset the sets that may be pooled, each patient counted once, with a note on any who were repeated.

    A discovery cohort that chose neither features nor weights is external to the signature, test split and all.
    """
    apparent, honest = [each for each in sets if each.apparent], [each for each in sets if not each.apparent]
    for cohort in {each.cohort for each in honest if each.subset == "train"}:
        whole = joined([each for each in honest if each.cohort == cohort], "external")
        honest = [*(each for each in honest if each.cohort != cohort), whole]
    by_subset = {name: [each for each in honest if each.subset == name] for name in ("external", LEFT_OUT, "test")}
    # Those who were left out are the training patients themselves.
    return {
        name: list(count_once(own, [] if name == LEFT_OUT else apparent, pairs))
        for name, own in by_subset.items()
        if own
    }


def variance_factor(subset: str) -> float:
    """Return the factor by which a subset's variance is widened.

    Cohorts that train each other's scores are not independent, any more than folds are.
    """
    return VARIANCE_FACTOR if subset in (LEFT_OUT, CROSS_VALIDATED) else 1.0


def ranking_of(scored: ScoredSet) -> Estimate:
    """Return Harrell's C, or a classifier's ROC AUC."""
    return _roc_auc(scored) if isinstance(scored.outcome, Labels) else c_against_chance(scored)


def cohort_row(measure: Measure, scored: ScoredSet) -> ResultRow:
    """Return one cohort's estimate with its own counts, as `pooled_row` takes it."""
    return {"cohort": scored.cohort} | scored.counts | attempt(measure, scored).row("value", "std_error", "brief")


def _estimates(sets: Sequence[ScoredSet], covariates: Sequence[str]) -> dict[str, list[ResultRow]]:
    """Return, for each metric, a row for each of these sets."""
    measures: dict[str, Measure] = {
        "c_index": ranking_of,
        "hazard_ratio_per_sd": per_sd,
        "hazard_ratio": _between_groups,
    }
    if isinstance(sets[0].outcome, Labels):
        measures, covariates = {"roc_auc": ranking_of}, []
    if any(scored.has_competing for scored in sets):
        measures["cause_specific_hazard_ratio_per_sd"] = lambda scored: per_sd(scored.cause_specific())
    rows = {metric: [cohort_row(measure, scored) for scored in sets] for metric, measure in measures.items()}
    for row, scored in zip(rows.get("hazard_ratio", ()), sets, strict=False):
        row["lopsided"] = _has_lopsided_groups(scored)
    if covariates:
        rows["adjusted_hazard_ratio"] = [_adjusted_row(scored, covariates) for scored in sets]
        usable = [usable_covariates(scored, covariates) for scored in sets]
        events = sum(row["events"] for row in rows["adjusted_hazard_ratio"] if row["std_error"] > 0)
        if events < MIN_EVENTS_FOR_VERDICT and any(0 < len(names) < len(covariates) for names in usable):
            rows["partly_adjusted_hazard_ratio"] = list(map(_adjusted_row, sets, usable))
    return rows


def _adjusted_row(scored: ScoredSet, covariates: Sequence[str]) -> ResultRow:
    patients = complete_cases(scored, covariates)
    if not covariates:
        patients = scored.keep(np.zeros(len(scored), bool), "too few patients have any covariate")
    row = cohort_row(lambda own: adjusted_ratio(own, covariates), patients)
    return row | {"adjusted_for": ", ".join(covariates) or None}


def _about(scored: ScoredSet, *notes: str | None) -> ResultRow:
    strata = 1 if scored.strata is None else int(scored.strata.max()) + 1
    return scored.design_columns | {"batches": strata, "note": "; ".join(filter(None, notes)) or None}


def _between_groups(scored: ScoredSet) -> Estimate:
    high = scored.risk_groups()
    if _has_lopsided_groups(scored):
        raise NotEstimable(f"the cut-off splits it {high.sum():,} to {(~high).sum():,}")
    return high_against_low(scored)


def _has_lopsided_groups(scored: ScoredSet) -> bool:
    high = 0 if scored.high is None else int(scored.high.sum())
    return 0 < high < len(scored) and is_lopsided(high, len(scored) - high)


def is_lopsided(high: int, low: int) -> bool:
    """Tell whether a cut-off leaves too few on one side to call it a comparison of groups."""
    return min(high, low) < SMALLEST_GROUP * (high + low)


def _roc_auc(scored: ScoredSet) -> Estimate:
    from splicesig.validation.classification import auc

    estimate = auc(scored)
    if scored.strata is not None:
        return estimate
    # Near 0 or 1 DeLong's error vanishes, and a small cohort would take all the weight. The interval does not.
    towards_chance = estimate.low if estimate.value >= 0.5 else estimate.high
    return replace(estimate, std_error=abs(estimate.value - towards_chance) / Z)


def count_once(
    sets: Sequence[ScoredSet], apparent: Sequence[ScoredSet], pairs: pd.DataFrame
) -> Iterator[tuple[ScoredSet, str | None]]:
    """Yield the sets from the largest, each with a note on any repeated patients whom it loses.

    A set loses the patients whom an earlier one has, or who helped to make the signature.
    """
    counted = {(scored.cohort, sample) for scored in apparent for sample in scored.samples}
    for scored in sorted(sets, key=lambda scored: (-len(scored), scored.cohort)):
        repeated = already_counted(scored.cohort, scored.samples, counted, pairs)
        note = f"without {repeated.sum()} already counted under another name" if repeated.any() else None
        kept = scored.keep(~repeated, "every patient is already counted under another name")
        counted |= {(scored.cohort, sample) for sample in kept.samples}
        yield kept, note if len(kept) else None


def already_counted(cohort: str, samples: pd.Index, counted: set[tuple[str, str]], pairs: pd.DataFrame) -> np.ndarray:
    """Return a mask of the samples whose patient is in `counted` (cohort and sample), or here under an earlier name."""
    repeats = set()
    for pair in pairs[pairs["cohort"] == cohort].itertuples():
        within = pair.other_cohort == cohort and pair.other_sample in samples
        if (pair.other_cohort, pair.other_sample) in counted or (within and pair.other_sample < pair.sample):
            repeats.add(pair.sample)
    return np.asarray(samples.isin(repeats))


def _why_unusable(row: ResultRow) -> str:
    """Say in brief why a cohort gives no estimate. Its own row has the details, such as lists of features."""
    return str(row.get("brief") or row["note"] or "no standard error")


def pooled_row(rows: list[ResultRow], failed: Sequence[str], metric: str, widening: float) -> ResultRow:
    """Return the row that pools the cohorts' `rows` by random effects, and add each cohort's weight to its own row."""
    is_ratio, usable = "hazard_ratio" in metric, [row for row in rows if row["std_error"] > 0]
    counts = {name: sum(row[name] for row in usable) for name in ("patients", "events")}
    counts["cohorts"] = len(usable)
    if not usable:
        reasons = [f"{row['cohort']}: {_why_unusable(row)}" for row in rows]
        return counts | Estimate(note="; ".join(reasons)).row("value", "std_error", "p_value")
    values, errors = (np.array([row[name] for row in usable]) for name in ("value", "std_error"))
    pooled = random_effects(np.log(values) if is_ratio else values, errors)
    if len(usable) > 1:
        pooled = replace(pooled, std_error=pooled.std_error * widening**0.5)
    for row, weight in zip(usable, pooled.weights, strict=True):
        row["weight"] = weight
    if is_ratio:
        estimate = Estimate.ratio(pooled.value, pooled.std_error)
    elif metric == "c_index":
        estimate = Estimate.against_chance(pooled.value, pooled.std_error)
    else:
        estimate = Estimate.wald(pooled.value, pooled.std_error, 0.5).within_unit()
    if len(usable) == 1:
        estimate = replace(estimate, low=usable[0]["low"], high=usable[0]["high"])
    if len(endpoints := sorted({row.get("endpoint", "") for row in usable})) > 1:
        estimate = estimate.noting(f"pools different endpoints: {', '.join(endpoints)}")
    if pooled.heterogeneity_p < DISCORDANT_P:
        span = f"with {'C' if metric == 'c_index' else 'values'} from {values.min():.2f} to {values.max():.2f}"
        estimate = estimate.noting(f"averages cohorts that disagree, {span}, so it may not hold in another")
    if left_out := sorted({*failed, *(row["cohort"] for row in rows if "weight" not in row)}):
        why = {row["cohort"]: _why_unusable(row) for row in rows}
        named = ", ".join(f"{cohort} ({why.get(cohort, 'it failed')})" for cohort in left_out)
        estimate = estimate.noting(f"leaves out {named}")
    return counts | pooled.spread | estimate.row("value", "std_error", "p_value")
