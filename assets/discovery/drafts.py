"""Helpers with which the discovery assets store a draft signature and read it back from their parents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd
from pydantic import TypeAdapter

from splicesig.discovery.draft import Count, Draft
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Tables
from splicesig.outcome import Labels, Survival
from splicesig.resources.result import Result
from splicesig.resources.storage.rows import gather
from splicesig.resources.storage.store import Stored
from splicesig.signature.file import Model, Transform

_FITTED = TypeAdapter(tuple[Transform | None, Model | None, float | None])
_OUTCOME = ("time", "event", "competing", "positive")


def stored_draft(draft: Draft, before: Sequence[Stored] = ()) -> Result:
    """Return the result that stores a draft, with only the table rows that were added since the results `before`.

    Stages only add rows to a draft's tables. Only the filter changes its training set, so only that asset stores it.
    """
    earlier = sum((Counter(stored.about["tables"]) for stored in before), Counter[str]())
    return Result(
        {name: rows[earlier[name] :] for name, rows in draft.tables.items() if len(rows) > earlier[name]},
        private={"candidates": pd.DataFrame({"feature": draft.features}, dtype=str)}
        | ({} if before else _patients(draft.training)),
        matrix=None if before else draft.training.matrix,
        record={
            "assay": draft.training.assay,
            "sources": sorted(draft.training.sources),
            "fitted": _FITTED.dump_python((draft.transform, draft.model, draft.cutoff), mode="json"),
            "funnel": [asdict(count) for count in draft.funnel],
            "notes": draft.notes,
            "reached": draft.reached,
        },
        counts={"features kept": len(draft.features), "training samples": len(draft.training.outcome)},
    )


def _patients(training: TrainingSet) -> Tables:
    outcome = {name: value for name, value in vars(training.outcome).items() if name in _OUTCOME and value is not None}
    who = {"cohort": training.cohort, "patient": training.patient}
    # A table without columns would lose its rows.
    return {
        "patients": pd.DataFrame(who | outcome),
        "covariates": training.clinical.assign(**{"": 0}),
        "stratifiers": pd.DataFrame(training.stratifiers, range(len(training))).assign(**{"": 0}),
    }


def _training(filtered: Stored) -> TrainingSet:
    rows, stratifiers = filtered.table("patients"), filtered.table("stratifiers").drop(columns="")
    outcome = {name: rows[name].to_numpy() for name in _OUTCOME if name in rows}
    return TrainingSet(
        Labels(**outcome) if "positive" in outcome else Survival(**outcome),
        filtered.table("covariates").drop(columns=""),
        stratifiers={name: levels.to_numpy(object, na_value=None) for name, levels in stratifiers.items()},
        matrix=filtered.matrix(),
        assay=filtered.record["assay"],
        cohort=rows["cohort"].to_numpy(),
        patient=rows["patient"].to_numpy(),
        sources=frozenset(filtered.record["sources"]),
    )


def loaded_draft(before: Sequence[Stored]) -> Draft:
    """Return the draft as the results `before`, from the filter's on, left it."""
    record = before[-1].record
    transform, model, cutoff = _FITTED.validate_python(record["fitted"])
    names = {name for stored in before for name in stored.about["tables"]}
    return Draft(
        _training(before[0]),
        pd.Index(before[-1].table("candidates")["feature"].to_numpy(), dtype=object),
        transform,
        model,
        cutoff,
        {name: gather(name, before, []).drop("signature").to_pandas() for name in names},
        tuple(Count(**count) for count in record["funnel"]),
        tuple(record["notes"]),
        tuple(record["reached"]),
    )
