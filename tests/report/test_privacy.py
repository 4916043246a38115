"""Nothing that is handed over quotes a patient's record, whatever goes wrong."""

import json
import re
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from splicesig.cli.commands import figures, manuscript
from splicesig.cli.share import share
from splicesig.kit.card import Stated
from splicesig.privacy import TOO_FEW
from splicesig.report.disclosure import disclosable
from splicesig.resources.folder import Folders
from splicesig.signature.sketches import sketches_of
from splicesig.validation.characteristics import baseline_characteristics
from splicesig.validation.matrix_file import MatrixFile
from tests.studies import build, edit_study, query, write_cohort, write_study

MARKER = "zyxw"
LONELY = {"age": 97.3, "years": 8.7654}
"""The numbers of the patient who is a cohort alone."""


def change(path, edit):
    edit(pd.read_csv(path, sep="\t", dtype=str)).to_csv(path, sep="\t", index=False)


def with_cell(column, row, value):
    return lambda rows: rows.assign(**{column: rows[column].mask(rows.index == row, value)})


def mark_ids(folder, name):
    for file in folder.glob(f"{name}.*.tsv"):
        file.write_text(file.read_text().replace(f"{name}-", f"{MARKER}{name}-"))


FAULTS = {
    "time": ("clinical", with_cell("years", 3, f"{MARKER} died 3 May")),
    "event": ("clinical", with_cell("died", 3, MARKER)),
    "twice": ("psi", lambda rows: rows.rename(columns={rows.columns[2]: rows.columns[1]})),
    "cell": ("psi", lambda rows: with_cell(rows.columns[4], 3, MARKER)(rows)),
    "range": ("psi", lambda rows: with_cell(rows.columns[4], 3, "731.5")(rows)),
    "strangers": ("clinical", lambda rows: rows.assign(sample=rows["sample"].str[::-1] + MARKER)),
    "headless": ("clinical", lambda rows: rows.set_axis(list(rows.iloc[0]), axis=1)),
}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A study with the marker in every id, in rare levels, and in a cell of each faulty cohort."""
    folder = write_study(tmp_path_factory.mktemp("marked"), covariates=["age", "stage", "site"])
    sizes = {"twins": 40, "sparse": 40, "single": 1, "three": 3} | dict.fromkeys(FAULTS, 30)
    cohorts = {name: write_cohort(folder, name, seed, size) for seed, (name, size) in enumerate(sizes.items(), 10)}
    validation = {"subgroups": ["site", "stage"], "case_mix": ["site", "age"]}
    edit_study(folder, lambda study: study.update(cohorts=study["cohorts"] | cohorts, validation=validation))
    for name in ("north", "south", *cohorts):
        mark_ids(folder, name)
        change(folder / f"{name}.clinical.tsv", lambda rows: rows.assign(site=np.resize(["left", "right"], len(rows))))
    # The first of these sorts before the others, so that it is the reference level.
    for row, (name, level) in enumerate([("north", f"a {MARKER}"), ("north", f"{MARKER} b"), ("south", f"{MARKER} c")]):
        change(folder / f"{name}.clinical.tsv", with_cell("site", row, level))
        change(folder / f"{name}.clinical.tsv", with_cell("died", row, "1"))
    change(folder / "single.clinical.tsv", lambda rows: rows.assign(**LONELY, died=1, site=f"{MARKER} d"))
    # Only one patient has an age in a cohort of forty, and one sample has a tissue of no known kind.
    change(folder / "sparse.clinical.tsv", lambda rows: with_cell("age", 0, "96.4")(rows.assign(age=None)))
    tissues = np.where(np.arange(120) == 9, f"{MARKER} tissue", "tumour")
    change(folder / "south.clinical.tsv", lambda rows: rows.assign(tissue=tissues))
    edit_study(folder, lambda study: study["cohorts"]["south"]["clinical"].update(columns={"tissue": "tissue"}))
    for kind, take in {"psi": lambda rows: rows.iloc[:, :41], "clinical": lambda rows: rows.iloc[:40]}.items():
        shutil.copy(folder / f"north.{kind}.tsv", folder / f"twins.{kind}.tsv")
        change(folder / f"twins.{kind}.tsv", take)
    for name, (kind, fault) in FAULTS.items():
        change(folder / f"{name}.{kind}.tsv", fault)
    build(folder)
    manuscript(Folders.of(folder), folder / "manuscript")
    figures(Folders.of(folder), folder / "figures", ["svg"], [])
    share(folder / "results/signatures/main.json", folder / "kit", None, MatrixFile(), None, Stated())
    return folder


def texts_handed_over(folder):
    results = folder / "results"
    files = [*results.glob("*.html"), *results.glob("signatures/*.json"), *results.glob("figures/**/*.svg")]
    files += [
        file for name in ("manuscript", "figures", "kit") for file in (folder / name).rglob("*") if file.is_file()
    ]
    for file in files:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as parts:
                yield file.name, "".join(parts.read(n).decode() for n in parts.namelist() if n.endswith(".xml"))
        elif file.suffix not in (".png", ".pdf", ".tiff"):
            yield file.name, re.sub(r"base64,[\w+/=]+", "", file.read_text())


def quoting(folder, pattern):
    found = ((name, re.search(f".{{0,80}}(?:{pattern}).{{0,40}}", text)) for name, text in texts_handed_over(folder))
    return [(name, match[0]) for name, match in found if match]


@pytest.mark.slow
def test_no_file_that_is_handed_over_has_the_marker(marked):
    names = {name for name, _ in texts_handed_over(marked)}
    assert {"supplement.html", "supplementary-tables.xlsx", "calculator.html", "score.R", "nomogram.svg"} <= names
    failures = query(marked, "FROM failures")
    assert set(failures.cohort) == set(FAULTS) and failures.message.str.contains(MARKER).sum() >= 5
    assert query(marked, "FROM exclusions WHERE cohort = 'twins'").reason.str.contains(MARKER).all()
    assert quoting(marked, MARKER) == []


@pytest.mark.slow
def test_a_cohort_of_one_is_counted_but_not_described(marked):
    assert query(marked, "FROM baseline_characteristics WHERE cohort = 'single' AND variable = 'age'").shape[0] == 1
    assert quoting(marked, r">9[67]\.[34]0?\b|>8\.7[67]") == []
    assert quoting(marked, r"\b[123] of [13]\b(?! set| cohort)|\b[123] events|splits single|every patient is") == []
    assert TOO_FEW in (marked / "results/report.html").read_text()
    assert not list(marked.glob("figures/main/single-*")) + list(marked.glob("figures/main/three-*"))
    for name, sheet in pd.read_excel(marked / "manuscript/supplementary-tables.xlsx", None).items():
        if "cohort" in sheet:
            own = sheet[sheet["cohort"].isin(["single", "three"])].select_dtypes("number").stack()
            assert set(own) <= {0, 1, 3} and "events" not in own.index.get_level_values(1), name


@pytest.mark.slow
def test_a_rare_level_is_unknown_to_the_signature_file(marked):
    covariates = json.loads((marked / "kit/signature.json").read_text())["combined"]["covariates"]
    assert [list(each["levels"]) for each in covariates if each["name"] == "site"] == [["left", "right"]]
    assert (marked / "manuscript/main.json").read_bytes() == (marked / "results/signatures/main.json").read_bytes()


@pytest.mark.slow
def test_the_banner_of_a_failed_run_quotes_no_cell(marked, tmp_path):
    study = shutil.copytree(marked, tmp_path / "study")
    change(study / "north.clinical.tsv", FAULTS["time"][1])
    build(study)
    assert "Out of date" in (study / "results/report.html").read_text()
    assert quoting(study, MARKER) == []


def test_rare_levels_are_pooled_and_few_values_are_not_summed_up():
    clinical = pd.DataFrame({"site": [*"aaaaabbbbcc", None], "size": [1.0, 2, 3, 4, *[None] * 8]})
    whole = baseline_characteristics(clinical, None).assign(cohort="north", subset="train")
    shown = disclosable(lambda _: whole)("baseline_characteristics")
    site = shown[shown["variable"] == "site"].set_index("level")
    assert site["patients"].to_dict() == {"a": 5, "other levels": 6, "missing": 1}
    assert site["share"].sum() == pytest.approx(1) and shown["median"].isna().all()


def test_rare_labels_are_counted_together():
    classes = pd.DataFrame({"value": ["yes", "no", MARKER, "?"], "positive": [True, False, False, False]})
    classes = classes.assign(signature="main", cohort="north", samples=[9, 8, 1, 2])
    tables = {"classes": classes, "cohorts": pd.DataFrame({"cohort": ["north"], "patients": [20]})}
    shown = disclosable(tables.__getitem__)("classes")
    assert shown.set_index("value")["samples"].to_dict() == {"yes": 9, "no": 8, "other values": 3}


def test_a_few_accessions_leave_no_sketch():
    samples = pd.Index([f"GSM{number}000" for number in range(1, 10)])
    assert len(sketches_of(samples, [np.arange(4), np.arange(4, 9)])) == 1
