"""Using a gene table's other columns: to fill in missing symbols, and to find further lists of genes."""

import pandas as pd

from splicesig.genes.hgnc import approved_symbols, are_genes
from splicesig.io.formats.numbers import is_missing


def _symbols(cells: pd.Series) -> pd.Series:
    return pd.Series(approved_symbols(cells), cells.index, object)


def with_ids_for_gaps(genes: pd.Series, table: pd.DataFrame) -> pd.Series:
    """Fill in missing symbols from a column that names the same genes in another way, as Entrez ids do."""
    if not (gaps := is_missing(genes)).any():
        return genes
    for _, cells in table.items():
        symbols = _symbols(cells)
        if (symbols == _symbols(genes))[~gaps].mean() > 0.5:
            genes = genes.mask(is_missing(genes) & symbols.notna(), symbols)
    return genes


def other_gene_columns(table: pd.DataFrame, genes: str) -> list[str]:
    """Return the columns that list other genes than the column `genes`, and not its genes under other names."""
    found, own = [], None
    for name, cells in table.drop(columns=genes).items():
        given = cells[~is_missing(cells)]
        if 2 * given.nunique() > len(given) > 1 and are_genes(given):
            own = _symbols(table[genes]) if own is None else own
            if are_genes(table[genes]) and (_symbols(given) == own[given.index]).mean() < 0.2:
                found.append(str(name))
    return found
