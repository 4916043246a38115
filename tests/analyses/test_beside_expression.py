"""Is it splicing, or just expression?"""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from benchmarks.claims_splicing import TRUTHS, Truth, answer, simulate, usual_test
from splicesig.analyses.beside_expression.answer import conclude
from splicesig.analyses.beside_expression.models import beside_expression
from splicesig.biology.genes import expression_of_events
from splicesig.matrix import Matrix
from tests.splines import bends

SPLICING = TRUTHS["splicing alone"]


def tables(*cases, covariates=()):
    rows = [beside_expression(scored, assays, covariates) for scored, assays in cases]
    return conclude(*([row for each in rows for row in each[at]] for at in (0, 1)))


def summary(*cases):
    return tables(*cases)["expression_answers"]["summary"].item()


@pytest.mark.parametrize("link", ["line", "step", "bend", "dropout", "noise"])
def test_a_pure_expression_effect_is_not_credited_to_splicing(link):
    cases = [simulate(Truth(link, events=3), seed) for seed in range(20)]
    answers = Counter(answer(*case) for case in cases)
    assert answers["splicing"] <= 2 and answers["expression"] >= 5
    if link in ("bend", "dropout"):  # These are traps: straight lines in one Cox model fall into them.
        assert sum(usual_test(*case) for case in cases) >= 15


@pytest.mark.parametrize(("name", "fewest"), [("splicing alone", 17), ("splicing and expression", 9)])
def test_a_splicing_effect_is_credited(name, fewest):
    assert sum(answer(*simulate(TRUTHS[name], seed)) == "splicing" for seed in range(20)) >= fewest


def test_more_genes_than_events_or_patients():
    many = Truth(events=200, patients=150)
    assert answer(*simulate(many, 0)) == "expression"
    both = replace(many, expression=0.5, splicing=0.8)
    assert sum(answer(*simulate(both, seed)) == "splicing" for seed in range(5)) >= 3


def test_an_events_test_is_lifelines_cox_model_beside_a_cubic_fit():
    scored, assays = simulate(Truth(events=1, patients=48, splicing=0.5), 3)
    age = np.random.default_rng(0).normal(size=48)
    scored = replace(scored, clinical=scored.clinical.assign(age=age))
    psi, gene = assays.psi.values[0], assays.expression.values[0]
    curved = bends(age, min(5, scored.outcome.events // 5 - 1))
    design = np.column_stack([np.vander(gene, 4), age, curved])
    predicted = design @ np.linalg.lstsq(design, psi)[0]
    frame = {"psi": psi / psi.std(ddof=1), "predicted": predicted, "gene": gene, "age": age}
    frame |= {"time": scored.survival.time, "died": scored.survival.event}
    expected = CoxPHFitter().fit(pd.DataFrame(frame).join(curved), "time", "died").summary.loc["psi"]
    row = tables((scored, assays), covariates=["age"])["events_beside_expression"].iloc[0]
    assert [row.hazard_ratio, row.std_error, row.p_value] == pytest.approx(
        expected[["exp(coef)", "se(coef)", "p"]], 1e-3
    )


def test_an_expression_signature_accounts_for_what_the_own_genes_do_not():
    scored, assays = simulate(Truth(patients=300), 1)
    drivers = pd.Series(assays.expression.values.sum(axis=0), scored.samples)
    unrelated = replace(assays, expression=simulate(Truth(patients=300), 2)[1].expression)
    assert summary((scored, unrelated)).endswith("No expression signature could be set beside it.")
    assert answer(scored, unrelated) == "splicing"
    with_rival = replace(unrelated, rivals={"drivers": drivers, "sparse": drivers[:100]})
    assert answer(scored, with_rival) == "expression"
    assert "(300 patients" in (text := summary((scored, with_rival))) and "the expression signature drivers." in text


def test_a_score_that_follows_from_expression_is_called_expression():
    scored, assays = simulate(Truth(), 0)
    psi = 0.5 + assays.expression.values / 10
    case = replace(scored, score=psi.sum(axis=0)), replace(assays, psi=replace(assays.psi, values=psi))
    assert answer(*case) == "expression" and "the score follows from the expression of its 5 genes" in summary(case)


def test_training_patients_never_decide():
    scored, assays = simulate(replace(SPLICING, splicing=1), 0, "north")
    trained = replace(scored, subset="train", apparent=True), assays
    assert summary(trained).startswith("Not tested: no held-out patient has both")
    assert "What needs no outcome can be said" in summary(trained)
    held_out = simulate(Truth(), 0, "south")
    assert summary(trained, held_out) == summary(held_out)


def test_external_cohorts_are_pooled_and_come_before_a_test_split():
    south, west = (simulate(SPLICING, seed, name) for seed, name in enumerate(("south", "west")))
    scored, assays = simulate(Truth(), 2, "north")
    split, tiny = (replace(scored, subset="test"), assays), simulate(replace(SPLICING, patients=7), 0, "east")
    found = tables(split, west, tiny, south)
    assert found["expression_answers"].iloc[0][["answer", "cohorts"]].tolist() == ["splicing", "south, west"]
    for rows in (
        found["score_beside_expression"].query("model == 'all'"),
        found["events_beside_expression"].query("feature == 'E0'"),
    ):
        pooled, own = rows[rows["cohort"].isna()].iloc[0], rows[rows["cohort"].isin(["south", "west"])]
        assert pooled.patients == 400 and own["hazard_ratio"].min() < pooled.hazard_ratio < own["hazard_ratio"].max()
    assert "the test split of north" in summary(split, tiny)
    assert summary(tiny).startswith("Not tested: in east, ")


def test_events_whose_gene_is_not_measured_earn_no_credit_and_no_blame():
    scored, assays = simulate(Truth(patients=400), 0)
    one = replace(assays, expression=assays.expression.select(["G0"]))
    assert answer(scored, one) == "undecided" and "80% of the weight" in summary((scored, one))
    assert "beside the expression of 1 of its genes" in summary((scored, one))


def test_what_one_cohort_lacks_is_said_of_that_cohort_alone():
    whole, (scored, assays) = (simulate(SPLICING, seed, name) for seed, name in enumerate(("south", "west")))
    fewer = scored, replace(assays, expression=assays.expression.select(["G0", "G1", "G2", "G3"]))
    assert "at least 4 of its genes" in (text := summary(whole, fewer))
    assert "In west, events with 20% of the weight earn no credit, as no expression was found under" in text
    by_ids = scored, replace(assays, expression=assays.expression.select([]), example="ENSG01")
    why = "in west, no expression was found for the gene of any event, such as E0. The expression has names such as ENS"
    assert summary(by_ids).startswith(f"Not tested: {why}")
    assert summary(whole, by_ids).startswith(f"{summary(whole)} Not tested elsewhere: {why}")


def test_a_score_without_effect_has_nothing_to_explain():
    assert answer(*simulate(Truth(expression=-0.8), 0)) == "no effect"


@pytest.mark.parametrize("seed", range(4))
def test_order_and_units_change_nothing_and_gaps_and_constants_are_borne(seed):
    scored, assays = simulate(Truth("dropout", events=6, patients=90, splicing=0.4), seed)
    rng, genes = np.random.default_rng(seed), assays.expression
    genes.values[0], genes.values[1, rng.random(90) < 0.2], assays.psi.values[2] = 3.0, np.nan, np.nan
    scored = scored.within("batch", rng.choice(["a", "b"], 90).astype(object))
    rescaled = Matrix(3 * genes.values + 8, genes.features, genes.samples).take(rng.permutation(6), rng.permutation(90))
    first = tables((scored, assays))
    second = tables((scored.take(rng.permutation(90)), replace(assays, expression=rescaled)))
    assert first["score_beside_expression"]["p_value"].notna().all()
    for name, table in first.items():
        pd.testing.assert_frame_equal(table, second[name], atol=1e-6)


def test_an_events_gene_is_found_by_id_or_symbol_in_any_spelling():
    site = ";SE:chr1:1-2:3-{}:+".format
    of_psi = pd.DataFrame(
        {"feature": ["ENSG01.4" + site(4), "ENSG02" + site(5), "HLA-F|7|AT"], "gene": ["A", "B", "HLA-F"]}
    )
    of_genes = pd.DataFrame({"feature": ["ENSG00", "ENSG01", "B", "HLA.F"], "gene": ["A", "A", "B", "HLA.F"]})
    events = ["ENSG01" + site(4), "ENSG02" + site(5), "HLA-F|7|AT", "B|1|ES", "C|1|ES", "event 7"]
    assert expression_of_events(events, [of_psi], of_genes) == ["ENSG01", "B", "HLA.F", "B", None, None]
    by_id_alone = of_psi.assign(gene=["ENSG01", "ENSG02", "HLA-F"])
    for own in (by_id_alone, by_id_alone.drop(1)):
        assert expression_of_events(events[1:2], [own], of_genes) == [None]
        assert expression_of_events(events[1:2], [own, of_psi], of_genes) == ["B"]
