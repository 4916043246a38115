"""What the Methods and the supplement say of the cohorts' case mix."""

from collections.abc import Iterator

from splicesig.phrases import listed
from splicesig.report.analyses import methods
from splicesig.report.content import Content
from splicesig.stats.random_effects import FEWEST_FOR_ASYMMETRY

SHEETS = {"Case mix": "case_mix", "Case mix by cohort": "case_mix_cohorts"}


@methods("further")
def describe(content: Content) -> Iterator[str]:
    pooled = content.rows("case_mix")
    if len(pooled := pooled[pooled["cohorts"] > 1]):
        yield (
            f"The cohorts' means or shares of {listed(pooled['variable'].unique())} were pooled by random effects "
            "(REML; Viechtbauer 2005), shares as log odds, with each patient counted once."
        )
        if len(tested := pooled.dropna(subset="asymmetry_p")):
            yield f"Funnel asymmetry was tested for {listed(tested['variable'].unique())} (Egger et al. 1997)."
        if len(few := pooled[pooled["cohorts"] < FEWEST_FOR_ASYMMETRY]):
            yield (
                f"Funnel asymmetry was not tested for {listed(few['variable'].unique())}, "
                f"as fewer than {FEWEST_FOR_ASYMMETRY} cohorts are too few."
            )
