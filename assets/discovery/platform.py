"""A helper with which assets bring a cohort's stored measurements to a signature's scale."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from splicesig.assets.inputs.measurements import ASSAYS
from splicesig.resources.step import Step
from splicesig.settings import Assay
from splicesig.signature.file import Signature
from splicesig.signature.scoring import Scaling, scaling_for
from splicesig.study.cohort import Cohort
from splicesig.validation.matrix_file import MatrixFile


@dataclass(frozen=True)
class Platform:
    scaling: Scaling
    reference: Path | None = None
    reading: MatrixFile | None = None
    """How to read the reference, which is as the cohort's own matrix is read."""

    @classmethod
    def of(cls, cohort: Cohort, assay: Assay) -> Self:
        """Return a cohort's platform for one assay. The reference of a cohort with both assays is of expression."""
        if cohort.reference is None or (assay == "psi" and cohort.has("expression")):
            return cls(cohort.scaling)
        form = MatrixFile(
            cohort.expression_scale, cohort.probes, cohort.feature_map, cohort.gene_structure, cohort.chain
        )
        return cls("training", cohort.reference, form)

    def applied_to(self, locked: Signature, step: Step, cohort: str) -> tuple[Signature, Scaling]:
        """Return the signature and the scaling with which to score this cohort."""
        record = step.read(ASSAYS[locked.assay], cohort).record
        if self.reference and self.reading and locked.scales_by_cohort:
            return self.reading.frozen(locked, self.reference, say=str), "training"
        is_its_own = locked.recalibration is not None and locked.recalibration.cohort == cohort
        return locked, "training" if is_its_own else scaling_for(locked, record.get("source"), self.scaling)
