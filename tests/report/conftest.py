from functools import cache

import numpy as np
import pandas as pd
import pytest

from splicesig.cli.commands import figures
from splicesig.resources.folder import Folders
from tests.report.layout import watching_layout
from tests.report.markup import ENDPOINT, GENE, LEVEL, SECOND_ENDPOINT
from tests.report.shapes import SHAPES, Built
from tests.studies import add_cohort, build, edit_study, write_study


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A built study with markup in every label: a signature, a recipe that finds none, and three cohorts.

    Its folder `all` has every figure.
    """
    signatures = {
        "main": {"recipe": "robust-forward", "screen": {"local_fdr": None}, "resampling": {"repeats": 1}},
        "strict": {"recipe": "robust-forward", "screen": {"p": 1e-40}},
    }
    folder = write_study(tmp_path_factory.mktemp("study"), covariates=["age", "site"], signatures=signatures)
    add_cohort(folder, "west")
    for cohort in ("north", "south", "west"):
        psi = pd.read_csv(folder / f"{cohort}.psi.tsv", sep="\t")
        psi["event"] = psi["event"].str.replace("GENE1;", f"{GENE};")
        psi.to_csv(folder / f"{cohort}.psi.tsv", sep="\t", index=False)
        clinical = pd.read_csv(folder / f"{cohort}.clinical.tsv", sep="\t")
        clinical["site"] = np.where(clinical.index % 2, LEVEL, "colon")
        clinical["other_cause"] = ((clinical["died"] == 0) & (clinical.index % 3 == 0)).astype(int)
        clinical.loc[0, "years"] = None
        clinical.drop(index=1).to_csv(folder / f"{cohort}.clinical.tsv", sep="\t", index=False)

    def relabel(settings):
        south, west = settings["cohorts"]["south"], settings["cohorts"]["west"]
        south["endpoint"], west["endpoint"] = ENDPOINT, "relapse"
        south["secondary_endpoints"] = {SECOND_ENDPOINT: {"time": "years", "time_unit": "years", "event": "died"}}
        west["clinical"]["competing_event"] = "other_cause"

    edit_study(folder, relabel)
    with watching_layout() as found:
        build(folder)
        figures(Folders.of(folder), folder / "all", ["svg"], [])
    (folder / "layout.txt").write_text("\n".join(found))
    return folder


@pytest.fixture(scope="session")
def shape(tmp_path_factory):
    """Builds each of `SHAPES` once, without drawing."""

    @cache
    def built(name):
        folder = tmp_path_factory.mktemp(name)
        SHAPES[name](folder, *([built("alone").folder] if name == "imported" else []))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("splicesig.assets.report.figures.draw_shown", lambda *_: ())
            build(folder)
        return Built(folder)

    return built
