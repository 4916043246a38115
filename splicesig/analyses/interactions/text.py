"""What the Methods and the supplement say of known interactions between signatures' genes."""

from collections.abc import Iterator

from splicesig.phrases import listed
from splicesig.report.analyses import for_study, methods
from splicesig.report.blocks import Table
from splicesig.report.content import Content
from splicesig.report.sections.biology import first_rows


@methods("biology")
def describe(content: Content) -> Iterator[str]:
    if len(content.rows("interaction_genes")):
        yield (
            f"The genes of {listed(content.settings('interaction_network')['signatures'])} were looked up in the "
            "supplied network of interactions, for direct links and those through one other gene."
        )


@for_study("biology tables")
def table(content: Content) -> Table:
    return first_rows(content, "interaction_links", "Known interactions", "kind", ["gene", "partner", "kind"], {})
