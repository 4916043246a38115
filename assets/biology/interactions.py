"""The asset that finds known interactions between two signatures' genes."""

from dataclasses import replace

from splicesig.analyses.interactions.settings import Interactions, signatures_of
from splicesig.assets.biology.shared import BiologySettings, exploration_result, naming_genes, settings_of
from splicesig.assets.definition import Dep, Partition, asset
from splicesig.assets.discovery.signature import locked_signature, signature
from splicesig.assets.inputs.measurements import ASSAYS
from splicesig.biology.genes import in_our_names, signature_genes
from splicesig.io.annotation.knowledge import read_interactions, renamed_edges
from splicesig.resources.result import Result
from splicesig.resources.step import Step


def _connected(at: Partition) -> list[str]:
    return signatures_of(at.study)


@asset(
    by="study",
    group_name="biology",
    tables=["interaction_links", "interaction_genes", "biology"],
    deps=[Dep(signature, signatures=_connected), *(naming_genes(assay, _connected) for assay in ASSAYS)],
    applies=lambda at: at.study.biology.interactions is not None,
    settings=lambda at: replace(settings_of("interactions")(at), signatures=_connected(at)),
)
def interaction_network(step: Step, analysis: BiologySettings[Interactions]) -> Result:
    """Known interactions between two signatures' genes, direct or through one intermediary gene."""
    from splicesig.analyses.interactions.links import connect

    settings = analysis.settings
    described, network = step.table("features"), read_interactions(settings.network)
    genes = {name: signature_genes(locked_signature(step, name), described) for name in analysis.signatures}
    ours = set(described["gene"].dropna()).union(*genes.values())
    network = renamed_edges(network, in_our_names(settings.network, {*network["first"], *network["second"]}, ours))
    return exploration_result("interactions", connect(genes, network, settings.min_score), "interactions")
