import sys
from pathlib import Path

import pandas as pd
import pytest

from splicesig.cli import terminal
from splicesig.cli.files import say
from splicesig.cli.main import main
from splicesig.cli.score import score_file
from splicesig.cli.summary import show_summary
from splicesig.errors import InputError
from splicesig.resources.folder import Folders
from tests.studies import query

HOSTILE = "[red]a\x1b]0;title\x07\x9b2J:smile:"
SHOWN = r"[red]a\x1b]0;title\x07\x9b2J:smile:"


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
    assert f"({row.c_low:.2f}-{row.c_high:.2f})" in line and f"{row.hazard_ratio_per_sd:.2f}" in line


def test_score_leaves_out_normal_tissue(built, tmp_path, capsys):
    psi = pd.read_csv(built / "south.psi.tsv", sep="\t", index_col=0).iloc[:, :2]
    psi.set_axis(["TCGA-AA-0001-01A", "TCGA-AA-0001-11A"], axis=1).to_csv(tmp_path / "psi.csv")
    signature, output = built / "results/signatures/main.json", tmp_path / "scores.tsv"
    score_file(signature, tmp_path / "psi.csv", None, None, None, None, True, output, False)
    assert list(pd.read_csv(output, sep="\t")["sample"]) == ["TCGA-AA-0001-01A"]
    assert "normal tissue: TCGA-AA-0001-11A" in capsys.readouterr().err


@pytest.mark.parametrize(
    "show",
    [
        terminal.out.print,
        terminal.err.print,
        say,
        lambda text: terminal.show_table(["column"], [[text]]),
        lambda text: terminal.show_table([text], [[1]]),
        lambda text: terminal.show_table(["column"], [[1]], title=text),
    ],
    ids=["output", "error", "note", "cell", "header", "title"],
)
def test_users_text_is_shown_and_not_obeyed(show, capsys):
    show(HOSTILE)
    assert SHOWN in "".join(capsys.readouterr())


def test_an_error_spells_out_an_escape_sequence(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["splicesig", "sql", str(tmp_path / HOSTILE)])
    with pytest.raises(SystemExit) as ended:
        main()
    assert SHOWN in ended.value.code


@pytest.mark.parametrize(("on_screen", "expected"), [(True, SHOWN), (False, HOSTILE)], ids=["screen", "pipe"])
def test_data_is_spelt_out_on_a_screen_alone(capsys, monkeypatch, on_screen, expected):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_screen)
    pd.DataFrame({"sample": [HOSTILE]}).to_csv(terminal.standard_output(), index=False)
    assert capsys.readouterr().out == f"sample\n{expected}\n"


def score(built, matrix, output):
    score_file(built / "results/signatures/main.json", matrix, None, None, None, None, True, output, True)


def test_score_writes_no_formula(built, tmp_path):
    psi = pd.read_csv(built / "south.psi.tsv", sep="\t", index_col=0).iloc[:, :3]
    psi.set_axis(["=1+1", "@SUM(A1)", "plain"], axis=1).to_csv(tmp_path / "psi.csv")
    score(built, tmp_path / "psi.csv", tmp_path / "scores.tsv")
    assert set(pd.read_csv(tmp_path / "scores.tsv", sep="\t")["sample"]) == {"'=1+1", "'@SUM(A1)", "plain"}


def test_score_leaves_the_earlier_file_if_it_cannot_write_all_of_the_new(built, tmp_path, monkeypatch):
    def fill_the_disk(_, path, **options):
        Path(path).write_text("sample\tsco")
        raise OSError("No space left on device")

    (output := tmp_path / "scores.tsv").write_text("earlier")
    monkeypatch.setattr(pd.DataFrame, "to_csv", fill_the_disk)
    with pytest.raises(InputError, match="no space"):
        score(built, built / "south.psi.tsv", output)
    assert output.read_text() == "earlier" and list(tmp_path.iterdir()) == [output]
