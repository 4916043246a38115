"""The assets that list each cohort's samples and hold some out, and the helpers that read their results."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.assets.definition import MAIN_LINE, Dep, asset
from splicesig.assets.inputs.cohorts import cohorts
from splicesig.assets.inputs.enrolment import Enrolment, SplitSettings
from splicesig.assets.inputs.measurements import expression, psi
from splicesig.cohort.records import join_assays
from splicesig.cohort.samples import Samples
from splicesig.cohort.split import split_cohort
from splicesig.population import stratifiers_in
from splicesig.readings import readings_table
from splicesig.resources.result import Check, Result
from splicesig.resources.step import Step
from splicesig.resources.storage.store import Stored

BALANCE_P = 0.01
PROFILE_FEATURES = 5000
_OF_THE_TABLE = "column "
"""The prefix that keeps the names of a user's columns apart from our own where they are stored."""


@asset(
    by="cohort",
    group_name="patients",
    tables=["samples", "cohorts", "exclusions", "secondary_outcomes", "readings"],
    deps=[
        Dep(cohorts, when=lambda at: not (isinstance(at.source.psi, Path) or at.source.supplies_expression)),
        psi,
        expression,
    ],
    settings=Enrolment.of,
    files=lambda at: at.source.clinical,
)
def samples(step: Step, settings: Enrolment) -> Result:
    """Each measured sample with its patient's outcome and clinical variables, or the reason it is left out."""
    found = enrol(step, settings)
    table, eligible = found.table, found.table["eligible"].any()
    used = table[table["eligible" if eligible else "included"]]
    counts = {
        "role": settings.cohort.role,
        "endpoint": settings.endpoint if eligible else None,
        "samples": len(table),
        "patients": used["patient"].nunique(),
        "events": int(used["event"].sum()) if eligible else None,
    }
    tables = {"samples": table, "exclusions": found.exclusions, "secondary_outcomes": found.secondary}
    return Result(
        tables | {"cohorts": pd.DataFrame([counts]), "readings": readings_table(found.readings)},
        private={"described": found.described.add_prefix(_OF_THE_TABLE).reset_index()},
        record={"covariates": settings.covariates, "strata": settings.strata},
        counts=counts,
        notes=found.notes,
    )


def enrol(step: Step, settings: Enrolment) -> Samples:
    """Return the cohort's measured samples joined to its clinical table. Needs `psi` and `expression`."""
    matrices = [step.find(assay) for assay in (psi, expression)]
    psi_samples, expression_samples = (stored.samples if stored else None for stored in matrices)
    features = {name for stored in filter(None, matrices) for name in stored.features}
    # Arrays are normalized after their patients are chosen, so their values can have no part in that.
    are_arrays = any("rma" in stored.record for stored in filter(None, matrices))
    profiles = None if are_arrays else partial(_profiles, *matrices)
    return settings.assemble(psi_samples, expression_samples, features, profiles)


def _profiles(psi: Stored | None, expression: Stored | None) -> pd.DataFrame:
    """Return evenly spaced features of both assays, under the names that `samples` gives the samples."""
    names = join_assays(*(list(stored.samples) if stored else [] for stored in (psi, expression))).set_index("sample")
    parts = []
    for column, stored in {"psi_sample": psi, "expression_sample": expression}.items():
        if stored:
            own = names[column].dropna()
            matrix = stored.matrix(stored.features[:: len(stored.features) // PROFILE_FEATURES + 1], own)
            parts.append(pd.DataFrame(matrix.values, columns=own.index, dtype=float))
    return pd.concat(parts, ignore_index=True)


@asset(
    by="cohort",
    group_name=MAIN_LINE,
    tables=["splits", "split_balance", "split_power"],
    deps=[samples],
    settings=SplitSettings.of,
    checks={"split_is_balanced": f"Training and test patients differ in no clinical variable at p < {BALANCE_P}."},
)
def splits(step: Step, settings: SplitSettings) -> Result:
    """Who trains and who is held out, stratified by outcome and covariates, with balance and power."""
    stored = step.read(samples)
    table = stored.table("samples")
    tables = split_cohort(table, **asdict(settings))
    members = table.assign(subset=table["sample"].map(tables["splits"].set_index("sample")["subset"]))
    checks = {}
    if len(balance := tables["split_balance"]):
        uneven = ", ".join(balance.loc[balance["p_value"] < BALANCE_P, "variable"].unique())
        checks["split_is_balanced"] = Check(
            not uneven, f"Training and test patients differ in {uneven or 'no variable'}."
        )
    return Result(
        tables,
        private={
            "members": members.dropna(subset="subset"),
            "secondary": stored.table("secondary_outcomes"),
            "described": stored.table("described"),
        },
        record=stored.record,
        counts=tables["splits"]["subset"].value_counts().to_dict(),
        checks=checks,
    )


def samples_by_subset(step: Step, cohort: str) -> pd.DataFrame:
    """Return the rows of `samples` that enter any analysis, with their `subset`. Needs `splits`."""
    return step.read(splits, cohort).table("members")


def described_columns(step: Step, cohort: str) -> pd.DataFrame:
    """Return every column of the clinical table but the outcome, by sample. Needs `splits`."""
    table = step.read(splits, cohort).table("described").set_index("sample")
    return table.rename(columns=lambda name: name.removeprefix(_OF_THE_TABLE))


def stratifiers_of(step: Step, cohort: str, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return the batch and the study's `strata` of these rows of `samples`. Needs `splits`."""
    return stratifiers_in(rows, step.read(splits, cohort).record["strata"])


def secondary_outcomes(step: Step, cohort: str) -> pd.DataFrame:
    """Return the cohort's rows of `secondary_outcomes`. Needs `splits`."""
    return step.read(splits, cohort).table("secondary")
