"""Clinical columns that the study does not adjust for, yet that explain much of a score.

A score that only tells cancer types apart predicts outcome, and says nothing of a patient whose type is known. Each
such column is named, and the score is measured again within its levels.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import fdtrc

from splicesig.outcome import Survival
from splicesig.stats.cox.model import martingale_residuals
from splicesig.stats.cox.splines import spline_basis
from splicesig.validation.estimate import ResultRow
from splicesig.validation.meta_analysis import cohort_row, pooled_row, ranking_of, variance_factor
from splicesig.validation.metrics import per_sd
from splicesig.validation.scored import ScoredSet

MUCH = 0.1
"""The share of a score's variance from which a column, or batch, is reported."""
SIGNIFICANCE = 0.05
"""The significance level for all of a cohort's columns together."""
FEWEST_PATIENTS, LEAST_KNOWN = 20, 0.25
PATIENTS_PER_LEVEL, MOST_LEVELS = 4, 100
MOST_CODES = 12
"""A number with no more values than this is a code, and has levels."""
CURVE_FREEDOM = 5


@dataclass(frozen=True, eq=False)
class _Explanation:
    levels: int | None
    """The number of the column's levels; None for a quantity."""
    explained: float
    is_much: bool
    patients: ScoredSet
    """The patients with the variable: within its levels, or with what a quantity predicts taken out of their scores."""


def unnamed_variables(sets: Sequence[ScoredSet], columns: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return the rows of `unnamed_variables` for held-out sets of one kind.

    `columns` has each cohort's candidates by sample.

    A column that explains much in any set gets a row for each set that has it, and one that pools those.
    """
    by_column: dict[str, list[_Explanation]] = defaultdict(list)
    for scored in sets:
        for name, explanation in _explanations(scored, columns[scored.cohort]):
            by_column[name].append(explanation)
    cohort_rows, pooled_rows = list[ResultRow](), list[ResultRow]()
    for name, found in sorted(by_column.items()):
        if not any(each.is_much for each in found):
            continue
        own: list[ResultRow] = [_row(each) | {"variable": name} for each in found]
        measured = [each for each, row in zip(found, own, strict=True) if row["std_error"] > 0]
        if any(each.is_much for each in measured):
            cohort_rows += [row for row in own if row["std_error"] > 0]
            pooled_rows.append({"variable": name} | _measured([each.patients for each in measured]))
    for row in pooled_rows:
        row["leaves_least"] = row is min(pooled_rows, key=lambda each: each["value"])
    return pd.DataFrame(cohort_rows + pooled_rows).assign(subset=sets[0].subset)


def _row(found: _Explanation) -> ResultRow:
    about = {"cohort": found.patients.cohort, "levels": found.levels, "explained": max(found.explained, 0)}
    return about | _measured([found.patients])


def _measured(sets: Sequence[ScoredSet]) -> ResultRow:
    """Return the ranking and the hazard ratio per SD, pooled as the verdict's are."""
    widening, is_survival = variance_factor(sets[0].subset), isinstance(sets[0].outcome, Survival)
    ranking = pooled_row(
        [cohort_row(ranking_of, each) for each in sets], (), "c_index" if is_survival else "roc_auc", widening
    )
    row = {name: ranking[name] for name in ("patients", "events", "value", "std_error", "low", "high", "p_value")}
    if is_survival:
        ratio = pooled_row([cohort_row(per_sd, each) for each in sets], (), "hazard_ratio_per_sd", widening)
        row |= {"hazard_ratio": ratio["value"], "ratio_low": ratio["low"], "ratio_high": ratio["high"]}
    return row


def _explanations(scored: ScoredSet, columns: pd.DataFrame) -> Iterator[tuple[str, _Explanation]]:
    """Yield each usable column with what it explains of the score.

    To count as much, that must hold beyond the outcome too, which rules out a vital status or another endpoint.
    """
    if len(scored) < FEWEST_PATIENTS or not scored.outcome.events:
        return
    strata = np.zeros(len(scored), int) if scored.strata is None else scored.strata
    outcome = _outcome_columns(scored)
    for name, column in columns.reindex(scored.samples).items():
        known = column.notna().to_numpy()
        if known.sum() < max(FEWEST_PATIENTS, LEAST_KNOWN * len(scored)):
            continue
        values = column[known]
        is_quantity = is_numeric_dtype(values) and values.nunique() > MOST_CODES
        if is_quantity:
            design = spline_basis(values.to_numpy(float), CURVE_FREEDOM)
        elif 2 <= values.nunique() <= min(MOST_LEVELS, len(values) // PATIENTS_PER_LEVEL):
            design = pd.get_dummies(values).to_numpy(float)
        else:
            continue
        score, own_strata = scored.score[known], strata[known]
        share, _, residuals = _regression(score, own_strata, design, outcome[known, :0])
        is_much = share >= MUCH
        if is_much:
            share_beyond_outcome, p_value, _ = _regression(score, own_strata, design, outcome[known])
            is_much = share_beyond_outcome >= MUCH and p_value <= SIGNIFICANCE / columns.shape[1]
        patients = scored.take(known)
        if is_quantity:
            yield str(name), _Explanation(None, share, is_much, replace(patients, score=residuals))
        else:
            within = patients.within(str(name), values.to_numpy(object))
            yield str(name), _Explanation(design.shape[1], share, is_much, within)


def _outcome_columns(scored: ScoredSet) -> np.ndarray:
    """Return the event and the cumulative hazard as columns.

    They stand for a censored time in a regression (White and Royston 2009).
    """
    event = scored.outcome.classes.astype(float)
    if not isinstance(scored.outcome, Survival):
        return event[:, None]
    return np.column_stack([event, event - martingale_residuals(np.zeros(len(scored)), scored.outcome)])


def _regression(
    score: np.ndarray, strata: np.ndarray, design: np.ndarray, given: np.ndarray
) -> tuple[float, float, np.ndarray]:
    """Return the adjusted partial R², F test's p-value and residuals of `design` beside the strata and `given`."""
    table = pd.DataFrame(np.column_stack([score, given, design]))
    centred = (table - table.groupby(strata).transform("mean")).to_numpy()
    squares, freedom = [], []
    for x in (centred[:, 1 : 1 + given.shape[1]], centred[:, 1:]):
        weights, _, rank, _ = np.linalg.lstsq(x, centred[:, 0], rcond=1e-9)
        residuals = centred[:, 0] - x @ weights
        squares.append(float(residuals @ residuals))
        freedom.append(len(score) - len(np.unique(strata)) - int(rank))
    (before, after), (free_before, free_after) = squares, freedom
    if not 0 < free_after < free_before or before <= 1e-12 * (score @ score):
        return 0.0, 1.0, residuals
    error = max(after, 1e-12 * before) / free_after
    statistic = max(before - after, 0) / (free_before - free_after) / error
    return 1 - error / (before / free_before), float(fdtrc(free_before - free_after, free_after, statistic)), residuals
