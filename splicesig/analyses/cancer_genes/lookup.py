"""Which genes of the signatures, and which intermediaries between them, are on the user's list of cancer genes."""

from collections.abc import Mapping, Set

import pandas as pd

from splicesig.biology.exploration import Exploration
from splicesig.phrases import counted


def mark_genes(signatures: Mapping[str, Set[str]], intermediaries: Set[str], listed: Set[str]) -> Exploration:
    """Look up each gene in the list.

    There is no test: being listed says that a gene is known, not that a signature is right.
    """
    lists: list[tuple[str | None, Set[str]]] = [*signatures.items(), (None, intermediaries)]
    rows = [(name, gene, gene in listed) for name, genes in lists for gene in sorted(genes)]
    if not rows:
        return Exploration("No signature has a gene to look up.")
    counts = "; ".join(
        f"{len(genes & listed):,} of the {len(genes):,} " + (f"of '{name}'" if name else "intermediaries")
        for name, genes in lists
        if genes
    )
    return Exploration(
        f"On the list of {counted(len(listed), 'gene')}: {counts}.",
        {"cancer_genes": pd.DataFrame(rows, columns=["signature", "gene", "listed"])},
    )
