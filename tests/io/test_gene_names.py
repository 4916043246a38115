"""One gene under its previous symbols, aliases and ids."""

import gzip

import numpy as np
import pandas as pd
import pytest
import yaml

from splicesig.cli.show import show
from splicesig.errors import InputError
from splicesig.genes import hgnc
from splicesig.genes.renew import renew
from splicesig.io.names import match_genes, spelt_as
from splicesig.resources.folder import Folders
from tests.io.cohorts import GENES, OUTCOME, logs, read, saved
from tests.studies import build, query

OTHER_NAMES = ["CDC2", "HER2", "ENSG00000111206.12", "2625", "Krt5", "STMY3", "PLK", "9-Sep", "7153", "p53"]


def test_each_name_meets_its_gene_either_way_round():
    assert list(match_genes(OTHER_NAMES, GENES)) == list(match_genes(GENES, OTHER_NAMES)) == list(range(10))


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("1-Mar", ["MARCHF1", "MTARC1"]),  # The date of two previous symbols.
        ("p40", ["IL9", "RPSA", "LANCL1"]),  # An alias of several genes.
        ("MET", ["RNMT", "SLTM"]),  # An approved symbol, though also their alias.
    ],
)
def test_an_ambiguous_name_is_never_matched(name, others):
    for other in others:
        assert match_genes([name], [other])[0] == -1 and spelt_as([name], [other]) == {name: name}


def test_numbers_of_rows_or_probes_are_not_taken_for_entrez_ids():
    for numbers in (range(1, 1001), np.random.default_rng(0).choice(45_000, 500, replace=False)):
        assert not any(hgnc.approved_symbols(map(str, numbers)))


def test_dates_that_several_genes_became_are_left_out(tmp_path):
    found = read(tmp_path, logs(genes=[*GENES[:6], "1-Mar", "1-Mar", "2-Sep"]))
    assert list(found.values.index) == ["2-Sep", *GENES[:6]] and "2-Sep is SEPTIN2" in found.notes


def test_names_meet_across_cohorts_lists_and_show_and_a_signature_keeps_its_own(tmp_path, capsys):
    cohorts = {}
    for seed, (name, genes) in enumerate({"old": OTHER_NAMES, "new": GENES}.items()):
        samples = [f"{name}{at}" for at in range(30)]
        saved(tmp_path, f"{name}.tsv", logs(samples, genes, seed))
        saved(tmp_path, f"{name}.c.tsv", OUTCOME.set_axis(pd.Index(samples, name="id")).add([seed, 0]))
        clinical = {"file": f"{name}.c.tsv", "id": "id", "preset": "OS"}
        cohorts[name] = {"role": ("discovery", "validation")[seed], "expression": f"{name}.tsv", "clinical": clinical}
    saved(tmp_path, "list.txt", "+ENSG00000170312\n-NGL\n+SEPT9\n")
    study = {"cohorts": cohorts, "signatures": {"main": {}, "listed": {"genes": "list.txt"}}, "settle_seconds": 0}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study | {"resampling": {"permutations": 0, "repeats": 0}}))
    build(tmp_path, assets={"risk_scores"})
    assert set(query(tmp_path, "FROM risk_scores")["coverage"].round(6)) == {1}
    assert set(query(tmp_path, "FROM signature_features WHERE signature = 'main'")["feature"]) <= set(OTHER_NAMES)
    show(Folders.of(tmp_path), "NGL", False, None, False)
    assert "20/60" in capsys.readouterr().out


def test_the_table_is_renewed_from_hgncs_own_file(tmp_path):
    genes = pd.read_csv(hgnc.TABLE, sep="\t", skiprows=1, dtype=str, keep_default_na=False)
    complete = saved(tmp_path, "complete.txt", genes.assign(name='a "gene"', date_modified="2030-01-02"))
    assert renew(complete, tmp_path / "new.gz") == "2030-01-02"
    old, new = (gzip.decompress(path.read_bytes()).splitlines() for path in (hgnc.TABLE, tmp_path / "new.gz"))
    assert new[1:] == old[1:] and new[0].endswith(b"2030-01-02")
    with pytest.raises(InputError, match="only 10 genes"):
        renew(saved(tmp_path, "part.txt", genes[:10].assign(date_modified="2030-01-02")), tmp_path / "new.gz")
