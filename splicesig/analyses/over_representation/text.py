"""What the Methods and the supplement say of over-represented gene sets."""

from collections.abc import Iterator

from splicesig.formatting import number
from splicesig.phrases import listed
from splicesig.report.analyses import for_study, methods
from splicesig.report.blocks import Table
from splicesig.report.content import Content
from splicesig.report.sections.biology import FDR_METHOD, TESTED, Columns, first_rows

SHEETS = {"Over-representation": "over_representation"}


@methods("biology")
def describe(content: Content) -> Iterator[str]:
    if len(rows := content.rows("over_representation")):
        yield (
            f"For {listed(rows['signature'].unique())}, the gene sets of {listed(rows['collection'].unique())} were "
            f"tested for over-representation against the genes tested, by Fisher's one-sided exact test "
            f"with {FDR_METHOD}."
        )
    if len(rows := content.rows("gene_set_groups")):
        used = content.settings("over_representation", signature=rows["signature"].iloc[0])["settings"]
        yield (
            f"For {listed(rows['signature'].unique())}, sets with an FDR below {used['group_fdr']:g} were linked "
            f"where Cohen's kappa over the list's genes was at least {used['kappa']:g}, and grouped after ClueGO "
            "(Bindea et al. 2009)."
        )


@for_study("biology tables")
def table(content: Content) -> Table:
    numbers: Columns = {
        "overlap": ("Overlap", str),
        "set_size": ("Of", str),
        "fold_enrichment": ("Fold", number),
        **TESTED,
    }
    return first_rows(
        content,
        "over_representation",
        "Over-represented gene sets",
        "p_value",
        ["signature", "gene_list", "gene_set"],
        numbers,
    )
