"""What the recipes are measured against: ridge regressions, and scikit-survival's learners as users run them."""

import warnings

import numpy as np
from scipy.stats import rankdata
from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis

from splicesig.discovery.folds import fold_of
from splicesig.discovery.moments import moments, standardize
from splicesig.discovery.pipeline import advance, begin
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.outcome import Survival
from splicesig.stats.cox.model import log_likelihood, martingale_residuals

FOLDS = 5
PENALTIES = np.geomspace(300, 0.1, 8)
"""Per feature, as the sum of squared coefficients is what the penalty multiplies."""


def peer_scores(name: str, training: TrainingSet, held_out: TrainingSet, own_scale: bool, seed: int) -> np.ndarray:
    """On the features that pass the default recipe's filter. `own_scale` standardizes the held-out set by itself."""
    training = advance(begin(training), load_recipe("default", training.assay), ["filter"], seed, False).training
    ours, theirs = training.matrix.values, held_out.matrix.reindex(training.matrix.features).values
    if name == "ridge on ranks":
        ours, theirs, own_scale = _ranks(ours), _ranks(theirs), True
    _, mean, sd = moments(ours)
    new = standardize(theirs) if own_scale else np.nan_to_num((theirs - mean[:, None]) / sd[:, None])
    fold = fold_of(training, FOLDS, np.random.default_rng(seed))
    with warnings.catch_warnings(action="ignore"):
        return PEERS[name](standardize(ours).T, training.survival, new.T, fold, seed)


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), np.nan, rankdata(np.nan_to_num(values, nan=np.inf), axis=1))


def dual_coefficients(kernel: np.ndarray, outcome: Survival) -> np.ndarray:
    """The a for which X'a maximizes the partial log-likelihood less half its squared length, given XX'."""
    predictor = np.zeros(len(outcome))
    for _ in range(100):
        residual = martingale_residuals(predictor, outcome)
        weight = outcome.event - residual
        dual = np.linalg.solve(np.eye(len(outcome)) + weight[:, None] * kernel, weight * predictor + residual)
        previous, predictor = predictor, kernel @ dual
        if np.abs(predictor - previous).max() < 1e-3:
            break
    return dual


def _held_out_likelihood(predictor: np.ndarray, outcome: Survival, fit: np.ndarray) -> float:
    """One fold's part of the cross-validated partial likelihood of Verweij and van Houwelingen."""
    return log_likelihood(predictor, outcome) - log_likelihood(predictor[fit], outcome.take(fit))


def _ridge(x, outcome, new, fold, seed):
    kernel = x @ x.T / x.shape[1]

    def likelihood(penalty):
        total = 0.0
        for fit in (fold != at for at in range(FOLDS)):
            columns = kernel[:, fit] / penalty
            total += _held_out_likelihood(columns @ dual_coefficients(columns[fit], outcome.take(fit)), outcome, fit)
        return total

    penalty = max(PENALTIES, key=likelihood)
    return new @ (x.T @ dual_coefficients(kernel / penalty, outcome)) / (penalty * x.shape[1])


def _elastic_net(x, outcome, new, fold, seed):
    """Half LASSO and half ridge, at the cross-validated penalty among those that keep a feature."""
    y, settings = outcome.structured(), {"l1_ratio": 0.5, "tol": 1e-5}
    whole = CoxnetSurvivalAnalysis(n_alphas=20, alpha_min_ratio=0.1, **settings).fit(x, y)
    likelihood = np.zeros(len(whole.alphas_))
    for fit in (fold != at for at in range(FOLDS)):
        path = x @ CoxnetSurvivalAnalysis(alphas=whole.alphas_, **settings).fit(x[fit], y[fit]).coef_
        likelihood[: path.shape[1]] += [_held_out_likelihood(predictor, outcome, fit) for predictor in path.T]
        likelihood[path.shape[1] :] = -np.inf
    return new @ whole.coef_[:, np.where(whole.coef_.any(axis=0), likelihood, -np.inf).argmax()]


def _forest(x, outcome, new, fold, seed):
    forest = RandomSurvivalForest(200, min_samples_leaf=10, low_memory=True, random_state=seed)
    return forest.fit(x, outcome.structured()).predict(new)


def _boosting(x, outcome, new, fold, seed):
    settings = {"learning_rate": 0.05, "max_depth": 2, "min_samples_leaf": 10, "subsample": 0.5, "max_features": "sqrt"}
    boosting = GradientBoostingSurvivalAnalysis(n_estimators=200, random_state=seed, **settings)
    return boosting.fit(x, outcome.structured()).predict(new)


PEERS = {
    "ridge": _ridge,
    "ridge on ranks": _ridge,
    "elastic net": _elastic_net,
    "survival forest": _forest,
    "boosting": _boosting,
}
