"""The figure of held-out accuracy by a classifier's number of features."""

import pandas as pd
from matplotlib.figure import Figure

from splicesig.report.figures.classification import size_axis
from splicesig.report.registry import figure
from splicesig.report.style import (
    BLUE,
    GREEN,
    GREY,
    RED,
    UNIT,
    panels,
    shared_legend,
)
from splicesig.report.wording import shorten, subset_name


@figure("Held-out calls by number of features", "robustness", "signature across cohorts")
def held_out_sizes(held_out_sizes: pd.DataFrame) -> Figure:
    """Classifiers on the best-ranked features, each fitted to the training samples alone. The dashed line is the
    signature's size, which these curves did not choose. A size picked from them would no longer be validated."""
    places = list(held_out_sizes.sort_values("n_features").groupby(["cohort", "subset"]))
    fig, grid = panels(len(places), sharey=True)
    lines = {"accuracy": ("Accuracy", "o-", BLUE), "f1": ("F1", "s:", RED)}
    of_one_class = {"recall": ("Recall", "^-", GREEN), "specificity": ("Specificity", "v-", GREY)}
    for axes, ((cohort, subset), rows) in zip(grid, places, strict=True):
        for column, (label, style, colour) in (lines if rows["accuracy"].notna().any() else of_one_class).items():
            if rows[column].notna().any():
                axes.plot(rows["n_features"], rows[column], style, color=colour, label=label)
        sizes = rows["n_features"].to_numpy()
        size_axis(axes, sizes, rows.loc[rows["chosen"], "n_features"].item(), (sizes[-1] / sizes[0]) ** 0.11)
        counts = " to ".join(f"{n:,}" for n in sorted({rows["samples"].min(), rows["samples"].max()}))
        title = f"{shorten(cohort, 24)}\n{subset_name(subset, False)}, {counts} samples"
        axes.set(title=title, xlabel="Features", ylim=UNIT)
    shared_legend(fig)
    return fig
