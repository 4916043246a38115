"""The asset that measures the study's known markers in each cohort, and the helper that reads them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from splicesig.assets.definition import Dep, asset
from splicesig.assets.inputs.measurements import expression
from splicesig.assets.inputs.samples import samples, samples_by_subset
from splicesig.cohort.records import match_samples
from splicesig.errors import InputError, some
from splicesig.io.expression.copy_number import read_copy_number
from splicesig.matrix import Matrix
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.study.validation import Markers
from splicesig.validation.added_value.markers import Marker, find_genes
from splicesig.validation.estimate import stack

_Found = tuple[pd.DataFrame, dict[str, str]]
"""Values with samples in rows and genes in columns, and why each other gene has none."""


@dataclass(frozen=True)
class MarkerSettings:
    markers: Markers
    copy_number: Path | None


@asset(
    by="cohort",
    group_name="patients",
    tables=["marker_values"],
    deps=[samples, Dep(expression, when=lambda at: bool(at.study.markers.expression))],
    applies=lambda at: bool(at.study.markers.expression or at.study.markers.copy_number),
    settings=lambda at: MarkerSettings(
        at.study.markers.single, at.source.copy_number if at.study.markers.copy_number else None
    ),
)
def marker_values(step: Step, settings: MarkerSettings) -> Result:
    """The expression and copy number of the genes that are known markers."""
    rows, parts, absent = step.read(samples).table("samples"), [], dict[str, str]()
    for assay, find in (("expression", _expression), ("copy number", _copy_number)):
        values, reasons = find(step, settings, rows)
        long = values.rename_axis(index="sample", columns="gene").stack(future_stack=True).dropna()
        parts.append(long.rename("value").reset_index().assign(assay=assay))
        absent |= {f"{gene} {assay}": reason for gene, reason in reasons.items()}
    notes = [f"The marker {name} is not tested: {reason}." for name, reason in absent.items()]
    record = {"absent": absent, "published": settings.markers.published}
    return Result({"marker_values": stack(parts)}, record=record, notes=notes)


def _expression(step: Step, settings: MarkerSettings, rows: pd.DataFrame) -> _Found:
    wanted = settings.markers.expression
    if (stored := step.find(expression)) is None:
        return pd.DataFrame(), dict.fromkeys(wanted, "this cohort has no `expression`")
    found, absent = find_genes(wanted, stored.table("features").set_index("feature")["gene"])
    return _by_sample(stored.matrix(found.values()), found, rows["expression_sample"], rows), absent


def _copy_number(step: Step, settings: MarkerSettings, rows: pd.DataFrame) -> _Found:
    wanted, path = settings.markers.copy_number, settings.copy_number
    if not wanted or path is None:
        return pd.DataFrame(), dict.fromkeys(wanted, "this cohort has no `copy_number`")
    matrix = read_copy_number(path)
    theirs = match_samples(list(matrix.samples), rows)
    if theirs.isna().all():
        raise InputError(
            f"{path}: none of its samples ({some(matrix.samples, 3)}) is in the cohort ({some(rows['sample'], 3)})."
        )
    found, absent = find_genes(wanted, matrix.features.to_series())
    return _by_sample(matrix, found, theirs, rows), absent


def _by_sample(matrix: Matrix, features: dict[str, str], theirs: pd.Series, rows: pd.DataFrame) -> pd.DataFrame:
    values = pd.DataFrame(matrix.reindex(features.values()).values.T, matrix.samples, list(features))
    return values.reindex(theirs).set_axis(rows["sample"])


def known_markers(step: Step, wanted: Markers) -> dict[str, Marker]:
    """Return the cohort's known markers, by the name that tables give them. Needs `splits` and `marker_values`."""
    rows = samples_by_subset(step, step.cohort).set_index("sample")
    markers = {
        name: Marker(rows[name]) if name in rows else Marker(pd.Series(), absent=f"there is no clinical column {name}")
        for name in wanted.clinical
    }
    if stored := step.find(marker_values):
        table = stored.table("marker_values").set_index("sample")
        for assay, genes in (("expression", wanted.expression), ("copy number", wanted.copy_number)):
            for gene in genes:
                name = f"{gene} {assay}"
                values = table.loc[(table["assay"] == assay) & (table["gene"] == gene), "value"]
                markers[name] = Marker(values, assay == "expression", stored.record["absent"].get(name, Marker.absent))
    return markers
