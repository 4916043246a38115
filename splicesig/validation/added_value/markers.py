"""Known prognostic markers, and finding their genes among those that a cohort measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from splicesig.io.names import gene_keys


@dataclass(frozen=True, eq=False)
class Marker:
    """A known marker in one cohort."""

    values: pd.Series
    """The marker's values by sample. Numbers are linear, and text is a factor."""
    per_sd: bool = False
    absent: str = "no patient here has a value for this marker"
    """The reason to give where it has no values."""


def find_genes(wanted: Sequence[str], genes: pd.Series) -> tuple[dict[str, str], dict[str, str]]:
    """Return the feature of each wanted gene, and why each of the rest has none. `genes` has each feature's symbol."""
    found, absent = {}, {}
    folded = genes.index.str.casefold(), genes.fillna("").str.casefold()
    for gene in wanted:
        named = [genes.index == gene, *(names == gene.casefold() for names in folded)]
        if not np.any(named):
            named = [pd.Index(gene_keys(names)) == gene_keys([gene])[0] for names in (genes.index, genes.fillna(""))]
        features = next((genes.index[rows] for rows in named if rows.any()), pd.Index([]))
        if len(features) == 1:
            found[gene] = features[0]
        elif len(features):
            absent[gene] = f"{gene} could be any of {', '.join(sorted(features))}; name one of them"
        else:
            near = get_close_matches(gene.upper(), genes.dropna().tolist(), n=1, cutoff=0.75)
            absent[gene] = f"{gene} is not measured here" + (f" (the nearest name is {near[0]})" if near else "")
    return found, absent
