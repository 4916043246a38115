"""Newton's method for a Cox model in each lane, with step halving and a verdict on every coefficient."""

from typing import NamedTuple

import numpy as np

from splicesig.stats.cox.derivatives import Model, Terms, likelihood, shared_derivatives, terms_for
from splicesig.stats.simd import (
    WIDTH,
    Lanes,
    allocate,
    allocator,
    if_above,
    kernel,
    load,
    splat,
    store,
    subroutine,
    total,
)

STATUSES = np.array(["ok", "constant", "collinear", "separated", "unconverged"], dtype=object)
OK, CONSTANT, COLLINEAR, SEPARATED, UNCONVERGED = range(5)

# A fit has converged when score' information^-1 score is below this: the next step, which is still taken,
# is then under 3e-5 standard errors.
TOLERANCE = 1e-9
ITERATIONS = 40
# A standardized column with less information than this for each event carries none.
NO_INFORMATION = 1e-11


class Search(NamedTuple):
    """Newton's working memory. The information is factored as L D L'; `precision` is 1 / D, or 0 where D vanishes."""

    beta: np.ndarray
    step: np.ndarray
    accepted: np.ndarray
    lower: np.ndarray
    precision: np.ndarray
    decrement: np.ndarray
    best: np.ndarray
    status: np.ndarray
    running: np.ndarray


@allocator
def search_for(p: int) -> Search:
    one = np.int64(1)
    return Search(
        allocate(p),
        allocate(p),
        allocate(p),
        allocate(p * p),
        allocate(p),
        allocate(one),
        allocate(one),
        np.empty((p, WIDTH), np.int64),
        allocate(one),
    )


@subroutine
def fill(rows: np.ndarray, values: np.ndarray) -> None:
    """Give every lane the same values."""
    for j in range(len(values)):
        store(rows, j, splat(values[j]))


@subroutine
def factorize(terms: Terms, start: int, search: Search) -> None:
    """Fill in `lower` and `precision` for the columns from `start` on."""
    p, lower, scaled = len(search.beta), search.lower, search.step
    for j in range(start, p):
        pivot = load(terms.information, j * p + j)
        for k in range(j):
            entry = load(terms.information, j * p + k)
            for m in range(k):
                entry -= load(scaled, m) * load(lower, k * p + m)
            store(scaled, k, entry)
            factor = entry * load(search.precision, k)
            store(lower, j * p + k, factor)
            pivot -= factor * entry
        store(search.precision, j, if_above(pivot, NO_INFORMATION * len(terms.jump), 1.0 / pivot, 0.0))


@subroutine
def substitute(lower: np.ndarray, precision: np.ndarray, vector: np.ndarray) -> Lanes:
    """Multiply v by the inverse information, in place, and return v' information^-1 v."""
    p, length = len(vector), splat(0.0)
    for j in range(p):
        entry = load(vector, j)
        for k in range(j):
            entry -= load(lower, j * p + k) * load(vector, k)
        store(vector, j, entry)
        length += entry * entry * load(precision, j)
    for j in range(p):
        store(vector, j, load(vector, j) * load(precision, j))
    for j in range(p - 1, 0, -1):
        entry = load(vector, j)
        for k in range(j):
            store(vector, k, load(vector, k) - load(lower, j * p + k) * entry)
    return length


@subroutine
def solve(terms: Terms, start: int, search: Search) -> None:
    """Fill in the Newton step and its decrement. Columns without information stay where they are."""
    factorize(terms, start, search)
    for j in range(len(search.step)):
        store(search.step, j, load(terms.score, j))
    store(search.decrement, 0, substitute(search.lower, search.precision, search.step))


@subroutine
def begin(terms: Terms, search: Search) -> None:
    """Note the columns that cannot be estimated and take the first step, after `solve` at the start."""
    p = len(search.beta)
    for j in range(p):
        for lane in range(WIDTH):
            informed = terms.information[j * p + j, lane] > NO_INFORMATION * len(terms.jump)
            search.status[j, lane] = OK if search.precision[j, lane] > 0 else COLLINEAR if informed else CONSTANT
        store(search.accepted, j, load(search.beta, j))
        store(search.beta, j, load(search.beta, j) + load(search.step, j))
    store(search.best, 0, load(terms.likelihood, 0))
    store(search.running, 0, splat(1.0))


@subroutine
def advance(terms: Terms, tolerance: float, iteration: int, search: Search) -> bool:
    """Move on after `solve` at `beta`, and tell whether any lane did. Once none does, `beta + step` is the estimate.

    A lane that has finished stays still, so evaluating it again while others run changes nothing.
    """
    beta, step, accepted, p = search.beta, search.step, search.accepted, len(search.beta)
    best, reached, running = load(search.best, 0), load(terms.likelihood, 0), load(search.running, 0)
    improved = if_above(reached, best - 1e-10 * (1.0 - best), running, 0.0)
    finished = if_above(tolerance, load(search.decrement, 0), improved, 0.0)
    improved, running = improved - finished, running - finished
    store(search.best, 0, if_above(improved, 0.0, reached, best))
    store(search.running, 0, running)
    for j in range(p):
        here = load(beta, j)
        store(accepted, j, if_above(improved, 0.0, here, load(accepted, j)))
        onward = if_above(improved, 0.0, here + load(step, j), 0.5 * (here + load(accepted, j)))
        store(beta, j, if_above(running, 0.0, load(accepted, j) if iteration + 1 >= ITERATIONS else onward, here))
    if total(running) and iteration < ITERATIONS:
        return True
    for j in range(p):
        for lane in range(WIDTH):
            size = abs(beta[j, lane])
            if search.running[0, lane]:
                verdict = SEPARATED if size > 10 else UNCONVERGED
                step[j, lane] = 0.0
            else:
                # On the way to infinity the likelihood levels off while the steps stay long.
                endless = search.precision[j, lane] == 0 or abs(step[j, lane]) > 1e-3 * (1 + size)
                verdict = SEPARATED if endless else OK
            if search.status[j, lane] == OK:
                search.status[j, lane] = verdict
    return False


class SharedFit(NamedTuple):
    """The fit of a model's shared columns. Arrays end with an entry for the absent feature."""

    beta: np.ndarray
    status: np.ndarray
    information: np.ndarray
    log_likelihood: float
    null_log_likelihood: float


def fit_shared(model: Model) -> SharedFit:
    p = model.coefficients
    beta, status, information = np.zeros(p), np.empty(p, np.int64), np.empty((p, p))
    return SharedFit(beta, status, information, *_fit_shared(*model, beta, status, information))


@kernel
def _fit_shared(
    design: np.ndarray,
    offset: np.ndarray,
    patient: np.ndarray,
    times: np.ndarray,
    share: np.ndarray,
    beta: np.ndarray,
    status: np.ndarray,
    information: np.ndarray,
) -> tuple[float, float]:
    model, p = Model(design, offset, patient, times, share), len(beta)
    terms, search, spare = terms_for(design, times), search_for(p), allocate(len(patient))
    fill(search.beta, beta)
    fill(spare, offset)  # Any finite numbers can stand for the feature, whose coefficient stays 0.
    null, done = 0.0, False
    for iteration in range(ITERATIONS + 2):
        likelihood(model, spare, search.beta, terms)
        shared_derivatives(model, spare, terms)
        if done:
            break
        solve(terms, np.int64(0), search)
        if iteration == 0:
            null = terms.likelihood[0, 0]
            begin(terms, search)
        elif not advance(terms, TOLERANCE, iteration, search):
            for j in range(p):
                beta[j], status[j] = search.beta[j, 0] + search.step[j, 0], search.status[j, 0]
            fill(search.beta, beta)
            done = True
    for j in range(p):
        for k in range(j + 1):
            information[j, k] = information[k, j] = terms.information[j * p + k, 0]
    return terms.likelihood[0, 0], null
