"""Finding the candidate feature that, added to a Cox model, best predicts held-out patients.

One Newton step gives every candidate a rough log-likelihood on each hold-out, and a margin makes that a ceiling.
Full fits then replace the ceilings, for as long as a candidate could still win.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import methodcaller

import numpy as np

from splicesig.stats.cox.derivatives import Model, likelihood, model_of, shared_derivatives, terms_for
from splicesig.stats.cox.newton import factorize, fill, search_for
from splicesig.stats.cox.quasi_newton import ITERATIONS, approach, history_for
from splicesig.stats.cox.risk_sets import TimeOrder
from splicesig.stats.cox.standardize import standardize_features
from splicesig.stats.simd import WIDTH, allocate, kernel, load, splat, store, subroutine
from splicesig.stats.threads import Result, Task, map_threads

# A ceiling allows this many times the error that one step makes for the leading candidates.
SAFETY = 3.0
# Mean log-likelihoods that agree to this many decimals are tied.
DECIMALS = 8
# A standardized column with less information than this is all but constant, or on its way to infinity.
LITTLE_INFORMATION = 0.01
# With fewer patients, a hold-out's fits take less time than handing them to a thread.
THREADED_PATIENTS = 500


class Holdout:
    """The chosen `columns` fitted without the `held` patients, which is where every candidate's fit starts."""

    def __init__(self, columns: np.ndarray, beta: np.ndarray, patients: TimeOrder, held: np.ndarray) -> None:
        """Fit the columns.

        `beta` is their fit on all patients, a short cut that is taken only where it leaves no trace.
        """
        fitting = model_of(columns, patients.risk_sets(~held))
        self._models = tuple(fitting), tuple(model_of(columns, patients.risk_sets(held)))
        self._patients, p = len(held), len(beta)
        self._derivatives = np.zeros(p), np.zeros(p * p), np.zeros(p)
        # With fewer than two events for each coefficient, there is often no single maximum.
        if np.count_nonzero(fitting.share) < 2 * p or not self._fit(beta):
            self._fit(np.zeros(p))

    def test(self, blocks: np.ndarray, iterations: int = ITERATIONS) -> tuple[np.ndarray, np.ndarray]:
        """Return each candidate's log-likelihood on the held patients and its coefficient, fitted on the others."""
        held_out, coefficient, _, _ = self._run(blocks, iterations, moved=False)
        return held_out.ravel(), coefficient.ravel()

    def _fit(self, start: np.ndarray) -> bool:
        """Fit the chosen columns from `start`, and tell whether that reached the maximum that any start would."""
        self._origin, constant = start, np.zeros((self._patients, WIDTH))
        _, _, beta, converged = self._run(constant, ITERATIONS, moved=True)
        self._origin, precision = beta[:, 0].copy(), self._derivatives[2][:-1]
        self._run(constant[:0], 0, moved=True)
        return converged and bool(((precision > 0) & (precision < 1 / LITTLE_INFORMATION)).all())

    def _run(self, blocks: np.ndarray, iterations: int, moved: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
        return _fit_and_test(*self._models, self._origin, moved, *self._derivatives, blocks, self._patients, iterations)


def map_holdouts(work: Callable[[Task], Result], holdouts: Sequence[Task], patients: int) -> list[Result]:
    return map_threads(work, holdouts) if patients >= THREADED_PATIENTS else [work(each) for each in holdouts]


def best_first(values: np.ndarray, holdouts: list[Holdout]) -> Iterator[tuple[int, float]]:
    """Yield rows of `values` with their mean held-out log-likelihoods, best first. Ties go to the earlier row."""
    ceilings, exact, errors = _ceilings(values, holdouts)
    waiting = np.ones(len(values), bool)

    def fit(holdout: int, rows: np.ndarray) -> None:
        if len(rows := np.flatnonzero(rows & ~exact[holdout])):
            ceilings[holdout, rows] = holdouts[holdout].test(standardize_features(values[rows]))[0][: len(rows)]
            exact[holdout, rows] = True

    for _ in values:
        known = waiting & exact.all(axis=0)
        to_beat = ceilings.mean(axis=0)[known].max(initial=-np.inf) - 10.0**-DECIMALS
        # The ceilings fall furthest on the hold-outs where one step is worst.
        for holdout in np.argsort(-errors):
            if not (contending := waiting & ~known & (ceilings.mean(axis=0) >= to_beat)).any():
                break
            fit(holdout, contending)
        mean, rows = ceilings.mean(axis=0), np.flatnonzero(waiting & exact.all(axis=0))
        best = rows[mean[rows].round(DECIMALS).argmax()]
        waiting[best] = False
        yield int(best), float(mean[best])


def _ceilings(values: np.ndarray, holdouts: list[Holdout]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return ceilings by hold-out and candidate, which of them are full fits, and each hold-out's error of one step."""

    count, n = values.shape

    def test(blocks: np.ndarray, iterations: int = ITERATIONS) -> np.ndarray:
        return np.array(map_holdouts(methodcaller("test", blocks, iterations), holdouts, n)).swapaxes(0, 1)

    exact = np.full((len(holdouts), count), count <= 2 * WIDTH)
    if exact.all():
        return test(standardize_features(values))[0, :, :count], exact, np.zeros(len(holdouts))
    # A constant stands for the model without a candidate.
    blocks = standardize_features(np.vstack([values, np.zeros_like(values[:1])]))
    held_out, steps = test(blocks, 0)
    rough, without = held_out[:, :count], held_out[:, count, None]
    leading = np.argsort(-rough.mean(axis=0), kind="stable")[:WIDTH]
    full = test(standardize_features(values[leading]))[0]
    errors = np.abs(full - rough[:, leading]).mean(axis=1)
    # A step misses by a share that grows with its length and with the feature's third moment.
    sizes = np.abs(blocks).reshape(-1, n, WIDTH)
    third = np.einsum("bil,bil,bil->bl", sizes, sizes, sizes).ravel()[:count] / n
    margins = np.abs((rough - without) * steps[:, :count]) * third + SAFETY * np.maximum(errors, errors.mean())[:, None]
    # No partial log-likelihood is above 0.
    ceilings = np.fmin(rough + margins, 0.0)
    ceilings[:, leading], exact[:, leading] = full, True
    return ceilings, exact, errors


@subroutine
def _select_rows(patient: np.ndarray, blocks: np.ndarray, first: int, feature: np.ndarray) -> None:
    """Put the block of features that starts at row `first` into risk-set order."""
    for i in range(len(patient)):
        store(feature, i, load(blocks, first + patient[i]))


@kernel
def _fit_and_test(
    fitting: tuple,
    held: tuple,
    origin: np.ndarray,
    moved: bool,
    score: np.ndarray,
    lower: np.ndarray,
    precision: np.ndarray,
    blocks: np.ndarray,
    n: int,
    iterations: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """Return held-out log-likelihoods and coefficients, the last block's whole estimate, and whether it converged.

    The score and the factored information at `origin` are filled in if it has `moved`, and else read.
    """
    model, testing, p = Model(*fitting), Model(*held), len(origin)
    shared, terms = terms_for(model.design, model.times), terms_for(model.design, model.times)
    search, history, test_terms = search_for(p), history_for(p), terms_for(testing.design, testing.times)
    feature, test_feature = allocate(len(model.patient)), allocate(len(testing.patient))
    held_out, coefficient, converged = allocate(len(blocks) // n), allocate(len(blocks) // n), False
    fill(search.beta, origin)
    fill(feature, model.offset)
    likelihood(model, feature, search.beta, shared)
    if moved:
        shared_derivatives(model, feature, shared)
        factorize(shared, np.int64(0), search)
        for j in range(p):
            score[j], precision[j] = shared.score[j, 0], search.precision[j, 0]
            for k in range(j):
                lower[j * p + k] = search.lower[j * p + k, 0]
    else:
        for j in range(p):
            store(shared.score, j, splat(score[j]))
            store(search.precision, j, splat(precision[j]))
            for k in range(j):
                store(search.lower, j * p + k, splat(lower[j * p + k]))
    for block in range(len(held_out)):
        _select_rows(model.patient, blocks, block * n, feature)
        converged = approach(model, feature, origin, iterations, shared, terms, search, history)
        _select_rows(testing.patient, blocks, block * n, test_feature)
        likelihood(testing, test_feature, search.accepted, test_terms)
        store(held_out, block, load(test_terms.likelihood, 0))
        store(coefficient, block, load(search.accepted, p - 1))
    return held_out, coefficient, search.accepted, converged
