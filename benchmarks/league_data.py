"""The comparisons of the league: pairs of training and held-out patients, public or simulated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd
from joblib import Memory

from splicesig.cohort.samples import assemble_samples
from splicesig.discovery.folds import folds
from splicesig.discovery.training import TrainingSet, pool
from splicesig.io.expression.read import read_expression
from splicesig.io.psi.read import read_psi
from splicesig.outcome import Survival
from splicesig.simulation.cohorts import SCENARIOS, simulate
from splicesig.study.cohort import Cohort

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
CACHE = Memory(Path(gettempdir()) / "splicesig-league", verbose=0)
"""The public cohorts as they were read. Delete the folder after changing a reader."""
POOLED, ONE, WITHIN, SIMULATED = "pooled", "one cohort", "within a cohort", "simulated"
PUBLIC = "public"
FIRST_SEED = 100
"""The simulations from this seed on shaped the default recipe, as did every public cohort."""
FAMILIES = ("breast", "lung", "ovarian", "colorectal", "bladder")
"""Those whose cohorts can predict each other."""
SPLICESEQ = {"MESO": "OS", "COAD": "PFI", "READ": "PFI", "SKCM": "OS"}

Pairs = Iterator[tuple[TrainingSet, TrainingSet]]


@dataclass(frozen=True)
class Comparison:
    name: str
    """The cohort that is predicted."""
    family: str
    kind: str
    pairs: Callable[[], Pairs]

    @property
    def group(self) -> str:
        return SIMULATED if self.kind == SIMULATED else PUBLIC


@CACHE.cache
def _eligible(assay, path, clinical, probes=None):
    cohort = Cohort.model_validate({"role": "discovery", assay: path, "clinical": clinical})
    matrix = (read_psi(path) if assay == "psi" else read_expression(path, probes=probes)).matrix
    names = (matrix.samples, None) if assay == "psi" else (None, matrix.samples)
    rows = assemble_samples(cohort, *names).table.query("eligible")
    return TrainingSet(
        Survival(rows["time_years"].to_numpy(float), rows["event"].to_numpy(bool)),
        pd.DataFrame(index=range(len(rows))),
        matrix=matrix.select(samples=rows[f"{assay}_sample"]),
        assay=assay,
        cohort=np.full(len(rows), "cohort", object),
        patient=rows["patient"].to_numpy(object),
    ).in_order()


def tcga(cancer, endpoint):
    clinical = {
        "file": DATA / "tcga/TCGA-CDR-SupplementalTableS1.xlsx",
        "id": "bcr_patient_barcode",
        "time": f"{endpoint}.time",
        "time_unit": "days",
        "event": endpoint,
    }
    return _eligible("psi", DATA / f"tcga/PSI_download_{cancer}.zip", clinical)


def geo(series, endpoint, unit, probes=None):
    folder = DATA / "expression" / series
    clinical = {
        "file": folder / "clinical.tsv",
        "id": "sample",
        "time": f"{endpoint}_{unit}",
        "time_unit": unit,
        "event": f"{endpoint}_event",
    }
    return _eligible("expression", folder / "expression.tsv.gz", clinical, probes and DATA / probes)


def league_cohort(family, name):
    folder, assay = DATA / "league" / family / name, "psi" if family == "psi" else "expression"
    clinical = {"file": folder / "clinical.tsv", "id": "sample", "time": "time_years", "time_unit": "years"}
    cohort = _eligible(assay, folder / f"{assay}.tsv.gz", clinical | {"event": "event"})
    return replace(cohort, cohort=np.full(len(cohort.cohort), name, object), patient=name + cohort.patient)


def _thirds(load, *source) -> Pairs:
    patients = load(*source)
    for fit, held in folds(patients, 3, np.random.default_rng(1)):
        yield patients.take(fit), patients.take(held)


def _from_the_rest(family, name, others) -> Pairs:
    yield pool([league_cohort(family, other) for other in others]), league_cohort(family, name)


def _from_the_nearest(family, name, others) -> Pairs:
    """The cohort that shares most features with it, and of several the largest."""
    held_out, cohorts = league_cohort(family, name), [league_cohort(family, other) for other in others]
    features = held_out.matrix.features
    yield max(cohorts, key=lambda each: (each.matrix.features.isin(features).sum(), len(each.cohort))), held_out


def _lymphoma() -> Pairs:
    source = "os", "years", "knowledge/GPL570_probe_to_symbol.tsv.gz"
    yield geo("GSE10846-CHOP", *source), geo("GSE10846-RCHOP", *source)


def _draws(name, seeds) -> Pairs:
    for seed in seeds:
        simulated = simulate(SCENARIOS[name], seed)
        yield simulated.training, simulated.held_out


def simulations(draws: int, first_seed: int = FIRST_SEED) -> list[Comparison]:
    seeds = range(first_seed, first_seed + draws)
    return [Comparison(name, SIMULATED, SIMULATED, partial(_draws, name, seeds)) for name in SCENARIOS]


def public() -> Iterator[Comparison]:
    for family, rows in pd.read_csv(DATA / "league/INDEX.tsv", sep="\t").groupby("family"):
        for name in rows["cohort"]:
            others = [other for other in rows["cohort"] if other != name]
            if family not in FAMILIES:
                yield Comparison(name, family, WITHIN, partial(_thirds, league_cohort, family, name))
                continue
            yield Comparison(name, family, ONE, partial(_from_the_nearest, family, name, others))
            if len(others) > 1:
                yield Comparison(name, family, POOLED, partial(_from_the_rest, family, name, others))
    yield Comparison("R-CHOP", "lymphoma", ONE, _lymphoma)
    for cancer, endpoint in SPLICESEQ.items():
        yield Comparison(cancer, "SpliceSeq", WITHIN, partial(_thirds, tcga, cancer, endpoint))
