"""Robust likelihood-based forward selection (Cho et al. 2009), as its paper describes it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from splicesig.outcome import Survival
from splicesig.stats.cox.derivatives import model_of
from splicesig.stats.cox.held_out_likelihood import Holdout, best_first, map_holdouts
from splicesig.stats.cox.newton import COLLINEAR, CONSTANT, OK, fit_shared
from splicesig.stats.cox.risk_sets import RiskSets, time_order
from splicesig.stats.cox.standardize import feature_matrix, standardize_columns, standardize_rows


@dataclass(frozen=True, eq=False)
class ForwardPath:
    """A forward selection, with one entry for each step. `order[:best]` is the prefix with the least AIC.

    `best` is 0 where no prefix improves on `null_aic`, that of the covariates alone.
    """

    order: np.ndarray
    held_out_log_likelihood: np.ndarray
    log_likelihood: np.ndarray
    aic: np.ndarray
    best: int
    null_aic: float


def robust_forward(
    values: np.ndarray,
    outcome: Survival,
    covariates: np.ndarray | None,
    rng: np.random.Generator,
    holdout: float = 1 / 3,
    repeats: int = 10,
    max_features: int | None = None,
    strata: np.ndarray | None = None,
) -> ForwardPath:
    """Add, one at a time, the row of `values` (candidates, patients) that best predicts held-out patients.

    The path ends before a model with as many coefficients as there are events to fit it on, when no
    candidate is left that gives a finite fit on all patients, or when AIC has risen and no longer model can have
    the least. Ties go to the earlier candidate.
    """
    n = len(outcome)
    values = feature_matrix(values, n)
    patients = time_order(outcome, strata)
    sets = patients.risk_sets()
    columns = standardize_columns(covariates, n)[0]
    fit = fit_shared(model_of(columns, sets))
    estimable = ~np.isin(fit.status[:-1], (CONSTANT, COLLINEAR))
    columns, beta = columns[estimable], fit.beta[np.append(estimable, True)]
    null_aic = 2 * len(columns) - 2 * fit.log_likelihood
    groups = _holdout_groups(outcome, strata)
    fitting_events = int(outcome.event[~_draw_holdout(groups, holdout, rng)].sum())
    limit = min(len(values) if max_features is None else max_features, fitting_events - 1 - len(columns))

    remaining, highest = np.arange(len(values)), None
    order: list[int] = []
    held_out, fitted, aic = [], [], []
    while len(order) < limit and len(remaining):
        drawn = [_draw_holdout(groups, holdout, rng) for _ in range(repeats)]
        holdouts = map_holdouts(partial(Holdout, columns, beta, patients), drawn, n)
        # A candidate that cannot be estimated beside the chosen features never can be later.
        tried = []
        for candidate, mean in best_first(values[remaining], holdouts):
            tried.append(candidate)
            extended = np.vstack([columns, standardize_rows(values[remaining[candidate], None])])
            fit = fit_shared(model_of(extended, sets))
            if fit.status[-2] == OK:
                columns, beta = extended, fit.beta
                order.append(remaining[candidate])
                held_out.append(mean)
                fitted.append(fit.log_likelihood)
                aic.append(2 * len(columns) - 2 * fit.log_likelihood)
                break
        remaining = np.delete(remaining, tried)
        if aic and aic[-1] > (least := min(null_aic, *aic)) and limit == len(values):
            if highest is None:
                highest = _highest_log_likelihood(np.vstack([columns, standardize_rows(values[remaining])]), sets)
            if 2 * (len(columns) + 1) - 2 * highest > least:
                break
    best = int(np.argmin([null_aic, *aic]))
    return ForwardPath(
        np.array(order, dtype=np.int64), np.array(held_out), np.array(fitted), np.array(aic), best, null_aic
    )


def _highest_log_likelihood(columns: np.ndarray, sets: RiskSets) -> float:
    """Return a ceiling for any model of these columns: the log-likelihood of them all, or 0 without a finite fit."""
    fit = fit_shared(model_of(columns, sets))
    return fit.log_likelihood if np.isin(fit.status, (OK, CONSTANT, COLLINEAR)).all() else 0.0


def _holdout_groups(outcome: Survival, strata: np.ndarray | None) -> np.ndarray:
    stratum = 0 if strata is None else np.unique(strata, return_inverse=True)[1]
    groups = np.unique(outcome.event * len(outcome) + stratum, return_inverse=True)[1]
    # Small integers are sorted by counting.
    return groups.astype(np.min_scalar_type(groups.max(initial=0)))


def _draw_holdout(groups: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Draw an evenly spaced sample of the patients, shuffled within groups; the groups' counts never vary."""
    shuffled = rng.random(len(groups)).argsort()
    shuffled = shuffled[groups[shuffled].argsort(kind="stable")]
    held = np.empty(len(groups), bool)
    held[shuffled] = np.diff(np.floor(np.arange(len(groups) + 1) * share + 0.5)) > 0
    return held
