"""Known interactions between two signatures' genes: direct, or through one intermediary gene."""

from collections.abc import Mapping, Set

import networkx as nx
import pandas as pd

from splicesig.biology.exploration import Exploration
from splicesig.biology.graphml import to_graphml


def connect(signatures: Mapping[str, Set[str]], interactions: pd.DataFrame, min_score: float = 0.0) -> Exploration:
    """Return the network of known interactions between the signatures' genes.

    `interactions` has the columns `first`, `second` and maybe `score`. One signature is connected with itself.
    """
    for name, genes in signatures.items():
        if not genes:
            return Exploration(f"The signature '{name}' has no genes to connect.")
    weak = interactions.reindex(columns=["score"])["score"] < min_score
    left_out = f" {weak.sum():,} of {len(weak):,} known interactions score under {min_score:g}, and were not used."
    network = nx.from_pandas_edgelist(interactions[~weak], "first", "second")
    sides = list(signatures.values())
    first, second, members = sides[0], sides[-1], sides[0] | sides[-1]
    neighbours = {gene: set(network[gene]) if gene in network else set() for gene in members}
    direct = {tuple(sorted((gene, other))) for gene in first for other in neighbours[gene] & second}
    bridges = {}
    for gene in set().union(*neighbours.values()) - members:
        ends = members & set(network[gene])
        # A gene of both signatures is not joined to itself by each of its neighbours.
        if len(ends) > 1 and ends & first and ends & second:
            bridges[gene] = ends
    links = pd.DataFrame(
        [(*pair, "direct") for pair in sorted(direct)]
        + [(end, gene, "intermediary") for gene in sorted(bridges) for end in sorted(bridges[gene])],
        columns=["gene", "partner", "kind"],
    )
    degree = pd.concat([links["gene"], links["partner"]]).value_counts()
    nodes = pd.DataFrame(
        {
            "gene": gene,
            "role": _role(gene in first, gene in second, len(sides)),
            "signatures": ", ".join(name for name, genes in signatures.items() if gene in genes) or None,
            "links": int(degree.get(gene, 0)),
            "known_partners": len(network[gene]) if gene in network else 0,
        }
        for gene in sorted({*members, *bridges})
    )
    sizes = " and ".join(f"the {len(genes):,} of '{name}'" for name, genes in signatures.items())
    return Exploration(
        f"Of {len(members):,} genes ({sizes}), {sum(gene in network for gene in members):,} are in the network. "
        f"They are joined by {len(direct):,} direct links, and through {len(bridges):,} intermediary genes."
        + (left_out if weak.any() else ""),
        {"interaction_links": links, "interaction_genes": nodes},
        to_graphml(nodes, links, directed=False) if len(links) else None,
    )


def _role(in_first: bool, in_second: bool, signatures: int) -> str:
    if in_first:
        return "both" if in_second and signatures > 1 else "first"
    return "second" if in_second else "intermediary"
