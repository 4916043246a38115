"""Rendering the report and its supplement, each as one HTML file that loads nothing."""

from base64 import b64encode
from collections.abc import Mapping

import jinja2

from splicesig.report.document import Document
from splicesig.report.rendering.numbering import REPORT, SUPPLEMENT, id_of


def render_pages(document: Document, pictures: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the HTML of each page, by its file name. `pictures` holds the SVG of each figure by its path."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("splicesig.report.rendering", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("report.html.j2")
    return {
        page: template.render(
            document=document,
            page=page,
            is_supplement=page == SUPPLEMENT,
            other=REPORT if page == SUPPLEMENT else SUPPLEMENT,
            see=document.numbering.see,
            id_of=id_of,
            kind=lambda block: type(block).__name__,
            # As an image, an SVG can run no script and shares no ids with the page.
            picture=lambda drawn: f"data:image/svg+xml;base64,{b64encode(pictures[drawn.path]).decode()}",
        ).encode()
        for page in document.pages
    }
