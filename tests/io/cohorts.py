"""One clean cohort, to be saved in awkward ways and read as a study reads it."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from splicesig.cohort.samples import assemble_samples
from splicesig.io.clinical.read import clinical_ids
from splicesig.io.expression.read import read_expression
from splicesig.study.cohort import Cohort

PATIENTS = [f"K{number:02}" for number in range(1, 31)]
GENES = ["CDK1", "ERBB2", "FOXM1", "GATA3", "KRT5", "MMP11", "PLK1", "SEPTIN9", "TOP2A", "TP53"]
OUTCOME = pd.DataFrame({"os_months": 9 + 3 * np.arange(30), "os_event": (np.arange(30) % 3 == 0) * 1}, PATIENTS)
OUTCOME = OUTCOME.rename_axis("id")


def logs(samples=PATIENTS, genes=GENES, seed=0):
    values = np.random.default_rng(seed).normal(8, 1, (len(genes), len(samples))).round(2)
    return pd.DataFrame(values, pd.Index(genes, name="gene"), list(samples))


def saved(folder, name, table):
    """A data frame with its index, or text."""
    (folder / name).write_text(table if isinstance(table, str) else table.to_csv(sep="\t"), encoding="utf-8")
    return folder / name


def read(folder, matrix=None, table=OUTCOME, clinical=None, covariates=(), **settings):
    """The expression as analysed, the analysed rows of `samples`, and the notes and readings of both."""
    expression = saved(folder, "expression.tsv", logs() if matrix is None else matrix)
    given = {"file": saved(folder, "clinical.tsv", table), "id": "id", "preset": "OS"} | (clinical or {})
    cohort = Cohort(role="discovery", expression=expression, clinical=given, **settings)
    form = {"probes": cohort.probes, "scale": cohort.expression_scale, "feature_column": cohort.feature_column}
    measured = read_expression(expression, clinical_ids(cohort.clinical), **form)
    values = pd.DataFrame(measured.matrix.values, measured.matrix.features, measured.matrix.samples, float).round(4)
    samples = assemble_samples(cohort, None, values.columns, covariates=covariates, profiles=lambda: values)
    return SimpleNamespace(
        values=values,
        used=samples.table.query("eligible").set_index("sample"),
        notes=" ".join([*measured.notes, *samples.notes]),
        readings={each.about: each for each in (*measured.readings, *samples.readings)},
    )
