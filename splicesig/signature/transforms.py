"""Features derived from measured ones, as a signature file carries them.

Every transform has the same members:

- `scales_by_cohort`: whether an external cohort's own centre and scale apply to the derived features.
- `inputs()`: the measured features that are read.
- `restrict(features)`: only what these derived features need, in their order.
- `centred_on(cohort)`: the transform for a cohort that is scaled by itself.
- `apply(measured)`: the derived features, missing where none of their input was measured.
- `coverage(measured)`: the share of each derived value that rests on measurements.
"""

import warnings
from collections.abc import Iterable
from itertools import combinations
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy import sparse

from splicesig.errors import some
from splicesig.matrix import Matrix
from splicesig.settings import Settings
from splicesig.signature.min_max import MinMax


def pair_name(first: str, second: str) -> str:
    return f"{first}>{second}"


class GenePairs(Settings):
    """1 where the first gene exceeds the second in a sample, so that only ranks within a sample matter."""

    scales_by_cohort: ClassVar[bool] = False

    kind: Literal["gene-pairs"] = "gene-pairs"
    pairs: list[tuple[str, str]]

    @classmethod
    def among(cls, genes: Iterable[str]) -> Self:
        """Every pair once, in alphabetical order."""
        return cls.model_construct(pairs=list(combinations(sorted(genes), 2)))

    @property
    def features(self) -> pd.Index:
        return pd.Index([pair_name(*pair) for pair in self.pairs], dtype=object)

    def inputs(self) -> list[str]:
        return sorted({gene for pair in self.pairs for gene in pair})

    def restrict(self, features: Iterable[str]) -> Self:
        by_name = dict(zip(self.features, self.pairs, strict=True))
        return self.model_copy(update={"pairs": [by_name[name] for name in features]})

    def centred_on(self, cohort: Matrix) -> Self:
        return self

    def apply(self, measured: Matrix) -> Matrix:
        """One byte a value unless some are missing: a few hundred genes make 100,000 pairs."""
        genes = measured.reindex(self.inputs())
        first, second = (genes.features.get_indexer([pair[side] for pair in self.pairs]) for side in (0, 1))
        missing = np.isnan(genes.values)
        has_gaps = missing.any()
        values = np.empty((len(self.pairs), len(measured.samples)), np.float32 if has_gaps else np.int8)
        for start in range(0, len(values), 1024):
            rows = slice(start, start + 1024)
            values[rows] = genes.values[first[rows]] > genes.values[second[rows]]
            if has_gaps:
                values[rows][missing[first[rows]] | missing[second[rows]]] = np.nan
        return Matrix(values, self.features, measured.samples)

    def coverage(self, measured: Matrix) -> np.ndarray:
        return (~np.isnan(self.apply(measured).values)).astype(np.float64)


class Unlogged(Settings):
    """Expression brought back from log2(x + 1), for coefficients that were fitted on values such as FPKM.

    No cohort is standardized for them, since that would weigh the genes otherwise than their authors did.
    """

    scales_by_cohort: ClassVar[bool] = False
    RANGE: ClassVar[tuple[float, float]] = (-0.01, 30)
    """Beyond this, a value is not log2(x + 1)."""

    kind: Literal["unlogged"] = "unlogged"
    genes: list[str]

    @property
    def features(self) -> pd.Index:
        return pd.Index(self.genes, dtype=object)

    def inputs(self) -> list[str]:
        return self.genes

    def restrict(self, features: Iterable[str]) -> Self:
        return self.model_copy(update={"genes": list(features)})

    def centred_on(self, cohort: Matrix) -> Self:
        return self

    def apply(self, measured: Matrix) -> Matrix:
        return Matrix(np.exp2(measured.reindex(self.genes).values.clip(max=100)) - 1, self.features, measured.samples)

    def coverage(self, measured: Matrix) -> np.ndarray:
        return (~np.isnan(measured.reindex(self.genes).values)).astype(np.float64)


class RegulatorActivity(Settings):
    """The sum over a regulator's targets of expression minus the gene's median, negated where repressed.

    An unmeasured target counts as its median, and lowers the regulator's coverage.
    """

    scales_by_cohort: ClassVar[bool] = True

    kind: Literal["regulator-activity"] = "regulator-activity"
    regulons: dict[str, Annotated[dict[str, Literal[1, -1]], Field(min_length=1)]]
    """Each regulator's targets: 1 for activated, -1 for repressed."""
    medians: dict[str, float]

    @model_validator(mode="after")
    def _has_every_median(self) -> Self:
        if absent := [gene for gene in self.inputs() if gene not in self.medians]:
            raise ValueError(f"no median for {some(absent)}")
        return self

    @property
    def features(self) -> pd.Index:
        return pd.Index(list(self.regulons), dtype=object)

    def inputs(self) -> list[str]:
        return sorted({gene for targets in self.regulons.values() for gene in targets})

    def restrict(self, features: Iterable[str]) -> Self:
        kept = self.model_copy(update={"regulons": {name: self.regulons[name] for name in features}})
        return kept.model_copy(update={"medians": {gene: self.medians[gene] for gene in kept.inputs()}})

    def centred_on(self, cohort: Matrix) -> Self:
        """With this cohort's medians: else each gap would move a sum by the offset between two platforms."""
        return self.model_copy(update={"medians": self.medians | gene_medians(cohort.reindex(self.inputs()))})

    def apply(self, measured: Matrix) -> Matrix:
        genes = measured.reindex(self.inputs())
        deviations = genes.values - np.array([self.medians[gene] for gene in genes.features])[:, None]
        activity = self._signs(genes.features) @ np.nan_to_num(deviations)
        activity[self.coverage(genes) == 0] = np.nan
        return Matrix(activity, self.features, measured.samples)

    def coverage(self, measured: Matrix) -> np.ndarray:
        genes = measured.reindex(self.inputs())
        targets = abs(self._signs(genes.features))
        return (targets @ ~np.isnan(genes.values)) / targets.sum(axis=1)[:, None]

    def _signs(self, genes: pd.Index) -> sparse.csr_array:
        """Regulators by genes."""
        regulons = self.regulons.values()
        rows = np.repeat(np.arange(len(regulons)), [len(targets) for targets in regulons])
        columns = genes.get_indexer([gene for targets in regulons for gene in targets])
        signs = np.array([sign for targets in regulons for sign in targets.values()], dtype=np.float64)
        return sparse.csr_array((signs, (rows, columns)), shape=(len(regulons), len(genes)))


def gene_medians(genes: Matrix) -> dict[str, float]:
    """Of the genes that have any value."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        medians = np.nanmedian(genes.values, axis=1)
    return pd.Series(medians, genes.features, dtype=np.float64).dropna().to_dict()


AnyTransform = Annotated[GenePairs | RegulatorActivity | Unlogged | MinMax, Field(discriminator="kind")]
