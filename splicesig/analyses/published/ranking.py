"""A signature beside published ones, on the same held-out patients: its rank, and what it adds to sets of genes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from splicesig.matrix import Tables
from splicesig.outcome import Labels
from splicesig.phrases import listed
from splicesig.stats.metrics.concordance import as_survival, harrell_c
from splicesig.stats.random_effects import random_effects
from splicesig.stats.statistic import NotEstimable, holm
from splicesig.validation.added_value.adjusted_tests import adjusted_ratio
from splicesig.validation.estimate import MIN_EVENTS, Estimate, ResultRow, attempt
from splicesig.validation.meta_analysis import ranking_of, variance_factor
from splicesig.validation.scored import ScoredSet


@dataclass(frozen=True, eq=False)
class RivalScores:
    """A published signature's scores in one set of patients."""

    score: np.ndarray
    """The scores in the order of the set's patients; NaN where there is none."""
    measured: int
    """How many of its features the cohort has."""
    reason: str | None = None


@dataclass(frozen=True, eq=False)
class RivalSet:
    """One cohort's held-out patients under our signature, and under each published one or set of genes."""

    ours: ScoredSet
    theirs: Mapping[str, RivalScores]


def published_tables(contests: Sequence[RivalSet]) -> Tables:
    """Return the rows of `published_cohorts` and `published_ranking`."""
    cohorts = pd.DataFrame([row for each in contests for row in _pairs(each)])
    ranking = (
        [_ranked(str(basis), rows) for basis, rows in cohorts.groupby("basis", sort=False)] if len(cohorts) else []
    )
    return {
        "published_cohorts": cohorts.drop(columns="own_std_error", errors="ignore"),
        "published_ranking": pd.concat(ranking) if ranking else pd.DataFrame(),
    }


def _both_scored(ours: ScoredSet, theirs: RivalScores) -> tuple[ScoredSet, np.ndarray]:
    scored = ~np.isnan(theirs.score)
    return ours.keep(scored, theirs.reason or "nobody has both scores"), theirs.score[scored]


def _pairs(contest: RivalSet) -> Iterator[ResultRow]:
    """Yield a row that compares our signature with each published one in a cohort.

    It has `own_std_error`, by which the verdict weighs our figure in these patients.
    """
    errors: dict[bytes, float] = {}
    for name, theirs in contest.theirs.items():
        ours, score = _both_scored(contest.ours, theirs)
        row, patients = _paired(ours, score, name, theirs), np.isnan(theirs.score).tobytes()
        if "difference" in row and patients not in errors:
            errors[patients] = attempt(ranking_of, ours).std_error
        yield row | {"own_std_error": errors.get(patients, np.nan)}


def _paired(ours: ScoredSet, score: np.ndarray, name: str, theirs: RivalScores) -> ResultRow:
    row = {"basis": ours.subset, "published": name, "cohort": ours.cohort, "measured": theirs.measured} | ours.counts
    try:
        ours.require_events()
        if isinstance(ours.outcome, Labels) and min(np.bincount(ours.outcome.positive, minlength=2)) < MIN_EVENTS:
            raise NotEstimable(f"fewer than {MIN_EVENTS} samples in a class")
        if ours.outcome.events < MIN_EVENTS:
            raise NotEstimable(f"fewer than {MIN_EVENTS} events")
        if np.array_equal(rankdata(score), rankdata(ours.score)):
            raise NotEstimable("it is this signature, under another name")
        first, second = (harrell_c(each, as_survival(ours.outcome), ours.strata) for each in (ours.score, score))
    except NotEstimable as reason:
        return row | {"note": str(reason)}
    values = {"c_index": first.value, "published_c_index": second.value, "difference": first.value - second.value}
    return row | values | {"std_error": (first - second).by_cluster(ours.patient).std_error}


def _pool(basis: str, effects: np.ndarray, std_errors: np.ndarray) -> tuple[float, float, np.ndarray]:
    pooled = random_effects(effects, np.maximum(std_errors, 1e-6))  # Two scores may rank everybody alike.
    return pooled.value, pooled.std_error * sqrt(variance_factor(basis)), pooled.weights


def _ranked(basis: str, cohorts: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `published_ranking` for one basis.

    A list may not be measured everywhere, so each is ranked by its distance from ours where both are.
    """
    rows = []
    for name, own in cohorts.reindex(columns=list(dict.fromkeys([*cohorts, "difference", "note"]))).groupby(
        "published"
    ):
        used = own.dropna(subset="difference")
        row = {"published": name, "cohorts": len(used), **used[["patients", "events"]].sum()}
        if used.empty:
            rows.append(row | {"note": own["note"].iloc[0]})
            continue
        value, std_error, _ = _pool(basis, used["difference"].to_numpy(), used["std_error"].to_numpy())
        # Ours is pooled as in the verdict, so that the same patients give one figure in every row.
        own_errors = used["own_std_error"].where(used["own_std_error"] > 0, used["std_error"])
        ours, _, _ = _pool(basis, used["c_index"].to_numpy(), own_errors.to_numpy())
        row |= {"c_index": ours, "published_c_index": ours - value}
        estimate = Estimate.wald(value, std_error).noting(_lacking(own[own["difference"].isna()]))
        rows.append(row | estimate.row("difference", "std_error", "p_value"))
    table = pd.DataFrame(rows).assign(basis=basis)
    if "difference" in table:
        tested = table["p_value"].notna()
        table.loc[tested, "holm_p_value"] = holm(table.loc[tested, "p_value"].to_numpy(float))
        # Ours takes the place at a difference of 0.
        table["rank"] = (table["difference"].rank(method="min") + (table["difference"] >= 0)).astype("Int64")
    return table


def _lacking(cohorts: pd.DataFrame) -> str | None:
    """Return a note that names the cohorts that gave no figure, by reason."""
    by_reason = cohorts["cohort"].groupby(cohorts["note"].fillna("no standard error").astype(str).str.split(":").str[0])
    return "; ".join(f"not in {listed(names)} ({reason})" for reason, names in by_reason) or None


def beside_gene_set(contests: Sequence[RivalSet], name: str) -> Iterator[ResultRow]:
    """Yield each cohort's model of the score and one set's score, and for each basis a pooled row without a cohort."""
    for basis in dict.fromkeys(each.ours.subset for each in contests):
        rows = [_adjusted(each.ours, each.theirs[name]) for each in contests if each.ours.subset == basis]
        yield from rows
        used = pd.DataFrame([row for row in rows if row["std_error"] > 0])
        if used.empty:
            yield {"basis": basis, "patients": 0, "events": 0, "note": rows[0]["note"]}
            continue
        value, std_error, weights = _pool(basis, np.log(used["hazard_ratio"].to_numpy()), used["std_error"].to_numpy())
        estimate = Estimate.ratio(value, std_error).noting(_lacking(pd.DataFrame(rows).query("not std_error > 0")))
        about = {"basis": basis, "correlation": weights @ used["correlation"], **used[["patients", "events"]].sum()}
        yield about | estimate.row("hazard_ratio", "std_error", "p_value")


def _adjusted(everyone: ScoredSet, gene_set: RivalScores) -> ResultRow:
    ours, score = _both_scored(everyone, gene_set)
    beside = replace(ours, clinical=pd.DataFrame({"gene set": score}, ours.samples))
    varies = len(ours) > 2 and np.ptp(score) and np.ptp(ours.score)
    row = {"basis": ours.subset, "cohort": ours.cohort, "genes": gene_set.measured} | ours.counts
    row["correlation"] = np.corrcoef(ours.score, score)[0, 1] if varies else np.nan
    return row | attempt(adjusted_ratio, beside, ["gene set"]).row("hazard_ratio", "std_error", "p_value")
