"""Planted splicing and expression effects, from the files to the report."""

import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from tests.report.claims import ANALYSES, evidence_for, sentences
from tests.report.shapes import Built, table_of
from tests.studies import add_cohort, build, edit_study, write_study

pytestmark = pytest.mark.slow
EVENTS = [f"GENE{at};SE:chr1:{at}200-{at}301:{at}{360 + at}-{at}501:+" for at in range(1, 61)]


def annotation():
    """The exon of GENE1 has 61 nucleotides, and that of GENE3 has 63."""
    lines = []
    for at in range(1, 61):
        exons = [(101, 200), (301, 360 + at), (501, 600)]
        for name, own in (("a", exons), ("b", exons[::2])):
            for kind, (start, end) in ((kind, exon) for exon in own for kind in ("exon", "CDS")):
                start, end = (max(start, 141), min(end, 560)) if kind == "CDS" else (start, end)
                names = f'gene_id "GENE{at}"; transcript_id "{name}{at}";'
                lines.append(f"chr1\tt\t{kind}\t{at}{start}\t{at}{end}\t.\t+\t.\t{names}\n")
    return "".join(lines)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Outcome follows the PSI of GENE1, and the expression of GENE2, which its PSI merely tracks."""
    folder = tmp_path_factory.mktemp("meaning")
    signatures = {name: {"coefficients": f"{name}.tsv"} for name in ("spliced", "tracking")}
    write_study(folder, signatures=signatures, annotation="genes.gtf", covariates=["age"])
    add_cohort(folder, "west")
    (folder / "genes.gtf").write_text(annotation())
    (folder / "spliced.tsv").write_text(f"feature\tcoefficient\n{EVENTS[0]}\t4\n{EVENTS[2]}\t0.1\n")
    (folder / "tracking.tsv").write_text(f"feature\tcoefficient\n{EVENTS[1]}\t-4\n")
    for seed, cohort in enumerate(("north", "south", "west")):
        rng = np.random.default_rng(100 + seed)
        psi = pd.read_csv(folder / f"{cohort}.psi.tsv", sep="\t", index_col=0).set_axis(pd.Index(EVENTS, name="event"))
        genes = pd.DataFrame(rng.normal(8, 1, psi.shape), [f"GENE{at}" for at in range(1, 61)], psi.columns)
        genes.iloc[1] = 8 + logit(psi.iloc[1])
        psi.iloc[1] = expit(0.7 * (logit(psi.iloc[1]) + rng.normal(size=120)))
        psi.round(4).to_csv(folder / f"{cohort}.psi.tsv", sep="\t")
        genes.iloc[:, 5 * (cohort == "west") :].round(3).to_csv(
            folder / f"{cohort}.genes.tsv", sep="\t", index_label="gene"
        )

    def with_expression(study):
        for name, cohort in study["cohorts"].items():
            cohort.update(expression=f"{name}.genes.tsv", expression_scale="log")

    edit_study(folder, with_expression)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("splicesig.assets.report.figures.draw_shown", lambda *_: ())
        build(folder)
    return Built(folder)


def test_splicing_is_credited_and_expression_is_not(built):
    assert built("FROM failures").empty
    answers = built("FROM expression_answers").set_index("signature")
    assert answers["answer"].to_dict() == {"spliced": "splicing", "tracking": "expression"}
    assert set(answers["cohorts"]) == {"north, south, west"}
    for row in built("FROM score_beside_expression WHERE cohort IS NULL AND model IN ('alone', 'all')").itertuples():
        assert f"{row.hazard_ratio:.2f} (95% CI {row.low:.2f} to {row.high:.2f})" in answers["summary"][row.signature]
        assert row.patients == 355
    rivals = built("FROM score_beside_expression WHERE model = 'signature' AND cohort IS NOT NULL")
    assert set(rivals["expression_signatures"]) == {"(default recipe)"} and set(rivals["cohort"]) == {"south", "west"}
    assert built.text("splicing").startswith(answers["summary"]["spliced"][:-1])
    assert "1 of 2 tested" in built.text("signature-1-expression")
    assert "0 of 1 tested" in built.text("signature-2-expression")


def test_the_score_alone_is_the_adjusted_test_of_the_same_patients(built):
    place = "WHERE signature = 'spliced' AND cohort = 'south'"
    alone = built(f"FROM score_beside_expression {place} AND model = 'alone'")["hazard_ratio"].item()
    adjusted = built(f"FROM adjusted_tests {place} AND model = 'covariates' AND role = 'score'")["hazard_ratio"].item()
    assert alone == pytest.approx(adjusted)


def test_training_patients_judge_only_a_signature_from_elsewhere_and_no_score_fitted_to_them(built, tmp_path):
    folder = shutil.copytree(built.folder, tmp_path / "study", symlinks=True)
    signatures = {"found": {"recipe": "top"}, "given": {"coefficients": "spliced.tsv"}}
    edit_study(folder, lambda study: study.update(cohorts={"north": study["cohorts"]["north"]}, signatures=signatures))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("splicesig.assets.report.figures.draw_shown", lambda *_: ())
        build(folder)
    alone = Built(folder)
    assert alone.text("splicing").startswith("Not tested: no held-out patient")
    assert alone.text("signature-2-expression").startswith(
        "Splicing, not just expression: in the external cohort north"
    )
    assert alone("FROM score_beside_expression")["expression_signatures"].isna().all()


def test_the_report_says_what_each_event_does(built):
    effects = table_of(next(built.part("signature-1-coding").iter("table")))["Effect"]
    assert effects.str.split("the forms differ by ").tolist() == [["frame shift", "61 nt"], ["in frame", "21 aa"]]


def test_the_methods_are_borne_out(built):
    said = sentences(built.text("methods-biology"))
    assert len(said) == 5
    with duckdb.connect(built.folder / "results" / "warehouse.duckdb", read_only=True) as warehouse:
        for sentence in said:
            assert warehouse.sql(evidence_for(sentence, ANALYSES)).fetchall() == [(True,)], sentence
