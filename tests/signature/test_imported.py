import numpy as np
import pandas as pd
import pytest

from splicesig.discovery.adopt import adopt
from splicesig.discovery.frames import as_matrix
from splicesig.errors import InputError
from splicesig.signature.imported import read_coefficients
from splicesig.signature.scoring import score_samples
from splicesig.simulation.cohorts import Scenario, simulate

TABLE = "feature\tcoefficient\nF000000\t9\nF000001\t-1\nF000002\t0\n"
TRAINING = simulate(Scenario(features=3), 0, 40).training
SAMPLES = as_matrix(pd.DataFrame({"F000000": [0.5, 0.5], "F000001": [0.25, np.nan]}))


def read(folder, text, assay="psi"):
    (folder / "table.txt").write_text(text, encoding="utf-8")
    return read_coefficients(folder / "table.txt", assay)


def test_coefficients_apply_to_unscaled_values_and_a_gap_needs_a_training_mean(tmp_path):
    signature = adopt(read(tmp_path, TABLE, "expression"), None, {"value": 4.0})
    table = score_samples(signature, SAMPLES, "cohort").table
    np.testing.assert_array_equal(table["score"], [4.25, np.nan])
    assert table["risk_group"][0] == "high" and "no training mean" in table["reason"][1]


def test_training_patients_give_means_and_a_cutoff_but_change_no_weight(tmp_path):
    signature, values = adopt(read(tmp_path, TABLE), TRAINING, {}), TRAINING.matrix.values.astype(float)
    np.testing.assert_allclose(score_samples(signature, SAMPLES).table["score"], [4.25, 4.5 - values[1].mean()])
    assert signature.cutoff == pytest.approx(np.median(9 * values[0] - values[1]))


def test_without_training_patients_a_cutoff_cannot_be_learned(tmp_path):
    assert adopt(read(tmp_path, TABLE), None, {}).cutoff is None
    with pytest.raises(InputError, match="Give the published cut-off as a number"):
        adopt(read(tmp_path, TABLE), None, {"method": "median"})


@pytest.mark.parametrize(
    "text",
    [
        "Feature,Coefficient,HR\r\nF000001,-1,0.4\r\nF000000,9,8103\r\n",
        "feature;coefficient\nF000000;9,0\nF000001;-1,0\n",
        "\ufefffeature\tcoefficient\nF000000 \t9\nF000001\t\u22121\n\n",
    ],
)
def test_a_table_from_a_spreadsheet_or_a_journal_is_the_same_signature(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, TABLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("feature\tHR\nA\t1\n", "log hazard ratios"),
        ("feature\tcoefficient\nA\t1\nA\t2\n", "line 3 .*listed twice"),
        ("feature\tcoefficient\nA\t1\nB\tNA\n", "line 3 .*missing"),
        ("feature\tcoefficient\nA\t0\n", "no coefficient other than 0"),
        ("first\tsecond\tcoefficient\nA\tA\t1\n", "paired with itself"),
    ],
)
def test_a_faulty_table_is_named_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"table.txt.*{message}"):
        read(tmp_path, text)
