"""Rows of the table `features`: the gene and biotype of what was measured.

`transcripts` are those of the study's annotation, or None without one.
"""

from collections.abc import Mapping

import pandas as pd

from splicesig.genes.hgnc import approved_symbols
from splicesig.io.formats.matrices.layout import SPLICESEQ_EXONS
from splicesig.io.names import match_transcripts
from splicesig.io.psi.read import describe_features
from splicesig.matrix import Tables


def event_tables(
    events: pd.Index,
    transcripts: pd.DataFrame | None,
    symbols: Mapping[str, str],
    described: pd.DataFrame | None = None,
) -> Tables:
    """`symbols` names the gene ids that the annotation does not know. `described` is what their file says of events."""
    features = describe_features(events)
    if described is not None:
        stated = described.filter(["gene", *SPLICESEQ_EXONS]).reindex(events).reset_index(drop=True)
        features = features.combine_first(stated)
    known = _annotated(features["gene"], transcripts)
    unannotated = _ids_as_symbols(features["gene"].map(lambda name: symbols.get(name, name)))
    features["gene"] = known["gene"].where(known["gene"].notna(), unannotated)
    counts = features.groupby("event_type").agg(events=("feature", "size"), genes=("gene", "nunique"))
    return {"features": features.assign(assay="psi", biotype=known["biotype"]), "event_counts": counts.reset_index()}


def gene_tables(genes: pd.Index, transcripts: pd.DataFrame | None) -> Tables:
    names = pd.Series(genes, dtype=object)
    known = _annotated(names, transcripts)
    symbols = known["gene"].where(known["gene"].notna(), _ids_as_symbols(names))
    return {"features": known.assign(assay="expression", feature=names, gene=symbols)}


def _ids_as_symbols(genes: pd.Series) -> pd.Series:
    """Ensembl and Entrez ids become HGNC's symbols. Any other name stays as it is written."""
    ids = genes[genes.astype(object).str.fullmatch(r"ENSG\d+(\..*)?|\d+", na=False)].unique()
    if not len(ids):
        return genes
    symbols = genes.map(dict(zip(ids, approved_symbols(ids), strict=True)))
    return symbols.where(symbols.notna(), genes)


def _annotated(names: pd.Series, transcripts: pd.DataFrame | None) -> pd.DataFrame:
    """The annotation's `gene` and `biotype` for each gene id or symbol, where it knows them."""
    if transcripts is None:
        return pd.DataFrame({"gene": None, "biotype": None}, names.index, dtype=object)
    genes = transcripts.drop_duplicates("gene_id")
    # A symbol that several genes share counts as protein-coding if one of them is.
    genes = genes.sort_values("biotype", key=lambda biotype: biotype != "protein_coding", kind="stable")
    by_key = pd.concat([genes.set_index(genes[key]) for key in ("gene_id", "gene")])
    by_key = by_key[~by_key.index.duplicated()]
    distinct = names.dropna().unique()
    rows = match_transcripts(distinct, by_key.index)  # Gene ids carry versions as transcript ids do.
    known = by_key.iloc[rows[rows >= 0]].set_axis(distinct[rows >= 0])
    return known.reindex(names).set_axis(names.index)[["gene", "biotype"]]
