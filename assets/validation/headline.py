"""A helper with which assets pick the few metrics that the UI shows on their page."""

from collections.abc import Mapping

import pandas as pd

from splicesig.formatting import with_ci
from splicesig.matrix import Tables


def headline(tables: Tables, labels: Mapping[str, str]) -> dict[str, str]:
    """Return the metrics that `labels` names, in each subset of `validation_metrics`, as text with their intervals."""
    found = {}
    for row in tables.get("validation_metrics", pd.DataFrame()).itertuples():
        if row.metric in labels and pd.notna(row.value):
            label = f"{labels[row.metric]}, {row.subset}"
            found[f"{label} (apparent)" if row.apparent else label] = with_ci(row.value, row.low, row.high)
    return found
