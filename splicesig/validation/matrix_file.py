"""Reading a matrix that comes without a study: the patients to score, or a reference for their platform's scale."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from splicesig.cohort.tissue import tissue_by_columns, tissue_by_name, tissue_columns
from splicesig.errors import InputError, some
from splicesig.io.clinical.read import read_clinical_sheets
from splicesig.io.expression.read import Expression, TrainedOn, read_expression
from splicesig.io.matrix.read import Measured
from splicesig.io.names import respell
from splicesig.io.psi.inclusion import Inclusion
from splicesig.settings import Scale
from splicesig.signature.file import Signature, identity, read_signature
from splicesig.signature.own_scale import frozen
from splicesig.signature.reach import on_recorded_scale, seems_logged_twice
from splicesig.signature.scoring import Scaling
from splicesig.signature.transforms import GenePairs
from splicesig.splicing.sources import Naming, for_signature


@dataclass(frozen=True)
class MatrixFile:
    """How to read a matrix file: its expression scale, and the files that translate its features' names."""

    scale: Scale | None = None
    probes: Path | None = None
    feature_map: Path | None = None
    gene_structure: Path | None = None
    chain: Path | None = None

    def read(self, path: Path, signature: Signature, scaling: Scaling | None) -> Measured:
        """Read a matrix under the signature's feature names.

        As in a study, a prognostic signature leaves out normal tissue, which has no prognosis and no part in a scale.
        """
        measured: Measured
        if signature.assay == "psi":
            measured = for_signature(
                path, signature.inputs, Naming(None, self.gene_structure, self.chain, self.feature_map)
            )
        else:
            trained_on = TrainedOn(signature.expression_scale, signature.genes_measured or 0, scaling == "training")
            trained_on = replace(trained_on, is_checked_later=isinstance(signature.transform, GenePairs))
            measured = read_expression(path, None, signature.inputs, self.probes, (), self.scale, trained_on)
        matrix = respell(measured.matrix, signature.inputs, signature.assay)
        followed = isinstance(measured, Expression) and measured.scale == "linear" and not self.scale
        if followed and scaling != "cohort" and seems_logged_twice(signature, matrix):
            raise InputError(
                f"{path}: the signature was trained on unlogged values, but these look like their logarithms. "
                "Set `expression_scale` with --expression-scale log, or linear."
            )
        if isinstance(measured, Expression) and measured.scale == "log" and not self.scale and scaling == "training":
            matrix, notes = on_recorded_scale(signature, matrix)
            measured = replace(measured, notes=(*measured.notes, *notes))
        normal = np.zeros(len(matrix.samples), bool) if signature.label else _is_normal(measured, path)
        if normal.all():
            raise InputError(f"{path}: all its samples are normal tissue.")
        if not normal.any():
            return replace(measured, matrix=matrix)
        note = f"Left out as normal tissue: {some(matrix.samples[normal], 3)}."
        return replace(measured, matrix=matrix.take(columns=~normal), notes=(*measured.notes, note))

    def frozen(self, signature: Signature, reference: Path, say: Callable[[str], object]) -> Signature:
        """Return the signature on the scale of a reference matrix, or of a saved reference.

        Notes on how the matrix was read are passed to `say`.
        """
        if signature.is_scale_free:
            say("This signature compares genes within each sample, so it needs no reference.")
            return signature
        if reference.suffix.lower() == ".json":
            saved = read_signature(reference)
            if saved.reference is None or identity(saved) != identity(signature):
                raise InputError(f"{reference}: is not this signature with a reference. --save-reference writes that.")
            return saved
        measured, held = self.read(reference, signature, "cohort"), dict[str, object]()
        if isinstance(measured, Expression):
            held = {"expression_scale": measured.scale, "genes_measured": len(measured.matrix.features)}
        elif isinstance(measured, Inclusion):
            held = {"psi_source": measured.source}
        for note in measured.notes:
            say(f"{reference.name}: {note}")
        return frozen(signature, measured.matrix, reference.name).model_copy(update=held)


def _is_normal(measured: Measured, path: Path) -> np.ndarray:
    """Return a mask of the normal samples, by the file's description of them, as in a series matrix, or by name."""
    samples = list(measured.matrix.samples)
    described: dict[str, str | None] = {}
    if measured.describes_samples:
        with suppress(InputError):
            rows = read_clinical_sheets(path)[0]
            tissues = tissue_by_columns(rows[tissue_columns(rows)])
            ids = max(
                (column for _, column in rows.iloc[:, :50].items()), key=lambda column: column.isin(samples).sum()
            )
            described = dict(zip(ids, tissues, strict=True))
    named = tissue_by_name(samples, leading_letters=True)
    return np.array([(described.get(sample) or kind) == "normal" for sample, kind in zip(samples, named, strict=True)])
