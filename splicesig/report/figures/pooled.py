"""The figures that set held-out results side by side: over cohorts, and between signatures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from splicesig.formatting import interval, p_text
from splicesig.phrases import listed
from splicesig.report.plotting.forest import GAP, draw_forest, draw_funnel, forest
from splicesig.report.plotting.volcano import P_LABEL, minus_log10
from splicesig.report.populations import how_compared, places, with_strata
from splicesig.report.registry import figure
from splicesig.report.rows import ROW_INCHES, bars, label_row
from splicesig.report.style import BLUE, GREY, INK, PAGE, RED, SKY, add_caption, canvas, reference
from splicesig.report.wording import SUBSETS, held_out_sets, in_words, shorten
from splicesig.stats.random_effects import FEWEST_FOR_ASYMMETRY
from splicesig.validation.subsets import LEFT_OUT

FEWEST_IN_FUNNEL = 5
POOLED = {
    "hazard_ratio_per_sd": ("Hazard ratio per SD", 1.0),
    "c_index": ("Harrell's C", 0.5),
    "roc_auc": ("ROC AUC", 0.5),
    "hazard_ratio": ("Hazard ratio, high against low risk", 1.0),
    "adjusted_hazard_ratio": ("Adjusted hazard ratio per SD", 1.0),
    "partly_adjusted_hazard_ratio": ("Partly adjusted hazard ratio per SD", 1.0),
    "cause_specific_hazard_ratio_per_sd": ("Cause-specific hazard ratio per SD", 1.0),
}


@figure("Meta-analysis", "pooled", "signature across cohorts")
def meta_analysis(meta_analysis_cohorts: pd.DataFrame, meta_analysis: pd.DataFrame) -> Figure | None:
    """Each held-out cohort with its endpoint and 95% interval, and their random-effects mean (diamond). A square's area
    follows its weight. I² is the share of the variation that lies between cohorts."""
    pooled = meta_analysis[(meta_analysis["cohorts"] > 1) & (meta_analysis["subset"] != LEFT_OUT)]
    return _forests(pooled, meta_analysis_cohorts)


@figure("Leave-one-cohort-out", "left out", "signature across cohorts")
def leave_one_cohort_out(meta_analysis_cohorts: pd.DataFrame, meta_analysis: pd.DataFrame) -> Figure | None:
    """Each discovery cohort under the signature that was found without it, with its endpoint and 95% interval. The
    diamond is their random-effects mean, whose interval is widened since the cohorts train each other's signatures."""
    pooled = meta_analysis[(meta_analysis["cohorts"] > 1) & (meta_analysis["subset"] == LEFT_OUT)]
    return _forests(pooled[pooled["metric"] != "hazard_ratio"], meta_analysis_cohorts)


def _forests(pooled: pd.DataFrame, meta_analysis_cohorts: pd.DataFrame) -> Figure | None:
    if (pooled := _leading_first(pooled)).empty:
        return None
    tables = [_pooled_rows(row, meta_analysis_cohorts) for _, row in pooled.iterrows()]
    heights = [len(rows) for rows in tables]
    fig, axes = canvas(
        PAGE, 0.3 + sum(0.5 + ROW_INCHES * h for h in heights), len(tables), squeeze=False, height_ratios=heights
    )
    shown = meta_analysis_cohorts.merge(pooled[["subset", "metric"]]).dropna(subset="weight")
    for ax, rows, row in zip(axes.flat, tables, pooled.itertuples(), strict=True):
        label, null = POOLED[row.metric]
        draw_forest(ax, rows, with_strata(label, shown[shown["subset"] == row.subset]), null)
    add_caption(fig, f"Counts are {'positive samples' if 'roc_auc' in set(pooled['metric']) else 'events'} out of all.")
    add_caption(fig, how_compared(shown))
    for names, rows in shown.groupby("adjusted_for", sort=False):
        add_caption(fig, f"In {places(rows)}, the adjusted ratio is adjusted for {in_words(names)}.")
    return fig


def _leading_first(pooled: pd.DataFrame) -> pd.DataFrame:
    order = pooled["metric"].map(list(POOLED).index)
    return pooled.assign(order=order).sort_values(["subset", "order"])


def _pooled_rows(pooled: pd.Series, cohorts: pd.DataFrame) -> pd.DataFrame:
    cohorts = cohorts[(cohorts["subset"] == pooled["subset"]) & (cohorts["metric"] == pooled["metric"])]
    rows = [
        {"label": shorten(row.cohort, 20) + (f" ({shorten(row.endpoint, 28)})" if pd.notna(row.endpoint) else "")}
        | {"value": row.value, "low": row.low, "high": row.high, "size": 6 + 60 * np.nan_to_num(row.weight)}
        | (
            {"detail": f"{row.events}/{row.patients}, weight {row.weight:.0%}"}
            if pd.notna(row.weight)
            else {"detail": f"left out: {shorten(row.note or 'no standard error', 44)}", "colour": GREY}
        )
        for row in cohorts.itertuples()
    ]
    summary = {"label": f"Pooled, {SUBSETS[pooled['subset']]}", "marker": "D", "size": 30, "colour": BLUE}
    summary["detail"] = f"{pooled['events']}/{pooled['patients']}, {p_text(pooled['p_value'])}, I² = {pooled['i2']:.0%}"
    return pd.DataFrame([*rows, summary | pooled[["value", "low", "high"]].to_dict()])


@figure("Funnel plot", "pooled", "signature across cohorts")
def funnel(meta_analysis_cohorts: pd.DataFrame, meta_analysis: pd.DataFrame) -> Figure | None:
    """Each external cohort's estimate against its standard error. If all share one effect, 95% lie in the funnel."""
    pooled = meta_analysis[(meta_analysis["cohorts"] >= FEWEST_IN_FUNNEL) & (meta_analysis["subset"] == "external")]
    if pooled.empty:
        return None
    mean = _leading_first(pooled).iloc[0]
    rows = meta_analysis_cohorts.dropna(subset="weight")
    rows = rows[(rows["subset"] == "external") & (rows["metric"] == mean["metric"])]
    label, null = POOLED[mean["metric"]]
    fig, axes = canvas()
    draw_funnel(axes, mean["value"], rows["value"], rows["std_error"], ratios=null == 1)
    if len(rows) < FEWEST_FOR_ASYMMETRY:
        add_caption(fig, f"With {len(rows)} cohorts, asymmetry means little.")
    reference(axes, x=null)
    ylabel = "Standard error of its logarithm" if null == 1 else "Standard error"
    axes.set(xlabel=with_strata(label, rows), ylabel=ylabel)
    return fig


def _comparison(metrics: pd.DataFrame, signatures: pd.DataFrame, metric: str) -> Figure | None:
    rows = metrics[metrics["metric"].isin([metric, f"cv_{metric}"])].dropna(subset="value")
    # Cross-validation counts "no signature" as 0.5, which is a convention and no measurement.
    empty = rows["signature"].isin(signatures.loc[signatures["status"] == "empty", "signature"])
    unmeasured = empty | (rows["metric"].str.startswith("cv_") & rows["low"].isna())
    rows, absent = rows[~unmeasured], rows.loc[unmeasured, "signature"].unique()
    sets = list(held_out_sets(rows))
    if len({name for _, part in sets for name in part["signature"]}) < 2:
        return None
    lines = []
    for title, part in sets:
        lines.append({"label": shorten(title, 36), "heading": True})
        lines += [
            {"label": shorten(row.signature), "value": row.value, "low": row.low, "high": row.high}
            | ({"detail": "apparent", "colour": GREY} if row.apparent else {"colour": BLUE})
            for row in part.itertuples()
        ]
    fig = forest(pd.DataFrame(lines), *POOLED[metric])
    if any(part["apparent"].any() for _, part in sets):
        add_caption(fig, "Grey rows are apparent: those patients helped to make the signature.")
    if len(absent):
        add_caption(
            fig, f"Cross-validation is not drawn for {listed(absent)}, where it or discovery found no signature."
        )
    return fig


@figure("Comparison of signatures", "comparison", "study")
def comparison(validation_metrics: pd.DataFrame, signatures: pd.DataFrame) -> Figure | None:
    """Harrell's C of each signature, with 95% intervals. Chance is 0.5. Patients are compared within any strata."""
    return _comparison(validation_metrics, signatures, "c_index")


@figure("Comparison of classifiers", "comparison", "study")
def classifier_comparison(validation_metrics: pd.DataFrame, signatures: pd.DataFrame) -> Figure | None:
    """The ROC AUC of each classifier, with 95% intervals. Chance is 0.5. Patients are compared within any strata."""
    return _comparison(validation_metrics, signatures, "roc_auc")


@figure("Wald tests of the signatures", "comparison", "study")
def wald_tests(adjusted_tests: pd.DataFrame, populations: pd.DataFrame) -> Figure | None:
    """Each score's Wald test, with its hazard ratio per SD. The dashed line is p = 0.05, without adjustment for
    trying several signatures. Red marks a ratio below 1."""
    tests = adjusted_tests[(adjusted_tests["role"] == "score") & (adjusted_tests["model"] != "marker")]
    sets = list(held_out_sets(tests.dropna(subset="p_value")))
    if len({name for _, part in sets for name in part["signature"]}) < 2:
        return None
    lines = []
    for title, part in sets:
        lines.append((shorten(title, 36), 0.0, INK, ""))
        for row in part.itertuples():
            adjusted = row.model != "unadjusted"
            numbers = f"{interval(row.hazard_ratio, row.low, row.high)}{GAP}{p_text(row.p_value)}"
            numbers += f"{GAP}{row.events}/{row.patients}"
            colour = GREY if row.apparent else RED if row.hazard_ratio < 1 else BLUE if adjusted else SKY
            label = shorten(row.signature, 24) + {"covariates": ", adjusted", "partial": ", partly adjusted"}.get(
                row.model, ""
            )
            if row.apparent:
                numbers += ", apparent"
            lines.append((label, minus_log10(row.p_value), colour, numbers))
    table = pd.DataFrame(lines, columns=["label", "height", "colour", "numbers"])
    fig, axes = canvas(PAGE * 0.85, 0.6 + 0.15 * len(table))
    bars(axes, [], table["height"], list(table["colour"]))
    for line in table.itertuples():
        label_row(axes, line.Index, line.label, weight="normal" if line.numbers else "bold")
        label_row(axes, line.Index, line.numbers, right=True)
    reference(axes, x=minus_log10(0.05))
    axes.set(xlabel=P_LABEL, xlim=(0, max(2, 1.03 * table["height"].max())))
    shown = pd.concat([part for _, part in sets])
    add_caption(fig, "Counts are events out of patients.")
    for names, rows in shown.groupby("adjusted_for", sort=False):
        add_caption(fig, f"In {places(rows)}, adjusted is for {in_words(names)}.")
    add_caption(fig, how_compared(populations.merge(shown[["signature", "cohort", "subset"]])))
    return fig
