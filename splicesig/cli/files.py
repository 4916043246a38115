"""The commands that work on files, without a study."""

import re
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Literal

from splicesig.cli.printable import printable
from splicesig.cli.terminal import working
from splicesig.errors import InputError
from splicesig.output import Output
from splicesig.phrases import counted

Input = Literal["transcripts", "junctions", "psi"]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def files_in(inputs: Iterable[Path]) -> Iterator[Path]:
    """The files that a reader may take from these files, folders and patterns."""
    from splicesig.io.expression import transcripts
    from splicesig.io.psi import junctions
    from splicesig.io.psi.sources import whippet
    from splicesig.io.sample_files import expand

    for path, pattern in product(inputs, (transcripts.FILE, junctions.FILE, whippet.FILE)):
        with suppress(InputError):  # The reader will say what is missing.
            yield from expand(path, pattern)


def events(gtf: Path, output: Path, force: bool) -> None:
    from splicesig.splicing.annotation import load_annotation, write_ioe

    target = Output.file(output, force, spare=[gtf])
    with working(f"Reading {gtf.name}"):
        annotation = load_annotation(gtf)
        with target.writing() as path:
            write_ioe(annotation, path)
    counts = annotation.events["event_type"].value_counts()
    say(f"Wrote {counts.sum():,} events: {', '.join(f'{kind} {count:,}' for kind, count in counts.items())}.")


def rma(inputs: list[Path], cdf: Path, output: Path, force: bool) -> None:
    from splicesig.arrays import rma as arrays
    from splicesig.io.expression.cel_files import by_accession, cel_files
    from splicesig.io.formats.matrices.write_matrix import write_matrix

    files = cel_files(inputs)
    target = Output.file(output, force, spare=[cdf, *files.values()])
    with working("Computing RMA"):
        measured = arrays.rma(by_accession(files), cdf)
        with target.writing() as path:
            write_matrix(measured.matrix, path, "probeset")
    for note in measured.notes:
        say(note)
    sets, samples = measured.matrix.values.shape
    say(f"Wrote {counted(sets, 'probe set')} by {counted(samples, 'array')}.")


def psi(
    inputs: list[Path],
    kind: Input | None,
    gtf: Path,
    output: Path,
    min_tpm: float,
    min_reads: int,
    multi_mapping: bool,
    gene_structure: Path | None,
    chain: Path | None,
    force: bool,
) -> None:
    from splicesig.io.expression.transcripts import read_transcripts
    from splicesig.io.formats.source import locate
    from splicesig.io.psi.junctions import junction_files
    from splicesig.splicing.annotation import load_annotation
    from splicesig.splicing.psi import compute_psi, write_psi
    from splicesig.splicing.sources import Naming, from_computed, from_file, from_junctions

    target = Output.file(output, force, spare=[gtf, gene_structure, chain, *files_in(inputs)])
    locate(gtf)
    naming = Naming(gene_structure=gene_structure, chain=chain)
    # The two reads take about as long as each other.
    with working("Computing PSI"), ThreadPoolExecutor(1) as pool:
        annotation = pool.submit(load_annotation, gtf)

        def annotated() -> Iterator[str]:
            yield from annotation.result().transcripts["transcript"]

        kind = kind or ("psi" if gene_structure else _kind_of(inputs[0]))
        acts_on = {"--min-tpm": (min_tpm, "transcripts"), "--multi-mapping": (multi_mapping, "junctions")}
        for option, (given, needed) in (acts_on | {"--gene-structure": (gene_structure, "psi")}).items():
            if given and kind != needed:
                raise InputError(
                    f"{option} acts on {needed}, but {inputs[0]} is read as {kind}. Set --from if that is wrong."
                )
        if kind == "transcripts":
            tpm = read_transcripts(inputs, annotated())
            read = from_computed(compute_psi(annotation.result(), tpm, min_tpm), naming)
        elif kind == "psi" and len(inputs) > 1:
            raise InputError("Name one table of PSI. For Whippet, name the folder or a pattern in quotes.")
        else:
            names = annotation.result().events["feature"].tolist()
            if kind == "junctions":
                read = from_junctions(junction_files(inputs), names, naming, min_reads, multi_mapping)
            else:
                read = from_file(inputs[0], names, naming, min_reads)
        with target.writing() as path:
            write_psi(read.matrix, path, read.source)
    for note in read.notes:
        say(note)
    say(f"Wrote {len(read.matrix.features):,} events by {len(read.matrix.samples):,} samples.")


def _kind_of(path: Path) -> Input:
    """A pipeline's folder may hold both quantifications and junctions, and then stands for the first."""
    from splicesig.io.expression import transcripts
    from splicesig.io.psi import junctions
    from splicesig.io.psi.read import holds_events
    from splicesig.io.psi.sources import whippet
    from splicesig.io.sample_files import expand

    patterns: dict[Input, re.Pattern[str]] = {
        "transcripts": transcripts.FILE,
        "junctions": junctions.FILE,
        "psi": whippet.FILE,
    }
    if path.is_dir():
        if kind := next((kind for kind, pattern in patterns.items() if expand(path, pattern)), None):
            return kind
        raise InputError(f"{path}: holds no abundance.tsv or quant.sf, no SJ.out.tab or .junc, and no Whippet files.")
    for file in expand(path, re.compile("|".join(each.pattern.removeprefix("(?i)") for each in patterns.values())))[:1]:
        if junctions.FILE.search(file.name) or junctions.holds_junctions(file):
            return "junctions"
        if holds_events(file):
            return "psi"
    return "transcripts"
