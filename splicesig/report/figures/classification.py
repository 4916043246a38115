"""The figures of how a classifier was sized, how it does, and whether its cohorts are on one scale."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from splicesig.formatting import interval, number
from splicesig.report.registry import figure
from splicesig.report.rows import MAX_FEATURES, ROW_INCHES, row_axis
from splicesig.report.style import (
    BLUE,
    COLUMN,
    DASHED,
    GREY,
    INK,
    PAGE,
    PALE,
    PALETTE,
    RED,
    UNIT,
    add_caption,
    canvas,
    panels,
    reference,
)
from splicesig.report.wording import FeatureNames, shorten


@figure("Ranked features", "discovery", "signature", training=True)
def classifier_features(classifier_features: pd.DataFrame, names: FeatureNames) -> Figure:
    """The best-ranked features; the classifier uses the blue ones."""
    rows = classifier_features.sort_values("rank").head(MAX_FEATURES)
    measures = {"importance": "Mean Gini importance"}
    if rows["frequency"].notna().any():
        measures = {"frequency": "Share of repeats", "importance": "Mutual information (nats)"}
    width, height = COLUMN + 1.5 * (len(measures) - 1), 0.9 + ROW_INCHES * len(rows)
    fig, grid = canvas(width, height, 1, len(measures), squeeze=False)
    by_share = "the share of repeats that chose them, and then by mutual information with the label"
    add_caption(fig, f"They are ranked by {by_share if 'frequency' in measures else 'importance'}.")
    for axes, (column, label) in zip(grid.flat, measures.items(), strict=True):
        axes.barh(range(len(rows)), rows[column], 0.7, color=np.where(rows["kept"], BLUE, PALE))
        row_axis(axes, len(rows), names(rows["feature"]) if axes is grid.flat[0] else ())
        axes.set_xlabel(label)
        axes.locator_params(axis="x", nbins=4)
    return fig


@figure("Error by number of features", "discovery", "signature")
def classifier_sizes(classifier_sizes: pd.DataFrame) -> Figure | None:
    """Cross-validation within the training samples, by patient, with both classes weighted equally. The size with
    the least error is kept, and the Brier score breaks ties. As the best of several, its error is a little low."""
    if len(classifier_sizes) < 2:
        return None
    rows = classifier_sizes.sort_values("n_features")
    sizes, chosen = rows["n_features"].to_numpy(), rows.loc[rows["chosen"], "n_features"].item()
    fig, axes = canvas(COLUMN, 2.5)
    axes.plot(sizes, rows["error"], "o-", color=BLUE, label="Error rate")
    axes.plot(sizes, rows["brier"], "s:", color=GREY, label="Brier score")
    size_axis(axes, sizes, chosen)
    optimistic = "" if rows["selection_repeated"].all() else "; optimistic, as folds share one ranking"
    axes.set(xlabel="Features", ylabel="Cross-validated loss", title=f"{chosen} kept{optimistic}")
    axes.set_ylim(0, max(1.1 * rows[["error", "brier"]].max(axis=None), 0.01))
    axes.legend()
    return fig


def size_axis(axes: Axes, sizes: np.ndarray, chosen: int, apart: float = 1.3) -> None:
    """Give the x axis a log scale of sizes, with a dashed line at the chosen one.

    Labelled sizes differ by more than the factor `apart`.
    """
    reference(axes, x=chosen)
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(NullLocator())
    ticks = [sizes[-1]]
    for size in sizes[::-1]:
        if ticks[-1] / size > apart:
            ticks.append(size)
    axes.set_xticks(ticks[::-1], map(str, ticks[::-1]))


@figure("ROC and precision-recall curves", "performance", "subset")
def classifier_curves(
    classifier_curves: pd.DataFrame, confusion_matrix: pd.DataFrame, validation_metrics: pd.DataFrame
) -> Figure:
    """Every possible cut-off. The dashed lines are chance."""
    rows, metrics = classifier_curves.sort_values("threshold", ascending=False), validation_metrics.set_index("metric")
    fig, (roc, precision) = canvas(PAGE * 0.75, 2.9, 1, 2)
    roc.plot([0, 1], [0, 1], **DASHED)
    roc.plot([0, *rows["false_positive_rate"]], [0, *rows["recall"]], color=BLUE)
    area = interval(*metrics.loc["roc_auc", ["value", "low", "high"]])
    roc.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Recall (sensitivity)", title=f"ROC AUC {area}")

    reference(precision, y=rows["precision"].iloc[-1])
    precision.step([0, *rows["recall"]], [rows["precision"].iloc[0], *rows["precision"]], where="pre", color=BLUE)
    average = number(metrics.loc["average_precision", "value"])
    precision.set(xlabel="Recall", ylabel="Precision", title=f"Average precision {average}")
    if len(confusion_matrix):
        at = metrics["value"]
        add_caption(fig, "The dot is the locked cut-off.")
        roc.plot(1 - at["specificity"], at["recall"], "o", color=RED, markersize=5)
        precision.plot(at["recall"], at["precision"], "o", color=RED, markersize=5)
    for axes in (roc, precision):
        axes.set(xlim=UNIT, ylim=UNIT)
    return fig


@figure("Confusion matrix", "performance", "subset")
def confusion_matrix(confusion_matrix: pd.DataFrame) -> Figure:
    """Samples by their class and by the call at the locked cut-off. Percentages are of each row."""
    counts = confusion_matrix.pivot(index="actual", columns="predicted", values="samples").loc[::-1, ::-1]
    counts = counts[counts.sum(axis=1) > 0]
    shares = counts.div(counts.sum(axis=1), axis=0).to_numpy(float)
    fig, axes = canvas(COLUMN * 0.85, 1.0 + 0.7 * len(counts))
    colours = LinearSegmentedColormap.from_list("share", ["#f3f5f7", BLUE])
    axes.pcolormesh(shares, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=2)
    for (row, column), share in np.ndenumerate(shares):
        text = f"{counts.iat[row, column]:,}\n{share:.0%}"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color="white" if share > 0.6 else INK)
    axes.set_xticks([0.5, 1.5], ["positive", "negative"])
    axes.set_yticks(np.arange(len(counts)) + 0.5, ["positive" if actual else "negative" for actual in counts.index])
    axes.set(xlabel="Called", ylabel="Class", ylim=(len(counts), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return fig


@figure("Principal components by cohort", "robustness", "signature across cohorts")
def cohort_pca(cohort_pca: pd.DataFrame) -> Figure:
    """Principal components of all samples, over the features that the classifier reads. Cohorts that stay apart
    differ by more than scale, and a cut-off learned in one may not suit another."""
    titles = {"measured": "As measured", "scaled": "Scaled within each sample", "quantile": "Quantile-normalized"}
    views = [view for view in titles if (cohort_pca["scaling"] == view).any()]
    colours = {name: PALETTE[at % len(PALETTE)] for at, name in enumerate(sorted(set(cohort_pca["cohort"])))}
    fig, grid = panels(len(views), 2.7 + 0.15 * (len(colours) // 3))
    for axes, view in zip(grid, views, strict=True):
        _plane(axes, cohort_pca[cohort_pca["scaling"] == view], colours)
        axes.set_title(titles[view])
    if "quantile" in views:
        add_caption(fig, "Quantile normalization is for comparison: the classifier does not use it.")
    keys = [(shorten(name, 16), "s", colour, colour) for name, colour in colours.items()]
    keys += [("positive", "o", GREY, GREY), ("negative", "o", GREY, "none")]
    handles = [Line2D([], [], ls="", marker=marker, mec=edge, mfc=face, ms=4.5) for _, marker, edge, face in keys]
    fig.legend(handles, [key[0] for key in keys], loc="outside lower center", ncols=min(3 * len(views), 6))
    return fig


def _plane(axes: Axes, rows: pd.DataFrame, colours: dict[str, str]) -> None:
    edges = rows["cohort"].map(colours)
    faces = edges.where(rows["positive"], "#ffffff00")
    style = {"facecolors": list(faces), "edgecolors": list(edges), "rasterized": len(rows) > 1000}
    axes.scatter(rows["pc1"], rows["pc2"], 12, linewidths=0.7, **style)  # type: ignore[arg-type]
    first, second = rows[["pc1_variance", "pc2_variance"]].iloc[0]
    axes.set(xlabel=f"PC 1 ({first:.0%} of variance)", ylabel=f"PC 2 ({second:.0%})")
    axes.locator_params(nbins=5)
