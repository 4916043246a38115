"""Downloads that go wrong, and the promise that a study's data never change unasked."""

import gzip
import hashlib
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from splicesig.downloads.fetch import Watcher, fetch
from splicesig.downloads.paths import downloads_among, parse, path_of
from splicesig.errors import InputError
from tests.downloads.mirror import answering, cut, cut_without_length

ADDRESS = "https://data.example.org/cohort/counts.tsv.gz"
PLAIN = "https://data.example.org/cohort/counts.tsv"
TEXT = b"".join(b"gene%d\t%d\n" % (number, number**3) for number in range(5000))
OLD, NEW = gzip.compress(TEXT), gzip.compress(TEXT + b"gene\t1\n")
CHALLENGE = b"\n<!DOCTYPE html><html><title>Checking your browser</title></html>"


def get(study, address=ADDRESS, update=False, watcher=None):
    """Returns the file's status, and the path that the study then reads."""
    (download,) = downloads_among([path_of(*parse(address), "expression", study)])
    (file,) = fetch(download, watcher or Watcher(), update)
    return file.status, path_of(*parse(address), "expression", study)


def record_of(path):
    return json.loads((path.parent / "download.json").read_text())["files"][path.name]


def test_a_file_is_downloaded_once_for_all_studies_and_recorded(mirror, tmp_path):
    mirror.files[ADDRESS] = OLD
    statuses, paths = zip(*(get(tmp_path / name) for name in "aab"), strict=True)
    assert statuses == ("downloaded", "already here", "from the cache")
    assert [path.read_bytes() for path in paths] == [OLD] * 3
    expected = {"address": ADDRESS, "size_bytes": len(OLD), "sha256": hashlib.sha256(OLD).hexdigest()}
    assert record_of(paths[2]).items() >= (expected | {"route": "mirror"}).items()
    ((_, headers),) = mirror.requests
    assert set(headers) == {"Host", "User-Agent", "Accept", "Accept-Encoding", "Connection"}


@pytest.mark.parametrize(
    "fault", [answering(404), answering(503), cut, cut_without_length], ids=["404", "503", "cut", "cut silently"]
)
def test_a_passing_fault_is_retried(mirror, tmp_path, fault):
    mirror.files[ADDRESS], mirror.faults[ADDRESS] = OLD, [fault]
    assert get(tmp_path)[1].read_bytes() == OLD
    assert mirror.asked == [ADDRESS] * 2


def test_a_rate_limit_is_waited_for(mirror, tmp_path):
    mirror.files[ADDRESS], mirror.faults[ADDRESS] = OLD, [answering(429, Retry_After=7)]
    assert get(tmp_path)[1].read_bytes() == OLD
    assert 7 in mirror.pauses


@pytest.mark.parametrize(
    ("address", "fault", "cause", "tries"),
    [
        (ADDRESS, answering(404), "404 .* Check the accession", 2),
        (ADDRESS, answering(429), "429 .* last of 5 tries", 5),
        (ADDRESS, answering(429, Retry_After=86400), "wait for 86,400 seconds", 1),
        (ADDRESS, answering(401), "401", 1),
        (ADDRESS, answering(206, OLD), "206", 1),
        (ADDRESS, cut, "connection was cut", 5),
        (PLAIN, cut, "connection was cut", 5),
        (ADDRESS, cut_without_length, "cut short", 5),
        (PLAIN, cut_without_length, "without its length", 1),
        (ADDRESS, answering(200, CHALLENGE), "web page", 1),
        (PLAIN, answering(200, CHALLENGE), "web page", 1),
        (ADDRESS, answering(200, gzip.compress(CHALLENGE)), "web page", 1),
        (ADDRESS, answering(200, b'{"error": "slow down"}'), "not packed with gzip", 1),
        (PLAIN, answering(200, b"version https://git-lfs.github.com/spec/v1\n"), "pointer", 1),
        (PLAIN, answering(200), "empty", 1),
        (ADDRESS, answering(200, Content_Length=10**12), "limit of 20 GB", 1),
        (ADDRESS, answering(302, Location="ftp://data.example.org/counts.tsv.gz"), "no https:// address", 1),
    ],
)
def test_what_is_not_the_data_is_refused_and_the_file_can_be_put_in_place_by_hand(
    mirror, tmp_path, address, fault, cause, tries
):
    content = OLD if address == ADDRESS else TEXT
    mirror.files[address], mirror.faults[address] = content, [fault] * 9
    with pytest.raises(InputError, match=cause) as refusal:
        get(tmp_path, address)
    assert len(mirror.asked) == tries
    assert [path.name for path in (tmp_path / "cache").rglob("*") if path.is_file() and path.name != "lock"] == []
    place = path_of(*parse(address), "expression", tmp_path)
    assert str(refusal.value).startswith(address) and str(refusal.value).endswith(f"save it as {place}.")

    place.write_bytes(CHALLENGE)
    with pytest.raises(InputError, match="is a web page"):
        get(tmp_path, address)
    place.write_bytes(content)
    assert get(tmp_path, address) == ("put here by hand", place)
    assert record_of(place)["route"] == "hand"
    assert len(mirror.asked) == tries


def test_the_limit_holds_where_no_length_is_announced(mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("SPLICESIG_MAX_DOWNLOAD_GB", "0.00001")
    mirror.faults[ADDRESS] = [answering(200, OLD, Content_Length=None)]
    with pytest.raises(InputError, match="larger than the limit"):
        get(tmp_path)


@pytest.mark.parametrize("location", ["https://bucket.example.org/moved.gz", "/public/bucket.example.org/moved.gz"])
def test_a_redirect_is_followed_within_the_mirror(mirror, tmp_path, location):
    mirror.files["https://bucket.example.org/moved.gz"] = OLD
    mirror.faults[ADDRESS] = [answering(302, Location=location)]
    path = get(tmp_path)[1]
    assert (path.read_bytes(), record_of(path)["address"]) == (OLD, ADDRESS)


def test_a_changed_file_is_taken_only_by_the_study_that_asks(mirror, tmp_path):
    mirror.files[ADDRESS] = OLD
    asking, other = (get(tmp_path / name)[1] for name in "ab")
    assert get(tmp_path / "a", update=True)[0] == "unchanged"
    mirror.files[ADDRESS] = NEW
    assert get(tmp_path / "a")[0] == "already here"
    assert get(tmp_path / "a", update=True)[0] == "changed"
    other.unlink()
    assert get(tmp_path / "b")[0] == "from the cache"
    assert (asking.read_bytes(), other.read_bytes()) == (NEW, OLD)

    shutil.rmtree(tmp_path / "cache")
    assert get(tmp_path / "a")[1].read_bytes() == NEW
    with pytest.raises(InputError, match="has changed since this study recorded it"):
        get(tmp_path / "b")
    assert not other.exists()


def test_a_failed_update_leaves_the_study_whole(mirror, tmp_path):
    mirror.files[ADDRESS] = OLD
    path = get(tmp_path)[1]
    mirror.faults[ADDRESS] = [answering(200, CHALLENGE)]
    with pytest.raises(InputError, match="web page"):
        get(tmp_path, update=True)
    assert (get(tmp_path)[0], path.read_bytes()) == ("already here", OLD)


def test_a_damaged_cache_is_mended_and_an_edited_copy_is_refused(mirror, tmp_path):
    mirror.files[ADDRESS] = OLD
    path = get(tmp_path)[1]
    path.resolve().chmod(0o644)
    path.write_bytes(NEW)
    assert (get(tmp_path)[0], path.read_bytes()) == ("downloaded", OLD)
    path.unlink()
    path.write_bytes(NEW)
    with pytest.raises(InputError, match="is not the file that this study recorded"):
        get(tmp_path)
    assert get(tmp_path, update=True)[0] == "put here by hand"
    # A later update does not destroy the only copy of that file.
    assert get(tmp_path, update=True)[0] == "changed"
    assert [each.read_bytes() for each in path.parent.glob("*.replaced-*")] == [NEW]


def test_two_runs_that_want_one_file_download_it_once(mirror, tmp_path):
    is_waiting = threading.Event()

    def once_the_other_waits(handler, content):
        is_waiting.wait(30)
        handler.answer(200, content)

    mirror.files[ADDRESS], mirror.faults[ADDRESS] = OLD, [once_the_other_waits]
    watcher = Watcher(lambda message: "Another run" in message and is_waiting.set())
    with ThreadPoolExecutor(2) as runs:
        results = list(runs.map(lambda name: get(tmp_path / name, watcher=watcher), "ab"))
    assert is_waiting.is_set() and mirror.asked == [ADDRESS]
    assert sorted(status for status, _ in results) == ["downloaded", "from the cache"]
    assert [path.read_bytes() for _, path in results] == [OLD, OLD]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("http://data.example.org/a.tsv", "only https://"),
        ("ftp://data.example.org/a.tsv", "Try https://data.example.org/a.tsv"),
        ("https://me:secret@data.example.org/a.tsv", "no user name or password"),
        ("https://data.example.org/", "no address of a file"),
        ("https://data.example.org/a.tar#../../x", "no name of a file in an archive"),
        ("geo:39582", "no series"),
        ("recount3:LUAD", "no project"),
        ("xena:gdc", "not a hub and a data set"),
        ("cbioportal:../x", "no study's id"),
    ],
)
def test_a_mistyped_accession_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_spellings_of_one_accession_agree_and_paths_stay_paths():
    assert {str(parse(text)[0]) for text in ("geo:GSE1/GPL2", "GEO: gse1-gpl2")} == {"geo:GSE1/GPL2"}
    assert {str(parse(text)[0]) for text in ("recount3:tcga/LUAD", "recount3:TCGA-luad")} == {"recount3:tcga/LUAD"}
    assert [parse(text) for text in ("geo/GSE1.txt", "./geo:GSE1", "C://data/a.tsv", "run:2/a.tsv")] == [None] * 4
