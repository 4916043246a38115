"""Survival-related splicing factors, linked to the survival-related events that they correlate with."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from splicesig.analyses.factor_network.settings import FactorNetwork
from splicesig.biology.correlation import spearman_table
from splicesig.biology.exploration import Exploration
from splicesig.biology.graphml import to_graphml
from splicesig.discovery.covariates import fit_encoding
from splicesig.discovery.moments import moments, standardize
from splicesig.matrix import Matrix
from splicesig.outcome import Survival
from splicesig.stats.cox.screen import screen_features
from splicesig.stats.forest.minimal_depth import forest_depths
from splicesig.stats.forest.survival_forest import quantile_levels
from splicesig.stats.statistic import Z

MIN_EVENTS = 5
LEAF_SIZE = 5


def link_factors(
    factors: Matrix,
    psi: Matrix,
    genes: pd.Series,
    outcome: Survival,
    covariates: pd.DataFrame,
    settings: FactorNetwork,
    seed: int = 0,
) -> Exploration:
    """Return the network of survival-related splicing factors and events.

    `factors` is the factors' expression, and `genes` gives each event's gene. Patients are in one order throughout.
    """
    patients = f"{len(outcome):,} patients with both PSI and expression"
    if outcome.events < MIN_EVENTS:
        return Exploration(f"Only {outcome.events} of the {patients} had an event; the network needs {MIN_EVENTS}.")
    design = fit_encoding(covariates, outcome).apply(covariates)
    psi = _varying(psi, settings.min_present, settings.min_sd, settings.min_mean)
    tested = _screen(_varying(factors, settings.min_present), outcome, design).assign(kind="factor")
    events = _screen(psi, outcome, design).assign(kind="event")
    sources, targets = tested[tested["p_value"] < settings.factor_p], events[events["p_value"] < settings.event_p]
    forest = ""
    if settings.forest_trees and len(targets):
        targets = targets[targets["node"].isin(_shallow(psi, outcome, settings.forest_trees, seed))]
        forest = " and by minimal depth in a survival forest"
    links = _correlate(factors.select(sources["node"]), psi.select(targets["node"]))
    links = links[(links["p_value"] < settings.link_p) & (links["correlation"].abs() > settings.correlation)]
    nodes = pd.concat(
        [
            tested.assign(gene=tested["node"], links=_count(tested["node"], links["factor"])),
            targets.assign(gene=targets["node"].map(genes), links=_count(targets["node"], links["feature"])),
        ],
        ignore_index=True,
    )
    linked = nodes[nodes["links"] > 0]
    return Exploration(
        f"In {patients}, {len(sources):,} of {len(tested):,} factors are related to survival at p < "
        f"{settings.factor_p:g}, and {len(targets):,} of {len(events):,} events at p < {settings.event_p:g}{forest}. "
        f"{len(links):,} links, at p < {settings.link_p:g} and |r| > {settings.correlation:g}, join "
        f"{links['factor'].nunique():,} factors to {links['feature'].nunique():,} events.",
        {"factor_links": links.reset_index(drop=True), "factor_nodes": nodes},
        to_graphml(linked, links, directed=True) if len(links) else None,
    )


def _varying(matrix: Matrix, min_present: float, min_sd: float = 0, min_mean: float = -np.inf) -> Matrix:
    present, mean, sd = moments(matrix.values)
    return matrix.take((present / len(matrix.samples) >= min_present) & (sd >= min_sd) & (sd > 0) & (mean > min_mean))


def _shallow(psi: Matrix, outcome: Survival, trees: int, seed: int) -> pd.Index:
    """Return the events that split a random survival forest's trees nearer the root than by chance."""
    psi = psi.take(psi.features.argsort())
    levels = quantile_levels(standardize(psi.values))
    depths = forest_depths(levels, outcome, trees, LEAF_SIZE, np.random.default_rng(seed))
    return psi.features[depths.depth < depths.threshold]


def _screen(matrix: Matrix, outcome: Survival, design: np.ndarray) -> pd.DataFrame:
    screen = screen_features(matrix.values, outcome, design)
    table = pd.DataFrame(
        {"node": matrix.features, "hazard_ratio": np.exp(screen.coefficient), "p_value": screen.p_value}
    ).dropna()
    margin = np.exp(Z * screen.std_error[table.index])
    table = table.assign(low=table["hazard_ratio"] / margin, high=table["hazard_ratio"] * margin)
    return table.assign(fdr=false_discovery_control(table["p_value"])).sort_values("node")


def _correlate(factors: Matrix, events: Matrix) -> pd.DataFrame:
    r, p, n = spearman_table(factors.values, events.values)
    pairs = pd.MultiIndex.from_product([factors.features, events.features], names=["factor", "feature"])
    return pairs.to_frame(index=False).assign(correlation=r.ravel(), p_value=p.ravel(), patients=n.ravel())


def _count(nodes: pd.Series, ends: pd.Series) -> np.ndarray:
    return ends.value_counts().reindex(nodes, fill_value=0).to_numpy()
