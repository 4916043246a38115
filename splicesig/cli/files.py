"""The commands that work on files, without a study."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from splicesig.cli.printable import printable
from splicesig.cli.terminal import working
from splicesig.errors import InputError
from splicesig.resources.folder import written_whole


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def require_new(output: Path, force: bool) -> None:
    if output.is_dir() or (output.exists() and not force):
        raise InputError(f"{output} exists. Name a new file{'' if output.is_dir() else ', or add --force'}.")
    output.parent.mkdir(parents=True, exist_ok=True)


def events(gtf: Path, output: Path, force: bool) -> None:
    from splicesig.splicing.annotation import load_annotation, write_ioe

    require_new(output, force)
    with working(f"Reading {gtf.name}"):
        annotation = load_annotation(gtf)
        with written_whole(output) as path:
            write_ioe(annotation, path)
    counts = annotation.events["event_type"].value_counts()
    say(f"Wrote {counts.sum():,} events: {', '.join(f'{kind} {count:,}' for kind, count in counts.items())}.")


def psi(inputs: list[Path], gtf: Path, output: Path, min_tpm: float, force: bool) -> None:
    from splicesig.files.source import locate
    from splicesig.readers.transcripts import read_transcripts
    from splicesig.splicing.annotation import load_annotation
    from splicesig.splicing.psi import compute_psi, write_psi

    require_new(output, force)
    locate(gtf)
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
        say(note)
    say(f"Wrote {len(computed.matrix.features):,} events by {len(computed.matrix.samples):,} samples.")
