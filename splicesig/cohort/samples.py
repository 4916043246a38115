"""A cohort's samples: who each belongs to, what happened to them, and why any is left out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from splicesig.cohort import columns
from splicesig.cohort.choice import Profiles, keep_one_a_patient
from splicesig.cohort.columns import OWN_COLUMNS
from splicesig.cohort.exclusions import check_usable, exclude, not_included
from splicesig.cohort.follow_up import follow_up
from splicesig.cohort.patients import find_patient_column, join_other_tissue, join_replicates
from splicesig.cohort.recoding import in_years, recoded
from splicesig.cohort.records import ClinicalRecords, find_records, join_assays, matched_rows
from splicesig.cohort.unnamed import IDENTIFYING, read_unnamed
from splicesig.cohort.variables import TISSUES
from splicesig.errors import some
from splicesig.io.clinical import gdc
from splicesig.io.clinical.barcodes import barcode, respelled
from splicesig.io.clinical.read import ClinicalTable, read_clinical
from splicesig.readings import Reading
from splicesig.study.clinical import FOUND_UNASKED, Endpoint
from splicesig.study.cohort import Cohort


@dataclass(frozen=True, eq=False)
class Samples:
    table: pd.DataFrame
    """One row a measured sample. `included` has a clinical row and passes `keep`; `eligible` also enters
    survival analysis. Clinical columns are float64 if linear, else text with None for missing."""
    exclusions: pd.DataFrame
    """`sample` and `reason`."""
    secondary: pd.DataFrame
    """`sample`, `endpoint`, `time_years` and `event`, where that endpoint is known."""
    notes: tuple[str, ...]
    described: pd.DataFrame
    """By sample, every clinical column but the outcome, whether or not the study names it."""
    readings: tuple[Reading, ...]


def assemble_samples(
    cohort: Cohort,
    psi_samples: Iterable[str] | None,
    expression_samples: Iterable[str] | None,
    *,
    covariates: Sequence[str] = (),
    strata: Sequence[str] = (),
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    categorical: Sequence[str] = (),
    survival: bool = True,
    features: Collection[str] = (),
    profiles: Profiles | None = None,
) -> Samples:
    """Join the measured samples to the clinical table. Without `survival`, no time or event is needed.

    The `optional` columns and the secondary endpoints only describe patients, and never decide who is analysed.
    `features` are the measured ones, which the table may hold too. `profiles` can show that samples are replicates.
    """
    table = join_assays(*([] if names is None else list(names) for names in (psi_samples, expression_samples)))
    samples, given, discovery = list(table["sample"]), cohort.clinical, cohort.role == "discovery"
    # A validation cohort may serve the classifiers of a study that also has survival signatures.
    survival = survival and (discovery or given.is_given or not required)

    criteria = [*cohort.keep, *cohort.drop]
    clinical = read_clinical(given, samples, [*covariates, *strata, *required, *optional, *criteria])
    needed = [*required, *criteria, *strata]
    rows = matched_rows(clinical, samples)
    sources = columns.find_sources(given, clinical, rows, needed, [*covariates, *optional], strata)
    endpoint, notes = clinical.endpoint(given) if survival or given.is_given else None, list[str]()
    if given.recode:
        clinical = recoded(clinical, given, sources, endpoint, notes)
        rows = matched_rows(clinical, samples)
    tissue_sources = columns.find_tissue_sources(cohort, sources, rows, needed)
    secondary = {
        name: clinical.endpoint(each, f"secondary_endpoints.{name}")
        for name, each in cohort.secondary_endpoints.items()
    }
    has_patients = "patient" in (*sources, *given.columns) or all(map(barcode, samples))
    if not has_patients and (found := find_patient_column(rows, clinical, endpoint)):
        sources["patient"] = found
        notes.append(f"Samples with the same '{found}' count as one patient's.")
    outcome_columns = [name for each in (endpoint, *secondary.values()) if each for name in each.columns_named]
    extra = list(filter(None, (clinical.find(name) for name in (given.competing_event, gdc.CONTRADICTION) if name)))
    tissue_sources = [name for name in tissue_sources if name not in outcome_columns and not all(map(barcode, samples))]
    deciding = [column for name, column in sources.items() if name in (*needed, *covariates, *FOUND_UNASKED)]
    deciding += [*tissue_sources, *(endpoint.columns_named if endpoint else ()), *extra]
    records = find_records(clinical, samples, deciding, [*sources.values(), *outcome_columns])
    stages = columns.find_stages(sources, clinical, rows, records.cells.index)

    if endpoint and survival:
        for key, names in {"covariates": covariates, "strata": strata}.items():
            columns.refuse_outcome_among(names, key, sources, records.cells, endpoint, clinical.place)
    notes += columns.add_patient_and_tissue(
        table, records, sources, tissue_sources, given.columns.get("tissue", "") is not None
    )
    notes += columns.add_variables(table, records, sources, clinical.place, [*categorical, *strata], given.recode)
    readings = columns.readings_of(given, clinical, endpoint, sources)
    readings += in_years(table, given, sources, [*covariates, *optional], clinical.place)
    for name in covariates:
        if name not in table:
            table[name] = np.nan
            if name not in given.columns:
                notes.append(
                    f"{given.file.name} has no column for {name}, so nothing in this cohort is adjusted for it. "
                    f"If another column holds it, set `columns: {{{name}: COLUMN}}`."
                )
    notes += _affixes(samples, records) + _unmatched(samples, records, clinical)

    reasons = not_included(table, records, cohort, clinical.place, notes)
    table["included"] = reasons == ""
    # To `keep` values of a column that tells the tissue is to choose the tissue.
    if not any(
        name == "tissue" or sources[name] in tissue_sources for name in cohort.keep if name in (*sources, "tissue")
    ):
        if survival:
            columns.refuse_unknown_tissue(table.loc[table["included"], "tissue"], clinical.place)
        exclude(reasons, table["tissue"] != "tumour", "tissue is " + table["tissue"])
    before_outcome = reasons.copy()
    outcome = _outcome(records, clinical, endpoint, stages, notes, given.competing_event)
    table = table.join(outcome.drop(columns="problem"))
    exclude(reasons, outcome["problem"] != "", outcome["problem"])
    if not has_patients and "patient" not in sources:
        notes += join_replicates(table) + join_other_tissue(table)
    own_rows = rows[~rows.index.duplicated()].reindex(records.cells.index).set_axis(table.index)
    # Without survival analysis every sample is used, and the one that is `eligible` decides nothing.
    any_will_do = cohort.replicates or not survival
    chosen = keep_one_a_patient(reasons, table, own_rows, profiles, any_will_do, clinical.place)
    readings += chosen if survival else []
    table["eligible"] = reasons == ""
    if survival:
        check_usable(table, reasons, clinical.place, discovery)

    left_out = ~table["eligible" if survival else "included"]
    columns.refuse_unusable_strata(table.loc[~left_out, [name for name in strata if name in table]], clinical.place)
    identifying = columns.find_sources(given, clinical, rows, [], list(IDENTIFYING))
    named = {name: column for name, column in (identifying | sources).items() if name not in ("patient", "tissue")}
    secondary_outcomes = _secondary(table[before_outcome == ""], records, clinical, secondary, stages, notes)
    # A tissue of no known kind is the text of a patient's cell.
    is_quoted = ~table["tissue"].isin(list(TISSUES)) & (reasons == "tissue is " + table["tissue"])
    causes = reasons.mask(is_quoted, "tissue is not known to be tumour")
    exclusions = pd.DataFrame({"sample": table["sample"], "reason": reasons, "cause": causes})
    return Samples(
        table[[*OWN_COLUMNS, *(name for name in table.columns if name not in OWN_COLUMNS)]],
        exclusions[left_out].reset_index(drop=True),
        secondary_outcomes,
        tuple(notes),
        read_unnamed(clinical, samples, named, {*outcome_columns, *extra, *features}),
        tuple(readings),
    )


def _affixes(samples: list[str], records: ClinicalRecords) -> list[str]:
    for sample, row in zip(samples, records.ids, strict=True):
        if row and not barcode(sample) and respelled(row) != respelled(sample):
            return [f"Samples were matched to ids by a part of their names, such as '{sample}' to '{row}'."]
    return []


def _unmatched(samples: list[str], records: ClinicalRecords, clinical: ClinicalTable) -> list[str]:
    if not (lost := [sample for sample, row in zip(samples, records.ids, strict=True) if row is None]):
        return []
    unused = some(sorted(set(clinical.ids) - set(records.ids)), 3) or "none"
    return [
        f"{len(lost):,} of {len(samples):,} samples have no clinical row: {some(lost, 3)}. "
        f"Ids without a sample: {unused}."
    ]


def _outcome(
    records: ClinicalRecords,
    clinical: ClinicalTable,
    endpoint: Endpoint | None,
    stages: pd.Series,
    notes: list[str],
    competing_event: str | None = None,
) -> pd.DataFrame:
    if endpoint is None:
        unknown = pd.array([None] * len(records.ids), "Int8")
        return pd.DataFrame({"time_years": np.nan, "event": unknown, "competing": unknown, "problem": "no endpoint"})
    outcome, remarks = follow_up(records.cells, clinical, endpoint, stages, competing_event)
    notes += remarks
    if gdc.CONTRADICTION in records.cells and endpoint.times == ["OS.time"]:
        contradictions = records.cells[gdc.CONTRADICTION].reset_index(drop=True)
        outcome["problem"] = contradictions.where(contradictions.notna(), outcome["problem"])
        outcome.loc[contradictions.notna(), ["time_years", "event"]] = None
    return outcome


def _secondary(
    candidates: pd.DataFrame,
    records: ClinicalRecords,
    clinical: ClinicalTable,
    endpoints: dict[str, Endpoint],
    stages: pd.Series,
    notes: list[str],
) -> pd.DataFrame:
    parts = [
        pd.DataFrame({"sample": [], "endpoint": [], "time_years": [], "event": []}).astype(
            {"sample": object, "endpoint": object, "event": "Int8"}
        )
    ]
    for name, endpoint in sorted(endpoints.items()):
        outcome = _outcome(records, clinical, endpoint, stages, notes).join(candidates["sample"], how="inner")
        known = outcome[outcome["problem"] == ""]
        parts.append(known.assign(endpoint=name)[parts[0].columns])
    return pd.concat(parts[1:] or parts, ignore_index=True)
