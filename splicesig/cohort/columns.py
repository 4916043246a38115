"""Which clinical columns a study uses, and their values for each sample."""

import re
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from splicesig.cohort import variables
from splicesig.cohort.records import ClinicalRecords, describes_sample
from splicesig.cohort.tissue import clinical_columns, tissue_by_columns, tissue_by_name, tissue_columns
from splicesig.errors import InputError, some, suggest
from splicesig.io.clinical import presets
from splicesig.io.clinical.barcodes import barcode, respelled
from splicesig.io.clinical.read import ClinicalTable
from splicesig.io.formats.numbers import is_number
from splicesig.io.formats.words import phrase, words
from splicesig.readings import Reading
from splicesig.study.clinical import FOUND_UNASKED, Clinical, Endpoint
from splicesig.study.cohort import Cohort

OWN_COLUMNS = (
    *("sample", "patient", "tissue", "psi_sample", "expression_sample"),
    *("time_years", "event", "competing", "included", "eligible"),
)
"""The columns of `Samples.table` that come before the clinical ones."""
_OF_ANOTHER_TIME = re.compile(r"death|died|last|follow|relaps|recur|progress|event|meno|onset|smok|[mp]aternal")
"""An age or stage at such a time is not the one at diagnosis, and may give the outcome away."""


class MissingColumn(InputError):
    """A clinical table lacks a column. A command that has no study file gives its own advice after the `problem`."""

    def __init__(self, problem: str, name: str, advice: str) -> None:
        super().__init__(problem, name, advice)
        self.problem, self.name, self.advice = problem, name, advice

    def __str__(self) -> str:
        return f"{self.problem} {self.advice}"


def find_sources(
    given: Clinical,
    clinical: ClinicalTable,
    rows: pd.DataFrame,
    needed: list[str],
    wanted: list[str],
    strata: Sequence[str] = (),
) -> dict[str, str]:
    """The clinical table's column for each of our names. `rows` are those of the cohort's samples.

    It must have those that are `needed`, among which are the `strata`.
    """
    sources = {name: clinical.column(theirs) for name, theirs in given.columns.items() if theirs}
    is_preset = given.preset or (clinical.source and not given.id)
    for name, spellings in presets.VARIABLES.items():
        if name in given.columns:
            continue
        if is_preset or (name in (*needed, *wanted) and not clinical.find(name)):
            present = [clinical.column(column) for column in spellings if clinical.find(column)]
            filled = [column for column in present if _is_usable(name, rows[column], name in needed)]
            if filled := filled or _only_column_of(name, rows):
                sources.setdefault(name, filled[0])
    for name in [*needed, *wanted, *FOUND_UNASKED]:
        if name in (*sources, *given.columns, "sample") or (
            name in OWN_COLUMNS and name not in (*needed, *FOUND_UNASKED)
        ):
            continue
        if clinical.find(name):
            sources[name] = clinical.column(name)
        elif name in needed and name not in ("patient", "tissue"):
            hint = suggest(name, filter(None, clinical.rows.columns))
            fix = f"To use another, set `columns: {{{name}: COLUMN}}`."
            if name in strata:
                fix += f" If all these patients have the same {name}, set `columns: {{{name}: null}}`."
            raise MissingColumn(f"{clinical.place}: no column '{name}'. {hint}", name, fix)
    if clinical.source and clinical.source.patient in clinical.rows and "patient" not in given.columns:
        sources.setdefault("patient", str(clinical.source.patient))
    for name in sources:
        if name.casefold() in (*OWN_COLUMNS, "cohort") and name not in FOUND_UNASKED:
            raise InputError(f"{clinical.place}: '{name}' is a reserved name. Give the column another under `columns`.")
    return sources


def _only_column_of(name: str, rows: pd.DataFrame) -> list[str]:
    """The one column that has this word in its name and such values, as AGE_AT_DIAGNOSIS has; or none."""
    found = []
    for column in clinical_columns(rows):
        if name in words(column) and not _OF_ANOTHER_TIME.search(phrase(column)) and _is_usable(name, rows[column]):
            given = rows[column][~variables.is_unstated(rows[column])]
            # T and N stages are numbered too, and groups of ages are few.
            is_roman = given.map(variables.stage).notna() & given.str.contains("[iv]", case=False)
            if is_roman.mean() > 0.5 if name == "stage" else name == "sex" or given.nunique() > min(5, len(given) / 2):
                found.append(column)
    return found if len(found) == 1 else []


def readings_of(
    given: Clinical, clinical: ClinicalTable, endpoint: Endpoint | None, sources: Mapping[str, str]
) -> list[Reading]:
    """Which column was read for what."""

    def column(about: str, names: Sequence[str | None], setting: str | None, otherwise: str) -> Reading:
        read = "column " + ", or else ".join(map(repr, names)) if any(names) else "the rows' names"
        return Reading(about, read, "stated", setting) if setting else Reading(about, read, "proven", otherwise)

    readings = [column("id", [clinical.id], given.id and "id", "its values name the samples")]
    if endpoint:
        unit = f" in {endpoint.time_unit}" if endpoint.time_unit and not endpoint.start else ""
        time = column("time", endpoint.times, "time" if given.time else "preset", "")
        readings.append(time._replace(reading=time.reading + unit))
        event = column("event", [endpoint.event], "event_value" if given.event_values else None, "its name and values")
        readings.append(event)
    for name, source in sources.items():
        if name in given.columns or source.casefold() != name.casefold():
            readings.append(column(name, [source], "columns" if name in given.columns else None, "its name and values"))
    return readings


def _is_usable(name: str, column: pd.Series, needed: bool = False) -> bool:
    """A column that nobody asked for by name must not stop the study."""
    given = column[~variables.is_unstated(column)]
    if name == "stage":
        return any(map(variables.stage, given))
    if name == "sex" and not needed:
        try:
            variables.as_variable(name, given, "", True)
        except InputError:
            return False
    return len(given) > 0 and (name != "age" or bool(is_number(given).all()))


def find_stages(sources: dict[str, str], clinical: ClinicalTable, rows: pd.DataFrame, lines: pd.Index) -> pd.Series:
    """Stage I to IV on each of these lines, from any column that has it, whether or not the study uses it."""
    names = [sources.get("stage"), *map(clinical.find, presets.VARIABLES["stage"])]
    names += [name for name in clinical_columns(rows) if "stage" in words(name)]
    rows = rows[~rows.index.duplicated()]
    for name in filter(None, names):
        if list(rows.columns).count(name) == 1 and _is_usable("stage", rows[name]):
            return rows[name].map(variables.stage).reindex(lines)
    return pd.Series(None, lines, object)


def find_tissue_sources(cohort: Cohort, sources: dict[str, str], rows: pd.DataFrame, needed: list[str]) -> list[str]:
    """Further columns that tell tissue, unless the study names one. Takes a column of organs out of `sources`."""
    if "tissue" in cohort.clinical.columns:
        return []
    found = tissue_columns(rows)
    own = sources.get("tissue")
    if own and own not in found and "tissue" not in needed:
        stated = rows[own][~variables.is_unstated(rows[own])]
        if found or stated.map(variables.plain).nunique() <= 1:
            del sources["tissue"]
    return [name for name in found if name != sources.get("tissue")]


def refuse_outcome_among(
    names: Sequence[str], key: str, sources: dict[str, str], cells: pd.DataFrame, endpoint: Endpoint, place: str
) -> None:
    """The time, the event, or the event in other words, such as a vital status, among the `names` under `key`."""
    for name in filter(sources.__contains__, names):
        column = sources[name]
        pairs = pd.DataFrame({"value": cells[column].to_numpy(), "event": cells[endpoint.event].to_numpy()}).dropna()
        # Among few patients or few events, a real covariate may agree with the event by chance.
        alike = len(pairs.drop_duplicates()) == 2 == pairs.nunique().min() and pairs.value_counts().min() >= 10
        if alike or column in endpoint.columns_named:
            raise InputError(f"{place}: '{column}' is the outcome itself. Remove {name} from `{key}`.")


def refuse_unusable_strata(strata: pd.DataFrame, place: str) -> None:
    """Each column must leave patients to compare."""
    for name, levels in strata.items():
        if len(levels) and not levels.count():
            fix = f"If all have the same {name}, set `columns: {{{name}: null}}`."
            raise InputError(f"{place}: no patient has a value of {name}, which is under `strata`. {fix}")
        if levels.nunique() > max(20, levels.count() / 2):
            raise InputError(
                f"{place}: {name} has {levels.nunique():,} values in {levels.count():,} patients, too many for "
                "`strata`. If it is a quantity, name it under `covariates`."
            )


def add_patient_and_tissue(
    table: pd.DataFrame, records: ClinicalRecords, sources: dict[str, str], tissue_sources: list[str], reads_names: bool
) -> list[str]:
    """Adds `patient` and `tissue` to `table`, and returns notes."""

    def stated(name: str) -> list[str | None]:
        return list(records.cells[sources[name]]) if name in sources else [None] * len(table)

    samples = list(table["sample"])
    by_columns = tissue_by_columns(records.cells[tissue_sources])
    by_name = tissue_by_name(samples) if reads_names else [None] * len(samples)
    patients, tissues, grounds = [], [], set()
    for at, (sample, row, patient, tissue) in enumerate(
        zip(samples, records.ids, stated("patient"), stated("tissue"), strict=True)
    ):
        own, whose = barcode(sample), barcode(patient or sample)
        patients.append(whose.patient if whose else patient or row or sample)
        named = variables.tissue(tissue) if tissue and describes_sample(row, sample) else None
        if own:
            tissues.append(named or own.tissue)
            continue
        # A row that several samples share describes their patient, so their names say more than it does.
        says_more = by_name[at] if not (named or by_columns[at]) or respelled(row or "") != respelled(sample) else None
        found = says_more or (by_columns[at] if named in (None, "tumour") else None)
        tissues.append(found or named or "tumour")
        if found not in (None, "tumour"):
            grounds.add("the samples' names" if says_more else some(map(repr, tissue_sources)))
    table["patient"], table["tissue"] = patients, tissues
    fix = "To take it from one column or none, set `columns: {tissue: COLUMN}` or `{tissue: null}`."
    return [f"Tissue was read from {' and '.join(sorted(grounds))}. {fix}"] if grounds else []


def refuse_unknown_tissue(tissues: pd.Series, place: str) -> None:
    """An organ, say, is no evidence that a sample is not a tumour."""
    unknown = tissues[~tissues.isin(variables.TISSUES)]
    if len(unknown) > 0.1 * len(tissues):
        raise InputError(
            f"{place}: it is unclear whether the {len(unknown):,} samples whose tissue is "
            f"{some(sorted(set(unknown)))} are tumours. Name the tissues to use, as in "
            f"`keep: {{tissue: [tumour, {unknown.iloc[0]}]}}`, or set `columns: {{tissue: null}}` if all are tumours."
        )


def add_variables(
    table: pd.DataFrame,
    records: ClinicalRecords,
    sources: dict[str, str],
    place: str,
    categorical: Sequence[str],
    own_levels: Mapping[str, Collection[str]],
) -> list[str]:
    """Adds the study's variables to `table`, and returns notes."""
    notes = []
    for name, column in sources.items():
        if name not in ("patient", "tissue"):
            is_factor, text = name in (*categorical, "batch"), records.cells[column]
            values, remarks = variables.as_variable(name, text, place, is_factor, own_levels.get(name, ()))
            table[name] = values.to_numpy()
            notes += remarks
    return notes
