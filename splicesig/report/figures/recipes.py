"""The figures of the steps that are particular to the forest-forward, regulon and gene-pairs recipes."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from splicesig.formatting import number
from splicesig.report.plotting.volcano import P_LABEL, volcano
from splicesig.report.registry import figure
from splicesig.report.rows import MAX_FEATURES, ROW_INCHES, bars, row_axis
from splicesig.report.style import (
    BLUE,
    COLUMN,
    DASHED,
    GREY,
    INK,
    PALE,
    PALETTE,
    RED,
    add_caption,
    canvas,
    panels,
    reference,
)
from splicesig.report.wording import FeatureNames, shorten, years


@figure("Outlying samples", "discovery", "signature")
def sample_clustering(sample_clustering: pd.DataFrame) -> Figure:
    """The height at which each training sample joins its cohort's main cluster. Those above the dashed line are left
    out of discovery, provided that nine in ten lie below it. No outcome is read."""
    cohorts = sample_clustering.groupby("cohort")
    fig, axes = panels(len(cohorts), 2.0, sharey=True)
    for ax, (cohort, rows) in zip(axes, cohorts, strict=True):
        rows = rows.sort_values("height")
        outlier = rows["outlier"].to_numpy(bool)
        ax.scatter(np.arange(len(rows)) + 1, rows["height"], 6, np.where(outlier, RED, GREY), lw=0)
        reference(ax, y=rows["cut"].iloc[0])
        ax.set(xlabel="Samples", title=f"{shorten(cohort, 20)}: {outlier.sum()} of {len(rows):,} left out")
    top = 1.1 * sample_clustering[["height", "cut"]].max(axis=None)
    axes[0].set(ylabel="1 \N{MINUS SIGN} Pearson's r", ylim=(0, top))
    return fig


@figure("Cox screen and survival forest", "discovery", "signature", training=True)
def minimal_depth(minimal_depth: pd.DataFrame, screen: pd.DataFrame) -> Figure:
    """Each feature's Cox test against how near the root it first splits a survival tree. The dashed line is the
    depth expected by chance; features to its left are the forest's choice. Those that both methods choose go on."""
    rows = minimal_depth.merge(screen[["feature", "p_value"]]).dropna(subset="p_value")
    kept, shallow = rows["kept"].astype(bool), rows["depth"] < rows["threshold"]
    groups = [
        (rows[~shallow], PALE, "too deep"),
        (rows[shallow & ~kept], BLUE, "forest only"),
        (rows[kept], RED, "both"),
    ]
    fig, axes = volcano(groups, "depth")
    reference(axes, x=rows["threshold"].iloc[0])
    axes.set(xlabel="Minimal depth", ylabel=f"Cox {P_LABEL}")
    axes.locator_params(axis="x", nbins=5)
    return fig


@figure("Variable hunting", "discovery", "signature", training=True)
def variable_hunting(variable_hunting: pd.DataFrame, names: FeatureNames) -> Figure:
    """How often a survival forest chose each feature, of the rounds in which it was offered. As many are selected
    as a round chose on average."""
    rows = variable_hunting.assign(share=100 * variable_hunting["chosen"] / variable_hunting["drawn"].clip(lower=1))
    shown = rows.sort_values(["kept", "share"], ascending=False).head(MAX_FEATURES)
    fig, axes = canvas(COLUMN, 1.1 + 0.135 * len(shown))
    bars(axes, names(shown["feature"]), shown["share"], [BLUE if kept else PALE for kept in shown["kept"]])
    axes.set(xlabel="Chosen, % of rounds offered", xlim=(0, 100))
    labels = [f"{rows['kept'].sum()} selected", f"{len(rows) - rows['kept'].sum():,} not selected"]
    fig.legend([Patch(color=BLUE), Patch(color=PALE)], labels, loc="outside lower center", ncols=2)
    return fig


@figure("Targets of the regulators", "discovery", "signature")
def regulator_targets(regulators: pd.DataFrame, signature_features: pd.DataFrame) -> Figure | None:
    """The measured genes from which each regulator of the signature gets its activity. A repressed target counts
    negatively."""
    rows = regulators[regulators["regulator"].isin(signature_features["feature"])].nlargest(MAX_FEATURES, "targets")
    if rows.empty:
        return None
    fig, axes = canvas(COLUMN, 1.1 + ROW_INCHES * len(rows))
    activated, y = rows["targets"] - rows["repressed"], np.arange(len(rows))
    axes.barh(y, activated, 0.72, color=RED, label="activated")
    axes.barh(y, rows["repressed"], 0.72, left=activated, color=BLUE, label="repressed")
    for at, row in enumerate(rows.itertuples()):
        axes.text(row.targets, at, f" {row.targets:,}", va="center", size=7)
    axes.set(xlabel="Targets", xlim=(0, 1.15 * rows["targets"].max()))
    row_axis(axes, len(rows), [shorten(name, 24) for name in rows["regulator"]])
    axes.locator_params(axis="x", integer=True, nbins=5)
    fig.legend(loc="outside lower center", ncols=2)
    return fig


@figure("Log-rank screen", "discovery", "signature", training=True)
def cohort_screen(cohort_screen: pd.DataFrame) -> Figure | None:
    """The number of features below each p-value, in each discovery cohort. The dashed line is
    what chance would give on average; correlated genes stray far from it."""
    tested = cohort_screen.dropna(subset="fisher_p_value")
    if tested.empty:
        return None
    cohorts, features = tested.groupby("discovery_cohort"), tested.drop_duplicates("feature")
    curves = [
        (shorten(cohort, 20), rows["p_value"], {"color": PALETTE[at % (len(PALETTE) - 1)], "lw": 0.9})
        for at, (cohort, rows) in enumerate(cohorts)
    ]
    if len(cohorts) > 1:
        curves.append(("Fisher", features["fisher_p_value"], {"color": INK, "lw": 1.5}))
        curves.append(("maxP", features["max_p_value"], {"color": INK, "lw": 1.5, "ls": ":"}))
    fig, axes = canvas(COLUMN, 2.9)
    if len(cohorts) > 1:
        add_caption(fig, "Fisher and maxP combine the cohorts.")
    grid = np.linspace(0, 0.1, 101)
    lines = [axes.plot(grid, np.searchsorted(np.sort(p), grid), **look)[0] for _, p, look in curves]
    axes.plot(grid, grid * len(features), **DASHED)
    axes.set(xlabel="p-value", ylabel=f"Features, of {len(features):,}", xlim=(0, 0.1), ylim=(0, None))
    fig.legend(lines, [label for label, _, _ in curves], loc="outside lower center", ncols=2)
    return fig


@figure("Choice of the cut-off", "discovery", "signature", training=True)
def cutoff_roc(cutoff_roc: pd.DataFrame) -> Figure:
    """The nearest-neighbour time-dependent ROC curve of the training patients. The cut-off is at the point nearest
    the top left corner."""
    rows = cutoff_roc.sort_values("threshold")
    x, y = np.r_[1, rows["false_positive_rate"]], np.r_[1, rows["true_positive_rate"]]
    chosen = rows[rows["chosen"].astype(bool)].iloc[0]
    point = chosen["false_positive_rate"], chosen["true_positive_rate"]
    fig, axes = canvas(COLUMN, 3.3)
    axes.plot([0, 1], [0, 1], **DASHED)
    axes.plot(x, y, color=BLUE)
    axes.plot([0, point[0]], [1, point[1]], "o:", color=RED, lw=0.8, markevery=[1])
    summary = (
        f"AUC {number(-float(np.trapezoid(y, x)))} at {years(round(chosen['horizon_years'], 2))}\n"
        f"Sensitivity {point[1]:.0%}, specificity {1 - point[0]:.0%}"
    )
    axes.text(0.98, 0.03, summary, ha="right", va="bottom", size=7, transform=axes.transAxes)
    axes.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.01), aspect="equal")
    return fig
