"""Where features stood in each signature's screen, and which signatures hold them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from splicesig.explore.lookup import Feature
from splicesig.explore.results import Results
from splicesig.formatting import p_number, p_text, significant
from splicesig.phrases import counted

# A regulator has its gene's name, but its activity is not that gene's expression.
_SIGNATURES = """
    SELECT signature, assay, count(p_value) AS tested, count(feature) > 0 AS screens
    FROM signatures s LEFT JOIN screen USING (signature)
    WHERE signature NOT IN (SELECT signature FROM regulators)
    GROUP BY ALL ORDER BY min(s.rowid)
"""
_SCREENED = """
    SELECT *, rank() OVER (PARTITION BY signature ORDER BY p_value NULLS LAST) AS rank,
        count(*) OVER (PARTITION BY signature, p_value) - 1 AS tied
    FROM screen QUALIFY feature IN ?
"""


@dataclass(frozen=True)
class Place:
    """One feature under one signature of its assay."""

    signature: str
    rank: int | None
    """By p-value in training patients, from 1."""
    tested: int
    is_member: bool
    text: str


def places(results: Results, features: Sequence[Feature]) -> dict[Feature, list[Place]]:
    """In the order of the signatures. One that has no screen is there only if it holds the feature."""
    names = sorted({name for feature in features for name in feature.spellings.values()})
    signatures = results.rows(_SIGNATURES)
    screened, members = (
        {(row["signature"], row["feature"]): row for row in results.rows(query, names).to_dict("records")}
        for query in (_SCREENED, "FROM signature_features WHERE feature IN ?")
    )
    discovery = set(results.cohorts.index[results.cohorts["role"] == "discovery"])
    found: dict[Feature, list[Place]] = {feature: [] for feature in features}
    for feature, own in found.items():
        for each in signatures[signatures["assay"] == feature.assay].itertuples():
            keys = [(each.signature, name) for name in feature.spellings.values()]
            row, member = (next(filter(None, map(rows.get, keys)), None) for rows in (screened, members))
            parts = [_in_screen(row, each.tested)] if row else []
            if each.screens and not row:
                is_measured = discovery & feature.spellings.keys()
                parts = ["filtered out before the screen" if is_measured else "not measured in any discovery cohort"]
            if member:
                weight = member["coefficient"]
                parts.append("in the signature" + f" with weight {significant(weight, 2)}" * bool(pd.notna(weight)))
            if parts:
                rank = int(row["rank"]) if row and pd.notna(row["p_value"]) else None
                own.append(Place(each.signature, rank, each.tested, bool(member), "; ".join(parts)))
    return found


def used_to_choose(results: Results, own: Sequence[Place]) -> set[tuple[str, str]]:
    """The cohorts and subsets that helped to make a signature which holds the feature, as under `selected_on`."""
    query = "SELECT DISTINCT cohort, subset FROM validation_metrics WHERE apparent AND signature IN ?::VARCHAR[]"
    used = results.rows(query, [place.signature for place in own if place.is_member])
    return set(used.itertuples(index=False, name=None))


def _in_screen(row: dict, tested: int) -> str:
    if pd.isna(row["p_value"]):
        return f"screened without an estimate ({row['status']})"
    tied = f", tied with {counted(row['tied'], 'other')}" if row["tied"] else ""
    fdr = f", q-value {p_number(row['q_value'])}" if pd.notna(row.get("q_value")) else ""
    dropped = "" if row["kept"] else ", not kept"
    return f"rank {row['rank']:,} of {tested:,} in the screen{tied} ({p_text(row['p_value'])}{fdr}){dropped}"
