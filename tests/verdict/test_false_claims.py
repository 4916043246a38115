"""The benchmark of false claims, with few studies. It catches a gross fault, and the benchmark measures the rate."""

import numpy as np
import pytest

from benchmarks.claims_situations import SITUATIONS
from benchmarks.false_claims import false_claims, rates, seeds_of, true_claims

STUDIES, MOST_FALSE = 8, 2
"""At a true rate of 2.5%, more would be made with a chance of 0.001."""


@pytest.mark.parametrize("name", SITUATIONS)
def test_a_false_claim_is_rare(name):
    shares = rates(false_claims, SITUATIONS[name], seeds_of(name, STUDIES), workers=1)
    assert np.nanmax(shares) <= MOST_FALSE / STUDIES


def test_a_true_claim_is_made():
    validated, adds, splicing, first = rates(true_claims, 120, seeds_of("clean", 20), workers=1)
    assert min(validated, adds, splicing) >= 0.4 and first > 0.1
