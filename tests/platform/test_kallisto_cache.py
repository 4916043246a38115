"""kallisto's cache holds what stored results rest on, and work that is under way."""

import shutil

import pytest

from splicesig.hashing import sha256
from splicesig.resources.folder import Folders
from splicesig.resources.publishing import warehouse
from splicesig.resources.publishing.warehouse import Publication, Warehouse
from splicesig.resources.result import Result
from splicesig.splicing.kallisto import quantify
from splicesig.study.sequencing import Reads
from tests.platform.stores import FAILURE, alter, put, truncate
from tests.splicing.test_kallisto import sequenced  # noqa: F401


@pytest.fixture(scope="module")
def quantified(sequenced, tmp_path_factory):  # noqa: F811
    """The reads, and a cache of both samples."""
    reads = Reads(samples=sequenced[0] / "sheet.csv", transcriptome=sequenced[0] / "transcripts.fa")
    cache = tmp_path_factory.mktemp("cache")
    return reads, cache, quantify(reads, cache, sha256, lambda *_: None)


@pytest.fixture
def cache(quantified, tmp_path):
    return shutil.copytree(quantified[1], Folders.of(tmp_path).internal / "cache/kallisto")


def test_the_cache_is_collected_with_the_results_that_rest_on_it(quantified, cache, tmp_path, monkeypatch):
    monkeypatch.setattr(warehouse, "PUBLICATIONS_KEPT", 1)
    folders, folder = Folders.of(tmp_path), quantified[0].samples.parent

    def left_after(samples, failures=(), files=("report.html",)):
        paths = [folder / "transcripts.fa", *folder.glob(f"[{samples}]_?.fq.gz")]
        inputs = {path.name: sha256(path) for path in paths}
        put(folders, samples, Result(files=dict.fromkeys(files, b"")), inputs=inputs)
        Warehouse(folders).publish(Publication([samples], list(failures)))
        Warehouse(folders).collect({samples})
        return len(list(cache.glob("*.index"))), len(list(cache.glob("*.tsv.gz")))

    (cache / "tmp-of-a-killed-run").mkdir()
    assert left_after("AB") == (1, 2)
    assert left_after("none", failures=[FAILURE]) == left_after("none", files=()) == (1, 2)
    assert left_after("A") == (1, 1)
    assert left_after("none") == (0, 0) and not any(cache.iterdir())


@pytest.mark.slow
def test_damaged_files_of_the_cache_are_made_again(quantified, cache):
    reads, _, expected = quantified
    truncate(next(cache.glob("*.tsv.gz")))
    alter(index := next(cache.glob("*.index")))
    damaged, done = sha256(index), []
    tpm = quantify(reads, cache, sha256, lambda *counts: done.append(counts))
    assert (tpm.values == expected.values).all() and done == [(1, 1)] and sha256(index) != damaged
