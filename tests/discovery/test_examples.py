"""The examples in the docs, run as they are written."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from splicesig.discovery import select
from splicesig.discovery.frames import as_matrix
from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.signature.file import Signature, read_signature
from splicesig.signature.scoring import predict
from splicesig.simulation.cohorts import Scenario, simulate
from splicesig.study.signature import SignatureSpec

DOCS = Path(__file__).parents[2] / "docs"
TRAINING = simulate(Scenario(features=100, planted=4, effect=2), 0, 300).training


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))


def recipes(page):
    specs = map(SignatureSpec.model_validate, yaml.safe_load(blocks(page, "yaml")[0])["signatures"].values())
    return [load_recipe(spec.recipe, "psi", spec.overrides) for spec in specs]


def test_one_new_file_adds_a_method(tmp_path, monkeypatch):
    (tmp_path / "most_variable.py").write_text(blocks("guides/adding-a-method.md", "python")[0])
    monkeypatch.setattr(select, "__path__", [*select.__path__, str(tmp_path)])
    (recipe,) = recipes("guides/adding-a-method.md")
    assert len(discover(TRAINING, recipe, 1).features) == 3
    assert "The 3 with the largest standard deviations" in recipe.describe()


def test_the_python_page_finds_its_planted_event_and_saves_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks("guides/python.md", "python")), names)
    assert names["screen"]["p_value"].idxmin() == names["model"].features_[0] == "event7"
    assert names["c"].mean() > 0.6
    assert predict(read_signature(Path("mine.json")), as_matrix(names["X"])).tolist() == names["scores"].tolist()
    assert names["patients"]["score"].tolist() == names["scores"].tolist()


def test_the_signature_file_page_scores_its_patient_and_lists_every_key(tmp_path):
    (tmp_path / "main.json").write_text(blocks("reference/signature-file.md", "json")[0])
    patient = as_matrix(pd.DataFrame({"A": [0.7], "B": [0.2]}))
    assert predict(read_signature(tmp_path / "main.json"), patient) == pytest.approx([1.5])
    page = (DOCS / "reference/signature-file.md").read_text(encoding="utf-8")
    assert [key for key in Signature.model_fields if f"`{key}`" not in page] == []


def test_the_recipes_page_has_valid_overrides_and_every_setting_of_its_methods():
    page, loaded = (DOCS / "reference/recipes.md").read_text(encoding="utf-8"), recipes("reference/recipes.md")
    settings = {key for recipe in loaded for step in recipe.steps.values() for key in type(step.method).model_fields}
    assert len(loaded) == 3 and [key for key in settings if f"`{key}`" not in page] == []
