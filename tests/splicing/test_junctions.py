"""PSI from junction reads, in each tool's form."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.junction_agreement import disagreement
from splicesig.errors import InputError
from splicesig.io.psi.junctions import junction_files, read_junctions
from splicesig.splicing.annotation import load_annotation
from splicesig.splicing.junctions import junction_psi
from tests.splicing.files import SKIPPED, frame, seeded, write

READS = {(200, 300): 30, (400, 500): 10, (200, 500): 5}
"""By the ends of the exons. PSI is 20 / (20 + 5)."""
GDC = "#chromosome\tintron_start\tintron_end\tstrand\tintron_motif\tannotation\tn_unique_map\tn_multi_map\toverhang\n"
FORMS = {
    "star": ("", lambda a, b, n: f"chr1 {a + 1} {b - 1} 0 0 1 {n} 5 40"),
    "gdc": (GDC, lambda a, b, n: f"chr1 {a + 1} {b - 1} 1 1 1 {n} 5 40"),
    "regtools extract": ("", lambda a, b, n: f"1 {a - 20} {b + 29} J {n} ? {a - 20} {b + 29} 255,0,0 2 20,30 0,99"),
    "tophat": ("track name=junctions\n", lambda a, b, n: f"1 {a - 9} {b + 8} J {n} + 1 9 255,0,0 2 9,9, 0,99,"),
    "regtools annotate": (
        "chrom start end name score strand splice_site anchor\n",
        lambda a, b, n: f"chr1 {a} {b} J {n} + GT-AG DA",
    ),
    "bed": ("", lambda a, b, n: f"chr1 {a} {b - 1} . {n} +"),
    "matrix of introns": ("junction S\n", lambda a, b, n: f"chr1:{a + 1}-{b - 1}:+ {n}"),
    "matrix from zero": ("S\n", lambda a, b, n: f"1_{a}_{b - 1} {n}"),
    "matrix with columns": ("chr start end strand S\n", lambda a, b, n: f"chr1 {a + 1} {b - 1} + {n}"),
    "firehose": ("id S\n", lambda a, b, n: f"chr1:{a}:+,chr1:{b}:+ {n}\nchr1:{a}:+,chr1:{b}:+ {n}"),
    "leafcutter": ("chrom S\n", lambda a, b, n: f"chr1:{a}:{b}:clu_1_NA {n}/45"),
}


def text(form="star", reads=READS):
    header, row = FORMS[form]
    return (header + "".join(row(*ends, count) + "\n" for ends, count in reads.items())).replace(" ", "\t")


def psi(folder, content, events=(SKIPPED,), **settings):
    return junction_psi(events, {"S": write(folder / "file", content)}, **settings)


@pytest.mark.parametrize("saved", [str, lambda t: t.replace("\n", "\r\n"), lambda t: gzip.compress(t.encode())])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_psi(tmp_path, form, saved):
    computed = psi(tmp_path, saved(text(form)))
    assert frame(computed.matrix).to_dict() == {"S": {SKIPPED: pytest.approx(0.8)}}
    assert not any("convention" in note for note in computed.notes)


@pytest.mark.parametrize("save", ["to_csv", "to_excel"])
def test_a_file_may_have_been_saved_again(tmp_path, save):
    getattr(pd.read_table(write(tmp_path / "given", text()), header=None), save)(path := tmp_path / "saved.xlsx")
    assert junction_psi([SKIPPED], {"S": path}).matrix.values == pytest.approx(0.8)


def test_numbers_may_be_as_r_writes_them(tmp_path):
    assert psi(tmp_path, text("bed").replace("\t200\t", "\t2e+02\t")).matrix.values == pytest.approx(0.8)


def test_multi_mapping_reads_count_only_when_asked_for(tmp_path):
    computed = psi(tmp_path, text(), multi_mapping=True)
    assert (computed.matrix.values, computed.reads) == (pytest.approx(25 / 35), "all")
    assert psi(tmp_path, text("bed"), multi_mapping=True).reads == "given"


@seeded
@given(st.lists(st.integers(0, 12), min_size=3, max_size=3))
def test_psi_is_the_mean_of_inclusion_against_skipping_from_ten_reads(tmp_path, reads):
    computed = psi(tmp_path, text(reads=dict(zip(READS, reads, strict=True))))
    included = (reads[0] + reads[1]) / 2
    expected = included / (included + reads[2]) if sum(reads) >= 10 else np.nan
    np.testing.assert_allclose(computed.matrix.values, expected, rtol=1e-6)
    assert computed.missing == ({} if sum(reads) >= 10 else {"below min_reads 10" if sum(reads) else "no reads": 1})


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("junction gene strand motif A B", "chr1:{a}-{b} G + GT/AG {n} {n}"),
        ("gene id A B", "G chr1:{a}-{b}:+ {n} {n}"),
        ("junction A B gene strand", "chr1:{a}-{b} {n} {n} NA +"),
        ("junction A B strand motif", "1_{a}_{b} {n} {n} 1 2"),
        ("chr start end strand motif annotated max_overhang A B", "chr1 {a} {b} 1 1 1 38 {n} {n}"),
        ("seqnames start end width strand A B", "chr1 {a} {b} 99 + {n} {n}"),
        ("chrom intron_start intron_end gene_id gene_name A B", "1 {a} {b} 7157 TP53 {n} {n}"),
        ("chr start end gene score strand motif A B", "chr1 {a} {b} G 0 + GT-AG {n} {n}"),
    ],
)
def test_columns_that_describe_junctions_are_no_samples(tmp_path, header, row):
    lines = [header, *(row.format(a=a + 1, b=b - 1, n=n) for (a, b), n in READS.items())]
    computed = psi(tmp_path, "\n".join(lines).replace(" ", "\t") + "\n")
    assert frame(computed.matrix).loc[SKIPPED].to_dict() == pytest.approx({"A": 0.8, "B": 0.8})


def test_exclusive_exons_do_not_count_a_form_with_both(tmp_path):
    """30 reads of the left exon alone, 10 of the right alone, and 200 of a transcript with both."""
    event, both = "G;MX:chr1:200-300:400-700:200-500:600-700:+", {(200, 300): 230, (400, 500): 200, (600, 700): 210}
    reads = both | {(400, 700): 30, (200, 500): 10}
    assert psi(tmp_path, text(reads=reads), [event]).matrix.values == pytest.approx(0.75)
    assert psi(tmp_path, text(reads=both | {(400, 700): 4}), [event]).missing == {"below min_reads 10": 1}


def test_a_real_annotation_agrees_with_transcripts_unless_others_share_the_junctions(shared):
    found = disagreement(shared)
    assert found.loc[~found["shared"], "difference"].max() < 1e-3
    assert (found.loc[found["event_type"] == "MX", "difference"] > 0.2).mean() < 0.01


def test_a_matrix_may_have_samples_in_rows_and_gaps_for_no_reads(tmp_path):
    content = "id,1:201-299,1:401-499,1:201-499\nB,30,10,5\nA,20,20,NA\n"
    assert frame(psi(tmp_path, content).matrix).loc[SKIPPED].to_dict() == pytest.approx({"A": 1, "B": 0.8})


def test_a_matrix_of_six_samples_is_not_taken_for_stars_columns(tmp_path):
    rows = "".join(f"1\t{a + 1}\t{b - 1}\t1\t1\t1\t{n}\t{n}\t{n}\n" for (a, b), n in READS.items())
    assert list(psi(tmp_path, "chr\tstart\tend\ta\tb\tc\td\te\tf\n" + rows).matrix.samples) == list("abcdef")


def test_another_convention_is_noticed_and_followed(tmp_path):
    computed = psi(tmp_path, text(reads={(a - 1, b): n for (a, b), n in READS.items()}))
    assert computed.matrix.values == pytest.approx(0.8)
    assert "starts shifted by +1 and ends by +0" in computed.notes[1]


def test_one_sample_on_another_build_is_named(tmp_path):
    events = [f"G;SE:chr1:{at}200-{at}300:{at}400-{at}500:+" for at in range(1, 401)]
    for name, shift in {"A": 0, "B": 17, "C": 0}.items():
        reads = {(1000 * at + a + shift, 1000 * at + b + shift): 9 for at in range(1, 401) for a, b in READS}
        write(tmp_path / f"{name}.SJ.out.tab", text(reads=reads))
    with pytest.raises(InputError, match=r"B\.SJ\.out\.tab: only 0 of its 1,200 .* another genome build"):
        junction_psi(events, junction_files(tmp_path))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(reads={(250, 350): 9}), "another genome build"),
        (text().replace("chr1", "NC_000001.11"), "Its chromosomes are NC_000001.11, and the annotation's 1"),
        (text()[:-9], "line 3: 6 fields where 9 are expected"),
        (text().replace("\t10\t", "\tten\t"), "line 2, column '7': 'ten' is not a number"),
        (text().replace("\t30\t", "\t?\t"), "line 1, column 7: '?' is no position or count"),
        (text().replace("\t10\t", "\t-10\t"), "negative"),
        (text().replace("\t499\t", f"\t{10**11}\t"), "beyond the limit"),
        (text("matrix of introns").replace("\t10\n", "\t1.25\n"), "1.25 in S, which is no count"),
        ("gene\tS\nTP53\t4\n", "names junctions like chr1:100-200, but this one has TP53"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        psi(tmp_path, content)


def test_samples_are_named_by_file_folder_or_gdcs_sheet(tmp_path):
    gdc = [f"{name}.rna_seq.star_splice_junctions.tsv.gz" for name in ("0a1b", "2c3d")]
    names = ["A/SJ.out.tab", "A/_STARpass1/SJ.out.tab", "B_SJ.out.tab.gz", "C.junc", "D/SJ.out.tab", "Log.out"]
    for name in [*names, *(f"{name[:4]}/{name}" for name in gdc)]:
        write(tmp_path / "run" / name, "x")
    write(
        tmp_path / "gdc_sample_sheet.tsv", "File Name\tSample ID\n" + "".join(f"{n}\tTCGA-A6-2671-01A\n" for n in gdc)
    )
    assert list(junction_files(tmp_path / "run")) == ["A", "B", "C", "D", "TCGA-A6-2671-01A", "TCGA-A6-2671-01A.1"]


def test_real_files_agree_on_where_exons_end(shared):
    folder = shared / "data/junctions"
    first = {}
    for name in ("star_SJ.out.tab", "regtools.junc", "gdc_star_junctions.tsv.gz"):
        read = read_junctions(folder / name, "S", multi_mapping=True)
        first[name] = read.format, read.left[0], read.right[0], read.reads([0]).item()
    # The first two join exons of DDX11L1 and of WASH7P.
    assert list(first.values()) == [("star", 12227, 12613, 13), ("annotated", 14829, 14970, 12), ("star", 99, 201, 1)]


def test_skipped_exons_equal_outriggers(shared):
    folder = shared / "data/junctions/mouse-neurons"
    events = load_annotation(folder / "gencode.vM10.subset.gtf.gz").events["feature"]
    ours = frame(junction_psi(events, junction_files(folder / "sj"), multi_mapping=True).matrix)
    ours.index = ours.index.str.partition(";").get_level_values(2)
    theirs = pd.read_csv(shared / "reference/outrigger_mouse_neurons.csv.gz").query("splice_type == 'se'")
    pattern = r"isoform1=junction:(\w+):(\d+)-(\d+):([-+])\|.*@exon:\w+:(\d+)-(\d+)"
    pairs = [
        (ours.loc[name, row.sample_id], row.psi)
        for row in theirs.itertuples()
        if (found := re.match(pattern, row.event_id))
        for chromosome, start, end, strand, first, last in [found.groups()]
        if (name := f"SE:{chromosome}:{int(start) - 1}-{first}:{last}-{int(end) + 1}:{strand}") in ours.index
    ]
    both = pd.DataFrame(pairs).dropna()
    assert (len(both), both[1].between(0, 1, "neither").sum()) == (73, 20)
    np.testing.assert_allclose(both[0], both[1], atol=1e-6)
