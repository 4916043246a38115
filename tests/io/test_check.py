"""`splicesig check`."""

import pytest

from splicesig.cli.check import check_study
from splicesig.resources.folder import Folders
from tests.io.files import write
from tests.studies import PLANTED, edit_study, write_study


def test_it_shows_patients_exclusions_and_what_is_due_and_writes_nothing(tmp_path, capsys):
    clinical = write_study(tmp_path) / "south.clinical.tsv"
    clinical.write_text("".join(clinical.read_text().splitlines(keepends=True)[:-3]))
    before = set(tmp_path.rglob("*"))
    assert check_study(Folders.of(tmp_path)) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert any(line.startswith("south validation survival 120 117 ") for line in lines)
    assert {"south no clinical row 3", "The inputs can be read. A run would compute everything."} <= set(lines)
    assert set(tmp_path.rglob("*")) == before


def test_it_finds_faults_in_files_that_a_run_reads_late(tmp_path, capsys):
    write_study(tmp_path, signatures={"published": {"coefficients": "table.csv"}})
    write(tmp_path / "table.csv", "feature,coefficient\nA,0.5\nB,high\n")
    assert check_study(Folders.of(tmp_path)) == 1
    printed = capsys.readouterr()
    assert "line 3, column 'coefficient'" in " ".join(printed.err.split())
    assert "would compute" not in printed.out


def checked(folder, capsys):
    status = check_study(Folders.of(folder))
    return status, " ".join("".join(capsys.readouterr()).split())


def test_it_foresees_a_cohort_that_lacks_features(tmp_path, capsys):
    write(tmp_path / "table.csv", f"feature,coefficient\n{PLANTED[0]},0.5\n")
    matrix = write_study(tmp_path, signatures={"main": {}, "theirs": {"coefficients": "table.csv"}}) / "south.psi.tsv"
    header, *rows = matrix.read_text().splitlines(keepends=True)
    matrix.write_text(header + "".join(rows[20:]))
    status, printed = checked(tmp_path, capsys)
    assert status == 1 and "main, south Measures 40 of discovery's 60" in printed
    assert "Nobody in this cohort can be scored" in printed and PLANTED[0] in printed
    edit_study(tmp_path, lambda study: study.update(signatures={"main": {"filter": {"measured_in": ["south"]}}}))
    assert "Measures" not in checked(tmp_path, capsys)[1]


def swap_files(study):
    north = study["cohorts"]["north"]
    north["psi"], north["clinical"]["file"] = north["clinical"]["file"], north["psi"]


@pytest.mark.parametrize(
    ("slip", "status", "message"),
    [
        (swap_files, 1, "Are the files swapped?"),
        (lambda study: study["cohorts"]["north"].update(psi="nroth.psi.tsv"), 1, "Did you mean 'north.psi.tsv'?"),
        (lambda study: study.update(horizons=[12, 36]), 0, "`horizons`, which are in years"),
        (
            lambda study: study["cohorts"].update(south=study["cohorts"]["north"] | {"role": "validation"}),
            0,
            "south also in training 120",
        ),
    ],
)
def test_a_usual_slip_is_named(tmp_path, capsys, slip, status, message):
    edit_study(write_study(tmp_path), slip)
    found = checked(tmp_path, capsys)
    assert found[0] == status and message in found[1]
