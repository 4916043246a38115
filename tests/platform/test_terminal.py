import pandas as pd
import pytest

from splicesig.cli import terminal
from splicesig.cli.score import score_file
from splicesig.cli.summary import show_summary
from splicesig.resources.folder import Folders
from tests.studies import query


@pytest.fixture
def narrow(monkeypatch):
    monkeypatch.setattr(terminal.out, "_width", 80)


def test_a_wide_table_splits_no_value(narrow, capsys):
    values = [f"GENE{number}|80083|AA" for number in range(12)]
    terminal.show_table([f"column_{number}" for number in range(12)], [values])
    assert set(values) <= set(capsys.readouterr().out.split())


def test_a_held_out_result_fits_one_line(built, narrow, capsys):
    show_summary(Folders.of(built))
    row = query(built, "FROM survival_results WHERE cohort = 'south'").iloc[0]
    line = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("south"))
    assert f"({row.c_low:.2f}-{row.c_high:.2f})" in line and line.split()[-1] == f"{row.logrank_p:.2g}"


def test_score_leaves_out_normal_tissue(built, tmp_path, capsys):
    psi = pd.read_csv(built / "south.psi.tsv", sep="\t", index_col=0).iloc[:, :2]
    psi.set_axis(["TCGA-AA-0001-01A", "TCGA-AA-0001-11A"], axis=1).to_csv(tmp_path / "psi.csv")
    signature, output = built / "results/signatures/main.json", tmp_path / "scores.tsv"
    score_file(signature, tmp_path / "psi.csv", None, None, None, None, True, output, False)
    assert list(pd.read_csv(output, sep="\t")["sample"]) == ["TCGA-AA-0001-01A"]
    assert "normal tissue: TCGA-AA-0001-11A" in capsys.readouterr().err
