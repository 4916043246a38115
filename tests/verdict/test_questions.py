"""Whole studies with awkward data, in which the verdict must still answer the question that was asked."""

import json

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from pytest import approx
from scipy.special import expit

from tests.report.shapes import Built, as_expression
from tests.studies import EVENTS, PLANTED, add_cohort, build, edit_study, query, write_study

JUDGED = {"verdicts", "clinical_models", "added_value", "signature_file"}
COHORTS = ("north", "south")
PATIENTS = np.arange(120)


def judged(folder, assets=JUDGED):
    build(folder, assets=assets)
    assert list(query(folder, "FROM failures").message) == []
    return query(folder, "FROM verdicts ORDER BY position").iloc[0]


def rewrite(path, change):
    change(pd.read_csv(path, sep="\t", index_col=0)).to_csv(path, sep="\t")


def set_columns(folder, cohort, **columns):
    rewrite(folder / f"{cohort}.clinical.tsv", lambda rows: rows.assign(**columns))


def follow_subtype(folder, rates):
    """Outcome and a third of the events follow a subtype, and nothing else."""
    subtype = PATIENTS // 40
    for seed, cohort in enumerate(COHORTS):
        rng = np.random.default_rng(seed)
        censoring = rng.uniform(3, 10, 120)
        failure = rng.exponential(1 / np.array(rates)[subtype])
        years, died = np.minimum(failure, censoring) + 0.01, (failure <= censoring).astype(int)
        set_columns(folder, cohort, years=years, died=died, subtype=np.array([*"abc"])[subtype])
        latent = rng.standard_normal((len(EVENTS), 120)) + (subtype - 1) * (np.arange(len(EVENTS)) < 20)[:, None]
        rewrite(folder / f"{cohort}.psi.tsv", lambda psi, latent=latent: psi * 0 + expit(latent))
    return folder


def test_a_subtype_without_deaths_acts_as_a_stratum_of_its_own_would(tmp_path):
    def p_without_that_subtype(cohort, values):
        rows = pd.read_csv(tmp_path / f"{cohort}.clinical.tsv", sep="\t", index_col=0).query("subtype != 'a'")
        rows = rows[["years", "died"]].assign(value=values, is_worst=rows["subtype"] == "c")
        return approx(CoxPHFitter().fit(rows, "years", "died").summary.at["value", "p"], rel=1e-3)

    others = {name: {"recipe": name, "screen": {"p": 0.5}} for name in ("top", "lasso", "robust-forward")}
    follow_subtype(write_study(tmp_path, covariates=["subtype"], signatures={"main": {}} | others), [1e-9, 0.1, 0.6])
    verdict = judged(tmp_path)
    scores = query(tmp_path, "FROM risk_scores WHERE signature = 'main'").set_index("sample")["score"]
    assert verdict.added_value_p == p_without_that_subtype("south", scores)
    psi = pd.read_csv(tmp_path / "north.psi.tsv", sep="\t", index_col=0).loc[EVENTS[0]]
    screened = query(tmp_path, f"FROM screen WHERE feature = '{EVENTS[0]}'")["p_value"]
    assert list(screened) == [p_without_that_subtype("north", psi)] * 4


def test_the_locked_models_give_a_subtype_without_deaths_a_low_and_finite_risk(tmp_path):
    follow_subtype(write_study(tmp_path, covariates=["subtype"]), [1e-9, 0.1, 0.6])
    judged(tmp_path)
    terms = query(tmp_path, "FROM clinical_models WHERE model = 'clinical'").set_index("term")["coefficient"]
    assert -6 < terms["subtype: a"] < -1.5 and terms["subtype: c"] > 1


def test_an_unnamed_subtype_is_named_and_strata_make_it_the_question(tmp_path):
    follow_subtype(write_study(tmp_path, resampling={"repeats": 1, "permutations": 0}), [0.04, 0.15, 0.6])
    verdict = judged(tmp_path, None)
    assert verdict.opening == "Validated overall, but not shown within levels of subtype."
    assert "not adjusted for subtype, which explained" in Built(tmp_path).text("summary")
    assert set(query(tmp_path, "FROM unnamed_variables")["variable"]) == {"subtype"}
    edit_study(tmp_path, lambda study: study.update(strata=["subtype"]))
    verdict = judged(tmp_path, None)
    assert verdict.verdict == "no evidence" and "of the same subtype" in verdict.summary
    assert query(tmp_path, "FROM validation_metrics WHERE metric = 'cv_c_index'").value.item() < 0.58
    assert query(tmp_path, "FROM unnamed_variables").empty


def test_the_result_within_a_column_is_only_of_the_cohorts_that_have_it(tmp_path):
    follow_subtype(write_study(tmp_path), [0.04, 0.15, 0.6])
    add_cohort(tmp_path, "west")
    warning = judged(tmp_path).warnings.splitlines()[0]
    assert "After allowing for subtype in the external cohort south (120 patients," in warning


def test_a_cohort_without_the_stratifying_column_must_say_so(tmp_path):
    write_study(tmp_path, strata=["site"])
    set_columns(tmp_path, "north", site=np.array([*"ab"])[PATIENTS % 2])
    build(tmp_path, assets=JUDGED)
    assert "site: null" in query(tmp_path, "FROM failures WHERE cohort = 'south'").message.iloc[0]
    edit_study(tmp_path, lambda study: study["cohorts"]["south"]["clinical"].update(columns={"site": None}))
    assert judged(tmp_path).verdict == "validated"


def test_only_a_papers_recipe_drops_training_patients_who_lack_a_covariate(tmp_path):
    write_study(tmp_path, covariates=["age", "stage"], signatures={"main": {}, "paper": {"recipe": "top"}})
    set_columns(tmp_path, "north", stage=lambda rows: rows["stage"].mask(PATIENTS < 50))
    assert judged(tmp_path).adds_to_clinical
    for name, patients in {"main": 120, "paper": 70}.items():
        assert (
            json.loads((tmp_path / f"results/signatures/{name}.json").read_text())["training"]["patients"] == patients
        )
    excluded = query(tmp_path, "SELECT signature, reason, count(*) FROM exclusions GROUP BY ALL")
    assert excluded.to_numpy().tolist() == [["paper", "missing stage: scored, but left out of training", 50]]


def test_a_covariate_that_only_a_validation_cohort_has_is_tested_there(tmp_path):
    write_study(tmp_path, covariates=["age", "grade"])
    set_columns(tmp_path, "south", grade=np.array(["low", "high"])[PATIENTS % 2])
    assert judged(tmp_path).added_finding.startswith("The score added prognostic information to age and grade: in")
    edit_study(tmp_path, lambda study: study.update(covariates=["age", "graed"]))
    build(tmp_path, assets=JUDGED)
    assert "grade" in query(tmp_path, "FROM failures").message.item()


def test_the_summary_counts_patients_without_a_score_and_says_that_they_fared_worse(tmp_path):
    write_study(tmp_path, signatures={"main": {"recipe": "top", "select": {"features": 2}}})
    rows = pd.read_csv(tmp_path / "south.clinical.tsv", sep="\t", index_col=0)
    worst = rows.query("died == 1").nsmallest(30, "years").index
    rewrite(
        tmp_path / "south.psi.tsv", lambda psi: psi.mask(np.outer(psi.index.isin(PLANTED), psi.columns.isin(worst)))
    )
    summary = judged(tmp_path).summary
    assert (
        "30 of 120 patients (30 events) got no score, and were left out of every estimate: they fared worse" in summary
    )
    assert "were measured: on average 75% of their weight in south" in summary


@pytest.mark.parametrize(
    ("late_effect", "opening", "change"), [(-1.2, "but its effect reversed", "reversed"), (0, "", "faded")]
)
def test_an_effect_that_changes_with_time_is_said_to(tmp_path, late_effect, opening, change):
    write_study(tmp_path, signatures={"main": {"recipe": "top", "select": {"features": 2}}})
    psi, rng = pd.read_csv(tmp_path / "south.psi.tsv", sep="\t", index_col=0), np.random.default_rng(0)
    score = (psi.loc[PLANTED[0]] - psi.loc[PLANTED[1]]).to_numpy() / 0.3
    early, late = rng.exponential(3 / np.exp(2 * score)), 1 + rng.exponential(2 / np.exp(late_effect * score))
    set_columns(tmp_path, "south", years=np.where(early < 1, early, late) + 0.01, died=1)
    verdict = judged(tmp_path)
    assert f"effect {change} with time in south" in verdict.warnings and opening in verdict.opening


def write_lists(folder, lists):
    (folder / "lists.gmt").write_text("".join(f"{name}\t\t" + "\t".join(genes) + "\n" for name, genes in lists.items()))


def test_the_best_of_many_ranked_lists_pays_for_them_all_when_it_is_promoted(tmp_path):
    ranked = {"genes": "lists.gmt", "weights": "signs"}
    as_expression(write_study(tmp_path, effect=0, signatures={"main": {}, "all": ranked}))
    write_lists(tmp_path, {f"L{at}": [f"GENE{at}", f"GENE{at + 1}"] for at in range(1, 60)})
    assert judged(tmp_path, JUDGED | {"published_ranking"}).signatures_tried == 60
    best = query(tmp_path, "FROM published_ranking WHERE basis = 'external' ORDER BY difference").published[0]
    edit_study(tmp_path, lambda study: study.update(signatures={"best": {"genes": "lists.gmt", "set": best}}))
    edit_study(tmp_path, lambda study: study["cohorts"].pop("north"))
    verdict = judged(tmp_path)
    unadjusted = query(tmp_path, "FROM meta_analysis WHERE metric = 'c_index'").p_value.item()
    assert (verdict.verdict, verdict.promoted_from) == ("no evidence", 60)
    assert verdict.external_p == approx(min(1, 60 * unadjusted)) and "It was made the primary" in verdict.summary


def test_a_protective_list_is_turned_round_and_lists_are_ranked_against_a_label(tmp_path):
    response = {"label": "response", "positive": "yes"}
    signatures = {
        "good": {"genes": "lists.gmt", "set": "good", "protective": True},
        "responds": {"genes": "lists.gmt", "set": "marks"} | response,
        "all": {"genes": "lists.gmt", "weights": "signs"} | response,
    }
    as_expression(write_study(tmp_path, signatures=signatures))
    write_lists(tmp_path, {"good": ["GENE2"], "marks": ["GENE5", "GENE6"], "noise": ["GENE8", "GENE9"]})
    for cohort in COHORTS:
        genes = pd.read_csv(tmp_path / f"{cohort}.genes.tsv", sep="\t", index_col=0)
        set_columns(tmp_path, cohort, response=np.where(genes.loc["GENE5"] > genes.loc["GENE5"].median(), "yes", "no"))
    judged(tmp_path, None)
    verdicts = query(tmp_path, "SELECT verdict, metric FROM verdicts ORDER BY position")
    assert verdicts.to_numpy().tolist() == [["validated", "c_index"], ["validated", "roc_auc"]]
    ranking = query(tmp_path, "FROM published_ranking WHERE signature = 'responds'").set_index("published")
    assert ranking.at["noise", "holm_p_value"] < 0.001 < 0.2 < ranking.at["noise", "difference"]


def test_the_score_is_tested_beside_each_gene_set(tmp_path):
    top = {"recipe": "top", "select": {"features": 2}}
    as_expression(write_study(tmp_path, markers={"gene_sets": "sets"}, signatures={"main": top}))
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/same.txt").write_text("+GENE1\n-GENE2\n")
    (tmp_path / "sets/other.txt").write_text("GENE7\nGENE8\nGENE9\n")
    judged(tmp_path, None)
    p_values = query(tmp_path, "FROM gene_set_tests WHERE cohort IS NULL").set_index("gene_set")["p_value"]
    assert p_values["other"] < 1e-6 and p_values["same"] > 0.05
    assert "same" in Built(tmp_path).text("gene-sets")
