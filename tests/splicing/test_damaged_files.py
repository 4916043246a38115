"""Whatever happens to one line of a file, there is a message, or the other lines still read as they did."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicesig.errors import InputError
from splicesig.io.expression.fastq import read_runs
from splicesig.io.expression.transcripts import read_transcripts
from splicesig.splicing.annotation import load_annotation
from splicesig.splicing.rmats import read_rmats
from splicesig.study.sequencing import Rmats
from tests.splicing.files import CASSETTE, abundance, frame, gtf, rmats, seeded, write

TPM = {f"T{at}": 100.5 + at for at in range(4)}
EXONS = [[(300 + at, 400), (100, 200), (500, 600)] for at in range(4)]


def events(path):
    return set(load_annotation(path).events[["feature", "total_transcripts"]].itertuples(index=False))


def transcripts(path):
    return set(frame(read_transcripts(path, TPM)).itertuples())


def inclusion(path):
    return set(frame(read_rmats(Rmats(rmats=path, samples_1="A,B", samples_2="C")).matrix).itertuples())


def runs(path):
    for at in range(4):
        write(path.with_name(f"r{at}.fq"), "@")
    return {(sample, *lanes) for sample, lanes in read_runs(path).items()}


# In each, the last line holds one of four records.
FORMATS = {
    "genes.gtf": (events, "".join(gtf(CASSETTE, gene=gene) for gene in "ABCD")),
    "events.ioe": (
        events,
        "seqname\tgene_id\tevent_id\talternative_transcripts\ttotal_transcripts\n"
        + "".join(f"1\t{gene}\t{gene};SE:1:1-2:3-4:+\t{gene}1\t{gene}1,{gene}2\n" for gene in "ABCD"),
    ),
    "abundance.tsv": (transcripts, abundance(TPM)),
    "SE.MATS.JC.txt": (inclusion, rmats("SE", [(exons, [(80, 20), (30, 10), (5, 15)]) for exons in EXONS])),
    "sheet.csv": (runs, "sample,fastq_1\n" + "".join(f"S{at},r{at}.fq\n" for at in range(4))),
}
debris = st.lists(st.sampled_from([*'\t\n\r\0",;#|~-.e9 é', "NA", "inf", "9" * 25]), max_size=3).map("".join)


@pytest.mark.parametrize("name", FORMATS)
@seeded
@given(data=st.data())
def test_damage_gives_a_message_or_stays_in_its_line(tmp_path, name, data):
    read, text = FORMATS[name]
    whole = read(write(tmp_path / name, text))
    last = text.rindex("\n", 0, -1) + 1
    start = data.draw(st.integers(last, len(text)) | st.integers(0, len(text)))
    damaged = text[:start] + data.draw(debris) + text[start + data.draw(st.sampled_from([0, 1, 3, 999])) :]
    try:
        found = read(write(tmp_path / name, damaged))
    except InputError as error:
        assert name in str(error)
    else:
        assert len(whole) == 4
        assert start < last or len(whole & found) >= 3
