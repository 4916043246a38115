"""What is known of a cohort's patients, in the form in which two cohorts are compared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from splicesig.matrix import Matrix
from splicesig.signature.sketches import accession_of

DAYS_A_YEAR = 365.25


@dataclass(frozen=True, eq=False)
class Records:
    """All that is known of a cohort's samples."""

    cohort: str
    samples: pd.DataFrame
    """`sample`, `patient` and `tissue`."""
    facts: pd.DataFrame
    """`sample`, `kind` and `value`, as text: each accession, identifier, day of follow-up, age and sex."""
    matrices: Mapping[str, Matrix] = field(default_factory=dict)
    """By assay."""

    @classmethod
    def of(
        cls,
        cohort: str,
        samples: pd.DataFrame,
        matrices: Mapping[str, Matrix] | None = None,
        secondary: pd.DataFrame | None = None,
    ) -> Self:
        """From rows of `samples` and of `secondary_outcomes`: one study's main endpoint may be another's second."""
        known = samples.reindex(columns=["sample", "patient", "tissue", "time_years", "age", "sex"])
        names = pd.concat([known[["sample"]].assign(value=known[name]) for name in ("patient", "sample")]).dropna()
        # One sample stands for its patient's record. Events are left out, since studies define them anew.
        people = known.sort_values(["time_years", "sample"]).drop_duplicates("patient").set_index("sample")
        times = people["time_years"]
        if secondary is not None and len(others := secondary[secondary["sample"].isin(people.index)]):
            times = pd.concat([times.dropna(), others.set_index("sample")["time_years"]])
        columns = {
            "identifier": names.set_index("sample")["value"],
            "accession": names.set_index("sample")["value"].map(accession_of),
            "day": _as_text(np.rint(times[times > 0] * DAYS_A_YEAR)),
            "age": _as_text(np.floor(pd.to_numeric(people["age"], errors="coerce"))),
            "sex": people["sex"][people["sex"].isin(["female", "male"])],
        }
        facts = [(sample, kind, value) for kind, values in columns.items() for sample, value in values.dropna().items()]
        table = pd.DataFrame(facts, columns=["sample", "kind", "value"], dtype=object).drop_duplicates()
        return cls(cohort, known[["sample", "patient", "tissue"]], table, matrices or {})

    def of_kind(self, kind: str) -> pd.DataFrame:
        """`sample` and `value`."""
        return self.facts.loc[self.facts["kind"] == kind, ["sample", "value"]]


def _as_text(numbers: pd.Series) -> pd.Series:
    return numbers.dropna().map("{:.0f}".format)
