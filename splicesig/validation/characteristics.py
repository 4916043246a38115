"""The patients' baseline characteristics, as in a paper's first table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from splicesig.outcome import Survival
from splicesig.stats.metrics.incidence import incidence
from splicesig.validation.estimate import ResultRow

QUARTILES = {"lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75}
MAX_LEVELS = 20
OTHER_LEVELS, MISSING_LEVEL = "other levels", "missing"


def baseline_characteristics(clinical: pd.DataFrame, outcome: Survival | None) -> pd.DataFrame:
    """Return the rows of `baseline_characteristics` for one subset."""
    rows: list[ResultRow] = [{"variable": "patients", "patients": len(clinical)}]
    if outcome is not None and len(outcome):
        rows.append({"variable": "events", "patients": outcome.events})
        rows.append({"variable": "follow-up", **_follow_up(outcome)})
    for name, values in clinical.items():
        rows += [{"variable": name} | row for row in _describe(values)]
    table = pd.DataFrame(rows, columns=["variable", "level", "patients", *QUARTILES])
    counted = table["level"].notna() | (table["variable"] == "events")
    return table.assign(position=table.index + 1, share=(table["patients"] / len(clinical)).where(counted))


def _follow_up(outcome: Survival) -> ResultRow:
    """Return the quartiles of follow-up by reverse Kaplan-Meier: how long patients would be followed without events."""
    curve = incidence(Survival(outcome.time, ~outcome.event))
    reached = {name: curve.time[curve.risk >= share - 1e-9] for name, share in QUARTILES.items()}
    return {"patients": len(outcome)} | {name: t[0] if len(t) else np.nan for name, t in reached.items()}


def _describe(values: pd.Series) -> Iterator[ResultRow]:
    known = values.dropna()
    if is_numeric_dtype(values) and len(known):
        yield {"patients": len(known)} | {name: known.quantile(share) for name, share in QUARTILES.items()}
    else:
        counts = known.value_counts().sort_index()
        common = counts.nlargest(MAX_LEVELS).sort_index()
        yield from ({"level": level, "patients": count} for level, count in common.items())
        if len(common) < len(counts):
            yield {"level": OTHER_LEVELS, "patients": len(known) - common.sum()}
    if len(known) < len(values):
        yield {"level": MISSING_LEVEL, "patients": len(values) - len(known)}
