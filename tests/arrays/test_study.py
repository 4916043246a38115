"""Cohorts with `cel`."""

import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from splicesig.arrays.rma import rma
from splicesig.cli.check import check_study
from splicesig.errors import InputError
from splicesig.io.expression.cel_files import by_accession, cel_files
from splicesig.orchestration.graph import plan_study
from splicesig.resources.folder import Folders
from splicesig.study.load import load_study
from tests.arrays.files import binary_cel, make_chip, simulate, write_arrays
from tests.report.claims import PATIENTS, check, sentences, warehouse_of
from tests.report.shapes import Built
from tests.studies import build, edit_study, write_study

CHIP = make_chip()
IDS = [f"GSM{100 + at}" for at in range(120)]


@pytest.fixture
def study(tmp_path):
    """One series of arrays, which `keep` divides between two cohorts. The first is split by a column."""
    write_study(tmp_path, split={"column": "half"}, signatures={"main": {"recipe": "top"}})
    cdf = write_arrays(tmp_path, CHIP, [name + "_tumour" * (at % 2) for at, name in enumerate(IDS)])
    clinical = pd.read_csv(tmp_path / "north.clinical.tsv", sep="\t")
    clinical.assign(sample=IDS, site=["north"] * 90 + ["south"] * 30).to_csv(tmp_path / "series.csv", index=False)
    genes = pd.DataFrame({"probe": list(CHIP.sets), "gene": [f"GENE{at // 2}" for at in range(len(CHIP.sets))]})
    genes.to_csv(tmp_path / "probes.csv", index=False)

    def use_arrays(settings):
        for name, cohort in settings["cohorts"].items():
            del cohort["psi"]
            cohort.update(cel="cel", cdf=cdf.name, probes="probes.csv", keep={"site": name})
            cohort["clinical"]["file"] = "series.csv"

    edit_study(tmp_path, use_arrays)
    return tmp_path


def test_each_cohort_is_normalized_by_itself_and_without_its_test_patients(study, monkeypatch):
    (study / "cel/GSM999.CEL").write_text("of nobody")
    monkeypatch.setattr("splicesig.assets.report.figures.draw_shown", lambda *_: ())
    build(study)
    built, files = Built(study), by_accession(cel_files([study / "cel"]))
    assert built("FROM failures").empty
    for cohort, subset, count in (("north", "train", 60), ("south", "external", 30)):
        own = sorted(built(f"SELECT sample FROM splits WHERE subset = '{subset}'")["sample"])
        alone = rma({name: files[name] for name in own}, study / "Tiny-1A.cdf").matrix.values
        ours = built(f"FROM expression WHERE cohort = '{cohort}' AND feature = 'GENE0'").set_index("sample")
        assert len(own) == count
        assert_allclose(ours.loc[own, "value"], alone[:2].mean(axis=0), atol=1e-5)

    methods = built.text("methods-patients")
    assert "fitted on the 60 arrays outside the test set" in methods and "each cohort's own arrays" in methods
    check(warehouse_of(built), [each for each in sentences(methods) if "RMA" in each], PATIENTS)
    assert "Irizarry RA" in built.text("methods-references")
    assert "GSM999.CEL" in json.dumps(built("FROM notes").to_dict())
    read = built("SELECT path FROM input_files JOIN materializations USING (fingerprint) WHERE asset = 'expression'")
    assert {"Tiny-1A.cdf", "probes.csv", "cel/GSM100.CEL", "cel/GSM101_tumour.CEL"} <= set(read["path"])

    assert plan_study(Folders.of(study)).to_compute() == []
    (study / "cel/GSM100.CEL").write_bytes(binary_cel(CHIP, next(simulate(CHIP, 1))[::-1]))
    assert "expression [north]" in map(str, plan_study(Folders.of(study)).to_compute())


def test_check_names_a_damaged_file_in_its_own_cohort(study, capsys):
    for path in sorted(study.glob("cel/*"))[20:90]:
        path.unlink()
    (damaged := study / "cel/GSM200.CEL").write_bytes(damaged.read_bytes()[:5000])
    assert check_study(Folders.of(study)) == 1
    errors = " ".join(capsys.readouterr().err.split())
    assert "Error in south: cel/GSM200.CEL: is damaged or cut short" in errors and "Error in north" not in errors


@pytest.mark.parametrize(
    ("change", "message"),
    [({"cdf": None}, "cel and cdf go together"), ({"expression": "x.tsv"}, "one source of expression")],
)
def test_settings_that_cannot_be_met_are_refused(study, change, message):
    edit_study(study, lambda settings: settings["cohorts"]["north"].update(change))
    with pytest.raises(InputError, match=message):
        load_study(study / "study.yaml")
