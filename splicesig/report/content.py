"""All that the report may read."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from pydantic import BaseModel

from splicesig.downloads.paths import accession_of
from splicesig.report.blocks import Gallery
from splicesig.report.drawing import Drawn, Place, Source
from splicesig.report.populations import grouped_by_description
from splicesig.report.wording import has_no_weight
from splicesig.settings import Assay
from splicesig.signature.file import Signature
from splicesig.study.cohort import Cohort
from splicesig.study.study import Study
from splicesig.study.variable import Variable
from splicesig.validation.subsets import names_in

Key = tuple[str, str | None, str | None]
"""A stored result's asset, cohort and signature."""
LOCAL = "local files"
_OWN_HOMES = ("summary", "signature", "added value", "discovery", "resampling", "left out", "published")


class CohortOutline(BaseModel):
    role: Literal["discovery", "validation"]
    endpoint: str
    assays: list[Assay]
    source: str | None = None
    origins: dict[str, list[str]] = {}
    """The kinds of data that came from each accession, and from `LOCAL` files."""


class Outline(BaseModel):
    """The names and labels of the study file. What was done is read from the results, never from here."""

    description: str | None
    cohorts: dict[str, CohortOutline]
    signatures: list[str]
    seed: int
    variables: dict[str, Variable] = {}
    annotation: str | None = None
    """The annotation's address, if it was downloaded."""

    @classmethod
    def of(cls, study: Study) -> "Outline":
        cohorts = {
            name: CohortOutline(
                role=cohort.role,
                endpoint=study.endpoint_of(name),
                assays=[assay for assay in get_args(Assay) if cohort.has(assay)],
                source=cohort.source,
                origins=_origins(cohort),
            )
            for name, cohort in study.cohorts.items()
        }
        return cls(
            description=study.description,
            cohorts=cohorts,
            signatures=list(study.signatures),
            seed=study.seed,
            variables=study.variables,
            annotation=str(accession) if (accession := accession_of(study.annotation)) else None,
        )


def _origins(cohort: Cohort) -> dict[str, list[str]]:
    origins: dict[str, list[str]] = {}
    for kind, source in cohort.data:
        if accession := accession_of(source):
            kinds = origins.setdefault(str(accession), [])
            kind = accession.qualified(kind, str(source))
        else:
            kinds = origins.setdefault(LOCAL, [])
        if kind not in kinds:
            kinds.append(kind)
    return origins


@dataclass(frozen=True)
class Content:
    study: Outline
    source: Source
    signatures: Mapping[str, Signature]
    """Those that did not fail, in the study's order."""
    figures: Sequence[Drawn]
    """Those that the run drew, which are one of each kind."""
    records: Mapping[Key, Mapping[str, Any]]

    def record(self, asset: str, cohort: str | None = None, signature: str | None = None) -> Mapping[str, Any]:
        """What a stored result recorded of its own work; empty if there is no such result."""
        return self.records.get((asset, cohort, signature), {})

    def settings(self, asset: str, cohort: str | None = None, signature: str | None = None) -> Mapping[str, Any]:
        """What a stored result was computed with; empty if there is no such result."""
        keys = {key: value for key, value in (("cohort", cohort), ("signature", signature)) if value}
        return next(map(json.loads, self.rows("materializations", asset=asset, **keys)["settings"]), None) or {}

    def rows(self, table: str, **keys: object) -> pd.DataFrame:
        rows = self.source(table)
        # Pandas compares text several times more slowly, and would copy the rows for each key.
        matches = [rows[column].to_numpy() == value for column, value in keys.items()]
        return rows.take(np.flatnonzero(np.all(matches, axis=0))) if keys else rows

    def about(self, names: Sequence[str]) -> "Content":
        """Without the rows of other signatures."""

        @cache
        def source(table: str) -> pd.DataFrame:
            rows = self.source(table)
            return rows[rows["signature"].isin(names) | rows["signature"].isna()] if "signature" in rows else rows

        return replace(self, source=source)

    def gallery(self, home: str, signature: str = "", cohort: str = "", subset: str = "") -> Gallery:
        return Gallery([drawn for drawn in self.figures if _home(drawn) == (home, signature, cohort, subset)])

    @property
    def primary(self) -> str:
        return self.study.signatures[0]

    def summary_figure(self, name: str) -> Gallery:
        return Gallery([drawn for drawn in self.figures if drawn.path == self.path(f"summary-{name}")])

    def path(self, name: str) -> str:
        """Of a figure of the primary signature."""
        return f"{Place(self.primary).folder}/{name}"

    def anchor(self, signature: str, cohort: str = "", subset: str = "") -> str:
        within = f"-{subset}-{list(self.study.cohorts).index(cohort) + 1}" if cohort else ""
        return f"signature-{self.study.signatures.index(signature) + 1}{within}"

    def classifies(self, signature: str) -> bool:
        return bool((self.rows("signatures", signature=signature)["task"] == "classification").any())

    def is_from_file(self, signature: str) -> bool:
        return self.record("signature", signature=signature).get("source") == "file"

    def is_imported(self, signature: str) -> bool:
        return self.rows("feature_funnel", signature=signature).empty

    def references(self, signature: str) -> dict[str, str]:
        """In words, the reference of each cohort that was scored on the scale of one."""
        found = {
            cohort: self.record("risk_scores", cohort, signature).get("reference") for cohort in self.study.cohorts
        }
        return {cohort: f"the {own['samples']:,} samples of {own['name']}" for cohort, own in found.items() if own}

    def withheld_risks(self, signature: str) -> dict[str, list[str]]:
        """The cohorts that got no absolute risks, by the reason."""
        records = ((cohort, self.record("risk_scores", cohort, signature)) for cohort in self.study.cohorts)
        return grouped_by_description(
            (cohort, why) for cohort, record in records if (why := record.get("risk_withheld"))
        )

    def has_no_weight(self, signature: str) -> bool:
        return has_no_weight(self.rows("clinical_models", signature=signature))

    def trained_within(self, signature: str) -> list[str]:
        """The stratifiers of its training patients."""
        return names_in(self.rows("populations", signature=signature, subset="train")["stratified_by"])

    @property
    def holm_adjusted(self) -> list[str]:
        """The signatures after the first that share a test with another."""
        verdicts = self.rows("verdicts")
        tested = verdicts[["external_p", "test_p", "permutation_p", "left_out_p", "cv_p", "added_value_p"]].notna()
        shared = tested.loc[:, tested.sum() > 1].any(axis=1)
        return list(verdicts.loc[shared & (verdicts["position"] > 1), "signature"])

    def outcome(self, signature: str, cohort: str) -> str:
        """What the signature is measured against in a cohort."""
        locked = self.signatures[signature]
        return f"{locked.label} is {locked.positive_class}" if locked.label else self.study.cohorts[cohort].endpoint


def _home(drawn: Drawn) -> tuple[str, str, str, str]:
    """Where a figure goes. Every section and scope has a place, so none is lost."""
    place, section = drawn.place, str(drawn.section)
    if section == "biology" or not place.signature:
        return section if section in ("biology", "patients") else "comparison", "", "", ""
    if place.subset:
        home = section if section in ("added value", "robustness") else "performance"
        return home, place.signature, place.cohort, place.subset
    home = section if section in _OWN_HOMES else "pooled"
    return home, place.signature, "", ""
