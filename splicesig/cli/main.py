"""The `splicesig` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from splicesig.cli.printable import printable
from splicesig.errors import InputError
from splicesig.garbage import collect_seldom, skip_last_collection
from splicesig.resources.folder import Folders

app = typer.Typer(
    help="Find a prognostic signature in splicing or expression, lock it, and validate it on other cohorts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyFolder = Annotated[Path, Argument(metavar="STUDY", help="The folder that holds study.yaml.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where results go. [default: STUDY/results]")]
Output = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")]
Force = Annotated[bool, Option("--force", help="Replace the output if it exists.")]
SignatureFile = Annotated[Path, Argument(metavar="SIGNATURE", help="A signature's JSON file.")]
Reference = Annotated[
    Path | None, Option(metavar="MATRIX", help="Ten or more tumours from the patients' platform, which set its scale.")
]
ExpressionScale = Annotated[
    Literal["counts", "log-counts", "linear", "log", "ct"] | None,
    Option(help="How the matrix holds expression. [default: as its values show, or else as in training]"),
]
Probes = Annotated[Path | None, Option(metavar="FILE", help="Maps the matrix's probes to genes.")]
FeatureMap = Annotated[Path | None, Option(metavar="FILE", help="Renames the matrix's events.")]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"splicesig {version('splicesig')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    pass


@app.command()
def demo(folder: Annotated[Path, Argument(metavar="DIR", help="A new folder for the study.")] = Path("demo")) -> None:
    """Write a simulated three-cohort study, and run it."""
    from splicesig.cli import commands

    raise typer.Exit(commands.demo(folder))


@app.command()
def init(
    inputs: Annotated[
        list[str],
        Argument(metavar="INPUT...", help="Matrices, clinical tables, annotations; or accessions, as geo:GSE39582."),
    ],
    folder: Annotated[Path, Option("--study", metavar="DIR", help="Where study.yaml goes.")] = Path(),
) -> None:
    """Look at your files or at public accessions, and write a commented starter study.yaml."""
    from splicesig.cli import init as commands

    commands.init(inputs, folder)


@app.command()
def fetch(
    study: StudyFolder,
    update: Annotated[
        bool, Option("--update", help="Download each file again, and take it if it has changed.")
    ] = False,
) -> None:
    """Download the accessions and addresses that a study names, so that it runs without the internet."""
    from splicesig.cli.fetch import fetch_study

    raise typer.Exit(fetch_study(Folders.of(study), update))


@app.command()
def check(study: StudyFolder, out: Out = None) -> None:
    """Try a study's inputs before a run. Shows patients, events, exclusions and what a run would compute."""
    from splicesig.cli.terminal import working

    with working("Reading the study"):
        from splicesig.cli.check import check_study
    raise typer.Exit(check_study(Folders.of(study, out)))


@app.command()
def run(study: StudyFolder, out: Out = None) -> None:
    """Compute what is out of date, and show the held-out results."""
    from splicesig.cli import commands

    raise typer.Exit(commands.run(Folders.of(study, out)))


@app.command()
def ui(
    study: StudyFolder,
    out: Out = None,
    port: Annotated[int, Option(min=1, max=65535, help="Served on 127.0.0.1 only.")] = 3000,
) -> None:
    """Start the Dagster UI. Its daemon runs the schedule and watches the inputs."""
    from splicesig.cli.ui import serve

    serve(Folders.of(study, out), port)


@app.command()
def sql(
    study: StudyFolder,
    query: Annotated[str | None, Argument(metavar="QUERY", help="SQL, or a table's name.")] = None,
    out: Out = None,
    csv: Annotated[bool, Option("--csv", help="Print every row as CSV.")] = False,
) -> None:
    """Run a read-only query. With none, list the tables and example queries."""
    from splicesig.cli import commands

    commands.sql(Folders.of(study, out), query, csv)


@app.command()
def show(
    study: StudyFolder,
    name: Annotated[str, Argument(metavar="NAME", help="A gene, or an event in quotes. Letter case does not matter.")],
    out: Out = None,
    training_only: Annotated[
        bool, Option("--training-only", help="Leave out held-out patients, so that they remain a fair test.")
    ] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="A PDF, PNG or SVG file. [default: a PDF in RESULTS/explore]"),
    ] = None,
    force: Force = False,
) -> None:
    """Explore one gene or event in every cohort: hazard ratios, survival curves, stage, tissue and its rank."""
    from splicesig.cli import show as commands

    commands.show(Folders.of(study, out), name, training_only, output, force)


@app.command()
def export(
    study: StudyFolder,
    target: Annotated[Path, Argument(metavar="TARGET", help="NAME.duckdb, NAME.xlsx, or a new folder for CSV files.")],
    out: Out = None,
) -> None:
    """Copy the results for a collaborator."""
    from splicesig.cli import commands

    commands.export(Folders.of(study, out), target)


@app.command()
def manuscript(
    study: StudyFolder,
    target: Annotated[Path, Argument(metavar="TARGET", help="A new folder for the manuscript's files.")],
    out: Out = None,
) -> None:
    """Write Methods and Results for Word, with figures, supplementary tables and checklists."""
    from splicesig.cli import commands

    commands.manuscript(Folders.of(study, out), target)


class Format(StrEnum):
    SVG = "svg"
    PDF = "pdf"
    PNG = "png"


@app.command()
def figures(
    study: StudyFolder,
    target: Annotated[Path, Argument(metavar="TARGET", help="A new folder for the figures.")],
    out: Out = None,
    formats: Annotated[list[Format] | None, Option("--format", help="The files' format. [default: svg]")] = None,
    signature: Annotated[
        list[str] | None, Option(metavar="NAME", help="A signature to draw, leaving out the others.")
    ] = None,
) -> None:
    """Draw every figure of every signature and set of patients, as SVG, PDF or PNG."""
    from splicesig.cli import commands

    extensions = sorted({each.value for each in formats or [Format.SVG]})
    commands.figures(Folders.of(study, out), target, extensions, signature or [])


@app.command()
def score(
    signature: SignatureFile,
    matrix: Annotated[Path, Argument(metavar="MATRIX", help="PSI or expression, in any form that a study takes.")],
    clinical: Annotated[
        Path | None, Option(metavar="FILE", help="The samples' covariates, which the risks then allow for.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=COLUMN", help="The clinical table's column for a covariate, or for id.")
    ] = None,
    reference: Reference = None,
    save_reference: Annotated[
        Path | None, Option(metavar="FILE", help="Write the signature on the reference's scale, to use without it.")
    ] = None,
    scaling: Annotated[
        Literal["training", "cohort"] | None,
        Option(help="Without a reference: standardize as in training, or by these samples."),
    ] = None,
    expression_scale: ExpressionScale = None,
    probes: Probes = None,
    feature_map: FeatureMap = None,
    gene_structure: Annotated[
        Path | None, Option(metavar="FILE", help="Gives SpliceSeq's events their coordinates.")
    ] = None,
    chain: Annotated[Path | None, Option(metavar="FILE", help="Moves events to the signature's genome build.")] = None,
    risk: Annotated[bool, Option(help="Add the absolute risks, and all else beyond the score and its group.")] = True,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="The file to write. [default: standard output]")
    ] = None,
    force: Force = False,
) -> None:
    """Print each sample's score, risk group, risks and percentile as TSV."""
    from splicesig.cli.score import score_file

    patients = (clinical, column or (), reference, save_reference, gene_structure, chain)
    score_file(signature, matrix, scaling, expression_scale, probes, feature_map, risk, output, force, *patients)


@app.command()
def share(
    signature: SignatureFile,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new folder for the kit.")],
    reference: Reference = None,
    expression_scale: ExpressionScale = None,
    probes: Probes = None,
    feature_map: FeatureMap = None,
    population: Annotated[str | None, Option(metavar="TEXT", help="For whom it is, in the model card's words.")] = None,
    platform: Annotated[str | None, Option(metavar="TEXT", help="How samples must be measured, likewise.")] = None,
    results: Annotated[
        Path | None, Option(metavar="DIR", help="The results that validate it. [default: those that it lies in]")
    ] = None,
) -> None:
    """Write a kit without any patient: the signature, a model card, an R function and an offline calculator."""
    from splicesig.cli import share as commands
    from splicesig.kit.card import Stated
    from splicesig.validation.matrix_file import MatrixFile

    commands.share(
        signature,
        folder,
        reference,
        MatrixFile(expression_scale, probes, feature_map),
        results,
        Stated(population, platform),
    )


@app.command()
def events(
    gtf: Annotated[Path, Argument(metavar="GTF", help="The gene annotation.")], output: Output, force: Force = False
) -> None:
    """Write an annotation's splicing events as a SUPPA .ioe file."""
    from splicesig.cli import files as commands

    commands.events(gtf, output, force)


@app.command()
def psi(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="kallisto or salmon output, TPM, junctions' reads, or another tool's PSI."),
    ],
    annotation: Annotated[Path, Option(metavar="GTF", help="A GTF, or a SUPPA .ioe file.")],
    output: Output,
    kind: Annotated[
        Literal["transcripts", "junctions", "psi"] | None,
        Option("--from", help="What the inputs hold. [default: as the first one shows]"),
    ] = None,
    min_tpm: Annotated[float, Option(min=0, help="PSI is missing where an event has less TPM.")] = 0.0,
    min_reads: Annotated[int, Option(min=0, help="PSI is missing where an event has fewer reads.")] = 10,
    multi_mapping: Annotated[bool, Option("--multi-mapping", help="Count STAR's multi-mapping reads too.")] = False,
    gene_structure: Annotated[Path | None, Option(metavar="FILE", help="Gives SpliceSeq's events coordinates.")] = None,
    chain: Annotated[Path | None, Option(metavar="FILE", help="Moves events to another genome build.")] = None,
    force: Force = False,
) -> None:
    """Write a PSI matrix as TSV, with events in rows."""
    from splicesig.cli import files as commands

    commands.psi(inputs, kind, annotation, output, min_tpm, min_reads, multi_mapping, gene_structure, chain, force)


@app.command()
def rma(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="CEL files, their folder, or GEO's RAW.tar.")],
    cdf: Annotated[Path, Option(metavar="FILE", help="The chip's CDF, text or binary.")],
    output: Output,
    force: Force = False,
) -> None:
    """Write the RMA expression of Affymetrix arrays as TSV, with probe sets in rows."""
    from splicesig.cli import files as commands

    commands.rma(inputs, cdf, output, force)


def main() -> None:
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    # Products run on one thread each, so that results do not depend on the cores. Idle threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_seldom()
    try:
        app()
    except InputError as error:
        sys.exit(printable(f"Error: {error}"))
    except OSError as error:
        sys.exit(printable(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}"))
    finally:
        skip_last_collection()
