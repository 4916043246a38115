"""The asset that finds the gene sets that are over-represented in a signature or its screen."""

from splicesig.analyses.over_representation.settings import OverRepresentation, signatures_of
from splicesig.assets.biology.shared import BiologySettings, exploration_result, settings_of
from splicesig.assets.definition import asset, of_discovery
from splicesig.assets.discovery.signature import locked_signature, signature, target_of
from splicesig.assets.discovery.stages import filtered_features, screen
from splicesig.assets.inputs.cohort_data import MEASUREMENTS
from splicesig.biology.gene_sets import read_collections
from splicesig.biology.genes import parent_genes, signature_genes
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@asset(
    by="signature",
    group_name="biology",
    tables=["over_representation", "gene_set_groups", "gene_set_links", "biology"],
    deps=[filtered_features, screen, signature, *map(of_discovery, MEASUREMENTS)],
    applies=lambda at: at.signature in signatures_of(at.study),
    settings=settings_of("over_representation"),
)
def over_representation(step: Step, analysis: BiologySettings[OverRepresentation]) -> Result:
    """Gene sets that hold more of the signature's genes, or of the screen's, than of the genes that were tested."""
    from splicesig.analyses.over_representation.fisher import over_represent, screened_genes

    settings = analysis.settings
    described, screened = step.table("features"), step.table("screen").dropna(subset="p_value")
    candidates = screened if len(screened) else step.table("filtered_features")
    tested = parent_genes(candidates["feature"], described, target_of(step).assay)
    lists = {
        "signature": signature_genes(locked_signature(step), described),
        "screen": screened_genes(tested, screened.set_index("feature")["p_value"], settings.screen_p),
    }
    collections = read_collections(settings, set(described["gene"].dropna()))
    findings = over_represent(lists, frozenset(tested), collections, settings)
    return exploration_result("over_representation", findings, f"gene-sets-{step.signature}")
