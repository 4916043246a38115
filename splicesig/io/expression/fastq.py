"""Reading a sample sheet of FASTQ files, and counting their reads."""

import os
from pathlib import Path

from splicesig.errors import InputError, suggest
from splicesig.io.formats.archives import unpacked, unpacking
from splicesig.io.formats.limits import require_file
from splicesig.io.formats.tables.read import read_table

Run = tuple[Path, ...]
"""A sequencing run: one single-end file, or two mates."""


def read_runs(path: Path) -> dict[str, list[Run]]:
    """Read each sample's runs from a row for each lane: sample, fastq_1 and, for paired reads, fastq_2."""
    sheet = read_table(path, ["sample", "fastq_1"], optional=["fastq_2"])
    if "fastq_2" not in sheet:
        for column in sheet.columns.drop(["sample", "fastq_1"]):
            if sheet[column].str.contains(r"\.(?:fastq|fq)(?:\.gz)?$").any():
                raise InputError(f"{path}: column '{column}' names FASTQ files. {suggest(column, ['fastq_2'])}")
        sheet["fastq_2"] = ""
    runs: dict[str, list[Run]] = {}
    seen: dict[Path, int] = {}
    for line, sample, first, second in sheet[["sample", "fastq_1", "fastq_2"]].itertuples():
        place = f"{path}, line {line}"
        if not (sample and first):
            raise InputError(f"{place}: needs a sample and a fastq_1.")
        names = [first] if second in ("", "NA") else [first, second]
        # Path.expanduser fails on a name such as ~reads.fq.
        run = tuple((path.parent / os.path.expanduser(name)).absolute() for name in names)  # noqa: PTH111
        for file in run:
            if not file.is_file():
                raise InputError(f"{place}: no such file, {file}. Paths are relative to the sample sheet.")
            if file.resolve() in seen:
                raise InputError(f"{place}: {file.name} is already named on line {seen[file.resolve()]}.")
            seen[file.resolve()] = line
        runs.setdefault(sample, []).append(run)
        if len(run) != len(runs[sample][0]):
            raise InputError(f"{place}: '{sample}' has both paired and single-end reads. Keep one kind.")
    if not runs:
        raise InputError(f"{path}: lists no samples.")
    return dict(sorted(runs.items()))


def read_sample_sheet(path: Path) -> dict[str, list[Path]]:
    """Return every file of each sample."""
    return {sample: [file for run in runs for file in run] for sample, runs in read_runs(path).items()}


def count_fragments(run: Run) -> int:
    """Count a run's fragments, refusing a file that was cut short or mates of unequal length.

    kallisto takes either without a word.
    """
    counts = [_count_reads(file) for file in run]
    if counts[0] != counts[-1]:
        raise InputError(f"{run[0]} has {counts[0]:,} reads, but its mate {run[1]} has {counts[1]:,}.")
    return counts[0]


def _count_reads(path: Path) -> int:
    require_file(path)
    with unpacking(path), path.open("rb") as stored, unpacked(stored) as file:
        if (tail := file.read(1)) != b"@":
            raise InputError(f"{path}: is not FASTQ, which starts with '@'.")
        breaks = 0
        while block := file.read(1 << 22):
            breaks += block.count(b"\n")
            tail = (tail + block[-64:])[-64:]
    lines = breaks - tail[len(tail.rstrip()) :].count(b"\n") + 1
    if lines % 4:
        raise InputError(f"{path}: has {lines:,} lines, not four for each read. Was it cut short?")
    return lines // 4
