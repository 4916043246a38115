"""Which table describes a matrix's samples, and which its features, by the names that they share."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from splicesig.errors import InputError
from splicesig.genes.hgnc import are_genes
from splicesig.io.clinical import presets
from splicesig.io.clinical.barcodes import match_ids
from splicesig.io.clinical.read import ClinicalTable, numbered, read_clinical_sheets
from splicesig.io.expression.probes import read_probe_map
from splicesig.io.formats.header import CLINICAL_NAME
from splicesig.io.formats.matrices.layout import MOST_DESCRIPTIVE
from splicesig.io.formats.numbers import is_number
from splicesig.io.formats.source import locate
from splicesig.io.kinds import Found
from splicesig.io.psi.read import naming_scheme

SHARED = 0.2
"""Two files are of the same samples or features where this share of the shorter list of names is in the other."""
_LARGEST_TABLE = 200 << 20
_NAMES_TO_TRY = 1000


@dataclass(frozen=True, eq=False)
class Candidate:
    """A table that may describe a cohort, with one choice of its id column."""

    path: Path
    table: ClinicalTable
    endpoints: int

    @property
    def has_clinical_names(self) -> bool:
        return any(map(CLINICAL_NAME.search, self.table.rows.columns[:1000]))


def candidate_tables(found: Sequence[Found], progress: Callable[[str], object]) -> Iterator[Candidate]:
    """Every sheet, once for each column that could hold ids. A series matrix describes its own samples."""
    for each in found:
        is_both = each.is_clinical_too or "series_matrix" in each.path.name
        try:
            if not is_both and not _is_table(each):
                continue
            if is_both:
                progress(f"Reading the clinical columns of {each.path.name}")
            sheets = read_clinical_sheets(each.path)
        except InputError:
            continue  # It is listed as not used, with the cause.
        for rows in sheets:
            source, names = presets.recognise(rows.columns), rows.columns.drop_duplicates(keep=False)
            ids = [
                name
                for name in (source.ids if source else names[: MOST_DESCRIPTIVE if is_both else 100])
                if name in names
            ]
            tables = [ClinicalTable(rows, name) for name in ids]
            if is_both and (counted := numbered(rows)):
                tables = [*(table for table in tables if not is_number(table.ids).all()), counted]
            endpoints = len(presets.offered_endpoints(rows.columns))
            yield from (Candidate(each.path, table, endpoints) for table in tables)


def _is_table(found: Found) -> bool:
    """A small table may be a part of a large file."""
    if found.kind != "table" and not found.may_be_table:
        return False
    source = locate(found.path)
    return bool(source.part) or source.size < _LARGEST_TABLE


def clinical_table(measured: Found, tables: Sequence[Candidate]) -> tuple[Candidate, tuple[str, ...]] | None:
    """The table that describes a matrix's samples, with the side of the matrix that names them.

    A table about its features shares names with it too, so an outcome and the usual layout count before more matches.
    """
    best, best_score = None, None
    for side, names in enumerate(measured.names):
        if are_genes(names) or naming_scheme(names) != "other":
            continue
        step = len(names) // _NAMES_TO_TRY + 1
        for each in tables:
            is_own = each.path == measured.path
            if is_own and measured.may_be_table and not measured.is_clinical_too:
                continue
            matched = step * len(match_ids(names[::step], each.table.ids))
            if not matched or matched < SHARED * min(len(names), len(each.table.ids)):
                continue
            fits = bool(each.endpoints) and 2 * matched > len(names)
            # Cohorts may number their samples alike, so a matrix's own outcome comes first.
            is_beside = each.path.parent == measured.path.parent
            score = (fits, fits and is_own, each.has_clinical_names, not side, matched, is_beside, each.endpoints)
            if best_score is None or score > best_score:
                best, best_score = (each, names), score
    return best


def probe_map(matrix: Path, features: Collection[str], found: Sequence[Found], clinical: Path | None) -> Path | None:
    """A file that gives the genes of a matrix's features, unless they are genes already. One beside it comes first."""
    if are_genes(features):
        return None
    for each in sorted(found, key=lambda each: each.path.parent != matrix.parent):
        if each.path not in (matrix, clinical) and (each.kind == "probes" or _is_table(each)):
            with suppress(InputError):
                genes = read_probe_map(each.path, by_position=each.kind == "probes")
                if genes.index.isin(features).sum() > SHARED * len(features):
                    return each.path
    return None
