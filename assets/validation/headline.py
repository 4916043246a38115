"""The few results that the UI shows on an asset's page."""

from collections.abc import Mapping

import pandas as pd

from splicesig.formatting import with_ci
from splicesig.matrix import Tables


def headline(tables: Tables, labels: Mapping[str, str]) -> dict[str, str]:
    """Some of `validation_metrics` in each subset with their intervals, for the UI. `labels` names each metric."""
    found = {}
    for row in tables.get("validation_metrics", pd.DataFrame()).itertuples():
        if row.metric in labels and pd.notna(row.value):
            label = f"{labels[row.metric]}, {row.subset}"
            found[f"{label} (apparent)" if row.apparent else label] = with_ci(row.value, row.low, row.high)
    return found
