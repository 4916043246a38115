"""The asset that tests whether a score adds to gene sets, such as those of proliferation, immune cells or stroma."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from splicesig.analyses.gene_sets import proliferation
from splicesig.analyses.published.list_scores import CohortExpression
from splicesig.analyses.published.ranking import RivalScores, RivalSet, beside_gene_set
from splicesig.assets.definition import Partition, asset, optional
from splicesig.assets.discovery.signature import locked_signature, signature
from splicesig.assets.inputs.cohort_data import Target, measurements, members
from splicesig.assets.inputs.measurements import expression
from splicesig.assets.validation.held_out import HELD_OUT, held_out_patients
from splicesig.assets.validation.scored_sets import SCORED, is_survival
from splicesig.io.annotation.gene_lists import GeneList, list_files, read_collection, read_list
from splicesig.io.names import one_spelling
from splicesig.resources.planning.plan import Expanded
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.signed_mean import ENOUGH_GENES, signed_mean
from splicesig.validation.scored import ScoredSet


@dataclass(frozen=True)
class GeneSetSettings:
    path: Path
    cohorts: list[str]

    @classmethod
    def of(cls, at: Partition) -> Expanded[Self]:
        """Return the settings, in whose hash a folder of gene sets counts by the files in it."""
        path = at.study.markers.gene_sets
        assert path
        files = {file.name: file for file in list_files(path)}
        return Expanded(cls(path, list(at.study.cohorts)), {"files": files, "cohorts": list(at.study.cohorts)})


@asset(
    by="signature",
    group_name="validation",
    tables=["gene_set_tests"],
    deps=[signature, *map(optional, SCORED), optional(expression), *HELD_OUT],
    applies=lambda at: is_survival(at) and at.study.markers.gene_sets is not None,
    settings=GeneSetSettings.of,
)
def gene_set_tests(step: Step, settings: Expanded[GeneSetSettings]) -> Result:
    """The score beside each set of `markers: {gene_sets: FILE}`, in held-out patients."""
    if locked_signature(step).model is None:
        return Result()
    found = read_collection(settings.value.path)
    signs = {name: genes.signs for name, genes in found.items() if isinstance(genes, GeneList)}
    by_subset = held_out_patients(step, step.signature, settings.value.cohorts)
    tests = _tests(step, [scored for own in by_subset.values() for scored in own], signs, ENOUGH_GENES)
    notes = [f"The gene set {name} is not tested. {why}" for name, why in found.items() if isinstance(why, str)]
    return Result({"gene_set_tests": tests}, counts={"sets": len(signs)}, notes=notes)


def proliferation_tests(step: Step, sets: Sequence[ScoredSet], genes: Path | None) -> pd.DataFrame:
    """Return rows of `proliferation_tests`, for the user's list of genes or else the built-in one."""
    signs = read_list(genes).signs if genes else dict.fromkeys(proliferation.GENES, 1)
    return _tests(step, sets, {"proliferation": signs}, proliferation.FEWEST).drop(columns="gene_set", errors="ignore")


def _tests(step: Step, sets: Sequence[ScoredSet], signs: Mapping[str, Mapping[str, int]], enough: int) -> pd.DataFrame:
    """Return the tests of the score beside each gene set.

    A gene set is scored as the signed mean of its genes' z-scores, of which a cohort needs `enough` or half.
    """
    spellings = one_spelling(gene for own in signs.values() for gene in own)
    scorers = {
        name: signed_mean({spellings[gene]: sign for gene, sign in own.items()}, "expression", enough)
        for name, own in signs.items()
    }
    target = Target("expression", None, None)
    measured = cache(lambda cohort: measured_genes(step, target, cohort, sorted(set(spellings.values()))))
    contests = []
    for ours in sets:
        if (own := measured(ours.cohort)) is None:
            contests.append(RivalSet(ours, dict.fromkeys(scorers, no_scores(ours))))
        else:
            scores = {name: own.scores([(each, ours.samples)], ours.samples) for name, each in scorers.items()}
            contests.append(RivalSet(ours, scores))
    return pd.DataFrame({"gene_set": name} | row for name in scorers for row in beside_gene_set(contests, name))


def measured_genes(step: Step, target: Target, cohort: str, genes: Sequence[str]) -> CohortExpression | None:
    """Return a cohort's expression of these genes, or None if it has no expression."""
    if step.find(expression, cohort) is None:
        return None
    rows = members(step, target, cohort).dropna(subset=target.column)
    return CohortExpression(
        measurements(step, "expression", cohort, rows, genes), (rows["subset"] != "test").to_numpy()
    )


def no_scores(ours: ScoredSet, reason: str = "this cohort has no expression") -> RivalScores:
    """Return a rival's scores that are missing for all of these patients, with the reason."""
    return RivalScores(np.full(len(ours), np.nan), 0, reason)
