"""Archives and packed files, from the readers through to the commands."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from typer.testing import CliRunner

from splicesig.cli.main import app
from splicesig.errors import InputError
from splicesig.io.formats import archives
from splicesig.io.formats.source import beside
from splicesig.io.formats.tables.read import read_table
from splicesig.io.matrix.read import read_matrix
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import Digests, snapshot
from tests.io.files import assemble, delimited, tarred, workbook, write, zipped
from tests.studies import build, edit_study, query, write_study

ROWS = [["id", "a", "b"], ["x", "0.5", "1"], ["y", "2", "3"]]
MATRIX = delimited(ROWS)
CLINICAL = "id,days,event\na,400,1\nb,800,0\n"
ARCHIVES = {
    "zip": zipped,
    **{f"tar {how}": lambda path, members, how=how: tarred(path, members, how) for how in ("", "gz", "bz2", "xz")},
}


def random_container(rng, folder):
    """The path of `ROWS` in any format, packing and archive, under a name that says nothing true of them."""
    content = rng.choice(
        [
            lambda: delimited(ROWS, rng.choice("\t,;")).encode(rng.choice(["utf-8", "utf-16"])),
            lambda: workbook(folder / "made.xlsx", {"t": ROWS}).read_bytes(),
            lambda: pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_parquet(),
        ]
    )()
    content = rng.choice([bytes, gzip.compress, bz2.compress, lzma.compress])(content)
    inner, outer = (f"{stem}{rng.choice(['', '.xls', '.csv', '.gz', '.zip', '.rds', '.TXT'])}" for stem in "mt")
    if not (pack := rng.choice([None, *ARCHIVES.values()])):
        return write(folder / outer, content)
    others = rng.choice([{}, {"LICENSE": "Free to use.\n", "data/notes.txt": "See the paper.\n"}])
    archive = pack(folder / outer, others | {rng.choice(["", "./", "data/", "é 1/2/"]) + inner: content})
    return archive / inner if others or rng.random() < 0.5 else archive


def test_a_table_comes_back_from_any_container_under_any_name(tmp_path):
    rng = random.Random(1)
    for _ in range(100):
        path = random_container(rng, tmp_path)
        assert_array_equal(read_matrix(path).values, [[0.5, 1], [2, 3]])
        assert read_table(path).to_numpy().tolist() == ROWS[1:]


@pytest.mark.parametrize("kind", ["zip", "tar gz", "tar bz2", "tar xz", "tar "])
def test_an_archive_cut_short_is_refused_for_that(tmp_path, kind):
    rng = random.Random(1)
    members = {name: MATRIX + "".join(f"g{row}\t{rng.random()}\t1\n" for row in range(300)) for name in "ab"}
    whole = ARCHIVES[kind](tmp_path / "whole", members).read_bytes().rstrip(b"\0")
    for end in rng.sample(range(600, len(whole) - 30), 20):
        with pytest.raises(InputError, match="damaged or cut short"):
            read_matrix(write(tmp_path / f"{end}", whole[:end]) / "b")


def test_a_member_larger_than_what_listing_keeps_is_read_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_START_BYTES", 9)
    archive = tarred(tmp_path / "t.tar.gz", {"c.csv": CLINICAL, "m.tsv": MATRIX})
    assert read_table(archive / "m.tsv").to_numpy().tolist() == ROWS[1:]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("", r"holds 3 files that could be the matrix.*Name the one to read, as in .*t/"),
        ("m.tsv", r"2 parts named 'm.tsv' \(one/m.tsv, two/m.tsv\)"),
        ("other.txt", "holds no 'other.txt'.*other.tsv"),
        ("other.tsv/x", "is one table"),
    ],
)
def test_a_member_is_not_guessed(tmp_path, pack, part, message):
    archive = pack(tmp_path / "t", dict.fromkeys(["one/m.tsv", "two/m.tsv", "other.tsv"], MATRIX))
    with pytest.raises(InputError, match=message):
        read_matrix(archive / part)


def test_a_download_of_one_matrix_or_one_clinical_table_needs_no_member(tmp_path):
    archive = tarred(tmp_path / "m.tar.gz", {"m.tsv": MATRIX, "README": "Cite our paper.\n"})
    assert list(read_matrix(archive).features) == ["x", "y"]
    archive = tarred(tmp_path / "c.tar.gz", {"clinical.csv": CLINICAL, "exposure.csv": "id,packs\na,1\nb,2\n"})
    assert assemble(archive, ["a", "b"]).table["event"].tolist() == [1, 0]


def test_links_in_an_archive_are_not_followed(tmp_path):
    with tarfile.open(tmp_path / "t.tar", "w") as archive:
        link = tarfile.TarInfo("m.tsv")
        link.type, link.linkname = tarfile.SYMTYPE, str(write(tmp_path / "outside.tsv", MATRIX))
        archive.addfile(link, io.BytesIO())
    with pytest.raises(InputError, match="only a link"):
        read_matrix(tmp_path / "t.tar/m.tsv")


def test_a_neighbour_is_found_in_the_same_folder_of_an_archive_only(tmp_path):
    archive = tarred(tmp_path / "t.tgz", dict.fromkeys(["a/c.tsv", "a/Next.tsv", "b/c.tsv"], CLINICAL))
    assert beside(archive / "a/c.tsv", "next.tsv") == archive / "a/Next.tsv"
    assert beside(archive / "b/c.tsv", "next.tsv") is None


def test_members_are_hashed_apart_and_watched_through_their_archive(tmp_path):
    archive, folders = tarred(tmp_path / "t.tgz", {"a": MATRIX, "b": CLINICAL}), Folders.of(tmp_path, None)
    digests = Digests(folders)
    assert digests(archive / "a") != digests(archive / "b")
    assert list(snapshot([str(archive / "a")], folders)) == [str(archive)]
    tarred(archive, {"a": MATRIX + "z\t1\t1\n", "b": CLINICAL})
    assert digests.changed_since_hashed([archive / "a"]) == [archive / "a"]
    assert Digests(folders)(archive / "a") != digests(archive / "a")


def test_score_reads_a_member(tmp_path):
    signature = Path(__file__).parents[1] / "signature/version-1.json"
    psi = "id\tlow\thigh\nA\t0.4\t0.6\nB\t0.4\t0.4\nC\t0.8\t0.8\n"
    archive = tarred(tmp_path / "t.tar.gz", {"psi.tsv": psi, "other.tsv": MATRIX})
    printed = CliRunner().invoke(app, ["score", str(signature), str(archive / "psi.tsv")], catch_exceptions=False)
    scores = pd.read_csv(io.StringIO(printed.stdout), sep="\t", index_col="sample")["score"]
    assert scores.to_dict() == pytest.approx({"low": -0.6, "high": 0.6})


def test_a_study_runs_from_an_archive_and_follows_its_changes(tmp_path):
    write_study(tmp_path)
    files = {f"data/{path.name}": path.read_text() for path in tmp_path.glob("south.*")}
    inside = {"psi": "south.tar.gz/south.psi.tsv"}
    edit_study(tmp_path, lambda study: study["cohorts"]["south"].update(inside))
    edit_study(
        tmp_path, lambda study: study["cohorts"]["south"]["clinical"].update(file="south.tar.gz/south.clinical.tsv")
    )
    for patients in (120, 100):
        lines = files["data/south.clinical.tsv"].splitlines(keepends=True)[: patients + 1]
        tarred(tmp_path / "south.tar.gz", files | {"data/south.clinical.tsv": "".join(lines)})
        build(tmp_path, assets={"samples"})
        assert query(tmp_path, "SELECT patients FROM cohorts ORDER BY cohort")["patients"].tolist() == [120, patients]
    assert not build(tmp_path, assets={"samples"})
