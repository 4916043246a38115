"""The demo, and the commands of the README and the tutorial."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs commands in a folder outside the checkout, and gives what they print."""
    folder = tmp_path_factory.mktemp("elsewhere")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(script):
        done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "Warning" not in done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def demo(shell):
    return shell("splicesig demo demo")


def commands_of(page):
    """The shell blocks. Installing is CI's job, and the UI and accessions have tests of their own."""
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / page).read_text())
    return [re.sub(r"(?m)^(make |source |splicesig ui |splicesig init recount3:).*", "", block) for block in blocks]


def test_the_demo_finds_what_was_planted(demo, shell):
    assert "Planted events in main: 5 of 5" in demo
    assert re.search(r"main: Validated.* The score added prognostic information to age, sex and stage", demo)
    assert shell("splicesig sql demo 'SELECT count(*) FROM duplicates WHERE certain' --csv").split()[-1] == "0"
    assert "Nothing was computed" in shell("splicesig run demo")


def test_the_commands_of_the_readme_run(demo, shell):
    assert "external" in shell("".join(commands_of("README.md")))


def test_the_tutorial_goes_as_it_says(demo, shell):
    steps = map(shell, commands_of("docs/tutorial.md"))
    _, _, checked, discovered, validated, with_expression, queried, _, written = steps
    assert re.search(r"north +discovery .* 400 ", checked) and re.search(r"normal.* 40 ", checked)
    assert "main: Internal evidence only" in discovered
    assert "main: Validated" in validated
    assert re.search(r"genes +default +expression", with_expression)
    assert "main: Validated" in with_expression and "genes: Validated" in with_expression
    assert "splicing" in shell("splicesig sql mine 'SELECT answer FROM expression_answers' --csv").split()
    assert "coefficient" in queried
    assert "manuscript.docx" in written
    assert shell("wc -l < mine/west-scores.tsv").strip() == "201"
    assert shell("wc -l < mine/west-gene-scores.tsv").strip() == "201"
