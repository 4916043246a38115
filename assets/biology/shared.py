"""Helpers with which the biology assets get their settings, read their parents' samples and build their result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pandas as pd
from pydantic import BaseModel

from splicesig.assets.definition import Dep, Partition
from splicesig.assets.inputs.measurements import ASSAYS, expression, psi
from splicesig.assets.inputs.samples import samples, splits
from splicesig.biology.exploration import Exploration
from splicesig.biology.genes import by_gene
from splicesig.matrix import Matrix
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.settings import Assay

A = TypeVar("A", bound=BaseModel)


@dataclass(frozen=True)
class BiologySettings(Generic[A]):
    settings: A
    """The analysis's settings without its lists of cohorts and signatures, so that adding one recomputes no other."""
    file_names: list[str]
    """The names of the gene set files, which count because a collection is named after its file."""
    seed: int = 0
    covariates: Sequence[str] = ()
    signatures: Sequence[str] = ()


def settings_of(name: str, *of_study: str) -> Callable[[Partition], BiologySettings[Any]]:
    def settings(at: Partition) -> BiologySettings[Any]:
        own = getattr(at.study.biology, name)
        own = own.model_copy(update={key: [] for key in ("cohorts", "signatures") if hasattr(own, key)})
        names = [path.name for path in getattr(own, "gene_sets", ())]
        return BiologySettings(own, names, **{key: getattr(at.study, key) for key in of_study})

    return settings


def exploration_result(analysis: str, findings: Exploration, network: str = "") -> Result:
    files = {f"networks/{network}.graphml": findings.graphml} if findings.graphml else {}
    summary = {"analysis": analysis, "summary": findings.summary, "graphml": next(iter(files), None)}
    return Result(
        findings.tables | {"biology": pd.DataFrame([summary])},
        files=files,
        counts={"summary": findings.summary} | {name: len(rows) for name, rows in findings.tables.items()},
    )


def samples_not_held_out(step: Step) -> pd.DataFrame:
    """Return the included samples with PSI, apart from any of a patient in the test split."""
    table, subsets = step.read(samples).table("samples"), step.read(splits).table("splits")
    held_out = table.loc[table["sample"].isin(subsets.loc[subsets["subset"] == "test", "sample"]), "patient"]
    rows = table[table["included"] & table["psi_sample"].notna() & ~table["patient"].isin(held_out)]
    return rows.sort_values("sample", ignore_index=True)


def events_of(step: Step, rows: pd.DataFrame) -> tuple[Matrix, pd.DataFrame]:
    return step.read(psi).matrix(samples=rows["psi_sample"]), step.read(psi).table("features")


def expression_of(step: Step, rows: pd.DataFrame) -> Matrix:
    stored = step.read(expression)
    return by_gene(stored.matrix(samples=rows["expression_sample"]), stored.table("features"))


def naming_genes(assay: Assay, signatures: Callable[[Partition], list[str]]) -> Dep:
    """Return the dep that gives gene names: the assay in the discovery cohorts that have it, or else in any cohort."""

    def cohorts(at: Partition) -> list[str]:
        return [name for name in at.study.discovery if at.study.cohorts[name].has(assay)] or list(at.study.cohorts)

    return Dep(ASSAYS[assay], cohorts, when=lambda at: assay in map(at.study.assay_of, signatures(at)))
