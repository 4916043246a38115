"""Where one stage reads another's settings, a changed study must give what a fresh one does."""

import shutil

import pandas as pd
import pytest

from tests.studies import PLANTED, build, edit_study, query, write_study

CLASSIFIER = {"label": "stage", "positive": "III", "fit": {"voters": ["logistic"]}}


def with_signature(folder, spec, asset):
    edit_study(folder, lambda study: study.update(signatures={"main": spec}))
    build(folder, assets={asset, "signature_file"})
    assert query(folder, "FROM failures").empty


def test_a_selection_that_reads_the_ranking_gets_one(tmp_path):
    with_signature(write_study(tmp_path), {}, "screen")
    with_signature(tmp_path, {"select": {"method": "top", "features": 2}}, "signature")
    assert set(query(tmp_path, "FROM signature_features").feature) == set(PLANTED)


def test_a_classifiers_size_follows_its_fit(tmp_path):
    spec = CLASSIFIER | {"recipe": "svfs-ensemble", "select": {"repeats": 1, "folds": 2, "relevance": 2}}
    with_signature(write_study(tmp_path), spec, "selection")
    before = query(tmp_path, "FROM classifier_sizes ORDER BY n_features").brier
    with_signature(tmp_path, spec | {"fit": {"voters": ["forest"], "trees": 3}}, "selection")
    assert (query(tmp_path, "FROM classifier_sizes ORDER BY n_features").brier != before).all()


def test_a_signature_file_is_pooled_under_the_class_that_the_study_now_names(tmp_path):
    spec = CLASSIFIER | {"recipe": "known-genes", "select": {"genes": PLANTED}}
    with_signature(write_study(tmp_path), spec, "signature")
    shutil.copy(tmp_path / "results/signatures/main.json", tmp_path)
    pooled = []
    for positive in (["III"], ["I", "II"]):
        with_signature(tmp_path, {"file": "main.json", "label": "stage", "positive": positive}, "meta_analysis")
        pooled.append(query(tmp_path, "FROM meta_analysis"))
    assert pd.concat(pooled).value.sum() == pytest.approx(1)
