"""A manuscript: the report's own blocks in a journal's order, with its figures as files."""

from collections.abc import Mapping
from dataclasses import replace

from splicesig.report.blocks import Gallery, Section, Table, Text, within
from splicesig.report.content import Content
from splicesig.report.document import Document
from splicesig.report.drawing import Place, draw_figures
from splicesig.report.methods.sections import references
from splicesig.report.rendering.html import render_pages
from splicesig.report.rendering.numbering import REPORT, SUPPLEMENT
from splicesig.report.rendering.word import Word
from splicesig.report.sections.checklists import checklist

MANUSCRIPT, CHECKLISTS = "manuscript.docx", "checklists.docx"


def manuscript_files(content: Content, pictures: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files by name, with the pages, as the text cites the supplement. `pictures` are the stored SVGs."""
    drawn = draw_figures("primary", Place(content.primary), content.source, ("pdf", "svg", "png"))
    kept = [each for each in content.figures if each.section != "summary"]
    document = Document.of(content := replace(content, figures=[*kept, *(each for each, _ in drawn)]), as_paper=True)
    figures = {each.path: files for each, files in drawn}
    files = {
        f"figures/{document.numbering.targets[path].id}.{kind}": own[kind]
        for path, own in figures.items()
        for kind in ("pdf", "svg")
    }
    files |= render_pages(document, {**pictures, **{path: own["svg"] for path, own in figures.items()}})
    return files | {MANUSCRIPT: _manuscript(document, figures), CHECKLISTS: _checklists(content, document)}


def _manuscript(document: Document, figures: Mapping[str, Mapping[str, bytes]]) -> bytes:
    word, report = Word(document.title, document.numbering), document.pages[REPORT]
    parts = {part.anchor: part for part in (*report, *document.pages[SUPPLEMENT])}
    own = ("failures", "abstract", "methods", "limitations", "availability", "more-methods")
    failures, abstract, how, limits, data, more = ([parts[name]] if name in parts else [] for name in own)
    results = [part for part in report if part.anchor not in own and not part.anchor.startswith("methods")]
    word.prose([*filter(None, [Text(document.description or "")]), *failures, *abstract, *how], 1)
    word.prose([Section("results", "Results", results), *limits, *data, *more], 1)
    word.prose(filter(None, [references(*how, *data, *more)]), 1)
    if tables := [block for block in within(report) if isinstance(block, Table) and block.label]:
        word.heading("Tables", 1, new_page=True)
    for table in tables:
        word.table(table)
    if shown := [drawn for block in within(report) if isinstance(block, Gallery) for drawn in block.figures]:
        word.heading("Figures and legends", 1, new_page=True)
    for drawn in shown:
        word.figure(drawn, figures[drawn.path]["png"])
    return word.saved()


def _checklists(content: Content, document: Document) -> bytes:
    word = Word(f"Checklists: {document.title}", document.numbering)
    lists = [checklist(name, content, document.numbering.targets) for name in ("remark", "tripod")]
    word.prose([*lists, references(*lists)], 1)
    return word.saved()
