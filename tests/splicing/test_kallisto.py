"""Simulated reads through the real kallisto."""

import gzip
import shutil

import joblib
import numpy as np
import pytest
import yaml

from splicesig.errors import InputError
from splicesig.hashing import sha256
from splicesig.simulation.genes import EVENT_TYPES, make_gene
from splicesig.splicing.kallisto import quantify
from splicesig.study.sequencing import Reads
from tests.splicing.files import frame, write
from tests.studies import build, query

FRAGMENTS, READ, SAMPLES = 25_000, 75, ("A", "B")
COMPLEMENT = str.maketrans("ACGT", "TGCA")


def reverse(sequence):
    return sequence.translate(COMPLEMENT)[::-1]


def fastq(reads):
    return "".join(f"@r{at}\n{read}\n+\n{'I' * len(read)}\n" for at, read in enumerate(reads))


@pytest.fixture(scope="module")
def sequenced(kallisto, tmp_path_factory):
    """A folder of reads from one gene of each event type, and the true PSI as genes by samples."""
    folder, rng = tmp_path_factory.mktemp("reads"), np.random.default_rng(0)
    genes = [make_gene(at + 1, (kind,), rng) for at, kind in enumerate(EVENT_TYPES)]
    transcripts = {}
    for gene in genes:
        genome = "".join(rng.choice(list("ACGT"), 130_000))
        for name, exons in zip(gene.transcripts, gene.isoforms, strict=True):
            spliced = "".join(genome[start - 1 : end] for start, end in exons)
            transcripts[name] = spliced if gene.strand == "+" else reverse(spliced)
    write(folder / "genes.gtf", "".join(gene.gtf() for gene in genes))
    write(folder / "transcripts.fa", "".join(f">{name}.1\n{sequence}\n" for name, sequence in transcripts.items()))
    truth, sequences = rng.uniform(0.1, 0.9, (len(genes), len(SAMPLES))), list(transcripts.values())
    for sample, psi in zip(SAMPLES, truth.T, strict=True):
        weights = np.column_stack([psi, 1 - psi]).ravel() * [len(sequence) - 199 for sequence in sequences]
        fragments = []
        for at in rng.choice(len(sequences), FRAGMENTS, p=weights / weights.sum()):
            length = round(rng.normal(200, 15))
            start = rng.integers(len(sequences[at]) - length + 1)
            fragments.append(sequences[at][start : start + length])
        for mate, strand in ((1, fragments), (2, map(reverse, fragments))):
            write(folder / f"{sample}_{mate}.fq.gz", gzip.compress(fastq(f[:READ] for f in strand).encode(), 1))
    write(folder / "sheet.csv", "sample,fastq_1,fastq_2\nA,A_1.fq.gz,A_2.fq.gz\nB,B_1.fq.gz,B_2.fq.gz\n")
    return folder, truth


@pytest.fixture
def folder(sequenced, tmp_path):
    return shutil.copytree(sequenced[0], tmp_path / "-my reads", ignore=shutil.ignore_patterns("cache"))


@pytest.fixture
def run(sequenced, folder):
    """Gives the TPM and how many samples kallisto ran on. Tests share the cache, and so the index."""

    def run(cache=sequenced[0] / "cache", **settings):
        reads, done = Reads(samples=folder / "sheet.csv", transcriptome=folder / "transcripts.fa", **settings), []
        return frame(quantify(reads, cache, sha256, lambda *counts: done.append(counts))), len(done)

    return run


def included(tpm):
    return tpm.to_numpy()[::2] / (tpm.to_numpy()[::2] + tpm.to_numpy()[1::2])


def test_a_study_goes_from_reads_to_psi_near_the_truth(sequenced, folder):
    write(folder / "clinical.csv", "id,years,died\nA,1,1\nB,2,0\n")
    cohort = {
        "role": "discovery",
        "reads": {"samples": "sheet.csv", "transcriptome": "transcripts.fa"},
        "clinical": {"file": "clinical.csv", "id": "id", "time": "years", "time_unit": "years", "event": "died"},
    }
    study = {"annotation": "genes.gtf", "cohorts": {"c": cohort}, "settle_seconds": 0}
    write(folder / "study.yaml", yaml.safe_dump(study))
    build(folder, assets={"psi", "samples"})
    psi = query(folder, "FROM psi").pivot(index="feature", columns="sample", values="value")
    assert [name.split(";")[1][:2] for name in psi.index] == list(EVENT_TYPES)
    # A few hundred fragments tell each event's forms apart, which gives a standard error of about 0.02.
    error = np.abs(psi.to_numpy() - sequenced[1])
    assert error.max() < 0.07 and error.mean() < 0.025


def test_only_samples_with_new_content_are_quantified(run, folder):
    before, _ = run()
    (folder / "A_1.fq.gz").rename(folder / "moved.fq.gz")
    write(folder / "sheet.csv", "sample,fastq_1,fastq_2\nZ,moved.fq.gz,A_2.fq.gz\nB,B_1.fq.gz,B_2.fq.gz\n")
    renamed, ran = run()
    assert ran == 0 and renamed["Z"].equals(before["A"])
    for mate in (1, 2):
        lines = gzip.decompress((folder / f"B_{mate}.fq.gz").read_bytes()).splitlines(keepends=True)
        write(folder / f"B_{mate}.fq.gz", gzip.compress(b"".join(lines[:8000])))
        write(folder / f"lane2_{mate}.fq", b"".join(lines[8000:]))
    write(folder / "sheet.csv", (folder / "sheet.csv").read_text() + "B,lane2_1.fq,lane2_2.fq\n")
    in_lanes, ran = run()
    assert ran == 1
    np.testing.assert_allclose(in_lanes["B"], before["B"], rtol=0.01)


def test_single_end_reads_need_their_fragment_length(run, folder, sequenced):
    write(folder / "sheet.csv", "sample,fastq_1\nA,A_1.fq.gz\nB,B_1.fq.gz\n")
    with pytest.raises(InputError, match="Set fragment_length and fragment_sd"):
        run()
    tpm, _ = run(fragment_length=200, fragment_sd=15, strand="forward")
    # One mate in one direction says little about a last exon.
    assert np.abs(included(tpm) - sequenced[1])[:-1].mean() < 0.04


def test_dask_workers_give_the_same_tpm(run, sequenced, tmp_path):
    distributed = pytest.importorskip("distributed")
    expected, _ = run()
    cache = shutil.copytree(sequenced[0] / "cache", tmp_path / "cache", ignore=shutil.ignore_patterns("*.gz"))
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(**options), joblib.parallel_config(backend="dask"), distributed.get_task_stream() as tasks:
        tpm, _ = run(cache)
    assert tpm.equals(expected) and len(tasks.data) == len(SAMPLES)


GOOD = fastq(["ACGT" * 20] * 3)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (GOOD, GOOD, "Sample 'X' .* only 0 of 3 fragments match the transcriptome"),
        (GOOD, GOOD * 2, "has 3 reads, but its mate .* has 6"),
        (GOOD[:-90], GOOD, "not four for each read"),
        (gzip.compress(GOOD.encode())[:-9], GOOD, "cut short"),
        (">r\nACGT\n", GOOD, "is not FASTQ"),
    ],
    ids=["other species", "unequal mates", "cut short", "cut gzip", "fasta"],
)
def test_faulty_reads_are_refused(run, folder, first, second, cause):
    write(folder / "1.fq", first)
    write(folder / "2.fq", second)
    write(folder / "sheet.csv", "sample,fastq_1,fastq_2\nX,1.fq,2.fq\n")
    with pytest.raises(InputError, match=cause):
        run()


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("sample,fastq_1\nA,~absent.fq\n", "line 2: no such file"),
        ("sample,fastq_1,fastq_2\nA,A_1.fq.gz,A_1.fq.gz\n", "already named on line 2"),
        ("sample,fastq_1,fastq2\nA,A_1.fq.gz,A_2.fq.gz\n", "Did you mean 'fastq_2'"),
        ("sample,fastq_1,fastq_2\nA,A_1.fq.gz,A_2.fq.gz\nA,B_1.fq.gz,\n", "both paired and single-end"),
    ],
)
def test_faulty_sheets_are_refused(run, folder, sheet, cause):
    write(folder / "sheet.csv", sheet)
    with pytest.raises(InputError, match=cause):
        run()


def test_the_wrong_strand_is_named(run):
    with pytest.raises(InputError, match="`strand` under reads"):
        run(strand="reverse")


def test_without_kallisto_the_message_says_how_to_get_it(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"needs kallisto.*apt install kallisto"):
        run()
