"""The patients that a signature may learn from. Fitting code is handed nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from splicesig.discovery.covariates import Encoding, fit_encoding, stack_covariates, with_gaps_filled
from splicesig.errors import InputError, some
from splicesig.matrix import Matrix
from splicesig.outcome import Survival, concatenate
from splicesig.population import Population, joined_stratifiers
from splicesig.settings import Assay


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingSet(Population):
    """A population with its measurements, whose `clinical` columns are all covariates.

    Everything is in the order of `matrix.samples`, whose names are unique only within a cohort.
    """

    matrix: Matrix
    assay: Assay
    cohort: np.ndarray
    patient: np.ndarray
    non_coding: frozenset[str] = frozenset()
    """Features whose gene is known not to code for a protein."""
    measured: Mapping[str, pd.Index] = field(default_factory=dict)
    """Feature names, and nothing more, of the cohorts under `measured_in`."""
    sources: frozenset[str] = frozenset()
    """The tools or methods that gave the cohorts' PSI, as far as their files show it."""

    @property
    def differs_by_cohort(self) -> bool:
        """Whether each cohort has a scale of its own: its platform's, or that of the tool that gave its PSI."""
        return self.assay == "expression" or len(self.sources) > 1

    @property
    def _origin(self) -> np.ndarray:
        return self.cohort

    @cached_property
    def covariates(self) -> pd.DataFrame:
        """The clinical columns without gaps, so that a patient who lacks a covariate still trains."""
        return with_gaps_filled(self.clinical)

    @cached_property
    def encoding(self) -> Encoding:
        return fit_encoding(self.covariates, self.outcome)

    @cached_property
    def design(self) -> np.ndarray:
        """The covariates as numbers: (patients, columns), named by `encoding.columns`."""
        return self.encoding.apply(self.covariates)

    @cached_property
    def by_stratum(self) -> list[np.ndarray]:
        """The positions of each stratum's samples."""
        strata = np.zeros(len(self.cohort)) if self.strata is None else self.strata
        return [np.flatnonzero(strata == code) for code in np.unique(strata)]

    @cached_property
    def members(self) -> list[np.ndarray]:
        """The positions of each cohort's samples, by the cohort's name."""
        codes, names = pd.factorize(self.cohort, sort=True)
        return [np.flatnonzero(codes == at) for at in range(len(names))]

    @property
    def keys(self) -> pd.MultiIndex:
        """Each sample's cohort and name."""
        return pd.MultiIndex.from_arrays([self.cohort, self.matrix.samples])

    @property
    def rarer_patients(self) -> int:
        """How many patients have an event; for a classifier, how many the rarer class has."""
        classes = self.outcome.classes
        groups = [classes] if isinstance(self.outcome, Survival) else [classes, ~classes]
        return min(len(set(self.patient[members])) for members in groups)

    def in_order(self) -> "TrainingSet":
        """Sorted by name, so that nothing depends on the order of a file's rows and columns."""
        order = np.lexsort((self.matrix.samples.to_numpy(dtype=str), self.cohort.astype(str)))
        ordered = self if (np.diff(order) > 0).all() else self.take(order)
        if self.matrix.features.is_monotonic_increasing:
            return ordered
        return replace(ordered, matrix=ordered.matrix.take(self.matrix.features.argsort()))

    def take(self, samples: np.ndarray) -> "TrainingSet":
        return replace(super().take(samples), matrix=self.matrix.take(columns=samples))


def pool(sets: Sequence[TrainingSet]) -> TrainingSet:
    """Several cohorts on every feature that any of them measures. Values stay as measured, or are missing."""
    if len(sets) == 1:
        return sets[0]
    sets = sorted(sets, key=lambda each: each.cohort[:1].tolist())
    named = pd.Index(np.concatenate([each.matrix.features for each in sets]), dtype=object)
    features, shared = named.unique().sort_values(), named[named.duplicated()]
    if alone := [each for each in sets if not each.matrix.features.isin(shared).any()]:
        examples = "; ".join(f"{some(each.cohort[:1])} has {some(each.matrix.features, 2)}" for each in sets)
        raise InputError(
            f"{some(alone[0].cohort[:1])} has no feature in common with the other discovery cohorts: {examples}. "
            "Give them the same names with `probes` or `feature_map`."
        )
    samples = pd.Index(np.concatenate([each.matrix.samples for each in sets]), dtype=object)
    values = np.full((len(features), len(samples)), np.nan, np.result_type(*(each.matrix.values for each in sets)))
    start = 0
    for each in sets:
        values[features.get_indexer(each.matrix.features), start : start + len(each.outcome)] = each.matrix.values
        start += len(each.outcome)
    return TrainingSet(
        concatenate([each.outcome for each in sets]),
        stack_covariates([each.clinical for each in sets]).reset_index(drop=True),
        stratifiers=joined_stratifiers(sets),
        matrix=Matrix(values, features, samples),
        assay=sets[0].assay,
        cohort=np.concatenate([each.cohort for each in sets]),
        patient=np.concatenate([each.patient for each in sets]),
        non_coding=frozenset().union(*(each.non_coding for each in sets)),
        measured={name: names for each in sets for name, names in each.measured.items()},
        sources=frozenset().union(*(each.sources for each in sets)),
    )
