"""The figures of how a signature was found, from the types of event to its weights."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from splicesig.formatting import p_text
from splicesig.report.plotting.forest import forest
from splicesig.report.plotting.volcano import minus_log10, volcano
from splicesig.report.registry import figure
from splicesig.report.rows import MAX_FEATURES, bars, heaviest, label_row, only_some
from splicesig.report.style import BLUE, COLUMN, GREY, INK, PALE, RED, add_caption, canvas, panels, reference
from splicesig.report.wording import FeatureNames, shorten

_TYPES = {
    ("SE", "ES"): "skipped exon",
    ("RI",): "retained intron",
    ("MX", "ME"): "mutually exclusive exons",
    ("A5", "AD"): "alternative 5' site",
    ("A3", "AA"): "alternative 3' site",
    ("AF", "AP"): "alternative first exon",
    ("AL", "AT"): "alternative last exon",
}


@figure("Splicing events by type", "patients", "study")
def event_types(event_counts: pd.DataFrame) -> Figure:
    """Events in each cohort's PSI matrix, before any filter."""
    cohorts = event_counts.groupby("cohort", sort=False)
    order = event_counts.groupby("event_type")["events"].sum().sort_values(ascending=False, kind="stable").index
    fig, axes = panels(len(cohorts), 1.5)
    spelt = {kind: words for kinds, words in _TYPES.items() for kind in kinds}
    known = "; ".join(f"{kind}, {spelt[kind]}" for kind in order if kind in spelt)
    if known:
        add_caption(fig, f"{known}.")
    for ax, (cohort, rows) in zip(axes, cohorts, strict=True):
        counts = rows.set_index("event_type")["events"].reindex(order).dropna()
        bars(ax, counts.index, counts, BLUE)
        for y, count in enumerate(counts):
            ax.text(count + 0.015 * counts.max(), y, f"{count:,.0f}", va="center", size=7)
        ax.set(xticks=[], xlim=(0, counts.max() * 1.25), title=f"{shorten(cohort, 20)}: {counts.sum():,.0f} events")
        ax.spines["bottom"].set_visible(False)
    return fig


@figure("Screen", "discovery", "signature", training=True)
def screen(screen: pd.DataFrame, signature_features: pd.DataFrame) -> Figure | None:
    """Each feature tested on its own against the outcome."""
    tested = screen.dropna(subset=["coefficient", "p_value"])
    if tested.empty:
        return None
    kept, worse = tested["kept"].astype(bool), tested["coefficient"] > 0
    marked = tested["feature"].isin(signature_features["feature"]) if kept.all() else kept
    groups = [
        (tested[~marked], PALE, "not selected" if kept.all() else "not kept"),
        (tested[marked & worse], RED, "higher risk"),
        (tested[marked & ~worse], BLUE, "lower risk"),
    ]
    fig, axes = volcano(groups, "coefficient")
    if not marked.any():
        add_caption(fig, "No feature went on into a signature.")
    elif kept.all():
        axes.set_title("In colour: the signature's features")
        add_caption(fig, "The screen removed none, and the signature's own features are in colour.")
    else:
        add_caption(fig, "Those that passed the screen are in colour, above a dashed line at the largest p-value kept.")
        reference(axes, y=minus_log10(tested.loc[kept, "p_value"]).min())
    axes.set_xlabel("Log hazard ratio per SD")
    return fig


@figure("Forward selection", "discovery", "signature", training=True)
def aic_path(selection_path: pd.DataFrame, names: FeatureNames) -> Figure | None:
    """Akaike's criterion as features are added, from the top. The star marks the least: later steps are dropped."""
    path = selection_path.dropna(subset="aic").sort_values("step")
    if len(path) < 2:
        return None
    labelled = len(path) <= MAX_FEATURES + 10
    fig, axes = canvas(COLUMN, max(2.2, 0.7 + 0.135 * len(path)) if labelled else 3)
    best = path.loc[path["aic"].idxmin()]
    kept = path[path["step"] <= best["step"]]
    axes.plot(path["aic"], path["step"], "o-", color=GREY, mfc="white", lw=0.8)
    axes.plot(kept["aic"], kept["step"], "o-", color=BLUE)
    axes.plot(best["aic"], best["step"], "*", color=RED, ms=10, mew=0)
    axes.set(xlabel="AIC", ylim=(path["step"].max() + 0.7, -0.7))
    axes.locator_params(axis="x", nbins=4)
    if labelled:
        for step, name in zip(path["step"], names(path["feature"].fillna("no feature")), strict=True):
            label_row(axes, step, f"+ {name}" if step else name)
        axes.set_yticks([])
    else:
        axes.set_ylabel("Features in the model")
    return fig


@figure("LASSO penalty", "discovery", "signature", training=True)
def lasso_path(lasso_path: pd.DataFrame) -> Figure:
    """Cross-validated deviance with one standard error, by penalty. The dashed line is the penalty that was used."""
    fig, axes = canvas()
    x, deviance, error = np.log10(lasso_path["penalty"]), lasso_path["mean_deviance"], lasso_path["std_error"]
    axes.fill_between(x, deviance - error, deviance + error, color=BLUE, alpha=0.15, lw=0)
    axes.plot(x, deviance, color=BLUE)
    for row in lasso_path[lasso_path["chosen"].astype(bool)].itertuples():
        reference(axes, x=np.log10(row.penalty))
        axes.set_title(f"Features at the chosen penalty: {row.nonzero}")
    axes.set(xlabel="log₁₀ penalty", ylabel="Deviance per event")
    return fig


@figure("Joint Cox model", "discovery", "signature", training=True)
def joint_model(joint_model: pd.DataFrame, signature_features: pd.DataFrame, names: FeatureNames) -> Figure | None:
    """The selected features in one model, with 95% intervals. Any that are in the signature are in colour and
    starred. They were chosen on these patients, so intervals and p-values are optimistic."""
    terms = joint_model[joint_model["model"] == joint_model["model"].iloc[0]]
    features = terms[terms["kind"] == "feature"].sort_values("p_value", kind="stable").head(MAX_FEATURES + 20)
    if features.empty:
        return None
    chosen = features["term"].isin(signature_features["feature"])
    features = features.assign(
        label=np.where(chosen, "* ", "").astype(object) + names(features["term"]),
        colour=np.where(chosen, np.where(features["coefficient"] > 0, RED, BLUE), GREY),
    )
    covariates = terms[terms["kind"] == "covariate"].assign(label=lambda rows: rows["term"].map(shorten), colour=INK)
    rows = pd.concat([features, covariates])
    rows = rows.assign(value=rows["hazard_ratio"], detail=rows["p_value"].map(p_text))
    fig = forest(rows, "Hazard ratio (per SD of a feature)")
    if len(covariates):
        add_caption(fig, "The covariates of that model are in black.")
    if (count := len(terms) - len(covariates)) > len(features):
        add_caption(fig, f"The {len(features)} of its {count} features with the smallest p-values are drawn.")
    return fig


@figure("Weights", "signature", "signature")
def weights(signature_features: pd.DataFrame, names: FeatureNames) -> Figure | None:
    """The coefficients of the score. A feature with a positive one raises the risk."""
    terms = signature_features.dropna(subset="coefficient")
    if terms.empty:
        return None
    terms = heaviest(terms, MAX_FEATURES).sort_values("coefficient", ascending=False, kind="stable")
    fig, axes = canvas(COLUMN, 0.75 + 0.135 * len(terms))
    draw_weights(axes, terms, names)
    add_caption(fig, only_some(len(terms), signature_features))
    return fig


def draw_weights(axes: Axes, terms: pd.DataFrame, names: FeatureNames) -> None:
    bars(axes, names(terms["feature"]), terms["coefficient"], list(np.where(terms["coefficient"] > 0, RED, BLUE)))
    axes.axvline(0, color=INK, lw=0.6)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.set_xlabel("Coefficient")
