"""The inner problem of the LASSO: minimize d'Hd / 2 - g'd + sum of penalty |beta + d| over the step d."""

import numpy as np
from numba import njit

from splicesig.stats.simd import kernel

SWEEPS = 500
# Keeps a separated covariate's step finite, and the Hessian of duplicated features positive definite.
RIDGE = 1e-9


@njit(error_model="numpy", fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def centred_dot(values: np.ndarray, centre: float, weights: np.ndarray, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += (values[i] - centre) * weights[i]
    return total


@kernel
def minimize(
    hessian: np.ndarray, gradient: np.ndarray, penalty: np.ndarray, beta: np.ndarray, tolerance: float
) -> None:
    """Move `beta` to the minimum, keeping `gradient` that of the quadratic there.

    Coordinate descent finds the signs, but crawls among correlated features; so every few sweeps the
    nonzero coefficients jump towards the exact solution for their signs.
    """
    for j in range(len(beta)):
        hessian[j, j] += RIDGE
    for sweep in range(SWEEPS):
        largest = 0.0
        for j in range(len(beta)):
            pull = gradient[j] + hessian[j, j] * beta[j]
            target = np.copysign(max(abs(pull) - penalty[j], 0.0), pull) / hessian[j, j]
            largest = max(largest, abs(target - beta[j]) * hessian[j, j])
            _move(hessian, gradient, beta, j, target)
        if largest < tolerance:
            return
        if sweep % (4 + len(beta) // 16) == 3 + len(beta) // 16:
            _jump(hessian, gradient, penalty, beta)


@njit(inline="always")
def _move(hessian: np.ndarray, gradient: np.ndarray, beta: np.ndarray, j: int, target: float) -> None:
    change, beta[j] = target - beta[j], target
    if change != 0:
        for k in range(len(beta)):
            gradient[k] -= change * hessian[j, k]


@kernel
def _jump(hessian: np.ndarray, gradient: np.ndarray, penalty: np.ndarray, beta: np.ndarray) -> None:
    """Solve by Cholesky, and go as far as the first coefficient that reaches zero."""
    free, size = np.empty(len(beta), np.int64), 0
    for j in range(len(beta)):
        if beta[j] != 0:
            free[size] = j
            size += 1
    lower, step = np.empty((size, size)), np.empty(size)
    for a in range(size):
        j, row = free[a], lower[a]
        for b in range(a):
            row[b] = (hessian[j, free[b]] - centred_dot(row, 0.0, lower[b], b)) * lower[b, b]
        pivot = hessian[j, j] - centred_dot(row, 0.0, row, a)
        row[a] = 1 / np.sqrt(pivot) if pivot > RIDGE / 2 else 0.0
        step[a] = (gradient[j] - np.copysign(penalty[j], beta[j]) - centred_dot(row, 0.0, step, a)) * row[a]
    length, blocked = 1.0, -1
    for a in range(size - 1, -1, -1):
        step[a] *= lower[a, a]
        for b in range(a):
            step[b] -= lower[a, b] * step[a]
        j = free[a]
        if penalty[j] > 0 and beta[j] * (beta[j] + length * step[a]) < 0:
            length, blocked = -beta[j] / step[a], a
    for a in range(size):
        _move(hessian, gradient, beta, free[a], 0.0 if a == blocked else beta[free[a]] + length * step[a])
