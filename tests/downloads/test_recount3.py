"""recount3's files, against plain readings of them."""

import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.io import mmread

from splicesig.errors import InputError
from splicesig.io.clinical.read import read_clinical_sheets
from splicesig.io.expression.read import read_expression
from splicesig.io.psi.junctions import junction_files, read_junctions
from splicesig.io.recount3 import matrix_market
from splicesig.starter.study_file import starter_study
from tests.downloads.services import lung_study

BANNER = "%%MatrixMarket matrix coordinate integer general\n%\n"


@pytest.fixture
def by_hand(tmp_path):
    """SRP074349's five files in one folder, and the project."""
    files, _, project = lung_study(patients=12)
    for address, content in files.items():
        if "SRP074349" in address:
            (tmp_path / address.rpartition("/")[2]).write_bytes(content)
    return tmp_path, project


@pytest.mark.parametrize("name", ["", "*.junctions.*", *(f"sra.junctions.SRP074349.ALL.{k}.gz" for k in ("MM", "RR"))])
def test_runs_are_summed_under_their_experiment_in_the_order_of_the_id_file(by_hand, name):
    folder, project = by_hand
    ((label, path),) = junction_files(folder / name).items()
    read = read_junctions(path, label)
    assert read.samples == list(project.reads.columns)
    assert np.array_equal(read.reads(np.arange(len(project.reads))), project.reads)


def test_gene_sums_are_summed_too_and_become_counts_per_million(by_hand):
    folder, project = by_hand
    matrix = read_expression(folder / "sra.gene_sums.SRP074349.G026.gz").matrix
    assert list(matrix.samples) == list(project.bases.columns)
    assert matrix.values == pytest.approx(np.log2(1e6 * project.bases / project.bases.sum() + 1).to_numpy(), rel=1e-5)


def test_init_makes_one_cohort_of_a_project_that_was_downloaded_by_hand(by_hand):
    starter = starter_study([by_hand[0]], by_hand[0])
    (cohort,) = starter.cohorts
    assert all(part in cohort for part in ("ALL.MM.gz", "G026.gz", "clinical data from sra.sra.SRP074349.MD.gz"))
    assert starter.left_out == []


@pytest.mark.parametrize(
    ("lost", "cause"), [("*.ID.gz", "ALL.ID.gz is not beside"), ("*.MD.gz", "says whose they are")]
)
def test_a_missing_file_is_named(by_hand, lost, cause):
    folder, _ = by_hand
    next(folder.glob(lost)).unlink()
    with pytest.raises(InputError, match=cause):
        read_junctions(next(folder.glob("*.MM.gz")), "")


@pytest.mark.parametrize("seed", range(5))
def test_streaming_equals_a_dense_sum_whatever_the_order_spacing_and_blocks(tmp_path, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    dense = rng.poisson(40, (50, 7)) * (rng.random((50, 7)) < 0.4)
    gap, end = rng.choice([" ", "\t", "  "]), rng.choice(["\n", "\r\n", " \n"])
    lines = [gap.join(map(str, (r + 1, c + 1, dense[r, c]))) for r, c in rng.permutation(np.argwhere(dense))]
    (tmp_path / "m").write_bytes(f"{BANNER}50{gap}7{gap}{len(lines)}\n{end.join(lines)}".encode())
    monkeypatch.setattr(matrix_market, "_BLOCK_BYTES", int(rng.integers(1, 200)))
    rows, targets = np.sort(rng.choice(50, 20, replace=False)), rng.permutation(np.arange(7) % 3)
    assert np.array_equal(
        matrix_market.read_rows(tmp_path / "m", (50, 7), rows, targets), dense[rows] @ np.eye(3)[targets]
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("2 2 2\n1 1 5\n", "has 1 entries, where its header says 2"),
        ("3 2 1\n1 1 5\n", "does not announce the 2 junctions"),
        *((f"2 2 2\n1 1 5\n{line}\n", "line 5") for line in ("3 1 5", "1 0 5", "1 1", "1 1 1 1", "1 1 -5", "1 1 0.5")),
        (f"2 2 1\n{2**64 + 1} 1 5\n", "line 4"),
    ],
)
def test_a_faulty_matrix_is_refused(tmp_path, body, cause):
    (tmp_path / "m").write_text(BANNER + body)
    with pytest.raises(InputError, match=cause):
        matrix_market.read_rows(tmp_path / "m", (2, 2), np.array([0]), np.array([0, 1]))


@pytest.mark.parametrize("project", ["SRP014565", "DRP004088"])
def test_real_projects_in_the_services_layout(shared, project):
    def file(table, ending):
        (found,) = (shared / "data/recount3").rglob(f"sra.{table}.{project}.{ending}.gz")
        return found

    runs = pd.read_csv(file("sra", "MD"), sep="\t", quoting=3)
    introns, ids = (pd.read_csv(file("junctions", f"ALL.{kind}"), sep="\t") for kind in ("RR", "ID"))
    with gzip.open(file("junctions", "ALL.MM")) as stream:
        reads = pd.DataFrame(mmread(stream).toarray(), columns=ids["rail_id"])
    reads = reads.T.groupby(runs.set_index("rail_id")["experiment_acc"]).sum().T
    read = read_junctions(file("junctions", "ALL.MM"), "")
    assert read.samples == list(reads.columns)
    assert np.array_equal(read.reads(np.arange(len(introns))), reads)
    assert read.chromosomes.to_pylist() == list(introns["chromosome"])
    assert np.array_equal(read.right - read.left - 1, introns["length"])
    assert np.array_equal(read.left + 1, introns["start"])

    # The client's way: bases become reads by each run's mapped length.
    bases = pd.read_csv(file("gene_sums", "G026"), sep="\t", skiprows=2, index_col=0).sort_index()
    lengths = pd.read_csv(file("recount_qc", "MD"), sep="\t", index_col="external_id")["star.average_mapped_length"]
    counts = (bases / lengths).T.groupby(runs.set_index("external_id")["experiment_acc"]).sum().T
    matrix = read_expression(file("gene_sums", "G026")).matrix
    assert (list(matrix.features), list(matrix.samples)) == (list(counts.index), list(counts.columns))
    assert matrix.values == pytest.approx(np.log2(1e6 * counts / counts.sum() + 1).to_numpy(), abs=1e-4)

    (table,) = read_clinical_sheets(file("sra", "MD"))
    assert list(table["experiment_acc"]) == list(runs["experiment_acc"])
    if project == "DRP004088":
        assert list(table["cell_line"]) == ["EBV-negative Akata", "EBV-positive Akata"]
