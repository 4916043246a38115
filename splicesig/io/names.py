"""Matching a gene, transcript or event under the different spellings that tools and releases give it."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import polars as pl

from splicesig.genes.hgnc import approved_symbols, plain_gene
from splicesig.matrix import Matrix
from splicesig.settings import Assay

EVENT_NAME = (
    r"^(?P<gene_id>.*);(?P<event_type>SE|MX|A5|A3|AF|AL|RI):"
    r"(?P<chromosome>.+?):(?P<coordinates>\d+[-:][-:\d]+):(?P<strand>[-+])$"
)
# Only accessions have versions. In PB.1000.1, MSTRG.7.2 or AT1G01010.1 the number names an isoform.
VERSION = r"^(ENS[A-Z]*[0-9]+|[NX][MR]_[0-9]+)\.[0-9]+(?:_[0-9]+)?(_PAR_Y|;|$)"
CHROMOSOME_PREFIX = r";(SE|MX|A5|A3|AF|AL|RI):(?:chr)?"

_NAME = pl.col("name")
_FIRST_FIELD = _NAME.str.split("|").list.first()
_PLAIN_TRANSCRIPT = _FIRST_FIELD.str.replace(VERSION, "${1}${2}")
_WITHOUT_NUMBER = _FIRST_FIELD.str.replace(r"^([^.]+)\.[0-9]+$", "${1}")
_CANONICAL_EVENT = _NAME.str.replace(VERSION, "${1}${2}").str.replace(CHROMOSOME_PREFIX, ";${1}:")
_PLAIN_GENE = plain_gene(_NAME)
_APPROVED = pl.col("approved")
_LOCUS = _NAME.str.replace(f"^.*{CHROMOSOME_PREFIX}", ";${1}:")
_SPLICE_SITES = (
    _LOCUS.str.replace(r"^(;RI:.+):\d+:(\d+-\d+):\d+(:[-+])$", "${1}:${2}${3}")
    .str.replace(r"^(;A[FL]:.+):\d+:(\d+-\d+):\d+:(\d+-\d+:[-+])$", "${1}:${2}:${3}")
    .str.replace(r"^(;A[FL]:.+:\d+-\d+):\d+:(\d+-\d+):\d+(:[-+])$", "${1}:${2}${3}")
)


def _frame(names: Iterable[str | None]) -> pl.DataFrame:
    listed = names.tolist() if isinstance(names, pd.Index | pd.Series) else list(names)
    return pl.DataFrame({"name": pl.Series(listed, dtype=pl.String)})


class Names:
    """A list of names that keeps its other spellings, for a caller who matches it with many lists."""

    def __init__(self, names: Iterable[str]) -> None:
        self.frame = _frame(names)
        self._keys: dict[int, np.ndarray] = {}

    def key(self, spelling: pl.Expr, among: np.ndarray) -> np.ndarray:
        """Return a 64-bit hash of each name under a mask, in one of this module's spellings.

        Numbers compare far faster.
        """
        if spelling is _APPROVED and "approved" not in self.frame:
            # For the whole list, since only that tells Entrez ids from other numbers.
            self.frame = self.frame.with_columns(approved=pl.Series(gene_keys(self.frame["name"]), dtype=pl.String))
        if id(spelling) not in self._keys:
            if 50 * among.sum() < len(among):  # Too few to be worth respelling all.
                return self.frame.filter(among).select(spelling.hash()).to_series().to_numpy()
            self._keys[id(spelling)] = self.frame.select(spelling.hash()).to_series().to_numpy()
        return np.asarray(self._keys[id(spelling)][among])


Listed = Sequence[str] | Names


def _as_names(names: Listed) -> Names:
    return names if isinstance(names, Names) else Names(names)


def _match(wanted: Listed, given: Listed, keys: list[tuple[pl.Expr, pl.Expr]]) -> np.ndarray:
    """Match names exactly, and then what is left by each pair of keys in turn, where one name meets one."""
    wanted, given = _as_names(wanted), _as_names(given)
    positions, free = np.full(len(wanted.frame), -1), np.ones(len(given.frame), bool)
    for our_key, their_key in [(_NAME, _NAME), *keys]:
        if (positions >= 0).all() or not free.any():
            break
        ours, theirs = _lone(wanted, our_key, positions < 0), _lone(given, their_key, free)
        at = theirs.index.get_indexer(ours.index)
        found = theirs.to_numpy()[at[at >= 0]]
        positions[ours.to_numpy()[at >= 0]], free[found] = found, False
    return positions


def _lone(names: Names, spelling: pl.Expr, among: np.ndarray) -> pd.Series:
    """Return, by key, the positions of the names that share their key with no other."""
    places = pd.Series(np.flatnonzero(among), names.key(spelling, among))
    return places if places.index.is_unique else places[~places.index.duplicated(keep=False)]


def match_transcripts(wanted: Listed, given: Listed) -> np.ndarray:
    """Return where each wanted transcript stands in `given`, or -1. Neither list may repeat a name."""
    keys = [
        (_FIRST_FIELD, _FIRST_FIELD),
        (_PLAIN_TRANSCRIPT, _PLAIN_TRANSCRIPT),
        # Any other number is a version only where the other side has none.
        (_FIRST_FIELD, _WITHOUT_NUMBER),
        (_WITHOUT_NUMBER, _FIRST_FIELD),
    ]
    return _match(wanted, given, keys)


def match_events(wanted: Listed, given: Listed) -> np.ndarray:
    """Return where each wanted event stands in `given`, or -1. Neither list may repeat a name.

    By name; then without the gene's version and the chromosome's `chr`; then without the gene. What is left takes the
    first event by name that has its splice sites, even one that is taken: annotations list RI, AF and AL events again
    for each outer end of their exons, and most tools cannot tell those apart.
    """
    wanted, given = _as_names(wanted), _as_names(given)
    positions = _match(wanted, given, [(_CANONICAL_EVENT, _CANONICAL_EVENT), (_LOCUS, _LOCUS)])
    if (positions < 0).any():
        ours, theirs = (
            wanted.key(_SPLICE_SITES, positions < 0),
            given.key(_SPLICE_SITES, np.ones(len(given.frame), bool)),
        )
        alike = np.flatnonzero(pd.Index(theirs).isin(ours))
        alike = alike[given.frame["name"].gather(alike).arg_sort().to_numpy()]
        keys, first = np.unique(theirs[alike], return_index=True)
        positions[positions < 0] = np.r_[alike[first], -1][pd.Index(keys).get_indexer(ours)]
    return positions


def match_genes(wanted: Listed, given: Listed) -> np.ndarray:
    """Return where each wanted gene or probe stands in `given`, or -1. Neither list may repeat a name.

    By name; then without Ensembl's version, what follows a bar (TP53|7157), case, and what R changes (HLA.F); then by
    the approved symbol, which joins previous symbols, aliases, and Entrez and Ensembl ids.
    """
    return _match(wanted, given, [(key, key) for key in (_PLAIN_TRANSCRIPT, _PLAIN_GENE, _APPROVED)])


def gene_keys(names: Iterable[str | None]) -> list[str]:
    """Return for each name a key that is the same for all spellings of its gene.

    It is what `match_genes` last compares.
    """
    return _gene_keys(tuple(names)).to_list()


@lru_cache(maxsize=32)
def _gene_keys(names: tuple[str | None, ...]) -> pl.Series:
    """Cached, since many steps match the same few cohorts' genes."""
    approved = pl.Series(approved_symbols(names), dtype=pl.String)
    return _frame(names).select(plain_gene(pl.coalesce(approved, _NAME))).to_series()


def spelt_as(genes: Iterable[str], measured: Iterable[str]) -> dict[str, str]:
    """Return each gene under the name that `measured` has for it, or else as it is. Several genes may get one name."""
    listed, theirs = pd.Index(genes, dtype=object).unique(), pd.Index(measured, dtype=object).unique()
    if listed.isin(theirs).all():
        return dict(zip(listed, listed, strict=True))
    by_key = pd.Series(theirs, gene_keys(theirs))
    found = pd.Series(gene_keys(listed), listed).map(by_key[~by_key.index.duplicated(keep=False)])
    return dict(zip(listed, found.mask(found.isna() | listed.isin(theirs), listed.to_series()), strict=True))


def one_spelling(genes: Iterable[str]) -> dict[str, str]:
    """Map each name to the first of these names, in sorted order, that is the same gene's."""
    names, first = sorted(set(genes)), dict[str, str]()
    return {name: first.setdefault(key, name) for name, key in zip(names, gene_keys(names), strict=True)}


MATCH: dict[Assay, Callable[[Listed, Listed], np.ndarray]] = {
    "psi": match_events,
    "expression": match_genes,
}


def respell(matrix: Matrix, wanted: Iterable[str], assay: Assay = "psi") -> Matrix:
    """Return the matrix with the features that `wanted` spells otherwise renamed to its spelling.

    An event that stands for several wanted ones is repeated at the end.
    """
    names = pd.Index(list(wanted), dtype=object).unique()
    rows = MATCH[assay](names, matrix.features)
    names, rows = names[rows >= 0], rows[rows >= 0]
    again = pd.Index(rows).duplicated()
    features = matrix.features.to_numpy(dtype=object, copy=True)
    features[rows[~again]] = names[~again]
    values = np.vstack([matrix.values, matrix.values[rows[again]]]) if again.any() else matrix.values
    return Matrix(values, pd.Index([*features, *names[again]], dtype=object), matrix.samples)
