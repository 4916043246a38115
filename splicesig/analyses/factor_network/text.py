"""What the Methods and the supplement say of the network of splicing factors."""

from collections.abc import Iterator
from operator import itemgetter

from splicesig.formatting import number, p_number
from splicesig.phrases import listed
from splicesig.report.analyses import for_study, methods
from splicesig.report.blocks import Table
from splicesig.report.content import Content
from splicesig.report.sections.biology import Columns, first_rows


@methods("biology")
def describe(content: Content) -> Iterator[str]:
    if cohorts := list(content.rows("factor_nodes")["cohort"].unique()):
        used, covariates = itemgetter("settings", "covariates")(content.settings("factor_network", cohorts[0]))
        adjusted = f" adjusted for {listed(covariates)}" if covariates else ""
        yield (
            f"In {listed(cohorts)}, splicing factors (p < {used['factor_p']:g}) and events (p < {used['event_p']:g}) "
            f"were related to the outcome in unstratified Cox models{adjusted}, and linked where Spearman's |r| "
            f"exceeded {used['correlation']:g} at p < {used['link_p']:g}."
        )
        if used["forest_trees"] and len(content.rows("factor_nodes", kind="event")):
            yield (
                f"Those events also had a minimal depth below chance in a random survival forest of "
                f"{used['forest_trees']:,} trees (Ishwaran et al. 2010)."
            )


@for_study("biology tables")
def table(content: Content) -> Table:
    numbers: Columns = {"correlation": ("r", number), "p_value": ("p", p_number)}
    return first_rows(
        content, "factor_links", "Splicing factors and events", "p_value", ["cohort", "factor", "feature"], numbers
    )
