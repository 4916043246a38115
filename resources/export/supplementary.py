"""A manuscript's supplementary tables, as the sheets of a workbook. No row is a patient."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from splicesig.report import analyses
from splicesig.report.content import Content
from splicesig.resources.export.workbook import SHEET_ROWS
from splicesig.sql import dictionary
from splicesig.stats.statistic import Z

_OF_EVERY_STUDY = {
    "Patients": "baseline_characteristics",
    "Performance": "validation_metrics",
    "Populations": "populations",
    "Patients left out": "omitted_patients",
    "Pooled": "meta_analysis",
    "Pooled cohorts": "meta_analysis_cohorts",
    "ROC areas": "roc_areas",
    "Calibration": "calibration",
    "Univariable Cox": "univariable_tests",
    "Multivariable Cox": "adjusted_tests",
    "Added value": "added_value",
    "Effect over time": "time_effects",
    "Other clinical columns": "unnamed_variables",
    "Subgroups": "subgroups",
    "Comparisons": "signature_comparisons",
}
"""The tables that are given as they are stored, by the names of their sheets. Each analysis adds its own."""
_DERIVED = {
    "hazard_ratio": "Per training SD of the feature, adjusted for the covariates; in training patients, so apparent",
    "low": "Lower end of the 95% interval",
    "high": "Upper end of the 95% interval",
    "in_signature": "Whether the locked signature has it",
    "frequency": "Share of cross-validation folds that chose it",
}


@dataclass(frozen=True)
class _Sheet:
    name: str
    about: str
    rows: pd.DataFrame
    meanings: Mapping[str, str]


def supplementary_sheets(content: Content) -> list[tuple[str, pa.Table]]:
    """Return the workbook's sheets: the contents, each table that has rows, and the meaning of every column."""
    stored = (
        _Sheet(name, dictionary.tables()[table].comment, content.rows(table), _meanings(table))
        for name, table in (_OF_EVERY_STUDY | analyses.sheets()).items()
    )
    found = [sheet for sheet in (_features(content), *_screens(content), *stored) if len(sheet.rows)]
    sheets = {f"{at} {sheet.name}": sheet for at, sheet in enumerate(found, 1)}
    contents = [(name, len(sheet.rows), sheet.about) for name, sheet in sheets.items()]
    columns = [(name, column, sheet.meanings[column]) for name, sheet in sheets.items() for column in sheet.rows]
    tables = {
        "Contents": pd.DataFrame(contents, columns=["sheet", "rows", "what it holds"]),
        **{name: sheet.rows for name, sheet in sheets.items()},
        "Columns": pd.DataFrame(columns, columns=["sheet", "column", "meaning"]),
    }
    return [(name, pa.Table.from_pandas(rows, preserve_index=False)) for name, rows in tables.items()]


def _meanings(*tables: str) -> dict[str, str]:
    return {column.name: column.comment for table in tables for column in dictionary.tables()[table].columns}


def _described(content: Content, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with each feature's gene and event type after its name."""
    assays = content.rows("signatures")[["signature", "assay"]]
    known = content.rows("features")[["assay", "feature", "gene", "event_type"]]
    rows = rows.merge(assays).merge(known, "left")
    first = ["signature", "feature", "gene", "event_type"]
    return rows[[*first, *rows.columns.drop([*first, "assay"])]]


def _features(content: Content) -> _Sheet:
    shares = content.rows("selection_frequencies")[["signature", "feature", "frequency"]]
    rows = _described(content, content.rows("signature_features").merge(shares, "left"))
    about = "One row per feature of each signature. The supplement has the formula."
    return _Sheet("Signatures", about, rows, _meanings("features", "signature_features") | _DERIVED)


def _screens(content: Content) -> Iterator[_Sheet]:
    for name, locked in content.signatures.items():
        screen = content.rows("screen", signature=name).sort_values(["p_value", "feature"])
        effect, margin = screen["coefficient"], Z * screen["std_error"]
        with np.errstate(over="ignore"):
            ratios = {"hazard_ratio": np.exp(effect), "low": np.exp(effect - margin), "high": np.exp(effect + margin)}
        rows = screen[["signature", "feature"]].assign(
            **ratios,
            **screen[["p_value", "q_value", "status", "kept"]],
            in_signature=screen["feature"].isin(locked.features),
        )
        about = f"One row per feature in the screen of {name}, by p-value."
        if len(rows) > SHEET_ROWS:
            about += f" A sheet holds only the first {SHEET_ROWS:,}."
        rows = _described(content, rows.head(SHEET_ROWS))
        yield _Sheet("Screen", about, rows, _meanings("features", "screen") | _DERIVED)
