"""The report, which is made from whatever did not fail."""

from functools import cache
from importlib.metadata import version

from pydantic import TypeAdapter

from splicesig.assets.definition import asset
from splicesig.assets.figures import discovery_figures, summary_figures, validation_figures
from splicesig.assets.signature import locked_signature, signature
from splicesig.report.content import Content, Outline
from splicesig.report.drawing import Drawn
from splicesig.resources.plan import Expanded
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@asset(
    by="study",
    group_name="report",
    deps="all",
    settings=lambda at: Expanded(Outline.of(at.study), [Outline.of(at.study), version("splicesig")]),
)
def report(step: Step, outline: Expanded[Outline]) -> Result:
    """report.html: a verdict on each signature, with its evidence, figures and methods, in one file."""
    from splicesig.report.page import render_report

    figures = [
        (TypeAdapter(Drawn).validate_python(entry), stored)
        for drawing in (discovery_figures, validation_figures, summary_figures)
        for stored in step.each(drawing)
        for entry in stored.record["figures"]
    ]
    content = Content(
        outline.value,
        cache(step.table),
        {stored.signature: locked_signature(step, stored.signature) for stored in step.each(signature)},
        [drawn for drawn, _ in figures],
        {(each.about["asset"], each.about["cohort"], each.about["signature"]): each.record for each in step.upstream},
    )
    page = render_report(
        content, {drawn.path: stored.file(f"{drawn.path}.svg").read_bytes() for drawn, stored in figures}
    )
    return Result(
        files={"report.html": page.encode()}, counts={"figures": len(figures), "failures": len(step.failures)}
    )
