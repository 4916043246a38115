"""The BFGS method for adding a feature to a wide Cox model, in each lane.

With p columns, the information costs p times as much as the score. One more feature changes it little, so it
is computed once, at the fit without the feature, and then corrected from the scores along the way.
"""

from typing import NamedTuple

import numpy as np

from splicesig.stats.cox.derivatives import Model, Terms, feature_derivatives, likelihood, score_only
from splicesig.stats.cox.newton import Search, solve, substitute
from splicesig.stats.simd import Lanes, allocate, allocator, if_above, load, splat, store, subroutine, total

# These fits only rank candidates. One that is still running after this many steps is on its way to infinity, and
# predicts held-out patients badly wherever it stops.
ITERATIONS = 30
TOLERANCE = 1e-7


class History(NamedTuple):
    """The BFGS record: each iteration's step s, the fall y in the score after it and 1 / s'y, and the latest score."""

    steps: np.ndarray
    falls: np.ndarray
    inverse: np.ndarray
    weights: np.ndarray
    score: np.ndarray


@allocator
def history_for(p: int) -> History:
    steps = np.int64(ITERATIONS)
    return History(allocate(steps * p), allocate(steps * p), allocate(steps), allocate(steps), allocate(p))


@subroutine
def _dot(rows: np.ndarray, first: int, vector: np.ndarray) -> Lanes:
    result = splat(0.0)
    for j in range(len(vector)):
        result += load(rows, first + j) * load(vector, j)
    return result


@subroutine
def _add(rows: np.ndarray, first: int, factor: Lanes, vector: np.ndarray) -> None:
    for j in range(len(vector)):
        store(vector, j, load(vector, j) + factor * load(rows, first + j))


@subroutine
def _correct(history: History, count: int, search: Search) -> None:
    """Fill in the step for the latest score, by Nocedal's two loops over `count` iterations."""
    step, p = search.step, len(search.step)
    for j in range(p):
        store(step, j, load(history.score, j))
    for at in range(count - 1, -1, -1):
        weight = load(history.inverse, at) * _dot(history.steps, at * p, step)
        store(history.weights, at, weight)
        _add(history.falls, at * p, 0.0 - weight, step)
    substitute(search.lower, search.precision, step)
    for at in range(count):
        weight = load(history.inverse, at) * _dot(history.falls, at * p, step)
        _add(history.steps, at * p, load(history.weights, at) - weight, step)


@subroutine
def _learn(history: History, at: int, score: np.ndarray, previous: np.ndarray) -> None:
    """Record how the score fell over the step `at`, and make it the `previous` one."""
    p, curvature = len(score), splat(0.0)
    for j in range(p):
        fall = load(previous, j) - load(score, j)
        curvature += fall * load(history.steps, at * p + j)
        store(history.falls, at * p + j, fall)
        store(previous, j, load(score, j))
    store(history.inverse, at, if_above(curvature, 1e-100, 1.0 / curvature, 0.0))


@subroutine
def approach(
    model: Model,
    feature: np.ndarray,
    origin: np.ndarray,
    iterations: int,
    shared: Terms,
    terms: Terms,
    search: Search,
    history: History,
) -> bool:
    """Fit from `origin`, whose terms are `shared` and factored in `search`, and say whether every lane converged.

    The estimate is then `accepted`. With no `iterations`, it is that of one Newton step.
    """
    beta, step, accepted, p = search.beta, search.step, search.accepted, len(origin)
    feature_derivatives(model, feature, feature, shared.unweighted, p - 1, shared)
    solve(shared, p - 1, search)
    for j in range(p):
        store(beta, j, splat(origin[j]))
        store(accepted, j, splat(origin[j]) if iterations else origin[j] + load(step, j))
        store(history.score, j, load(shared.score, j))
    best, running = load(shared.likelihood, 0), splat(1.0)
    for at in range(iterations):
        # A lane that has finished stays still, so its neighbours do not change its estimate.
        for j in range(p):
            store(history.steps, at * p + j, if_above(running, 0.0, load(step, j), 0.0))
        _add(history.steps, at * p, splat(1.0), beta)
        likelihood(model, feature, beta, terms)
        score_only(model, feature, terms)
        _learn(history, at, terms.score, history.score)
        _correct(history, at + 1, search)
        reached = load(terms.likelihood, 0)
        improved = if_above(reached, best - 1e-10 * (1.0 - best), running, 0.0)
        finished = if_above(TOLERANCE, _dot(step, np.int64(0), terms.score), improved, 0.0)
        for j in range(p):
            here = if_above(finished, 0.0, load(beta, j) + load(step, j), load(beta, j))
            store(step, j, if_above(improved, 0.0, load(step, j), 0.5 * (load(accepted, j) - here)))
            store(accepted, j, if_above(improved, 0.0, here, load(accepted, j)))
        best, running = if_above(improved, 0.0, reached, best), running - finished
        if not total(running):
            return True
    return False
