"""Random-effects meta-analysis by restricted maximum likelihood, as R's `metafor::rma`."""

from dataclasses import dataclass
from math import nan

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import chdtrc

from splicesig.stats.statistic import NotEstimable

FEWEST_FOR_ASYMMETRY = 10
"""With fewer cohorts, a test of funnel asymmetry has too little power for a large p-value to mean anything."""


@dataclass(frozen=True, eq=False)
class Pooled:
    value: float
    std_error: float
    weights: np.ndarray
    tau2: float = nan
    i2: float = nan
    heterogeneity_p: float = nan

    @property
    def spread(self) -> dict[str, float]:
        """Return the measures of how the cohorts differ, as columns of a table."""
        return {"tau2": self.tau2, "i2": self.i2, "heterogeneity_p": self.heterogeneity_p}


def random_effects(effects: np.ndarray, std_errors: np.ndarray) -> Pooled:
    if len(effects) == 1:
        return Pooled(float(effects[0]), float(std_errors[0]), np.ones(1))
    variances, degrees = std_errors**2, len(effects) - 1
    tau2 = _between_variance(effects, variances)
    weights, fixed = 1 / (variances + tau2), 1 / variances
    cochran_q = fixed @ (effects - np.average(effects, weights=fixed)) ** 2
    typical_variance = degrees * fixed.sum() / (fixed.sum() ** 2 - fixed @ fixed)
    return Pooled(
        value=float(np.average(effects, weights=weights)),
        std_error=float(weights.sum() ** -0.5),
        weights=weights / weights.sum(),
        tau2=tau2,
        i2=float(tau2 / (tau2 + typical_variance)),
        heterogeneity_p=float(chdtrc(degrees, cochran_q)),
    )


def egger_p(effects: np.ndarray, std_errors: np.ndarray) -> float:
    """Return the p-value of Egger et al.'s (1997) test of funnel asymmetry, as `metafor::regtest(model = "lm")`."""
    from scipy.stats import linregress, t

    if len(effects) < FEWEST_FOR_ASYMMETRY:
        raise NotEstimable(f"fewer than {FEWEST_FOR_ASYMMETRY} cohorts are too few to test for asymmetry")
    if np.allclose(std_errors, std_errors[0]) or np.ptp(effects) == 0:
        raise NotEstimable("the cohorts are too alike to test for asymmetry")
    line = linregress(1 / std_errors, effects / std_errors)
    return float(2 * t.sf(abs(line.intercept / line.intercept_stderr), len(effects) - 2))


def _between_variance(effects: np.ndarray, variances: np.ndarray) -> float:
    def deviance(tau2: float | np.ndarray) -> np.ndarray:
        weights = 1 / np.add.outer(tau2, variances)
        total = weights.sum(axis=-1)
        residuals = np.subtract.outer(weights @ effects / total, effects)
        return np.log(total) + (weights * residuals**2 - np.log(weights)).sum(axis=-1)

    # The likelihood can have two peaks, so a grid finds the higher one first.
    grid = np.linspace(0, np.ptp(effects) + variances.min() ** 0.5, 101) ** 2
    best = int(deviance(grid).argmin())
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = minimize_scalar(deviance, bounds=bounds, method="bounded", options={"xatol": 1e-12})
    return 0.0 if deviance(0) <= found.fun else float(found.x)
