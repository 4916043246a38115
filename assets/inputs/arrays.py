"""A helper with which the `expression` asset computes a cohort's expression from its CEL files."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from splicesig.arrays.rma import rma
from splicesig.assets.definition import Partition
from splicesig.assets.inputs.cohorts import ids_of
from splicesig.assets.inputs.enrolment import Enrolment, SplitSettings
from splicesig.cohort.split import split_cohort
from splicesig.errors import InputError
from splicesig.io.expression.cel_files import by_accession, cel_files
from splicesig.io.expression.probes import read_probe_map
from splicesig.io.expression.read import probes_to_genes
from splicesig.io.matrix.read import Measured
from splicesig.resources.step import Step


@dataclass(frozen=True)
class Arrays:
    """A cohort's CEL files, with the settings that say who is in the cohort and who is tested.

    RMA needs both, since it learns from all the arrays that it is fitted on.
    """

    cel: dict[str, Path]
    cdf: Path
    probes: Path | None
    enrolment: Enrolment
    splitting: SplitSettings

    @classmethod
    def of(cls, at: Partition) -> Self:
        source = at.source
        assert source.cel and source.cdf
        return cls(cel_files(source.cel), source.cdf, source.probes, Enrolment.of(at), SplitSettings.of(at))

    def measure(self, step: Step, psi_samples: Iterable[str] | None) -> tuple[Measured, dict[str, int]]:
        """Return the expression, and the numbers of arrays that RMA was fitted on and of test patients' arrays."""
        genes = read_probe_map(self.probes) if self.probes else None
        files = by_accession(self.cel, ids_of(step))
        # The assets `samples` and `splits` come later, and reach the same answer from the same names and settings.
        table = self.enrolment.assemble(psi_samples, files).table
        splits = split_cohort(table, **asdict(self.splitting))["splits"]
        tested = table.loc[table["sample"].isin(splits.loc[splits["subset"] == "test", "sample"]), "patient"]
        own = table[table["included"] & table["expression_sample"].notna()]
        fitted = list(own.loc[~own["patient"].isin(tested), "expression_sample"])
        if not fitted:
            patient = "training patient" if len(own) else "patient"
            raise InputError(f"No CEL file is that of a {patient} of {step.cohort}.")
        measured = rma(files, self.cdf, fitted, set(files) - set(own["expression_sample"]), step.progress)
        if self.probes and genes is not None:
            matrix, note = probes_to_genes(measured.matrix, self.cdf, genes, self.probes)
            measured = replace(measured, matrix=matrix, notes=(*measured.notes, note))
        return measured, {"fitted": len(fitted), "held_out": len(own) - len(fitted)}
