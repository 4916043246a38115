"""A draft between two discovery assets. Only the filter changes its matrix, so only that asset stores one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd
from pydantic import TypeAdapter

from splicesig.assets.patients import training_set
from splicesig.assets.step import Step
from splicesig.discovery.draft import Count, Draft
from splicesig.resources.result import Result
from splicesig.resources.rows import gather
from splicesig.resources.store import Stored
from splicesig.signature.file import Model, Transform

_FITTED = TypeAdapter(tuple[Transform | None, Model | None, float | None])


def stored_draft(draft: Draft, before: Sequence[Stored] = ()) -> Result:
    """Stages only add rows to a draft's tables, and each asset stores those that it added."""
    earlier = sum((Counter(stored.about["tables"]) for stored in before), Counter[str]())
    return Result(
        {name: rows[earlier[name] :] for name, rows in draft.tables.items() if len(rows) > earlier[name]},
        private={"candidates": pd.DataFrame({"feature": draft.features}, dtype=str)},
        matrix=None if before else draft.training.matrix,
        record={
            "cohorts": draft.training.cohort.tolist(),
            "fitted": _FITTED.dump_python((draft.transform, draft.model, draft.cutoff), mode="json"),
            "funnel": [asdict(count) for count in draft.funnel],
            "notes": draft.notes,
            "reached": draft.reached,
        },
        counts={"features kept": len(draft.features), "training samples": len(draft.training.outcome)},
    )


def loaded_draft(step: Step, before: Sequence[Stored]) -> Draft:
    """The draft as these assets, from the filter on, left it."""
    matrix, record = before[0].matrix(), before[-1].record
    everyone = training_set(step, features=[""])
    kept = everyone.keys.get_indexer(pd.MultiIndex.from_arrays([record["cohorts"], matrix.samples]))
    transform, model, cutoff = _FITTED.validate_python(record["fitted"])
    names = {name for stored in before for name in stored.about["tables"]}
    return Draft(
        replace(everyone.take(kept), matrix=matrix),
        pd.Index(before[-1].table("candidates")["feature"].to_numpy(), dtype=object),
        transform,
        model,
        cutoff,
        {name: gather(name, before, []).drop("signature").to_pandas() for name in names},
        tuple(Count(**count) for count in record["funnel"]),
        tuple(record["notes"]),
        tuple(record["reached"]),
    )
