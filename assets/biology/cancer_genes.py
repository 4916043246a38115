"""The asset that looks up the signatures' genes in a list of cancer genes."""

from dataclasses import replace

from splicesig.analyses.cancer_genes.settings import CancerGenes
from splicesig.assets.biology.interactions import interaction_network
from splicesig.assets.biology.shared import BiologySettings, exploration_result, naming_genes, settings_of
from splicesig.assets.definition import Partition, asset, optional
from splicesig.assets.discovery.signature import locked_signature, signature
from splicesig.assets.inputs.measurements import ASSAYS
from splicesig.biology.genes import in_our_names, signature_genes
from splicesig.io.annotation.knowledge import read_gene_list
from splicesig.resources.result import Result
from splicesig.resources.step import Step


def _marked(at: Partition) -> list[str]:
    return list(at.study.signatures)


@asset(
    by="study",
    group_name="biology",
    tables=["cancer_genes", "biology"],
    deps=[
        *(optional(signature), optional(interaction_network)),
        *(naming_genes(assay, _marked) for assay in ASSAYS),
    ],
    applies=lambda at: at.study.biology.cancer_genes is not None,
    settings=lambda at: replace(settings_of("cancer_genes")(at), signatures=_marked(at)),
)
def cancer_genes(step: Step, analysis: BiologySettings[CancerGenes]) -> Result:
    """Which of the signatures' genes, and of the interaction network's intermediaries, are on the user's list."""
    from splicesig.analyses.cancer_genes.lookup import mark_genes

    path, described = analysis.settings.genes, step.table("features")
    names = [name for name in analysis.signatures if step.find(signature, signature=name)]
    genes = {name: signature_genes(locked_signature(step, name), described) for name in names}
    between = set(step.table("interaction_genes").query("role == 'intermediary'")["gene"])
    ours = set(described["gene"].dropna()).union(*genes.values(), between)
    listed = set(in_our_names(path, read_gene_list(path), ours).values())
    return exploration_result("cancer_genes", mark_genes(genes, between, listed))
