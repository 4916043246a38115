"""The asset and the figure of docs/adding-a-method.md, as they are written."""

import re
from pathlib import Path

import pytest

from splicesig.assets import figures, scoring
from splicesig.orchestration.graph import all_assets
from splicesig.report import registry
from splicesig.report.drawing import Place, draw_figures
from splicesig.sql import dictionary
from tests.studies import build, query, write_study

PAGE = (Path(__file__).parents[2] / "docs/adding-a-method.md").read_text(encoding="utf-8")


def test_a_new_asset_is_published_and_drawn(tmp_path, monkeypatch):
    table, asset, figure = re.findall(r"(?s)```\w+\n(.*?)```", PAGE[PAGE.index("## An asset") :])
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/spread.sql").write_text(table)
    known = dictionary.tables()
    with monkeypatch.context() as patch:
        patch.setattr(dictionary, "FOLDER", tmp_path)
        added = dictionary.tables.__wrapped__()
    monkeypatch.setitem(known, "score_spread", added["score_spread"])
    registry.registered()  # The product's own figures stay in the list that is put back.
    monkeypatch.setattr(registry, "_FIGURES", [])
    exec(asset + figure, written := {"__name__": scoring.__name__})
    monkeypatch.setattr(scoring, "score_spread", written["score_spread"], raising=False)

    build(study := write_study(tmp_path / "study"), assets={"score_spread"})
    rows = query(study, "FROM score_spread ORDER BY cohort")
    expected = query(study, "SELECT stddev(score) AS sd FROM risk_scores GROUP BY cohort ORDER BY cohort")
    assert rows["sd"].tolist() == pytest.approx(expected["sd"].tolist()) and len(rows) == 2
    ((drawn, files),) = draw_figures("signature across cohorts", Place("main"), {"score_spread": rows}.__getitem__)
    assert drawn.path == "figures/main/spread-of-scores" and b"south, external" in files["svg"]


@pytest.mark.parametrize(
    ("drawing", "scopes"),
    [
        (figures.discovery_figures, ["signature"]),
        (figures.validation_figures, ["subset"]),
        (figures.summary_figures, ["study", "cohort", "signature across cohorts"]),
    ],
)
def test_the_tables_that_figures_read_come_from_parents_of_their_asset(drawing, scopes):
    parents = {getattr(dep, "asset", dep) for dep in drawing.deps}
    declared = {table for each in all_assets() for table in each.tables}
    read = {name for spec in registry.registered(*scopes) for name in spec.reads} & declared
    assert read and read <= {table for each in parents for table in each.tables}
