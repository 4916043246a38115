"""`splicesig init`, and the starter files that it writes."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from splicesig.cli.init import init
from splicesig.cohort.samples import assemble_samples
from splicesig.errors import InputError
from splicesig.io.expression.transcripts import read_transcripts
from splicesig.io.matrix.read import read_matrix
from splicesig.study.load import load_study
from tests.io.cohorts import GENES, OUTCOME, logs, saved
from tests.io.files import delimited, tarred, write
from tests.studies import build, query, write_cohort


def choose(folder, preset):
    """Uncomments an endpoint, as the starter file asks."""
    path = folder / "study.yaml"
    path.write_text(path.read_text().replace(f"# preset: {preset}", f"preset: {preset}"))
    return load_study(path)


def cohorts(folder):
    build(folder, assets={"samples"})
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


def test_rsem_s_files_in_one_folder_become_one_cohort(tmp_path):
    (tmp_path / "rsem").mkdir()
    for sample, level in product(("S1", "S2"), ("isoforms", "genes")):
        rows = "transcript_id\tgene_id\tlength\tTPM\tFPKM\nt1\tg\t900\t600000\t5\nt2\tg\t900\t400000\t3\n"
        write(tmp_path / f"rsem/{sample}.{level}.results", rows)
    clinical = write(tmp_path / "c.tsv", "id\tos_months\tos_event\nS1\t12\t1\nS2\t30\t0\n")
    init([tmp_path / "rsem", write(tmp_path / "genes.gtf", "#"), clinical], tmp_path)
    (cohort,) = choose(tmp_path, "OS").cohorts.values()
    found = read_transcripts(cohort.transcripts, ["t1", "t2"])
    assert (list(found.samples), found.values.tolist()) == (["S1", "S2"], [[600000] * 2, [400000] * 2])


def test_each_wide_table_of_outcomes_and_genes_is_a_cohort(tmp_path, capsys):
    rng = np.random.default_rng(1)
    for number in range(3):
        clinical = {"ID": [f"P{row}" for row in range(12)], "Sex": ["male", "female"] * 6}
        clinical |= {"OS.days": rng.integers(400, 2000, 12), "OS": np.arange(12) < 4 + number, "Stage": ["I", "II"] * 6}
        genes = pd.DataFrame(rng.normal(8, 1, (12, 2100)).round(2)).add_prefix("G")
        pd.DataFrame(clinical).astype({"OS": int}).join(genes).to_csv(tmp_path / f"set{number}.csv")
    write(tmp_path / "notes.txt", "See the paper.\n")
    init([tmp_path], tmp_path / "study")
    said = capsys.readouterr()
    assert "Looking at set2.csv" in said.err and re.search(r"Left out:\s+notes.txt \(no matrix", said.out)
    choose(tmp_path / "study", "OS")
    assert [(row[0], *row[2:]) for row in cohorts(tmp_path / "study")] == [(f"set{n}", 12, 4 + n) for n in range(3)]


def test_a_cbioportal_download_needs_no_unpacking(tmp_path, capsys):
    ids = [f"P{number}" for number in range(12)]
    outcomes = ([name, 10 + 3 * at, ("0:LIVING", "1:DECEASED")[at % 2]] for at, name in enumerate(ids))
    genes = [["TP53", 7157], ["", 1001], ["", 1002]]
    header = ["Hugo_Symbol", "Entrez_Gene_Id", *(f"{name}-T" for name in ids)]
    matrix = delimited([header, *([*gene, *(5.5 + at for at in range(12))] for gene in genes)])
    files = {
        "LICENSE": "Free to use.\n",
        "data_clinical_patient.txt": "#Patient\tMonths\tStatus\n"
        + delimited([["PATIENT_ID", "OS_MONTHS", "OS_STATUS"], *outcomes]),
        "data_clinical_sample.txt": delimited([["PATIENT_ID", "SAMPLE_ID"], *([name, f"{name}-T"] for name in ids)]),
        "data_methylation_hm450.txt": matrix,
        "data_mrna_seq_v2_rsem.txt": matrix,
        "data_mrna_seq_v2_rsem_zscores_ref_all_samples.txt": matrix,
    }
    archive = tarred(tmp_path / "brca.tar.gz", {f"brca/{name}": text for name, text in files.items()})
    init([archive], tmp_path)
    cohort = choose(tmp_path, "OS").cohorts["brca"]
    assert (cohort.expression, cohort.clinical.sample_file) == (
        archive / "data_mrna_seq_v2_rsem.txt",
        archive / "data_clinical_sample.txt",
    )
    assert list(read_matrix(cohort.expression).features) == ["1001", "1002", "TP53"]
    assert re.search("(?s)Left out:.*methylation.*neither splicing.*zscores.*another matrix", capsys.readouterr().out)
    assert cohorts(tmp_path) == [["brca", "discovery", 12, 6]]


def test_a_time_from_several_columns_is_counted(tmp_path):
    write_cohort(tmp_path, "north", 0, patients=4)
    rows = ["id,vital_status,days_to_death,days_to_last_follow_up"]
    rows += [f"north-00{n}," + ("Dead,500," if n % 2 else "Alive,,900") for n in range(4)]
    init([tmp_path / "north.psi.tsv", write(tmp_path / "c.csv", "\n".join(rows))], tmp_path)
    assert "overall survival: 2 events in 4 north patients" in (tmp_path / "study.yaml").read_text()


def test_tables_are_paired_by_the_names_that_they_share_whatever_they_hold(tmp_path, capsys):
    probes = [f"NM_{9000 + at}" for at in range(10)]
    files = {
        "a.tsv": pd.DataFrame({"entrez": range(10), "symbol": GENES, "length": 900}, pd.Index(probes, name="probe")),
        "b.tsv": OUTCOME.set_axis(["fu", "vital"], axis=1).assign(response=["PD", "PR"] * 15),
        "c.tsv": logs(genes=probes),
        "d.tsv": logs(["weight1", "weight2"]),
    }
    init([saved(tmp_path, name, table) for name, table in files.items()], tmp_path)
    (cohort,) = load_study(tmp_path / "study.yaml").cohorts.values()
    assert [cohort.probes.name, cohort.clinical.file.name, cohort.expression.name] == list(files)[:3]
    assert "d.tsv (no clinical table shares its names)" in capsys.readouterr().out


def test_a_small_panel_beside_its_outcome_is_a_cohort(tmp_path):
    table = logs().T.join(OUTCOME.set_axis(["os(months)", "event"], axis=1))
    init([saved(tmp_path, "panel.tsv", table.rename_axis("ID"))], tmp_path)
    choose(tmp_path, "OS")
    assert cohorts(tmp_path) == [["panel", "discovery", 30, 10]] and len(query(tmp_path, "FROM features")) == 10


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
