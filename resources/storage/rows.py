"""Gathering a warehouse table's rows from the stored results that add to it."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

import pandas as pd
import pyarrow as pa

from splicesig.resources.storage.conformity import conform, schema
from splicesig.resources.storage.store import Stored

Entry = Mapping[str, Any]


def _place(about: Entry) -> dict[str, Any]:
    return {key: about[key] for key in ("asset", "cohort", "signature")}


def _materialization(about: Entry) -> list[Entry]:
    row = _place(about) | {key: about[key] for key in ("fingerprint", "seconds", "seed")}
    row |= {key: json.dumps(about[key]) for key in ("settings", "versions")}
    return [row | {"computed_at": datetime.fromisoformat(about["computed_at"]), "is_current": True}]


# Tables about results, rather than in them.
_ABOUT: dict[str, Callable[[Entry], Sequence[Entry]]] = {
    "materializations": _materialization,
    "notes": lambda about: [_place(about) | {"note": note} for note in about["notes"]],
    "checks": lambda about: [_place(about) | {"name": name} | c for name, c in about["checks"].items()],
    "lineage": lambda about: [{"fingerprint": about["fingerprint"], "upstream": u} for u in about["upstream"]],
    "input_files": lambda about: [
        {"fingerprint": about["fingerprint"], "path": path, "sha256": digest}
        for path, digest in about["inputs"].items()
    ],
}
PROVENANCE = frozenset([*_ABOUT, "failures"])
"""The tables that publishing writes from what every result records, and that no asset does."""


def gather(name: str, results: Sequence[Stored], failures: Sequence[Entry]) -> pa.Table:
    if name == "failures":
        return conform(name, pd.DataFrame([_place(row) | {"message": row["message"]} for row in failures]))
    if name in _ABOUT:
        return conform(name, pd.DataFrame([row for stored in results for row in _ABOUT[name](stored.about)]))
    parts = [stored.arrow(name) for stored in results if name in stored.about["tables"]]
    empty = schema(name).empty_table()
    if not parts:
        return empty
    # A result that was stored before a column was added has NULL there.
    rows = pa.concat_tables([empty, *(_agreeing(parts) if name == "samples" else parts)], promote_options="default")
    return _each_feature_once(rows) if name == "features" and len(parts) > 1 else rows


def _each_feature_once(rows: pa.Table) -> pa.Table:
    """Return one row for each feature.

    Where cohorts describe a feature differently, a name beats NULL, and their order does not matter.
    """
    key = ["assay", "feature"]
    described = [column for column in rows.column_names if column not in key]
    merged = rows.group_by(key, use_threads=False).aggregate([(column, "min") for column in described])
    return merged.rename_columns({f"{column}_min": column for column in described}).select(rows.column_names)


def _agreeing(parts: list[pa.Table]) -> list[pa.Table]:
    """Return the cohorts' tables with the same types: a clinical column that is text in one becomes text in all."""
    text = {
        field.name
        for part in parts
        for field in part.schema
        if field.type == pa.string() and part[field.name].null_count < len(part)
    }
    numeric = {field.name for part in parts for field in part.schema if field.type == pa.float64()} - text
    kinds = dict.fromkeys(text, pa.string()) | dict.fromkeys(numeric, pa.float64())
    return [part.cast(pa.schema((f.name, kinds.get(f.name, f.type)) for f in part.schema)) for part in parts]
