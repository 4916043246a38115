"""What each service's accessions bring, and what they ask where there is a choice."""

import gzip

import numpy as np
import pandas as pd
import pytest
import yaml

from splicesig.cli.fetch import fetch_all
from splicesig.downloads.fetch import Watcher, fetch
from splicesig.errors import InputError
from splicesig.io.clinical.read import read_clinical_sheets
from splicesig.io.expression.read import read_expression
from splicesig.orchestration.graph import downloads_of
from splicesig.resources.folder import Folders
from splicesig.starter.study_file import starter_study
from splicesig.study.load import load_study
from tests.downloads.services import GEO, archive, packed, series_matrix

SAMPLES = pd.DataFrame({"months": [3, 9, 12], "dead": [1, 0, 1]}, ["GSM1", "GSM2", "GSM3"])
VALUES = pd.DataFrame([[5.0, 6, 7], [7, 8, 9], [4, 4.5, 3]], ["p1", "p2", "p3"], SAMPLES.index)
TABLE = "^PLATFORM = GPL96\n!platform_table_begin\nID\tGene symbol\np1\tTP53\np2\tTP53\np3\tEGFR\n!platform_table_end\n"
MATRICES = f"{GEO}/series/GSE9nnn/GSE9782/matrix/"
WWW = "https://www.ncbi.nlm.nih.gov/geo"
ANNOT = f"{GEO}/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"
SUBMITTED = f"{WWW}/query/acc.cgi?targ=self&acc=GPL96&form=text&view=full"
COUNTS = f"{WWW}/download/?type=rnaseq_counts&acc=GSE9782&format=file&file=GSE9782_raw_counts_GRCh38.p13_NCBI.tsv.gz"
PORTAL = {
    "lung/meta_study.txt": "name: Lung\npmid: 111, 222\n",
    "lung/data_clinical_patient.txt": "#Id\tMonths\tStatus\nPATIENT_ID\tOS_MONTHS\tOS_STATUS\n"
    + "".join(f"P{n}\t{n + 1}\t{n % 2}:{'DECEASED' if n % 2 else 'LIVING'}\n" for n in range(40)),
    "lung/data_clinical_sample.txt": "PATIENT_ID\tSAMPLE_ID\n" + "".join(f"P{n}\tP{n}-T\n" for n in range(40)),
    "lung/data_mrna_seq.txt": pd.DataFrame(
        np.random.default_rng(0).normal(8, 1, (3, 40)), ["TP53", "EGFR", "KRAS"], [f"P{n}-T" for n in range(40)]
    ).to_csv(sep="\t", index_label="Hugo_Symbol"),
    "lung/data_mrna_seq_zscores_ref_all_samples.txt": "Hugo_Symbol\tP0-T\nTP53\t0\n",
}
ARCHIVE = "https://datahub.assets.cbioportal.org/lung.tar.gz"


def fetched(folder, accession, **keys):
    """A cohort whose expression and clinical table are this accession, once it is fetched."""
    cohort = {"role": "discovery", "expression": accession, "clinical": {"file": accession}} | keys
    (folder / "study.yaml").write_text(yaml.safe_dump({"cohorts": {"one": cohort}}))
    for download in downloads_of(Folders.of(folder)):
        fetch(download, Watcher())
    return load_study(folder / "study.yaml").cohorts["one"]


@pytest.mark.parametrize(
    ("address", "content"), [(ANNOT, packed(TABLE)), (SUBMITTED, TABLE.encode())], ids=["NCBI", "own"]
)
def test_a_series_of_arrays_brings_its_platforms_genes(mirror, tmp_path, address, content):
    mirror.files |= {
        f"{MATRICES}GSE9782_series_matrix.txt.gz": series_matrix(SAMPLES, "GPL96", VALUES),
        address: content,
    }
    cohort = fetched(tmp_path, "geo:GSE9782")
    matrix = read_expression(cohort.expression, probes=cohort.probes).matrix
    assert (list(matrix.features), matrix.values.tolist()) == (["EGFR", "TP53"], [[4, 4.5, 3], [6, 7, 8]])
    assert list(read_clinical_sheets(cohort.clinical.file)[0]["months"]) == ["3", "9", "12"]

    mirror.requests.clear()
    (tmp_path / "other").mkdir()
    assert fetched(tmp_path / "other", "geo:GSE9782").probes.name == cohort.probes.name
    assert fetched(tmp_path, "geo:GSE9782", probes=None).probes is None
    assert mirror.asked == []


def test_another_series_is_refused_whether_it_is_served_or_saved_by_hand(mirror, tmp_path):
    name, other = "GSE9782_series_matrix.txt.gz", series_matrix(SAMPLES, "GPL96", VALUES, series="GSE97820")
    mirror.files[MATRICES + name] = other
    with pytest.raises(InputError, match="what came does not give GSE9782 as its accession"):
        fetched(tmp_path, "geo:GSE9782")
    (tmp_path / "downloads/geo_GSE9782" / name).write_bytes(other)
    with pytest.raises(InputError, match=f"{name} does not give GSE9782 as its accession"):
        fetched(tmp_path, "geo:GSE9782")


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("gse9782", "write geo:GSE9782"),
        ("SRP074349", "write recount3:SRP074349"),
        ("https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc=GSE9782", "write geo:GSE9782"),
    ],
)
def test_an_accession_that_is_written_another_way_gets_its_spelling(tmp_path, given, advice):
    with pytest.raises(InputError, match=advice):
        starter_study([given], tmp_path)


def test_a_platform_table_that_stops_early_is_refused(mirror, tmp_path):
    mirror.files[f"{MATRICES}GSE9782_series_matrix.txt.gz"] = series_matrix(SAMPLES, "GPL96", VALUES)
    mirror.files[SUBMITTED] = TABLE.partition("p3")[0].encode()
    with pytest.raises(InputError, match="does not end in !platform_table_end"):
        fetched(tmp_path, "geo:GSE9782")


def test_a_series_of_sequencing_brings_ncbis_counts(mirror, tmp_path):
    mirror.files[f"{MATRICES}GSE9782_series_matrix.txt.gz"] = series_matrix(SAMPLES, "GPL11154")
    with pytest.raises(InputError, match=r"has not counted the reads of every series.*GSE9782/suppl/"):
        fetched(tmp_path, "geo:GSE9782")
    counts = pd.DataFrame(np.random.default_rng(0).poisson(90, (300, 3)), range(1, 301), SAMPLES.index)
    mirror.files[COUNTS] = packed(counts, index=True, index_label="GeneID")
    cohort = fetched(tmp_path, "geo:GSE9782")
    assert cohort.probes is None
    read = read_expression(cohort.expression)
    assert (read.scale, read.matrix.values.shape) == ("counts", (300, 3))


def test_a_series_with_several_platforms_asks_which(mirror, tmp_path):
    names = {platform: f"GSE9782-{platform}_series_matrix.txt.gz" for platform in ("GPL96", "GPL97")}
    mirror.files |= {MATRICES + name: series_matrix(SAMPLES, platform, VALUES) for platform, name in names.items()}
    mirror.files |= {MATRICES: "".join(f'<a href="{name}">' for name in names.values()).encode(), ANNOT: packed(TABLE)}
    with pytest.raises(InputError, match=r"Choose geo:GSE9782/GPL96 or geo:GSE9782/GPL97\."):
        fetched(tmp_path, "geo:GSE9782")
    assert fetched(tmp_path, "geo:GSE9782/GPL96").expression.name == names["GPL96"]


def test_a_study_of_cbioportal_brings_its_tables_and_its_one_matrix(mirror, tmp_path):
    mirror.files[ARCHIVE] = archive(PORTAL)
    cohort = fetched(tmp_path, "cbioportal:lung")
    read = [path.name for path in (cohort.expression, cohort.clinical.file, cohort.clinical.sample_file)]
    assert read == ["data_mrna_seq.txt", "data_clinical_patient.txt", "data_clinical_sample.txt"]
    assert read_expression(cohort.expression).matrix.values.shape == (3, 40)
    assert mirror.asked == [ARCHIVE]
    written = starter_study(["cbioportal:lung"], tmp_path).text
    assert all(f"cbioportal:lung/{name}" in written for name in read)


def test_a_study_of_cbioportal_with_several_matrices_asks_which(mirror, tmp_path):
    mirror.files[ARCHIVE] = archive(PORTAL | {"lung/data_mrna_array.txt": PORTAL["lung/data_mrna_seq.txt"]})
    with pytest.raises(InputError, match=r"as in cbioportal:lung/data_mrna_array\.txt"):
        fetched(tmp_path, "cbioportal:lung")
    cohort = fetched(tmp_path, "cbioportal:lung", expression="cbioportal:lung/data_mrna_array.txt")
    assert read_expression(cohort.expression).matrix.values.shape == (3, 40)


@pytest.mark.parametrize(
    ("accession", "address"),
    [
        ("xena:tcga/TCGA.LUAD.sampleMap/HiSeqV2", "https://tcga.xenahubs.net/download/TCGA.LUAD.sampleMap/HiSeqV2.gz"),
        ("xena:gdc/TCGA-LUAD/a.tsv", "https://gdc.xenahubs.net/download/a.tsv.gz"),
        ("xena:pancanatlas/EB++Adjust.xena", "https://pancanatlas.xenahubs.net/download/EB%2B%2BAdjust.xena"),
    ],
)
def test_xenas_addresses(mirror, tmp_path, accession, address):
    mirror.files[address] = packed(VALUES, index=True)
    assert fetched(tmp_path, accession).expression.read_bytes() == mirror.files[address]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"psi": "recount3:SRP1"}, "can stand for `junctions`, .* but not for `psi`"),
        ({"expression": "geo:GPL96"}, "is a platform"),
        ({"junctions": "recount3:SRP1"}, "set `expression: recount3:SRP1`"),
    ],
)
def test_an_accession_under_the_wrong_key_is_refused_before_any_request(mirror, tmp_path, keys, cause):
    with pytest.raises(InputError, match=cause):
        fetched(tmp_path, "geo:GSE9782", **keys)
    assert mirror.asked == []


def test_one_failure_does_not_keep_the_other_accessions_away(mirror, tmp_path, capsys):
    mirror.files["https://xn.example.org/b.tsv"] = b"a\tb\n"
    with pytest.raises(InputError, match="404"):
        fetched(tmp_path, "https://xn.example.org/b.tsv", expression="geo:GSE1")
    rows, is_whole = fetch_all(downloads_of(Folders.of(tmp_path)))
    assert ([row[1] for row in rows], is_whole) == (["b.tsv"], False)


@pytest.mark.parametrize("series", ["GSE4107", "GSE19161"])
def test_real_series(shared, mirror, tmp_path, series):
    name, folder = f"{series}_series_matrix.txt.gz", shared / "data/geo"
    mirror.files[f"{GEO}/series/{series[:-3]}nnn/{series}/matrix/{name}"] = (folder / name).read_bytes()
    # GPL97's probes are among those of GSE4107's GPL570.
    mirror.files[f"{GEO}/platforms/GPLnnn/GPL97/annot/GPL97.annot.gz"] = (folder / "GPL97.annot.gz").read_bytes()
    cohort = fetched(tmp_path, f"geo:{series}", probes="geo:GPL97" if series == "GSE4107" else None)
    expected = pd.read_csv(folder / name, sep="\t", comment="!", index_col=0)
    if cohort.probes:
        lines = gzip.decompress((folder / "GPL97.annot.gz").read_bytes()).decode().splitlines()
        rows = (line.split("\t") for line in lines if line[0] not in "!#^")
        genes = {row[0]: row[2] for row in rows if row[2] and "///" not in row[2]}
        expected = np.log2(expected + 1).groupby(genes).mean()
    matrix = read_expression(cohort.expression, probes=cohort.probes).matrix
    assert set(matrix.features) == set(expected.index)
    assert matrix.values == pytest.approx(expected.loc[matrix.features, matrix.samples].to_numpy(), abs=1e-4)
    assert set(read_clinical_sheets(cohort.clinical.file)[0]["geo_accession"]) == set(expected.columns)
