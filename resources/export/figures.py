"""Drawing figures from the published results. It needs no lock, and writes nothing among them."""

from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter

from splicesig.errors import InputError
from splicesig.output import Output
from splicesig.report.drawing import Place, Sketch, draw_all, sketches
from splicesig.report.registry import Scope, registered
from splicesig.resources.export.report_content import current_results, figure_source
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.warehouse import Publication
from splicesig.resources.storage.store import Stored

_PLACES = TypeAdapter(dict[Scope, list[Place]])


def write_figures(
    folders: Folders, output: Output, formats: Sequence[str], signatures: Sequence[str]
) -> tuple[int, Publication]:
    """Write every figure in these formats, and return their number and the publication that they were drawn from.

    If `signatures` names any, the figures of the others are left out.
    """
    publication, results, outline = current_results(folders, "figures")
    if unknown := [name for name in signatures if name not in outline.signatures]:
        raise InputError(f"There is no signature {unknown[0]}. The results have: {', '.join(outline.signatures)}.")
    wanted = {"", *(signatures or outline.signatures)}
    figures = draw_all(_sketches(results, publication, wanted), formats)
    with output.writing() as made:
        for drawn, files in figures:
            for extension, content in files.items():
                path = made / f"{drawn.path.removeprefix('figures/')}.{extension}"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    return len(figures), publication


def _sketches(results: Sequence[Stored], publication: Publication, signatures: set[str]) -> Iterator[Sketch]:
    """Yield all figures of the places that the drawing assets recorded, each from the parents that its asset had."""
    by_fingerprint = {stored.about["fingerprint"]: stored for stored in results}
    for stored in results:
        if "places" not in stored.record:
            continue
        parents = [by_fingerprint[fingerprint] for fingerprint in stored.about["upstream"]]
        source = figure_source(parents, publication.failures)
        for scope, places in _PLACES.validate_python(stored.record["places"]).items():
            yield from sketches(registered(scope), [each for each in places if each.signature in signatures], source)
