"""Tables of published coefficients, as papers print them and R saves them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some
from splicesig.genes.hgnc import are_genes
from splicesig.io.formats.numbers import is_missing, is_number, to_numbers
from splicesig.io.formats.tables.gene_columns import with_ids_for_gaps
from splicesig.io.formats.tables.read import read_table, require_columns
from splicesig.io.formats.tables.several_lists import WHOLE, chosen_rows
from splicesig.io.formats.words import phrase

_USUAL = ("feature", "gene", "id", "first", "second", "coefficient", "coef", "beta", "weight", "s0", "s1")
_COEFFICIENT = re.compile(r"coef|\b(betas?|β|weights?|estimate|s [01]|(log|ln) ?(hr|hazard ratio))\b|^b$")
_OF_A_COEFFICIENT = re.compile(
    r"\b(se|sd|std(?! (\w+ )?(coef|beta))|error|exp|lower|upper|low|high|ci|p|pval\w*|z|abs|correlation)\b"
)
_NAME = re.compile(r"feature|symbol|gene|event|\bid\b|name|variable|term|probe|marker|rna|^x?$")
_PAIR = re.compile(r"(?:\w+ )?(?:(first|1|a)|(second|2|b))(?: gene)?")


def _one(columns: list[str], what: str, name: str, table: pd.DataFrame) -> str:
    if len(columns) == 1:
        return columns[0]
    found = (
        f"{some(map(repr, columns))} could each hold" if columns else f"none of {some(table.columns, 10)} is named for"
    )
    raise InputError(f"{table.attrs['place']}: {found} the {what}. Head that column `{name}`.")


def coefficient_columns(table: pd.DataFrame) -> list[str]:
    """Those whose names say that they hold coefficients."""
    if "coefficient" in table:
        return ["coefficient"]
    said = {name: phrase(name) for name in table.columns}
    named = [name for name, words in said.items() if _COEFFICIENT.search(words) and not _OF_A_COEFFICIENT.search(words)]
    # EndoPredict's table has a `b` beside its `weight`.
    return [name for name in named if said[name] != "b"] or named


def require_minus_signs(coefficients: np.ndarray, path: Path) -> np.ndarray:
    """The coefficients, unless their minus signs have become the digit 2, as in text copied from some PDF files."""
    known = coefficients[~np.isnan(coefficients)]
    odd = known[known >= 10]
    if 1 < len(odd) < len(known) and known.min() >= 0 and (odd >= 20).all() and (odd < 30).all():
        raise InputError(
            f"{path}: no coefficient is negative, and {len(odd)} are like {odd[0]:g}, far from the others. Their minus "
            f"signs seem to have become the digit 2, as in text copied from a PDF: write {20 - odd[0]:.4g} and so on."
        )
    return coefficients


def _name_columns(table: pd.DataFrame, coefficient: str) -> list[str]:
    """One, or two for gene pairs."""
    if "first" in table or "second" in table:
        return ["first", "second"]
    if "feature" in table:
        return ["feature"]
    others = [name for name in table.columns.drop_duplicates(keep=False) if name != coefficient]
    texts = [name for name in others if not (is_number(table[name]) | is_missing(table[name])).all()]
    sides = {bool(parts[2]): name for name in texts if (parts := _PAIR.fullmatch(phrase(name)))}
    if len(sides) == 2:
        return [sides[False], sides[True]]
    # A title or a direction has spaces or repeats, and a name has neither.
    names = [name for name in texts if table[name].is_unique and not table[name].str.contains(" ").any()] or texts
    for wanted in (re.compile("symbol"), _NAME):
        if len(names) > 1 and (named := [name for name in names if wanted.search(phrase(name))]):
            names = named
    varied = (name for name in texts if 2 * table[name].nunique() > len(table))
    if len(names) > 1 and len(proven := [name for name in varied if are_genes(table[name])]) == 1:
        names = proven
    if len(names) > 1 and all(table[name].equals(table[names[0]]) for name in names):
        names = names[:1]
    return [_one(names or others, "features' names", "feature", table)]


def read_coefficient_table(path: Path, chosen: str | None = None) -> pd.DataFrame:
    """`feature`, or `first` and `second` for gene pairs, and `coefficient`; indexed by line number."""
    table = read_table(path, optional=_USUAL)
    columns = coefficient_columns(table)
    if chosen in columns:  # Signatures side by side.
        table = table.drop(columns=[name for name in columns if name != chosen])
        table, columns, chosen = table[~is_missing(table[chosen])], [chosen], WHOLE
    coefficient = _one(columns, "coefficients (log hazard ratios)", "coefficient", table)
    names = _name_columns(table, coefficient)
    require_columns(table, [*names, coefficient])
    is_negative = table[coefficient].str.match("[-\N{MINUS SIGN}]")
    # A column that only repeats the signs in words, such as "protective", parts no signatures.
    worded_signs = [
        name
        for name, cells in table.items()
        if cells.nunique() == len({*zip(cells, is_negative, strict=True)}) == is_negative.nunique()
    ]
    table = chosen_rows(table, table[names].sum(axis=1), [*names, coefficient, *worded_signs], chosen, path)
    # R quotes a name such as HLA-F in backticks, and glmnet prints a full stop for 0.
    found = table[names].map(lambda name: name.strip("`"))
    if len(names) == 1:
        found[names[0]] = with_ids_for_gaps(found[names[0]], table.drop(columns=coefficient))
    found = found.set_axis(["first", "second"] if len(names) == 2 else ["feature"], axis=1)
    numbers = to_numbers(table[coefficient].mask(table[coefficient] == ".", "0"), path)
    found["coefficient"] = require_minus_signs(numbers, path)
    return found[found.iloc[:, 0].str.casefold().str.strip("()") != "intercept"]
