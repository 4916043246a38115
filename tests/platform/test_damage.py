"""What is stored is verified before it is used, and no damaged file leaves a study stuck."""

import shutil
from dataclasses import replace

import pytest

from splicesig.cli.commands import export, sql
from splicesig.errors import InputError
from splicesig.hashing import sha256
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import Digests, snapshot
from splicesig.resources.planning.marks import Marks
from splicesig.resources.planning.receipt import Receipt
from splicesig.resources.planning.versions import versions
from splicesig.resources.publishing.warehouse import Warehouse
from splicesig.resources.result import Result
from splicesig.resources.storage import checksums
from splicesig.resources.storage.store import Store
from tests.platform.stores import (
    FAILURE,
    alter,
    ask,
    delete,
    edition_in,
    files_of,
    published,
    put,
    stored_edition,
    truncate,
    visible,
)
from tests.studies import build, contents, query

STORED = [
    "rest1/result.json",
    "rest1/risk_scores.parquet",
    "rest1/files/signatures/s.json",
    "matrix1/matrix.parquet",
]
NOT_A_RECORD = [b"", b'{"a": ', b"[]", b'{"a": 1}', b"\xff\0"]


@pytest.fixture
def folders(tmp_path):
    return published(tmp_path)


def leave_receipt(folders):
    folders.study_file.touch()
    sources, products = [str(folders.study_file)], [str(folders.warehouse)]
    Receipt(sources, snapshot(sources, folders), products, snapshot(products, folders), versions(), True).save(folders)
    assert Receipt.load(folders).holds(folders)


@pytest.mark.parametrize("damage", [truncate, alter, delete])
@pytest.mark.parametrize("name", STORED)
def test_a_damaged_result_is_not_stored_until_it_is_put_again(folders, name, damage):
    store, fingerprint = Store(folders), name.split("/")[0]
    leave_receipt(folders)
    assert fingerprint in store
    damage(store.root / name)
    assert fingerprint not in store and not Receipt.load(folders).holds(folders)
    stored_edition(folders, 1)
    assert fingerprint in store


@pytest.mark.parametrize("content", [*NOT_A_RECORD, b"{}"])
def test_a_result_with_damaged_checksums_is_not_stored(tmp_path, content):
    stored = put(folders := Folders.of(tmp_path), "one", Result())
    (stored.path / checksums.CHECKSUMS).write_bytes(content)
    assert "one" not in Store(folders)


def test_a_large_file_is_hashed_again_only_once_it_was_copied(folders, tmp_path, monkeypatch):
    hashed = []
    monkeypatch.setattr(checksums, "TRUSTED_FROM_BYTES", 0)
    monkeypatch.setattr(checksums, "sha256", lambda path: hashed.append(path.name) or sha256(path))

    def is_hashed_by_a_new_process(folders):
        checksums._digest.cache_clear()
        hashed.clear()
        assert "matrix1" in Store(folders)
        return "matrix.parquet" in hashed

    copy = Folders.of(tmp_path, shutil.copytree(folders.results, tmp_path / "copy"))
    assert not is_hashed_by_a_new_process(folders) and is_hashed_by_a_new_process(copy)
    Warehouse(copy).collect(set())
    assert not is_hashed_by_a_new_process(copy)
    alter(Store(copy)["matrix1"].matrix_file)
    assert "matrix1" not in Store(copy)


def test_a_damaged_new_result_is_not_published(folders):
    publication = stored_edition(folders, 2)
    truncate(Store(folders)["rest2"].file("signatures/s.json"))
    with pytest.raises(InputError, match="damaged, so the published files were left"):
        Warehouse(folders).publish(publication)
    assert visible(folders) == files_of(1) and edition_in(folders) == 1 and Warehouse(folders).is_settled()


@pytest.mark.parametrize("name", STORED)
def test_published_files_outlast_their_damaged_result_and_can_be_marked_out_of_date(folders, name):
    warehouse = Warehouse(folders)
    truncate(warehouse.store.root / name)
    for _ in range(2):
        assert warehouse.publish(replace(warehouse.latest(), failures=[FAILURE], current=False)) == []
        warehouse.collect(set())
    files = visible(folders)
    assert files["report.html"].count(b"Out of date") == 1 and warehouse.has_signature()
    assert files | {"report.html": b"<body>1</body>"} == files_of(1)
    assert ask(folders, "SELECT DISTINCT is_current, message FROM materializations, failures") == [
        (False, FAILURE["message"])
    ]
    warehouse.publish(stored_edition(folders, 1))
    assert visible(folders) == files_of(1)


def test_a_damaged_matrix_is_neither_queried_nor_exported(folders, tmp_path, capsys):
    alter(Store(folders)["matrix1"].matrix_file)
    for read in (
        lambda: sql(folders, "SELECT count(*) FROM psi", True),
        lambda: export(folders, tmp_path / "copy.duckdb"),
    ):
        with pytest.raises(InputError, match="stored psi of c is damaged"):
            read()
    assert not (tmp_path / "copy.duckdb").exists()
    sql(folders, "SELECT count(*) AS not_psi FROM risk_scores", True)
    assert capsys.readouterr().out == "not_psi\n2\n"


@pytest.mark.parametrize("content", [b'{"a": ', b'{"a": 1}', None])
@pytest.mark.parametrize("name", ["outputs.json", "publications/000000002.json"])
def test_publishing_goes_on_after_damage_to_its_records(folders, name, content):
    warehouse = Warehouse(folders)
    warehouse.publish(stored_edition(folders, 2))
    delete(folders.internal / name) if content is None else (folders.internal / name).write_bytes(content)
    assert warehouse.latest().fingerprints == ["matrix2", "rest2"]
    assert warehouse.publish(stored_edition(folders, 3)) == []
    warehouse.collect(set())
    assert visible(folders) == files_of(3) and len(list(folders.results.glob("earlier-signatures/*.json"))) == 2
    assert "rest2" in warehouse.store


@pytest.mark.parametrize("content", NOT_A_RECORD)
def test_marks_outlast_damage_to_their_files(tmp_path, content):
    folders, collected, stored = Folders.of(tmp_path), {"signature": "collected"}, {"signature": "stored"}
    Marks(folders).leave(folders, "gone", [collected])
    Marks(folders).leave(folders, "here", [stored])
    put(folders, "here", Result(marks=[stored]))
    (folders.internal / "marks.json").write_bytes(content)
    assert Marks(folders).history == [collected | {"run": "1"}, stored | {"run": "2"}]
    (folders.internal / "marks-copy.json").write_bytes(content)
    assert Marks(folders).history == [stored]


@pytest.mark.parametrize("content", NOT_A_RECORD)
def test_damaged_caches_count_as_absent(tmp_path, content):
    folders, file = Folders.of(tmp_path), tmp_path / "a"
    file.write_text("input")
    for name in ("digests.json", "receipt.json"):
        folders.write(folders.internal / name, content.replace(b'"a"', f'"{file}"'.encode()))
    assert Digests(folders)(file) == sha256(file) and Receipt.load(folders) is None


def test_a_receipt_does_not_hold_over_an_unfinished_publication(folders):
    leave_receipt(folders)
    folders.pending.mkdir()
    assert not Receipt.load(folders).holds(folders)


@pytest.mark.slow
def test_a_run_computes_what_is_damaged_and_nothing_else(study, built):
    build(study)
    store, locked = Store(Folders.of(study)), (study / "results/signatures/main.json").read_bytes()
    found = query(study, "FROM materializations").fillna("").set_index(["asset", "cohort"])["fingerprint"]
    truncate(store[found["signature_file", ""]].file("signatures/main.json"))
    alter(store[found["psi", "south"]].matrix_file)
    delete(store[found["risk_scores", "north"]].path / "risk_scores.parquet")
    assert build(study) == {"signature_file [main]", "psi [south]", "risk_scores [main, north]"}
    assert contents(study) == contents(built) and (study / "results/signatures/main.json").read_bytes() == locked
