import numpy as np
import pytest
from pytest import approx

from splicesig.outcome import Survival
from splicesig.stats.metrics.incidence import incidence


@pytest.mark.parametrize(
    ("times", "causes", "risks"),
    [
        ([1, 2, 3, 4], [1, 0, 1, 0], [1 / 4, 1 / 4, 5 / 8, 5 / 8]),
        ([1, 2, 3, 4], [2, 0, 2, 0], [0, 0, 0, 0]),
        ([1, 2, 3, 4], [0, 0, 0, 0], [0, 0, 0, 0]),
        ([0], [1], [1]),
        ([1, 1, 1, 2, 2, 2, 3, 3], [1, 2, 0, 1, 2, 1, 0, 1], [1 / 8, 17 / 40, 23 / 40]),
    ],
    ids=["no competing event", "only competing events", "all censored", "one patient", "tied causes"],
)
def test_small_groups_have_the_risks_derived_on_paper(times, causes, risks):
    cause = np.array(causes)
    curve = incidence(Survival(np.array(times), cause == 1, cause == 2))
    assert curve.risk == approx(risks)
    assert np.isfinite(curve.std_error).all()
