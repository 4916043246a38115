"""What the Methods and the supplement say of gene set enrichment between risk groups."""

from collections.abc import Iterator

from splicesig.formatting import number
from splicesig.phrases import listed
from splicesig.report.analyses import for_study, methods
from splicesig.report.blocks import Table
from splicesig.report.content import Content
from splicesig.report.sections.biology import TESTED, Columns, first_rows

SHEETS = {"GSEA": "gsea"}


@methods("biology")
def describe(content: Content) -> Iterator[str]:
    if len(rows := content.rows("gsea")):
        used = content.settings("gsea", rows["cohort"].iloc[0], rows["signature"].iloc[0])["settings"]
        groups = (f"{name} in {listed(own['cohort'].unique())}" for name, own in rows.groupby("signature", sort=False))
        yield (
            f"Gene set enrichment analysis (Subramanian et al. 2005) by GSEApy (Fang et al. 2023), with "
            f"{used['permutations']:,} permutations of the samples, compared the sets of "
            f"{listed(rows['collection'].unique())} between the risk groups of {'; '.join(groups)}."
        )


@for_study("biology tables")
def table(content: Content) -> Table:
    numbers: Columns = {"set_size": ("Genes", str), "nes": ("NES", number), **TESTED}
    return first_rows(
        content, "gsea", "Gene sets between risk groups", "p_value", ["signature", "cohort", "gene_set"], numbers
    )
