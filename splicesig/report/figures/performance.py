"""The figures of how well a locked score tells outcomes apart in one set of patients."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.report.drawing import Place
from splicesig.report.plotting.survival_plot import draw_survival, explained
from splicesig.report.registry import figure
from splicesig.report.rows import MAX_FEATURES, heaviest, label_row, only_some
from splicesig.report.style import (
    BLUE,
    COLUMN,
    GREY,
    INK,
    PAGE,
    PALE,
    RED,
    add_caption,
    canvas,
    panels,
    reference,
)
from splicesig.report.wording import FeatureNames


def _main_curves(curves: pd.DataFrame, groups: pd.DataFrame, grouping: str, place: Place) -> Figure | None:
    curves, groups = (rows[rows["endpoint"].isna() & (rows["grouping"] == grouping)] for rows in (curves, groups))
    if curves["risk_group"].nunique() < (3 if grouping == "quartiles" else 1):
        return None
    fig, axes = canvas(COLUMN, 3.1)
    draw_survival(axes, curves, groups, place.endpoint)
    add_caption(fig, explained(curves, groups))
    return fig


@figure("Outcome by risk group", "performance", "subset", training=True)
def risk_groups(survival_curves: pd.DataFrame, risk_groups: pd.DataFrame, place: Place) -> Figure | None:
    """Patients grouped at the locked cut-off."""
    return _main_curves(survival_curves, risk_groups, "cutoff", place)


@figure("Outcome by quartile", "performance", "subset")
def quartiles(survival_curves: pd.DataFrame, risk_groups: pd.DataFrame, place: Place) -> Figure | None:
    """Patients grouped at the quartiles of the training scores, from Q1, the lowest, to Q4."""
    return _main_curves(survival_curves, risk_groups, "quartiles", place)


@figure("Secondary endpoints", "robustness", "subset")
def secondary_endpoints(survival_curves: pd.DataFrame, risk_groups: pd.DataFrame) -> Figure | None:
    """The same risk groups against the cohort's other endpoints."""
    endpoints = survival_curves[survival_curves["grouping"] == "cutoff"].groupby("endpoint", sort=False)
    if not endpoints.ngroups:
        return None
    fig, axes = panels(endpoints.ngroups, 2.8, across=2)
    for ax, (endpoint, curves) in zip(axes, endpoints, strict=True):
        groups = risk_groups[(risk_groups["endpoint"] == endpoint) & (risk_groups["grouping"] == "cutoff")]
        draw_survival(ax, curves, groups, endpoint)
    return fig


@figure("Scores and features", "performance", "subset", training=True)
def risk_distribution(
    risk_scores: pd.DataFrame,
    signatures: pd.DataFrame,
    signature_features: pd.DataFrame,
    signature_values: pd.DataFrame,
    samples: pd.DataFrame,
    names: FeatureNames,
) -> Figure | None:
    """Patients in order of score, with their follow-up and features, each in SDs from its mean in these patients."""
    signature = signatures.iloc[0]
    if signature["task"] != "survival":
        return None
    patients = risk_scores.merge(samples[["sample", "time_years", "event"]]).sort_values(["score", "sample"])
    terms = heaviest(signature_features, MAX_FEATURES).sort_values("coefficient", ascending=False, kind="stable")
    values = signature_values.pivot(index="feature", columns="sample", values="value")
    values = values.reindex(index=terms["feature"], columns=patients["sample"])
    z = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1).replace(0, 1), axis=0)

    heights = [0.8, 0.8, max(0.6, 0.115 * len(terms))]
    fig, (top, middle, bottom) = canvas(PAGE * 0.85, sum(heights) + 0.85, 3, height_ratios=heights)
    _draw_scores(top, patients, signature["cutoff"])
    if pd.notna(signature["cutoff"]):
        add_caption(fig, "The dashed line is the locked cut-off.")
    add_caption(fig, only_some(len(terms), signature_features))
    if z.isna().any(axis=None):
        add_caption(fig, "Grey is missing.")
    _draw_follow_up(middle, patients)
    extent = (0.5, len(patients) + 0.5, len(terms) - 0.5, -0.5)
    image = bottom.imshow(z.to_numpy(float), cmap="RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", extent=extent)
    for y, name in enumerate(names(terms["feature"])):
        label_row(bottom, y, name, size=6.5)
    bottom.set(yticks=[], xlabel="Patients, by score", facecolor=GREY)
    bottom.locator_params(axis="x", integer=True)
    scale = fig.colorbar(image, cax=bottom.inset_axes((1.02, 0, 0.02, min(1, 1 / heights[2]))), ticks=[-2, 0, 2])
    scale.set_label("PSI, in SDs" if signature["assay"] == "psi" else "Value, in SDs", size=7)
    for axes in (top, middle):
        axes.set(xlim=extent[:2], xticks=[])
        axes.locator_params(axis="y", nbins=3)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1, borderaxespad=0.2)
    return fig


def _draw_scores(axes: Axes, patients: pd.DataFrame, cutoff: float) -> None:
    rank, score = np.arange(1, len(patients) + 1), patients["score"].to_numpy()
    if pd.isna(cutoff):
        axes.plot(rank, score, color=INK)
    else:
        for group, colour in (("high", RED), ("low", BLUE)):
            if (members := (patients["risk_group"] == group).to_numpy()).any():
                edges = np.append(rank[members], rank[members][-1] + 1) - 0.5
                label = f"{group.capitalize()} risk"
                axes.stairs(score[members], edges, baseline=cutoff, fill=True, color=colour, label=label)
        reference(axes, y=cutoff)
    axes.set_ylabel("Score")


def _draw_follow_up(axes: Axes, patients: pd.DataFrame) -> None:
    rank, time = np.arange(1, len(patients) + 1), patients["time_years"].to_numpy()
    event = (patients["event"] == 1).to_numpy()
    for members, colour, label in ((~event, PALE, "No event"), (event, INK, "Event")):
        axes.plot(
            rank[members], time[members], "o", ms=2.4, mew=0, color=colour, label=label, rasterized=len(rank) > 2000
        )
    axes.set(ylabel="Years", ylim=(0, None))
