import re

import pandas as pd
import pytest

from splicesig.cli import commands
from splicesig.resources.folder import Folders
from tests.report.shapes import Built, text_of
from tests.studies import EVENTS, build, edit_study, query, write_cohort, write_study

LONG = "a cohort with a name that is as long as any name is allowed"


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_cohorts_with_nothing_to_measure_give_reasons_and_no_empty_figure(tmp_path):
    (tmp_path / "weights.tsv").write_text(f"feature\tcoefficient\n{EVENTS[0]}\t2\n{EVENTS[1]}\t-2\n")
    write_study(tmp_path, covariates=["age"], signatures={"given": {"coefficients": "weights.tsv"}}, horizons=[1, 40])
    sizes = {LONG: 5, "calm": 20, "unmeasured": 20, "genes": 20}
    cohorts = {name: write_cohort(tmp_path, name, 3, patients) for name, patients in sizes.items()}
    cohorts["genes"]["expression"] = cohorts["genes"].pop("psi")
    edit_study(tmp_path, lambda study: study.update(cohorts=cohorts))
    calm, unmeasured = tmp_path / "calm.clinical.tsv", tmp_path / "unmeasured.psi.tsv"
    pd.read_csv(calm, sep="\t").assign(died=0).to_csv(calm, sep="\t", index=False)
    pd.read_csv(unmeasured, sep="\t").iloc[2:].to_csv(unmeasured, sep="\t", index=False)
    build(tmp_path)

    assert query(tmp_path, "SELECT asset, cohort FROM failures").values.tolist() == [["risk_scores", "unmeasured"]]
    page = text_of(Built(tmp_path).page)
    assert not re.search(r"\b(nan|None|inf)\b", page)
    for reason in ("no events", "risk_scores unmeasured", "Not scored in genes, for want of PSI"):
        assert reason in page
    commands.figures(Folders.of(tmp_path), tmp_path / "figures", ["svg"], [])
    figures = tmp_path / "figures" / "given"
    assert not (figures / "unmeasured-external").exists()
    assert not list(figures.glob("calm-external/a[du]*")), "no adjusted tests or AUC without events"
