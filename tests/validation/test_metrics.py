from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from splicesig.outcome import Survival
from splicesig.validation.metrics import survival_metrics
from tests.validation.patients import OUTCOME, SCORE, SCORED, SIGNATURE, R, simulate


def metrics_of(scored, signature=SIGNATURE, horizons=(1, 3, 5)):
    return survival_metrics(signature, scored, horizons).set_index("metric")


def test_risk_groups_agree_with_r_under_ties():
    found = metrics_of(SCORED)
    assert found.value["logrank_p"] == approx(R["logrank_p"])
    assert found.value["hazard_ratio"] == approx(R["hazard_ratio"]["hazard_ratio"])


def test_true_model_is_calibrated():
    found = metrics_of(simulate(1, patients=3000, effect=1))
    assert found.value["calibration_slope"] == approx(1, abs=0.08)
    assert list(found.value["observed_over_expected"]) == approx([1, 1, 1], abs=0.08)


def with_events(events):
    return replace(SCORED, outcome=Survival(OUTCOME.time, events))


@pytest.mark.parametrize(
    ("scored", "metric", "reason"),
    [
        (with_events(np.zeros(len(SCORE))), "c_index", "no events"),
        (with_events(OUTCOME.event & (SCORE > 0)), "hazard_ratio", "separates"),
        (replace(SCORED, high=SCORE > -9), "logrank_p", "every patient is high-risk"),
        (replace(SCORED, high=None), "hazard_ratio", "no cut-off"),
        (replace(SCORED, score=SCORE * 0), "c_index", "the same for every patient"),
        (replace(SCORED, risk_withheld="another platform"), "observed_over_expected", "withheld"),
        (SCORED.take(OUTCOME.time < 1), "auc", "no controls"),
        (SCORED.take(OUTCOME.time > 5), "auc", "no cases"),
        (replace(SCORED.take(SCORE > 9), unscored_reason="coverage is 0.4"), "uno_c", "coverage is 0.4"),
        (SCORED.take(np.flatnonzero(OUTCOME.event)[:1]), "c_index", "the same for every patient"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_cannot_be_computed_has_a_reason(scored, metric, reason):
    found = metrics_of(scored)
    assert found.value[[metric]].isna().all()
    assert found.note[[metric]].str.contains(reason).all()
    assert (found.value.notna() | found.note.notna()).all()


def test_no_signature_keeps_every_row():
    found = metrics_of(SCORED.take(SCORE > 9), SIGNATURE.model_copy(update={"model": None}))
    assert list(found.index) == list(metrics_of(SCORED).index)
    assert set(found.note) == {"no signature"}
