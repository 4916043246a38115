"""Reading clinical tables: the right sheet, its id column, and the columns that a study or a preset names."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some, suggest
from splicesig.io.clinical import gdc, geo, presets
from splicesig.io.clinical.barcodes import barcode, match_ids
from splicesig.io.formats.dates import is_date
from splicesig.io.formats.header import HEAD_ROWS, fold
from splicesig.io.formats.matrices.layout import ROW, holds_values
from splicesig.io.formats.numbers import is_missing
from splicesig.io.formats.source import beside
from splicesig.io.formats.tables.read import as_table, read_table, require_columns
from splicesig.io.formats.tables.reshaping import upright, with_one_header
from splicesig.io.formats.tables.sheets import Sheet, content_digest, read_sheets
from splicesig.io.kinds import look_at
from splicesig.io.recount3 import files as recount3
from splicesig.io.recount3.metadata import read_samples
from splicesig.study.clinical import Clinical, ClinicalInMatrix, Endpoint

_KNOWN_IDS = tuple(name for source in presets.SOURCES for name in source.ids)


@dataclass(frozen=True, eq=False)
class ClinicalTable:
    """A clinical table as text, indexed by line number, and the column that names samples or patients."""

    rows: pd.DataFrame
    id: str

    @property
    def place(self) -> str:
        return self.rows.attrs["place"]

    @cached_property
    def ids(self) -> pd.Series:
        return self.rows[self.id][self.rows[self.id] != ""]

    @cached_property
    def source(self) -> presets.Preset | None:
        return presets.recognise(self.rows.columns)

    def find(self, name: str) -> str | None:
        return presets.find_column(name, self.rows.columns)

    def column(self, name: str) -> str:
        """Return the table's spelling of a column that must exist."""
        found = self.find(name) or name
        require_columns(self.rows, [found])
        return found

    def preset(self, name: str) -> Endpoint | None:
        return presets.find_preset(name, self.rows.columns, any(map(barcode, self.ids[:10])))

    def endpoint(self, given: Endpoint, key: str = "clinical") -> Endpoint:
        """Return the endpoint with its preset filled in, and columns as the table spells them."""
        times, unit, event = given.times, given.time_unit, given.event
        if given.preset:
            if not (known := self.preset(given.preset)):
                offered = presets.offered_endpoints(self.rows.columns)
                choice = (
                    f"Choose {' or '.join(f'`preset: {name}`' for name in offered)}, or name" if offered else "Name"
                )
                raise InputError(
                    f"{self.place}: has no columns for `preset: {given.preset}`. "
                    f"{choice} `time`, `time_unit` and `event` under `{key}`."
                )
            if times in ([], known.times) and known.time_unit:
                if unit not in (None, known.time_unit):
                    raise InputError(
                        f"{self.place}: '{known.times[0]}' is in {known.time_unit}, not {unit}. Remove `time_unit`."
                    )
                unit = known.time_unit
            times, event = times or known.times, event or known.event
        if not times or event is None:
            offered = presets.offered_endpoints(self.rows.columns)
            choice = f"`preset` (one of {some(offered, 10)}), or " if offered else ""
            raise InputError(
                f"{self.place}: choose the endpoint. Under `{key}`, give {choice}`time`, `time_unit` and `event`."
            )
        times, event = list(dict.fromkeys(map(self._outcome_column, times))), self._outcome_column(event)
        if given.start:
            return given.model_copy(update={"time": times, "start": self.column(given.start), "event": event})
        self._refuse_dates(times, key)
        if given.check_follow_up:
            self._refuse_mixed_endpoints(times, event)
        if unit is None and len(stated := set(map(presets.stated_unit, times))) == 1:
            unit = stated.pop()
        if unit is None:
            raise InputError(f"{self.place}: give `time_unit` (days, months or years) for '{times[0]}' under `{key}`.")
        return given.model_copy(update={"time": times, "time_unit": unit, "event": event})

    def _holds_dates(self, name: str) -> bool:
        given = self.rows[name][~is_missing(self.rows[name])][:20]
        return 2 * sum(map(is_date, given)) > len(given)

    def _refuse_dates(self, times: list[str], key: str) -> None:
        for time in filter(self._holds_dates, times):
            names = self.rows.columns.drop_duplicates(keep=False)[:1000]
            others = some((name for name in names if name not in times and self._holds_dates(name)), 10)
            raise InputError(
                f"{self.place}: '{time}' holds dates, not durations. Under `{key}`, set `start` to the column with "
                "the date on which follow-up began, and `time` to the dates of the event and of the last contact, "
                f"as a list. {f'Its other dates: {others}.' if others else 'This table has no other dates.'}"
            )

    def _outcome_column(self, name: str) -> str:
        if self.find(name) is None and (offered := presets.offered_endpoints(self.rows.columns)):
            pairs = some((f"{some(each.times)} and {each.event} ({preset})" for preset, each in offered.items()), 10)
            raise InputError(f"{self.place}: no column '{name}'. Its times and events, with their `preset`: {pairs}.")
        return self.column(name)

    def _first_given(self, times: list[str]) -> pd.Series:
        return self.rows[times].apply(lambda column: column.mask(is_missing(column))).stack().groupby(level=0).first()

    def _refuse_mixed_endpoints(self, times: list[str], event: str) -> None:
        offered = presets.offered_endpoints(self.rows.columns).values()
        own = next((each.times for each in offered if each.event == event), times)
        if own != times and any(times[0] in each.times for each in offered):
            theirs, ours = self._first_given(times).align(self._first_given(own), join="inner")
            # Some endpoints, such as OS and DSS, have the same times. A day of death has no such excuse.
            if (theirs != ours).mean() > (0.05 if len(own) == 1 else 0):
                raise InputError(
                    f"{self.place}: the time of the event '{event}' is {', or else '.join(map(repr, own))}, "
                    f"not '{times[0]}'. Set `time: [{', '.join(own)}]`, correct `event` or, if this is meant, "
                    "set `check_follow_up: false`."
                )


def _below_biotab_headers(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows under a BCR Biotab header, which hold other names for the columns and their CDE ids."""
    last = [at for at, cell in enumerate(table.iloc[:2, 0]) if cell.startswith("CDE_ID")]
    return table.iloc[last[0] + 1 :] if last else table


def _tidy(sheet: Sheet, columns: Sequence[str], follow_up: Path | None) -> pd.DataFrame:
    place = sheet.place
    if (table := geo.series_samples(sheet)) is None:
        sheet = with_one_header(upright(sheet, columns))
        table = _below_biotab_headers(as_table(sheet, near=[*columns, *_KNOWN_IDS]))
    if any(name.startswith("characteristics_ch") for name in table.columns):
        table = geo.with_characteristics(table)
    elif gdc.is_gdc(table):
        table = gdc.one_row_a_patient(table, read_table(follow_up, optional=gdc.IDS) if follow_up else None)
    if "geo_accession" in table:
        table = geo.with_experiments(table)
    table.attrs = {"place": place, "sheet": sheet.name}
    return table


@lru_cache(maxsize=4)
def _tables(
    path: Path,
    follow_up: Path | None,
    digests: tuple[bytes, ...],
    columns: tuple[str, ...],
    variables: tuple[str, ...],
    sheet: str | None,
) -> list[pd.DataFrame]:
    """Return each sheet as a tidy table.

    They are cached by content, because cohorts share a workbook that is slow to read.
    """
    if (name := recount3.name_of(path)) and name.is_metadata:
        return [read_samples(path)]
    sheets = read_sheets(path, geo.VALUES_BEGIN, (*columns, *variables))
    if sheet is not None:
        names = [each.name for each in sheets if each.name]
        if not (sheets := [each for each in sheets if fold(each.name or "") == fold(sheet)]):
            raise InputError(f"{path}: no sheet '{sheet}'. {suggest(sheet, names)}")
    tables = {each.name: _tidy(each, columns, follow_up) for each in sheets}
    main, extra = tables.get("TCGA-CDR"), tables.get("ExtraEndpoints")
    key = "bcr_patient_barcode"
    if main is not None and extra is not None and key in main and main[key].equals(extra.get(key)):
        for name in extra.columns.difference(main.columns):
            main[name] = extra[name]
    return list(tables.values())


def read_clinical_sheets(
    path: Path, columns: Sequence[str] = (), sheet: str | None = None, variables: Sequence[str] = ()
) -> list[pd.DataFrame]:
    """Return each sheet as a table that must not be changed. `columns` help to find the header.

    They and `variables` are read even from among the genes of a wide table.
    """
    follow_up = follow_up_file(path)
    digests = tuple(map(content_digest, filter(None, (path, follow_up))))
    return _tables(path, follow_up, digests, tuple(columns), tuple(variables), sheet)


def follow_up_file(path: Path) -> Path | None:
    """Return gDC's table of later contacts, where one lies beside this clinical table."""
    return beside(path, gdc.FOLLOW_UP)


def _with_samples(patients: pd.DataFrame, path: Path) -> pd.DataFrame:
    samples = read_clinical_sheets(path)[0]
    require_columns(samples, ["PATIENT_ID", "SAMPLE_ID"])
    require_columns(patients, ["PATIENT_ID"])
    added = samples[["PATIENT_ID", *samples.columns.difference(patients.columns)]].set_index("PATIENT_ID")
    joined = patients.join(added, on="PATIENT_ID")
    joined = joined.where(joined.notna(), "")
    joined.attrs = patients.attrs
    return joined


def _id_columns(rows: pd.DataFrame, given: str | None) -> list[str]:
    if given is not None:
        names = [presets.find_column(given, rows.columns)]
    elif source := presets.recognise(rows.columns):
        names = list(source.ids)
    else:
        names = [""] if list(rows.columns).count("") == 1 and not rows.columns[0] else []  # R's row names.
    return [name for name in names if name is not None and name in rows]


def _with_ids(rows: pd.DataFrame, clinical: Clinical) -> Iterator[ClinicalTable]:
    """Yield the table once for each column that could be its id. The samples later show which of them is."""
    names = _id_columns(rows, clinical.id)
    for name in names:
        first, *others = np.flatnonzero(rows.columns == name)
        if not others:
            yield ClinicalTable(rows, name)
            continue
        distinct = [f"{own} ({at + 1})" if at in others else own for at, own in enumerate(rows.columns)]
        renamed = rows.set_axis(distinct, axis=1)
        yield from (ClinicalTable(renamed, distinct[at]) for at in (first, *others))
    if isinstance(clinical, ClinicalInMatrix) and not (names or clinical.id) and (table := numbered(rows)):
        yield table


def numbered(rows: pd.DataFrame) -> ClinicalTable | None:
    """Return the table under the names that a matrix gives unnamed rows, or None unless its first column has values."""
    if not holds_values(rows.columns[0], rows.iloc[:HEAD_ROWS, 0]):
        return None
    return ClinicalTable(rows.assign(**{ROW: [f"{ROW} {at + 1}" for at in range(len(rows))]}), ROW)


def _candidates(clinical: Clinical, variables: Sequence[str] = ()) -> list[ClinicalTable]:
    """Return the sheets that have most of the named columns, once for each column that could be their id."""
    named = [name for name in (clinical.id, *clinical.columns_named, *clinical.columns.values()) if name]
    sheets = read_clinical_sheets(clinical.file, named, clinical.sheet, variables)
    if clinical.sample_file:
        sheets = [_with_samples(rows, clinical.sample_file) for rows in sheets]
    tables = [table for rows in sheets for table in _with_ids(rows, clinical)]
    if not tables:
        largest = max(sheets, key=lambda rows: rows.size)
        if len(largest.columns) > 20 and look_at(clinical.file)[0].kind in ("psi", "expression"):
            raise InputError(
                f"{clinical.file}: looks like a matrix, but is named under `clinical`. "
                "Are the files swapped? If not, set `id` to its column that names the samples."
            )
        require_columns(largest, [clinical.id] if clinical.id else [])
        raise InputError(
            f"{largest.attrs['place']}: give `id` under `clinical`, the column that names the samples. "
            f"Choose from: {some(largest.columns, 20)}."
        )
    found = [
        sum(table.find(name) is not None for name in named) + bool(clinical.preset and table.preset(clinical.preset))
        for table in tables
    ]
    tables = [table for table, count in zip(tables, found, strict=True) if count == max(found)]
    for table in tables:
        table.column(table.id)
    return tables


def clinical_ids(clinical: Clinical) -> frozenset[str]:
    """Return the ids on any sheet that has the columns."""
    return frozenset(name for table in _candidates(clinical) for name in table.ids)


def read_clinical(clinical: Clinical, samples: Sequence[str], columns: Iterable[str] = ()) -> ClinicalTable:
    """Read the clinical sheet that matches most of `samples` and, among those, has most of `columns`."""
    columns = list(columns)
    tables = _candidates(clinical, columns)
    matches = [match_ids(samples, table.ids) for table in tables]
    if not any(matches):
        raise InputError(
            f"{tables[0].place}: no id in column '{tables[0].id}' names a measured sample. "
            f"Ids: {some(tables[0].ids.unique(), 3) or 'none'}. Samples: {some(sorted(samples), 3)}. "
            "Set `id` under `clinical` to the column with the samples' names."
        )
    scores = [
        (len(matched), sum(table.find(name) is not None for name in columns))
        for table, matched in zip(tables, matches, strict=True)
    ]
    best, *rivals = [at for at, score in enumerate(scores) if score == max(scores)]
    for rival in rivals:
        if tables[rival].rows is not tables[best].rows and _differ(tables[best], tables[rival], matches[best]):
            names = " and ".join(f"'{tables[at].rows.attrs['sheet']}'" for at in (best, rival))
            raise InputError(
                f"{clinical.file}: sheets {names} both fit, and differ. Choose one with `sheet` under `clinical`."
            )
    return tables[best]


def _differ(one: ClinicalTable, other: ClinicalTable, matches: dict[str, list[str]]) -> bool:
    ids = {name for names in matches.values() for name in names}
    shared = [name for name in one.rows.columns.unique() if name and name in other.rows]
    first, second = (
        {*map(tuple, table.rows.loc[table.rows[table.id].isin(ids), shared].to_numpy())} for table in (one, other)
    )
    return first != second
