"""Gathering the content of the report, the figures and the manuscript from stored results."""

from collections.abc import Sequence
from functools import cache

import pandas as pd
from pydantic import TypeAdapter

from splicesig.errors import InputError
from splicesig.report.content import Content, Outline
from splicesig.report.disclosure import disclosable
from splicesig.report.drawing import Drawn, Source
from splicesig.resources.folder import Folders
from splicesig.resources.planning.receipt import Receipt
from splicesig.resources.planning.versions import versions
from splicesig.resources.publishing.banner import why_outdated
from splicesig.resources.publishing.warehouse import Publication, Warehouse
from splicesig.resources.storage.rows import Entry, gather
from splicesig.resources.storage.store import Stored
from splicesig.signature.file import read_signature

_FIGURES = TypeAdapter(list[Drawn])


def current_results(folders: Folders, purpose: str) -> tuple[Publication, list[Stored], Outline]:
    """Return the latest publication with its results and outline, if they are current, whole and of this release.

    `purpose` names what is to be made from them, for the InputError that is raised otherwise.
    """
    warehouse = Warehouse(folders)
    if (publication := warehouse.latest()) and not publication.current:
        reason = why_outdated(bool(publication.failures))
        raise InputError(f"These results are out of date: {reason}. `splicesig run` must succeed before {purpose}.")
    results = warehouse.results(publication) if publication else []
    outline = next((each.record.get("outline") for each in _of(results, "report")), None)
    # Other code may not share the keys of the stored settings and records.
    receipt = Receipt.load(folders)
    is_foreign = receipt is not None and receipt.versions.get("code") != versions()["code"]
    is_whole = publication is not None and all(name in warehouse.store for name in publication.fingerprints)
    if not publication or not outline or is_foreign or not is_whole:
        raise InputError(
            f"{folders.results} lacks results for {purpose}: they are partial, damaged or from an earlier "
            "release. `splicesig run` computes them."
        )
    return publication, results, Outline(**outline)


def content_of(outline: Outline, results: Sequence[Stored], failures: Sequence[Entry]) -> Content:
    published = _of(results, "signature_file")
    files = {each.signature: each.file(f"signatures/{each.signature}.json") for each in published}
    return Content(
        outline,
        disclosable(lambda name: gather(name, results, failures).to_pandas()),
        {name: read_signature(files[name]) for name in outline.signatures if name in files},
        [drawn for each in results for drawn in _drawn(each)],
        {(each.about["asset"], each.about["cohort"], each.about["signature"]): each.record for each in results},
    )


def figure_source(results: Sequence[Stored], failures: Sequence[Entry]) -> Source:
    """Return the tables that figures read: the warehouse's as they may be handed over, and `cohort_events`.

    That has the gene and type of each cohort's events, since `features` lists an event once for all cohorts.
    """
    source = disclosable(lambda name: gather(name, results, failures).to_pandas())

    @cache
    def cohort_events() -> pd.DataFrame:
        parts = [
            stored.table("features")[["gene", "event_type"]].assign(cohort=stored.cohort)
            for stored in _of(results, "psi")
        ]
        return pd.concat(parts)

    return lambda name: cohort_events() if name == "cohort_events" else source(name)


def pictures_of(results: Sequence[Stored]) -> dict[str, bytes]:
    """Return each figure's SVG, by its path."""
    return {drawn.path: each.file(f"{drawn.path}.svg").read_bytes() for each in results for drawn in _drawn(each)}


def _of(results: Sequence[Stored], asset: str) -> list[Stored]:
    return [each for each in results if each.about["asset"] == asset]


def _drawn(stored: Stored) -> list[Drawn]:
    return _FIGURES.validate_python(stored.record.get("figures", []))
