"""Whole studies in which a noise signature would seem to be validated."""

import shutil

import numpy as np
import pandas as pd
import pytest

from splicesig.cli.summary import show_summary
from splicesig.resources.folder import Folders
from tests.studies import PLANTED, build, edit_study, query, write_cohort, write_study

pytestmark = pytest.mark.slow

JUDGED = {"verdicts", "signature_file"}


def rewrite(path, change, **options):
    change(pd.read_csv(path, sep="\t", **options)).to_csv(path, sep="\t", index="index_col" in options)


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    """A study whose signature has learned 120 patients' noise."""
    folder = write_study(tmp_path_factory.mktemp("noise"), effect=0)
    build(folder, assets={"signature_file"})
    return folder


def later_study(folder, noise, shared, private=True, renamed=False):
    """One cohort of 120, of whom the first `shared` trained the signature. Its PSI is rounded."""
    cohort = write_cohort(folder, "later", seed=5, effect=0)
    for suffix in (".json", ".private")[: 1 + private]:
        shutil.copy(noise / f"results/signatures/main{suffix}", folder)
    old = {kind: pd.read_csv(noise / f"north.{kind}.tsv", sep="\t", index_col=0) for kind in ("psi", "clinical")}
    names = (lambda name: f"again{name[-3:]}") if renamed else str

    def mixed(new, earlier):
        return pd.concat([earlier[:shared].rename(index=names), new[shared:]])

    rewrite(folder / "later.psi.tsv", lambda new: mixed(new.T, old["psi"].T).T.round(1), index_col=0)
    rewrite(folder / "later.clinical.tsv", lambda new: mixed(new, old["clinical"]), index_col=0)
    write_study(folder, signatures={"earlier": {"file": "main.json"}})
    edit_study(folder, lambda study: study.update(cohorts={"later": cohort}))
    return folder


@pytest.mark.parametrize(("shared", "renamed"), [(0, False), (12, True), (36, False), (120, False), (120, True)])
def test_exactly_the_patients_who_trained_an_imported_signature_are_left_out(noise, tmp_path, shared, renamed):
    build(later_study(tmp_path, noise, shared, renamed=renamed), assets=JUDGED)
    left_out = query(tmp_path, "FROM exclusions WHERE reason LIKE 'trained the signature, in north%'")
    assert sorted(int(name[-3:]) for name in left_out["sample"]) == list(range(shared))
    assert query(tmp_path, "FROM meta_analysis WHERE metric = 'c_index'").patients.item() == 120 - shared
    verdict = query(tmp_path, "FROM verdicts").iloc[0]
    assert verdict.verdict == ("not tested" if shared == 120 else "no evidence")
    assert "could not be checked" not in verdict.summary
    assert (f"{shared} of the 120 samples of later trained it" in verdict.summary) == bool(shared)


def test_without_the_private_file_the_verdict_says_so_until_it_is_there(noise, tmp_path):
    build(later_study(tmp_path, noise, 120, private=False), assets=JUDGED)
    assert "Overlap with its training patients could not be checked" in query(tmp_path, "FROM verdicts").summary[0]
    shutil.copy(noise / "results/signatures/main.private", tmp_path)
    build(tmp_path, assets=JUDGED)
    assert query(tmp_path, "FROM verdicts").verdict[0] == "not tested"


def test_the_private_file_names_nobody_and_must_be_the_signatures_own(noise, tmp_path):
    assert "north-0" not in (noise / "results/signatures/main.private").read_text()
    other = write_study(tmp_path / "other")
    build(other, assets={"signature_file"})
    later_study(tmp_path, noise, 0)
    shutil.copy(other / "results/signatures/main.private", tmp_path)
    build(tmp_path, assets=JUDGED)
    assert "of another signature" in query(tmp_path, "FROM failures").message.item()
    assert query(tmp_path, "FROM verdicts").verdict[0] == "not tested"


def test_an_earlier_signature_keeps_its_private_file(tmp_path):
    build(write_study(tmp_path), assets={"signature_file"})
    before = {path.suffix: path.read_bytes() for path in (tmp_path / "results/signatures").iterdir()}
    edit_study(tmp_path, lambda study: study.update(signatures={"main": {"recipe": "top"}}))
    build(tmp_path, assets={"signature_file"})
    kept = list((tmp_path / "results/earlier-signatures").iterdir())
    assert {path.suffix: path.read_bytes() for path in kept} == before and len({path.stem for path in kept}) == 1


def test_a_small_panel_of_the_training_patients_validates_nothing(tmp_path):
    write_study(tmp_path, effect=0, covariates=["age"])
    rewrite(tmp_path / "north.psi.tsv", lambda psi: psi[:20], index_col=0)
    for kind in ("psi", "clinical"):
        shutil.copy(tmp_path / f"north.{kind}.tsv", tmp_path / f"south.{kind}.tsv")
    build(tmp_path, assets=JUDGED)
    assert len(query(tmp_path, "FROM exclusions WHERE cohort = 'south'")) == 120
    assert query(tmp_path, "FROM verdicts").verdict[0] == "not tested"


def test_batch_is_a_stratum_in_discovery_resampling_and_the_verdict(tmp_path):
    write_study(tmp_path, effect=0, resampling={"repeats": 1, "permutations": 39})
    for name in ("north", "south"):
        late = np.arange(120) % 2
        rewrite(tmp_path / f"{name}.psi.tsv", lambda psi, late=late: psi * 0.5 + 0.4 * late, index_col=0)
        rewrite(
            tmp_path / f"{name}.clinical.tsv",
            lambda rows, late=late: rows.assign(years=rows.years / (1 + 3 * late), plate=late),
        )
    build(tmp_path, assets=JUDGED)
    assert query(tmp_path, "FROM verdicts")[["verdict", "permutation_p"]].to_numpy().tolist() == [["validated", 0.025]]
    edit_study(tmp_path, lambda s: [c["clinical"].update(columns={"batch": "plate"}) for c in s["cohorts"].values()])
    build(tmp_path, assets=JUDGED)
    verdict = query(tmp_path, "FROM verdicts").iloc[0]
    assert verdict.external_p > 0.05 and "only with others of the same batch." in verdict.summary
    null = query(tmp_path, "FROM null_distributions WHERE kind = 'permutation'")
    assert abs(null.value.mean()) < 1 and null.observed[0] < 3.5
    assert query(tmp_path, "FROM screen WHERE p_value < 0.001").empty
    share = query(tmp_path, "FROM batch_checks WHERE metric = 'score_variance_explained' AND cohort = 'south'").value
    assert (f"Batch explained {share.item():.0%}" in verdict.summary) == (share.item() >= 0.1)


def test_a_cohort_remembers_the_signatures_that_it_has_judged(tmp_path):
    def tried(recipe, name="main", **more):
        edit_study(tmp_path, lambda study: study.update(signatures={name: {"recipe": recipe, **more}}))
        build(tmp_path, assets=JUDGED)
        assert build(tmp_path, assets=JUDGED) == set()
        return query(tmp_path, "FROM verdicts").iloc[0]

    write_study(tmp_path)
    assert tried("top").signatures_tried == 1
    assert tried("top", "renamed", cutoff="median").signatures_tried == 1
    assert tried("default").signatures_tried == 2
    edit_study(tmp_path, lambda study: study["cohorts"].update(fresh=study["cohorts"].pop("south")))
    assert tried("top", select={"features": 2}).signatures_tried == 3
    assert "three distinct signatures were tested in fresh" in tried("top").summary


def test_signatures_that_differ_only_by_rounding_are_one_try(tmp_path):
    write_study(tmp_path, signatures={"main": {"coefficients": "weights.tsv"}})
    for weight, tries in ((-0.537171, 1), (-0.537173, 1), (0.5, 2)):
        (tmp_path / "weights.tsv").write_text(f"feature\tcoefficient\n{PLANTED[0]}\t1\n{PLANTED[1]}\t{weight}\n")
        build(tmp_path, assets=JUDGED)
        assert query(tmp_path, "FROM verdicts").signatures_tried.item() == tries


def test_a_cohort_in_which_nobody_can_be_scored_is_a_failure(tmp_path, capsys):
    write_study(tmp_path)
    rewrite(tmp_path / "south.psi.tsv", lambda psi: psi[30:], index_col=0)
    build(tmp_path, assets=JUDGED)
    assert show_summary(Folders.of(tmp_path)) == 1
    assert "Nobody in this cohort can be scored. Only" in " ".join(capsys.readouterr().err.split())
    assert "incomplete: risk_scores for south failed" in query(tmp_path, "FROM verdicts").warnings[0]


def test_a_panel_too_small_to_compare_values_is_said_to_be_searched_by_records_only(tmp_path):
    earlier = write_study(tmp_path / "earlier", signatures={"main": {"recipe": "top", "select": {"features": 2}}})
    build(earlier, assets={"signature_file"})
    later_study(tmp_path, earlier, 0)
    features = query(earlier, "FROM signature_features")["feature"]
    rewrite(tmp_path / "later.psi.tsv", lambda psi: psi.loc[features], index_col=0)
    build(tmp_path, assets=JUDGED)
    assert (
        "In later, its training patients were sought by ids and records only"
        in (query(tmp_path, "FROM verdicts").summary[0])
    )
