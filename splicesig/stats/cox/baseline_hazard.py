"""The baseline hazard, which turns a linear predictor into absolute risk: 1 - exp(-hazard * exp(predictor))."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from splicesig.outcome import Survival
from splicesig.stats.cox.model import cumulative_hazard
from splicesig.stats.metrics.incidence import incidence
from splicesig.stats.risk import risk_of

FEWEST_AT_RISK = 10


def baseline_hazards(
    predictor: np.ndarray, outcome: Survival, horizons: Sequence[float], as_observed: bool = False
) -> dict[float, float]:
    """Return the cumulative hazard at a predictor of 0, for each horizon that these patients' follow-up can give.

    Cox's baseline describes a world without competing events, and so overstates risk where there are some.
    It is then set so that the mean risk is the observed cumulative incidence, as it is on asking for `as_observed`.
    """
    within = sorted({horizon for horizon in horizons if horizon <= outcome.time.max()})
    with np.errstate(over="ignore", invalid="ignore"):
        if not as_observed and not outcome.has_competing:
            hazards = cumulative_hazard(predictor, outcome, np.array(within)).tolist() if within else []
        else:
            curve = incidence(outcome)
            hazards = [_hazard_for(predictor, curve.risk_at(horizon)) for horizon in within]
    return {horizon: hazard for horizon, hazard in zip(within, hazards, strict=True) if 0 < hazard < np.inf}


def curve_times(outcome: Survival, horizons: Sequence[float]) -> list[float]:
    """Return round times, and the horizons, at which to keep a survival curve. It ends where few patients are left."""
    end = np.sort(outcome.time)[-min(FEWEST_AT_RISK, len(outcome) // 2 + 1)]
    step = next((step for step in (1 / 12, 0.25, 0.5, 1.0) if end / step <= 40), 2.0)
    return sorted({*np.arange(step, end, step).round(3).tolist(), *horizons})


def _hazard_for(predictor: np.ndarray, risk: float) -> float:
    if not 0 < risk < 1:
        return np.nan
    alike = np.log(-np.log1p(-risk))
    bounds = alike - predictor.max() - 1, alike - predictor.min() + 1
    return float(np.exp(brentq(lambda shift: risk_of(predictor + shift, 1.0).mean() - risk, *bounds)))
