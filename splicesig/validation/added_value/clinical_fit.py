"""Fitting a Cox model of covariates for prediction, with finite coefficients and splines where numbers need them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from splicesig.discovery.covariates import Column, Encoding
from splicesig.outcome import Survival, concatenate
from splicesig.stats.cox.model import fit_cox

EVENTS_PER_COEFFICIENT = 10
KNOTS = ((0.25, 0.5, 0.75), (0.5,))
"""The quantiles at which a number may bend. The first choice that the events allow is tried."""
BEND_P = 0.05


def with_bends(encoding: Encoding, clinical: pd.DataFrame, outcome: Survival, strata: np.ndarray | None) -> Encoding:
    """Return the encoding with a linear spline for each number that it fits clearly better than a line in training."""
    for number in [part for part in encoding.parts if not part.known]:
        values = number.apply(clinical[number.covariate])
        spare = outcome.events // EVENTS_PER_COEFFICIENT - len(encoding.parts) - 1
        knots = np.unique(np.quantile(values, next((each for each in KNOTS if len(each) <= spare), ()), method="lower"))
        bends = tuple(
            Column(number.covariate, knot=float(knot)) for knot in knots if values.min() < knot < values.max()
        )
        if not bends:
            continue
        bent = replace(encoding, parts=encoding.parts + bends)
        straight, curved = (fit_cox(each.apply(clinical), outcome, strata) for each in (encoding, bent))
        gain = 2 * (curved.log_likelihood - straight.log_likelihood)
        if (curved.column_status[-len(bends) :] == "ok").all() and chdtrc(len(bends), gain) < BEND_P:
            encoding = bent
    return encoding


def finite_coefficients(x: np.ndarray, outcome: Survival, strata: np.ndarray, copies: int = 1) -> np.ndarray:
    """Return Cox coefficients, with a mild penalty on any that would be infinite, as for a level without events.

    The penalty is a log-F(2, 2) prior (Greenland and Mansournia 2015), which is worth one event at either end of the
    column's range. It is fitted as pairs of made-up patients. `copies` is how often each real patient is in `x`.
    """
    fit = fit_cox(x, outcome, strata)
    if not (infinite := np.isin(fit.column_status, ("separated", "unconverged"))).any():
        return np.nan_to_num(fit.coefficients)
    # In each pair the first patient has an event. It is the higher in one pair, and the lower in the next.
    pairs = np.tile([[1, 0], [0, 1]], (copies, 1))
    made_up = np.kron(np.diag(np.ptp(x, axis=0))[infinite], pairs.reshape(-1, 1))
    is_first = np.arange(len(made_up)) % 2 == 0
    everyone = concatenate([outcome, Survival(2.0 - is_first, is_first)])
    own_strata = strata.max() + 1 + np.arange(len(made_up)) // 2
    return np.nan_to_num(fit_cox(np.vstack([x, made_up]), everyone, np.append(strata, own_strata)).coefficients)
