"""Every asset check can fail, and Dagster hears of it."""

import shutil

import numpy as np
import pandas as pd
import pytest

from splicesig.assets.catalogue import all_assets
from tests.platform import dagster_view as ui
from tests.studies import build, edit_study, query, write_study


def change(path, edit):
    edit(pd.read_csv(path, sep="\t", index_col=0)).to_csv(path, sep="\t")


@pytest.mark.slow
def test_every_check_fails_in_a_study_that_is_made_to_fail_it(built, tmp_path):
    classifier = {"recipe": "known-genes", "label": "half", "positive": "test", "select": {"file": "events.txt"}}
    signatures = {
        "main": {"recipe": "top", "select": {"features": 12}},
        "earlier": {"file": "main.json"},
        "classes": classifier | {"cutoff": 1.0, "fit": {"trees": 5}},
    }
    for suffix in (".json", ".private"):
        shutil.copy(built / f"results/signatures/main{suffix}", tmp_path)
    write_study(tmp_path, signatures=signatures, covariates=["age", "stage"], split={"column": "old"})
    north = pd.read_csv(tmp_path / "north.psi.tsv", sep="\t", index_col=0)
    (tmp_path / "events.txt").write_text("gene\n" + "\n".join(f'"{name}"' for name in north.index[:3]))
    # South is north again, but for events that nearly repeat the first, whose effect turns round with time.
    north.iloc[2:6] = (north.iloc[0].to_numpy() + np.random.default_rng(0).normal(0, 0.01, (4, 120))).clip(0, 1)
    high = (north.iloc[0] > 0.5).to_numpy()
    years = np.where(high, np.where(np.arange(120) % 9, 0.1, 9), 3) + np.arange(120) / 1000
    change(
        tmp_path / "north.clinical.tsv",
        lambda rows: rows.assign(
            old=np.where(rows.age > 70, "test", "train"), years=years, died=np.arange(120) % 5 < 2
        ),
    )
    north.to_csv(tmp_path / "north.psi.tsv", sep="\t")
    for kind in ("psi", "clinical"):
        shutil.copy(tmp_path / f"north.{kind}.tsv", tmp_path / f"south.{kind}.tsv")
    edit_study(tmp_path, lambda study: study["signatures"]["main"].update(screen={"p": 1}))
    build(tmp_path, assets={"validation_metrics", "classifier_metrics"})

    declared = {name for each in all_assets() for name in each.checks}
    assert query(tmp_path, "FROM failures").message.tolist() == []
    assert set(query(tmp_path, "FROM checks WHERE NOT passed").name) == declared
    assert {name for name, check in ui.checks(tmp_path).items() if not check.passed} == declared
