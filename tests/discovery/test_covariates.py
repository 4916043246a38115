import numpy as np
import pandas as pd
import pytest

from splicesig.discovery.covariates import fit_encoding
from splicesig.errors import InputError
from splicesig.outcome import Survival


def encode(event, **columns):
    return fit_encoding(pd.DataFrame(columns), Survival(np.arange(len(event)) + 1, event))


def test_a_level_without_events_keeps_its_column_and_is_never_the_reference():
    encoding = encode([0, 0, 1, 0, 1, 0, 1, 1], stage=np.repeat(["I", "II", "III", "IV"], 2))
    assert encoding.columns == ["stage: I", "stage: III", "stage: IV"]
    assert encoding.reference("stage") == "II"


def test_constant_and_redundant_covariates_are_left_out_and_reported():
    age = np.array([50, 61, 72, 55, 66, 70])
    encoding = encode([1, 1, 1, 1, 0, 0], sex=["F"] * 6, age=age, months=12 * age, treated=[0, 0, 0, 0, 0, 1])
    assert encoding.columns == ["age", "treated"]
    assert sorted(each.values["covariate"] for each in encoding.left_out) == ["months", "sex"]


def test_new_patients_get_the_training_levels_and_an_unseen_level_is_unknown():
    encoding = encode([1] * 4, stage=["I", "II", "III", "I"], age=[50, 60, 55, 70])
    design = encoding.apply(pd.DataFrame({"age": [40, 41, 42, None], "stage": ["III", "IV", None, "I"]}))
    np.testing.assert_array_equal(design, [[0, 1, 40], *[[np.nan] * 3] * 3])


def test_a_number_spoiled_by_text_is_not_taken_for_a_factor():
    with pytest.raises(InputError, match="age is text with 30 different values"):
        encode([1] * 30, age=[*map(str, range(40, 69)), ">89"])
