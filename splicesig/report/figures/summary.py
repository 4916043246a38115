"""The figures of the primary signature in all cohorts at once: what it holds, and how it tells outcomes apart."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from splicesig.phrases import listed
from splicesig.report.figures.discovery import draw_weights
from splicesig.report.figures.pooled import POOLED
from splicesig.report.patient_sets import PatientSet, by_set, held_out_patient_sets, of_other_signatures
from splicesig.report.plotting.forest import draw_forest
from splicesig.report.plotting.survival_plot import draw_at_risk, draw_curves, explained, quantity, tests_of
from splicesig.report.populations import grouped_by_description, how_compared
from splicesig.report.registry import figure
from splicesig.report.rows import ROW_INCHES, bars, heaviest, only_some
from splicesig.report.style import (
    BLUE,
    COLUMN,
    GREY,
    MIDDLE,
    PAGE,
    add_caption,
    canvas,
    head,
    panels,
    roc_axes,
    shared_legend,
)
from splicesig.report.wording import FeatureNames, shorten
from splicesig.validation.subsets import CROSS_VALIDATED, LEFT_OUT, names_in

MOST_PANELS, MOST_WITH_COUNTS = 30, 12
"""The most panels that fit on a page: small ones, and ones with numbers at risk."""
MOST_FEATURES = 20
APPARENT = "These patients helped to make the signature, so this is apparent, and no evidence."
_KINDS = {"external": "External cohorts", LEFT_OUT: "Each cohort left out", "test": "Test split"}


def _leading(rows: pd.DataFrame) -> list[PatientSet]:
    """Return the held-out sets of patients or, failing any, the apparent ones."""
    return held_out_patient_sets(rows) or by_set(rows)


def _set_panels(sets: Sequence[PatientSet], height: float) -> tuple[Figure, list[Axes], int]:
    """Return a figure, a panel in it for each set that fits, and the number of panels in a row."""
    count = min(len(sets), MOST_PANELS)
    across = 5 if count > MOST_WITH_COUNTS else 4 if count > 6 or count == 4 else min(count, 3)
    fig, axes = panels(count, height, across)
    fig.set_figwidth(COLUMN if count == 1 else PAGE)
    fig.set_layout_engine("constrained", wspace=0.07)  # Else the numbers at risk of two panels run together.
    rows = pd.concat([each.rows for each in sets[:count]])
    add_caption(fig, APPARENT if rows["apparent"].all() else " ".join(of_other_signatures(rows["subset"])))
    if count < len(sets):
        add_caption(fig, f"The first {count} of {len(sets)} sets of patients are drawn.")
    return fig, axes, across


def _name(axes: Axes, patients: PatientSet, at: int, count: int, across: int, lines: Sequence[str]) -> None:
    """Head a panel with its set's name in bold, over these lines.

    In a narrow panel the kind of set takes a line of its own.
    """
    room = {1: 40, 2: 40, 3: 26, 4: 17, 5: 12}[across]
    if len(name := patients.label()) > room or across > 3:
        name, lines = shorten(patients.cohort, room), [patients.kind, *lines]
    axes.set_title("\n".join(lines), size=7 if across < 5 else 6)
    head(axes, name, at if count > 1 else None, len(lines))


@figure("Outcome by risk group", "summary", "primary")
def summary_survival(
    survival_curves: pd.DataFrame, risk_groups: pd.DataFrame, cohorts: pd.DataFrame, populations: pd.DataFrame
) -> Figure | None:
    """Patients are grouped by their score, at limits that were locked with it."""
    grouping = "cutoff" if (survival_curves["grouping"] == "cutoff").any() else "quartiles"
    curves, groups = (
        rows[rows["endpoint"].isna() & (rows["grouping"] == grouping)] for rows in (survival_curves, risk_groups)
    )
    if not (sets := _leading(curves)):
        return None
    counted = len(sets) <= MOST_WITH_COUNTS
    extra = 0.26 if grouping == "quartiles" else 0.0
    fig, grid, across = _set_panels(sets, (2.5 if len(sets) <= 3 else 2.25) + extra if counted else 1.5)
    mixed, sets = curves["estimator"].nunique() > 1, sets[: len(grid)]
    for at, (axes, patients) in enumerate(zip(grid, sets, strict=True)):
        draw_curves(axes, patients.rows, 6 if across < 3 else 5 if across == 3 else 4)
        tests, leads = tests_of(patients.among(groups), patients.rows), at % across == 0
        most_tests = 2 if counted else 1
        _name(axes, patients, at, len(sets), across, [", ".join(tests)] if across < 3 else tests[:most_tests])
        if counted:
            draw_at_risk(axes, patients.rows, named=leads)
        elif at + across < len(sets):
            axes.set_xlabel("")
        axes.set_ylabel(quantity(patients.rows).capitalize() if leads or mixed else "")
        axes.tick_params(labelleft=leads)
    shared_legend(fig)
    shown = pd.concat([patients.among(groups) for patients in sets])
    add_caption(fig, _endpoints(cohorts[cohorts["cohort"].isin(shown["cohort"])]))
    add_caption(fig, explained(pd.concat([patients.rows for patients in sets]), shown))
    if alike := listed(names_in(populations.loc[populations["cohort"].isin(shown["cohort"]), "stratified_by"])):
        add_caption(fig, f"Ratios and tests compare patients of the same {alike}, and the curves show all together.")
    return fig


def _endpoints(cohorts: pd.DataFrame) -> str:
    groups = grouped_by_description(zip(cohorts["cohort"], cohorts["endpoint"], strict=True))
    each = [f"{endpoint} in {listed(names)}" for endpoint, names in groups.items()]
    return f"The endpoint is {'; '.join(each if len(groups) > 1 else groups)}."


@figure("ROC curves", "summary", "primary")
def summary_classifier(classifier_curves: pd.DataFrame) -> Figure:
    """Every possible cut-off on the classifier's score. The dashed line is chance."""
    sets = _leading(classifier_curves)
    fig, grid, across = _set_panels(sets, 2.5 if len(sets) <= 3 else 1.9 if len(sets) <= MOST_WITH_COUNTS else 1.5)
    for at, (axes, patients) in enumerate(zip(grid, sets, strict=False)):
        rows = patients.rows.sort_values("threshold", ascending=False)
        roc_axes(axes)
        axes.plot([0, *rows["false_positive_rate"]], [0, *rows["recall"]], color=BLUE)
        axes.set_ylabel("Sensitivity" if at % across == 0 else "")
        _name(axes, patients, at, len(grid), across, [])
    return fig


@figure("The signature's features", "summary", "primary")
def summary_features(
    signature_features: pd.DataFrame, selection_frequencies: pd.DataFrame, names: FeatureNames
) -> Figure | None:
    """Each row is one feature."""
    shares = selection_frequencies.set_index("feature")["frequency"]
    terms = signature_features.assign(frequency=signature_features["feature"].map(shares).fillna(0))
    is_weighted = terms["coefficient"].abs().nunique() > 1
    if not is_weighted and shares.empty:
        return None
    count = 2 if is_weighted and len(shares) else 1
    terms = heaviest(terms.sort_values("frequency", ascending=False, kind="stable"), MOST_FEATURES)
    terms = terms.sort_values("coefficient", ascending=False, kind="stable")
    fig, grid = canvas(MIDDLE if count > 1 else COLUMN, 0.75 + 0.135 * len(terms), 1, count, squeeze=False)
    first, last = grid.flat[0], grid.flat[-1]
    if is_weighted:
        draw_weights(first, terms, names)
        letter = "(A) " if count > 1 else ""
        add_caption(fig, f"{letter}Its coefficient in the score; a positive one raises the risk.")
    if len(shares):
        bars(last, () if is_weighted else names(terms["feature"]), terms["frequency"], GREY)
        last.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Folds that chose it")
        last.xaxis.set_major_formatter(PercentFormatter(1))
        letter = "(B) " if count > 1 else ""
        add_caption(fig, f"{letter}The share of cross-validation folds in which discovery chose it.")
        add_caption(fig, "Correlated features take turns, so a small share need not mean noise.")
    if is_weighted:
        add_caption(fig, only_some(len(terms), signature_features))
    elif len(terms) < len(signature_features):
        add_caption(fig, f"Of the {len(signature_features):,} features, the {len(terms)} chosen most often are drawn.")
    for at, axes in enumerate(grid.flat if count > 1 else ()):
        head(axes, at=at)
    return fig


@figure("Discrimination in held-out patients", "summary", "primary")
def summary_discrimination(
    validation_metrics: pd.DataFrame,
    meta_analysis_cohorts: pd.DataFrame,
    meta_analysis: pd.DataFrame,
    cv_folds: pd.DataFrame,
) -> Figure | None:
    """Estimates with 95% intervals. A dashed line is chance."""
    members = meta_analysis_cohorts.dropna(subset="value")
    crossed = validation_metrics[validation_metrics["metric"].str.startswith("cv_") & ~validation_metrics["apparent"]]
    crossed = crossed.dropna(subset="low").assign(metric=lambda rows: rows["metric"].str.removeprefix("cv_"))
    if not (meta_analysis["cohorts"] > 1).any():  # The verdict then gives every one of these numbers.
        return None
    lines = list(_lines(members, meta_analysis[meta_analysis["cohorts"] > 1], crossed, cv_folds))
    metrics = [name for name in ("hazard_ratio_per_sd", "c_index", "roc_auc") if (members["metric"] == name).any()]
    width = PAGE if len(metrics) > 1 else MIDDLE
    fig, grid = canvas(width, 0.75 + 0.9 * ROW_INCHES * len(lines), 1, len(metrics), squeeze=False)
    for at, (axes, metric) in enumerate(zip(grid.flat, metrics, strict=True)):
        rows = [style | {"label": "" if at else label} | _estimate(own, metric) for label, style, own in lines]
        draw_forest(axes, pd.DataFrame(rows), *POOLED[metric])
        head(axes, at=at if len(metrics) > 1 else None)
    add_caption(fig, f"Counts are {'positive samples' if 'roc_auc' in metrics else 'events'} out of all.")
    add_caption(fig, "A diamond is a random-effects mean, and I² the share of the variation between its cohorts.")
    is_repeated = members["note"].fillna("").str.contains("already counted").any()
    if is_repeated:
        add_caption(fig, "A patient who was measured twice counts once.")
    add_caption(fig, how_compared(members))
    subsets = pd.Series([*members["subset"], *[CROSS_VALIDATED] * len(crossed)])
    add_caption(fig, " ".join(of_other_signatures(subsets)))
    return fig


def _lines(
    members: pd.DataFrame, pooled: pd.DataFrame, crossed: pd.DataFrame, folds: pd.DataFrame
) -> Iterator[tuple[str, dict[str, object], pd.DataFrame]]:
    """Yield each line of the forest plot: its label, its look, and its rows by metric."""

    def counts(rows: pd.DataFrame) -> str:
        lead = rows[rows["metric"].isin(["c_index", "roc_auc"])]
        return next((f"{row.events}/{row.patients}" for row in (lead if len(lead) else rows).itertuples()), "")

    for subset in ("external", LEFT_OUT, CROSS_VALIDATED, "test"):
        if subset == CROSS_VALIDATED and len(crossed):
            first = folds[folds["repeat"] == 1]
            yield "Training patients", {"heading": True}, crossed.head(0)
            yield f"Cross-validated, {first['events'].sum()}/{first['patients'].sum()}", {}, crossed
        if sets := by_set(members[members["subset"] == subset]):
            yield _KINDS[subset], {"heading": True}, members.head(0)
            yield from ((f"{shorten(each.cohort, 18)}, {counts(each.rows)}", {}, each.rows) for each in sets)
        if len(mean := pooled[pooled["subset"] == subset]):
            yield "Pooled", {"marker": "D", "size": 26, "colour": BLUE}, mean
            yield "", {"heading": True}, mean[["metric"]].assign(detail=mean["i2"].map("I² = {:.0%}".format))


def _estimate(rows: pd.DataFrame, metric: str) -> dict[str, float]:
    own = rows[rows["metric"] == metric].filter(["value", "low", "high", "detail"])
    return dict(own.iloc[0]) if len(own) else {"value": np.nan}
