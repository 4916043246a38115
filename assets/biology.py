"""What the splicing and the signatures mean, by the user's own knowledge files. Nothing here shapes a signature."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from splicesig.assets.cohorts import samples, splits
from splicesig.assets.declare import Need, Partition, asset, of_discovery
from splicesig.assets.discovery import filtered_features, locked_signature, screen, signature
from splicesig.assets.measurements import ASSAYS, expression, psi
from splicesig.assets.patients import MEASUREMENTS, survival_of
from splicesig.assets.scoring import is_scored, risk_scores
from splicesig.assets.step import Step
from splicesig.biology.findings import Findings
from splicesig.biology.gene_sets import read_collections
from splicesig.biology.genes import by_gene, parent_genes, require_same_names, signature_genes
from splicesig.matrix import Matrix
from splicesig.readers.knowledge import read_gene_list, read_interactions
from splicesig.resources.result import Result
from splicesig.settings import Assay
from splicesig.study.biology_scope import cohorts_of, signatures_of


def _settings(analysis: str, *of_study: str) -> Callable[[Partition], dict[str, Any]]:
    """Without the lists of places, so that adding a place recomputes no other."""

    def settings(at: Partition) -> dict[str, Any]:
        own = {key: value for key, value in getattr(at.study.biology, analysis) if key not in ("cohorts", "signatures")}
        files = {"names": [path.name for path in own["gene_sets"]]} if "gene_sets" in own else {}
        return own | files | {key: getattr(at.study, key) for key in of_study}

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
    group="biology",
    tables=["splicing_switches", "tumour_events", "biology"],
    needs=[samples, splits, psi],
    applies=lambda at: at.cohort in cohorts_of(at.study, "switches"),
    settings=_settings("switches", "seed"),
)
def splicing_switches(step: Step) -> Result:
    """Pairs of events in one gene that tell tumours from normal tissue and move in opposite directions."""
    from splicesig.biology.switches import find_switches

    settings = step.study.biology.switches
    assert settings
    rows = _not_held_out(step).query("tissue in ('tumour', 'normal')")
    matrix, described = _events(step, rows)
    genes, tumour = parent_genes(matrix.features, described, "psi"), (rows["tissue"] == "tumour").to_numpy()
    return _result("switches", find_switches(matrix, tumour, genes, settings, step.study.seed))


@asset(
    by="cohort",
    group="biology",
    tables=["factor_links", "factor_nodes", "biology"],
    needs=[samples, splits, psi, expression],
    applies=lambda at: at.cohort in cohorts_of(at.study, "factor_network"),
    settings=_settings("factor_network", "covariates"),
)
def factor_network(step: Step) -> Result:
    """Survival-related splicing factors, linked to the survival-related events that they correlate with."""
    from splicesig.biology.factors import link_factors

    settings = step.study.biology.factor_network
    assert settings
    rows = _not_held_out(step).query("eligible").dropna(subset=["expression_sample", *step.study.covariates])
    measured, listed = _expression(step, rows), read_gene_list(settings.factors)
    require_same_names(settings.factors, set(listed), set(measured.features))
    matrix, described = _events(step, rows)
    findings = link_factors(
        measured.take(measured.features.isin(listed)),
        matrix,
        described.set_index("feature")["gene"],
        survival_of(rows),
        rows[step.study.covariates].reset_index(drop=True),
        settings,
    )
    return _result("factor_network", findings, f"factors-{step.cohort}")


@asset(
    by="signature",
    group="biology",
    tables=["over_representation", "biology"],
    needs=[filtered_features, screen, signature, *map(of_discovery, MEASUREMENTS)],
    applies=lambda at: at.signature in signatures_of(at.study, "over_representation"),
    settings=_settings("over_representation"),
)
def over_representation(step: Step) -> Result:
    """Gene sets that hold more of the signature's genes, or of the screen's, than of the genes that were tested."""
    from splicesig.biology.over_representation import over_represent, screened_genes

    settings = step.study.biology.over_representation
    assert settings
    described, screened = step.table("features"), step.table("screen").dropna(subset="p_value")
    candidates = screened if len(screened) else step.table("filtered_features")
    tested = parent_genes(candidates["feature"], described, step.assay)
    lists = {
        "signature": signature_genes(locked_signature(step), described),
        "screen": screened_genes(tested, screened.set_index("feature")["p_value"], settings.screen_p),
    }
    collections = read_collections(settings, set(described["gene"].dropna()))
    return _result("over_representation", over_represent(lists, frozenset(tested), collections, settings))


def _has_gsea(at: Partition) -> bool:
    return at.signature in signatures_of(at.study, "gsea") and at.cohort in cohorts_of(at.study, "gsea")


@asset(
    by="signature and cohort",
    group="biology",
    tables=["gsea", "gsea_curves", "biology"],
    needs=[signature, risk_scores, samples, expression, *MEASUREMENTS],
    applies=lambda at: _has_gsea(at) and is_scored(at),
    settings=_settings("gsea", "seed"),
)
def gsea(step: Step) -> Result:
    """Gene sets whose expression differs between the signature's high-risk and low-risk samples."""
    from splicesig.biology.gsea import compare_risk_groups

    settings = step.study.biology.gsea
    assert settings
    scores = step.table("risk_scores")[["sample", "risk_group"]]
    rows = step.read(samples).table("samples")[["sample", "expression_sample"]].merge(scores).dropna()
    if rows.empty:
        return _result("gsea", Findings("No sample with expression has a risk group."))
    measured, high = _expression(step, rows), (rows["risk_group"] == "high").to_numpy()
    own = signature_genes(locked_signature(step), step.table("features"))
    collections = read_collections(settings, set(measured.features))
    return _result("gsea", compare_risk_groups(measured, high, own, collections, settings, step.study.seed))


def _connected(at: Partition) -> list[str]:
    return signatures_of(at.study, "interactions")


def _names_genes(assay: Assay) -> Need:
    """Gene names come from the cohorts that the signatures were found in, or else from any."""

    def cohorts(at: Partition) -> list[str]:
        return [name for name in at.study.discovery if at.study.cohorts[name].has(assay)] or list(at.study.cohorts)

    return Need(ASSAYS[assay], cohorts, when=lambda at: assay in map(at.study.assay_of, _connected(at)))


@asset(
    by="study",
    group="biology",
    tables=["interaction_links", "interaction_genes", "biology"],
    needs=[Need(signature, signatures=_connected), _names_genes("psi"), _names_genes("expression")],
    applies=lambda at: at.study.biology.interactions is not None,
    settings=lambda at: _settings("interactions")(at) | {"signatures": _connected(at)},
)
def interaction_network(step: Step) -> Result:
    """Known interactions between two signatures' genes, direct or through one intermediary gene."""
    from splicesig.biology.interactions import connect

    settings = step.study.biology.interactions
    assert settings
    described, network = step.table("features"), read_interactions(settings.network)
    genes = {name: signature_genes(locked_signature(step, name), described) for name in _connected(step)}
    ours = set(described["gene"].dropna()).union(*genes.values())
    require_same_names(settings.network, {*network["first"], *network["second"]}, ours)
    return _result("interactions", connect(genes, network, settings.min_score), "interactions")
