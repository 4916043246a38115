"""`splicesig events` and `splicesig psi`, and the same inputs in a study."""

import pytest
import yaml
from typer.testing import CliRunner

from splicesig.cli.main import app
from splicesig.errors import InputError
from tests.splicing.files import CASSETTE, SKIPPED, abundance, gtf, rmats, write
from tests.studies import build, query


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write(tmp_path / "genes.gtf", gtf(CASSETTE, more=' gene_name "ABC";'))
    for sample, (first, second) in {"007": (30, 10), "B": (0.1, 0.4), "C": (0, 0)}.items():
        tpm = {"ENST01.1": first, "ENST02.3": second, "ENST99.1": 500}
        write(tmp_path / "quant" / sample / "abundance.tsv", abundance(tpm))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_events_then_psi(folder):
    assert "Wrote 1 events: SE 1" in run("events genes.gtf -o new/events.ioe").stderr
    assert (folder / "new/events.ioe").read_text().splitlines()[1] == f"chr1\tG\t{SKIPPED}\tENST01\tENST01,ENST02"
    assert "Left 1 value missing: not expressed" in run("psi --annotation new/events.ioe quant -o psi.tsv").stderr
    assert (folder / "psi.tsv").read_text() == f"event_id\t007\tB\tC\n{SKIPPED}\t0.75\t0.2\tNA\n"
    with pytest.raises(InputError, match="add --force"):
        run("psi --annotation genes.gtf quant -o psi.tsv")
    run("psi --annotation genes.gtf quant/B quant/007/abundance.tsv --min-tpm 1 -o psi.tsv --force")
    assert (folder / "psi.tsv").read_text() == f"event_id\t007\tB\n{SKIPPED}\t0.75\tNA\n"


def test_in_a_study_faint_psi_is_missing_and_rmats_meets_transcripts(folder):
    exons = [(300, 400), (100, 200), (500, 600)]
    write(folder / "rmats/SE.MATS.JC.txt", rmats("SE", [(exons, [(30, 10), (1, 4), (0, 0)])]))
    write(folder / "clinical.csv", "id,years,died\n007,1,1\nB,2,0\nC,3,1\n")
    clinical = {"file": "clinical.csv", "id": "id", "time": "years", "time_unit": "years", "event": "died"}
    junctions = {"rmats": "rmats", "samples_1": ["007", "B"], "samples_2": ["C"]}
    cohorts = {
        "kallisto": {"role": "discovery", "transcripts": "quant", "clinical": clinical},
        "rmats": {"role": "validation", "psi": junctions, "clinical": clinical},
    }
    write(folder / "study.yaml", yaml.safe_dump({"annotation": "genes.gtf", "cohorts": cohorts, "settle_seconds": 0}))
    build(folder, assets={"psi", "samples"})
    found = query(folder, "SELECT cohort, gene, sample, value FROM psi JOIN features USING (feature) ORDER BY ALL")
    assert found.dropna().to_numpy().tolist() == [[cohort, "ABC", "007", 0.75] for cohort in cohorts]
    notes = " ".join(query(folder, "FROM notes")["note"])
    assert "Left 1 value missing: below min_tpm 1" in notes and "Left 1 value missing: below min_reads 10" in notes
