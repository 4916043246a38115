"""Absolute risk from a linear predictor, the one survival formula that scoring needs. It imports no outcome."""

import numpy as np


def risk_of(predictor: np.ndarray, hazard: float) -> np.ndarray:
    """Return the risk of an event by the time at which a predictor of 0 has this cumulative hazard."""
    return np.asarray(-np.expm1(-np.exp(np.minimum(np.log(hazard) + predictor, 50))))
