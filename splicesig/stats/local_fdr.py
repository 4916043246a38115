"""Efron's local false discovery rate: fdr(z) = p0 f0(z) / f(z), with the defaults of R's locfdr."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import ndtr, ndtri, softmax

Null = Literal["empirical", "theoretical"]

BINS = 119
SPLINE_DF = 7
# With fewer z-values than this the histogram is mostly empty, and neither density can be read from it.
FEWEST = 200


@dataclass(frozen=True, eq=False)
class LocalFdr:
    """Local false discovery rates.

    `null` is the one used, a normal with `mean` and `sd`; `note` says why if another was asked for.
    """

    fdr: np.ndarray
    null: Null
    mean: float
    sd: float
    p0: float
    note: str | None


def local_fdr(z: np.ndarray, null: Null = "empirical") -> LocalFdr:
    """Return the probability that each feature is null, given its z. A missing z gives NaN and is not counted."""
    if null not in ("empirical", "theoretical"):
        raise ValueError(f"null must be 'empirical' or 'theoretical', not {null!r}")
    z = np.asarray(z, dtype=np.float64)
    known = np.isfinite(z)
    observed = np.sort(z[known])
    fdr = np.full(z.shape, np.nan)
    histogram = _smooth_histogram(observed) if len(observed) >= FEWEST else None
    if histogram is None:
        cause = "are too few" if len(observed) < FEWEST else "are too unevenly spread"
        note = f"{len(observed):,} z-values {cause} to fit a histogram, so the theoretical null was used."
        fdr[known], p0 = _scale_mixture_fdr(observed, z[known])
        return LocalFdr(fdr, "theoretical", 0.0, 1.0, p0, note)

    x, f = histogram
    low, median, high = np.quantile(observed, [0.25, 0.5, 0.75])
    fitted = _empirical_null(observed, median, high - low) if null == "empirical" else None
    mean, sd, p0 = fitted or (0.0, 1.0, np.nan)
    f0 = f.sum() * softmax(-0.5 * ((x - mean) / sd) ** 2)
    if not fitted:
        central = (x > low) & (x < high)
        central[np.abs(x - median).argmin()] = True
        p0 = f[central].sum() / max(f0[central].sum(), 1e-100)
    curve = np.minimum(p0 * f0 / f, 1.0)
    # The core of an empirical null holds no discovery, nor does the stretch between two null values.
    if fitted:
        curve[np.abs(x - mean) <= sd] = 1.0
    if len(certain := np.flatnonzero(curve == 1)):
        curve[certain[0] : certain[-1]] = 1.0
    fdr[known] = np.interp(z[known], x, curve)
    if fitted or null == "theoretical":
        return LocalFdr(fdr, null, mean, sd, float(p0), None)
    note = "The centre of the z-values is not bell-shaped, so the theoretical null was used."
    return LocalFdr(fdr, "theoretical", mean, sd, float(p0), note)


@cache
def _spline_basis() -> np.ndarray:
    knots = np.linspace(0, 1, SPLINE_DF + 1)
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(np.linspace(0, 1, BINS))


def _smooth_histogram(z: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Return bin centres and counts smoothed by Poisson regression on a natural spline (Lindsey's method)."""
    if z[-1] - z[0] < 1e-6:
        return None
    counts, edges = np.histogram(z, BINS)
    basis = _spline_basis()
    f, deviance = counts + 0.1, np.inf
    for _ in range(50):
        root = np.sqrt(f)
        response = np.log(f) + (counts - f) / f
        coefficients = np.linalg.lstsq(basis * root[:, None], response * root)[0]
        f = np.exp(np.clip(basis @ coefficients, -36, 36))
        previous, deviance = deviance, 2 * (f - counts + counts * np.log(np.maximum(counts, 1) / f)).sum()
        if abs(previous - deviance) < 1e-8 * (deviance + 0.1):
            return (edges[:-1] + edges[1:]) / 2, f
    return None


def _empirical_null(z: np.ndarray, median: float, iqr: float) -> tuple[float, float, float] | None:
    """Return the mean, SD and share of a normal fitted to the central z-values, re-centring the window once."""
    reach = 1.0 if len(z) > 500_000 else 4.3 * np.exp(-0.26 * np.log10(len(z)))
    mean, sd = median, iqr / (2 * ndtri(0.75))
    for _ in range(2):
        low, high = mean - reach * sd, mean + reach * sd
        inside = z[(z >= low) & (z <= high)]
        fitted = _truncated_normal((inside - mean) / (reach * sd)) if sd > 0 and len(inside) > 2 else None
        if fitted is None:
            return None
        mean, sd = mean + reach * sd * fitted[0], reach * sd * fitted[1]
    p0 = len(inside) / len(z) / (ndtr((high - mean) / sd) - ndtr((low - mean) / sd))
    # A share far above 1 means that the normal is much wider than the data it should describe.
    return (float(mean), float(sd), float(p0)) if p0 < 1.5 else None


_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)


def _truncated_normal(u: np.ndarray) -> tuple[float, float] | None:
    """Fit a normal on [-1, 1] by maximum likelihood, by Newton's method in the exponential family exp(a u + b u^2)."""
    statistics = np.array([_NODES, _NODES**2])
    target, natural = np.array([u.mean(), (u * u).mean()]), np.zeros(2)
    for _ in range(30):
        density = softmax(natural @ statistics + np.log(_WEIGHTS))
        moments = statistics @ density
        if np.abs(target - moments).max() < 1e-10:
            a, b = natural
            return (-a / (2 * b), np.sqrt(-0.5 / b)) if b < 0 else None
        centred = statistics - moments[:, None]
        natural += np.linalg.lstsq((centred * density) @ centred.T, target - moments)[0]
    return None


def _scale_mixture_fdr(observed: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the fdr and p0 of few z-values.

    f is N(0, 1) mixed with wider normals, by EM from ten imagined null features.
    """
    sd = np.array([1.0, 2.0, 4.0, 8.0])

    def posterior(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return softmax(np.log(shares / sd) - 0.5 * (values[:, None] / sd) ** 2, axis=1)

    prior = np.array([10.0, 0.1, 0.1, 0.1])
    shares = prior / prior.sum()
    likelihoods = posterior(observed, np.ones(len(sd)))
    for _ in range(200):
        previous = shares
        shares = (shares * (likelihoods / (likelihoods @ shares)[:, None]).sum(axis=0) + prior) / (
            len(observed) + prior.sum()
        )
        if np.abs(shares - previous).max() < 1e-6:
            break
    return posterior(z, shares)[:, 0], float(shares[0])
