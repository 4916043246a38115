"""The Cox LASSO, with unpenalized covariates, and the choice of its penalty by cross-validation.

It minimizes -loglik / patients + penalty * sum |coefficient * SD|, the SD (divisor n) being that of the
patients fitted, as glmnet does. scikit-survival's Coxnet is not used because it has neither strata nor
Efron's ties, and needs a float64 copy of the features for every fold.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import gammaln

from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.stats.cox.derivatives import model_of
from splicesig.stats.cox.newton import COLLINEAR, CONSTANT, fit_shared
from splicesig.stats.cox.risk_sets import RiskSets, risk_sets
from splicesig.stats.cox.standardize import feature_matrix, standardize_columns
from splicesig.stats.lasso.solver import advance, progress_for
from splicesig.stats.threads import chunks, map_threads

Ties = Literal["efron", "breslow"]

PENALTIES = 100
# Folds advance together by this many penalties, so that the curve can end once it has clearly turned.
STRETCH = 5
PATIENCE = 10
# How far a gradient may be from optimal, as a share of the penalty. A fold only has to give a deviance.
TOLERANCE = 1e-6
FOLD_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class LassoPath:
    """A LASSO path.

    `coefficients` is (penalties, features), per unit of each feature, from the largest penalty down.
    """

    penalty: np.ndarray
    coefficients: np.ndarray
    log_likelihood: np.ndarray


@dataclass(frozen=True, eq=False)
class CrossValidatedLasso:
    """The fit to all patients at the chosen penalty; coefficients are per unit of each feature.

    `curve` has the columns penalty, mean_deviance (per held-out event), std_error and nonzero. It is
    empty, and the penalty NaN, where no feature varies or there are fewer than two events.
    """

    coefficients: np.ndarray
    penalty: float
    curve: pd.DataFrame


def lasso_path(
    values: np.ndarray,
    outcome: Survival,
    covariates: np.ndarray | None = None,
    penalties: np.ndarray | None = None,
    strata: np.ndarray | None = None,
    ties: Ties = "efron",
) -> LassoPath:
    """Solve the LASSO for `values` (features, patients; floats, integers or booleans) at falling penalties.

    By default there are 100, from the least that keeps every feature out down to a hundredth of it (a
    ten-thousandth with more patients than features). The path ends early if a fit does not converge.
    """
    path = _Path(_Problem(values, outcome, covariates, strata, ties))
    penalties = path.penalties() if penalties is None else np.sort(np.asarray(penalties, float))[::-1].copy()
    if not (penalties > 0).all():
        raise InputError("LASSO penalties must be above 0.")
    likelihood, coefficients = path.advance(penalties)
    return LassoPath(penalties[: len(likelihood)], coefficients, likelihood[:, 0])


def cross_validated_lasso(
    values: np.ndarray,
    outcome: Survival,
    covariates: np.ndarray | None,
    rng: np.random.Generator,
    folds: int = 10,
    repeats: int = 1,
    rule: Literal["min", "1se"] = "min",
    strata: np.ndarray | None = None,
    ties: Ties = "efron",
) -> CrossValidatedLasso:
    """Choose the penalty with the least deviance, or the largest within one standard error of that.

    A fold's deviance is that of all patients less that of its training patients (Verweij and van
    Houwelingen). Means and standard errors are taken over folds, then averaged over repeats. The curve
    ends when it is ten penalties past its minimum and more than a standard error above it.
    """
    if folds < 2 or repeats < 1 or rule not in ("min", "1se"):
        raise InputError("The LASSO needs at least 2 folds, 1 repeat, and the rule 'min' or '1se'.")
    problem = _Problem(values, outcome, covariates, strata, ties)
    whole, folds = _Path(problem), min(folds, outcome.events)
    penalties = whole.penalties() if folds > 1 else np.empty(0)
    drawn = [draw_folds(outcome, folds, rng, strata) for _ in range(repeats if len(penalties) else 0)]
    paths = map_threads(partial(_Path, problem), [fold != k for fold in drawn for k in range(folds)])
    saturated = np.array([[whole.saturated - path.saturated] for path in paths])
    events = np.array([outcome.events - path.events for path in paths])

    mean, error, solutions = np.empty(0), np.empty(0), []
    for stretch in chunks(len(penalties), STRETCH):
        results = map_threads(partial(_Path.advance, penalties=penalties[stretch]), [whole, *paths])
        solved = min(len(likelihood) for likelihood, _ in results)
        held_out = np.array([each[:solved, 1] - each[:solved, 0] for each, _ in results[1:]])
        weight = events.reshape(repeats, folds, 1)
        deviance = 2 * (saturated - held_out).reshape(repeats, folds, solved) / weight
        by_repeat = (deviance * weight).sum(axis=1, keepdims=True) / outcome.events
        variance = ((deviance - by_repeat) ** 2 * weight).sum(axis=1) / outcome.events / (folds - 1)
        mean = np.append(mean, by_repeat.mean(axis=(0, 1)))
        error = np.append(error, np.sqrt(variance).mean(axis=0))
        solutions += [(np.flatnonzero(row), row[row != 0]) for row in results[0][1][:solved]]
        if len(mean) < stretch.stop:
            break
        least = mean.argmin()
        if len(mean) > least + PATIENCE and mean[-1] > mean[least] + error[least]:
            break

    nonzero = np.array([len(features) for features, _ in solutions], dtype=np.int64)
    curve = pd.DataFrame(
        {"penalty": penalties[: len(mean)], "mean_deviance": mean, "std_error": error, "nonzero": nonzero}
    )
    coefficients = np.zeros(len(problem.values))
    if curve.empty:
        return CrossValidatedLasso(coefficients, np.nan, curve)
    least = mean.argmin()
    chosen = least if rule == "min" else np.argmax(mean <= mean[least] + error[least])
    coefficients[solutions[chosen][0]] = solutions[chosen][1]
    return CrossValidatedLasso(coefficients, float(penalties[chosen]), curve)


def draw_folds(outcome: Survival, folds: int, rng: np.random.Generator, strata: np.ndarray | None = None) -> np.ndarray:
    """Return each patient's fold, dealt in turn so that events and strata are spread evenly."""
    keys = [rng.random(len(outcome)), *([] if strata is None else [strata]), outcome.event]
    fold = np.empty(len(outcome), np.int64)
    fold[np.lexsort(keys)] = np.arange(len(outcome)) % folds
    return fold


class _Problem:
    """What the fits to all patients and to each fold have in common."""

    def __init__(
        self,
        values: np.ndarray,
        outcome: Survival,
        covariates: np.ndarray | None,
        strata: np.ndarray | None,
        ties: Ties,
    ) -> None:
        self.values = np.ascontiguousarray(feature_matrix(values, len(outcome)))
        if self.values.dtype.kind == "f" and not np.isfinite(self.values.sum(dtype=np.float64)):
            raise InputError("The LASSO's features must have no missing or infinite value.")
        self.outcome, self.strata, self.ties = outcome, strata, ties
        self.sets = self.risk_sets(None)
        columns = standardize_columns(covariates, len(outcome))[0]
        fit = fit_shared(model_of(columns, self.sets))
        self.covariates = columns[~np.isin(fit.status[:-1], (CONSTANT, COLLINEAR))]

    def risk_sets(self, among: np.ndarray | None) -> RiskSets:
        sets = risk_sets(self.outcome, self.strata, among)
        return sets if self.ties == "efron" else sets._replace(share=np.ceil(sets.share))


class _Path:
    """One path in progress: that of all patients, or of a fold's `training` patients."""

    def __init__(self, problem: _Problem, training: np.ndarray | None = None) -> None:
        self.problem, self.is_fold = problem, training is not None
        training = np.ones(len(problem.outcome), bool) if training is None else training
        self.sets, self.count = problem.risk_sets(training), int(training.sum())
        self.progress = progress_for(problem.values, len(problem.covariates), training)
        covariate_fit = fit_shared(model_of(problem.covariates, self.sets))
        self.progress.beta[: len(problem.covariates)] = covariate_fit.beta[:-1]
        tied = self.sets.times[:, 2] - self.sets.times[:, 1]
        self.events = int(tied.sum())
        self.saturated = -(gammaln(tied + 1) if problem.ties == "efron" else tied * np.log(tied)).sum()

    def penalties(self) -> np.ndarray:
        """Return the default grid of penalties. Call this before advancing."""
        features, patients = self.problem.values.shape
        # No gradient reaches the largest float, so this leaves them all in `bound` and fits nothing.
        self.advance(np.array([1e100]))
        largest = self.progress.bound[len(self.problem.covariates) :].max(initial=0) / max(patients, 1)
        if largest < 1e-8:
            return np.empty(0)
        return largest * np.geomspace(1, 0.01 if patients < features else 1e-4, PENALTIES)

    def advance(self, penalties: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        problem = self.problem
        betas = np.zeros((0 if self.is_fold else len(penalties), len(self.progress.beta)))
        likelihood = advance(
            problem.values,
            problem.covariates,
            tuple(self.sets),
            tuple(problem.sets),
            tuple(self.progress),
            self.count,
            penalties,
            FOLD_TOLERANCE if self.is_fold else TOLERANCE,
            betas,
        )
        return likelihood, betas[: len(likelihood), len(problem.covariates) :]
