"""Looking at accessions for a starter study. Of GEO and recount3, only the tables of samples are fetched for that."""

from collections.abc import Callable, Sequence
from pathlib import Path

from splicesig.downloads.accession import WHOLE_FILE, Accession
from splicesig.downloads.fetch import Watcher, fetch
from splicesig.downloads.paths import Download, folder_of
from splicesig.downloads.record import Record
from splicesig.downloads.services.geo import GeoAccession
from splicesig.downloads.services.recount3 import Recount3Project
from splicesig.io.clinical.read import read_clinical_sheets
from splicesig.io.kinds import Found, look_at
from splicesig.io.recount3.metadata import SAMPLE_COLUMNS
from splicesig.starter.pairing import candidate_tables, clinical_table


def look_at_accession(accession: Accession, part: str, folder: Path, say: Callable[[str], object]) -> list[Found]:
    """Tell what an accession holds, as `look_at` does for a file."""

    def fetched(use: str) -> Path:
        download = Download(accession, (use,), folder_of(accession, folder.resolve()))
        fetch(download, Watcher(say))
        return download.folder / str(Record.load(download.folder).uses[use].input)

    if isinstance(accession, Recount3Project):
        metadata = fetched("samples")
        samples = _names_in(metadata, SAMPLE_COLUMNS)
        measured = [Found(metadata.with_name(kind), kind, (samples,)) for kind in ("junctions", "expression")]
        return [*measured, Found(metadata, "metadata")]
    if isinstance(accession, GeoAccession):
        if accession.is_platform:
            return [Found(fetched("probes"), "probes")]
        matrix = fetched("samples")
        return [Found(matrix, "expression", (_names_in(matrix, ["geo_accession"]),))]
    return look_at(fetched(WHOLE_FILE) / part)


def _names_in(table: Path, columns: Sequence[str]) -> tuple[str, ...]:
    """Return the distinct names in the first of these columns that a table has."""
    rows = read_clinical_sheets(table)[0]
    return next((tuple(filter(None, rows[name].unique())) for name in columns if name in rows), ())


def settle_roles(found: Sequence[Found]) -> list[Found]:
    """Return what was found, with each of recount3's projects given one clinical table.

    A GEO series of the project's samples only describes them, and is no second cohort. The project's own metadata
    says little of outcomes, so it serves only where no other table does.
    """
    if not any(each.kind == "metadata" for each in found):
        return list(found)
    projects = [each for each in found if each.kind == "junctions"]
    sequenced = {sample for each in projects for sample in each.names[0]}

    def describes_a_project(each: Found) -> bool:
        is_series = "series_matrix" in each.path.name
        return is_series and not sequenced.isdisjoint(_names_in(each.path, ["experiment_acc"]))

    settled = [Found(each.path, "table") if describes_a_project(each) else each for each in found]
    tables = list(candidate_tables(settled, lambda message: None))
    undescribed = [each.names[0] for each in projects if clinical_table(each, tables) is None]

    def is_needed(each: Found) -> bool:
        own = set(_names_in(each.path, SAMPLE_COLUMNS)) if each.kind == "metadata" else set()
        return not all(map(own.isdisjoint, undescribed))

    return [Found(each.path, "table") if is_needed(each) else each for each in settled]
