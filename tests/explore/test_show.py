import itertools
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test
from pytest import approx
from scipy import stats
from sklearn.metrics import roc_auc_score

from splicesig.cli.show import show
from splicesig.errors import InputError
from splicesig.explore import text
from splicesig.explore.groups import median_split
from splicesig.explore.look import look_at
from splicesig.explore.lookup import find
from splicesig.explore.page import draw_page
from splicesig.explore.patients import _keys, _pairs
from splicesig.explore.results import Results
from splicesig.identity.duplicates import persons
from splicesig.report.style import styled
from splicesig.resources.export.query import connect
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.warehouse import Warehouse
from splicesig.stats.random_effects import random_effects
from tests.explore.names import COHORTS, EVENTS, LONG
from tests.report.layout import drawn_labels
from tests.splines import bends


@pytest.fixture(scope="module")
def results(study):
    with connect(folders := Folders.of(study)) as warehouse:
        yield Results(warehouse, folders)


@pytest.fixture(scope="module")
def planted(results):
    return look(results, EVENTS["planted"]).findings[0]


@pytest.fixture(scope="module")
def gene(results):
    return look(results, "gene1")


def look(results, name, **options):
    return look_at(results, *find(results, name), **options)


def from_files(study, cohort, event="planted", tissue="tumour"):
    psi = pd.read_csv(study / f"{cohort}.psi.tsv", sep="\t", index_col=0).rename(lambda n: n.replace(":chr", ":"))
    rows = pd.read_csv(study / f"{cohort}.clinical.tsv", sep="\t", index_col=0)
    return rows.assign(value=psi.loc[EVENTS[event].replace(":chr", ":")]).loc[
        lambda rows: rows.get("tissue", "tumour") == pd.Series(tissue, rows.index)
    ]


def cox(rows, covariates=()):
    """The log hazard ratio per SD and its error, by lifelines."""
    rows = rows[["years", "died", "value", *covariates]].dropna()
    rows = pd.get_dummies(rows.assign(value=rows["value"] / rows["value"].std()), drop_first=True)
    if "age" in covariates and "age" in rows:
        spare = rows["died"].sum() // 5 - (rows.shape[1] - 2)  # Each coefficient needs five events.
        rows = rows.join(bends(rows["age"], min(5, 1 + spare)))
    fit = CoxPHFitter().fit(rows, "years", "died", fit_options={"precision": 1e-9, "r_precision": 1e-12})
    return fit.params_["value"], fit.standard_errors_["value"]


def once(study, cohort):
    rows = from_files(study, cohort)
    return rows[~rows.index.str.startswith("GSM")] if cohort in ("west", LONG) else rows


def test_hazard_ratios_agree_with_lifelines_and_count_each_patient_once(study, planted):
    for effect, covariates in zip(planted.effects, ([], ["age", "stage"]), strict=False):
        expected = {}
        for row in effect.cohorts:
            rows = once(study, row["cohort"])
            expected[row["cohort"]] = cox(rows, [name for name in covariates if name in rows])
            assert (np.log(row["value"]), row["std_error"]) == approx(expected[row["cohort"]], rel=1e-4)
        pooled = random_effects(*np.array([expected[cohort] for cohort in COHORTS]).T)
        assert (np.log(effect.pooled["value"]), effect.pooled["std_error"]) == approx(
            (pooled.value, pooled.std_error), rel=1e-3
        )
    assert [effect.pooled["patients"] for effect in planted.effects[:2]] == [420 - 6, 420 - 6 - 9]
    remarks = " ".join(text.remarks(planted, ["age", "stage"]))
    assert (
        "south and west; for age in east." in remarks
        and "2019: without 5 already counted under another name." in remarks
    )


def test_the_held_out_row_has_no_training_patient_under_any_name(study, planted):
    parts = [from_files(study, "north").query("half == 'test'"), *(once(study, name) for name in COHORTS[1:])]
    held_out = planted.effects[0].held_out
    assert held_out["patients"] == sum(map(len, parts)) == 420 - 80 - 6
    assert np.log(held_out["value"]) == approx(random_effects(*np.array(list(map(cox, parts))).T).value, rel=1e-3)


def test_a_patient_who_is_linked_through_a_third_cohort_is_one_person():
    table = pd.DataFrame({"cohort": [*"abcc"], "sample": [*"1234"], "patient": [*"pqrr"]})
    links = pd.DataFrame({"cohort": [*"ab"], "sample": [*"12"], "other_cohort": [*"bc"], "other_sample": [*"23"]})
    pairs = _pairs(table.assign(_person=persons(_keys(table), np.array([0, 1, 2, 2]), links)))
    assert sorted(pairs.loc[pairs["sample"] == "4", "other_sample"]) == ["1", "2"]


def test_training_only_sees_nobody_else_and_gives_the_rank_in_the_screen(study, results):
    found = look(results, EVENTS["planted"], training_only=True)
    finding, screen = found.findings[0], results.rows("FROM screen WHERE signature = 'main' ORDER BY p_value")
    rank = list(screen["feature"]).index(EVENTS["planted"])
    (row,) = finding.effects[1].cohorts
    expected, _ = cox(from_files(study, "north").query("half == 'train'"), ["age", "stage"])
    assert (row["patients"], np.log(row["value"])) == (80, approx(expected, rel=1e-3))
    assert finding.places[0].text.startswith(f"rank {rank + 1} of {len(screen)} in the screen")
    (best,) = look(results, screen["feature"][0], training_only=True).findings[0].places
    assert best.rank == 1 and "in the signature with weight" in best.text and not finding.places[0].is_member
    assert list(finding.spreads) == ["north"] and not finding.effects[0].held_out
    assert {name: len(own) for name, own in finding.spreads["north"][-1].levels.items()} == {"normal": 8, "tumour": 80}
    assert text.label(found).endswith("Held-out patients are left out.")
    with pytest.raises(InputError, match="No discovery cohort measures"):
        look(results, EVENTS["one"], training_only=True)


def test_curves_part_each_cohort_at_its_median(study, planted):
    rows, found = from_files(study, "north"), planted.curves["north"]
    high, low = (rows[(rows["value"] > rows["value"].median()) == side] for side in (True, False))
    assert list(found.groups["events"]) == [low["died"].sum(), high["died"].sum()]
    test = logrank_test(high["years"], low["years"], high["died"], low["died"])
    assert found.groups["logrank_p"][0] == approx(test.p_value)


@pytest.mark.parametrize(
    ("values", "high", "rule"),
    [([0.2, 0.5, 1, 1, 1], [0, 0, 1, 1, 1], "≥ 1"), ([0, 0, 0, 0.1, 1], [0, 0, 0, 1, 1], "> 0")],
)
def test_ties_at_the_median_stay_together_and_leave_two_groups(values, high, rule):
    found, rules = median_split(np.array(values))
    assert list(found) == high and rules[1] == rule


def test_a_ratio_that_would_rest_on_a_few_patients_is_withheld(results):
    rare, outlier = (look(results, EVENTS[name], training_only=True).findings[0] for name in ("rare", "outlier"))
    assert np.isnan([each.effects[0].pooled["value"] for each in (rare, outlier)]).all()
    assert rare.curves["north"] == "it differs from 1 in only 2 patients"
    assert "no estimate (one patient holds over half of the variance)" in " ".join(text.remarks(outlier, []))
    assert list(outlier.curves["north"].groups["patients"]) == [40, 40]


def test_normal_tissue_is_only_in_its_own_panel(study, planted):
    tumours, normals = from_files(study, "north"), from_files(study, "north", tissue="normal")
    stage, response, tissue = planted.spreads["north"]
    assert [sum(map(len, each.levels.values())) for each in (stage, response, tissue)] == [120, 120, 132]
    assert stage.p_value == approx(stats.spearmanr(tumours["stage"].str.len(), tumours["value"]).pvalue)
    paired = stats.wilcoxon(tumours["value"][:12], normals["value"]).pvalue
    assert (tissue.test, tissue.p_value) == ("12 pairs", approx(paired))
    auc = planted.effects[2].cohorts[0]
    assert (auc["patients"], auc["value"]) == (
        120,
        approx(roc_auc_score(tumours["response"] == "good", tumours["value"])),
    )


def test_a_gene_has_its_expression_and_every_event_and_draws_by_variation(gene):
    expression, *events = gene.findings
    assert expression.feature.spellings == {"north": "GENE1", "south": "Gene1|11"}
    assert [each.feature.name for each in events] == [
        EVENTS[name] for name in ("wide", "tied", "planted", "outlier", "rare", "sparse")
    ]
    assert [each.is_drawn for each in gene.findings] == [True, True, *[False] * 5]
    assert all(len(each.feature.spellings) == 5 for each in events)


@pytest.mark.parametrize(
    ("name", "feature"),
    [
        (EVENTS["tied"].lower(), EVENTS["tied"]),
        ("ensg1.4;se:2:100-300:350-900:+", EVENTS["tied"]),
        (" gene1  se 300", EVENTS["tied"]),
        ("single|17|es", EVENTS["one"]),
        ("mir1.1", "MIR1-1"),
        ("Mir11", "MIR11"),
    ],
)
def test_names_are_found_as_users_type_them(results, name, feature):
    (found,) = find(results, name)[1]
    assert feature in found.spellings.values()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("singel", "Did you mean 'SINGLE'"),
        ("SINGLE|71|ES", r"SINGLE has no event .* Did you mean 'SINGLE\|17\|ES'"),
        ("GENE1 SE 301", "Did you mean 'GENE1 SE 300'"),
        ("'; --", "Names in this study look like"),
        ("", "Names in this study look like"),
    ],
)
def test_an_unknown_name_gets_near_ones(results, name, message):
    with pytest.raises(InputError, match=message):
        find(results, name)


def in_eight_cohorts(gene):
    """Its first event, with three cohorts drawn twice: running three more would cost seconds."""
    event = gene.findings[1]
    curves, spreads = (own | {f"{name} 2": own[name] for name in COHORTS[:3]} for own in (event.curves, event.spreads))
    effects = [replace(effect, cohorts=[*effect.cohorts, *effect.cohorts[:3]]) for effect in event.effects]
    return replace(gene, findings=[replace(event, curves=curves, spreads=spreads, effects=effects)])


@pytest.mark.parametrize("name", ["single", "double", "gene1"])
def test_no_label_is_clipped_or_overlaps_another_with_one_two_or_eight_cohorts(results, gene, name):
    with styled():
        figure = draw_page(in_eight_cohorts(gene) if name == "gene1" else look(results, name), ["Out of date."])
        boxes = [(words, box.padded(-1)) for words, box in drawn_labels(figure)]
    assert len(boxes) > 50
    assert [words for words, box in boxes if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a[0], b[0]) for a, b in itertools.combinations(boxes, 2) if a[1].overlaps(b[1])] == []


def test_the_command_needs_neither_inputs_nor_dagster(study, tmp_path):
    shutil.copytree(study / "results", tmp_path / "results")
    Warehouse(Folders.of(tmp_path)).settle(print)
    program = "import sys; sys.modules['dagster'] = None; from splicesig.cli.main import main; main()"
    ran = subprocess.run([sys.executable, "-c", program, "show", tmp_path, "double"], capture_output=True, text=True)
    assert ran.returncode == 0 and ran.stderr.startswith("Only a part of this study") and ran.stderr.count("\n") == 1
    assert (
        ran.stdout.startswith("Exploratory") and "held-out patients (south and the test split of north)" in ran.stdout
    )
    assert (tmp_path / "results/explore/DOUBLE.pdf").read_bytes().startswith(b"%PDF")


def test_it_says_when_inputs_have_changed_and_keeps_the_users_files(study, tmp_path, capsys):
    os.utime(study / "study.yaml")
    show(folders := Folders.of(study), "single", False, page := tmp_path / "page.svg", False)
    assert "may be out of date" in capsys.readouterr().err and "may be out of date" in page.read_text()
    for target, message in ((page, "exists"), (tmp_path / "page.docx", r"name a \.pdf")):
        with pytest.raises(InputError, match=message):
            show(folders, "single", False, target, False)
    with pytest.raises(InputError, match="`splicesig run` makes it"):
        show(Folders.of(tmp_path), "single", False, None, False)


def test_results_of_the_first_release_are_shown_and_marked_when_out_of_date(tmp_path, capsys):
    with tarfile.open(Path(__file__).parents[1] / "platform/released/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    warehouse = Warehouse(folders := Folders.of(tmp_path / "study"))
    warehouse.publish(replace(warehouse.latest(), current=False))
    show(folders, "gene1", False, page := tmp_path / "page.svg", False)
    printed = capsys.readouterr()
    assert "are out of date" in printed.err and "are out of date" in page.read_text()
    assert f"{np.exp(cox(from_files(folders.study, 'south'))[0]):.2f} (" in printed.out
