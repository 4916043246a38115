import json

import numpy as np
import pandas as pd

from splicesig.matrix import Matrix
from splicesig.signature.file import Linear, Signature, Term, read_signature, to_json
from splicesig.signature.sketches import was_trained_on, with_sketches

MODEL = Linear(terms=[Term(feature=f"f{at}", coefficient=1) for at in range(8)])
SIGNATURE = Signature(recipe="default", assay="psi", model=MODEL)
OF_VALUES = (
    "c9868697cf6aa35b0548b0d489aac444805c361c0ba4c201b98b3563affb6d80"
    "23ff72c7ec733eaa8f879641c5daf8ede02ea0e22c574b0a7876db5561b2e698"
)
"""What version 1 of the file holds for `cohort(0)`."""


def cohort(seed, name="S{}"):
    values = np.random.default_rng(seed).random((8, 100)).round(2)
    return Matrix(values, pd.Index(MODEL.features), pd.Index(map(name.format, range(100))))


def trained_on(matrix):
    return with_sketches(SIGNATURE, matrix.samples, [np.arange(len(matrix.samples))])


def test_accessions_are_recognised_with_other_values_and_when_half_of_them_trained():
    signature = trained_on(cohort(0, name="TCGA-AA-{:04}-01A").take(columns=np.arange(0, 100, 2)))
    assert was_trained_on(signature, cohort(1, name="tcga.aa.{:04}"))
    assert not was_trained_on(signature, cohort(1, name="TCGA-AB-{:04}"))


def test_a_signature_holds_no_digest_of_its_patients_values():
    assert trained_on(cohort(0)).sketches == []


def test_the_sketch_of_values_in_a_version_1_file_still_counts(tmp_path):
    content = json.loads(to_json(SIGNATURE)) | {"version": 1, "fingerprints": [OF_VALUES]}
    del content["sketches"]
    (tmp_path / "old.json").write_text(json.dumps(content))
    signature = read_signature(tmp_path / "old.json")
    assert was_trained_on(signature, cohort(0, name="other {}"))
    assert not any(was_trained_on(signature, cohort(seed)) for seed in range(1, 30))
