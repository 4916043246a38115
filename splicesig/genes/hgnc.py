"""The approved symbol behind a gene's name. HGNC's table is in the public domain (CC0).

A name is looked up as an approved symbol or id, then as a previous symbol, and then as an alias. The first of these
that knows it decides, and a name that it gives to several genes has no symbol.
"""

import gzip
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pandas as pd
import polars as pl

TABLE = Path(__file__).with_name("hgnc.tsv.gz")
COLUMNS = ("symbol", "prev_symbol", "alias_symbol", "entrez_id", "ensembl_gene_id")
MOSTLY = 0.8
"""Numbers are taken for Entrez ids where this share of them are."""

_MONTHS = {"FEB": 2, "MAR": 3, "APR": 4, "SEP": 9, "OCT": 10, "NOV": 11, "DEC": 12}
_READS_AS_DATE = rf"^({'|'.join(_MONTHS)})(?:C|CH|T)?\.?(\d\d?)$"
"""A spreadsheet turns these into dates, as it does SEPT9 and MARCH1."""
_SPELT_MONTH = "(Feb|M[aä]r|Mrz|Apr|Sep|O[ck]t|Nov|De[cz]|Dic|Set)"
DATE = re.compile(
    rf"\d\d?[-. ]+{_SPELT_MONTH}|{_SPELT_MONTH}[-. ]+\d\d|"
    r"\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.]\d{2,4}"
)
"""What a spreadsheet makes of such names."""


def plain_gene(name: pl.Expr) -> pl.Expr:
    """A name without Ensembl's version, what follows a bar (TP53|7157), case, and what R changes (HLA.F)."""
    first = name.str.split("|").list.first()
    unversioned = first.str.replace(r"^(ENS[A-Z]*[0-9]+|[NX][MR]_[0-9]+)\.[0-9]+(?:_[0-9]+)?(_PAR_Y|;|$)", "${1}${2}")
    return unversioned.str.to_uppercase().str.replace(r"^X(\d)", "${1}").str.replace_all(r"[\W_]", ".")


def table_date() -> str:
    """When HGNC last changed the table that is in use."""
    with gzip.open(TABLE, "rt", encoding="utf-8") as lines:
        return lines.readline().split()[-1]


@cache
def _names() -> pl.DataFrame:
    """Each plain `name` with its `symbol`, which is null if it is ambiguous, and the `rank` of the name's kind."""
    table = pl.read_csv(gzip.decompress(TABLE.read_bytes()), separator="\t", comment_prefix="#", infer_schema=False)
    ranks = {"symbol": 0, "entrez_id": 0, "ensembl_gene_id": 0, "prev_symbol": 1, "alias_symbol": 2}
    listed = pl.concat(
        table.select("symbol", name=pl.col(column).str.split("|"), rank=pl.lit(rank)).explode("name").drop_nulls()
        for column, rank in ranks.items()
    ).with_columns(plain_gene(pl.col("name")))
    # An alias that is a bare number would pass for an Entrez id.
    listed = listed.filter((pl.col("rank") == 0) | pl.col("name").str.contains(r"\D"))
    best = pl.concat([listed, _as_dates(listed)]).filter(pl.col("rank") == pl.col("rank").min().over("name"))
    symbol = pl.when(pl.col("symbol").n_unique() == 1).then(pl.col("symbol").first())
    return best.group_by("name").agg(symbol.alias("symbol"), pl.col("rank").first())


def _as_dates(listed: pl.DataFrame) -> pl.DataFrame:
    """The rows whose names a spreadsheet turns into dates, under those dates as `_day_and_month` writes them."""
    found = listed.filter(pl.col("name").str.contains(_READS_AS_DATE))
    return found.with_columns(pl.col("name").str.replace(_READS_AS_DATE, "${2}.${1}"), pl.col("rank").clip(1))


def _day_and_month(name: pl.Expr) -> pl.Expr:
    """Plain names, with any date written as 2.SEP."""
    name = name.str.replace(r"^0?(\d\d?)\.+([A-Z]{3})$", "${1}.${2}").str.replace(r"^([A-Z]{3})\.0(\d)$", "${2}.${1}")
    iso = name.str.extract_groups(r"^\d{4}\.0?(\d\d?)\.0?(\d\d?)(?:\.00\.00\.00)?$")
    month = iso.struct[0].replace_strict({str(number): word for word, number in _MONTHS.items()}, default=None)
    return pl.coalesce(iso.struct[1] + "." + month, name)


def _looked_up(names: Iterable[str | None]) -> pl.DataFrame:
    listed = names.tolist() if isinstance(names, pd.Index | pd.Series) else list(names)
    frame = pl.DataFrame({"given": pl.Series(listed, dtype=pl.String)})
    frame = frame.with_columns(name=plain_gene(pl.col("given"))).with_columns(name=_day_and_month(pl.col("name")))
    return frame.join(_names(), on="name", how="left", maintain_order="left")


def approved_symbols(names: Iterable[str | None]) -> list[str | None]:
    """Each name's approved symbol; None if it is unknown or ambiguous. Only a whole list tells Entrez ids."""
    found = _looked_up(names)
    is_number = found["name"].str.contains(r"^\d+$").fill_null(False)
    if is_number.any() and not _are_entrez_ids(found.filter(is_number)):
        found = found.with_columns(symbol=pl.when(~is_number).then("symbol"))
    return found["symbol"].to_list()


def other_names(names: Iterable[str]) -> list[list[str]]:
    """Every plain name of each name's gene. Entrez ids are left out, since only a whole list tells them."""
    symbols = approved_symbols(names)
    known = _names().filter(pl.col("symbol").is_in(list(filter(None, symbols))), pl.col("name").str.contains(r"\D"))
    by_symbol = dict(known.group_by("symbol").agg("name").iter_rows())
    return [by_symbol.get(symbol, []) for symbol in symbols]


def _are_entrez_ids(numbers: pl.DataFrame) -> bool:
    """Probes and rows are numbered too. Few of their numbers are ids, or else they fill a range."""
    values = numbers["name"].cast(pl.Float64).to_numpy()
    fill_a_range = len(values) > 2 and 2 * len(values) > values.max() - values.min()
    return numbers["symbol"].count() >= MOSTLY * len(numbers) and not fill_a_range


def is_gene(names: Iterable[str | None], previous: bool = True) -> list[bool]:
    """Where a name proves that it is a gene's: an approved or `previous` symbol, or an Ensembl id.

    Aliases prove nothing, since they include ER, PSA and AGE. Nor do numbers.
    """
    found = _looked_up(names)
    return ((found["rank"] <= int(previous)) & found["name"].str.contains(r"\D")).fill_null(False).to_list()


def are_genes(names: Iterable[str]) -> bool:
    """Whether most of the different names are genes'."""
    distinct = list(dict.fromkeys(filter(None, names)))
    sample = distinct[:: len(distinct) // 2000 + 1]
    is_ensembl = (bool(re.match(r"ENS[A-Z]*G\d{6}", name)) for name in sample)
    return 2 * sum(map(max, is_gene(sample), is_ensembl)) > len(sample)
