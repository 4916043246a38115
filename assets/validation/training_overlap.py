"""The asset that finds the patients of this study who trained a signature that was made in another."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from splicesig.assets.definition import Partition, asset
from splicesig.assets.discovery.signature import locked_signature, signature, target_of
from splicesig.assets.inputs.cohort_data import COHORT, members, records_of
from splicesig.assets.scoring import is_scored
from splicesig.identity.recognition import recognise
from splicesig.identity.training_patients import TRAINED_IT, path_beside
from splicesig.resources.planning.plan import IfPresent
from splicesig.resources.result import Check, Result
from splicesig.resources.step import Step
from splicesig.study.ready import series_named


@dataclass(frozen=True)
class OverlapSettings:
    private: IfPresent | None
    series: list[str]
    """The public series that the cohort, its files or their folder are named after."""

    @classmethod
    def of(cls, at: Partition) -> Self:
        files = [path for path in (at.source.clinical.file, at.source.expression) if path]
        folders = [path.parent for path in files if not at.folder.resolve().is_relative_to(path.parent.resolve())]
        names = [str(at.cohort), *(path.name for path in (*files, *folders))]
        return cls(IfPresent(path_beside(at.spec.file)) if at.spec.file else None, series_named(names))


@asset(
    by="signature and cohort",
    group_name="patients",
    tables=["exclusions"],
    deps=[signature, *COHORT],
    applies=lambda at: bool(at.spec.file or at.spec.published) and is_scored(at),
    settings=OverlapSettings.of,
    checks={"patients_did_not_train_it": "No patient of this cohort trained the imported signature."},
)
def training_overlap(step: Step, settings: OverlapSettings) -> Result:
    """The patients who trained an imported signature, and so cannot validate it."""
    locked, target = locked_signature(step), target_of(step)
    rows = members(step, target, step.cohort).dropna(subset=target.column)
    private = settings.private.path if settings.private else None
    records = partial(records_of, step, locked.assay, step.cohort, rows)
    found = recognise(locked, step.cohort, rows, settings.series, private, records)
    record = {key: getattr(found, key) for key in ("trained_it", "checked", "by_accession", "records_only")}
    if (excluded := found.excluded) is None:
        return Result(record=record, notes=[found.note] if found.note else [])
    detail = f"{len(excluded):,} of the {len(rows):,} samples of {step.cohort} trained it, and were left out."
    return Result(
        {"exclusions": excluded.assign(cause=TRAINED_IT)},
        record=record,
        counts={"excluded": len(excluded)},
        checks={"patients_did_not_train_it": Check(excluded.empty, detail)},
    )
