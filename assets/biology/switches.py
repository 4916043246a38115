"""The asset that finds splicing switches between tumours and normal tissue."""

from splicesig.analyses.switches.settings import Switches, cohorts_of
from splicesig.assets.biology.shared import (
    BiologySettings,
    events_of,
    exploration_result,
    samples_not_held_out,
    settings_of,
)
from splicesig.assets.definition import asset
from splicesig.assets.inputs.measurements import psi
from splicesig.assets.inputs.samples import samples, splits
from splicesig.biology.genes import parent_genes
from splicesig.resources.result import Result
from splicesig.resources.step import Step


@asset(
    by="cohort",
    group_name="biology",
    tables=["splicing_switches", "tumour_events", "biology"],
    deps=[samples, splits, psi],
    applies=lambda at: at.cohort in cohorts_of(at.study),
    settings=settings_of("switches", "seed"),
)
def splicing_switches(step: Step, analysis: BiologySettings[Switches]) -> Result:
    """Pairs of events in one gene that tell tumours from normal tissue and move in opposite directions."""
    from splicesig.analyses.switches.search import find_switches

    settings = analysis.settings
    rows = samples_not_held_out(step).query("tissue in ('tumour', 'normal')")
    matrix, described = events_of(step, rows)
    genes, tumour = parent_genes(matrix.features, described, "psi"), (rows["tissue"] == "tumour").to_numpy()
    return exploration_result("switches", find_switches(matrix, tumour, genes, settings, analysis.seed))
