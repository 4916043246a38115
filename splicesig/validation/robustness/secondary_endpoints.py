"""Validating a signature's scores against a cohort's secondary endpoints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from splicesig.matrix import Tables
from splicesig.outcome import Survival
from splicesig.signature.file import Signature
from splicesig.validation.estimate import stack_tables
from splicesig.validation.metrics import ranking_rows
from splicesig.validation.risk_groups import risk_group_tables
from splicesig.validation.scored import ScoredSet


def secondary_tables(
    signature: Signature, scored: ScoredSet, outcomes: pd.DataFrame, horizons: Sequence[float]
) -> Tables:
    """Return the rows of `secondary_metrics`, `survival_curves` and `risk_groups`, from `secondary_outcomes`."""
    parts = []
    for endpoint, followed in by_endpoint(scored, outcomes):
        metrics = pd.DataFrame(ranking_rows(signature, followed, horizons)).assign(endpoint=endpoint)
        parts.append({"secondary_metrics": metrics} | risk_group_tables(signature, followed, endpoint))
    return stack_tables(parts)


def by_endpoint(scored: ScoredSet, outcomes: pd.DataFrame) -> Iterator[tuple[str, ScoredSet]]:
    """Yield each endpoint of `secondary_outcomes`, with the scored patients who have it."""
    for endpoint, rows in outcomes.set_index("sample").groupby("endpoint"):
        followed = scored.keep(scored.samples.isin(rows.index), "no scored patient has this endpoint")
        rows = rows.loc[followed.samples]
        outcome = Survival(rows["time_years"].to_numpy(float), rows["event"].to_numpy(float))
        yield str(endpoint), replace(followed, outcome=outcome)
