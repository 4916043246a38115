"""What users wait for, in units of one `coxph.fit` loop in R: `python -m benchmarks.whole_run`.

The study has a discovery cohort of the paper's size, 348 validation patients, three covariates and default settings.
Each time is the median of the rounds, by the clock, with the kernels already compiled.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import yaml

from benchmarks.cost import Cost, measure
from benchmarks.league_data import DATA
from benchmarks.speed import R_LOOP, in_r
from benchmarks.studies import write_cohort, write_study
from benchmarks.workload import FEATURES, PATIENTS, workload
from splicesig.orchestration.sessions import ATTENDED_SETTLE_SECONDS

SPLICESIG = [sys.executable, "-m", "splicesig"]
VALIDATION_PATIENTS = 348
STUDIES = DATA.parent / "studies"


def run(study: Path) -> Cost:
    time.sleep(ATTENDED_SETTLE_SECONDS)  # Else the run itself waits, to see whether the files are still being written.
    return measure([*SPLICESIG, "run", "."], study)


def one_round(folder: Path) -> Iterator[tuple[str, Cost]]:
    sizes = {"first": PATIENTS, "second": VALIDATION_PATIENTS}
    cohorts = {name: write_cohort(folder, name, patients, FEATURES) for name, patients in sizes.items()}
    yield "First run, from text files to report", run(write_study(folder, cohorts))
    cohorts["third"] = write_cohort(folder, "third", PATIENTS, FEATURES)
    yield f"Adding a cohort of {PATIENTS}", run(write_study(folder, cohorts))
    yield "Rerun with 1,000 permutations", run(write_study(folder, cohorts, resampling={"permutations": 1000}))
    yield "The demo", measure([*SPLICESIG, "demo", "demo"], folder)
    if STUDIES.is_dir():
        yield "Seven breast cohorts", run(public_study(folder, "breast"))
        by_type = {"main": {"by_event_type": True}}
        yield "Mesothelioma, by type of event", run(public_study(folder, "mesothelioma", signatures=by_type))


def public_study(folder: Path, name: str, **settings: object) -> Path:
    """Copy a study of the public data, with some settings replaced."""
    text = (STUDIES / name / "study.yaml").read_text().replace("../../data", str(DATA))
    (study := folder / name).mkdir()
    (study / "study.yaml").write_text(yaml.safe_dump(yaml.safe_load(text) | settings, sort_keys=False))
    return study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    units, rounds = [], []
    for _ in range(parser.parse_args().rounds):
        units.append(in_r(workload())[0][R_LOOP])
        with tempfile.TemporaryDirectory() as scratch:
            rounds.append(dict(one_round(Path(scratch))))
    unit = median(units)
    print(f"One unit is {unit:.2f} s.\n\n| | Units | Seconds | CPU seconds |\n|---|---:|---:|---:|")
    for name in rounds[0]:
        seconds, cpu = (median(getattr(each[name], kind) for each in rounds) for kind in ("seconds", "cpu_seconds"))
        print(f"| {name} | {seconds / unit:.1f} | {seconds:.1f} | {cpu:.1f} |")


if __name__ == "__main__":
    main()
