"""One cohort gives the same events and nearly the same scores, whichever tool measured it and on whichever build."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from splicesig.errors import InputError
from splicesig.io.annotation.chain import Chain
from splicesig.io.expression.transcripts import read_transcripts
from splicesig.io.names import match_events, respell
from splicesig.io.psi.coordinates import Event, Place
from splicesig.io.psi.junctions import junction_files
from splicesig.io.psi.read import describe_features, read_psi
from splicesig.splicing.annotation import load_annotation
from splicesig.splicing.psi import compute_psi
from splicesig.splicing.rmats import read_rmats
from splicesig.splicing.sources import Naming, for_signature, from_computed, from_file, from_junctions
from splicesig.starter.study_file import starter_study
from splicesig.study.cohort import Cohort as Entry
from splicesig.study.sequencing import Rmats
from tests.report.claims import PATIENTS, evidence_for, sentences
from tests.report.shapes import Built
from tests.splicing.cohort import CHAIN, Cohort, write_annotation
from tests.splicing.files import frame, seeded, write
from tests.studies import build, query, splicesig

MEASURES = {
    "transcripts": "SE MX A5 A3 RI AF AL",
    "junctions": "SE MX A5 A3 AF AL",
    "rmats": "SE MX A5 A3 RI",
    "spliceseq": "SE MX A5 A3 RI AF AL",
    "vast-tools": "SE A5 A3 RI",
    "leafcutter": "SE MX A5 A3 AF AL",
    "whippet": "SE A5 A3 RI AF AL",
    "psichomics": "SE MX A5 A3 AF AL",
}


@pytest.fixture
def cohort(tmp_path):
    return Cohort(tmp_path / "P", patients=12)


@pytest.fixture
def chain(tmp_path):
    return write(tmp_path / "old-to-new.chain", CHAIN)


def from_transcripts(cohort, new):
    annotation = load_annotation(write_annotation(cohort.folder, new))
    return compute_psi(annotation, read_transcripts(cohort.transcripts(), annotation.transcripts["transcript"]))


def measure(cohort, source, annotated, chain):
    """By a tool that worked on the old build."""
    if source == "transcripts":
        return from_computed(from_transcripts(cohort, new=False), Naming(chain=chain))
    if source == "junctions":
        return from_junctions(junction_files(cohort.star()), annotated, Naming(chain=chain))
    if source == "rmats":
        return from_computed(read_rmats(Rmats(**cohort.rmats())), Naming(chain=chain), annotated)
    path, structure = (
        cohort.spliceseq() if source == "spliceseq" else (getattr(cohort, source.replace("-", "_"))(), None)
    )
    return from_file(path, annotated, Naming(gene_structure=structure, chain=chain))


@pytest.mark.parametrize("builds", ["one build", "two builds"])
@pytest.mark.parametrize("source", MEASURES)
def test_every_source_gives_the_events_and_psi_of_the_transcripts(cohort, chain, source, builds):
    truth = from_transcripts(cohort, new=builds != "one build").matrix
    read = measure(cohort, source, list(truth.features), None if builds == "one build" else chain)
    kinds = describe_features(truth.features)["event_type"]
    expected = frame(truth)[kinds.isin(MEASURES[source].split()).to_numpy()]
    found = frame(respell(read.matrix, truth.features)).drop(["G0|900|ES", "GONE|901|ES"], errors="ignore")
    assert read.source == source
    assert len(expected) == 4 * len(MEASURES[source].split())
    pd.testing.assert_frame_equal(found.sort_index(), expected, atol=0.05, rtol=0)
    weights = np.random.default_rng(0).standard_normal(len(expected))
    assert np.corrcoef(weights @ found.sort_index(), weights @ expected)[0, 1] > 0.99


@pytest.mark.parametrize("source", [source for source in MEASURES if source != "transcripts"])
def test_a_chain_is_refused_for_a_cohort_that_fits_the_annotation_without_it(cohort, chain, source):
    annotated = list(from_transcripts(cohort, new=False).matrix.features)
    with pytest.raises(InputError, match=r"new\.chain: the cohort is on the annotation's genome build already"):
        measure(cohort, source, annotated, chain)


@pytest.mark.parametrize("strand", "+-")
def test_without_an_annotation_a_chains_own_gaps_show_the_build(tmp_path, strand):
    """Of 90,000 bases, the old build's first 60,000 are the new one's last, and the rest are aligned with nothing."""
    target = "30000 90000" if strand == "+" else "0 60000"
    chain = write(tmp_path / "chain", f"chain 9 1 90000 + 0 60000 1 90000 {strand} {target} 1\n60000\n")

    def moved(thousands):
        rows = "".join(f"G{at};SE:1:{at}100-{at}200:{at}300-{at}400:+\t0.5\n" for at in thousands)
        return from_file(write(tmp_path / "psi.tsv", "S1\n" + rows), [], Naming(chain=chain))

    with pytest.raises(InputError, match=r"new genome build already\. 30 of their genes"):
        moved(range(30, 90))
    assert "Nothing confirms" not in " ".join(moved(range(1, 60)).notes)
    assert "Nothing confirms that the events were on the old genome build" in moved(range(30, 60)).notes[-1]


def test_a_signatures_own_events_show_that_a_chain_is_needless(cohort, chain):
    wanted = list(from_transcripts(cohort, new=False).matrix.features)[:3]
    with pytest.raises(InputError, match="Remove `chain`"):
        for_signature(cohort.psichomics(), wanted, Naming(chain=chain))


def counted_by_reason(read):
    return read.tables["unmatched_events"].groupby("reason")["events"].sum().to_dict()


def test_two_rows_with_the_same_splice_sites_are_both_accounted_for(tmp_path):
    annotated = ["ID;SE:chr1:200-300:400-700:+"]
    read = located(tmp_path, ["ES 2 1 4 0.25", "ES 2 1 4 0.5"], annotated)
    assert frame(read.matrix)["S1"].to_dict() == {"A|1|ES": 0.5, annotated[0]: 0.25}
    assert counted_by_reason(read) == {"another row has the same splice sites, and took the name": 1}


@pytest.mark.parametrize("moved", [False, True])
def test_a_repeated_row_of_rmats_is_counted(cohort, chain, moved):
    spec = Rmats(**cohort.rmats())
    rows = (path := cohort.folder / "rmats/SE.MATS.JC.txt").read_text().splitlines(True)
    write(path, "".join([*rows, rows[-1]]))
    read = from_computed(read_rmats(spec), Naming(chain=chain if moved else None))
    assert (len(read.matrix.features), sum(counted_by_reason(read).values())) == (20, 1)
    assert not moved or read.tables["event_names"]["given"].nunique() == 21


def test_junctions_account_for_every_annotated_event(tmp_path):
    twins = [f"G;AF:1:{start}:200-700:300:400-700:+" for start in (100, 120, 150)]
    files = {"S": write(tmp_path / "counts", "id\tS\n1:200-700\t15\n1:400-700\t5\n")}
    read = from_junctions(files, [*twins, "G;RI:1:100:200-700:800:+"], Naming())
    assert len(read.matrix.features) == 1
    assert read.tables["unmatched_events"].to_numpy().tolist() == [
        ["AF", "another event has the same junctions, and stands for it", 2],
        ["RI", "junctions do not measure a retained intron", 1],
    ]


@pytest.mark.parametrize("source", ["rmats", "spliceseq", "vast-tools", "leafcutter", "whippet", "psichomics"])
def test_each_row_of_a_tool_is_used_or_counted(cohort, chain, source):
    """With half of the annotation, and a chain that lacks a chromosome."""
    annotated = list(from_transcripts(cohort, new=True).matrix.features)[::2]
    write(chain, CHAIN.split("\n\n")[0] + "\n")
    read = measure(cohort, source, annotated, chain)
    unmatched = sum(counted_by_reason(read).values())
    assert unmatched
    if source == "leafcutter":
        events = (Event.parse(name)[1] for name in frame(read.matrix).dropna().index)
        used = {junction for event in events for form in event.junctions for junction in form}
        assert len(used) + unmatched == len(cohort.junction_reads())
        return
    names = read.tables["event_names"]
    used = names[names["reason"].isna()]
    given = {"rmats": 20, "spliceseq": 38, "vast-tools": 24, "whippet": 32, "psichomics": 24}[source]
    assert used["given"].nunique() + unmatched == given
    assert set(names["feature"].dropna()) == set(read.matrix.features)


def test_without_an_annotation_spliceseq_still_meets_rmats(cohort):
    ours, theirs = (measure(cohort, source, [], None) for source in ("spliceseq", "rmats"))
    rows = match_events(theirs.matrix.features, ours.matrix.features)
    assert (rows >= 0).all()
    np.testing.assert_allclose(ours.matrix.values[rows], theirs.matrix.values, atol=0.06)
    assert ours.tables["unmatched_events"].to_numpy().tolist() == [
        ["AP", "only an annotation can complete its name", 8],
        ["AT", "only an annotation can complete its name", 8],
        ["ES", "an exon is not in the gene structure", 1],
        ["ES", "its gene is not in the gene structure", 1],
    ]


@pytest.mark.parametrize("source", ["spliceseq", "psichomics", "whippet"])
def test_a_feature_map_from_event_names_gives_other_cohorts_the_tools_names(cohort, chain, source):
    annotated = list(from_transcripts(cohort, new=True).matrix.features)
    names = measure(cohort, source, annotated, chain).tables["event_names"].dropna(subset="inverted")
    table = write(cohort.folder / "map.csv", names.rename(columns={"feature": "from", "given": "to"}).to_csv())
    own = frame(read_psi(cohort.spliceseq()[0] if source == "spliceseq" else getattr(cohort, source)()).matrix)
    renamed = frame(from_computed(from_transcripts(cohort, new=True), Naming(feature_map=table)).matrix)
    assert names["inverted"].any()
    assert len(names) == len(own) - 2 * (source == "spliceseq")
    np.testing.assert_allclose(renamed.loc[names["given"]], own.loc[names["given"]], atol=0.05)


def test_a_file_is_read_under_the_kind_of_names_that_a_signature_has(cohort):
    truth, path = frame(from_transcripts(cohort, new=False).matrix), cohort.psichomics()
    wanted = [name for name in truth.index if ";AF:" in name]
    np.testing.assert_allclose(
        frame(for_signature(path, wanted, Naming()).matrix).loc[wanted], truth.loc[wanted], atol=0.05
    )
    own = read_psi(path).matrix.features
    assert for_signature(path, own[:2], Naming()).matrix.features.equals(own)


STRUCTURE = (
    "A\t1\t+\t1\t100\t200\nA\t1\t+\t2\t300\t400\nA\t1\t+\t3.1\t500\t550\nA\t1\t+\t3.2\t551\t600\nA\t1\t+\t4\t700\t800\n"
)


def located(folder, events, annotated=(), structure=STRUCTURE):
    rows = (f"A\t{at}\t{event}\n".replace(" ", "\t") for at, event in enumerate(events))
    psi = write(folder / "psi.txt", "symbol\tas_id\tsplice_type\texons\tfrom_exon\tto_exon\tS1\n" + "".join(rows))
    return from_file(psi, annotated, Naming(gene_structure=write(folder / "structure.txt", structure)))


@pytest.mark.parametrize(
    ("event", "more", "reason"),
    [
        ("ES 2:3.1:3.2 1 4", "", "spans several exons"),
        ("ES 2:3.1 1 3.2", "", "spans several exons"),
        ("ES 3.1 2 3.2", "", "two types at once"),
        ("ES 2 4 1", "", "do not fit its type"),
        ("ES 2 1 4", "A\tY\t+\t2\t300\t400\n", "more than one place"),
        ("ES 2 null 4", "", "not in the gene structure"),
    ],
)
def test_an_event_that_is_none_of_the_seven_keeps_its_name(tmp_path, event, more, reason):
    read = located(tmp_path, [f"{event} 0.25"], structure=STRUCTURE + more)
    assert frame(read.matrix).to_dict() == {"S1": {"A|0|ES": 0.25}}
    assert reason in read.tables["unmatched_events"]["reason"].item()


def test_two_of_three_promoters_give_their_share_of_each_other(tmp_path):
    pair = "ID;AF:chr1:100:200-700:300:400-700:+"
    read = located(tmp_path, ["AP 1 null null 0.1", "AP 2 null null 0.3", "AP 3.1 null null 0.6"], [pair])
    assert frame(read.matrix)["S1"].to_dict() == pytest.approx({pair: 0.25, "A|2|AP": 0.6})
    assert read.tables["event_names"]["inverted"].isna().all()


@pytest.mark.parametrize("strand", "+-")
def test_events_that_differ_only_in_outer_ends_are_measured_once_and_all_met(tmp_path, strand):
    kind = "AF" if strand == "+" else "AL"
    wanted = [f"G;{kind}:1:{start}:200-700:300:400-700:{strand}" for start in (150, 100, 120)]
    other = f"G;{kind}:1:100:210-700:300:400-700:{strand}"
    files = {"S": write(tmp_path / "counts", "id\tS\n1:200-700\t15\n1:400-700\t5\n")}
    matrix = from_junctions(files, wanted, Naming()).matrix
    assert list(matrix.features) == [wanted[1]]
    assert list(match_events([*wanted, other], matrix.features)) == [0, 0, 0, -1]
    assert frame(respell(matrix, wanted))["S"].to_dict() == dict.fromkeys(wanted, 0.75)


def test_an_inverted_pair_of_exons_lists_first_the_one_that_psi_counts(cohort):
    read = measure(cohort, "spliceseq", [], None)
    exons = read.described.filter(like=";MX:", axis=0)["exons"]
    assert set(zip(exons.index.str[-1], exons, strict=True)) == {("+", "2|3"), ("-", "3|2")}


def test_events_on_another_build_than_the_annotation_are_refused(tmp_path):
    rows = "".join(f"SE_1_+_{at}00_{at}20_{at}40_{at}60_G\t0.5\n" for at in range(1, 201))
    path = write(tmp_path / "psi.tsv", "gene\tS1\n" + rows)
    annotated = [f"G;SE:chr1:{at}01-{at}21:{at}41-{at}61:+" for at in range(1, 201)]
    with pytest.raises(InputError, match=r"Only 0 of the 200 .* another genome build"):
        from_file(path, annotated, Naming())
    assert from_file(path, annotated, Naming("source")).matrix.features[0].startswith("SE_")


def test_a_chain_leaves_out_what_it_cannot_move_whole(tmp_path, chain):
    names = ["A;SE:1:100-200:300-600:+", "B;SE:1:100-200:300-999000:+", "C;SE:9:1-3:5-7:+", "own"]
    path = write(tmp_path / "psi.tsv", "S1\n" + "".join(f"{name}\t0.5\n" for name in names))
    read = from_file(path, [], Naming(chain=chain))
    assert list(read.matrix.features) == ["A;SE:chr1:3103-3203:3303-3610:+", "own"]
    assert read.tables["unmatched_events"].set_index("reason")["events"].to_dict() == {
        "a position has no single place in the new build": 2,
        "its name has no coordinates": 1,
    }


def test_an_event_across_a_rearrangement_has_no_place(tmp_path):
    halves = (
        "chain 9 chr1 900 + 0 400 chr1 900 + 500 900 1\n400\n\nchain 9 chr1 900 + 400 900 chr1 900 + 0 500 2\n500\n"
    )
    place = Place("G", Event("SE", "1", "+", (100, 200, 300, 600)))
    assert "torn apart" in Chain(write(tmp_path / "chain", halves)).move(place)


@pytest.mark.parametrize("text", ["id\tvalue\nA\t1\n", "# nothing\n", CHAIN[:70], "chain 1 chr1 x\n"])
def test_a_faulty_chain_is_named(tmp_path, text):
    with pytest.raises(InputError, match=r"my\.chain: is not a chain file"):
        Chain(write(tmp_path / "my.chain", text))


@seeded
@given(
    st.sampled_from(MEASURES["spliceseq"].split()), st.sampled_from("+-"), st.sets(st.integers(1, 10**9), min_size=6)
)
def test_a_name_gives_back_its_event(kind, strand, positions):
    count = {"SE": 4, "RI": 4, "MX": 6, "A5": 3, "A3": 3}.get(kind, 5)
    event = Event(kind, "chrUn_x", strand, tuple(sorted(positions)[:count]))
    assert Event.parse(event.name("G;1")) == ("G;1", event)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"psi": "a", "junctions": "b"}, "one source of PSI"),
        ({"psi": "a", "multi_mapping": True}, "acts on junctions"),
        ({"transcripts": "a", "min_reads": 5}, "min_reads acts on"),
        ({"junctions": "a", "gene_structure": "b"}, "a file under psi"),
        ({"expression": "a", "chain": "b"}, "has none"),
        ({"psi": "a", "chain": "b", "event_names": "source"}, "forbids"),
    ],
)
def test_a_setting_that_could_do_nothing_is_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        Entry(role="validation", clinical={"file": "c", "preset": "OS"}, **keys)


@pytest.mark.parametrize(
    ("tool", "lines"),
    [
        ("star", ['junctions: "P/star/*_SJ.out.tab"', "# annotation:"]),
        ("whippet", ['psi: "P/whippet/*.psi"']),
        ("vast_tools", ["psi: P/INCLUSION_LEVELS.tab"]),
        ("leafcutter", ["psi: P/perind.counts"]),
        ("spliceseq", ["psi: P/PSI_download.txt", "gene_structure: P/structure.txt", "# chain:"]),
    ],
)
def test_init_knows_each_tools_files(tmp_path, cohort, tool, lines):
    made = getattr(cohort, tool)()
    cohort.clinical()
    starter = starter_study([*(made if tool == "spliceseq" else [made]), cohort.folder / "clinical.tsv"], tmp_path)
    assert [line for line in [*lines, "file: P/clinical.tsv"] if line not in starter.text] == []
    assert (len(starter.cohorts), starter.left_out) == (1, [])


@pytest.mark.slow
@pytest.mark.parametrize("source", ["junctions", "spliceseq"])
def test_the_psi_command_writes_a_matrix_that_names_its_source(cohort, chain, source):
    psi, structure = cohort.spliceseq()
    inputs = [cohort.star()] if source == "junctions" else [psi, "--gene-structure", structure]
    output = cohort.folder / "out.tsv"
    done = splicesig("psi", *inputs, "--annotation", write_annotation(cohort.folder), "--chain", chain, "-o", output)
    assert done.returncode == 0, done.stderr
    read, truth = read_psi(output), frame(from_transcripts(cohort, new=True).matrix)
    shared = truth.index.intersection(read.matrix.features)
    assert (read.source, len(shared)) == (source, 4 * len(MEASURES[source].split()))
    np.testing.assert_allclose(frame(read.matrix).loc[shared], truth.loc[shared], atol=0.05)


@pytest.mark.slow
def test_a_signature_scores_one_cohort_alike_from_every_source(tmp_path, chain):
    found, tried = Cohort(tmp_path / "north", 150, seed=1), Cohort(tmp_path / "south", 60, seed=2, depth=300)
    psi, structure = map(str, tried.spliceseq())
    entry = {"role": "validation", "clinical": tried.clinical()}
    old = entry | {"chain": str(chain)}
    study = {
        "annotation": str(write_annotation(tmp_path)),
        "cohorts": {
            "north": {"role": "discovery", "clinical": found.clinical(), "transcripts": str(found.transcripts())},
            "transcripts": entry | {"transcripts": str(tried.transcripts())},
            "junctions": old | {"junctions": str(tried.star())},
            "rmats": old | {"psi": tried.rmats()},
            "spliceseq": old | {"psi": psi, "gene_structure": structure},
        },
        "signatures": {"main": {"filter": {"measured_in": ["junctions", "rmats"]}}},
        "resampling": {"permutations": 0, "repeats": 0},
        "horizons": [3],
        "settle_seconds": 0,
    }
    write(tmp_path / "study.yaml", yaml.safe_dump(study))
    build(tmp_path)
    assert query(tmp_path, "FROM failures").empty
    scores = query(tmp_path, "FROM risk_scores WHERE cohort <> 'north'").pivot_table("score", "sample", "cohort")
    assert scores.shape == (60, 4)
    assert scores.corr().min(axis=None) > 0.98
    unmatched = query(tmp_path, "SELECT cohort, sum(events) FROM unmatched_events GROUP BY 1")
    assert dict(unmatched.to_numpy()) == {"junctions": 4, "spliceseq": 2}
    text = Built(tmp_path).text("methods-patients")
    assert "Of the 38 events of spliceseq, 36 were named by their coordinates" in text
    with duckdb.connect(tmp_path / "results/warehouse.duckdb", read_only=True) as warehouse:
        for sentence in sentences(text):
            assert warehouse.sql(evidence_for(sentence, PATIENTS)).fetchall() == [(True,)], sentence
