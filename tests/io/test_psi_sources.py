"""What a PSI file says of its source and its events."""

import numpy as np
import pandas as pd
import pytest

from splicesig.errors import InputError
from splicesig.io.psi.read import describe_features, read_psi
from splicesig.splicing.annotation import load_annotation
from splicesig.splicing.features import event_tables
from splicesig.splicing.sources import Naming, from_file

DOWNLOAD = """symbol\tas_id\tsplice_type\texons\tfrom_exon\tto_exon\tS1\tS2
TP53\t7\tES\t6.1:6.2\t5\t7.1\t0.5\t0.25
ABC\t9\tAT\t33\tnull\tnull\t0.1\t1
"""


@pytest.mark.parametrize("resaved", [None, "csv", "parquet"])
def test_spliceseq_keeps_its_exon_numbers(tmp_path, resaved):
    (path := tmp_path / "psi").write_text(DOWNLOAD)
    if resaved:
        getattr(pd.read_table(path), f"to_{resaved}")(path, index=False)
    read = read_psi(path)
    features = event_tables(read.matrix.features, None, {}, read.described)["features"]
    assert read.source == "spliceseq"
    assert features[["feature", "exons", "from_exon", "to_exon"]].fillna("").to_numpy().tolist() == [
        ["ABC|9|AT", "33", "", ""],
        ["TP53|7|ES", "6.1:6.2", "5", "7.1"],
    ]


@pytest.mark.parametrize(
    ("corner", "event", "source"),
    [
        ("", "G;SE:1:1-3:5-9:+", "transcripts"),
        ("event_id\t", "G;SE:1:1-3:5-9:+", "transcripts"),
        ("junctions_event_id\t", "G;SE:1:1-3:5-9:+", "junctions"),
        ("feature\t", "G;SE:1:1-3:5-9:+", None),
        ("id\t", "G|1|ES", "spliceseq"),
        ("event_id\t", "first", None),
    ],
)
def test_the_source_is_named_only_where_the_file_shows_it(tmp_path, corner, event, source):
    (path := tmp_path / "psi").write_text(f"{corner}S1\tS2\n{event}\t0.5\t0.25\n")
    assert read_psi(path).source == source


VAST = "GENE\tEVENT\tCOORD\tLENGTH\tFullCO\tCOMPLEX\tB\tB-Q\tA\tA-Q\n"
VAST += "G\tHsaEX01\t1:3-5\t3\t1:1,3-5,9\tS\t63.3\tOK,OK\t9\tN,N\n"
LEAFCUTTER = "chrom B A\n1:1:9:clu_1_+ 6/24 2/9\n"
WHIPPET = (
    "Gene\tNode\tCoord\tStrand\tType\tPsi\tTotal_Reads\nG\t2\t1:3-5\t+\tCE\t0.25\t12.0\nG\t3\t1:7-9\t+\tNA\tNA\tNA\n"
)


@pytest.mark.parametrize(
    ("text", "event", "kind", "value"),
    [
        (VAST, "HsaEX01", "SE", 0.633),
        (VAST.replace("-Q", ".Q"), "HsaEX01", "SE", 0.633),
        (LEAFCUTTER, "1:1:9:clu_1_+", None, 0.25),
    ],
)
def test_a_tools_table_is_missing_where_it_has_too_few_reads(tmp_path, text, event, kind, value):
    (path := tmp_path / "psi").write_text(text)
    matrix = read_psi(path).matrix
    assert (list(matrix.features), list(matrix.samples)) == ([event], ["A", "B"])
    np.testing.assert_allclose(matrix.values, [[np.nan, value]])
    assert describe_features([event])["event_type"].item() == kind


@pytest.mark.parametrize(
    ("given", "where", "kind", "name"),
    [
        ("ENSG01_CASSETTE1", "1:900,300-400,100", "SE", "G;SE:1:100-300:400-900:-"),
        ("ENSG01-5-6,5-5,6-6", "1:100,300-400,900", "SE", "G;SE:1:100-300:400-900:+"),
        ("ENSG01_MULTIEX1-3/4=2-4", "1:100,300-400,900", "SE", "G;SE:1:100-300:400-900:+"),
        ("ENSG01-MICROEX1-1/2", "1:100,300-305,900", "SE", "G;SE:1:100-300:305-900:+"),
        ("ENSG01-G:NM_01:2", "1:700-900=100-300:-", "RI", "G;RI:1:100:300-700:900:-"),
        ("ENSG01-8-11,8-10-2/2", "1:900,100-330+300", "A3", "G;A3:1:330-900:300-900:-"),
        ("ENSG01-3-4,4-4-2/2", "1:100-300+330,900", "A5", "G;A5:1:330-900:300-900:+"),
        ("FBgn01-3-4,4-4-2/2", "1:100-300+330,900", None, "G;A5:1:330-900:300-900:+"),
    ],
)
def test_vast_tools_older_ids_have_a_type_and_a_place(tmp_path, given, where, kind, name):
    (path := tmp_path / "psi").write_text(VAST.replace("HsaEX01", given).replace("1:1,3-5,9", where))
    assert describe_features([given])["event_type"].item() == kind
    assert table(from_file(path, [], Naming("coordinates")))["B"].to_dict() == {name: pytest.approx(0.633)}


def test_whippets_files_become_one_matrix(tmp_path):
    (tmp_path / "B.psi").write_text(WHIPPET)
    (tmp_path / "A.psi").write_text(WHIPPET.replace("12.0", "9.0").replace("NA\tNA\tNA", "TS\t1\t50"))
    matrix = read_psi(tmp_path).matrix
    assert list(matrix.features) == ["G|CE|1:3-5:+", "G|TS|1:7-9:+"]
    np.testing.assert_allclose(matrix.values, [[np.nan, 0.25], [1, np.nan]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VAST.replace("63.3", "163"), "line 2, column 'B': '163' is not from 0 to 100"),
        (VAST[:-7], "line 2: 8 fields where 10"),
        (VAST.replace("\tA\t", "\tC\t"), "the quality of A, but not its PSI"),
        (LEAFCUTTER.replace("2/9", "09-Feb"), "line 2, column 'A': '09-Feb' is not a ratio"),
        (LEAFCUTTER.replace("2/9", "9/2"), "'9/2' is more than 1"),
        (LEAFCUTTER.replace("chrom B A\n", ""), "does not name as many samples"),
        (WHIPPET.replace("0.25", "25"), "line 2: Psi is 25"),
    ],
)
def test_a_fault_in_a_tools_table_is_named(tmp_path, text, message):
    (path := tmp_path / "psi").write_text(text)
    with pytest.raises(InputError, match=message):
        read_psi(path)


def table(read):
    return pd.DataFrame(read.matrix.values, read.matrix.features, read.matrix.samples)


@pytest.mark.parametrize(
    ("file", "shape", "event", "sample", "value"),
    [
        ("cases/mended/vast-tools/INCLUSION_LEVELS_FULL.tab", (4, 24), "HsaEX9000001", "P01", 0.633),
        ("cases/mended/vast-tools/INCLUSION_LEVELS_FULL.tab", (4, 24), "HsaEX9000001", "P02", np.nan),
        ("cases/mended/leafcutter-ratios/cohort_perind.counts", (4, 24), "chr1:1100:1300:clu_1_+", "P01", 0.25),
        ("cases/mended/leafcutter-ratios/cohort_perind.counts", (4, 24), "chr1:1100:1300:clu_1_+", "P02", np.nan),
        ("data/other-psi/vasttools_incLevels.tab", (9, 8), "MmuEX0010431", "SRR645824", 0.9306),
        ("data/other-psi/Leafcutter.perind.counts.gz", (9, 1), "chrX:76944420:76953071:clu_162_-", "X2", 9 / 231),
        ("data/other-psi/whippet", (15, 4), "ENSMUSG00000032883.15|CE|chr1:78663141-78663280:+", "B01", 0.315),
    ],
)
def test_published_tables(shared, file, shape, event, sample, value):
    read = table(read_psi(shared / file))
    assert read.shape == shape
    assert read.loc[event, sample] == pytest.approx(value, nan_ok=True)


def test_whippets_and_vast_tools_real_coordinates_fit_an_annotation(shared):
    annotated = load_annotation(shared / "data/annotation/refseq_mm10.gtf.gz").events["feature"].tolist()
    for file in ("whippet", "vasttools_incLevels.tab"):
        names = from_file(shared / "data/other-psi" / file, annotated, Naming()).tables["event_names"]
        assert names["feature"].isin(annotated).any()


def test_psichomics_names_say_which_junction_is_counted(shared):
    """Its real table has some pairs of junctions twice, once as a splice site and once as a first or last exon."""
    last, first = (
        "G;AL:11:61117000:61117115-61118463:61117800:61117894-61118463:-",
        ("G;AF:19:11039116-11039187:11039200:11039116-11039261:11039300:-"),
    )
    read = table(from_file(shared / "data/league/psi/TCGA-BRCA-psichomics/psi.tsv.gz", [last, first], Naming()))
    # The left exon is reached by the longer junction in the one, and by the shorter in the other.
    np.testing.assert_allclose(
        read.loc[last], 1 - read.loc["CYB561A3;A3:11:61117894-61118463:61117115-61118463:-"], atol=2e-3
    )
    np.testing.assert_allclose(
        read.loc[first], read.loc["YIPF2;A5:19:11039116-11039187:11039116-11039261:-"], atol=2e-3
    )


def test_spliceseq_counts_the_first_of_two_exclusive_exons(shared):
    """Mesothelioma has PKM2 and FGFR1-IIIc, each of which takes the second exon. FGFR1 is on the minus strand."""
    read = table(read_psi(shared / "data/tcga/PSI_download_MESO.zip"))
    assert read.loc[["PKM|203434|ME", "FGFR1|133022|ME"]].median(axis=1).max() < 0.1
