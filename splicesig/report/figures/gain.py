"""The figures of what the primary signature adds to the covariates, in all held-out patients at once."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.formatting import number
from splicesig.report.cox_terms import cox_sets, term_name
from splicesig.report.patient_sets import FEW, PatientSet, held_out_patient_sets, of_other_signatures
from splicesig.report.plotting.forest import draw_forest, draw_intervals
from splicesig.report.registry import figure
from splicesig.report.rows import ROW_INCHES, label_row, row_axis
from splicesig.report.style import (
    BLUE,
    GREY,
    INK,
    MIDDLE,
    MODELS,
    PAGE,
    add_caption,
    canvas,
    head,
    reference,
    shared_legend,
)
from splicesig.report.wording import SUBSETS, shorten, years

MOST_TERMS = 25
_FITS = {"": ("Univariable", GREY, "o", -0.17), "_adjusted": ("Multivariable", BLUE, "s", 0.17)}


@figure("What the score adds to the covariates", "summary", "primary")
def summary_added_value(added_value: pd.DataFrame, pooled_gains: pd.DataFrame) -> Figure | None:
    """(A) The covariates without and with the score, in the patients who have every covariate. Both models were
    fitted without these patients. (B) The difference, with its 95% interval."""
    sets = held_out_patient_sets(added_value[added_value["metric"] != "brier"].dropna(subset="difference"))
    is_one = len(sets) == 1
    rows = _by_measure(sets[0]) if is_one else pd.DataFrame(_by_set(sets, pooled_gains[pooled_gains["cohorts"] > 1]))
    if rows.empty or not rows["difference"].any():
        return None
    fig, (both, change) = canvas(PAGE, 1.05 + 0.9 * ROW_INCHES * len(rows), 1, 2)
    both.hlines(rows.index, rows["clinical"], rows["combined"], color=INK, lw=0.6)
    for model, marker in (("clinical", "o"), ("combined", "s")):
        both.plot(rows[model], rows.index, marker, color=MODELS[model][1], label=MODELS[model][0], ms=4)
    for row in rows.itertuples():
        label_row(both, row.Index, f"{number(row.clinical)} \N{RIGHTWARDS ARROW} {number(row.combined)}", right=True)
    row_axis(both, len(rows), rows["label"])
    reference(both, x=0.5)
    both.set(xlabel="Concordance" if is_one else "Harrell's C", xmargin=0.08)
    both.locator_params(axis="x", nbins=4)
    both.spines["left"].set_visible(False)
    draw_forest(change, rows.assign(value=rows["difference"], label=""), "Difference", 0.0, digits=3)
    head(both, sets[0].label(20) if is_one else "", 0)
    head(change, at=1)
    shared_legend(fig)
    if "marker" in rows:
        add_caption(fig, "A diamond is a random-effects mean.")
    add_caption(fig, " ".join(of_other_signatures(rows["subset"])))
    return fig


def _by_measure(patients: PatientSet) -> pd.DataFrame:
    rows = patients.rows.sort_values("horizon_years", na_position="first", ignore_index=True)
    return rows.assign(label=["Harrell's C" if pd.isna(at) else f"AUC by {years(at)}" for at in rows["horizon_years"]])


def _by_set(sets: Sequence[PatientSet], pooled: pd.DataFrame) -> Iterator[dict[str, object]]:
    for subset in SUBSETS:
        for each in (each for each in sets if each.subset == subset):
            yield from (
                row | {"label": each.label(18)} for row in each.rows.query("metric == 'c_index'").to_dict("records")
            )
        for _, mean in pooled[pooled["subset"] == subset].iterrows():
            yield dict(mean) | {"label": f"Pooled, {SUBSETS[subset]}", "marker": "D", "size": 26, "colour": BLUE}


@figure("Univariable and multivariable Cox models", "summary", "primary")
def summary_cox_models(univariable_tests: pd.DataFrame, adjusted_tests: pd.DataFrame) -> Figure | None:
    """Hazard ratios with 95% intervals, in held-out patients."""
    if not (sets := cox_sets(univariable_tests, adjusted_tests)):
        return None
    terms = pd.concat([each.rows.assign(label=[term_name(t, 20) for t in each.rows.itertuples()]) for each in sets])
    names = terms.drop_duplicates(["covariate", "level", "reference"])
    if len(sets) > FEW or len(names) > MOST_TERMS:
        fig, axes = canvas(MIDDLE, 0.95 + ROW_INCHES * len(sets))
        _draw_fits(axes, pd.concat([each.rows.head(1) for each in sets]), "Hazard ratio per SD of the score")
        row_axis(axes, len(sets), [each.label(20) for each in sets])
        add_caption(fig, "Only the score is drawn: by itself, and beside the covariates.")
    else:
        order = names["covariate"].map(list(names["covariate"].unique()).index)
        names = names.iloc[np.argsort(order.to_numpy(), kind="stable")]
        size = (MIDDLE if len(sets) == 1 else PAGE, 1.25 + 1.25 * ROW_INCHES * len(names))
        fig, grid = canvas(*size, 1, len(sets), squeeze=False)
        for at, (axes, each) in enumerate(zip(grid.flat, sets, strict=True)):
            _draw_fits(axes, names[["covariate", "level", "reference"]].merge(each.rows, how="left"), "Hazard ratio")
            row_axis(axes, len(names), () if at else names["label"])
            axes.set_title(each.kind, size=7)
            head(axes, shorten(each.cohort, 14), at if len(sets) > 1 else None, 1)
    shared_legend(fig)
    add_caption(fig, " ".join(of_other_signatures(terms["subset"])))
    return fig


def _draw_fits(axes: Axes, terms: pd.DataFrame, xlabel: str) -> None:
    """Draw each term's univariable and multivariable hazard ratio as two intervals on one row."""
    parts = []
    for suffix, (label, colour, marker, offset) in _FITS.items():
        own = terms[[f"{name}{suffix}" for name in ("hazard_ratio", "low", "high")]].set_axis(
            ["value", "low", "high"], axis=1
        )
        parts.append(own.assign(y=np.arange(len(own)) + offset, colour=colour, marker=marker, size=12.0))
        axes.plot([], [], marker=marker, color=colour, lw=1, label=label)
    draw_intervals(axes, pd.concat(parts, ignore_index=True), xlabel, 1.0)
