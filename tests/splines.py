"""Splines for checking adjusted models, from a library that the product does not use for them."""

import numpy as np
import pandas as pd
from patsy import dmatrix


def bends(values, freedom=5):
    """The columns that, beside the values, span their B-spline. They leave the values' coefficient its mean slope."""
    numbers = np.asarray(values, float)
    basis = np.asarray(dmatrix(f"bs(x, df={freedom}, degree={min(freedom, 3)}) - 1", {"x": numbers}))[:, :-1]
    line = np.column_stack([np.ones(len(numbers)), numbers])
    rests = basis - line @ np.linalg.lstsq(line, basis)[0]
    return pd.DataFrame(rests / rests.std(axis=0), getattr(values, "index", None)).add_prefix("bend")
