"""FASTQ to transcript TPM, by kallisto, with the index and each sample cached by content."""

import re
import shutil
import subprocess
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import Parallel, delayed
from xopen import xopen

from splicesig.errors import InputError
from splicesig.io.expression.fastq import Run, count_fragments, read_runs
from splicesig.io.expression.transcripts import read_labelled
from splicesig.io.formats.text import open_text
from splicesig.matrix import Matrix
from splicesig.splicing.kallisto_cache import is_whole_index, is_whole_result, key_of, note_use, seal_index
from splicesig.study.sequencing import Reads

MIN_ALIGNED = 0.05
_STRANDS = {"unstranded": [], "forward": ["--fr-stranded"], "reverse": ["--rf-stranded"]}


def kallisto_version() -> str:
    return _kallisto(["version"], "kallisto").strip()


def quantify(reads: Reads, cache: Path, digest: Callable[[Path], str], progress: Callable[[int, int], None]) -> Matrix:
    """TPM of every sample in the sheet. `digest` gives a file's content hash; `progress` hears of each sample."""
    samples = read_runs(reads.samples)
    options = {sample: _options(reads, sample, runs) for sample, runs in samples.items()}
    with open_text(reads.transcriptome) as text:
        if text.read(1) != ">":
            raise InputError(f"{reads.transcriptome}: is not FASTA, which starts with '>'.")
    # Absolute paths cannot be taken for options.
    cache = cache.absolute()
    index = cache / f"{key_of(kallisto_version(), digest(reads.transcriptome))}.index"
    results, pending = {}, {}
    for sample, runs in samples.items():
        lanes = sorted(([digest(file) for file in run], run) for run in runs)
        result = cache / f"{key_of(index.name, options[sample], [digests for digests, _ in lanes])}.tsv.gz"
        results[sample] = result
        note_use([digest(file) for file in (reads.transcriptome, *chain(*runs))], index, result)
        if not is_whole_result(result):
            pending[result] = sample, [run for _, run in lanes], options[sample]
    if pending and not is_whole_index(index):
        _build_index(reads.transcriptome.absolute(), index)
    # Dask ignores n_jobs, but is never handed more than pre_dispatch at a time.
    finished = Parallel(reads.jobs, prefer="threads", batch_size=1, pre_dispatch=reads.jobs, return_as="generator")(
        delayed(_quantify_sample)(*task, index, result) for result, task in pending.items()
    )
    for done, _ in enumerate(finished, 1):
        progress(done, len(pending))
    return read_labelled(results)


def _options(reads: Reads, sample: str, runs: list[Run]) -> list[str]:
    if len(runs[0]) == 2:
        return _STRANDS[reads.strand]
    if reads.fragment_length is None:
        raise InputError(
            f"{reads.samples}: '{sample}' has single-end reads, from which kallisto cannot estimate fragment "
            "lengths. Set fragment_length and fragment_sd under reads, for example 200 and 20."
        )
    fragments = [f"--fragment-length={reads.fragment_length}", f"--sd={reads.fragment_sd}"]
    return [*_STRANDS[reads.strand], "--single", *fragments]


def _kallisto(arguments: list[str], subject: object, scratch: str | None = None) -> str:
    """Runs in `scratch`, since newer versions make a folder `tmp` wherever they are started."""
    if (program := shutil.which("kallisto")) is None:
        raise InputError(
            "`reads:` needs kallisto, which is not on the PATH. Install it with `sudo apt install kallisto`, "
            "`brew install kallisto` or `conda install -c bioconda kallisto`, "
            "or quantify elsewhere and give the results as `transcripts:`."
        )
    ran = subprocess.run(
        [Path(program).absolute(), *arguments],
        cwd=scratch,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if ran.returncode:
        lines = [line.strip() for line in ran.stderr.splitlines() if line.strip()]
        causes = [line for line in lines if "error" in line.lower() or "warn" in line.lower()] or lines[-2:]
        raise InputError(
            f"{subject}: kallisto {arguments[0]} ended with status {ran.returncode}. {' '.join(causes[:3])}"
        )
    return ran.stdout


def _build_index(transcriptome: Path, index: Path) -> None:
    index.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=index.parent) as scratch:
        # Plain text, since kallisto unpacks only gzip, and takes a damaged file without a word.
        plain, built = Path(scratch, "transcripts.fa"), Path(scratch, "index")
        with open_text(transcriptome) as text, plain.open("w", encoding="utf-8", newline="\n") as copy:
            shutil.copyfileobj(text, copy)
        _kallisto(["index", f"--index={built}", str(plain)], transcriptome, scratch)
        built.replace(index)
    seal_index(index)


def _quantify_sample(sample: str, runs: list[Run], options: list[str], index: Path, result: Path) -> None:
    fragments = sum(map(count_fragments, runs))
    files = [str(file) for run in runs for file in run]
    subject = f"Sample '{sample}' ({files[0]})"
    with TemporaryDirectory(dir=result.parent) as scratch:
        # One thread: with more, the reads that estimate fragment lengths depend on timing.
        settings = [f"--index={index}", f"--output-dir={scratch}", "--plaintext", "--threads=1", *options]
        try:
            _kallisto(["quant", *settings, *files], subject, scratch)
        finally:
            # kallisto also fails when nothing aligns, and its report then explains more than its status.
            if (report := Path(scratch, "run_info.json")).exists():
                _check_alignment(report, fragments, subject)
        packed = Path(scratch, "abundance.tsv.gz")
        with Path(scratch, "abundance.tsv").open("rb") as plain, xopen(packed, "wb", threads=0) as copy:
            shutil.copyfileobj(plain, copy)
        packed.replace(result)


def _check_alignment(report: Path, fragments: int, subject: str) -> None:
    # Not read as JSON: kallisto writes its command line, file names included, without escaping.
    text = report.read_text(errors="replace")
    processed, aligned = (int(re.findall(rf'"n_{key}": (\d+)', text)[0]) for key in ("processed", "pseudoaligned"))
    if processed != fragments:
        raise InputError(
            f"{subject}: kallisto read {processed:,} of {fragments:,} fragments. "
            "It takes well-formed FASTQ, plain or gzip."
        )
    if aligned < MIN_ALIGNED * processed:
        raise InputError(
            f"{subject}: only {aligned:,} of {processed:,} fragments match the transcriptome. "
            "Check its species, and `strand` under reads."
        )
