import io
import subprocess
import sys

import pandas as pd
import pytest

from splicesig.cli.main import main
from tests.studies import add_cohort, build, edit_study, query


@pytest.fixture
def splicesig(monkeypatch, capsys):
    """The command line in this process. Gives its exit status or error message, and what it printed."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["splicesig", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().out

    return run


def test_help_imports_no_heavy_library():
    script = "import sys, splicesig.cli.main; print(*{'numpy', 'dagster', 'duckdb', 'pydantic'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


def test_score_reproduces_the_stored_scores_from_the_file_alone(built, splicesig, tmp_path):
    (tmp_path / "main.json").write_bytes((built / "results/signatures/main.json").read_bytes())
    status, printed = splicesig("score", tmp_path / "main.json", built / "south.psi.tsv")
    scores = pd.read_csv(io.StringIO(printed), sep="\t", float_precision="round_trip")
    stored = query(built, "SELECT sample, score, risk_group FROM risk_scores WHERE cohort = 'south' ORDER BY 1")
    assert not status
    pd.testing.assert_frame_equal(scores[stored.columns], stored, check_exact=True)
    assert scores.sort_values("score")["risk_3y"].is_monotonic_increasing


def test_check_names_what_a_run_would_compute_and_changes_nothing(study, splicesig):
    add_cohort(study, "west")
    before = sorted((study / "results").rglob("*"))
    status, printed = splicesig("check", study)
    assert not status
    assert "main/west" in printed and "main/south" not in printed
    assert sorted((study / "results").rglob("*")) == before


def test_sql_lists_queries_and_cannot_write(built, splicesig):
    assert "survival_results" in splicesig("sql", built)[1]
    assert "[bold]x[/bold]" in splicesig("sql", built, "SELECT '[bold]x[/bold]'")[1]
    assert splicesig("sql", built, "SELECT count(*) AS n FROM samples", "--csv")[1] == "n\n240\n"
    assert "read-only" in splicesig("sql", built, "DROP TABLE screen")[0]


def test_no_signature_is_a_result_that_names_its_setting(study):
    edit_study(study, lambda s: s.update(signatures={"main": {"recipe": "robust-forward", "screen": {"p": 1e-30}}}))
    build(study)
    status, note = query(study, "SELECT status, note FROM signatures").iloc[0]
    assert query(study, "FROM failures").empty
    assert status == "empty" and "screen: {p: 1e-30}" in note


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nowhere"], "splicesig init"),
        (["sql", "."], "splicesig run"),
        (["export", ".", "copy.duckdb"], "splicesig run"),
        (["score", "absent.json", "absent.tsv"], "absent.json"),
        (["demo", "."], "Name a new or empty folder"),
    ],
)
def test_a_usual_mistake_gets_a_message(splicesig, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").touch()
    assert message in splicesig(*arguments)[0]
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
