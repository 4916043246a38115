"""Published lists: their scores, the ranking among them, and the test beside proliferation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy import stats
from sksurv.metrics import concordance_index_censored

from splicesig.analyses.published.list_scores import weighted
from splicesig.analyses.published.ranking import RivalScores, RivalSet, beside_gene_set, published_tables
from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.matrix import Matrix
from splicesig.outcome import Survival
from splicesig.signature.scoring import score_samples
from splicesig.signature.signed_mean import signed_mean
from splicesig.simulation.cohorts import Scenario, simulate
from splicesig.validation.meta_analysis import cohort_row, pooled_row, ranking_of
from splicesig.validation.scored import ScoredSet
from tests.splines import bends


def test_a_signed_mean_is_the_mean_of_the_z_scores_that_there_are():
    values = np.random.default_rng(0).normal(8, 2, (3, 30))
    matrix = Matrix(values, pd.Index(["A", "B", "C"]), pd.Index(map(str, range(30))))
    found = score_samples(signed_mean({"A": 1, "B": -1, "C": 1, "D": 1}, "expression"), matrix)
    np.testing.assert_allclose(found.table["score"], np.array([1, -1, 1]) @ stats.zscore(values, 1, 1) / 3)
    assert "1 of 4 features (D)" in found.note
    assert score_samples(signed_mean(dict.fromkeys("ADEF", 1), "expression"), matrix).refused


def test_a_list_among_many_is_weighted_as_it_is_alone():
    data = simulate(Scenario(features=60, planted=3, assay="expression", covariates=True), 0)
    genes = [*data.planted, "F000001", "absent"]
    alone = discover(data.training, load_recipe("gene-list", "expression", {"select": {"genes": genes}}), 0)
    among = weighted({"list": genes, "none": ["F000001", "absent", "lost"]}, data.training)
    scores = [score_samples(each, data.held_out.matrix, "cohort").table["score"] for each in (alone, among["list"])]
    assert np.corrcoef(scores)[0, 1] == pytest.approx(1) and np.corrcoef(scores[0], data.true_score)[0, 1] > 0.9
    assert among["none"].status == "empty"


def contest(seed, own_effect, count=200, subset="external"):
    """Outcome follows proliferation and, by `own_effect`, something else that only our score has."""
    rng = np.random.default_rng(seed)
    growth, other, noise = rng.normal(size=(3, count))
    failure, censoring = rng.exponential(np.exp(-0.7 * growth - own_effect * other)), rng.exponential(2, count)
    outcome = Survival(np.minimum(failure, censoring), failure <= censoring)
    clinical = pd.DataFrame(index=pd.Index(map(str, range(count))))
    ours = ScoredSet(outcome, clinical, subset=subset, score=0.7 * growth + 0.7 * other, cohort=f"cohort{seed}")
    theirs = {"growth": RivalScores(growth, 5), "noise": RivalScores(noise, 5)}
    theirs["lost"] = RivalScores(np.full(count, np.nan), 0, "too little of it is measured")
    return RivalSet(ours, theirs)


def test_figures_are_those_of_other_libraries_on_the_patients_that_both_scored():
    played = contest(0, 0.7)
    played.theirs["noise"].score[:50] = np.nan
    tables, outcome = published_tables([played]), played.ours.survival
    row = tables["published_ranking"].set_index("published").loc["noise"]
    expected = [
        concordance_index_censored(outcome.event[50:], outcome.time[50:], score[50:])[0]
        for score in (played.ours.score, played.theirs["noise"].score)
    ]
    assert [row["c_index"], row["published_c_index"], row["patients"]] == pytest.approx([*expected, 150])
    frame = pd.DataFrame({"ours": played.ours.standardized(), "growth": played.theirs["growth"].score})
    frame = frame.join(bends(frame["growth"]))
    fit = CoxPHFitter().fit(frame.assign(time=outcome.time, event=outcome.event), "time", "event").summary.loc["ours"]
    pooled = list(beside_gene_set([played], "growth"))[-1]
    assert [pooled["hazard_ratio"], pooled["std_error"]] == pytest.approx([fit["exp(coef)"], fit["se(coef)"]], rel=1e-4)


@pytest.mark.parametrize(("own_effect", "ranks"), [(0.7, [2, 3]), (0.0, [1, 3])])
def test_ours_takes_its_place_and_adds_only_what_it_has(own_effect, ranks):
    played = [contest(seed, own_effect) for seed in range(3)]
    ranking = published_tables(played)["published_ranking"].set_index("published")
    assert list(ranking.loc[["growth", "noise"], "rank"]) == ranks and ranking.loc["noise", "holm_p_value"] < 0.05
    assert pd.isna(ranking.loc["lost", "rank"]) and ranking.loc["lost", "note"] == "too little of it is measured"
    assert (list(beside_gene_set(played, "growth"))[-1]["p_value"] < 0.05) == bool(own_effect)


def test_ours_has_the_verdicts_figure_in_every_row_and_is_not_ranked_against_itself():
    played = [contest(seed, 0.7 * seed, 100 + 100 * seed) for seed in range(3)]
    played = [replace(each, theirs=each.theirs | {"twin": RivalScores(2 * each.ours.score, 5)}) for each in played]
    ranking = published_tables(played)["published_ranking"].set_index("published")
    pooled = pooled_row([cohort_row(ranking_of, each.ours) for each in played], (), "c_index", 1)
    assert list(ranking.loc[["growth", "noise"], "c_index"]) == pytest.approx([pooled["value"]] * 2)
    assert pd.isna(ranking.loc["twin", "rank"])


@pytest.mark.slow
def test_the_interval_of_a_pooled_difference_holds_its_level():
    def difference(seed):
        played = [contest(3 * seed + at, 0.7, 80) for at in range(3)]
        # With equal effects, the part that only we have is as good a score as proliferation.
        played = [
            replace(each, ours=replace(each.ours, score=each.ours.score - 0.7 * each.theirs["growth"].score))
            for each in played
        ]
        played = [replace(each, theirs={"growth": each.theirs["growth"]}) for each in played]
        return published_tables(played)["published_ranking"]["p_value"].item()

    assert np.mean([difference(seed) < 0.05 for seed in range(60)]) <= 0.1


def test_cohorts_that_trained_each_other_get_twice_the_variance():
    errors = [
        published_tables([contest(seed, 0.7, subset=subset) for seed in range(3)])["published_ranking"][
            "std_error"
        ].iloc[0]
        for subset in ("external", "left out")
    ]
    assert errors[1] == pytest.approx(errors[0] * 2**0.5)
