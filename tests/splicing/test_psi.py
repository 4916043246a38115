import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicesig.errors import InputError
from splicesig.io.expression.transcripts import read_transcripts
from splicesig.io.names import match_events, match_transcripts
from splicesig.io.psi.read import read_psi
from splicesig.splicing.psi import compute_psi, gene_expression, write_psi
from tests.splicing.files import CASSETTE, SKIPPED, abundance, annotate, frame, gtf, matrix, seeded, write

KNOWN = list(CASSETTE)
TPM = {"ENST01": 30, "ENST02": 10}


@pytest.fixture(scope="module")
def annotation(tmp_path_factory):
    other = {"ENST03": CASSETTE["ENST01"], "ENST04": CASSETTE["ENST02"]}
    return annotate(tmp_path_factory.mktemp("annotation"), gtf(CASSETTE) + gtf(other, gene="H"))


def test_missing_psi_is_counted_by_reason(annotation):
    tpm = matrix({"ENST01": [3, 0, 0.2, 0.3, 5], "ENST02": [1, 0, 0.6, 0.7, np.nan], "ENST03": [9] * 5})
    psi = compute_psi(annotation, tpm, min_tpm=1)
    np.testing.assert_allclose(psi.matrix.values, [[0.75, np.nan, np.nan, 0.3, np.nan], [np.nan] * 5], rtol=1e-6)
    assert psi.missing == {"a transcript was not quantified": 6, "not expressed": 1, "below min_tpm 1": 1}
    assert "Matched 3 of the annotation's 4 transcripts (75.0%)" in psi.notes[0]
    assert compute_psi(annotation, tpm).matrix.values[0, 2] == pytest.approx(0.25)


def test_a_gene_is_the_logged_sum_of_its_quantified_transcripts(annotation):
    genes = gene_expression(annotation, matrix({"ENST01.4": [2, 0], "ENST02.1": [5, 0], "ENST03.9": [15, 1]}))
    assert frame(genes).T.to_dict("list") == {"G": [3, 0], "H": [4, 1]}


def test_the_wrong_annotation_stops_with_ids_from_each_side(annotation):
    with pytest.raises(InputError, match=r"Only 0 of 2 .*\n.*ENST01.*\n.*NM_1"):
        compute_psi(annotation, matrix({"NM_1": [30], "NM_2": [10]}))


@pytest.mark.parametrize(
    ("wanted", "given", "expected"),
    [
        (["ENST01", "ENST02"], ["ENST02.7", "ENST01.1"], [1, 0]),
        (["ENST01.2", "NM_5.1"], ["NM_5", "ENST01.3"], [1, 0]),
        (["ENST01.2"], ["ENST01.2|ENSG09.1|-|-|ABC-201|ABC|1657|protein_coding|"], [0]),
        (["ENST01.2", "ENST01.2_PAR_Y"], ["ENST01_PAR_Y", "ENST01"], [1, 0]),
        (["ENST01.2"], ["ENST01.1", "ENST01.2"], [1]),
        (["ENST01"], ["ENST01.1", "ENST01.2"], [-1]),
        (["PB.1000.1", "PB.1000.2", "PB.7.1"], ["PB.1000.2", "PB.1000.3", "PB.7"], [-1, 0, -1]),
        (["AT1G01010.1"], ["AT1G01010.2"], [-1]),
    ],
)
def test_transcripts_match_exactly_or_without_ambiguity(wanted, given, expected):
    assert list(match_transcripts(wanted, given)) == expected


def test_events_match_across_spellings_but_not_across_strands():
    wanted = ["ENSG01.3;SE:chr1:1-2:3-4:+", "ABC;RI:chr2:1:2-3:4:-", "ENSG03;SE:3:1-2:3-4:+"]
    given = ["ENSG03;SE:3:1-2:3-4:-", "ENSG02;RI:2:1:2-3:4:-", "ENSG01;SE:1:1-2:3-4:+"]
    assert list(match_events(wanted, given)) == [2, 1, -1]


@pytest.mark.parametrize(
    ("names", "source"),
    [
        (["A/abundance.tsv", "B/abundance.tsv.gz"], ""),
        (["A/kallisto/abundance.tsv", "B/kallisto/abundance.tsv"], ""),
        (["A_abundance.tsv", "B.abundance.tsv"], ""),
        (["A.tsv", "B.tsv"], "*.tsv"),
        (["run 1/A/abundance.tsv", "run 2/B/abundance.tsv"], "run*"),
    ],
)
def test_samples_are_named_by_their_folders_or_files(tmp_path, names, source):
    for name, first in zip(names, (30, 50), strict=True):
        text = abundance(TPM | {"ENST01": first}).encode()
        write(tmp_path / "[x]" / name, gzip.compress(text) if name.endswith(".gz") else text)
    assert frame(read_transcripts(tmp_path / "[x]" / source, KNOWN)).to_dict("list") == {"A": [30, 10], "B": [50, 10]}


@pytest.mark.parametrize(
    "text",
    [
        "Name\tLength\tEffectiveLength\tTPM\tNumReads\nENST01\t9\t8\t30\t1\nENST02\t9\t8\t10\t99\n",
        "\ufeff" + abundance(TPM).replace("\n", "\r\n"),
        abundance(TPM).replace("\t", ";").replace(".", ","),
        "transcript_id\tgene_id\tlength\teffective_length\texpected_count\tTPM\tFPKM\tIsoPct\n"
        "ENST01\tG\t9\t8\t1\t30\t21\t75\nENST02\tG\t9\t8\t99\t10\t7\t25\n",
        "A\nENST01\t30\nENST02\t10\n",
        "tx\tgene_id\tA\nENST01\tG\t30\nENST02\tG\t10\n",
        "sample,ENST01,ENST02\nA,30,10\n",
    ],
    ids=["salmon", "windows", "semicolons", "rsem", "suppa", "nf-core", "samples in rows"],
)
def test_every_form_gives_the_tpm(tmp_path, text):
    assert frame(read_transcripts(write(tmp_path / "A.txt", text), KNOWN)).to_dict() == {"A": TPM}


def test_a_transcript_that_one_sample_lacks_is_missing_there(tmp_path):
    write(tmp_path / "A/abundance.tsv", abundance(TPM))
    write(tmp_path / "B/abundance.tsv", abundance({"ENST03.1": 70, "ENST02.5": 60}))
    found = frame(read_transcripts(tmp_path, KNOWN)).fillna(-1)
    assert found.T.to_dict("list") == {"ENST01": [30, -1], "ENST02": [10, 60], "ENST03.1": [-1, 70]}


REAL = np.random.default_rng(0).dirichlet(np.full(300, 0.3)) * 1e6


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"A/abundance.tsv": abundance(dict(enumerate(np.log2(REAL + 1))))}, "look like logged TPM"),
        ({"A/abundance.tsv": abundance(dict(enumerate((REAL * 20).round())))}, "look like read counts"),
        ({"A/abundance.tsv": abundance(TPM | {"ENST02": -1.5})}, "ENST02 is -1.5 in A"),
        ({"A/abundance.tsv": abundance(dict.fromkeys(TPM, "-nan"))}, "abundance.tsv"),
        ({"A/abundance.tsv": abundance(TPM) + "ENST01\t1\t1\t1\t1\n"}, "listed twice: ENST01"),
        ({"A/abundance.tsv": abundance(TPM)[:-8]}, "line 3"),
        ({"A/abundance.tsv": abundance(TPM), "A/quant.sf": abundance(TPM)}, "would both be named 'A'"),
        ({"A/abundance.h5": "x"}, "holds no abundance.tsv or quant.sf"),
    ],
)
def test_faulty_quantifications_are_refused(tmp_path, files, cause):
    for name, text in files.items():
        write(tmp_path / name, text)
    with pytest.raises(InputError, match=cause):
        read_transcripts(tmp_path, KNOWN)


@seeded
@given(st.lists(st.tuples(*[st.floats(0, 1e6, width=32)] * 2), min_size=1, max_size=5), st.sampled_from(["", ".gz"]))
def test_psi_is_the_included_share_and_survives_its_file(annotation, tmp_path, samples, packed):
    included, other = np.array(samples).T
    psi = compute_psi(annotation, matrix({"ENST02": other, "ENST01": included})).matrix
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(frame(psi).loc[SKIPPED], included / (included + other), atol=1e-7)
    if (included + other).any():
        write_psi(psi, path := tmp_path / f"psi.tsv{packed}")
        pd.testing.assert_frame_equal(frame(read_psi(path).matrix), frame(psi), check_exact=True)
