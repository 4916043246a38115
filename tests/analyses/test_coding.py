"""What an event does to the coding sequence."""

from collections import Counter, defaultdict
from functools import cache

import pytest

from splicesig.analyses.coding.effects import coding_effects
from splicesig.analyses.coding.event_forms import forms_of
from splicesig.io.annotation.cds import read_transcript_models
from splicesig.io.formats.text import open_text
from splicesig.splicing.annotation import load_annotation

FIRST, LAST = (101, 200), (901, 1000)


def gtf(transcripts, strand, codons=True):
    """Each transcript is its exons from 5' to 3', then the span of its CDS with the stop codon, then attributes."""
    lines = []
    for name, (exons, cds, *more) in transcripts.items():
        parts = [("exon", exon) for exon in exons]
        if cds:
            bases = [at for start, end in exons for at in range(start, end + 1) if cds[0] <= at <= cds[1]]
            kinds = {"CDS": bases}
            if codons and "cds_start_NF" not in str(more):
                kinds = {"CDS": bases[:-3], "start_codon": bases[:3], "stop_codon": bases[-3:]}
            for kind, own in kinds.items():
                inside = ([at for at in own if start <= at <= end] for start, end in exons)
                parts += [(kind, (each[0], each[-1])) for each in inside if each]
        for kind, span in parts:
            start, end = span if strand == "+" else (2000 - span[1], 2000 - span[0])
            attributes = f'gene_id "G"; transcript_id "{name}"; {"".join(more)}'
            lines.append(f"chr1\tt\t{kind}\t{start}\t{end}\t.\t{strand}\t.\t{attributes}\n")
    return "".join(lines)


def effects(folder, text):
    (path := folder / "genes.gtf").write_text(text)
    events = load_annotation(path).events
    return coding_effects(events["feature"], read_transcript_models(path)).assign(type=events["event_type"])


def coding(*middle, cds=(141, 960)):
    return [FIRST, *middle, LAST], cds


NMD, MAIN = 'transcript_biotype "nonsense_mediated_decay";', 'tag "Ensembl_canonical";'
CASES = {
    "SE in frame": (coding((401, 460)), coding(), "in frame", "20 aa"),
    "SE shifted": (coding((401, 461)), coding(cds=None), "frame shift", "61 nt"),
    "SE shifted when added": (coding((401, 461), cds=None), coding(), "frame shift", "61 nt"),
    "SE never read": (coding((401, 460), cds=None), coding(), "in frame, or a stop", "may hold a stop"),
    "SE poison": ((*coding((401, 460), cds=(141, 430)), NMD), coding(), "changes the stop", "in a"),
    "SE stops in another frame": ((*coding((401, 460), cds=(142, 431)), NMD), coding(), "in frame, or a stop", ""),
    "SE holds the start": (coding((401, 460), cds=(431, 960)), coding(cds=(931, 960)), "changes the start", ""),
    "SE brings a start": (
        coding((401, 460), cds=(431, 960)),
        (*coding(cds=(931, 960)), MAIN),
        "changes the start",
        "a",
    ),
    "SE restarts": (coding((401, 461), cds=(432, 960)), coding(), "changes the start", "in a"),
    "SE splits the start": (coding((401, 460), cds=None), coding(cds=(199, 961)), "changes the start", ""),
    "SE follows the start": (coding((401, 461), cds=None), coding(cds=(198, 960)), "frame shift", ""),
    "SE splits the stop": (coding((401, 460), cds=None), coding(cds=(140, 902)), "changes the stop", ""),
    "SE leader": (coding((401, 461), cds=(901, 960)), coding(cds=(901, 960)), "outside the coding sequence", "5'"),
    "SE trailer": (coding((401, 461), cds=(141, 200)), coding(cds=(141, 200)), "outside the coding sequence", "3'"),
    "MX equal": (coding((401, 460)), coding((601, 660)), "in frame", "equally long"),
    "MX shifted": (coding((401, 460)), coding((601, 662), cds=None), "frame shift", "2 nt"),
    "RI in frame": (([(101, 1000)], (141, 960)), ([(101, 301), (902, 1000)], (141, 960)), "in frame", "200 aa"),
    "RI shifted": (([(101, 1000)], None), coding(), "frame shift", "700 nt"),
    "RI stop": (([(101, 1000)], (141, 260), NMD), coding(), "changes the stop", ""),
    "A5 in frame": (([(101, 206), LAST], (141, 960)), coding(), "in frame", "2 aa"),
    "A5 shifted": (([(101, 204), LAST], None), coding(), "frame shift", "4 nt"),
    "A3 in frame": (([FIRST, (898, 1000)], (141, 960)), coding(), "in frame", "1 aa"),
    "A3 shifted": (([FIRST, (896, 1000)], None), coding(), "frame shift", "5 nt"),
    "AF start": (coding(), ([(401, 460), LAST], (931, 960)), "changes the start", ""),
    "AF leader": (coding(cds=(931, 960)), ([(401, 460), LAST], (931, 960)), "outside the coding sequence", "5'"),
    "AF incomplete": ((*coding(cds=(101, 960)), 'tag "cds_start_NF";'), ([(401, 460), LAST], None), "unknown", "start"),
    "AL stop": (coding(), ([FIRST, (401, 460)], (141, 430)), "changes the stop", ""),
    "AL trailer": (coding(cds=(141, 170)), ([FIRST, (401, 460)], (141, 170)), "outside the coding sequence", "3'"),
}


@pytest.mark.parametrize(("strand", "codons"), [("+", True), ("-", True), ("-", False)])
def test_every_type_on_both_strands(tmp_path, strand, codons):
    genes = (gtf({"a": a, "b": b}, strand, codons) for a, b, *_ in CASES.values())
    text = "".join(gene.replace("chr1", f"chr{at:02}").replace('"G"', f'"G{at:02}"') for at, gene in enumerate(genes))
    for (case, (*_, effect, detail)), row in zip(CASES.items(), effects(tmp_path, text).itertuples(), strict=True):
        assert (row.type, row.effect) == (case[:2], effect) and detail in row.detail, case


def test_the_main_transcript_decides_and_the_others_are_told(tmp_path):
    both = {"long": coding((401, 461)), "main": (*coding(cds=(141, 200)), MAIN)}
    row = effects(tmp_path, gtf(both, "+")).iloc[0]
    assert (row.transcript, row.effect, row.elsewhere) == ("main", "outside the coding sequence", "frame shift")
    assert row.nucleotides == 61


def test_an_exon_may_be_written_once_for_all_its_transcripts(tmp_path):
    text = gtf({"a,b": coding()}, "+") + gtf({"a": ([(401, 460)], None)}, "+")
    (path := tmp_path / "genes.gtf").write_text(text)
    assert coding_effects(["G;SE:chr1:200-401:460-901:+"], read_transcript_models(path))["effect"].item() == "in frame"


def test_events_need_not_be_the_annotations_own_and_what_cannot_be_told_says_why(tmp_path):
    noncoding = gtf({"n": coding((401, 460), cds=None)}, "-").replace('"G"', '"H"')
    (path := tmp_path / "genes.gtf").write_text(
        gtf({"a": coding(), "b": ([(1101, 1200), (1301, 1400)], None)}, "+") + noncoding
    )
    expected = {
        "SYMBOL;SE:1:200-301:310-901:+": "10 nt",
        "G;AF:chr1:90:200-901:501:600-901:+": "start codon",
        "H;SE:chr1:1099-1540:1599-1800:-": "gene has no coding sequence",
        "G;RI:chr1:1101:1200-1301:1400:+": "only transcripts without",
        "G;SE:chr1:201-301:310-902:+": "no transcript",
        "G;SE:chr2:200-301:310-901:+": "no transcript",
        "G;SE:chr1:200-310:301-901:+": "no coordinates",
        "G|12|ES": "no coordinates",
    }
    found = coding_effects(expected, read_transcript_models(path)).set_index("feature")["detail"]
    assert {name: text for name, text in expected.items() if text not in found[name]} == {}
    bare = effects(tmp_path, gtf({"a": coding((401, 460), cds=None), "b": coding(cds=None)}, "+"))
    assert bare[["effect", "detail"]].to_numpy().tolist() == [["unknown", "the GTF has no CDS lines"]]
    assert coding_effects([], None).empty


def bases_by_kind(path):
    """Each transcript's bases, as sets: a reading of the GTF that shares nothing with the product's."""
    found = defaultdict(lambda: defaultdict(set))
    with open_text(path) as text:
        for fields in (line.split("\t") for line in text if "transcript_id" in line):
            if fields[2] != "transcript":
                name = fields[8].split('transcript_id "')[1].split('"')[0]
                found[name][fields[2]].add((int(fields[3]), int(fields[4])))
    return cache(lambda name, *kinds: {at for kind in kinds for a, b in found[name][kind] for at in range(a, b + 1)})


@pytest.mark.slow
@pytest.mark.parametrize("file", ["ensembl111_chr22.gtf.gz", "gencode49_chr9_first_megabase.gtf.gz"])
def test_real_effects_agree_with_the_proteins_of_transcripts_that_differ_by_the_event_alone(shared, file):
    path = shared / "data" / "annotation" / file
    events, bases = load_annotation(path).events, bases_by_kind(path)
    found = coding_effects(events["feature"], read_transcript_models(path))
    assert not found["detail"].str.contains("no coordinates|no transcript").any()
    checked, wrong = Counter(), []
    for event, row in zip(events.itertuples(), found.itertuples(), strict=True):
        included = set(event.inclusion_transcripts.split(","))
        others = set(event.total_transcripts.split(",")) - included
        if row.transcript not in included | others:
            continue
        forms = forms_of(event.feature)
        pieces = {abs(at) for piece in (forms.counted, forms.other) if piece for at in range(piece[0], piece[1] + 1)}
        ours = bases(row.transcript, "CDS", "stop_codon")
        for twin in others if row.transcript in included else included:
            pair, theirs = (row.transcript, twin), bases(twin, "CDS", "stop_codon")
            starts, stops = ([bases(name, codon) for name in pair] for codon in ("start_codon", "stop_codon"))
            if not all([*starts, *stops]):
                continue
            first, last = min(ours | theirs), max(ours | theirs)
            if any(first <= at <= last for at in (bases(row.transcript, "exon") ^ bases(twin, "exon")) - pieces):
                continue
            if starts[0] != starts[1]:
                # Where neither start is in a piece, annotators took a later one to get round a shift or a stop.
                expected = {"changes the start"} if pieces & (starts[0] | starts[1]) else None
            elif stops[0] != stops[1]:
                expected = {"changes the stop"} if pieces & (stops[0] | stops[1]) else {"frame shift"}
            else:
                expected = {"outside the coding sequence"} if ours == theirs else {"in frame"}
            if expected:
                checked[event.event_type, event.strand] += 1
                wrong += [expected] * (row.effect not in expected)
    assert len(checked) == 14 or "gencode" in file
    # A minor transcript may start inside a piece in which the main one has a stop, or its leader.
    assert checked.total() > 100 and len(wrong) <= 0.01 * checked.total()
    assert all(expected == {"changes the start"} for expected in wrong)
