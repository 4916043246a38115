"""Proximal Newton steps along a Cox LASSO path, for one set of training patients.

Few gradients are computed. A feature's gradient is its product with the martingale residuals, so it cannot
change by more than the feature's length times the distance that the residuals move (Cauchy-Schwarz). A
feature is read again only once that bound reaches the penalty. Unlike strong rules, this misses nothing.
"""

from typing import NamedTuple

import numpy as np

from splicesig.stats.cox.risk_sets import likelihood_terms
from splicesig.stats.cox.standardize import ROUNDING
from splicesig.stats.lasso.quadratic import centred_dot, minimize
from splicesig.stats.simd import WIDTH, allocate, kernel, load, splat, store, subroutine

ITERATIONS = 60


class Progress(NamedTuple):
    """Where a path stands. Columns are the covariates and then the features, standardized.

    `bound` is at least the absolute gradient of each feature at `residual`, which is by patient.
    """

    centre: np.ndarray
    inverse_scale: np.ndarray
    beta: np.ndarray
    earlier_beta: np.ndarray
    bound: np.ndarray
    residual: np.ndarray


def progress_for(values: np.ndarray, covariates: int, training: np.ndarray) -> Progress:
    size = covariates + len(values)
    centre, inverse_scale = np.zeros(size), np.ones(size)
    _moments(values, training.astype(np.float64), centre[covariates:], inverse_scale[covariates:])
    return Progress(
        centre, inverse_scale, np.zeros(size), np.zeros(size), np.full(size, np.inf), np.zeros(len(training))
    )


@kernel
def _moments(values: np.ndarray, training: np.ndarray, centre: np.ndarray, inverse_scale: np.ndarray) -> None:
    n, count, deviation = len(training), 0.0, np.empty(len(training))
    for i in range(n):
        count += training[i]
    for j in range(len(values)):
        centre[j] = mean = centred_dot(values[j], 0.0, training, n) / count
        for i in range(n):
            deviation[i] = (values[j, i] - mean) * training[i]
        sd = np.sqrt(centred_dot(deviation, 0.0, deviation, n) / count)
        inverse_scale[j] = 1 / sd if sd > ROUNDING * abs(mean) else 0.0


@subroutine
def _add_column(
    values: np.ndarray, covariates: np.ndarray, progress: Progress, j: int, times: float, total: np.ndarray
) -> None:
    q, centre, factor = len(covariates), progress.centre[j], times * progress.inverse_scale[j]
    if j < q:
        for i in range(len(total)):
            total[i] += factor * covariates[j, i]
    else:
        for i in range(len(total)):
            total[i] += factor * (values[j - q, i] - centre)


@subroutine
def _likelihood(predictor: np.ndarray, sets: tuple, rows: np.ndarray) -> float:
    """Return the partial log-likelihood, leaving the predictor, risk, jump and expected events by row in `rows`."""
    patient, times, share = sets
    for i in range(len(patient)):
        rows[0, i] = predictor[patient[i]]
    return likelihood_terms(rows[0], times, share, rows[1], rows[2], rows[3])


@kernel
def _hessian(columns: np.ndarray, sets: tuple, rows: np.ndarray) -> np.ndarray:
    """Return the information of `columns` (a multiple of WIDTH by patients), in the form of `cox.derivatives`."""
    patient, times, share = sets
    size, m, risk, jump = len(columns), len(patient), rows[1], rows[2]
    hessian, weight = allocate(size * size // WIDTH), np.empty(2 * m)
    stacked = allocate(size // WIDTH * 2 * m)  # For each block of columns: the patients, then the means.
    for block in range(size // WIDTH):
        top = block * 2 * m
        for i in range(m):
            weight[i] = rows[3, i]
            for lane in range(WIDTH):
                stacked[top + i, lane] = columns[block * WIDTH + lane, patient[i]]
        at_risk, count = splat(0.0), m
        for t in range(len(times)):
            if times[t, 3]:
                at_risk = splat(0.0)
            for i in range(times[t, 0], times[t, 1]):
                at_risk += load(stacked, top + i) * risk[i]
            tied = splat(0.0)
            for i in range(times[t, 1], times[t, 2]):
                tied += load(stacked, top + i) * risk[i]
            for i in range(times[t, 1], times[t, 2]):
                store(stacked, top + count, (at_risk + share[i] * tied) * jump[i])
                weight[count] = -1.0
                count += 1
            at_risk += tied
        for j in range(0, (block + 1) * WIDTH, 4):
            other, lane, stride = j // WIDTH * 2 * m, j % WIDTH, size // WIDTH
            s0 = s1 = s2 = s3 = splat(0.0)
            for i in range(count):
                term = load(stacked, top + i) * weight[i]
                s0 += term * stacked[other + i, lane]
                s1 += term * stacked[other + i, lane + 1]
                s2 += term * stacked[other + i, lane + 2]
                s3 += term * stacked[other + i, lane + 3]
            store(hessian, j * stride + block, s0)
            store(hessian, (j + 1) * stride + block, s1)
            store(hessian, (j + 2) * stride + block, s2)
            store(hessian, (j + 3) * stride + block, s3)
    square = hessian.reshape(size, size)
    for j in range(size):
        for k in range(j):
            square[j, k] = square[k, j]
    return square


@subroutine
def _working_set(
    values: np.ndarray,
    covariates: np.ndarray,
    progress: Progress,
    threshold: float,
    drift: float,
    working: np.ndarray,
    gradient: np.ndarray,
) -> tuple[int, float]:
    """List the columns that are in the model or want to be. Return their count and the worst breach of optimality."""
    q, n, beta, bound = len(covariates), len(progress.residual), progress.beta, progress.bound
    size = active = 0
    breach = strongest = 0.0
    for j in range(len(beta)):
        bound[j] += drift
        if j >= q and beta[j] == 0 and bound[j] < threshold:
            continue
        if j < q:
            slope = centred_dot(covariates[j], 0.0, progress.residual, n)
            breach = max(breach, abs(slope))
        else:
            slope = centred_dot(values[j - q], progress.centre[j], progress.residual, n)
            slope *= progress.inverse_scale[j]
            bound[j] = abs(slope)
            if beta[j] != 0:
                breach = max(breach, abs(slope - np.copysign(threshold, beta[j])))
            elif bound[j] > threshold:
                strongest = max(strongest, bound[j] - threshold)
            else:
                continue
        working[size], gradient[size] = j, slope
        size += 1
        active += j < q or beta[j] != 0
    # Correlated features all want in at once, but the strongest few will take up the others' gradient.
    bar, room = 0.0, 2 * WIDTH + active // 2
    while size - active > room:
        bar, kept, entrants = (bar + strongest) / 2, 0, 0
        for a in range(size):
            j = working[a]
            entrant = j >= q and beta[j] == 0
            tied = strongest - bar < 1e-9 * strongest
            if not entrant or (bound[j] - threshold >= bar and not (tied and entrants >= room)):
                working[kept], gradient[kept] = j, gradient[a]
                kept += 1
                entrants += entrant
        size = kept
    return size, max(breach, strongest)


@kernel
def advance(
    values: np.ndarray,
    covariates: np.ndarray,
    sets: tuple,
    all_sets: tuple,
    state: tuple,
    count: int,
    penalties: np.ndarray,
    tolerance: float,
    betas: np.ndarray,
) -> np.ndarray:
    """Solve at each penalty in turn, for the `count` patients in `sets`, filling `betas` if it has rows.

    Returns the log-likelihood on `sets` and on `all_sets` for each penalty, up to the first at which the
    gradient cannot be brought within `tolerance` times the penalty of optimality.
    """
    progress = Progress(*state)
    patient, _, share = sets
    beta, residual, n, q = progress.beta, progress.residual, values.shape[1], len(covariates)
    rows, predictor, result = np.empty((4, n)), np.empty(n), np.empty((len(penalties), 2))
    working, gradient = np.empty(len(beta), np.int64), np.empty(len(beta))
    for index in range(len(penalties)):
        threshold, size, best, solved = penalties[index] * count, 0, np.inf, False
        origin = np.empty(0)
        # The path is smooth between entries, so the last move is a good guess at the next.
        for j in range(len(beta)):
            earlier, progress.earlier_beta[j] = progress.earlier_beta[j], beta[j]
            if earlier * beta[j] > 0:
                beta[j] = np.copysign(max(2 * abs(beta[j]) - abs(earlier), 0.0), beta[j])
        for _ in range(ITERATIONS):
            for i in range(n):
                predictor[i] = 0.0
            objective = 0.0
            for j in range(len(beta)):
                if beta[j] != 0:
                    _add_column(values, covariates, progress, j, beta[j], predictor)
                    objective += threshold * abs(beta[j]) * (j >= q)
            result[index, 0] = _likelihood(predictor, sets, rows)
            objective -= result[index, 0]
            if objective > best * (1 + 1e-12):
                for a in range(size):
                    beta[working[a]] = 0.5 * (beta[working[a]] + origin[a])
                continue
            best, moved = objective, 0.0
            for i in range(len(patient)):
                value = (share[i] > 0) - rows[3, i]
                moved += (value - residual[patient[i]]) ** 2
                residual[patient[i]] = value
            drift = np.sqrt(moved * count)
            size, breach = _working_set(values, covariates, progress, threshold, drift, working, gradient)
            if breach <= tolerance * threshold:
                solved = True
                break
            columns = np.empty(((size + WIDTH - 1) // WIDTH * WIDTH, n))
            origin, target, penalty = np.empty(size), np.empty(size), np.empty(size)
            for a in range(len(columns)):
                for i in range(n):
                    columns[a, i] = 0.0
                if a < size:
                    _add_column(values, covariates, progress, working[a], 1.0, columns[a])
                    origin[a] = target[a] = beta[working[a]]
                    penalty[a] = threshold * (working[a] >= q)
            precision = max(0.2 * tolerance * threshold, 1e-3 * breach)
            minimize(_hessian(columns, sets, rows), gradient, penalty, target, precision)
            for a in range(size):
                beta[working[a]] = target[a]
        if not solved:
            return result[:index]
        result[index, 1] = _likelihood(predictor, all_sets, rows)
        if len(betas):
            for j in range(len(beta)):
                if beta[j] != 0:
                    betas[index, j] = beta[j] * progress.inverse_scale[j]
    return result
