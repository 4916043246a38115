"""The report and its supplement, which are made from whatever did not fail."""

from importlib.metadata import version

from splicesig.assets.definition import MAIN_LINE, asset
from splicesig.report.content import Outline
from splicesig.resources.plan import Expanded
from splicesig.resources.reporting import content_of, pictures_of
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@asset(
    by="study",
    group_name=MAIN_LINE,
    deps="all",
    settings=lambda at: Expanded(Outline.of(at.study), [Outline.of(at.study), version("splicesig")]),
)
def report(step: Step, outline: Expanded[Outline]) -> Result:
    """report.html, the primary signature's story, and supplement.html, with all the rest."""
    from splicesig.report.document import Document
    from splicesig.report.page import render_pages

    content = content_of(outline.value, step.upstream, step.failures)
    return Result(
        files=render_pages(Document.of(content), pictures_of(step.upstream)),
        record={"outline": outline.value.model_dump()},
        counts={"figures": len(content.figures), "failures": len(step.failures)},
    )
