"""`splicesig score`: a signature file applied to a matrix, without a study."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from splicesig.cli.files import files_in, say
from splicesig.cli.terminal import standard_output, working
from splicesig.cohort.coding import read_covariates
from splicesig.cohort.columns import MissingColumn
from splicesig.errors import InputError, some
from splicesig.identity.training_patients import path_beside
from splicesig.io.psi.inclusion import Inclusion
from splicesig.output import Output
from splicesig.phrases import listed
from splicesig.resources.export.cells import never_a_formula
from splicesig.settings import Scale
from splicesig.signature.file import Signature, read_signature, to_json
from splicesig.signature.patient import patient_table, require_combined
from splicesig.signature.scoring import Scaling, require_scaling, scaling_for, score_samples
from splicesig.study.clinical import Clinical
from splicesig.validation.matrix_file import MatrixFile


def score_file(
    file: Path,
    measurements: Path,
    scaling: Scaling | None,
    scale: Scale | None,
    probes: Path | None,
    feature_map: Path | None,
    risk: bool,
    output: Path | None,
    force: bool,
    clinical: Path | None = None,
    columns: Sequence[str] = (),
    reference: Path | None = None,
    save_reference: Path | None = None,
    gene_structure: Path | None = None,
    chain: Path | None = None,
) -> None:
    if measurements.suffix == ".json":
        raise InputError(f"Name the signature first and the matrix second: {measurements} {file}")
    if reference and scaling:
        raise InputError("--reference sets the scale, so leave out --scaling.")
    if (save_reference and not reference) or (columns and not clinical):
        raise InputError("--save-reference goes with --reference, and --column with --clinical.")
    inputs = [file, path_beside(file), clinical, probes, feature_map, gene_structure, chain]
    inputs += files_in(filter(None, (measurements, reference)))
    scores_output = Output.file(output, force, spare=[*inputs, save_reference]) if output else None
    signature_output = Output.file(save_reference, force, spare=inputs) if save_reference else None
    signature, form = read_signature(file), MatrixFile(scale, probes, feature_map, gene_structure, chain)
    if signature.status == "empty":
        raise InputError(f"{file} cannot score anyone. {signature.note}")
    if scale and signature.assay == "psi":
        raise InputError(f"{file} reads PSI, so remove --expression-scale.")
    if reference:
        signature = form.frozen(signature, reference, say)
    require_scaling(signature, scaling, "--reference", "--scaling training", "--scaling cohort")
    combined = clinical and require_combined(signature)
    with working(f"Reading {measurements.name}"):
        measured = form.read(measurements, signature, scaling or ("training" if signature.reference else None))
    for note in measured.notes:
        say(note)
    source = measured.source if isinstance(measured, Inclusion) else None
    if scaling is None and source and scaling_for(signature, source, "cohort") == "cohort":
        say(f"This PSI is from {source}, and the signature's scale from {signature.psi_source}.")
        scaling = "cohort"
    scores, covariates = score_samples(signature, measured.matrix, scaling or "training"), None
    if scores.refused:
        raise InputError(f"{measurements}: {scores.note}")
    if clinical and combined:
        try:
            covariates = read_covariates(_clinical(clinical, columns), list(measured.matrix.samples), combined)
        except MissingColumn as error:
            raise InputError(f"{error.problem} To use another, add --column {error.name}=COLUMN.") from None
    table = patient_table(signature, scores, covariates)
    for note in filter(None, (scores.note, *_remarks(signature, table, covariates is not None or not risk))):
        say(note)
    _write(table if risk else table[["sample", "score", "risk_group"]], scores_output)
    if signature_output:
        signature_output.write_text(to_json(signature))


def _clinical(file: Path, columns: Sequence[str]) -> Clinical:
    pairs = [column.partition("=") for column in columns]
    if odd := [name for name, _, theirs in pairs if not theirs]:
        raise InputError(f"--column takes our name and yours, as in age=Age_years, not '{odd[0]}'.")
    named: dict[str, str | None] = {name.strip(): theirs.strip() for name, _, theirs in pairs}
    return Clinical(file=file, id=named.pop("id", None), columns=named)


def _remarks(signature: Signature, table: pd.DataFrame, is_final: bool) -> list[str]:
    """`is_final` is false where risks are printed that clinical data could improve."""
    remarks, scored = [], table.dropna(subset="score")
    if "risks_from" in table and signature.combined and not is_final:
        remarks.append(
            f"These risks ignore {listed(signature.combined.names)}. To allow for them, add --clinical FILE."
        )
    if len(without := scored[scored.filter(regex=r"^risk_\d").isna().any(axis=1)]):
        remarks.append(f"No risk for {some(without['sample'], 3)}; the column `note` says why.")
    if "unlike_training" in table and len(unlike := scored[scored["unlike_training"].fillna(False)]):
        remarks.append(f"Unlike the training patients: {some(unlike['sample'], 3)}.")
    return remarks


def _write(table: pd.DataFrame, output: Output | None) -> None:
    text = table.select_dtypes(object)
    write = partial(table.assign(**text.map(never_a_formula)).to_csv, sep="\t", index=False, lineterminator="\n")
    if output is None:
        write(standard_output())
    else:
        with output.writing() as path:
            write(path)
