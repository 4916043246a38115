"""The smallest effect that a two-sided 5% test is likely to find."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from splicesig.stats.statistic import Z

POWER = 0.8
STANDARD_ERRORS = Z + float(ndtri(POWER))


def detectable_log_hazard_ratio(events: Any) -> Any:
    """Return the smallest detectable log hazard ratio per SD of a score, by Schoenfeld's formula.

    Between two equal groups it is twice this.
    """
    return STANDARD_ERRORS / np.sqrt(events)
