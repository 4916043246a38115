"""Reading probe maps and platform annotations: the gene that each probe measures."""

from pathlib import Path

import pandas as pd

from splicesig.errors import InputError
from splicesig.genes.hgnc import are_genes
from splicesig.io.formats.numbers import is_missing
from splicesig.io.formats.tables.name_pairs import read_pairs
from splicesig.io.formats.words import phrase

_PROBE_COLUMNS = ("probe", "ID", "probe_id", "PROBEID", "Probe Set ID", "ID_REF", "gene_id", "Gene stable ID")
_GENE_COLUMNS = (
    *("gene", "Gene symbol", "gene_symbol", "symbol", "hgnc_symbol"),
    *("gene_name", "Gene name", "ILMN_Gene", "gene_assignment"),
)
_SYMBOL = r"(?![A-Z]{2}_\d|ENS[A-Z]*\d{6}|Hs\.\d|[A-Z]{1,2}\d{5,}$)[A-Za-z][\w.@-]{1,19}"
"""A gene's symbol, as against a number, a title or an accession."""


def _genes(cells: pd.Series) -> pd.Series:
    """Return each gene that a cell names, in a row of its own."""
    # Affymetrix's gene_assignment is `accession // symbol // title // ...`.
    genes = cells.str.split("///").explode().str.replace(r"^.*? // (.*?)( //.*)?$", r"\1", regex=True)
    genes = genes.str.split("[,;|]").explode().str.strip()
    return genes[~is_missing(genes) | (genes == "UNK")]  # A gene, though elsewhere short for unknown.


def _column_of_symbols(table: pd.DataFrame) -> str | None:
    """Find the column of gene symbols by its values, since platforms call Entrez numbers GENE and titles GENE_NAME."""
    shares = {}
    for name in table.columns.drop_duplicates(keep=False)[1:]:
        said = phrase(name)
        if any(word in said for word in ("gene", "symbol", "hugo", "hgnc", "orf")) and "type" not in said:
            genes = _genes(table[name].iloc[:: len(table) // 2000 + 1])
            if len(genes) and genes.str.fullmatch(_SYMBOL).mean() > 0.7 and genes.nunique() > len(genes) / 20:
                shares[name] = (not any(word in said for word in ("alias", "synonym", "prev", "old")), "symbol" in said)
    proven = (name for name in table.columns.drop_duplicates(keep=False)[1:] if are_genes(table[name][:5000]))
    return max(shares, key=shares.__getitem__) if shares else next(proven, None)


def _proven_column(table: pd.DataFrame) -> str:
    if (name := _column_of_symbols(table)) is None:
        raise InputError(f"{table.attrs['place']}: no column holds genes' symbols.")
    return name


def read_probe_map(path: Path, by_position: bool = True) -> pd.Series:
    """Return the gene of each probe that has exactly one, from a two-column table or a platform annotation.

    Unless `by_position`, the table must show which of its columns holds the genes.
    """
    find = _column_of_symbols if by_position else _proven_column
    pairs = read_pairs(path, _PROBE_COLUMNS, _GENE_COLUMNS, find_second=find)
    if not (by_position or pairs.attrs["is_headed"] or are_genes(pairs["second"])):
        raise InputError(f"{path}: no column holds genes' symbols.")
    genes = _genes(pairs.set_index("first")["second"]).reset_index().drop_duplicates()
    return genes.drop_duplicates("first", keep=False).set_index("first")["second"]
