"""Testing whether gene sets are over-represented in a list of genes, against all the genes that were tested."""

from collections.abc import Mapping, Sequence, Set

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

from splicesig.analyses.over_representation.groups import group_sets
from splicesig.analyses.over_representation.settings import OverRepresentation
from splicesig.biology.exploration import Exploration
from splicesig.biology.gene_sets import Collection, GeneSets, none_in_range


def screened_genes(genes: pd.Series, p_values: pd.Series, threshold: float) -> frozenset[str]:
    """Return the genes whose features' p-values, combined by Simes's rule, are below the threshold.

    Taking each gene's best event instead would favour genes with many events, and the sets that hold them.
    """
    by_gene = (p := p_values.reindex(genes.index).dropna()).groupby(genes)
    simes = (p * by_gene.transform("size") / by_gene.rank(method="first")).groupby(genes).min()
    return frozenset(simes.index[simes < threshold])


def over_represent(
    lists: Mapping[str, Set[str]], tested: Set[str], collections: Sequence[Collection], settings: OverRepresentation
) -> Exploration:
    lists = {name: genes & tested for name, genes in lists.items() if genes & tested}
    if not lists:
        return Exploration("Neither the signature nor the screen gives any gene.")
    parts = [
        _fisher(genes, len(tested), sets).assign(gene_list=name, collection=collection.name)
        for collection in collections
        if (sets := collection.among(tested, settings))
        for name, genes in lists.items()
    ]
    if not parts:
        return Exploration(none_in_range(settings, len(tested)))
    table = pd.concat(parts, ignore_index=True)
    hits = table.pop("hits")
    found = table[table["fdr"] < 0.05]["gene_list"].value_counts()
    counts = " and ".join(f"{found.get(name, 0):,} in the {name}'s {len(genes):,}" for name, genes in lists.items())
    groups = group_sets(table, hits, settings.kappa, settings.group_fdr) if settings.kappa else Exploration("")
    return Exploration(
        f"{len(table) // len(lists):,} gene sets were compared with the {len(tested):,} genes tested. "
        f"Over-represented at FDR 0.05: {counts} genes. {groups.summary}".strip(),
        {"over_representation": table} | groups.tables,
        groups.graphml,
    )


def _fisher(genes: Set[str], tested: int, sets: GeneSets) -> pd.DataFrame:
    """Return Fisher's one-sided test of each set.

    Sets without any of the genes were tested too, so they count towards the FDR.
    """
    hits = [sorted(members & genes) for members in sets.values()]
    overlap, size = np.array([len(found) for found in hits]), np.array([len(members) for members in sets.values()])
    p = hypergeom.sf(overlap - 1, tested, size, len(genes)).clip(0, 1)
    table = {
        "gene_set": list(sets),
        "overlap": overlap,
        "set_size": size,
        "list_size": len(genes),
        "tested": tested,
        "fold_enrichment": overlap * tested / (size * len(genes)),
        "p_value": p,
        "fdr": false_discovery_control(p),
        "genes": [", ".join(found) for found in hits],
        "hits": list(map(frozenset, hits)),
    }
    return pd.DataFrame(table).sort_values("p_value", kind="stable")
