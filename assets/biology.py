"""What the splicing and the signatures mean, by the user's own knowledge files. Nothing here shapes a signature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import pandas as pd
from pydantic import BaseModel

from splicesig.assets.definition import Dep, Partition, asset, of_discovery, optional
from splicesig.assets.discovery import filtered_features, screen
from splicesig.assets.measurements import ASSAYS, expression, psi
from splicesig.assets.patients import MEASUREMENTS, survival_of
from splicesig.assets.samples import samples, splits
from splicesig.assets.scoring import is_scored, risk_scores
from splicesig.assets.signature import locked_signature, signature, target_of
from splicesig.biology.findings import Findings
from splicesig.biology.gene_sets import read_collections
from splicesig.biology.genes import by_gene, in_our_names, parent_genes, signature_genes
from splicesig.matrix import Matrix
from splicesig.readers.knowledge import read_gene_list, read_interactions, renamed_edges
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.settings import Assay
from splicesig.study.biology import CancerGenes, FactorNetwork, Gsea, Interactions, OverRepresentation, Switches
from splicesig.study.biology_scope import cohorts_of, signatures_of

A = TypeVar("A", bound=BaseModel)


@dataclass(frozen=True)
class Analysis(Generic[A]):
    settings: A
    """Without its lists of places, so that adding a place recomputes no other."""
    file_names: list[str]
    """A collection of gene sets is named after its file."""
    seed: int = 0
    covariates: Sequence[str] = ()
    signatures: Sequence[str] = ()


def _analysis(name: str, *of_study: str) -> Callable[[Partition], Analysis[Any]]:
    def settings(at: Partition) -> Analysis[Any]:
        own = getattr(at.study.biology, name)
        own = own.model_copy(update={key: [] for key in ("cohorts", "signatures") if hasattr(own, key)})
        names = [path.name for path in getattr(own, "gene_sets", ())]
        return Analysis(own, names, **{key: getattr(at.study, key) for key in of_study})

    return settings


def _result(analysis: str, findings: Findings, network: str = "") -> Result:
    files = {f"networks/{network}.graphml": findings.graphml} if findings.graphml else {}
    summary = {"analysis": analysis, "summary": findings.summary, "graphml": next(iter(files), None)}
    return Result(
        findings.tables | {"biology": pd.DataFrame([summary])},
        files=files,
        counts={"summary": findings.summary} | {name: len(rows) for name, rows in findings.tables.items()},
    )


def _not_held_out(step: Step) -> pd.DataFrame:
    """The included samples with PSI, apart from any of a patient in the test split."""
    table, subsets = step.read(samples).table("samples"), step.read(splits).table("splits")
    held_out = table.loc[table["sample"].isin(subsets.loc[subsets["subset"] == "test", "sample"]), "patient"]
    rows = table[table["included"] & table["psi_sample"].notna() & ~table["patient"].isin(held_out)]
    return rows.sort_values("sample", ignore_index=True)


def _events(step: Step, rows: pd.DataFrame) -> tuple[Matrix, pd.DataFrame]:
    return step.read(psi).matrix(samples=rows["psi_sample"]), step.read(psi).table("features")


def _expression(step: Step, rows: pd.DataFrame) -> Matrix:
    stored = step.read(expression)
    return by_gene(stored.matrix(samples=rows["expression_sample"]), stored.table("features"))


@asset(
    by="cohort",
    group_name="biology",
    tables=["splicing_switches", "tumour_events", "biology"],
    deps=[samples, splits, psi],
    applies=lambda at: at.cohort in cohorts_of(at.study, "switches"),
    settings=_analysis("switches", "seed"),
)
def splicing_switches(step: Step, analysis: Analysis[Switches]) -> Result:
    """Pairs of events in one gene that tell tumours from normal tissue and move in opposite directions."""
    from splicesig.biology.switches import find_switches

    settings = analysis.settings
    rows = _not_held_out(step).query("tissue in ('tumour', 'normal')")
    matrix, described = _events(step, rows)
    genes, tumour = parent_genes(matrix.features, described, "psi"), (rows["tissue"] == "tumour").to_numpy()
    return _result("switches", find_switches(matrix, tumour, genes, settings, analysis.seed))


def _network_settings(at: Partition) -> Analysis[FactorNetwork]:
    network = at.study.biology.factor_network
    assert network
    return _analysis("factor_network", *["covariates"] * network.adjust, *["seed"] * bool(network.forest_trees))(at)


@asset(
    by="cohort",
    group_name="biology",
    tables=["factor_links", "factor_nodes", "biology"],
    deps=[samples, splits, psi, expression],
    applies=lambda at: at.cohort in cohorts_of(at.study, "factor_network"),
    settings=_network_settings,
)
def factor_network(step: Step, analysis: Analysis[FactorNetwork]) -> Result:
    """Survival-related splicing factors, linked to the survival-related events that they correlate with."""
    from splicesig.biology.factors import link_factors

    settings = analysis.settings
    rows = _not_held_out(step).query("eligible").dropna(subset="expression_sample")
    covariates = [name for name in analysis.covariates if rows[name].count()]
    rows = rows.dropna(subset=covariates)
    measured = _expression(step, rows)
    listed = in_our_names(settings.factors, read_gene_list(settings.factors), set(measured.features)).values()
    matrix, described = _events(step, rows)
    findings = link_factors(
        measured.take(measured.features.isin(listed)),
        matrix,
        described.set_index("feature")["gene"],
        survival_of(rows),
        rows[covariates].reset_index(drop=True),
        settings,
        analysis.seed,
    )
    return _result("factor_network", findings, f"factors-{step.cohort}")


@asset(
    by="signature",
    group_name="biology",
    tables=["over_representation", "gene_set_groups", "gene_set_links", "biology"],
    deps=[filtered_features, screen, signature, *map(of_discovery, MEASUREMENTS)],
    applies=lambda at: at.signature in signatures_of(at.study, "over_representation"),
    settings=_analysis("over_representation"),
)
def over_representation(step: Step, analysis: Analysis[OverRepresentation]) -> Result:
    """Gene sets that hold more of the signature's genes, or of the screen's, than of the genes that were tested."""
    from splicesig.biology.over_representation import over_represent, screened_genes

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
    return _result("over_representation", findings, f"gene-sets-{step.signature}")


def _has_gsea(at: Partition) -> bool:
    return at.signature in signatures_of(at.study, "gsea") and at.cohort in cohorts_of(at.study, "gsea")


@asset(
    by="signature and cohort",
    group_name="biology",
    tables=["gsea", "gsea_curves", "biology"],
    deps=[signature, risk_scores, samples, expression, *MEASUREMENTS],
    applies=lambda at: _has_gsea(at) and is_scored(at),
    settings=_analysis("gsea", "seed"),
)
def gsea(step: Step, analysis: Analysis[Gsea]) -> Result:
    """Gene sets whose expression differs between the signature's high-risk and low-risk samples."""
    from splicesig.biology.gsea import compare_risk_groups

    settings = analysis.settings
    scores = step.table("risk_scores")[["sample", "risk_group"]]
    rows = step.read(samples).table("samples")[["sample", "expression_sample"]].merge(scores).dropna()
    if rows.empty:
        return _result("gsea", Findings("No sample with expression has a risk group."))
    measured, high = _expression(step, rows), (rows["risk_group"] == "high").to_numpy()
    own = signature_genes(locked_signature(step), step.table("features"))
    collections = read_collections(settings, set(measured.features))
    return _result("gsea", compare_risk_groups(measured, high, own, collections, settings, analysis.seed))


def _connected(at: Partition) -> list[str]:
    return signatures_of(at.study, "interactions")


def _names_genes(assay: Assay, signatures: Callable[[Partition], list[str]] = _connected) -> Dep:
    """Gene names come from the cohorts that the signatures were found in, or else from any."""

    def cohorts(at: Partition) -> list[str]:
        return [name for name in at.study.discovery if at.study.cohorts[name].has(assay)] or list(at.study.cohorts)

    return Dep(ASSAYS[assay], cohorts, when=lambda at: assay in map(at.study.assay_of, signatures(at)))


@asset(
    by="study",
    group_name="biology",
    tables=["interaction_links", "interaction_genes", "biology"],
    deps=[Dep(signature, signatures=_connected), _names_genes("psi"), _names_genes("expression")],
    applies=lambda at: at.study.biology.interactions is not None,
    settings=lambda at: replace(_analysis("interactions")(at), signatures=_connected(at)),
)
def interaction_network(step: Step, analysis: Analysis[Interactions]) -> Result:
    """Known interactions between two signatures' genes, direct or through one intermediary gene."""
    from splicesig.biology.interactions import connect

    settings = analysis.settings
    described, network = step.table("features"), read_interactions(settings.network)
    genes = {name: signature_genes(locked_signature(step, name), described) for name in analysis.signatures}
    ours = set(described["gene"].dropna()).union(*genes.values())
    network = renamed_edges(network, in_our_names(settings.network, {*network["first"], *network["second"]}, ours))
    return _result("interactions", connect(genes, network, settings.min_score), "interactions")


def _marked(at: Partition) -> list[str]:
    return list(at.study.signatures)


@asset(
    by="study",
    group_name="biology",
    tables=["cancer_genes", "biology"],
    deps=[
        *(optional(signature), optional(interaction_network)),
        *(_names_genes(assay, _marked) for assay in ASSAYS),
    ],
    applies=lambda at: at.study.biology.cancer_genes is not None,
    settings=lambda at: replace(_analysis("cancer_genes")(at), signatures=_marked(at)),
)
def cancer_genes(step: Step, analysis: Analysis[CancerGenes]) -> Result:
    """Which of the signatures' genes, and of the interaction network's intermediaries, are on the user's list."""
    from splicesig.biology.cancer_genes import mark_genes

    path, described = analysis.settings.genes, step.table("features")
    names = [name for name in analysis.signatures if step.find(signature, signature=name)]
    genes = {name: signature_genes(locked_signature(step, name), described) for name in names}
    between = set(step.table("interaction_genes").query("role == 'intermediary'")["gene"])
    ours = set(described["gene"].dropna()).union(*genes.values(), between)
    listed = set(in_our_names(path, read_gene_list(path), ours).values())
    return _result("cancer_genes", mark_genes(genes, between, listed))
