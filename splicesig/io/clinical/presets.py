"""Known sources of clinical tables, and the columns that hold their ids, endpoints, age, sex and stage."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from splicesig.io.clinical import gdc
from splicesig.io.formats.header import fold
from splicesig.io.formats.words import phrase
from splicesig.io.recount3.metadata import SAMPLE_COLUMNS
from splicesig.study.clinical import ENDPOINTS, Endpoint, TimeUnit

VARIABLES = {
    "age": (
        "age",
        "age_at_initial_pathologic_diagnosis",
        "age_at_index",
        "Diagnosis Age",
        "age_diag",
        "age (years)",
    ),
    "sex": ("sex", "gender", "sex_at_birth"),
    "stage": (
        "stage",
        "ajcc_pathologic_tumor_stage",
        "ajcc_pathologic_stage",
        "Neoplasm Disease Stage American Joint Committee on Cancer Code",
        "pathologic_stage",
        "ajcc_stage",
        "tumor_stage",
        "clinical_stage",
        "ajcc_clinical_stage",
        "figo_stage",
    ),
}
"""The columns that may hold each clinical variable. The first that has values for the cohort is used."""


@dataclass(frozen=True)
class Preset:
    name: str
    marks: tuple[str, ...]
    """Any of these columns gives the source away."""
    ids: tuple[str, ...]
    patient: str | None = None
    endpoints: Mapping[str, Endpoint] = field(default_factory=dict)


def _endpoints(unit: TimeUnit, columns: Mapping[str, tuple[str, str]]) -> dict[str, Endpoint]:
    return {name: Endpoint(time=time, time_unit=unit, event=event) for name, (time, event) in columns.items()}


_TCGA = _endpoints("days", {name: (f"{name}.time", name) for name in ("OS", "PFI", "DSS", "DFI", "PFS")})
_NATIVE = _endpoints("months", {name: (f"{name}_MONTHS", f"{name}_STATUS") for name in ENDPOINTS})
_EXPORT = _endpoints(
    "months",
    {
        "OS": ("Overall Survival (Months)", "Overall Survival Status"),
        "PFS": ("Progress Free Survival (Months)", "Progression Free Status"),
        "DSS": ("Months of disease-specific survival", "Disease-specific Survival status"),
        "DFS": ("Disease Free (Months)", "Disease Free Status"),
        "RFS": ("Relapse Free Status (Months)", "Relapse Free Status"),
    },
)

SOURCES = (
    Preset("GDC", (gdc.CONTRADICTION,), gdc.IDS, None, _TCGA),
    Preset("Xena", ("_PATIENT",), ("sample", "sampleID", "_PATIENT"), "_PATIENT", _TCGA),
    Preset("BCR Biotab", ("bcr_patient_uuid",), ("bcr_patient_barcode",), None, _TCGA),
    Preset("TCGAbiolinks samples", ("shortLetterCode",), ("barcode",), None, _TCGA),
    Preset("TCGAbiolinks", ("submitter_id",), ("bcr_patient_barcode", "submitter_id"), None, _TCGA),
    Preset("TCGA-CDR", ("bcr_patient_barcode",), ("bcr_patient_barcode",), None, _TCGA),
    Preset("cBioPortal", ("PATIENT_ID",), ("SAMPLE_ID", "PATIENT_ID"), "PATIENT_ID", _NATIVE),
    Preset(
        "cBioPortal export",
        ("Study ID", "Overall Survival Status"),
        ("Sample ID", "Patient ID"),
        "Patient ID",
        _EXPORT,
    ),
    Preset("TARGET", ("TARGET USI",), ("TARGET USI",)),
    Preset("GEO", ("geo_accession",), ("geo_accession", "title", "experiment_acc")),
    Preset("recount3", ("experiment_acc", "rail_id"), SAMPLE_COLUMNS),
)

_SAME_IN_TCGA = {"PFI": "PFS", "DFI": "DFS"}
"""cBioPortal's PanCancer Atlas studies hold TCGA-CDR's intervals under these names."""

_NAMED = {
    "OS": r"\bos\b|overall|^survival|^fu(time|stat)$|^vital status$|^event indicator$",
    "PFI": r"\bpfi\b",
    "PFS": r"\bpfs\b|progression free",
    "DSS": r"\bdss\b|disease specific",
    "DFI": r"\bdfi\b",
    "DFS": r"\bdfs\b|disease free",
    "RFS": r"\brfs\b|(recurrence|relapse) free",
}


_DEATH = ("days to death", "death days to")
_CONTACT = (
    *("days to last follow up", "days to last followup", "days last followup", "last contact days to"),
    *("days to last contact", "days to last known alive"),
)
_UNITS: dict[TimeUnit, str] = {"days": r"days?\b", "months": r"months?\b|\bmos\b", "years": r"years?\b|\byrs?\b"}


def stated_unit(column: str) -> TimeUnit | None:
    """Return the unit in a column's name. In `OS_5year` the year is a horizon, not the unit."""
    said = re.sub(r"\d+ \w+", "", phrase(column))
    units = [unit for unit, pattern in _UNITS.items() if re.search(pattern, said)]
    return units[0] if len(units) == 1 else None


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """Find a column as spelled, else in any case, else without GDC's prefix or GEO's remark if that leaves only one."""
    columns = list(columns)
    if name in columns:
        return name
    for spell in (
        fold,
        lambda column: re.sub(r"^(cases|demographic|diagnoses)\.| \(.*\)$|:ch1$", "", fold(column)),
    ):
        found = {column for column in columns if spell(column) == fold(name).removesuffix(":ch1")}
        if len(found) == 1:
            return found.pop()
    return None


def recognise(columns: Iterable[str]) -> Preset | None:
    # By exact spelling: anyone's table may have a `patient_id`.
    columns = set(columns)
    return next((s for s in SOURCES if columns.intersection(s.marks) and columns.intersection(s.ids)), None)


@lru_cache(maxsize=1 << 17)
def _words(column: str) -> str:
    return " ".join(re.split(r"[\W_]+", column.casefold())).strip()


def _is_time(column: str) -> bool:
    return bool(re.search(r"time|day|month|year", _words(column)))


def _named_endpoint(pattern: str, columns: list[str]) -> Endpoint | None:
    """Return the only time and the only event whose names say that they belong to this endpoint."""
    named = [column for column in columns if re.search(pattern, _words(column))]
    events = [
        c
        for c in named
        if re.search(r"event|stat|cens|death$|^\w{2,3}$", _words(c)) and not re.search("time", _words(c))
    ]
    times = [c for c in named if c not in events and _is_time(c)]
    if len(times) == 1 and not events and sum(map(_is_time, columns)) == 1:  # The only time goes with the only event.
        events = [column for column in columns if _words(column) in ("event", "status")]
    if len(times) != 1 or len(events) != 1:
        return None
    return Endpoint(time=times[0], time_unit=stated_unit(times[0]), event=events[0])


def _death_or_contact(columns: list[str]) -> Endpoint | None:
    """Return overall survival as TCGA's own tables keep it: the day of death, or else of the last contact."""
    by_words = {re.sub(" (demographic|diagnoses)$", "", _words(column)): column for column in columns}  # As at Xena.
    deaths, contacts = ([by_words[name] for name in names if name in by_words] for names in (_DEATH, _CONTACT))
    if not (deaths and contacts and "vital status" in by_words):
        return None
    return Endpoint(time=[deaths[0], *contacts], time_unit="days", event=by_words["vital status"])


def offered_endpoints(columns: Iterable[str]) -> dict[str, Endpoint]:
    """Return the presets that a table can give. A unit is left open unless the source or the name states it."""
    columns = list(columns)
    source = recognise(columns)
    offered = {}
    for name, pattern in _NAMED.items():
        known = source.endpoints.get(name) if source else None
        if known and known.time in columns and known.event in columns:
            offered[name] = known
        elif named := _named_endpoint(pattern, columns):
            offered[name] = named
        elif name == "OS" and (pieced := _death_or_contact(columns)):
            offered[name] = pieced
    return offered


def find_preset(preset: str, columns: Iterable[str], is_tcga: bool) -> Endpoint | None:
    offered, name = offered_endpoints(columns), preset.upper()
    # Firehose Legacy's DFS is another endpoint than TCGA-CDR's DFI, and its tables lack PFS and DSS.
    is_atlas = is_tcga and {"PFS", "DSS"} <= offered.keys()
    return offered.get(name) or (offered.get(_SAME_IN_TCGA.get(name, "")) if is_atlas else None)
