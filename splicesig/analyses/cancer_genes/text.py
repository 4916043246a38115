"""What the Methods and the supplement say of the genes that are on the list of cancer genes."""

from collections.abc import Iterator

from splicesig.phrases import listed
from splicesig.report.analyses import for_study, methods
from splicesig.report.blocks import Row, Table
from splicesig.report.content import Content


@methods("biology")
def describe(content: Content) -> Iterator[str]:
    if len(rows := content.rows("cancer_genes").dropna(subset="signature")):
        yield f"The genes of {listed(rows['signature'].unique())} were looked up in the supplied list of cancer genes."


@for_study("biology")
def table(content: Content) -> Table:
    known = content.rows("cancer_genes", listed=True)
    groups = known.groupby(known["signature"].fillna("intermediary genes"), sort=False)["gene"]
    rows = [Row([str(name), ", ".join(genes)]) for name, genes in groups]
    return Table("Genes on the list of cancer genes", ["Of", "Genes"], rows, text_columns=2)
