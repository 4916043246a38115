"""The kernel that tests features one at a time beside a fitted model's columns."""

import numpy as np

from splicesig.stats.cox.derivatives import (
    Model,
    Terms,
    feature_derivatives,
    leading_derivatives,
    likelihood,
    shared_derivatives,
    terms_for,
    trailing_derivatives,
)
from splicesig.stats.cox.newton import NO_INFORMATION, OK, Search, advance, begin, fill, search_for, solve, substitute
from splicesig.stats.simd import WIDTH, Lanes, allocate, if_above, kernel, load, splat, sqrt, store, subroutine

# A fit has converged when score' information^-1 score is below this for each event: the next step, which is still
# taken, is then about 1e-5 for each SD, and the standard error is off by a smaller share than that.
TOLERANCE = 2e-10


@subroutine
def _trend_z(model: Model, feature: np.ndarray, weights: np.ndarray, terms: Terms, search: Search) -> Lanes:
    """Return the score test's z for adding feature * g(time), given the fit's `terms` and their factors in `search`.

    Overwrites the feature's score and information.
    """
    p, variance = len(search.beta), splat(0.0)
    for squared in range(1, -1, -1):
        feature_derivatives(model, feature, feature, weights[squared], 0 if squared else p - 1, terms)
        if squared:
            variance = load(terms.information, p * p - 1)
    for j in range(p):
        store(search.accepted, j, load(terms.information, (p - 1) * p + j))
    variance -= substitute(search.lower, search.precision, search.accepted)
    return if_above(variance, NO_INFORMATION * len(terms.jump), load(terms.score, p - 1) / sqrt(variance), np.nan)


@kernel
def fit_blocks(
    design: np.ndarray,
    offset: np.ndarray,
    patient: np.ndarray,
    times: np.ndarray,
    share: np.ndarray,
    origin: np.ndarray,
    refit: bool,
    weights: np.ndarray,
    blocks: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return rows of coefficients, standard errors and z for a time trend, and statuses, for `count` features.

    The features must be standardized.

    `origin` is the fit without a feature. Unless `refit`, only one Newton step is taken from there, whose Wald test
    is the score test, and the trend is tested at `origin`. `weights` are g(time) and its square by event, or no rows.
    """
    model, rows, q, zero = Model(design, offset, patient, times, share), len(patient), len(origin) - 1, np.int64(0)
    shared, terms, search = terms_for(design, times), terms_for(design, times), search_for(q + 1)
    spare, result = allocate(rows), allocate(np.int64(2))
    estimates, status = np.empty((3, count)), np.empty(count, np.int64)
    fill(search.beta, origin)
    fill(spare, offset)
    likelihood(model, spare, search.beta, shared)
    shared_derivatives(model, spare, shared)
    for first in range(0, count, WIDTH):
        feature = blocks[first // WIDTH * rows : (first // WIDTH + 1) * rows]
        # At the origin, only the feature's own derivatives are new.
        fill(search.beta, origin)
        feature_derivatives(model, feature, feature, shared.unweighted, q, shared)
        solve(shared, zero, search)
        begin(shared, search)
        iteration, running = zero, refit
        while running:
            likelihood(model, feature, search.beta, terms)
            trailing_derivatives(model, feature, spare, terms)
            leading_derivatives(model, feature, terms)
            solve(terms, zero, search)
            iteration += 1
            running = advance(terms, TOLERANCE * (len(terms.jump) or 1), iteration, search)
        store(result, 0, sqrt(load(search.precision, q)))
        store(result, 1, splat(np.nan))
        if len(weights):
            store(result, 1, _trend_z(model, feature, weights, terms if refit else shared, search))
        for lane in range(min(WIDTH, count - first)):
            at, ok = first + lane, search.status[q, lane] == OK
            coefficient = search.beta[q, lane] + (search.step[q, lane] if refit else 0.0)
            estimates[0, at], estimates[1, at] = (coefficient, result[0, lane]) if ok else (np.nan, np.nan)
            estimates[2, at], status[at] = result[1, lane] if ok or not refit else np.nan, search.status[q, lane]
    return estimates, status
