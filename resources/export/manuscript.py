"""Writing a manuscript from the published results. It needs no lock, and writes nothing among them."""

from splicesig.errors import InputError
from splicesig.output import Output
from splicesig.report.content import Outline
from splicesig.report.manuscript import manuscript_files
from splicesig.resources.export.report_content import content_of, pictures_of
from splicesig.resources.export.supplementary import supplementary_sheets
from splicesig.resources.export.workbook import write_workbook
from splicesig.resources.folder import Folders
from splicesig.resources.planning.receipt import Receipt
from splicesig.resources.planning.versions import versions
from splicesig.resources.publishing.banner import why_outdated
from splicesig.resources.publishing.warehouse import Publication, Warehouse
from splicesig.signature.file import to_json

WORKBOOK = "supplementary-tables.xlsx"


def write_manuscript(folders: Folders, output: Output) -> Publication:
    """Write the manuscript's files, and return the publication that they were written from."""
    warehouse = Warehouse(folders)
    if (publication := warehouse.latest()) and not publication.current:
        reason = why_outdated(bool(publication.failures))
        raise InputError(f"These results are out of date: {reason}. `splicesig run` must succeed before a manuscript.")
    results = warehouse.results(publication) if publication else []
    outline = next((each.record.get("outline") for each in results if each.about["asset"] == "report"), None)
    # The Methods are written from stored settings, whose keys other code may not share.
    receipt = Receipt.load(folders)
    is_foreign = receipt is not None and receipt.versions.get("code") != versions()["code"]
    is_whole = publication is not None and all(name in warehouse.store for name in publication.fingerprints)
    if not publication or not outline or is_foreign or not is_whole:
        raise InputError(
            f"{folders.results} lacks results that a manuscript needs: they are partial, damaged or from an earlier "
            "release. `splicesig run` computes them."
        )
    content = content_of(Outline(**outline), results, publication.failures)
    if content.primary not in content.signatures:
        raise InputError(f"The first signature, {content.primary}, failed. `splicesig run` says why.")
    files = manuscript_files(content, pictures_of(results), pictures_of(results, "png"))
    files[f"{content.primary}.json"] = to_json(content.signatures[content.primary]).encode()
    with output.writing() as made:
        for name, data in files.items():
            (made / name).parent.mkdir(parents=True, exist_ok=True)
            (made / name).write_bytes(data)
        write_workbook(made / WORKBOOK, supplementary_sheets(content))
    return publication
