"""Each cohort's samples, and which of them are held out."""

from typing import Any

import pandas as pd

from splicesig.assets.declare import IfPresent, Partition, asset
from splicesig.assets.measurements import expression, psi
from splicesig.assets.step import Step
from splicesig.cohort.samples import assemble_samples
from splicesig.cohort.split import split_cohort
from splicesig.readers import gdc
from splicesig.readers.clinical import follow_up_file
from splicesig.resources.result import Check, Result

BALANCE_P = 0.01


def _columns(at: Partition) -> dict[str, Any]:
    study, discovery = at.study, at.source.role == "discovery"
    split = [study.split.column] if study.split.column and discovery else []
    return {
        "covariates": study.covariates,
        "required": [*study.labels, *split],
        "optional": study.markers.clinical,
        "categorical": study.categorical,
        "survival": study.has_survival,
    }


def _sample_settings(at: Partition) -> dict[str, Any]:
    own = {key: getattr(at.source, key) for key in ("role", "clinical", "keep", "secondary_endpoints")}
    file = at.source.clinical.file
    return _columns(at) | own | {"follow_up": follow_up_file(file) or IfPresent(file.with_name(gdc.FOLLOW_UP))}


@asset(
    by="cohort",
    group="patients",
    tables=["samples", "exclusions", "secondary_outcomes"],
    needs=[psi, expression],
    settings=_sample_settings,
)
def samples(step: Step) -> Result:
    """Each measured sample with its patient's outcome and clinical variables, or the reason it is left out."""
    names = (stored.samples if (stored := step.find(assay)) else None for assay in (psi, expression))
    cohort = assemble_samples(step.source, next(names), next(names), **_columns(step))
    return Result(
        {"samples": cohort.table, "exclusions": cohort.exclusions, "secondary_outcomes": cohort.secondary},
        notes=cohort.notes,
    )


@asset(
    by="cohort",
    group="patients",
    tables=["cohorts"],
    needs=[samples],
    settings=lambda at: {"endpoint": at.study.endpoint_of(at.cohort)},
)
def cohorts(step: Step) -> Result:
    """How many patients and events each cohort brings."""
    table = step.read(samples).table("samples")
    eligible = table["eligible"].any()
    used = table[table["eligible" if eligible else "included"]]
    counts = {
        "samples": len(table),
        "patients": used["patient"].nunique(),
        "events": int(used["event"].sum()) if eligible else None,
    }
    endpoint = step.study.endpoint_of(step.cohort) if eligible else None
    return Result({"cohorts": pd.DataFrame([counts | {"role": step.source.role, "endpoint": endpoint}])}, counts=counts)


def _split_settings(at: Partition) -> dict[str, Any]:
    study = at.study
    settings = {"role": at.source.role, "labels": study.labels, "survival": study.has_survival, "seed": 0}
    if at.source.role == "discovery":
        settings |= dict(study.split) | {"seed": study.seed if study.split.test else 0}
    return settings


@asset(
    by="cohort",
    group="patients",
    tables=["splits", "split_balance", "split_power"],
    needs=[samples],
    settings=_split_settings,
    checks={
        "patients_in_one_subset": "No patient has samples in both the training and the test subset.",
        "split_is_balanced": f"Training and test patients differ in no clinical variable at p < {BALANCE_P}.",
    },
)
def splits(step: Step) -> Result:
    """Who trains and who is held out, stratified by outcome, stage, sex and age, with balance and power."""
    table = step.read(samples).table("samples")
    tables = split_cohort(table, **_split_settings(step))
    subsets = tables["splits"].merge(table[["sample", "patient"]]).groupby("patient")["subset"].nunique()
    balance = tables["split_balance"]
    uneven = ", ".join(balance.loc[balance["p_value"] < BALANCE_P, "variable"].unique()) if len(balance) else ""
    return Result(
        tables,
        counts=tables["splits"]["subset"].value_counts().to_dict(),
        checks={
            "patients_in_one_subset": Check(not (subsets > 1).any(), f"{(subsets > 1).sum()} are in both."),
            "split_is_balanced": Check(not uneven, f"They differ in {uneven or 'no variable'}."),
        },
    )


def samples_by_subset(step: Step, cohort: str) -> pd.DataFrame:
    """The rows of `samples` that enter any analysis, with their `subset`. Needs `samples` and `splits`."""
    table = step.read(samples, cohort).table("samples")
    subset = step.read(splits, cohort).table("splits").set_index("sample")["subset"]
    return table.assign(subset=table["sample"].map(subset)).dropna(subset="subset")
