"""The commands that work on files, without a study."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from splicesig.errors import InputError, some
from splicesig.orchestration.terminal import working
from splicesig.resources.folder import written_whole


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _require_new(output: Path, force: bool) -> None:
    if output.is_dir() or (output.exists() and not force):
        raise InputError(f"{output} exists. Name a new file{'' if output.is_dir() else ', or add --force'}.")
    output.parent.mkdir(parents=True, exist_ok=True)


def events(gtf: Path, output: Path, force: bool) -> None:
    from splicesig.splicing.annotation import load_annotation, write_ioe

    _require_new(output, force)
    with working(f"Reading {gtf.name}"):
        annotation = load_annotation(gtf)
        with written_whole(output) as path:
            write_ioe(annotation, path)
    counts = annotation.events["event_type"].value_counts()
    _say(f"Wrote {counts.sum():,} events: {', '.join(f'{kind} {count:,}' for kind, count in counts.items())}.")


def psi(inputs: list[Path], gtf: Path, output: Path, min_tpm: float, force: bool) -> None:
    from splicesig.readers.text import require_file
    from splicesig.readers.transcripts import read_transcripts
    from splicesig.splicing.annotation import load_annotation
    from splicesig.splicing.psi import compute_psi, write_psi

    _require_new(output, force)
    require_file(gtf)
    # The two reads take about as long as each other.
    with working("Computing PSI"), ThreadPoolExecutor(1) as pool:
        annotation = pool.submit(load_annotation, gtf)

        def annotated() -> Iterator[str]:
            yield from annotation.result().transcripts["transcript"]

        tpm = read_transcripts(inputs, annotated())
        computed = compute_psi(annotation.result(), tpm, min_tpm)
        with written_whole(output) as path:
            write_psi(computed.matrix, path)
    for note in computed.all_notes:
        _say(note)
    _say(f"Wrote {len(computed.matrix.features):,} events by {len(computed.matrix.samples):,} samples.")


def score(
    file: Path,
    measurements: Path,
    scaling: Literal["training", "cohort"] | None,
    probes: Path | None,
    feature_map: Path | None,
    risk: bool,
    output: Path | None,
    force: bool,
) -> None:
    from splicesig.readers.barcodes import barcode
    from splicesig.readers.expression import read_expression
    from splicesig.readers.psi import read_psi
    from splicesig.signature.file import read_signature
    from splicesig.signature.scoring import absolute_risk, score_samples
    from splicesig.splicing.names import respell

    if measurements.suffix == ".json":
        raise InputError(f"Name the signature first and the matrix second: {measurements} {file}")
    if output:
        _require_new(output, force)
    signature = read_signature(file)
    if signature.status == "empty":
        raise InputError(f"{file} cannot score anyone. {signature.note}")
    if signature.scales_by_cohort and scaling is None:
        raise InputError(
            "Expression differs between platforms, so say how to standardize it: --scaling training if these "
            "samples were measured as the training patients were, or --scaling cohort to use their own mean and SD."
        )
    with working(f"Reading {measurements.name}"):
        if signature.assay == "psi":
            measured = read_psi(measurements, features=signature.inputs, feature_map=feature_map)
            matrix = respell(measured.matrix, signature.inputs)
        else:
            measured = read_expression(measurements, features=signature.inputs, probes=probes)
            matrix = measured.matrix
    # As in a study, normal tissue has no prognosis, and no part in a cohort's mean and SD.
    normal = matrix.samples.map(lambda name: (code := barcode(name)) is not None and code.tissue == "normal")
    if not signature.label and normal.any():
        if normal.all():
            raise InputError(f"{measurements}: by their names, all its samples are normal tissue.")
        _say(f"Left out as normal tissue: {some(matrix.samples[normal], 3)}.")
        matrix = matrix.take(columns=~normal.to_numpy(bool))
    scores = score_samples(signature, matrix, scaling or "training")
    if scores.refused:
        raise InputError(f"{measurements}: {scores.note}")
    table = scores.table[["sample", "score", "risk_group"]]
    for horizon, risks in absolute_risk(signature, scores).groupby("horizon_years") if risk else ():
        table = table.merge(risks[["sample", "risk"]].rename(columns={"risk": f"risk_{horizon:g}y"}), how="left")
    for note in filter(None, (*measured.notes, scores.note)):
        _say(note)
    table.to_csv(output or sys.stdout, sep="\t", index=False, lineterminator="\n")
