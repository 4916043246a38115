"""The patients behind a subset's results, those who were omitted, and whether the omitted fared worse."""

import numpy as np
import pandas as pd

from splicesig.outcome import Survival, concatenate
from splicesig.stats.cox.model import martingale_residuals
from splicesig.validation import hazards
from splicesig.validation.estimate import ResultRow, attempt
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import ALPHA


def population_tables(scored: ScoredSet) -> dict[str, pd.DataFrame]:
    """Return the rows of `populations` and `omitted_patients`."""
    omitted = []
    for cause, theirs in scored.omitted.items():
        row = scored.key | {"cause": cause, "patients": len(theirs), "events": theirs.events}
        omitted.append(
            row | _compared(theirs, scored.survival) if isinstance(theirs, Survival) and len(scored) else row
        )
    return {
        "populations": pd.DataFrame([scored.key | scored.counts | scored.design_columns]),
        "omitted_patients": pd.DataFrame(omitted),
    }


def _compared(omitted: Survival, counted: Survival) -> ResultRow:
    """Compare the survival of the omitted patients with that of the counted ones.

    The log-rank test decides, since it also works where the hazard ratio is 0 or infinite.
    """
    is_omitted, everyone = np.repeat([False, True], [len(counted), len(omitted)]), concatenate([counted, omitted])
    ratio = attempt(hazards.hazard_ratio, is_omitted, everyone)
    p_value = attempt(hazards.group_test, is_omitted, everyone).value
    row = ratio.row("hazard_ratio") | {"p_value": p_value}
    if not p_value < ALPHA:
        return row
    excess_events = martingale_residuals(np.zeros(len(everyone)), everyone)[is_omitted].sum()
    is_worse = excess_events > 0 if np.isnan(ratio.value) else ratio.value > 1
    return row | {"fared": "worse" if is_worse else "better"}
