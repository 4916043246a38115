"""The asset that tests gene set enrichment between a signature's risk groups."""

from splicesig.analyses.gsea.settings import Gsea, cohorts_of, signatures_of
from splicesig.assets.biology.shared import BiologySettings, exploration_result, expression_of, settings_of
from splicesig.assets.definition import Partition, asset
from splicesig.assets.discovery.signature import locked_signature, signature
from splicesig.assets.inputs.cohort_data import MEASUREMENTS
from splicesig.assets.inputs.measurements import expression
from splicesig.assets.inputs.samples import samples
from splicesig.assets.scoring import is_scored, risk_scores
from splicesig.biology.exploration import Exploration
from splicesig.biology.gene_sets import read_collections
from splicesig.biology.genes import signature_genes
from splicesig.resources.result import Result
from splicesig.resources.step import Step


def _has_gsea(at: Partition) -> bool:
    return at.signature in signatures_of(at.study) and at.cohort in cohorts_of(at.study)


@asset(
    by="signature and cohort",
    group_name="biology",
    tables=["gsea", "gsea_curves", "biology"],
    deps=[signature, risk_scores, samples, expression, *MEASUREMENTS],
    applies=lambda at: _has_gsea(at) and is_scored(at),
    settings=settings_of("gsea", "seed"),
)
def gsea(step: Step, analysis: BiologySettings[Gsea]) -> Result:
    """Gene sets whose expression differs between the signature's high-risk and low-risk samples."""
    from splicesig.analyses.gsea.enrichment import compare_risk_groups

    settings = analysis.settings
    scores = step.table("risk_scores")[["sample", "risk_group"]]
    rows = step.read(samples).table("samples")[["sample", "expression_sample"]].merge(scores).dropna()
    if rows.empty:
        return exploration_result("gsea", Exploration("No sample with expression has a risk group."))
    measured, high = expression_of(step, rows), (rows["risk_group"] == "high").to_numpy()
    own = signature_genes(locked_signature(step), step.table("features"))
    collections = read_collections(settings, set(measured.features))
    return exploration_result("gsea", compare_risk_groups(measured, high, own, collections, settings, analysis.seed))
