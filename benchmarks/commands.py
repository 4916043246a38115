"""Every interface to a study, on a small and a large one: `python -m benchmarks.commands`.

The peer is a new Python process in which pandas reads the study's two matrices and does nothing else.
"""

import argparse
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cost import measure
from benchmarks.studies import write_cohort, write_study
from benchmarks.whole_run import SPLICESIG, run
from tests.downloads.mirror import Mirror

SIZES = {"small": (80, 2_000), "large": (500, 110_000)}
"""Patients in each of two cohorts, and events."""
PEER = "pandas reads the matrices"
READ = "import pandas as pd; X, other = (pd.read_csv(f'{name}.psi.tsv', sep='\\t', index_col=0).T for name in 'ab')"
SIGNATURE = "results/signatures/main.json"
COMMANDS = {
    "`run`, with nothing to do": "run .",
    "`sql`": "sql . survival_results",
    "`show`": "show . G100",
    "`score`": f"score {SIGNATURE} b.psi.tsv -o scores.tsv",
    "`share`": f"share {SIGNATURE} kit",
    "`export` to DuckDB": "export . copy.duckdb",
    "`export` to Excel": "export . copy.xlsx",
    "`export` to CSV": "export . copy",
    "`manuscript`": "manuscript . paper",
    "`figures`, all as SVG": "figures . drawn",
}
PYTHON = {
    "Python: reading, then `SignatureModel.fit`": f"{READ}; import splicesig, sksurv.util as u; "
    "c = pd.read_csv('a.clinical.tsv', sep='\\t', index_col=0); "
    "splicesig.SignatureModel().fit(X, u.Surv.from_arrays(c.died, c.days), c[['age', 'sex', 'stage']])",
    "Python: reading, then `score`": f"{READ}; import splicesig as s; s.score(s.load_signature('{SIGNATURE}'), other)",
    "Python: `read_tables`": "import splicesig; splicesig.read_tables('.')['screen']",
}
LAUNCH = """mutation { launchRun(executionParams: {
    selector: {repositoryLocationName: "splicesig", repositoryName: "__repository__", jobName: "__ASSET_JOB",
        assetSelection: [{path: ["selection"]}]},
    executionMetadata: {tags: [{key: "dagster/partition", value: "main"}]}
}) { ... on LaunchRunSuccess { run { id } } } }"""


def in_the_ui(study: Path) -> Iterator[tuple[str, float]]:
    """`selection` is materialized after a change to its settings, from the request to the run's success."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    started, command = time.perf_counter(), [*SPLICESIG, "ui", str(study), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            token = next(found[1] for line in server.stdout if (found := re.search(r"token=(\S+)", line)))

            def ask(query: str) -> dict:
                headers = {"Authorization": f"token {token}", "Content-Type": "application/json"}
                body = json.dumps({"query": query}).encode()
                request = urllib.request.Request(f"http://127.0.0.1:{port}/graphql", body, headers)
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
                    return json.load(answer)["data"]

            ask("{version}")
            yield "`ui`, until it answers", time.perf_counter() - started
            started, launched, status = time.perf_counter(), ask(LAUNCH)["launchRun"]["run"]["id"], ""
            while status != "SUCCESS":
                time.sleep(0.25)
                status = ask(f'{{runOrError(runId: "{launched}") {{... on Run {{status}}}}}}')["runOrError"]["status"]
                if status == "FAILURE":
                    sys.exit("The run in the UI failed.")
            yield "Materializing `selection` in the UI", time.perf_counter() - started
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def fetching(folder: Path, cohorts: dict[str, dict[str, object]]) -> float:
    """Time `fetch` of the matrices into an empty cache, from a mirror on loopback."""
    addresses = {name: f"https://data.example.org/{each['psi']}" for name, each in cohorts.items()}
    (study := folder / "fetched").mkdir()
    write_study(study, {name: each | {"psi": addresses[name]} for name, each in cohorts.items()})
    with Mirror().serving() as mirror:
        mirror.files = {addresses[name]: (folder / each["psi"]).read_bytes() for name, each in cohorts.items()}
        settings = [f"SPLICESIG_MIRROR={mirror.base}", f"SPLICESIG_CACHE={folder / 'cache'}", "no_proxy=127.0.0.1"]
        return measure(["env", *settings, *SPLICESIG, "fetch", study], folder).seconds


def seconds(folder: Path, patients: int, features: int) -> Iterator[tuple[str, float]]:
    cohorts = {name: write_cohort(folder, name, patients, features) for name in "ab"}
    files = sorted(folder.iterdir())
    yield PEER, measure([sys.executable, "-c", READ], folder).seconds
    yield "`init`", measure([*SPLICESIG, "init", *files, "--study", "started"], folder).seconds
    yield "`check`", measure([*SPLICESIG, "check", write_study(folder, cohorts)], folder).seconds
    yield "`run`", run(folder).seconds
    for name, arguments in COMMANDS.items():
        yield name, measure([*SPLICESIG, *arguments.split()], folder).seconds
    for name, script in PYTHON.items():
        yield name, measure([sys.executable, "-c", script], folder).seconds
    yield from in_the_ui(write_study(folder, cohorts, signatures={"main": {"select": {"features": 50}}}, watch=False))
    yield "`fetch`, from a mirror on loopback", fetching(folder, cohorts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    columns = {}
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns[size] = dict(seconds(Path(scratch), *SIZES[size]))
    print("| Seconds (times the peer's) |", " | ".join(columns), "|\n|---|" + "---:|" * len(columns))
    for name in sorted(first := next(iter(columns.values())), key=first.get, reverse=True):
        cells = (f"{each[name]:.1f} ({each[name] / each[PEER]:.1f})" for each in columns.values())
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
