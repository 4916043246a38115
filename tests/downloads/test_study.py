"""Whole studies from accessions, through the mirror."""

import re
import shutil
from pathlib import Path

import docx
import pytest
import yaml

from splicesig.downloads.paths import accession_of
from splicesig.orchestration.graph import plan_study
from splicesig.resources.folder import Folders
from splicesig.resources.planning.plan import Node
from splicesig.simulation.demo import write_demo
from tests.downloads.mirror import answering
from tests.downloads.services import ANNOTATION, lung_study
from tests.studies import build, edit_study, query, splicesig, write_study

GUIDE = Path(__file__).parents[2] / "docs/guides/public-data.md"
HOST = "https://data.example.org"


def guides_study(folder):
    folder.mkdir()
    text = re.search(r"```yaml\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1]
    (folder / "study.yaml").write_text(text + "resampling: {permutations: 0, repeats: 1}\nsettle_seconds: 0\n")
    return folder


def serve(mirror, folder, name):
    mirror.files[f"{HOST}/{name}"] = (folder / name).read_bytes()
    return f"{HOST}/{name}"


@pytest.mark.slow
def test_the_guides_study_goes_from_an_empty_cache_to_a_validated_manuscript(mirror, tmp_path):
    mirror.files, tcga, uppsala = lung_study()
    study = guides_study(tmp_path / "lung")
    run = splicesig("run", study)
    assert run.returncode == 0, run.stderr
    assert query(study, "SELECT verdict FROM verdicts")["verdict"].item() == "validated"
    assert query(study, "SELECT patients FROM cohorts ORDER BY cohort")["patients"].tolist() == [150, 135]
    recorded = query(study, "FROM downloads").set_index("address")["size_bytes"].to_dict()
    assert recorded == {address: len(content) for address, content in mirror.files.items()}

    mirror.requests.clear()
    assert "Nothing was computed" in splicesig("run", study).stdout
    assert splicesig("manuscript", study, tmp_path / "paper").stderr == ""
    assert "already here" in splicesig("fetch", study).stdout
    assert mirror.asked == []
    text = " ".join(each.text for each in docx.Document(tmp_path / "paper/manuscript.docx").paragraphs)
    for said in (
        "Data availability",
        "through a mirror, we obtained the following public data: the series GSE81089",
        "The junction counts and expression values of uppsala came from the SRA project SRP074349 in recount3 "
        "(Wilks et al. 2021); the clinical data came from the series GSE81089",
        f"The gene annotation came from the file {ANNOTATION}.",
        "PMID 12345678",
        "Barrett T, Wilhite SE",
        "In uppsala, the counts of sequencing runs of the same sample were summed.",
    ):
        assert said in text

    star = guides_study(tmp_path / "star")
    for name, project in {"tcga": tcga, "uppsala": uppsala}.items():
        project.write_star(star / name)
        edit_study(star, lambda settings, name=name: settings["cohorts"][name].update(junctions=name))
    build(star, assets=["psi"])
    ours, theirs = (query(folder, "FROM psi ORDER BY ALL") for folder in (study, star))
    assert len(ours) > 10_000 and ours.equals(theirs)
    assert mirror.asked == []


@pytest.mark.slow
def test_init_pairs_the_projects_with_their_tables_and_fetches_no_counts(mirror, tmp_path):
    mirror.files, _, _ = lung_study(patients=60)
    init = splicesig("init", "recount3:tcga/LUAD", "recount3:SRP074349", "geo:GSE81089", "--study", tmp_path / "lung")
    assert re.search(
        r"start and time, as dates: surgery date, vital date\n.*event: dead \(0: \d+, 1: \d+\)", init.stdout
    )
    assert all(re.search(r"\.MD\.gz|series_matrix", address) for address in mirror.asked)
    written = yaml.safe_load((tmp_path / "lung/study.yaml").read_text())
    assert written["annotation"] == ANNOTATION
    assert [
        (each["junctions"], each["expression"], each["clinical"]["file"]) for each in written["cohorts"].values()
    ] == [
        ("recount3:tcga/LUAD",) * 3,
        ("recount3:SRP074349", "recount3:SRP074349", "geo:GSE81089"),
    ]

    def choose_endpoints(settings):
        first, second = (each["clinical"] for each in settings["cohorts"].values())
        first.update(preset="OS")
        second.update(start="surgery date", time="vital date", event="dead")

    edit_study(tmp_path / "lung", choose_endpoints)
    check = splicesig("check", tmp_path / "lung")
    assert check.returncode == 0, check.stderr
    assert len(re.findall(r"(?:discovery|validation) +\w+[\w ]* 60 +60 ", check.stdout)) == 2


def test_a_failed_download_blocks_only_its_cohort_and_an_update_recomputes_only_that(mirror, tmp_path):
    study = write_study(tmp_path / "study")
    address = serve(mirror, study, "south.psi.tsv")
    edit_study(study, lambda settings: settings["cohorts"]["south"].update(psi=address))
    plan = plan_study(Folders.of(study))
    assert (plan.failures(), mirror.asked) == ([], [])

    mirror.faults[address] = [answering(200, b"<html>Are you a robot?</html>")]
    assert "signature [main]" in build(study, assets=["risk_scores"])
    ((asset, message),) = query(study, "SELECT asset, message FROM failures").to_numpy()
    assert f"save it as downloads/{asset}/south.psi.tsv" in message

    of_south = {asset, "psi [south]", "risk_scores [main, south]"}
    assert build(study, assets=["risk_scores"]) >= of_south
    assert build(study, assets=["risk_scores"]) == set()
    shutil.rmtree(tmp_path / "cache")
    assert build(study, assets=["risk_scores"]) <= {asset}

    mirror.files[address] = mirror.files[address].replace(b"0.5", b"0.6")
    assert build(study, assets=["risk_scores"]) == set()
    assert "changed" in splicesig("fetch", study, "--update").stdout
    computed = build(study, assets=["risk_scores"])
    assert computed >= of_south and "signature [main]" not in computed


def test_a_report_is_written_without_a_validation_cohort_whose_download_failed(mirror, tmp_path):
    study = write_study(tmp_path / "study")
    clinical = serve(mirror, study, "north.clinical.tsv")
    edit_study(study, lambda settings: settings["cohorts"]["north"]["clinical"].update(file=clinical))
    edit_study(study, lambda settings: settings["cohorts"]["south"].update(psi=f"{HOST}/absent.tsv"))
    assert "report" in build(study)
    assert "the answer was 404" in query(study, "SELECT message FROM failures")["message"].item()
    report = (study / "results/report.html").read_text()
    assert "The PSI values of north came from local files; the clinical data came from" in report
    assert "This statement does not cover the local files of north" in report


def test_a_signature_file_at_an_address_is_fetched_before_the_graph_is_planned(mirror, tmp_path):
    study = write_study(tmp_path / "study")
    build(study, assets=["signature_file"])
    address = serve(mirror, study, "results/signatures/main.json")
    edit_study(study, lambda settings: settings.update(signatures={"theirs": {"file": address}}))
    assert "risk_scores [theirs, south]" in build(study, assets=["risk_scores"])


def test_every_partition_rests_on_the_downloads_that_it_reads(mirror, tmp_path):
    """Each plain file of the demo becomes an address: annotation, clinical tables, gene sets and networks."""
    write_demo(study := tmp_path / "demo", patients=60)

    def as_addresses(value):
        if isinstance(value, dict):
            return {key: as_addresses(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(as_addresses, value))
        return serve(mirror, study, value) if isinstance(value, str) and (study / value[:200]).is_file() else value

    edit_study(study, lambda settings: settings.update(as_addresses(settings)))
    before = plan_study(Folders.of(study))
    assert before.failures() == []
    assert splicesig("fetch", study).returncode == 0
    plan = plan_study(Folders.of(study))
    assert plan.parents == before.parents and len(mirror.files) > 6
    read = set()
    for node in plan.nodes:
        own = {Node(each.name, sole_key="files") for each in filter(None, map(accession_of, plan.settled(node).files))}
        assert node.sole_key or own <= set(plan.parents[node]), node
        read |= own
    assert len(read) == len(mirror.files)
    behind = plan.ancestors([Node("signature", signature=plan.study.primary)])
    addresses = [str(plan.assets[node.asset].download.accession) for node in behind if node.sole_key]
    assert [address for address in addresses if "clinical" in address] == [f"{HOST}/north/clinical.tsv"]
