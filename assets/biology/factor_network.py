"""The asset that links splicing factors to the survival-related events that they correlate with."""

from splicesig.analyses.factor_network.settings import FactorNetwork, cohorts_of
from splicesig.assets.biology.shared import (
    BiologySettings,
    events_of,
    exploration_result,
    expression_of,
    samples_not_held_out,
    settings_of,
)
from splicesig.assets.definition import Partition, asset
from splicesig.assets.inputs.cohort_data import survival_of
from splicesig.assets.inputs.measurements import expression, psi
from splicesig.assets.inputs.samples import samples, splits
from splicesig.biology.genes import in_our_names
from splicesig.io.annotation.knowledge import read_gene_list
from splicesig.resources.result import Result
from splicesig.resources.step import Step


def _network_settings(at: Partition) -> BiologySettings[FactorNetwork]:
    network = at.study.biology.factor_network
    assert network
    of_study = []
    if network.adjust:
        of_study.append("covariates")
    if network.forest_trees:
        of_study.append("seed")
    return settings_of("factor_network", *of_study)(at)


@asset(
    by="cohort",
    group_name="biology",
    tables=["factor_links", "factor_nodes", "biology"],
    deps=[samples, splits, psi, expression],
    applies=lambda at: at.cohort in cohorts_of(at.study),
    settings=_network_settings,
)
def factor_network(step: Step, analysis: BiologySettings[FactorNetwork]) -> Result:
    """Survival-related splicing factors, linked to the survival-related events that they correlate with."""
    from splicesig.analyses.factor_network.links import link_factors

    settings = analysis.settings
    rows = samples_not_held_out(step).query("eligible").dropna(subset="expression_sample")
    covariates = [name for name in analysis.covariates if rows[name].count()]
    rows = rows.dropna(subset=covariates)
    measured = expression_of(step, rows)
    listed = in_our_names(settings.factors, read_gene_list(settings.factors), set(measured.features)).values()
    matrix, described = events_of(step, rows)
    findings = link_factors(
        measured.take(measured.features.isin(listed)),
        matrix,
        described.set_index("feature")["gene"],
        survival_of(rows),
        rows[covariates].reset_index(drop=True),
        settings,
        analysis.seed,
    )
    return exploration_result("factor_network", findings, f"factors-{step.cohort}")
