"""Encodings and separators, none of which the code treats by itself."""

import csv
import random

import pytest

from splicesig.errors import InputError
from splicesig.io.formats.tables.read import read_table
from splicesig.io.formats.text import open_text
from splicesig.io.matrix.read import read_matrix
from tests.io.files import delimited, write

WORDS = [
    ("gbk", ["男"]),
    ("gbk", ["男", "女"]),
    ("gb18030", ["张伟", "王芳", "男", "女"]),
    ("big5", ["男", "女"]),
    ("shift_jis", ["男性", "女性"]),
    ("euc_jp", ["男性", "女性", "生存", "死亡", "あり", "なし"]),
    ("euc_kr", ["남성", "여성"]),
    ("cp1250", ["mężczyzna", "kobieta"]),
    ("cp1251", ["мужской", "женский"]),
    ("koi8_r", ["мужской", "женский"]),
    ("cp1253", ["άνδρας", "γυναίκα"]),
    ("cp1254", ["kadın", "erkek", "sağ"]),  # noqa: RUF001
    *(("cp1252", [word]) for word in ("Müller", "José", "Größe", "Søren", "Peña", "µg", "décédé", "5 €")),
    *((name, ["Müller", "男"]) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
]


@pytest.mark.parametrize(("encoding", "words"), WORDS, ids=[f"{at}-{each[0]}" for at, each in enumerate(WORDS)])
@pytest.mark.parametrize("place", ["first", "last", "throughout"])
def test_words_read_the_same_wherever_they_stand(tmp_path, encoding, words, place):
    plain = "P,x,400,1\n" * 150_000
    rows = "".join(
        f"P{row},{word},{row * 37},0\n" for row, word in enumerate(words * (50 if place == "throughout" else 1))
    )
    text = "id,name,days,event\n" + {"first": rows + plain, "last": plain + rows, "throughout": rows}[place]
    with open_text(write(tmp_path / "t.csv", text.encode(encoding))) as file:
        assert file.read().splitlines() == text.splitlines()


def test_a_name_padded_with_a_nul_is_that_name(tmp_path):
    rows = [["id", "a\0", "b"], *([f"G{row}" + "\0" * (row == 0), "0.5", "1"] for row in range(30))]
    path = write(tmp_path / "t.txt", "".join("\t".join(row) + "\n" for row in rows))
    assert (read_matrix(path).features[0], read_matrix(path).samples[0]) == ("G0", "a")
    assert read_table(path, ["a"])["id"].iloc[0] == "G0"


def random_table(rng):
    """Cells that hold the other separators, as diagnoses and lists do."""
    texts = ["Stage II", "Adenocarcinoma, NOS", "a; b", "1,5", "not reported", "x", "12", "0.5", "", 'said "no"']
    columns = [rng.sample(texts, rng.randint(1, 4)) for _ in range(rng.randint(1, 6))]
    header = ["id", *(rng.choice(["days", "age at diagnosis", "size, mm"]) + str(at) for at in range(len(columns)))]
    return [header, *([f"P{row}", *map(rng.choice, columns)] for row in range(rng.randint(2, 30)))]


@pytest.mark.parametrize("separator", "\t,; ")
def test_a_table_comes_back_whatever_other_separators_its_cells_hold(tmp_path, separator):
    rng = random.Random(1)
    for _ in range(80):
        rows = random_table(rng)
        quoting = csv.QUOTE_ALL if separator == " " else rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        found = read_table(write(tmp_path / "t.txt", delimited(rows, separator, quoting=quoting)))
        assert [list(found.columns), *found.to_numpy().tolist()] == rows


@pytest.mark.parametrize("separator", "|:~^\x1e")
def test_an_unknown_separator_is_refused_for_that(tmp_path, separator):
    path = write(tmp_path / "t.txt", delimited([["id", "a", "b"], ["x", "0.5", "1"], ["y", "2", "3"]], separator))
    with pytest.raises(InputError, match="Separate columns by tabs"):
        read_matrix(path)
    with pytest.raises(InputError, match="Separate columns by tabs"):
        read_table(path, ["id", "b"])
