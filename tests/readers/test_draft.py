"""`splicesig init`, and the studies that it drafts."""

import re

import pytest

from splicesig.cohort.samples import assemble_samples
from splicesig.errors import InputError
from splicesig.orchestration.init import init
from splicesig.study.load import load_study
from tests.readers.files import write
from tests.studies import build, query, write_cohort


def choose(folder, preset):
    """Uncomments an endpoint, as the draft asks."""
    path = folder / "study.yaml"
    path.write_text(path.read_text().replace(f"# preset: {preset}", f"preset: {preset}"))
    return load_study(path)


def cohorts(folder):
    build(folder, assets={"cohorts"})
    return query(folder, "SELECT cohort, role, patients, events FROM cohorts ORDER BY 1").to_numpy().tolist()


def test_files_find_their_cohorts(tmp_path):
    data = tmp_path / "my data #1"
    for seed, name in enumerate(("north", "south")):
        write_cohort(data, name, seed, patients=20)
        table = data / f"{name}.clinical.tsv"
        table.write_text(table.read_text().replace("years\tdied", "os_years\tos_event"))
    write(data / "genes.txt", "TP53\nMYC\n")
    write(data / "broken.tsv", (data / "north.psi.tsv").read_text() + "X\t0.5\n")
    init([data], tmp_path / "study")
    study = choose(tmp_path / "study", "OS")
    assert {name: (c.role, c.psi.name, c.clinical.file.name) for name, c in study.cohorts.items()} == {
        "north": ("discovery", "north.psi.tsv", "north.clinical.tsv"),
        "south": ("validation", "south.psi.tsv", "south.clinical.tsv"),
    }
    text = (tmp_path / "study/study.yaml").read_text()
    assert "Not used: genes.txt" in text and re.search("Not used: broken.tsv .*line 62: 2 fields", text)
    assert [row[2] for row in cohorts(tmp_path / "study")] == [20, 20]
    with pytest.raises(InputError, match="exists"):
        init([data], tmp_path / "study")


def test_kallisto_folders_become_one_cohort(tmp_path):
    for sample in "ab":
        (tmp_path / "trial/kallisto" / sample).mkdir(parents=True)
        write(tmp_path / "trial/kallisto" / sample / "abundance.tsv", "target_id\ttpm\nt\t1\n")
    files = [
        tmp_path / "trial/kallisto",
        write(tmp_path / "genes.gtf", "#"),
        write(tmp_path / "c.csv", "run,os\na,1\nb,0\n"),
    ]
    init(files, tmp_path)
    study = load_study(tmp_path / "study.yaml")
    assert study.annotation.name == "genes.gtf"
    assert study.cohorts["trial"].transcripts == tmp_path / "trial/kallisto/*/abundance.tsv"
    assert study.cohorts["trial"].clinical.id == "run"


def test_files_without_measurements_are_refused(tmp_path):
    with pytest.raises(InputError, match="None of these files is a PSI or expression matrix"):
        init([write(tmp_path / "c.csv", "id,os\na,1\n")], tmp_path)


@pytest.mark.parametrize(
    ("clinical", "preset", "patients", "events"),
    [
        ("tcga/TCGA-CDR-SupplementalTableS1.xlsx", "PFI", 455, 122),
        ("clinical/cbioportal_coadread_export.xlsx", "PFS", 435, 116),
        ("clinical/gdc_coad_clinical.tsv.gz", "OS", 455, 102),
    ],
)
def test_coad_needs_only_its_endpoint(shared, tmp_path, clinical, preset, patients, events):
    init([shared / "data/tcga/PSI_download_COAD.zip", shared / "data" / clinical], tmp_path)
    assert re.search(f"preset: {preset} .* {events} events in {patients} coad", (tmp_path / "study.yaml").read_text())
    with pytest.raises(InputError, match=f"choose the endpoint.*{preset}"):
        assemble_samples(load_study(tmp_path / "study.yaml").cohorts["coad"], ["TCGA_3L_AA1B"], None)
    choose(tmp_path, preset)
    assert cohorts(tmp_path) == [["coad", "discovery", patients, events]]
