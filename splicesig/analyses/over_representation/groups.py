"""Enriched gene sets grouped by the genes that they share, after ClueGO (Bindea et al. 2009)."""

from collections.abc import Sequence, Set

import numpy as np
import pandas as pd

from splicesig.biology.exploration import Exploration
from splicesig.biology.graphml import to_graphml
from splicesig.phrases import counted

_SET = ["collection", "gene_set"]


def kappa_scores(sets: Sequence[Set[str]], genes: int) -> np.ndarray:
    """Return Cohen's kappa between every two sets, as agreement on which of a list's `genes` they hold.

    scikit-learn's takes one pair at a time, which is too slow for hundreds of sets.
    """
    members = sorted(frozenset().union(*sets))
    holds = np.array([[gene in each for gene in members] for each in sets], dtype=float)
    both, size = holds @ holds.T, holds.sum(axis=1)
    by_chance = np.outer(size, genes - size)
    by_chance = by_chance + by_chance.T
    # Two sets that hold the whole list could not disagree, and count as the same.
    return np.divide(2 * (genes * both - np.outer(size, size)), by_chance, np.ones_like(both), where=by_chance > 0)


def _alike(one: set[int], other: set[int]) -> bool:
    """Tell whether one group holds the other, or they share half of the larger.

    Half of the smaller group is not enough: a large one then swallows its neighbours, one after another.
    """
    return one <= other or other <= one or 2 * len(one & other) >= max(len(one), len(other))


def merge_groups(linked: np.ndarray) -> list[list[int]]:
    """Return groups of gene sets: each set starts one with those linked to it, and groups merge while two are alike."""
    groups: list[set[int]] = []
    for row in linked:
        group = set(np.flatnonzero(row).tolist())
        while other := next((g for g in groups if _alike(g, group)), None):
            groups.remove(other)
            group |= other
        groups.append(group)
    return sorted(map(sorted, groups))


def group_sets(tested: pd.DataFrame, hits: pd.Series, kappa: float, fdr: float) -> Exploration:
    """Group the enriched sets by the genes that they share.

    `tested` has rows of `over_representation`, and `hits` the list's genes in each, under the same index.
    """
    enriched = tested[(tested["fdr"] < fdr) & (tested["overlap"] > 0)].sort_values(["p_value", *_SET])
    if enriched.empty:
        return Exploration(f"No set has an FDR below {fdr:g}, so none was grouped.")
    groups, links = [], []
    for name, rows in enriched.groupby("gene_list"):
        scores = kappa_scores(list(hits[rows.index]), rows["list_size"].iloc[0])
        linked = scores >= kappa - 1e-12
        for number, group in enumerate(merge_groups(linked), 1):
            members = rows.iloc[group][["gene_list", *_SET]]
            groups.append(members.assign(set_group=number, leads=np.arange(len(group)) == 0))
        first, second = np.nonzero(np.triu(linked, 1))
        ends = [rows.iloc[at][_SET].reset_index(drop=True) for at in (first, second)]
        links.append(ends[0].join(ends[1].add_prefix("other_")).assign(gene_list=name, kappa=scores[first, second]))
    grouped, pairs = pd.concat(groups, ignore_index=True), pd.concat(links, ignore_index=True)
    counts = " and ".join(
        f"the {name}'s {counted(len(rows.drop_duplicates(_SET)), 'set')} in {counted(rows['set_group'].max(), 'group')}"
        for name, rows in grouped.groupby("gene_list")
    )
    return Exploration(
        f"At FDR {fdr:g}, a kappa of {kappa:g} puts {counts}.",
        {"gene_set_groups": grouped, "gene_set_links": pairs},
        _network(enriched, grouped, pairs),
    )


def _network(enriched: pd.DataFrame, grouped: pd.DataFrame, pairs: pd.DataFrame) -> bytes:
    def ids(rows: pd.DataFrame, prefix: str = "") -> pd.Series:
        return rows[f"{prefix}gene_set"] + " (" + rows[f"{prefix}collection"] + ", " + rows["gene_list"] + ")"

    numbers = grouped["set_group"].astype(str).groupby(ids(grouped)).agg(", ".join)
    nodes = enriched.assign(groups=ids(enriched).map(numbers))
    nodes.insert(0, "id", ids(enriched))
    edges = pd.DataFrame({"first": ids(pairs), "second": ids(pairs, "other_"), "kappa": pairs["kappa"]})
    return to_graphml(nodes, edges, directed=False)
