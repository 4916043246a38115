import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.duration.survfunc import survdiff

from splicesig.outcome import Labels, Survival
from splicesig.resources.storage.store import conform
from splicesig.stats.metrics.concordance import chance_std_error, harrell_c
from splicesig.validation.added_value.adjusted_tests import adjusted_tests
from splicesig.validation.estimate import Estimate
from splicesig.validation.meta_analysis import pool_cohorts
from splicesig.validation.metrics import c_against_chance, c_index, survival_metrics
from splicesig.validation.risk_groups import risk_group_tables
from splicesig.verdict.cautions import cautions
from splicesig.verdict.decision import judge
from splicesig.verdict.evidence import gather_evidence
from splicesig.verdict.words import sentence_of
from tests.validation.patients import SIGNATURE, simulate

PAIR = ["cohort", "sample", "other_cohort", "other_sample"]
NO_PAIRS = pd.DataFrame(columns=PAIR)


def pool(sets, covariates=(), endpoints=None, pairs=NO_PAIRS, failed=()):
    return pool_cohorts(sets, covariates, {s.cohort: "relapse" for s in sets} | (endpoints or {}), pairs, failed)


def rows_of(name="main", task="survival", **tables):
    tables["signatures"] = pd.DataFrame([{"task": task, "status": "ok"}])
    return lambda table: conform(table, tables.get(table, pd.DataFrame()), {"signature": name}).to_pandas()


def evidence_of(sets, name="main", task="survival", permutation_p=np.nan, **options):
    metrics = [s.key | {"metric": "c_index"} for s in sets]
    metrics.append({"subset": "train", "apparent": False, "metric": "permutation_p", "value": permutation_p})
    return gather_evidence(rows_of(name, task, validation_metrics=pd.DataFrame(metrics), **pool(sets, **options)))


def verdict_of(sets, **options):
    return judge([evidence_of(sets, **options)], ["main"], options.get("covariates", []))["verdicts"].iloc[0]


@pytest.mark.parametrize(
    ("scored", "verdict", "words"),
    [
        (simulate(1), "validated", "In the external cohort cohort (200 patients"),
        (simulate(1, subset="test"), "internal evidence only", "no validation in an external cohort"),
        (simulate(1, effect=0), "no evidence", "80% power to detect a hazard ratio of 1.7"),
        (simulate(1, effect=-0.7), "no evidence", "the wrong direction"),
        (simulate(1, apparent=True), "not tested", "not counted as evidence"),
        (simulate(1, subset="train", apparent=True), "not tested", "Nothing has tested it"),
        (simulate(1, patients=9, effect=3), "not tested", "too few for a conclusion"),
        (
            replace(
                simulate(1, patients=0), unscored_reason="none: coverage is low: A, B", unscored_brief="coverage is low"
            ),
            "not tested",
            "is low).",
        ),
    ],
)
def test_verdict_follows_the_held_out_evidence(scored, verdict, words):
    found = verdict_of([scored])
    assert found.verdict == verdict
    assert words in found.summary


def test_an_external_failure_is_not_the_same_as_no_external_test():
    assert verdict_of([], permutation_p=0.01).verdict == "internal evidence only"
    assert verdict_of([simulate(1, effect=0)], permutation_p=0.01).verdict == "not confirmed"
    assert verdict_of([simulate(1, patients=9, effect=0)], permutation_p=0.01).verdict == "internal evidence only"


@pytest.mark.parametrize(("low", "verdict"), [(0.501, "internal evidence only"), (0.499, "no evidence")])
def test_cross_validation_is_the_internal_test_of_a_recipe_without_permutations(low, verdict):
    cv = {"subset": "train", "apparent": False, "metric": "cv_c_index", "value": 0.6, "low": low, "high": 0.69}
    folds = pd.DataFrame([{"repeat": 1, "patients": 100, "events": 40}])
    found = judge([gather_evidence(rows_of(validation_metrics=pd.DataFrame([cv]), cv_folds=folds))], ["main"], [])[
        "verdicts"
    ]
    assert found.verdict[0] == verdict and "(100 patients, 40 events)" in found.summary[0]


def test_the_error_of_c_by_chance_is_its_spread_over_shuffled_scores():
    rng, scored = np.random.default_rng(0), simulate(1, patients=40)
    outcome = Survival(np.ceil(scored.survival.time), scored.survival.event)
    score, strata = scored.score.round(), np.arange(40) % 2
    values, variances = [], []
    for _ in range(1500):
        for stratum in (0, 1):
            score[strata == stratum] = rng.permutation(score[strata == stratum])
        values.append(harrell_c(score, outcome, strata).value)
        if len(variances) < 50:
            variances.append(chance_std_error(score, outcome, strata) ** 2)
    assert np.sqrt(np.mean(variances)) == approx(np.std(values), rel=0.05)


def test_with_two_groups_the_test_of_c_is_gehans():
    scored = simulate(1)
    statistic, _ = survdiff(scored.survival.time, scored.survival.event, scored.high, weight_type="gb")
    found = c_against_chance(replace(scored, score=scored.high * 1.0))
    assert ((found.value - 0.5) / found.std_error) ** 2 == approx(statistic)


def test_ten_events_of_noise_exclude_chance_at_the_nominal_rate():
    rng, scored = np.random.default_rng(0), simulate(1, patients=100)
    outcome = Survival(np.arange(1.0, 101), np.arange(100) < 10)
    std_error = chance_std_error(scored.score, outcome)
    values = [harrell_c(rng.permutation(scored.score), outcome).value for _ in range(4000)]
    assert 0.015 < np.mean([Estimate.against_chance(value, std_error).low > 0.5 for value in values]) < 0.033
    assert (
        c_index(replace(scored, outcome=outcome)).low
        == Estimate.against_chance(harrell_c(scored.score, outcome).value, std_error).low
    )


@pytest.mark.parametrize("task", ["survival", "classification"])
def test_a_score_that_only_tells_batches_apart_is_not_validated(task):
    scored, rng = simulate(1, effect=1.5), np.random.default_rng(0)
    batch = np.digitize(scored.score, [-1, -0.5, 0, 0.5, 1])
    scored = replace(scored, score=batch + 0.3 * rng.normal(size=200))
    if task == "classification":
        scored = replace(scored, outcome=Labels(rng.random(200) < (batch + 1) / 7))
    assert verdict_of([scored], task=task).verdict == "validated"
    found = verdict_of([scored.within("batch", batch.astype(object))], task=task)
    assert found.verdict == "no evidence" and "of the same batch" in found.summary


def test_only_cohorts_with_every_covariate_test_added_value_and_the_others_are_named():
    a, b = simulate(0, cohort="a"), simulate(1, effect=0, cohort="b")
    sets = [a, replace(b, clinical=b.clinical.assign(stage=None))]
    found = verdict_of(sets, covariates=["age", "stage"])
    assert found.adds_to_clinical
    assert f"in the external cohort a (200 patients, {a.outcome.events} events), the adjusted" in found.summary
    assert "leaves out b (no patient has stage)" in found.summary


def test_a_mirror_of_a_covariate_that_most_patients_lack_does_not_add():
    scored = simulate(2, 400, effect=0, age_effect=0.9)
    age = scored.clinical.age
    scored = replace(scored, score=age.to_numpy() + 3 * scored.score)
    scored = replace(scored, clinical=scored.clinical.assign(age=age.where(np.arange(400) < 180)))
    found = verdict_of([scored], covariates=["age", "stage"])
    assert (found.verdict, found.adds_to_clinical) == ("validated", False)
    assert "(180 patients," in found.added_finding and "excluded 220 patients with" in found.added_finding


def test_with_too_few_complete_patients_added_value_is_not_established():
    scored = simulate(1)
    stage = scored.clinical.stage.where(np.arange(200) < 8)
    found = verdict_of([replace(scored, clinical=scored.clinical.assign(stage=stage))], covariates=["age", "stage"])
    assert found.adds_to_clinical is None and "could not be established" in found.added_finding
    assert "A partial model, which does not settle the question, was adjusted only for age" in found.added_finding


@pytest.mark.parametrize(("effect", "verdict"), [(-0.7, "inconsistent"), (0.1, "validated"), (0.7, "validated")])
def test_cohorts_that_point_opposite_ways_are_inconsistent(effect, verdict):
    effects = {"a": 0.7, "b": 0.7, "c": 0.7, "d": effect}
    found = verdict_of([simulate(seed, effect=own, cohort=name) for seed, (name, own) in enumerate(effects.items())])
    assert found.verdict == verdict
    assert ("in opposite directions" in found.summary) == (verdict == "inconsistent")
    assert "power" not in found.summary


def test_a_cutoff_that_miscalls_most_of_one_class_is_warned_of():
    rates = pd.DataFrame({"metric": ["recall", "specificity"], "value": [1.0, 0.12], "low": 0.02, "high": 1.0})
    found = cautions(rows_of(validation_metrics=rates.assign(cohort="b", subset="external", apparent=False)))
    assert [(each.code, each.values["metric"]) for each in found] == [("misclassified", "specificity")]


def test_lopsided_groups_are_warned_of_and_not_pooled():
    even, uneven = simulate(1, cohort="a"), simulate(2, 86, cohort="b")
    uneven = replace(uneven, high=uneven.score > np.sort(uneven.score)[1])
    pooled = pool([even, uneven])["meta_analysis"].set_index("metric")
    assert pooled.cohorts.to_dict() == {"c_index": 2, "hazard_ratio_per_sd": 2, "hazard_ratio": 1}
    groups = pd.concat(risk_group_tables(SIGNATURE, s)["risk_groups"].assign(cohort=s.cohort) for s in (even, uneven))
    assert [sentence_of(each).split(",")[0] for each in cautions(rows_of(risk_groups=groups))] == [
        "The cut-off divided b into 84 high-risk and 2 low-risk patients"
    ]


@pytest.mark.parametrize(("shift", "expected"), [(0, []), (0.9, ["too high"]), (-0.9, ["too low"])])
def test_miscalibration_is_warned_of(shift, expected):
    scored = simulate(1, 600, effect=1)
    metrics = survival_metrics(SIGNATURE, replace(scored, score=scored.score + shift), [1, 3]).assign(cohort="west")
    said = " ".join(map(sentence_of, cautions(rows_of(validation_metrics=metrics))))
    assert re.findall(r"(too \w+) in west", said) == expected


def test_noise_is_seldom_validated():
    cohorts = ([simulate(2 * seed + at, 40, effect=0, cohort=f"c{at}") for at in (0, 1)] for seed in range(120))
    lows = [pool(sets)["meta_analysis"].low[0] for sets in cohorts]
    assert np.mean(np.array(lows) > 0.5) < 0.05


def test_score_can_be_validated_and_add_nothing():
    scored = simulate(3, patients=600, effect=0, age_effect=0.8)
    repeats_age = verdict_of(
        [replace(scored, score=scored.clinical.age.to_numpy() + 3 * scored.score)], covariates=["age"]
    )
    assert (repeats_age.verdict, repeats_age.adds_to_clinical) == ("validated", False)
    assert verdict_of([simulate(3, age_effect=0.8)], covariates=["age"]).adds_to_clinical


def test_signatures_after_the_first_pay_for_all_that_were_tried():
    p_values = {"a": 0.03, "b": 0.03, "c": 0.001, "d": 0.5}
    found = judge([evidence_of([], name, permutation_p=p) for name, p in p_values.items()], list(p_values), [])[
        "verdicts"
    ]
    assert list(found.permutation_p) == approx([0.03, 0.09, 0.004, 0.5])
    assert list(found.verdict == "no evidence") == [False, True, False, True]
    assert "Holm-adjusted p = 0.090" in found.summary[1]


def test_perfect_classifier_is_validated():
    scored = simulate(1, patients=40)
    found = verdict_of([replace(scored, outcome=Labels(scored.high))], task="classification")
    assert (found.verdict, found.metric, found.value) == ("validated", "roc_auc", 1)
    assert 0.7 < found.low < 0.9  # Forty samples do not prove perfection.


def test_a_nearly_perfect_classifier_is_no_surer_than_a_perfect_one():
    scored, positive = simulate(1, patients=10), Labels(np.arange(10) >= 5)
    perfect, nearly = (
        verdict_of([replace(scored, score=np.array(score, float), outcome=positive)], task="classification")
        for score in (range(10), [0, 1, 2, 3, 5, 4, 6, 7, 8, 9])
    )
    assert nearly.value == approx(0.96)
    assert 0.5 < perfect.low < 0.6 and nearly.low < 0.6


def test_cohorts_that_disagree_are_said_to():
    strong, none, alike = simulate(1, cohort="a"), simulate(2, effect=0, cohort="b"), simulate(2, cohort="b")
    assert "cohorts that disagree" in verdict_of([strong, none]).summary
    assert "disagree" not in verdict_of([strong, alike]).summary


def test_a_perfect_ranking_has_no_interval_of_zero_width():
    scored = simulate(1, patients=20)
    found = c_index(replace(scored, score=-scored.survival.time))
    assert found.value == 1 and 0.6 < found.low < 0.95


def test_mixed_endpoints_and_lost_cohorts_are_named():
    sets, options = [simulate(1, cohort="a"), simulate(2, cohort="b")], {"endpoints": {"b": "death"}, "failed": ["c"]}
    assert list(pool(sets, **options)["meta_analysis_cohorts"].endpoint[:2]) == ["relapse", "death"]
    assert (
        "pools different endpoints: death, relapse. It also leaves out c (it failed)"
        in verdict_of(sets, **options).summary
    )


@pytest.mark.parametrize("apparent", [False, True])
def test_shared_patient_counts_once_and_never_after_helping(apparent):
    large, small = simulate(1, cohort="large", apparent=apparent), simulate(2, 100, cohort="small")
    shared = list(zip(large.samples[:30], small.samples, strict=False))
    pairs = [("large", a, "small", b) for a, b in shared] + [("small", b, "large", a) for a, b in shared]
    found = pool([small, large], pairs=pd.DataFrame(pairs, columns=PAIR))
    assert found["meta_analysis"].patients[0] == (70 if apparent else 270)


@pytest.mark.parametrize(
    ("specificity", "opening"), [(0, "Validated as a ranking only: its cut-off"), (0.6, "Validated. ")]
)
def test_a_classifier_whose_cutoff_does_not_carry_over_is_validated_as_a_ranking(specificity, opening):
    place = {"signature": "main", "cohort": "west", "subset": "external", "apparent": False}
    metrics = pd.DataFrame(place | {"metric": ["recall", "specificity"], "value": [1, specificity]})
    auc = {"metric": "roc_auc", "value": 0.9, "low": 0.8, "high": 1, "p_value": 0.001, "patients": 40, "events": 20}
    pooled = pd.DataFrame([{"signature": "main", "subset": "external", "cohorts": 1} | auc])
    evidence = gather_evidence(rows_of(task="classification", validation_metrics=metrics, meta_analysis=pooled))
    assert judge([evidence], ["main"], [])["verdicts"]["summary"].item().startswith(opening)


def test_an_adjusted_test_names_no_covariate_that_is_the_same_in_everybody():
    scored = simulate(0, effect=0.7)
    early = replace(scored, clinical=scored.clinical.assign(stage="I"))
    assert set(adjusted_tests(early, ["age", "stage"], {}).query("model == 'covariates'").adjusted_for) == {"age"}
