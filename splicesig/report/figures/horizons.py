"""The figures of accuracy at fixed times: ROC curves, calibration and net benefit, in one set of patients or all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.formatting import interval, number
from splicesig.report.patient_sets import (
    FEW,
    PatientSet,
    by_set,
    firm_areas,
    held_out_patient_sets,
    of_other_signatures,
)
from splicesig.report.populations import size
from splicesig.report.registry import figure
from splicesig.report.style import (
    BLUE,
    COLUMN,
    DASHED,
    GREY,
    INK,
    MIDDLE,
    MODELS,
    ORANGE,
    PAGE,
    PALETTE,
    PURPLE,
    SKY,
    add_caption,
    canvas,
    head,
    panels,
    reference,
    roc_axes,
    shared_legend,
)
from splicesig.report.wording import has_no_weight, shorten, years
from splicesig.validation.subsets import CROSS_VALIDATED, held_out

MOST_LINES = 4
"""The most lines of panels that fit on a page."""
COVARIATE_COLOURS = (ORANGE, PURPLE, SKY, GREY)
"""The colours of single covariates' curves. A panel has room for no more than these."""
_TIGHT: dict[str, Any] = {"labelspacing": 0.15, "borderaxespad": 0, "borderpad": 0.1, "handletextpad": 0.4}

Titled = Sequence[tuple[str, pd.DataFrame]]
Looks = Mapping[str, tuple[str, str, str]]
"""Each line's label, colour and dashes, by its key."""
Key = Callable[[pd.DataFrame], pd.Series]
"""A function that tells which line each row belongs to."""


def _grid(groups: Titled, ylabel: str) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """Return a figure with a panel for each group and horizon, and each panel that has rows, with those rows.

    Each group has a line of its own, unless it has one horizon or too many.
    """
    horizons = sorted({horizon for _, rows in groups for horizon in rows["horizon_years"]})
    is_lined = 1 < len(horizons) <= 4
    across = len(horizons) if is_lined else min(3, len(groups) * len(horizons))
    height = {1: 3.0, 2: 2.4, 3: 2.1, 4: 1.8}[across] if len(groups) <= FEW else 2.05
    fig, grid = panels(len(groups) * len(horizons), height, across)
    fig.set_figwidth({1: COLUMN, 2: MIDDLE}.get(across, PAGE))
    drawn = []
    for at, axes in enumerate(grid):
        (title, rows), horizon = groups[at // len(horizons)], horizons[at % len(horizons)]
        axes.set_title(f"By {years(horizon)}", size=7.5)
        axes.set_ylabel(ylabel if at % across == 0 else "")
        axes.locator_params(nbins=4)
        if title and not (is_lined and at % across):
            letter = (at // across if is_lined else at) if len(groups) > 1 else None
            head(axes, " ", above=1)  # It makes room for the heading, which may then run on over the next panels.
            head(axes, shorten(title, 60 if is_lined else 44 if across == 1 else 27), letter, 1).set_in_layout(False)
        if len(own := rows[rows["horizon_years"] == horizon]):
            drawn.append((axes, own))
        else:
            reason = "Too few events, or too\nfew followed this long"
            axes.text(0.5, 0.5, reason, ha="center", va="center", color=GREY, transform=axes.transAxes)
            axes.set(xticks=[], yticks=[])
    return fig, drawn


def _titled(sets: Sequence[PatientSet]) -> Titled:
    return [(each.label(), each.rows) for each in sets]


def _set_of(rows: pd.DataFrame) -> pd.Series:
    return rows["subset"] + ":" + rows["cohort"]


def _looks_of(sets: Sequence[PatientSet]) -> Looks:
    """Return the look of each set's line. With more sets than colours, all look alike and have no label."""
    return {
        f"{each.subset}:{each.cohort}": (each.label(24), colour, dashes)
        if len(sets) <= len(PALETTE)
        else ("", BLUE, "-")
        for each, colour, dashes in zip(sets, cycle(PALETTE), cycle(("-", "--", "-.", ":")))
    }


def _models(rows: pd.DataFrame, column: str, clinical_models: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the models to draw.

    Where the score has no weight, the combined model is that of the covariates alone, and is drawn once as such.
    """
    same = (rows["subset"] != CROSS_VALIDATED) & has_no_weight(clinical_models)
    rows = rows[~same | (rows[column] != "clinical")]
    return rows.assign(**{column: rows[column].mask(same & (rows[column] == "combined"), "clinical")})


def _explain_models(fig: Figure, drawn: pd.Series, clinical_models: pd.DataFrame) -> None:
    if (drawn == "combined").any():
        add_caption(fig, "Models with covariates were fitted without the patients that they are tried on.")
    elif (drawn == "clinical").any() and has_no_weight(clinical_models):
        add_caption(fig, "The score earned no weight beside the covariates in training, so no model holds both.")


def _on_whom(rows: pd.DataFrame) -> str:
    """Return a caption that counts the score's patients and, if fewer have every covariate, the other curves'."""
    sizes = rows.assign(is_score=rows["model"] == "score").drop_duplicates(["cohort", "subset", "is_score"])
    totals = sizes.groupby("is_score")[["patients", "events"]].sum()
    if True not in totals.index:
        return ""
    if len(totals.drop_duplicates()) == 1:
        return f"The curves are of {size(*totals.loc[True])}."
    return (
        f"The score's curves are of all patients ({size(*totals.loc[True])}), and the others only of those with every "
        f"covariate ({size(*totals.loc[False])})."
    )


@figure("AUC over time", "performance", "subset")
def auc_over_time(auc_curves: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure | None:
    """The chance that a patient with an event by each time outranks one without. The band is the score's 95%
    interval, and 0.5 is chance."""
    curves = _models(auc_curves.dropna(subset="auc"), "model", clinical_models)
    if curves.empty:
        return None
    fig, axes = canvas(COLUMN, 3.1)
    for model, curve in curves.groupby("model", sort=False):
        label, colour, dashes = MODELS[model]
        marker = "o" if len(curve) < 3 else ""
        axes.plot(curve["time_years"], curve["auc"], ls=dashes, marker=marker, color=colour, label=label)
        if model == "score":
            axes.fill_between(curve["time_years"], curve["low"], curve["high"], color=colour, alpha=0.13, lw=0)
    reference(axes, y=0.5)
    lowest = pd.concat([curves["auc"], curves.loc[curves["model"] == "score", "low"]]).min()
    axes.set(xlabel="Years", ylabel="AUC", xlim=(0, None), ylim=(min(0.4, lowest - 0.03), 1.01))
    add_caption(fig, _on_whom(curves))
    _explain_models(fig, curves["model"], clinical_models)
    shared_legend(fig)
    return fig


@figure("ROC curves", "performance", "subset")
def roc(roc_curves: pd.DataFrame, roc_areas: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure | None:
    """Patients with an event by each time against those without, weighted for censoring."""
    return _roc([("", curves)], roc_areas, clinical_models) if len(curves := _firm(roc_curves, roc_areas)) else None


def _firm(curves: pd.DataFrame, areas: pd.DataFrame) -> pd.DataFrame:
    return curves.merge(firm_areas(areas)[["cohort", "subset", "horizon_years"]])


@figure("ROC curves in held-out patients", "summary", "primary")
def summary_roc(roc_curves: pd.DataFrame, roc_areas: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure | None:
    """Patients with an event by each time against those without, weighted for censoring."""
    if not (sets := held_out_patient_sets(roc_curves := _firm(roc_curves, roc_areas))):
        return None
    every = held_out(roc_curves[roc_curves["model"] != "covariate"])
    if set(every["model"]) == {"score"} and 1 < len(sets) <= len(PALETTE):
        fig = _draw_rocs([("", every)], roc_areas, _set_of, _looks_of(sets))
        add_caption(fig, "Numbers are areas under the score's curves.")
    else:
        is_few = len(sets) <= MOST_LINES and len(sets) * every["horizon_years"].nunique() <= 3 * MOST_LINES
        fig = _roc(_titled(sets) if is_few else [("", every)], roc_areas, clinical_models)
    add_caption(fig, " ".join(of_other_signatures(every["subset"])))
    return fig


def _roc(groups: Titled, areas: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure:
    """Draw the groups' ROC curves, with a look for each model, and caption them."""
    groups = [(title, _models(rows, "model", clinical_models)) for title, rows in groups]
    covariates = list(dict.fromkeys(name for _, rows in groups for name in rows["covariate"].dropna()))
    singles = zip(covariates, COVARIATE_COLOURS, strict=False)
    looks = {f"covariate{name}": (shorten(name, 16), colour, ":") for name, colour in singles}
    looks |= {model: MODELS[model] for model in ("clinical", "combined", "score")}
    areas = _models(areas, "model", clinical_models)
    fig = _draw_rocs(groups, areas, lambda rows: rows["model"] + rows["covariate"].fillna(""), looks)
    if (count := max(len(by_set(rows)) for _, rows in groups)) > 1:
        add_caption(fig, f"Each of {count} sets of patients has its own curves; numbers are the range of their areas.")
    else:
        add_caption(fig, "Numbers are areas under the curves, with the score's 95% interval.")
    drawn = pd.concat([rows[["cohort", "subset", "model"]] for _, rows in groups]).drop_duplicates()
    add_caption(fig, _on_whom(areas.merge(drawn)))
    if covariates:
        add_caption(fig, "A single covariate has the direction that it had in training, so it may fall below 0.5.")
    if len(covariates) > len(COVARIATE_COLOURS):
        add_caption(fig, f"Of the {len(covariates)} single covariates, the first {len(COVARIATE_COLOURS)} are drawn.")
    _explain_models(fig, pd.concat([rows["model"] for _, rows in groups]), clinical_models)
    return fig


def _panel_of(rows: pd.DataFrame) -> Iterator[tuple[str, str, float]]:
    return zip(*(rows[column].tolist() for column in ("cohort", "subset", "horizon_years")), strict=True)


def _draw_rocs(groups: Titled, areas: pd.DataFrame, key_of: Key, looks: Looks) -> Figure:
    fig, drawn = _grid(groups, "Sensitivity")
    areas = areas.dropna(subset="auc")
    known = list(zip(key_of(areas), _panel_of(areas), areas[["auc", "low", "high"]].to_numpy(float), strict=True))
    for axes, curves in drawn:
        roc_axes(axes)
        lines, numbers, keys, here = [], [], key_of(curves).to_numpy(), set(_panel_of(curves))
        rates = np.column_stack([curves["false_positive_rate"], curves["true_positive_rate"]])
        for key, (label, colour, dashes) in looks.items():
            if not (own := keys == key).any():
                continue
            # A missing point parts the curves of several sets, so that all are one line.
            ends = np.flatnonzero(curves["point"].to_numpy()[own] == 1)[1:]
            points = np.insert(rates[own], ends, np.nan, axis=0)
            width = 0.6 if len(ends) else 1.3 if key == "score" else 1
            lines += axes.plot(
                *points.T, color=colour, ls=dashes, lw=width, alpha=0.75 if len(ends) else 1, label=label
            )
            found = [area for line, panel, area in known if line == key and panel in here]
            aucs = sorted(area[0] for area in found) or [np.nan]
            span = " to ".join(dict.fromkeys(map(number, (aucs[0], aucs[-1]))))
            numbers.append(interval(*found[0]) if key == "score" and not len(ends) else span)
        axes.legend(lines, numbers, loc="lower right", fontsize=6, markerfirst=False, handlelength=1.6, **_TIGHT)
    shared_legend(fig)
    return fig


@figure("Calibration", "performance", "subset")
def calibration(calibration: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure | None:
    """Observed against predicted risk in groups of similar patients, with 95% intervals. True risks lie on the
    diagonal."""
    if calibration["observed"].isna().all():
        return None
    groups = _models(calibration, "model", clinical_models)
    fig = _calibration([("", groups)], itemgetter("model"), MODELS)
    if groups["apparent"].any():
        add_caption(fig, "It is apparent: these patients helped to make or calibrate it.")
    _explain_models(fig, groups["model"], clinical_models)
    return fig


@figure("Calibration in held-out patients", "summary", "primary")
def summary_calibration(calibration: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure | None:
    """Observed against predicted risk in groups of similar patients. True risks lie on the diagonal."""
    groups = _models(held_out(calibration), "model", clinical_models)
    if groups["observed"].isna().all():
        return None
    sets = by_set(groups)
    groups = groups if len(sets) <= FEW else groups.assign(low=np.nan, high=np.nan)
    by_model = [(MODELS[model][0], own) for model, own in groups.groupby("model", sort=False)]
    fig = _calibration(by_model, _set_of, _looks_of(sets))
    add_caption(
        fig, "Bars are 95% intervals." if len(sets) <= FEW else f"Each of {len(sets)} sets of patients is a line."
    )
    _explain_models(fig, groups["model"], clinical_models)
    add_caption(fig, " ".join(of_other_signatures(groups["subset"], False)))
    return fig


def _calibration(groups: Titled, key_of: Key, looks: Looks) -> Figure:
    fig, drawn = _grid(groups, "Observed risk")
    for axes, rows in drawn:
        top = min(1.0, 1.08 * rows[["predicted", "observed", "high"]].max().max())
        axes.plot([0, top], [0, top], **DASHED)
        keys = key_of(rows).to_numpy()
        for line, (label, colour, dashes) in looks.items():
            if (bins := rows[keys == line]).empty:
                continue
            style: dict[str, Any] = {"color": colour, "clip_on": False} | (
                {} if label else {"lw": 0.6, "ms": 2, "alpha": 0.6}
            )
            axes.vlines(bins["predicted"], bins["low"], bins["high"], color=colour, lw=0.6)
            axes.plot(bins["predicted"], bins["observed"], marker="o", ls=dashes, label=label, **style)
            if len(unknown := bins.loc[bins["observed"].isna(), "predicted"]):
                axes.plot(unknown, np.zeros(len(unknown)), "x", color=colour, ms=5, mew=1.2, clip_on=False, zorder=4)
        axes.set(xlim=(0, top), ylim=(0, top), xlabel="Predicted risk")
    if any(rows["observed"].isna().any() for _, rows in groups):
        drawn[-1][0].plot([], [], "x", color=INK, ms=5, mew=1.2, label="Follow-up too short")
        add_caption(fig, "A cross marks a group without an observed risk, as nobody in it was followed that long.")
    shared_legend(fig)
    return fig


@figure("Decision curves", "added value", "subset")
def decision_curves(decision_curves: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure | None:
    """The net benefit of treating the patients whose predicted risk exceeds a threshold. Treating nobody gives 0, and
    the highest curve is the best strategy at that threshold. The axis ends just below 0."""
    known = _models(decision_curves.dropna(subset="net_benefit"), "strategy", clinical_models)
    return _decisions([("", known)], clinical_models) if len(known) else None


@figure("Cross-validated decision curves", "resampling", "signature across cohorts")
def cross_validated_decisions(decision_curves: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure | None:
    """The net benefit of treating the patients whose risk, as predicted without their fold, exceeds a threshold.
    Treating nobody gives 0. The axis ends just below 0."""
    sets = held_out_patient_sets(
        decision_curves[decision_curves["subset"] == CROSS_VALIDATED].dropna(subset="net_benefit")
    )
    return _decisions(_titled(sets[:FEW]), clinical_models) if sets else None


def _decisions(groups: Titled, clinical_models: pd.DataFrame) -> Figure:
    fig, drawn = _grid(groups, "Net benefit")
    for axes, rows in drawn:
        axes.axhline(0, color=INK, lw=0.6)
        for strategy, curve in rows.groupby("strategy", sort=False):
            label, colour, dashes = MODELS[strategy]
            axes.plot(curve["threshold"], curve["net_benefit"], ls=dashes, color=colour, label=label, lw=1)
        top = 1.08 * max(rows["net_benefit"].max(), 0.02)
        axes.set(xlim=(0, rows["threshold"].max()), ylim=(-0.2 * top, top), xlabel="Risk threshold")
    for title, rows in groups:
        add_caption(fig, f"{title or 'The curves'}: {size(*rows[['patients', 'events']].max())}.")
    _explain_models(fig, pd.concat([rows["strategy"] for _, rows in groups]), clinical_models)
    shared_legend(fig)
    return fig
