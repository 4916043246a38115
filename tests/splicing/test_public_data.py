"""Real files, against SUPPA's results and against pandas' reading of them."""

import numpy as np
import pandas as pd
import pytest

from splicesig.errors import InputError
from splicesig.io.expression.transcripts import read_transcripts
from splicesig.io.names import match_events
from splicesig.io.psi.read import read_psi
from splicesig.splicing.annotation import load_annotation
from splicesig.splicing.psi import compute_psi
from splicesig.splicing.rmats import read_rmats, rmats_genes
from splicesig.study.sequencing import Rmats
from tests.splicing.files import frame

SAMPLES = {"samples_1": "a,b,c", "samples_2": "d,e,f"}


@pytest.fixture(scope="module")
def chr22(shared):
    return load_annotation(shared / "data/annotation/ensembl111_chr22.gtf.gz")


def sets(names, included, total):
    return {n: (set(i.split(",")), set(t.split(","))) for n, i, t in zip(names, included, total, strict=True)}


@pytest.mark.parametrize(
    ("name", "count"), [("ensembl111_chr22", 5708), ("gencode49_chr9_first_megabase", 698), ("refseq_mm10", 10027)]
)
def test_events_equal_suppas(shared, name, count):
    reference, gtf = shared / f"reference/suppa/{name}.ioe.gz", shared / f"data/annotation/{name}.gtf.gz"
    theirs = pd.read_csv(reference, sep="\t")
    expected = sets(*(theirs.iloc[:, at] for at in (2, 3, 4)))
    derived = load_annotation(gtf)
    for events in (derived.events, load_annotation(reference).events):
        assert len(events) == count
        assert sets(events["feature"], events["inclusion_transcripts"], events["total_transcripts"]) == expected
    exons = pd.read_csv(gtf, sep="\t", comment="#", header=None, usecols=[2, 8])
    names = exons.loc[exons[2] == "exon", 8].str.split('transcript_id "').str[1].str.split('"').str[0]
    assert set(derived.transcripts["transcript"]) == set(names)


def test_genes_have_names_and_biotypes(shared, chr22):
    gencode = load_annotation(shared / "data/annotation/gencode49_chr9_first_megabase.gtf.gz")
    for annotation, gene_id, gene in ((chr22, "ENSG00000015475", "BID"), (gencode, "ENSG00000107099.18", "DOCK8")):
        rows = annotation.events[annotation.events["gene_id"] == gene_id]
        assert set(zip(rows["gene"], rows["biotype"], strict=True)) == {(gene, "protein_coding")}


def test_psi_equals_suppas_with_the_same_values_missing(shared, chr22):
    reference = shared / "reference/suppa/ensembl111_chr22_kallisto.psi.gz"
    psi = compute_psi(chr22, read_transcripts(shared / "data/quant/kallisto", chr22.transcripts["transcript"]))
    text = pd.read_csv(reference, sep="\t", dtype=str, keep_default_na=False).sort_index()
    ours = frame(psi.matrix)
    assert list(ours.index) == list(text.index) and list(ours.columns) == list(text.columns)
    np.testing.assert_allclose(ours, text.replace("NA", "nan").astype(float), rtol=0, atol=1e-6)
    assert psi.missing == {
        "a transcript was not quantified": (text == "NA").sum().sum(),
        "not expressed": (text == "nan").sum().sum(),
    }


@pytest.mark.parametrize(("tool", "column", "samples"), [("kallisto", "tpm", 3), ("salmon", "TPM", 2)])
def test_quantifications_are_read_whole(shared, chr22, tool, column, samples):
    files = sorted((shared / "data/quant" / tool).glob("*/*"))
    expected = pd.DataFrame({path.parent.name: pd.read_csv(path, sep="\t", index_col=0)[column] for path in files})
    found = frame(read_transcripts(shared / "data/quant" / tool, chr22.transcripts["transcript"]))
    assert found.shape == (len(expected), samples) and list(found) == list(expected)
    np.testing.assert_allclose(found.loc[expected.index], expected, rtol=1e-6, atol=1e-30)


def test_suppas_matrix_is_read_and_refused_for_another_species(shared, chr22):
    path = shared / "data/quant/suppa_iso_tpm.txt.gz"
    tpm, expected = read_transcripts(path, chr22.transcripts["transcript"]), pd.read_csv(path, sep="\t")
    assert tpm.values.shape == expected.shape == (215_647, 6)
    np.testing.assert_allclose(frame(tpm).loc[expected.index, expected.columns], expected, rtol=1e-6, atol=1e-30)
    with pytest.raises(InputError, match=r"Only 0 of 215,647 .*\n.*NM_.*\n.*ENST"):
        compute_psi(load_annotation(shared / "reference/suppa/refseq_mm10.ioe.gz"), tpm)


def test_suppas_psi_file_is_read_with_minus_one_missing(shared):
    path = shared / "data/quant/suppa_SRR1513329.psi.gz"
    expected = pd.read_csv(path, sep="\t", index_col=0).iloc[:, 0]
    found = frame(read_psi(path).matrix).iloc[:, 0]
    assert len(found) == len(expected) and (expected == -1).any()
    np.testing.assert_allclose(found[expected.index], expected.mask(expected == -1), atol=1e-6)


def test_real_read_counts_are_refused(shared, chr22, tmp_path):
    table = pd.read_csv(shared / "data/quant/kallisto/ERR188021/abundance.tsv.gz", sep="\t", index_col=0)
    table["est_counts"].rename("S1").to_csv(tmp_path / "counts.tsv", sep="\t")
    with pytest.raises(InputError, match="look like read counts"):
        read_transcripts(tmp_path / "counts.tsv", chr22.transcripts["transcript"])


@pytest.mark.parametrize("kind", ["SE", "MXE", "RI", "A5SS", "A3SS"])
def test_rmats_rows_become_events(shared, kind):
    (path,) = (shared / "data/rmats").glob(f"{kind}.*")
    table = pd.read_csv(path, sep="\t")
    # An event is its splice sites, whatever the far ends of its flanking exons.
    if kind.startswith("A"):
        right = table["flankingES"] > table["longExonStart_0base"]
        ends = [("longExonEnd", "longExonStart_0base"), ("shortEE", "shortES"), ("flankingES", "flankingEE")]
        sites = [table[first].where(right, table[second]) for first, second in ends]
    else:
        sites = [table[name] for name in table.columns[5 : table.columns.get_loc("ID.1")]]
        sites = [site for site in sites if site.name not in ("upstreamES", "downstreamEE")]
    levels = (table["IncLevel1"] + "," + table["IncLevel2"]).str.split(",", expand=True).replace("NA", "nan")
    levels = levels.astype(float)
    if kind == "MXE":
        # The lengths of the two forms tell which exon rMATS included; SUPPA includes the first.
        longer = (table["1stExonEnd"] - table["1stExonStart_0base"]) - (
            table["2ndExonEnd"] - table["2ndExonStart_0base"]
        )
        agreement = np.sign(longer) * np.sign(table["IncFormLen"] - table["SkipFormLen"])
        assert set(agreement[table["strand"] == "+"]) <= {0, 1} and set(agreement[table["strand"] == "-"]) <= {0, -1}
        levels[table["strand"] == "-"] = 1 - levels
    found = frame(read_rmats(Rmats(rmats=path, min_reads=0, **SAMPLES)).matrix)
    assert found.shape == (table.groupby([table["GeneID"], *sites]).ngroups, 6)
    rows = {(gene, *row) for gene, row in zip(table["GeneID"], levels.fillna(-1).round(3).to_numpy(), strict=True)}
    ours = found.astype(float).fillna(-1).round(3)
    assert all((name.split(";")[0], *row) in rows for name, *row in ours.itertuples())


def test_rmats_events_meet_the_annotations(shared, chr22):
    spec = Rmats(rmats=shared / "data/rmats", **SAMPLES)
    names = read_rmats(spec).matrix.features
    names = names[names.str.contains(":chr22:")]
    met = pd.Series(match_events(names, pd.Index(chr22.events["feature"])) >= 0)
    # rMATS also reports events that no annotation has.
    assert met.mean() > 0.6
    assert set(names[met].str.split(";").str[1].str[:2]) == {"SE", "MX", "RI", "A5", "A3"}
    assert rmats_genes(spec)["ENSG00000137807.13"] == "KIF23"
