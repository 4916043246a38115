"""New patients' covariates, read as a study reads them and coded as a signature's combined model is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from splicesig.cohort.columns import find_sources
from splicesig.cohort.records import find_records, matched_rows
from splicesig.cohort.variables import as_variable, has_value, is_unstated
from splicesig.errors import InputError, some, suggest
from splicesig.io.clinical.barcodes import match_ids
from splicesig.io.clinical.read import read_clinical, read_clinical_sheets
from splicesig.io.formats.header import fold
from splicesig.io.formats.numbers import to_numbers
from splicesig.signature.risk import Combined, Covariate
from splicesig.study.clinical import Clinical


def read_covariates(given: Clinical, samples: Sequence[str], combined: Combined) -> pd.DataFrame:
    """A row for each sample, in order, which is empty if the table has none for it."""
    names = combined.names
    if given.id is None:  # The column that names most of the samples.
        rows = max(read_clinical_sheets(given.file, (), None, names), key=len).iloc[:, :50]
        found = {name: len(match_ids(samples, ids[ids != ""])) for name, ids in rows.items()}
        if not any(found.values()):
            raise InputError(f"{given.file}: no column names any of the samples, such as {some(samples, 3)}.")
        given = given.model_copy(update={"id": max(found, key=found.__getitem__)})
    table = read_clinical(given, samples, names)
    sources = find_sources(given, table, matched_rows(table, samples), names, [])
    cells = find_records(table, samples, [sources[name] for name in names]).cells
    columns = {each.name: _coded(each, cells[sources[each.name]], table.place) for each in combined.covariates}
    return pd.DataFrame(columns)


def coded(frame: pd.DataFrame, combined: Combined) -> pd.DataFrame:
    """From a data frame with a column for each covariate, in any letter case."""
    columns, theirs = {}, {fold(str(name)): name for name in frame}
    for each in combined.covariates:
        if fold(each.name) not in theirs:
            raise InputError(f"clinical has no column '{each.name}'. {suggest(each.name, map(str, frame))}")
        column = frame[theirs[fold(each.name)]]
        text = column.astype(str).astype(object)
        columns[each.name] = _coded(each, text.where(~(column.isna() | is_unstated(text)), None), "clinical")
    return pd.DataFrame(columns)


def _coded(covariate: Covariate, text: pd.Series, place: str) -> np.ndarray:
    """A level that training did not have keeps its own spelling."""
    if not covariate.levels:
        return to_numbers(text, place)
    values, _ = as_variable(covariate.name, text, place, categorical=True)
    found = values.to_numpy(object, copy=True)
    for level in covariate.levels:
        found[has_value(covariate.name, values, level) & ~values.isin(list(covariate.levels)).to_numpy()] = level
    return found
