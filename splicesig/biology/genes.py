"""The genes behind features, and whether a knowledge file speaks of the same genes."""

from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path

import pandas as pd

from splicesig.errors import InputError, some
from splicesig.io.names import match_events, match_genes, spelt_as
from splicesig.io.psi.read import describe_features
from splicesig.matrix import Matrix
from splicesig.settings import Assay
from splicesig.signature.file import Signature
from splicesig.signature.transforms import GenePairs

MIN_SHARED = 0.01
"""Mouse and human symbols, or symbols and Ensembl ids, have less than this in common."""


def parent_genes(features: Iterable[str], described: pd.DataFrame, assay: Assay) -> pd.Series:
    """Return each feature's gene, from rows of the table `features`. An event whose gene is unknown is left out."""
    wanted = list(features)
    names = pd.Series(wanted, wanted, dtype=object)
    known = described[described["assay"] == assay].dropna(subset="gene").sort_values("gene").drop_duplicates("feature")
    genes = names.map(known.set_index("feature")["gene"]).astype(object)
    # A regulator, or a feature of an imported signature, need not be among the measured ones.
    own = names if assay == "expression" else describe_features(wanted)["gene"].to_numpy()
    genes = genes.where(genes.notna(), own)
    genes = genes[genes.notna() & (genes != "")]
    if len(names) and genes.empty:
        raise InputError(
            f"Events named like {some(names, 2)} do not tell their gene. "
            "Give them SpliceSeq's or SUPPA's names with `feature_map`."
        )
    return genes


def by_gene(expression: Matrix, described: pd.DataFrame) -> Matrix:
    """Return the expression with its rows under their genes' names, in order.

    Of several ids with one name, the first stands for it.
    """
    genes = parent_genes(expression.features, described, "expression")
    first = genes.sort_index().drop_duplicates().sort_values()
    return Matrix(expression.select(first.index).values, pd.Index(first.to_numpy(), dtype=object), expression.samples)


def expression_of_events(
    events: Sequence[str], of_psi: Iterable[pd.DataFrame], of_expression: pd.DataFrame
) -> list[str | None]:
    """Return the expression feature of each event's gene, from rows of `features`.

    `of_psi` has a table for each cohort that may know an event's gene, in order of trust. The gene in the event's name
    comes first, as an id tells apart the genes that share a symbol.
    """
    found: list[str | None] = [None] * len(events)
    in_order, tried = of_expression.sort_values("feature"), set()
    named = {column: in_order.dropna(subset=column).drop_duplicates(column) for column in ("feature", "gene")}
    for genes in _spellings(events, of_psi):
        # Cohorts mostly agree on the genes, and the same names would find nothing new.
        if (spelling := tuple(genes.fillna(""))) in tried:
            continue
        tried.add(spelling)
        wanted = genes.dropna().unique()
        for column, theirs in named.items():
            rows = match_genes(wanted, theirs[column])
            features = dict(zip(wanted[rows >= 0], theirs["feature"].to_numpy()[rows[rows >= 0]], strict=True))
            found = [known or features.get(gene) for known, gene in zip(found, genes, strict=True)]
            if all(found):
                return found
    return found


def _spellings(events: Sequence[str], of_psi: Iterable[pd.DataFrame]) -> Iterator[pd.Series]:
    """Yield the events' genes, by each source in order of trust."""
    for table in of_psi:
        there = table.reset_index(drop=True).reindex(match_events(events, table["feature"]))
        yield describe_features(there["feature"].fillna(""))["gene"]
        yield there["gene"]
    yield describe_features(events)["gene"]


def signature_genes(signature: Signature, described: pd.DataFrame) -> frozenset[str]:
    """Return a signature's genes: the parents of its events, its own genes, both of each pair, or its regulators."""
    features = signature.inputs if isinstance(signature.transform, GenePairs) else signature.features
    return frozenset(parent_genes(features, described, signature.assay))


def in_our_names(path: Path, genes: Iterable[str], ours: Set[str]) -> dict[str, str]:
    """Return the study's name for each gene of a knowledge file.

    Raises an InputError if they have hardly any in common.
    """
    names = spelt_as(sorted(genes), sorted(ours))
    theirs = set(names.values())
    if len(shared := theirs & ours) < max(1, MIN_SHARED * min(len(theirs), len(ours))):
        raise InputError(
            f"{path}: only {len(shared)} of its {len(theirs):,} genes are among the study's {len(ours):,}. Both must "
            "name genes of one species in the same way; `annotation` turns gene ids into symbols, and `probes` "
            f"turns probes into genes.\n  file: {some(sorted(theirs - ours), 3)}\n"
            f"  study: {some(sorted(ours - theirs), 3)}"
        )
    return names
