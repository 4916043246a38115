"""The figures that the UI shows on an asset."""

from collections.abc import Mapping

import pandas as pd

from splicesig.matrix import Tables


def headline(tables: Tables, labels: Mapping[str, str]) -> dict[str, str]:
    """Some of `validation_metrics` in each subset with their intervals, for the UI. `labels` names each metric."""
    found = {}
    for row in tables.get("validation_metrics", pd.DataFrame()).itertuples():
        if row.metric in labels and pd.notna(row.value):
            interval = f" (95% CI {row.low:.2f} to {row.high:.2f})" if pd.notna(row.low) else ""
            found[f"{labels[row.metric]}, {row.subset}{' (apparent)' * bool(row.apparent)}"] = (
                f"{row.value:.2f}{interval}"
            )
    return found
