"""Writing a manuscript from the published results. It needs no lock, and writes nothing among them."""

from splicesig.errors import InputError
from splicesig.output import Output
from splicesig.report.manuscript import manuscript_files
from splicesig.resources.export.report_content import content_of, current_results, pictures_of
from splicesig.resources.export.supplementary import supplementary_sheets
from splicesig.resources.export.workbook import write_workbook
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.warehouse import Publication
from splicesig.signature.file import to_json

WORKBOOK = "supplementary-tables.xlsx"


def write_manuscript(folders: Folders, output: Output) -> Publication:
    """Write the manuscript's files, and return the publication that they were written from."""
    publication, results, outline = current_results(folders, "a manuscript")
    content = content_of(outline, results, publication.failures)
    if content.primary not in content.signatures:
        raise InputError(f"The first signature, {content.primary}, failed. `splicesig run` says why.")
    files = manuscript_files(content, pictures_of(results))
    files[f"{content.primary}.json"] = to_json(content.signatures[content.primary]).encode()
    with output.writing() as made:
        for name, data in files.items():
            (made / name).parent.mkdir(parents=True, exist_ok=True)
            (made / name).write_bytes(data)
        write_workbook(made / WORKBOOK, supplementary_sheets(content))
    return publication
