import threading
import time

import pytest

from splicesig.assets.inputs import measurements
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import finished_saves, snapshot, wait_until_still
from splicesig.resources.planning.receipt import Receipt
from tests.studies import build, query, write_cohort


def test_a_file_that_is_being_copied_is_waited_for(tmp_path):
    (target := tmp_path / "psi.tsv").write_text("")

    def copy():
        with target.open("a", buffering=1) as file:
            for _ in range(40):
                file.write("row\n")
                time.sleep(0.05)

    (copying := threading.Thread(target=copy)).start()
    wait_until_still([str(target)], Folders.of(tmp_path), 1, (told := []).append)
    assert target.read_text() == "row\n" * 40
    assert "still being written" in told[0]
    copying.join()


def test_a_file_that_changes_while_it_is_read_gives_no_result(study, monkeypatch):
    from_file = measurements.from_file

    def read_while_it_is_replaced(*arguments, **options):
        write_cohort(study, "south", 21)
        return from_file(*arguments, **options)

    write_cohort(study, "south", 20)
    monkeypatch.setattr(measurements, "from_file", read_while_it_is_replaced)
    build(study)
    assert "changed while it was being read" in query(study, "FROM failures")["message"].item()
    assert set(query(study, "FROM risk_scores")["cohort"]) == {"north"}


def test_the_short_cut_for_an_unchanged_study_notices_each_change(study):
    folders = Folders.of(study)
    for name in ("south.psi.tsv", "study.yaml", "results/signatures/main.json", "results/warehouse.duckdb"):
        build(study)
        assert Receipt.load(folders).holds(folders)
        (study / name).touch()
        assert not Receipt.load(folders).holds(folders), name


@pytest.mark.parametrize("out", ["study/results", "study", ".", "elsewhere"])
@pytest.mark.parametrize("source", ["quant", "**/abundance.tsv"])
def test_a_new_sample_is_seen_wherever_the_results_go(tmp_path, out, source):
    folders = Folders.of(tmp_path / "study", tmp_path / out)
    sample = folders.study / "quant/S1/abundance.tsv"
    for file in sample, folders.internal / "cache/abundance.tsv":
        file.parent.mkdir(parents=True)
        file.touch()
    assert list(snapshot([str(folders.study / source)], folders)) == [str(sample)]


def test_a_file_that_is_caught_while_it_is_saved_is_not_read():
    old, emptied, gone, new = [90, 1], [0, 2], [], [95, 3]
    assert list(finished_saves([old, old, emptied, new, new, new, gone, new, new], old)) == [new]
    assert list(finished_saves([old, emptied, emptied, emptied, old, old], old)) == [emptied, old]
