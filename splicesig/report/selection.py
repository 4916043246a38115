"""Choosing which of the saved figures the pages show, so that they hardly grow with cohorts and signatures."""

from collections.abc import Sequence

from splicesig.report.drawing import Drawn
from splicesig.report.wording import SUBSETS

RULE = (
    "Each kind of figure is shown once, for the first signature and set of patients that have it (external cohorts "
    "before test and training patients), unless the report already draws it across cohorts."
)
ACROSS_COHORTS = {"risk-groups": "summary-survival", "roc": "summary-roc", "calibration": "summary-calibration"}
"""For a kind of figure of one set of patients, the kind in the report that answers its question for all sets."""


def shown_figures(figures: Sequence[Drawn], signatures: Sequence[str], cohorts: Sequence[str]) -> list[Drawn]:
    """Return the figures that `RULE` keeps, in their given order.

    The choice never looks at a result, so it cannot favour the cohort in which a signature does best.

    Args:
        figures: All that were saved.
        signatures: The study's signatures, the most preferred first.
        cohorts: Its cohorts, the most preferred first.
    """

    def preference(drawn: Drawn) -> tuple[int, int, int]:
        signature = ["", *signatures].index(drawn.place.signature)
        subset = ["", *SUBSETS].index(drawn.place.subset)
        cohort = ["", *cohorts].index(drawn.place.cohort)
        return signature, subset, cohort

    first: dict[str, Drawn] = {}
    for drawn in sorted(figures, key=preference):
        first.setdefault(drawn.kind, drawn)
    answered = {kind for kind, across in ACROSS_COHORTS.items() if across in first}
    return [drawn for drawn in figures if drawn is first[drawn.kind] and drawn.kind not in answered]
