"""Exon diagrams and UpSet plots."""

import pandas as pd
import pytest

from splicesig.analyses.coding.exon_shapes import from_numbers
from splicesig.analyses.coding.figures import shape_of
from splicesig.io.psi.read import read_psi
from splicesig.report.figures.upset import genes_by_event_type, linked_genes_by_event_type
from splicesig.report.style import styled
from splicesig.splicing.features import event_tables

COLUMNS = ["feature", "gene", "event_type", "exons", "from_exon", "to_exon"]


def drawn(shape):
    """Each box from 5' to 3' by its role's initial and label, with a dash for each intron."""
    text, last = "", 0
    for box in shape.boxes:
        text += "-" * (box.span[0] > last + 1e-9) + f"[{box.role[0]}{box.label}]"
        last = box.span[1]
    return text


@pytest.mark.parametrize(
    ("event", "expected", "junctions"),
    [
        ("SE:1:10-21:29-50:-", "[s]-[c9 nt]-[s]", (2, 1)),
        ("RI:1:1:10-21:30:+", "[s][c10 nt][s]", (0, 1)),
        ("A5:1:14-50:10-50:+", "[s][c4 nt]-[s]", (1, 1)),
        ("A5:1:10-46:10-50:-", "[s][c4 nt]-[s]", (1, 1)),
        ("A3:1:10-46:10-50:+", "[s]-[c4 nt][s]", (1, 1)),
        ("A3:1:14-50:10-50:-", "[s]-[c4 nt][s]", (1, 1)),
        # SUPPA counts the alternative with the lower coordinates, which comes second on the minus strand.
        ("MX:1:10-21:22-50:10-31:33-50:+", "[s]-[c2 nt]-[o3 nt]-[s]", (2, 2)),
        ("MX:1:10-21:22-50:10-31:33-50:-", "[s]-[o3 nt]-[c2 nt]-[s]", (2, 2)),
        ("AF:1:21:22-50:31:33-50:+", "[c2 nt]-[o3 nt]-[s]", (1, 1)),
        ("AL:1:21:22-50:31:33-50:-", "[s]-[o3 nt]-[c2 nt]", (1, 1)),
        ("AL:1:10-21:22:10-31:33:+", "[s]-[c2 nt]-[o3 nt]", (1, 1)),
        ("AF:1:10-21:22:10-31:33:-", "[o3 nt]-[c2 nt]-[s]", (1, 1)),
    ],
)
def test_coordinates_are_drawn_from_5_to_3_prime(event, expected, junctions):
    _, shape = shape_of(f"G;{event}", pd.DataFrame(columns=COLUMNS))
    assert (drawn(shape), (len(shape.counted_junctions), len(shape.other_junctions))) == (expected, junctions)


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (("ES", "2.2:4", "2.1", "5"), "[s2.1][c2.2]-[c4]-[s5]"),
        (("AD", "1.2", "1.1", "1.5"), "[s1.1][c1.2]-[s1.5]"),
        (("RI", "1.9:1.10", "1.8", "1.11"), "[s1.8][c1.9\N{EN DASH}1.10][s1.11]"),
        (("ME", "9|10", "8", "11"), "[s8]-[c9]-[o10]-[s11]"),
        (("AA", None, None, None), "[s]-[c][s]"),
        (("ES", "02:03:00", "7", "4"), "[s]-[c]-[s]"),
    ],
)
def test_spliceseq_numbers_give_the_exons_and_without_them_the_plain_shape(event, expected):
    assert drawn(from_numbers(*event)) == expected


def test_real_terminators_stand_among_their_genes_others(shared):
    read = read_psi(shared / "data" / "tcga" / "PSI_download_MESO.zip")
    features = event_tables(read.matrix.features, None, {}, read.described)["features"]
    expected = {
        "ABCA3|33266|AT": ("[s]-[o7.2]-[c33]", "exon 33, distal of 2 measured"),
        "GOLGA3|25304|AT": ("[s]-[c16.2]-[o22.2]-[o24]", "exon 16.2, proximal of 3 measured"),
        "GOLGA3|25305|AT": ("[s]-[o16.2]-[c22.2]-[o24]", "exon 22.2, intermediate of 3 measured"),
        "AAMP|57457|AP": ("[o1]-[c2.1]-[s]", "exon 2.1, proximal of 2 measured"),
        "UNKNOWN|1|AT": ("[s]-[c]", ""),
    }
    shapes = {name: shape_of(name, features)[1] for name in expected}
    assert {name: (drawn(shape), shape.place) for name, shape in shapes.items()} == expected
    assert shape_of("event 7", features) is None


def test_an_upset_plot_counts_each_gene_once_in_either_spelling():
    kinds = {"A": "SE SE RI", "B": "ES RI", "C": "SE", "D": "AT", "E": "AL", "F": "AL"}
    events = pd.DataFrame([(g, k) for g, own in kinds.items() for k in own.split()], columns=["gene", "event_type"])
    events = events.assign(feature=events.index.astype(str), assay="psi")
    screen = events[["feature"]].assign(p_value=[0.01, 0.5, 0.049, 0.01, 0.05, None, 0.9, 0.9, 0.9])
    with styled():
        everything, linked = genes_by_event_type(None, events), linked_genes_by_event_type(screen, events)
        assert genes_by_event_type(None, events[events["event_type"].isin(["SE", "ES"])]) is None
    assert [bar.get_height() for bar in everything.axes[2].patches] == [3, 2, 1]
    names = [text.get_text() for text in everything.axes[4].texts]
    assert names == ["alternative last exon (AL/AT)", "skipped exon (ES/SE)", "retained intron (RI)"]
    assert [line[:, 1].tolist() for line in everything.axes[5].collections[1].get_segments()] == [
        [0, 0],
        [1, 2],
        [1, 1],
    ]
    assert "At p < 0.05: 3 events in 2 genes" in [linked.axes[2].get_title(loc) for loc in ("left", "center")]
