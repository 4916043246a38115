"""Splicing switches: two events of one gene that move in opposite directions from normal tissue to tumour."""

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from splicesig.analyses.switches.settings import Switches
from splicesig.biology.correlation import centred_ranks, spearman
from splicesig.biology.exploration import Exploration
from splicesig.discovery.imputation import impute_knn
from splicesig.discovery.moments import moments
from splicesig.matrix import Matrix
from splicesig.stats.classifiers.boruta import boruta

MIN_SAMPLES = 5
NEIGHBOURS = 5


def find_switches(psi: Matrix, tumour: np.ndarray, genes: pd.Series, settings: Switches, seed: int) -> Exploration:
    """Return the splicing switches between normal tissue and tumours.

    `tumour` is False for normal tissue, and `genes` gives each event's gene.
    """
    compared = f"{tumour.sum():,} tumours and {(~tumour).sum():,} normal samples"
    if min(tumour.sum(), (~tumour).sum()) < MIN_SAMPLES:
        return Exploration(f"There are {compared}, by `tissue`; switches need {MIN_SAMPLES} of each.")
    rows, order = _candidates(psi, tumour, genes, settings), psi.samples.argsort()
    if not len(rows):
        return Exploration("No gene has two events that are measured and vary enough (min_present, min_sd, min_mean).")
    psi, tumour = psi.take(rows, order), tumour[order]
    relevance = boruta(
        impute_knn(psi, NEIGHBOURS).values.T,
        tumour,
        np.random.default_rng(seed),
        trees=settings.trees,
        rounds=settings.rounds,
    )
    events = _compare(psi, tumour).assign(
        gene=genes[psi.features].to_numpy(), importance=relevance.importance, confirmed=relevance.confirmed
    )
    # Boruta also confirms some events that fit these few normal samples by chance.
    related = events[events["confirmed"] & (events["fdr"] < settings.fdr)]
    switches = _opposed_pairs(related, psi.values, settings.correlation)
    return Exploration(
        f"Of {len(events):,} events compared between {compared}, Boruta confirmed {len(related):,} that also differ "
        f"at FDR {settings.fdr:g}. They form {len(switches):,} switches in {switches['gene'].nunique():,} genes, "
        f"with Spearman's r of {settings.correlation:g} or less.",
        {"tumour_events": events, "splicing_switches": switches},
    )


def _candidates(psi: Matrix, tumour: np.ndarray, genes: pd.Series, settings: Switches) -> np.ndarray:
    """Return the rows of the events to test, in order of name.

    Choosing them by their difference would give chance a head start over the shadows.
    """
    present = [(~np.isnan(psi.values))[:, group].mean(axis=1) for group in (tumour, ~tumour)]
    _, mean, sd = moments(psi.values)
    events = pd.DataFrame({"feature": psi.features, "gene": genes.reindex(psi.features).to_numpy(), "sd": sd.round(6)})
    measured = (np.minimum(*present) >= settings.min_present) & (mean > settings.min_mean)
    events = events[measured & (events["sd"] >= max(settings.min_sd, 1e-6))]
    events = _with_partner(events).sort_values(["sd", "feature"], ascending=[False, True])
    return _with_partner(events[: settings.max_events]).sort_values("feature").index.to_numpy()


def _with_partner(events: pd.DataFrame) -> pd.DataFrame:
    return events[events["gene"].notna() & events["gene"].duplicated(keep=False)]


def _compare(psi: Matrix, tumour: np.ndarray) -> pd.DataFrame:
    """Compare each event's PSI between tumours and normal tissue, on measured values only."""
    tumours, normals = (psi.values[:, group].astype(np.float64) for group in (tumour, ~tumour))
    p = mann_whitney(psi.values, tumour)
    return pd.DataFrame(
        {
            "feature": psi.features,
            "mean_normal": np.nanmean(normals, axis=1),
            "mean_tumour": np.nanmean(tumours, axis=1),
            "p_value": p,
            "fdr": false_discovery_control(p),
        }
    )


def mann_whitney(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Return each row's two-sided p-value, by the normal approximation with corrections for ties and continuity."""
    # scipy's test takes one row at a time if any value is missing.
    ranks, present = centred_ranks(values), ~np.isnan(values)
    inside, n = present[:, group].sum(axis=1), present.sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        sd = np.sqrt(inside * (n - inside) / (n * (n - 1)) * (ranks**2).sum(axis=1))
        p = np.minimum(2 * ndtr((0.5 - abs(ranks[:, group].sum(axis=1))) / sd), 1)
    return np.where((inside > 0) & (inside < n), p, np.nan)


def _opposed_pairs(events: pd.DataFrame, values: np.ndarray, correlation: float) -> pd.DataFrame:
    """Return the pairs of one gene's events that change in opposite directions and correlate negatively enough.

    `events` is indexed by the rows of `values`.
    """
    events = events.assign(change=events["mean_tumour"] - events["mean_normal"], row=events.index)
    pairs = events[events["change"] > 0].merge(events[events["change"] < 0], on="gene", suffixes=("_up", "_down"))
    switches = pd.DataFrame(
        {
            "gene": pairs["gene"],
            "rising": pairs["feature_up"],
            "falling": pairs["feature_down"],
            "rising_change": pairs["change_up"],
            "falling_change": pairs["change_down"],
            "correlation": spearman(values[pairs["row_up"]], values[pairs["row_down"]]),
        }
    )
    switches = switches[switches["correlation"] <= correlation + 1e-9]
    return switches.sort_values("rising_change", ascending=False, kind="stable", ignore_index=True)
