"""The examples of the guide to adding a method, saved in a copy of the source and run as users do."""

import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from splicesig.assets.catalogue import all_assets
from splicesig.assets.inputs.downloads import download_assets
from splicesig.assets.validation import scored_sets
from splicesig.downloads.paths import Download, parse
from splicesig.resources.storage.rows import PROVENANCE
from splicesig.sql import dictionary
from tests.studies import build, query, splicesig, write_cohort, write_study

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/guides/adding-a-method.md").read_text(encoding="utf-8")


def examples():
    """Each example by the path to save it under. The last three name none."""
    blocks = re.findall(r"(?s)```\w+\n(.*?)```", PAGE[PAGE.index("## An analysis") :])
    named = {block.split()[1]: block.partition("\n")[2] for block in blocks[:-3]}
    paths = ["sql/tables/spread.sql", "assets/spread.py", "splicesig/report/figures_spread.py"]
    return named | dict(zip(paths, blocks[-3:], strict=True))


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A study that has been run by the extended source, with worker processes."""
    source, study = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("study")
    for folder in ("splicesig", "assets", "orchestration", "resources", "sql"):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True)
    for name, text in examples().items():
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text(text)
    write_study(study, validation={"early_events": 2})
    for file in study.glob("*.psi.tsv"):
        file.write_text(re.sub(r"(GENE\d+);SE:chr1:(\d+)\S+", r"\1#cassette#\2", file.read_text()))
    options = {"cwd": study, "env": os.environ | {"PYTHONPATH": str(source), "LOKY_MAX_CPU_COUNT": "2"}}
    for arguments in (["run", study], ["manuscript", study, "paper"]):
        done = splicesig(*arguments, **options)
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    return study


def test_a_new_analysis_has_its_table_figure_text_and_sheet(extended):
    counted = "SELECT risk_group, count(*) FILTER (event AND time_years <= 2) AS events FROM risk_scores"
    expected = query(extended, f"{counted} JOIN samples USING (cohort, sample) WHERE cohort = 'south' GROUP BY ALL")
    found = query(extended, "SELECT risk_group, events FROM early_events WHERE cohort = 'south'")
    assert len(found) == 2 and dict(found.to_numpy()) == dict(expected.to_numpy())
    supplement = (extended / "results/supplement.html").read_text()
    for part in ("south-external/early-events.svg", "were counted in each risk group", "Early events under main"):
        assert part in supplement
    assert any("Early events" in name for name in pd.read_excel(extended / "paper/supplementary-tables.xlsx", None))


def test_a_new_source_names_its_events(extended):
    assert set(query(extended, "FROM features").event_type) == {"SE"}
    assert "ExonTool" in (extended / "results/report.html").read_text()


def test_a_new_asset_is_published_and_drawn(extended):
    rows = query(extended, "FROM score_spread ORDER BY cohort")
    expected = query(extended, "SELECT stddev(score) AS sd FROM risk_scores GROUP BY cohort ORDER BY cohort")
    assert rows["sd"].tolist() == pytest.approx(expected["sd"].tolist()) and len(rows) == 2
    assert "south, external" in (extended / "results/figures/main/spread-of-scores.svg").read_text()


def test_every_table_has_a_declared_writer():
    assets = [*all_assets(), *download_assets([Download(parse("geo:GSE1")[0], (), Path())])]
    assert {table for each in assets for table in each.tables} == dictionary.tables().keys() - PROVENANCE


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda step: step.table("verdicts"), "No asset that writes the table verdicts"),
        (lambda step: step.read(scored_sets.splits).table("verdicts"), "splits does not write the table verdicts"),
    ],
)
def test_an_undeclared_read_fails(study, monkeypatch, fault, message):
    monkeypatch.setattr("splicesig.assets.validation.metrics.scored_sets", fault)
    write_cohort(study, "south", seed=9)
    build(study, assets={"validation_metrics"})
    assert message in query(study, "FROM failures").message.item()


def test_an_undeclared_write_fails(study, monkeypatch):
    monkeypatch.setattr("splicesig.assets.validation.metrics.stack_tables", lambda parts: {"verdicts": pd.DataFrame()})
    write_cohort(study, "south", seed=9)
    build(study, assets={"validation_metrics"})
    assert "does not declare the tables ['verdicts']" in query(study, "FROM failures").message.item()
