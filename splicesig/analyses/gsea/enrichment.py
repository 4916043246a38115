"""Gene set enrichment analysis (Subramanian et al. 2005) between risk groups, by gseapy."""

from collections.abc import Sequence, Set

import gseapy
import numpy as np
import pandas as pd

from splicesig.analyses.gsea.settings import Gsea
from splicesig.biology.exploration import Exploration
from splicesig.biology.gene_sets import Collection, GeneSets, none_in_range
from splicesig.discovery.moments import moments, standardize
from splicesig.matrix import Matrix

MIN_GROUP = 7
"""The least that the method's authors advise for permuting samples."""
MIN_PRESENT = 0.7
CURVES = 3
"""Running scores are kept for this many sets in each direction."""


def compare_risk_groups(
    expression: Matrix,
    high: np.ndarray,
    own_genes: Set[str],
    collections: Sequence[Collection],
    settings: Gsea,
    seed: int,
) -> Exploration:
    """Run GSEA between the risk groups.

    `own_genes` are the signature's. Samples are permuted, not genes, since genes of one set correlate.
    """
    compared = f"{high.sum():,} high-risk and {(~high).sum():,} low-risk samples"
    if min(high.sum(), (~high).sum()) < MIN_GROUP:
        return Exploration(f"There are {compared} with expression; GSEA needs {MIN_GROUP} of each.")
    present, _, sd = moments(expression.values)
    rows = np.flatnonzero((present >= MIN_PRESENT * len(high)) & (sd > 0))
    # gseapy takes the first class that it meets as the positive one.
    order = np.lexsort((expression.samples.to_numpy(dtype=str), ~high))
    expression, high = expression.take(rows[expression.features[rows].argsort()], order), high[order]
    tables, curves = [], []
    for collection in collections:
        if sets := collection.among(frozenset(expression.features), settings):
            table, curve = _enrich(expression, high, sets, settings.permutations, seed)
            own = [len(sets[name] & own_genes) for name in table["gene_set"]]
            tables.append(table.assign(collection=collection.name, signature_genes=own))
            curves.append(curve.assign(collection=collection.name))
    if not tables:
        return Exploration(none_in_range(settings, len(rows)))
    table = pd.concat(tables, ignore_index=True)
    found = table.loc[table["fdr"] < 0.05, "nes"]
    return Exploration(
        f"{len(table):,} gene sets were tested on {len(rows):,} genes, between {compared}. At FDR 0.05, "
        f"{(found > 0).sum():,} are higher in high-risk samples and {(found < 0).sum():,} in low-risk ones.",
        {"gsea": table, "gsea_curves": pd.concat(curves, ignore_index=True)},
    )


def _enrich(
    expression: Matrix, high: np.ndarray, sets: GeneSets, permutations: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    # gseapy changes the case of names, splits them and takes numbers for row labels, so it is given codes.
    codes = pd.Series([f"G{at}" for at in range(len(expression.features))], expression.features)
    names = {f"S{at}": name for at, name in enumerate(sets)}
    result = gseapy.gsea(
        pd.DataFrame(standardize(expression.values), codes.to_numpy()),
        {code: codes[sorted(sets[name])].tolist() for code, name in names.items()},
        np.where(high, "high", "low").tolist(),
        method="t_test",
        permutation_type="phenotype",
        permutation_num=permutations,
        min_size=1,
        max_size=len(codes),
        threads=1,
        seed=seed,
        no_plot=True,
    )
    genes = dict(zip(codes, codes.index, strict=True))
    found = result.res2d.set_index("Term").sort_index().sort_values("NES", ascending=False, kind="stable")
    table = {
        "gene_set": found.index.map(names),
        "set_size": [len(sets[names[code]]) for code in found.index],
        "es": found["ES"],
        "nes": found["NES"],
        "p_value": found["NOM p-val"].clip(lower=1 / permutations),
        "fdr": found["FDR q-val"].clip(lower=1 / permutations),
        "leading_edge": [", ".join(genes[code] for code in lead.split(";") if code) for lead in found["Lead_genes"]],
    }
    ranked, details = result.ranking.index.map(genes).to_numpy(), result.results
    extremes = [*found.index[found["ES"] >= 0][:CURVES], *found.index[found["ES"] < 0][-CURVES:]]
    curves = [_curve(details[code], ranked).assign(gene_set=names[code]) for code in extremes]
    return pd.DataFrame(table), pd.concat(curves)


def _curve(detail: dict, ranked: np.ndarray) -> pd.DataFrame:
    """Return the corners of a set's running score, which falls in a straight line between the set's genes."""
    hits = np.array(detail["hits"])
    corners = np.unique(np.concatenate([[0, len(ranked) - 1], hits, hits[hits > 0] - 1]))
    return pd.DataFrame(
        {
            "rank": corners + 1,
            "gene": np.where(np.isin(corners, hits), ranked[corners], None),
            "running_score": np.array(detail["RES"])[corners],
        }
    )
