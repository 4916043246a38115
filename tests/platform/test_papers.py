"""What docs/evidence/papers.md names exists, and each paper's example study runs."""

import re
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from splicesig.assets.definition import Partition
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.cli.main import app
from splicesig.report.registry import Scope, registered
from splicesig.simulation.demo import write_demo
from splicesig.sql import dictionary
from splicesig.study.load import load_study
from tests.report.claims import sentences
from tests.report.layout import watching_layout
from tests.report.shapes import Built
from tests.studies import build, query

PAGE = (Path(__file__).parents[2] / "docs/evidence/papers.md").read_text("utf-8")
SECTIONS = PAGE.split("\n## ")[1:]
EXAMPLES = re.findall(r"`demo/papers/([\w-]+)`", PAGE)
CLINICAL = {"file": "clinical.tsv", "id": "sample", "time": "years", "time_unit": "years", "event": "died"}


def rows_of(text):
    lines = [line.strip("|").split("|") for line in text.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line] for line in lines if line[0].strip() != "In the paper"]


def quoted(cell):
    return re.findall("`([^`]+)`", cell)


def test_each_paper_has_a_table_and_an_example():
    assert len(SECTIONS) == len(set(EXAMPLES)) == 5
    assert all(len(rows_of(section)) > 10 for section in SECTIONS)
    assert {len(row) for row in rows_of(PAGE)} == {4}
    assert [row for row in rows_of(PAGE) if row[1] == "None" and not row[3]] == [], "what is not offered has a reason"


def test_every_table_and_figure_that_the_page_names_exists():
    figures = {f"{spec.name}.svg" for spec in registered(*Scope.__args__)}
    named = {name.replace("-COHORT", "") for row in rows_of(PAGE) for name in quoted(row[2])}
    assert named - figures - {*dictionary.tables(), *dictionary.views()} == set()


@pytest.mark.parametrize("setting", sorted({text for row in rows_of(PAGE) for text in quoted(row[1])}))
def test_every_setting_is_one_that_a_study_takes(setting, tmp_path):
    if setting.startswith("splicesig "):
        assert setting.split()[1] in get_command(app).commands
        return
    # What a fragment may take for granted.
    around = {"annotation": "genes.gtf", "cohorts": {}, "signatures": {"crc": {}, "ibd": {}}}
    study, usual = (
        around | yaml.safe_load(setting),
        "expression" if re.search("svfs|probes", setting) else "transcripts",
    )
    for name, cohort in ({"a": {}, "second": {"role": "validation"}} | study["cohorts"]).items():
        source = {} if {"transcripts", "reads", "psi"} & set(cohort) else {usual: "values.tsv"}
        clinical = {"clinical": CLINICAL | cohort.get("clinical", {})}
        study["cohorts"][name] = {"role": "discovery"} | source | cohort | clinical
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    loaded = load_study(tmp_path / "study.yaml")
    for name in (name for name, spec in loaded.signatures.items() if not spec.imported):
        assert recipe_of(Partition(loaded, tmp_path, signature=name)).steps


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    write_demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_runs_on_the_demos_data(demo, name):
    with watching_layout() as faults:
        build(study := demo / "papers" / name)
    assert query(study, "FROM failures").empty
    assert set(query(study, "FROM signatures")["status"]) == {"ok"}
    assert faults == []
    assert sentences(Built(study).text("methods-discovery"))
