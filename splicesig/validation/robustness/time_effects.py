"""Whether the score's effect holds over follow-up, or fades or turns. Competing events count as censoring."""

from dataclasses import replace

import numpy as np
import pandas as pd

from splicesig.outcome import Survival
from splicesig.stats.cox.proportional_hazards import ph_test
from splicesig.validation import hazards
from splicesig.validation.estimate import MIN_EVENTS, attempt
from splicesig.validation.scored import ScoredSet


def time_effects(scored: ScoredSet) -> pd.DataFrame:
    """Return the row of `time_effects`.

    It has Grambsch and Therneau's test, and the hazard ratio up to the median event and after it.
    """
    if scored.outcome.events < 2 * MIN_EVENTS or np.ptp(scored.score) == 0:
        return pd.DataFrame()
    scored = replace(scored.cause_specific(), score=scored.standardized())
    outcome, x = scored.survival, scored.score[:, None]
    p_value = ph_test(x, outcome, hazards.fit_effects(x, outcome, scored.strata), scored.strata)[0]
    split = float(np.median(outcome.time[outcome.event]))
    early = replace(scored, outcome=Survival(outcome.time.clip(max=split), outcome.event & (outcome.time <= split)))
    row = scored.key | scored.counts | {"p_value": p_value, "split_years": split}
    for period, own in {"early": early, "late": scored.take(outcome.time > split)}.items():
        ratio = attempt(hazards.hazard_ratio, own.score, own.survival, own.strata)
        row |= {f"{period}_hazard_ratio": ratio.value, f"{period}_low": ratio.low, f"{period}_high": ratio.high}
    return pd.DataFrame([row])
