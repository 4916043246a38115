"""Reading published lists of genes, with or without the direction of each: one file, a GMT file or a folder."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some, suggest
from splicesig.io.annotation.knowledge import read_gene_list, read_gene_sets
from splicesig.io.formats.header import find_header, is_remark
from splicesig.io.formats.numbers import is_missing, is_number, to_numbers
from splicesig.io.formats.tables.gene_columns import other_gene_columns, with_ids_for_gaps
from splicesig.io.formats.tables.name_pairs import is_heading
from splicesig.io.formats.tables.read import as_table
from splicesig.io.formats.tables.several_lists import WHOLE, chosen_rows, dividing_column, lists_in
from splicesig.io.formats.tables.sheets import Sheet, read_sheets
from splicesig.io.formats.words import phrase
from splicesig.signature.coefficients import coefficient_columns, require_minus_signs
from splicesig.study.signature import is_gmt

MAX_LISTS, MAX_GENES = 500, 5000
_USUAL = ("gene", "genes", "symbol", "gene symbol", "gene_symbol", "gene_name", "hgnc_symbol", "direction")
_WORSE = r"\+|[+]?1(\.0)?|up(.?regulated)?|pos(itive)?|poor|bad|worse|risky?|high.risk|unfavou?rable|adverse|harmful"
_BETTER = r"[-\N{MINUS SIGN}](1(\.0)?)?|down(.?regulated)?|dn|neg(ative)?|good|better|protective|low.risk|favou?rable"
_OUTCOME = r"( (prognosis|outcome|survival|genes?))?"
_DIRECTION = re.compile(r"\b(direction|sign|regulation|effect|risk|prognosis)\b")
_RATIO = re.compile(r"\b(hr|hazard ratio|odds ratio|exp coef|fold ?change|fc)\b")
_LOGGED = re.compile(r"\b(log|ln)\b")
_SIGNED = re.compile(r"^([zt]( score| statistic| value)?|r|rho|cor(r|relation)?( coefficient)?)$")
_OF_AN_ESTIMATE = re.compile(r"\b(se|lower|upper|low|high|l|h|u|p|pval\w*|abs)\b")
_HALF = re.compile(r"(?P<name>.+?)[_. -](?:(?P<up>UP)|DN|DOWN)", re.IGNORECASE)
_SUFFIXES = re.compile(r"(\.(txt|tsv|csv|grp|xlsx?|ods|gz|bz2|xz|zip))+$", re.IGNORECASE)


@dataclass(frozen=True)
class GeneList:
    signs: Mapping[str, int]
    """Each gene's sign, in order: 1 where more of it means worse or no direction is given, -1 where better."""
    has_directions: bool = False
    """Whether the source says which way each gene bears on outcome."""
    doubt: str | None = None
    """Why its genes must not all count as harmful."""

    def protective(self) -> "GeneList":
        """Return the list turned round, for one whose high score means a better outcome."""
        return GeneList({gene: -sign for gene, sign in self.signs.items()}, True, self.doubt)


def read_list(path: Path, chosen: str | None = None) -> GeneList:
    """Read the gene list in a file or, of one that holds several, the set that is `chosen`."""
    if not is_gmt(path):
        found = _read_table(path)
        if isinstance(found, GeneList) and chosen not in (None, WHOLE):
            raise InputError(f"{path}: holds one list, so remove `set`.")
        return _checked(found if isinstance(found, GeneList) else _chosen_list(found, chosen, path), path)
    lists = _from_gmt(path)
    if chosen is None and len(lists) > 1:
        raise InputError(f"{path}: holds {len(lists)} lists, such as {some(lists, 3)}. Name one under `set`.")
    if (chosen := chosen or next(iter(lists))) not in lists:
        raise InputError(f"{path}: has no set '{chosen}'. {suggest(chosen, lists)}")
    return _checked(lists[chosen], path)


def list_files(path: Path) -> list[Path]:
    """Return a GMT file, or the files of a folder apart from hidden ones and its README."""
    if not path.is_dir():
        return [path]
    files = (each for each in sorted(path.iterdir()) if each.is_file())
    return [each for each in files if not re.match(r"[.~]|readme|licen[cs]e|thumbs\.db", each.name, re.IGNORECASE)]


def read_collection(path: Path) -> dict[str, GeneList | str]:
    """Return each list of a GMT file or a folder by its name or, for one that cannot be used, the reason."""
    found: dict[str, GeneList | str] = {}
    for file in list_files(path):
        for name, genes in _each_list(file, alone=file == path):
            found[f"{name} ({file.name})" if name in found else name] = genes
        if len(found) > MAX_LISTS:
            raise InputError(f"{path}: holds over {MAX_LISTS} lists, which is the limit.")
    if all(isinstance(each, str) for each in found.values()):
        raise InputError(next(map(str, found.values()), f"{path}: holds no gene list."))
    return found


def _each_list(file: Path, alone: bool) -> Iterator[tuple[str, GeneList | str]]:
    stem = _SUFFIXES.sub("", file.name)
    try:
        lists = _from_gmt(file) if is_gmt(file) else _lists_of(file, stem)
    except InputError as error:
        if alone:
            raise
        yield stem, str(error).replace(str(file), file.name)
        return
    for name, genes in lists.items():
        yield name, genes if len(genes.signs) <= MAX_GENES else f"It has over {MAX_GENES:,} genes, which is the limit."


def _checked(genes: GeneList, path: Path) -> GeneList:
    if len(genes.signs) > MAX_GENES:
        raise InputError(f"{path}: lists {len(genes.signs):,} genes, over the limit of {MAX_GENES:,}.")
    return genes


def _from_gmt(path: Path) -> dict[str, GeneList]:
    """Read a GMT file's lists, joining NAME_UP and NAME_DN into one.

    Those tell how genes moved in an experiment, which may be good or bad.
    """
    sets = read_gene_sets(path)
    halves = [half for name in sets if (half := _HALF.fullmatch(name))]
    ups, downs = ({h["name"]: h[0] for h in halves if bool(h["up"]) == up} for up in (True, False))
    lists = {}
    for name in ups.keys() & downs.keys() - sets.keys():
        up, down = sets.pop(ups[name]), sets.pop(downs[name])
        lists[name] = GeneList(_signs([*up, *down], [1] * len(up) + [-1] * len(down), path))
    lists |= {name: GeneList(dict.fromkeys(sorted(genes), 1)) for name, genes in sets.items()}
    return dict(sorted(lists.items()))


def _signs(genes: Iterable[str], directions: Iterable[float], path: Path) -> dict[str, int]:
    """Return each gene's sign.

    A gene that is listed for several probes takes the direction of most, and is left out if they cancel.
    """
    names = pd.Series(list(genes), dtype=object).str.split("///").str[0].str.strip(" `")
    votes = (
        pd.Series(np.sign(list(directions)))[~is_missing(names)]
        .groupby(names.groupby(names.str.upper()).transform("min"))
        .sum()
    )
    if not votes.any():
        raise InputError(f"{path}: lists no gene with a direction.")
    return {str(gene): int(np.sign(vote)) for gene, vote in votes[votes != 0].items()}


def _lists_of(path: Path, stem: str) -> dict[str, GeneList]:
    """Return the lists in one file of a folder. A file is one list, unless it is proven to hold several."""
    if isinstance(table := _read_table(path), GeneList):
        return {stem: table}
    genes = _gene_column(table)
    if beside := other_gene_columns(table.drop(columns=_worded_directions(table)), genes):
        return {f"{stem}: {name}": _from_table(table[[name]], name, path) for name in (genes, *beside)}
    column, is_proven = dividing_column(table, table[genes], [genes, *_worded_directions(table)])
    if column is None or not is_proven:
        return {stem: _from_table(table, genes, path)}
    return {f"{stem}: {name}": _from_table(rows, genes, path) for name, rows in lists_in(table, column).items()}


def _chosen_list(table: pd.DataFrame, chosen: str | None, path: Path) -> GeneList:
    genes, estimates = _gene_column(table), coefficient_columns(table)
    if beside := other_gene_columns(table.drop(columns=_worded_directions(table)), genes):
        if chosen in (genes, *beside):
            return _from_table(table[[chosen]], str(chosen), path)
        raise InputError(
            f"{path}: its columns {some(map(repr, [genes, *beside]))} list different genes. Name one, as in "
            f'`set: "{genes}"`, or head two that make one signature `up` and `down`.'
        )
    if chosen in estimates:  # Signatures side by side.
        return _from_table(table[[genes, chosen]], genes, path)
    return _from_table(chosen_rows(table, table[genes], [genes, *_worded_directions(table)], chosen, path), genes, path)


def _worded_directions(table: pd.DataFrame) -> list[str]:
    return [name for name in table if np.isfinite(_as_directions(table[name])).all()]


def _from_table(table: pd.DataFrame, genes: str, path: Path) -> GeneList:
    others = table.drop(columns=genes)
    table = table.assign(**{genes: with_ids_for_gaps(table[genes], others)})
    if (directions := _directions(others, table.attrs["is_headed"], path)) is not None:
        return GeneList(_signs(table[genes], directions, path), True)
    doubts = (
        f"{path}: its column '{name}' has numbers of both signs, and it is unclear whether they are the genes' "
        "directions. If so, head it `weight`; if not, remove it. Or set `weights: training`."
        for name, cells in others.items()
        if is_number(cells).all() and cells.str.match("[-\N{MINUS SIGN}]").nunique() == 2
    )
    return GeneList(_signs(table[genes], np.ones(len(table)), path), doubt=next(doubts, None))


def _read_table(path: Path) -> GeneList | pd.DataFrame:
    """Read a plain list, or a table whose columns have yet to be understood."""
    rows = max(read_sheets(path), key=lambda sheet: len(sheet.rows)).rows
    # MSigDB writes a set's name and then its description above the genes.
    if (
        len(rows) > 2
        and rows[1][1][0].startswith((">", "# "))
        and not is_remark(rows[0][1])
        and not any(rows[2][1][1:])
    ):
        return _from_names([cells[0] for _, cells in rows[2:]], path)
    rows = [row for row in rows if not is_remark(row[1])]
    at = find_header(rows, _USUAL) if rows else 0
    if len(rows) < 2 or max(sum(map(bool, cells)) for _, cells in rows[at:]) < 2:
        return _from_names(read_gene_list(path), path)
    headings = pd.Series(rows[at][1], dtype=object).map(phrase).str.replace(r"\bgenes?\b", "", regex=True).str.strip()
    sides = np.fmax(_as_directions(pd.Series(rows[at][1], dtype=object)), _as_directions(headings))
    if len(sides) == 2 and sides.sum() == 0:  # A column of genes for each direction.
        listed = [pair for _, cells in rows[at + 1 :] for pair in zip(cells, sides, strict=False)]
        return GeneList(_signs([gene for gene, _ in listed], [sign for _, sign in listed], path), True)
    is_headed = not rows[at][1][0] or any(is_heading(cell) and not cell[-1].isdigit() for cell in rows[at][1])
    is_headed = is_headed or _has_word_above_numbers([cells for _, cells in rows[at:]])
    header = [] if is_headed else [(0, ["gene", *(f"column {n}" for n in range(2, len(rows[at][1]) + 1))])]
    table = as_table(Sheet(str(path), header + rows[at:]), near=filter(None, (header + rows[at:])[0][1]))
    table = table.loc[:, ~table.columns.duplicated()]
    table.attrs["is_headed"] = is_headed
    return table


def _has_word_above_numbers(rows: list[list[str]]) -> bool:
    columns = (pd.Series(cells, dtype=object) for cells in zip(*rows[:50], strict=False))
    return any(not (is_number(cells) | is_missing(cells))[0] and is_number(cells[1:]).all() for cells in columns)


def _from_names(names: list[str], path: Path) -> GeneList:
    """Make a list from names, each of which may carry its direction, as -ESR1 or MKI67+.

    After a colon, a sign is an event's strand.
    """
    signs = pd.Series(names, dtype=object).str.extract(r"^([-+\N{MINUS SIGN}])?\s*(.+?)\s*((?<!:)[-+\N{MINUS SIGN}])?$")
    given = _as_directions(signs[0].where(signs[0].notna(), signs[2]).astype(str))
    return GeneList(_signs(signs[1], np.where(np.isnan(given), 1, given), path), bool(np.isfinite(given).any()))


def _gene_column(table: pd.DataFrame) -> str:
    """Return the column headed `gene`, or else symbols before other names; of several, the one with most names."""
    texts = [name for name in table if not (is_number(table[name]) | is_missing(table[name])).all()]
    texts = [name for name in texts if np.isnan(_as_directions(table[name])).any()]
    symbols = r"^(?!.*(alternative|alias|previous)).*(symbol|hugo|hgnc|gene names?\b)"
    for wanted in ("^genes?$", symbols, r"\b(genes?|features?|events?)\b", ""):
        if named := [name for name in texts if re.search(wanted, phrase(name))]:
            return max(named if wanted else named[:1], key=lambda name: table[name][~is_missing(table[name])].nunique())
    raise InputError(f"{table.attrs['place']}: no column names genes. Head the column of their symbols `gene`.")


def _as_directions(cells: pd.Series) -> np.ndarray:
    """Return 1 for each cell that means a worse outcome, -1 for a better one, and NaN for any other text."""
    worse, better = (cells.str.fullmatch(f"(?:{words}){_OUTCOME}", case=False) for words in (_WORSE, _BETTER))
    return np.where(worse, 1.0, np.where(better, -1.0, np.nan))


def _estimates(cells: pd.Series, path: Path) -> np.ndarray:
    """Parse a column of estimates, without the interval that papers print in brackets after each."""
    return to_numbers(cells.str.replace(r"(?<=\d)[\s*]*([(\[].*[)\]])?[\s*]*$", "", regex=True), path)


def _directions(table: pd.DataFrame, is_headed: bool, path: Path) -> np.ndarray | None:
    """Return the genes' directions from a column of coefficients, of hazard ratios or of words such as up and down.

    0 or NaN leaves a gene out.
    """
    given = {name: ~is_missing(table[name]) | (table[name] == "-").to_numpy() for name in table}
    named = {name: phrase(name) for name in table if given[name].any()}
    if weights := {name: _estimates(table[name], path) for name in named if name in coefficient_columns(table)}:
        first, *others = weights.values()
        if any(not np.array_equal(np.sign(first), np.sign(other), equal_nan=True) for other in others):
            raise InputError(
                f"{path}: its columns {some(map(repr, weights))} give the genes different directions. "
                f'Name one, as in `set: "{next(iter(weights))}"`.'
            )
        return require_minus_signs(first, path)
    estimates = {name: words for name, words in named.items() if not _OF_AN_ESTIMATE.search(words)}
    for name in (name for name, words in estimates.items() if _RATIO.search(words)):
        values = _estimates(table[name], path)
        # Some write a fold change of a half as -2.
        return values if _LOGGED.search(estimates[name]) or (values < 0).any() else values - 1
    for name in (name for name, words in estimates.items() if _SIGNED.search(words)):
        return _estimates(table[name], path)
    numeric = [name for name in named if is_number(table[name])[given[name]].all()]
    for name in table:
        words, is_named = _as_directions(table[name]), _DIRECTION.search(phrase(name))
        if np.isfinite(words[given[name]]).all() and ((is_named and given[name].any()) or {1, -1} <= set(words)):
            return words
        if name in numeric and (is_named or not is_headed):
            if ((values := to_numbers(table[name], path)) < 0).any():
                return values
            if (values % 1 > 0).any() and (values < 1).any() and (values > 1).any():
                raise InputError(f"{path}: its numbers could be hazard ratios or weights. Head them `HR` or `weight`.")
        if is_named and given[name].any():
            odd = table[name][given[name] & np.isnan(words)]
            raise InputError(
                f"{path}, line {odd.index[0]}: '{odd.iloc[0]}' in the column '{name}' is no direction. "
                "Write up or 1 where more of a gene means worse, and down or -1 where it means better."
            )
    return None
