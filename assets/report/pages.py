"""The asset that writes the report and its supplement from whatever did not fail."""

from importlib.metadata import version

from splicesig.assets.definition import MAIN_LINE, asset
from splicesig.plugins import module_names
from splicesig.report.content import Outline
from splicesig.resources.export.report_content import content_of, pictures_of
from splicesig.resources.planning.plan import Expanded
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@asset(
    by="study",
    group_name=MAIN_LINE,
    deps="all",
    loads=module_names("analyses/*/text.py"),
    settings=lambda at: Expanded(Outline.of(at.study), [Outline.of(at.study), version("splicesig")]),
)
def report(step: Step, outline: Expanded[Outline]) -> Result:
    """report.html, the primary signature's story, and supplement.html, with all the rest."""
    from splicesig.report.document import Document
    from splicesig.report.rendering.html import render_pages

    content = content_of(outline.value, step.upstream, step.failures)
    return Result(
        files=render_pages(Document.of(content), pictures_of(step.upstream)),
        record={"outline": outline.value.model_dump()},
        counts={"figures": len(content.figures), "failures": len(step.failures)},
    )
