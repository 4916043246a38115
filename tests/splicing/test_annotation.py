import gzip
from itertools import pairwise, permutations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicesig.errors import InputError
from splicesig.io.annotation import gtf as gtf_reader
from splicesig.splicing import events as event_rules
from splicesig.splicing.annotation import load_annotation, write_ioe
from tests.splicing.files import CASSETTE, SKIPPED, annotate, gtf, seeded, write

CLEAN = gtf(CASSETTE, more=' gene_name "ABC"; gene_biotype "protein_coding";')
HEADER = "seqname\tgene_id\tevent_id\talternative_transcripts\ttotal_transcripts\n"


def by_definition(transcripts, strand):
    """Each event's included and other transcripts, from every two transcripts in turn."""
    left, right = ("5F", "3L") if strand == "+" else ("3L", "5F")
    found = {}
    for (first, a), (second, b) in permutations(transcripts.items(), 2):
        names = []
        for (_, e1), (s2, e2), (s3, _) in zip(a, a[1:], a[2:], strict=False):
            names += [f"SE:chr1:{e1}-{s2}:{e2}-{s3}" for x, y in pairwise(b) if (x[1], y[0]) == (e1, s3)]
            names += [
                f"MX:chr1:{e1}-{s2}:{e2}-{s3}:{e1}-{y[0]}:{y[1]}-{s3}"
                for x, y, z in zip(b, b[1:], b[2:], strict=False)
                if (x[1], z[0]) == (e1, s3) and e2 < y[0]
            ]
        for x, y in pairwise(b):
            if (x[0], y[1]) in a:
                names.append(f"RI:chr1:{x[0]}:{x[1]}-{y[0]}:{y[1]}")
            for p, q in pairwise(a):
                if q[0] == y[0] and p[0] < x[1] < p[1]:
                    names.append(f"A{left[0]}:chr1:{p[1]}-{q[0]}:{x[1]}-{q[0]}")
                if p[1] == x[1] and q[0] < y[0] < q[1]:
                    names.append(f"A{right[0]}:chr1:{p[1]}-{q[0]}:{p[1]}-{y[0]}")
        if a[1][0] == b[1][0] and a[0][1] < b[0][0]:
            names.append(f"A{left[1]}:chr1:{a[0][0]}:{a[0][1]}-{a[1][0]}:{b[0][0]}:{b[0][1]}-{a[1][0]}")
        if a[-2][1] == b[-2][1] and a[-1][1] < b[-1][0]:
            names.append(f"A{right[1]}:chr1:{a[-2][1]}-{a[-1][0]}:{a[-1][1]}:{a[-2][1]}-{b[-1][0]}:{b[-1][1]}")
        for name in names:
            included, total = found.setdefault(f"H;{name}:{strand}", (set(), set()))
            included.add(first)
            total.update((first, second))
    return found


exon_chains = st.sampled_from([4, 6, 8]).flatmap(
    lambda ends: st.permutations(range(10, 110, 10)).map(lambda sites: sorted(sites[:ends]))
)


@seeded
@given(st.lists(exon_chains, min_size=4, max_size=14), st.sampled_from("+-"), st.randoms(use_true_random=False))
def test_events_follow_their_definitions_in_any_line_order(tmp_path, chains, strand, random):
    transcripts = {f"T{at}": list(zip(ends[::2], ends[1::2], strict=True)) for at, ends in enumerate(chains)}
    lines = (CLEAN + gtf(transcripts, strand, "H")).splitlines(keepends=True)
    random.shuffle(lines)
    events = annotate(tmp_path, "".join(lines)).events.query("gene_id == 'H'")
    found = {
        row.feature: (set(row.inclusion_transcripts.split(",")), set(row.total_transcripts.split(",")))
        for row in events.itertuples()
    }
    assert found == by_definition(transcripts, strand)


def as_spreadsheets_save(text):
    cells = (line.rsplit("\t", 1) for line in text.splitlines())
    return "".join('{}\t"{}"\r\n'.format(start, last.replace('"', '""')) for start, last in cells)


NCBI_GENE = (
    'chr1\tn\tgene\t100\t600\t.\t+\t.\tgene_id "G"; transcript_id ""; gene "ABC"; gene_biotype "protein_coding";\n'
)
SAVED = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "comments": "##description: x\ntrack name=genes\n\n" + CLEAN + "###\n\n",
    "unquoted": CLEAN.replace('"', ""),
    "spreadsheet": as_spreadsheets_save(CLEAN),
    "no last semicolon": CLEAN.replace(";\n", "\n").rstrip(),
    "gencode": CLEAN.replace("gene_biotype", "gene_type"),
    "ncbi": NCBI_GENE + gtf(CASSETTE),
    "other keys": CLEAN.replace("gene_id", 'ref_gene_id "X"; gene_id'),
    "repeated lines": CLEAN * 2,
    "unstranded extras": CLEAN + gtf({"U1": [(1, 5), (7, 9)], "U2": [(1, 9)]}, ".", "U"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_gtf_reads_alike_however_it_was_saved(tmp_path, form):
    events = load_annotation(write(tmp_path / "genes.gtf", SAVED[form])).events
    assert events.to_numpy().tolist() == [
        [SKIPPED, "G", "ABC", "protein_coding", "SE", "chr1", "+", "ENST01", "ENST01,ENST02"]
    ]


def test_a_gene_name_may_hold_a_semicolon(tmp_path):
    assert list(annotate(tmp_path, CLEAN.replace("ABC", "PIP1;2")).events["gene"]) == ["PIP1;2"]


def test_blocks_change_neither_events_nor_line_numbers(tmp_path, monkeypatch):
    expected = annotate(tmp_path, CLEAN).events
    monkeypatch.setattr(gtf_reader, "BLOCK_BYTES", 150)
    pd.testing.assert_frame_equal(annotate(tmp_path, CLEAN).events, expected)
    with pytest.raises(InputError, match="line 7: start and end"):
        annotate(tmp_path, CLEAN + "\n" + gtf({"T": [(9, 1)]}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (gtf({"T1": [(1, 5), (7, 9)]}) + gtf({"T2": [(1, 9)]}, gene="H"), "every gene has one transcript"),
        (gtf({"T1": [(1, 5)], "T2": [(1, 9)]}), "has no splicing events"),
        ("chr1\tx\texon\t1\t5\t.\t+\t.\tID=e1;Parent=t1\n", "GFF3"),
        (CLEAN.replace("\t", " "), "line 1: is not a GTF line"),
        (CLEAN.replace("exon", "CDS"), "no exon lines"),
        (CLEAN.replace("\t300\t", "\t3e2\t"), "line 2: start and end"),
        (CLEAN.replace("+", "1"), "the strand must be"),
        (CLEAN.replace("transcript_id", "tx"), "needs a gene_id and a transcript_id"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (HEADER, "lists no events"),
        (HEADER + f"chr1\tG\t{SKIPPED}\tT3\tT1,T2\n", "line 2: .* all among its total_transcripts"),
        (HEADER + f"chr1\tG\t{SKIPPED}\tT1\tT1,T2\nchr1\tG\t{SKIPPED}\tT2\tT1,T2\n", "line 3: .* listed again"),
    ],
)
def test_a_faulty_annotation_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"genes.gtf.*{cause}"):
        annotate(tmp_path, text)


@pytest.mark.parametrize(("module", "limit"), [(gtf_reader, "MAX_EXONS"), (event_rules, "MAX_PAIRS")])
def test_limits_are_enforced(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match=r"genes\.gtf.*the limit of 2 "):
        annotate(tmp_path, CLEAN)


def test_ioe_files_read_back_even_when_concatenated(tmp_path):
    annotation = annotate(tmp_path, CLEAN)
    write_ioe(annotation, tmp_path / "one.ioe")
    both = write(tmp_path / "both.ioe", (tmp_path / "one.ioe").read_text() * 2)
    unnamed = ["gene", "biotype"]
    assert load_annotation(both).events.drop(columns=unnamed).equals(annotation.events.drop(columns=unnamed))


def test_an_exon_may_list_all_its_transcripts(tmp_path):
    merged = gtf({"ENST01,ENST02": [(100, 200), (500, 600)], "ENST01": [(300, 400)]})
    assert annotate(tmp_path, merged).events.equals(annotate(tmp_path, gtf(CASSETTE)).events)
