"""What the Methods and the supplement say of splicing switches."""

from collections.abc import Iterator

from splicesig.formatting import number
from splicesig.phrases import listed
from splicesig.report.analyses import for_study, methods
from splicesig.report.blocks import Table
from splicesig.report.content import Content
from splicesig.report.sections.biology import FDR_METHOD, Columns, first_rows


@methods("biology")
def describe(content: Content) -> Iterator[str]:
    if cohorts := list(content.rows("tumour_events")["cohort"].unique()):
        used = content.settings("splicing_switches", cohorts[0])["settings"]
        yield (
            f"In {listed(cohorts)}, events were compared between tumours and normal tissue by Boruta (Kursa and "
            f"Rudnicki 2010) and by Wilcoxon's test with {FDR_METHOD}. A switch is two confirmed events of one "
            f"gene that differ in opposite directions at FDR {used['fdr']:g}, with Spearman's r of "
            f"{used['correlation']:g} or less."
        )


@for_study("biology tables")
def table(content: Content) -> Table:
    numbers: Columns = {
        "rising_change": ("Rise", number),
        "falling_change": ("Fall", number),
        "correlation": ("r", number),
    }
    return first_rows(
        content,
        "splicing_switches",
        "Splicing switches",
        "correlation",
        ["cohort", "gene", "rising", "falling"],
        numbers,
    )
