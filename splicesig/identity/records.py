"""What is known of a cohort's patients, in the form in which two cohorts are compared."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from splicesig.identity.profiles import Profiles
from splicesig.matrix import Matrix
from splicesig.signature.sketches import accession_of

DAYS_A_YEAR = 365.25
OLDEST = 120
"""A greater age is in days or months."""
AGE_MARGIN = 2
"""The years by which one patient's age may differ between studies, as at diagnosis and at surgery."""


class Facts(NamedTuple):
    """A cohort's facts of one kind, such as ages. A sample may have several, or none."""

    samples: np.ndarray
    """Positions in `PatientRecords.samples`."""
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class PatientRecords:
    """All that is known of a cohort's samples. What is derived from it is kept, for its next comparison."""

    cohort: str
    samples: pd.DataFrame
    """A row for each sample, with `sample`, `patient` and `tissue`."""
    facts: pd.DataFrame
    """`sample`, `kind` and `value`, as text: each accession, TCGA barcode, id, day of follow-up, age, sex and so on."""
    matrices: Mapping[str, Matrix] = field(default_factory=dict)
    """The cohort's matrix of each assay."""
    _profiles: dict[tuple[str, bytes], Profiles] = field(default_factory=dict, init=False, repr=False)
    _sets: dict[str, dict[int, set[str]]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(
        cls,
        cohort: str,
        samples: pd.DataFrame,
        matrices: Mapping[str, Matrix] | None = None,
        secondary: pd.DataFrame | None = None,
    ) -> Self:
        """Build the records from rows of `samples` and of `secondary_outcomes`.

        Both are read, since one study's main endpoint may be another's second.
        """
        known = samples.reindex(columns=["sample", "patient", "tissue", "time_years", "age", "sex"])
        names = pd.concat([known[["sample"]].assign(value=known[name]) for name in ("patient", "sample")]).dropna()
        # One sample stands for its patient's record. Events are left out, since studies define them anew.
        people = known.sort_values(["time_years", "sample"]).drop_duplicates("patient").set_index("sample")
        times = people["time_years"]
        if secondary is not None and len(others := secondary[secondary["sample"].isin(people.index)]):
            times = pd.concat([times.dropna(), others.set_index("sample")["time_years"]])
        ages = np.floor(pd.to_numeric(people["age"], errors="coerce"))
        is_in_days = (ages > OLDEST).sum() > ages.count() / 2
        years = ages[:0] if is_in_days else ages[ages.between(0, OLDEST)]
        accessions = names.set_index("sample")["value"].map(accession_of).dropna().astype(str)
        columns = {
            "identifier": names.set_index("sample")["value"],
            "accession": accessions,
            "barcode": accessions[accessions.str.startswith("TCGA")],
            "day": _as_text(_days(times[times > 0])),
            "age": _as_text(ages),
            # Spelt out, since ages that are compared as digests cannot be subtracted.
            "possible age": _as_text(pd.concat([years + step for step in range(-AGE_MARGIN, AGE_MARGIN + 1)])),
            "sex": people["sex"][people["sex"].isin(["female", "male"])],
        }
        facts = [(sample, kind, value) for kind, values in columns.items() for sample, value in values.dropna().items()]
        table = pd.DataFrame(facts, columns=["sample", "kind", "value"], dtype=object).drop_duplicates()
        return cls(cohort, known[["sample", "patient", "tissue"]], table, matrices or {})

    @cached_property
    def names(self) -> pd.Index:
        return pd.Index(self.samples["sample"], dtype=object)

    @cached_property
    def patients(self) -> np.ndarray:
        """Return a number for each sample's patient, from 0."""
        return np.asarray(pd.factorize(self.samples["patient"].fillna(self.samples["sample"]))[0])

    @cached_property
    def tissues(self) -> dict[str, np.ndarray]:
        """Return the positions of each tissue's samples, in the order of their names."""
        order = self.names.argsort()
        return {str(tissue): order[at] for tissue, at in self.samples.iloc[order].groupby("tissue").indices.items()}

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Return, by assay, each sample's column in the matrix, or -1."""
        return {assay: matrix.samples.get_indexer(self.names) for assay, matrix in self.matrices.items()}

    @cached_property
    def _by_kind(self) -> dict[str, Facts]:
        samples, values = self.names.get_indexer(self.facts["sample"]), self.facts["value"].to_numpy(object)
        return {str(kind): Facts(samples[at], values[at]) for kind, at in self.facts.groupby("kind").indices.items()}

    def of_kind(self, kind: str) -> Facts:
        return self._by_kind.get(kind, Facts(np.zeros(0, np.intp), np.zeros(0, object)))

    def values_by_sample(self, kind: str) -> Mapping[int, set[str]]:
        """Return the facts of one kind, by each sample's position."""
        if kind not in self._sets:
            self._sets[kind] = defaultdict(set)
            for sample, value in zip(*self.of_kind(kind), strict=True):
                self._sets[kind][sample].add(value)
        return self._sets[kind]

    def measured(self, assay: str, tissue: str) -> np.ndarray:
        """Return the positions of a tissue's samples that the matrix holds."""
        return self.tissues[tissue][self.columns[assay][self.tissues[tissue]] >= 0]

    def profiles(self, assay: str, tissue: str | None = None) -> Profiles:
        """Return the profiles of the whole matrix, or of the samples that are `measured` in one tissue."""
        matrix = self.matrices[assay]
        every = np.arange(len(matrix.samples))
        columns = every if tissue is None else self.columns[assay][self.measured(assay, tissue)]
        if (key := (assay, columns.tobytes())) not in self._profiles:
            self._profiles[key] = Profiles.of(matrix if np.array_equal(columns, every) else matrix.take(None, columns))
        return self._profiles[key]


def _days(years: pd.Series) -> pd.Series:
    """Convert years to whole days.

    Some tables give months of 30 days, which shows in their being whole days at that rate.
    """

    def share_whole(days: pd.Series, unit: int = 1) -> float:
        return float(((days - unit * np.rint(days / unit)).abs() < 0.16).mean())

    short = years * 360
    # Months with one decimal or none are whole at that rate whatever their origin.
    is_proven = len(years) >= 20 and share_whole(short) > 0.95 and share_whole(short, 3) < 0.6
    return np.rint(short if is_proven and share_whole(years * DAYS_A_YEAR) < 0.6 else years * DAYS_A_YEAR)


def _as_text(numbers: pd.Series) -> pd.Series:
    return numbers.dropna().map("{:.0f}".format)
