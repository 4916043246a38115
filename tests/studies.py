"""Small simulated studies on disk, and ways to run and query them."""

import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import yaml
from scipy.special import expit

from splicesig.orchestration.sessions import refresh
from splicesig.resources.folder import Folders
from splicesig.resources.planning.listener import Listener
from splicesig.sql import dictionary

EVENTS = [f"GENE{number};SE:chr1:{number}00-{number}20:{number}40-{number}60:+" for number in range(1, 61)]
PLANTED = EVENTS[:2]


def write_cohort(folder, name, seed, patients=120, effect=0.9):
    """Writes NAME.psi.tsv and NAME.clinical.tsv, and returns the cohort's entry for the study file."""
    rng = np.random.default_rng(seed)
    samples = [f"{name}-{number:03}" for number in range(patients)]
    latent = rng.standard_normal((len(EVENTS), patients))
    age, stage = rng.integers(40, 85, patients), rng.integers(0, 3, patients)
    failure = rng.exponential(4 / np.exp(effect * (latent[0] - latent[1]) + 0.3 * stage))
    censoring = rng.uniform(1, 10, patients)
    clinical = {
        "sample": samples,
        "years": np.minimum(failure, censoring).round(4) + 0.01,
        "died": (failure <= censoring).astype(int),
        "age": age,
        "stage": np.array(["I", "II", "III"])[stage],
        "half": np.where(np.arange(patients) % 3, "train", "test"),
    }
    folder.mkdir(parents=True, exist_ok=True)
    psi = pd.DataFrame(expit(latent).round(4), pd.Index(EVENTS, name="event"), samples)
    psi.to_csv(folder / f"{name}.psi.tsv", sep="\t")
    pd.DataFrame(clinical).to_csv(folder / f"{name}.clinical.tsv", sep="\t", index=False)
    columns = {"id": "sample", "time": "years", "time_unit": "years", "event": "died"}
    return {"role": "validation", "psi": f"{name}.psi.tsv", "clinical": {"file": f"{name}.clinical.tsv", **columns}}


def write_study(folder, effect=0.9, **settings):
    """A discovery cohort `north` and a validation cohort `south`, without resampling."""
    cohorts = {name: write_cohort(folder, name, seed, effect=effect) for seed, name in enumerate(("north", "south"))}
    cohorts["north"]["role"] = "discovery"
    quick = {"resampling": {"permutations": 0, "repeats": 0}, "settle_seconds": 0, "horizons": [3]}
    (folder / "study.yaml").write_text(yaml.safe_dump({"cohorts": cohorts} | quick | settings, sort_keys=False))
    return folder


def edit_study(folder, change):
    """`change` edits the study's settings in place."""
    settings = yaml.safe_load((folder / "study.yaml").read_text())
    change(settings)
    (folder / "study.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))


def add_cohort(folder, name, seed=7):
    entry = write_cohort(folder, name, seed)
    edit_study(folder, lambda study: study["cohorts"].update({name: entry}))


def build(folder, out=None, assets=None):
    """Runs a study through Dagster, as `splicesig run` does: everything, or only these assets and what they read.

    Returns the partitions that were computed. A partition that fails is a row of the table `failures`.
    """
    return set(map(str, refresh(Folders.of(Path(folder), out), Listener(), assets).computed))


def query(folder, sql, out=None):
    with duckdb.connect(Folders.of(Path(folder), out).warehouse, read_only=True) as warehouse:
        return warehouse.sql(sql).df()


def contents(folder, out=None, without=()):
    """Every row of every table, apart from when and how fast it was computed."""
    with duckdb.connect(Folders.of(Path(folder), out).warehouse, read_only=True) as warehouse:
        columns = f"COLUMNS(lambda name: name NOT IN {('computed_at', 'seconds', *without)})"
        return {
            name: warehouse.sql(f'SELECT {columns} FROM "{name}" ORDER BY ALL').fetchall()
            for name in dictionary.tables()
        }


def command(*arguments):
    return [sys.executable, "-m", "splicesig", *map(str, arguments)]


def splicesig(*arguments, **options):
    """The command line, in a process of its own."""
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=600, **options)
