"""Reading prior knowledge: gene sets, regulators and their targets, interactions and gene lists."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError
from splicesig.io.formats.delimited import split_line
from splicesig.io.formats.header import NumberedRow, find_header, fold, is_remark
from splicesig.io.formats.numbers import is_missing, is_number, to_numbers
from splicesig.io.formats.tables.name_pairs import is_heading, read_pairs
from splicesig.io.formats.tables.read import as_table
from splicesig.io.formats.tables.sheets import Sheet, read_sheets
from splicesig.io.formats.text import open_text

_MODES = {
    "activation": "1",
    "stimulation": "1",
    "+": "1",
    "repression": "-1",
    "inhibition": "-1",
    "-": "-1",
    "unknown": "1",
}
_GENE_COLUMNS = (
    *("gene", "genes", "symbol", "gene symbol", "gene_symbol", "gene_name", "hgnc_symbol"),
    *("hugo symbol", "hugo_symbol", "hugo.symbol", "gene.symbol"),
)


def read_gene_sets(path: Path) -> dict[str, frozenset[str]]:
    """Read the gene sets of a GMT file, which has on each line a name, a description and the genes."""
    sets: dict[str, frozenset[str]] = {}
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            if not line.strip() or line.startswith("#"):
                continue
            cells = split_line(line, "\t")
            if len(cells) < 2 or not cells[0]:
                raise InputError(
                    f"{path}, line {number}: a GMT line is a name, a description and genes, separated by tabs."
                )
            # Enrichr writes a weight after each gene.
            genes = frozenset(re.sub(r",[-\d.]+$", "", cell) for cell in cells[2:] if cell)
            if sets.setdefault(cells[0], genes) != genes:
                raise InputError(f"{path}, line {number}: a second, different set is named '{cells[0]}'.")
    if not any(sets.values()):
        raise InputError(f"{path}: holds no gene sets. A GMT line is a name, a description and genes.")
    return {name: genes for name, genes in sorted(sets.items()) if genes}


def read_network(path: Path) -> pd.DataFrame:
    """Read a regulatory network as one row for each edge: `source`, `target` and `weight` (1 where none is given)."""
    pairs = read_pairs(
        path,
        ("source_genesymbol", "source", "regulator", "tf", "from"),
        ("target_genesymbol", "target", "to"),
        ("weight", "mor", "sign", "mode"),
    )
    weights = np.ones(len(pairs))
    if "third" in pairs:
        text = pairs["third"].map(lambda cell: _MODES.get(cell.casefold(), cell)).rename("weight")
        weights = np.nan_to_num(to_numbers(text, path), nan=1.0)
    edges = pd.DataFrame({"source": pairs["first"], "target": pairs["second"], "weight": weights})
    # TRRUST lists an edge once for each direction that was ever reported.
    return edges.drop_duplicates().groupby(["source", "target"], as_index=False)["weight"].mean()


def _column_of_confidence(table: pd.DataFrame) -> str | None:
    """Find the column of scores. STRING has a score for each kind of evidence, and the combined one last."""
    named = [name for name in table.columns if re.search("score|confidence|weight", name, re.IGNORECASE)]
    return next((name for name in named if "combined" in name.casefold()), named[-1] if named else None)


def read_interactions(path: Path) -> pd.DataFrame:
    """Read interactions as undirected edges, each once with `first` before `second`, and none from a gene to itself.

    `score` is the table's confidence from 0 to 1, or NaN where it gives none.
    """
    pairs = read_pairs(
        path,
        ("gene_a", "gene1", "node1", "protein1", "Official Symbol Interactor A", "source", "from"),
        ("gene_b", "gene2", "node2", "protein2", "Official Symbol Interactor B", "target", "to"),
        ("combined_score", "score"),
        find_third=_column_of_confidence,
    )
    return _undirected(pairs.assign(score=_confidence(pairs["third"], path) if "third" in pairs else np.nan))


def renamed_edges(edges: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """Return the edges of `read_interactions` under other names for their genes."""
    return _undirected(edges.assign(first=edges["first"].map(names), second=edges["second"].map(names)))


def _undirected(pairs: pd.DataFrame) -> pd.DataFrame:
    pairs = pairs[pairs["first"] != pairs["second"]]
    edges = pd.DataFrame(np.sort(pairs[["first", "second"]].to_numpy(), axis=1), columns=["first", "second"])
    return edges.assign(score=pairs["score"].to_numpy()).groupby(["first", "second"], as_index=False)["score"].max()


def _confidence(cells: pd.Series, path: Path) -> np.ndarray:
    """Return confidences from 0 to 1, scaling down STRING's, which run up to 1,000.

    A column that is mostly empty, as in BioGRID, says nothing.
    """
    cells = cells.str.replace(r"^[\w -]+:", "", regex=True).rename("score")  # As in `intact-miscore:0.56`.
    given = is_number(cells)
    if given.mean() < 0.5:
        return np.full(len(cells), np.nan)
    scores = to_numbers(cells.where(given, ""), path)
    low, high = np.nanmin(scores), np.nanmax(scores)
    if 100 < high <= 1000 and low >= 0 and not np.nansum(scores % 1):
        return scores / 1000
    if low < 0 or high > 1:
        raise InputError(
            f"{path}: its scores run from {low:g} to {high:g}, so `min_score` cannot be applied. "
            "Give scores from 0 to 1 or STRING's up to 1,000, or remove the column."
        )
    return scores


def read_gene_list(path: Path) -> list[str]:
    """Return a file's genes, sorted and distinct, from lines of their own, from one line, or from a table's column."""
    rows = [row for row in max(read_sheets(path), key=lambda sheet: len(sheet.rows)).rows if not is_remark(row[1])]
    if not (genes := set(filter(None, _listed_genes(rows, path) if rows else ()))):
        raise InputError(f"{path}: lists no genes.")
    return sorted(genes)


def _listed_genes(rows: list[NumberedRow], path: Path) -> list[str]:
    # R calls a lone vector x, and leaves the column of its row names unnamed.
    at = 0 if rows[0][1] == ["x"] else find_header(rows, _GENE_COLUMNS)
    first = rows[at][1]
    named = [fold(cell).lstrip("#") in _GENE_COLUMNS for cell in first]
    if (
        any(named)
        or any(is_heading(cell) and not cell[-1].isdigit() for cell in first)
        or first == ["x"]
        or not first[0]
    ):
        table = as_table(Sheet(str(path), rows[at:]), near=filter(None, first))
        numbered = table.shape[1] > 1 and not table.columns[0] and table.iloc[:, 0].str.isdigit().all()
        by_default = 1 if numbered else 0
        column = next((at for at, name in enumerate(table.columns) if fold(name) in _GENE_COLUMNS), by_default)
        return list(table.iloc[:, column])
    if len(rows) == 1:
        return first
    others = pd.Series([cell for _, cells in rows[at:] for cell in cells[1:]], dtype=object)
    if not (is_number(others) | is_missing(others)).all():
        raise InputError(f"{path}: has several names to a line. Write one gene a line, or head their column 'gene'.")
    return [cells[0] for _, cells in rows[at:]]
