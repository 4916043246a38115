"""The real webserver and daemon, in a browser."""

import json
import os
import re
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import suppress

import dagster as dg
import psutil
import pytest
from playwright.sync_api import expect

from splicesig.resources.folder import Folders
from tests.studies import add_cohort, build, command, contents, edit_study, query, write_cohort, write_study

pytestmark = pytest.mark.slow
expect.set_options(timeout=120_000)


def eventually(check, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if found := check():
                return found
        time.sleep(0.2)
    pytest.fail("Waited in vain")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A study that has never run, and the address of its UI. The tests take it further in turn."""
    study = write_study(tmp_path_factory.mktemp("served"), watch=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Nothing listens there, so a request of the UI's own that heeded a proxy would fail.
    with socket.create_server(("127.0.0.1", 0)) as unused:
        proxy = f"http://127.0.0.1:{unused.getsockname()[1]}"
    environment = {name: value for name, value in os.environ.items() if name.lower() != "no_proxy"}
    environment |= dict.fromkeys(("http_proxy", "HTTP_PROXY", "https_proxy"), proxy)
    log = study.parent / "ui.log"
    with log.open("w") as file:
        options = {"stdout": file, "stderr": file, "env": environment, "start_new_session": True}
        server = subprocess.Popen(command("ui", study, "--port", port), **options)
    try:
        yield study, eventually(lambda: re.search(r"(http://[\d.:]+)(\S+token=(\S+))\n", log.read_text())), log, server
        server.terminate()
        assert server.wait(60) == 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def ask(address, query="{version}", **headers):
    request = urllib.request.Request(f"{address}/graphql", json.dumps({"query": query}).encode(), headers)
    request.add_header("Content-Type", "application/json")
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
            return json.load(answer)["data"]
    except urllib.error.HTTPError as refusal:
        return refusal.code


def runs(study):
    with dg.DagsterInstance.from_config(str(Folders.of(study).dagster_home)) as history:
        return history.get_runs()


def succeeded(study, tag):
    return [run for run in runs(study) if tag in run.tags and run.is_success]


def from_scratch(study, tmp_path):
    build(study, tmp_path / "scratch")
    return contents(study, tmp_path / "scratch")


def test_a_request_without_the_token_is_refused(served, page):
    address, _, token = served[1].groups()
    cookie = f"splicesig-{address.rpartition(':')[2]}={token}"
    assert ask(address, Authorization=f"token {token}") == ask(address, Cookie=cookie) == {"version": dg.__version__}
    assert ask(address) == ask(address, Authorization="token wrong") == 403
    assert ask(address, Cookie=cookie, Origin="http://127.0.0.1:1") == 403
    assert page.goto(address).status == 403
    connect = """url => new Promise(end => Object.assign(
        new WebSocket(url, 'graphql-ws'), {onopen: () => end(true), onerror: () => end(false)}))"""
    assert not page.evaluate(connect, f"{address.replace('http', 'ws')}/graphql")
    page.goto(served[1][0].strip())
    assert "token" not in page.url and page.evaluate(connect, f"{address.replace('http', 'ws')}/graphql")


@pytest.fixture
def signed_in(served, page):
    page.goto(served[1][0].strip())


def materialize(page, address, asset, partition):
    page.goto(f"{address}/assets/{asset}?view=partitions&partition={partition}")
    page.get_by_role("button", name="Materialize").first.click()


def launched_by_hand(study, partition):
    runs = succeeded(study, "dagster/partition")
    by_hand = [run for run in runs if not {"splicesig/requested_by", "dagster/backfill"} & run.tags.keys()]
    return [run for run in by_hand if run.tags["dagster/partition"] == partition]


def is_idle(study):
    with dg.DagsterInstance.from_config(str(Folders.of(study).dagster_home)) as history:
        backfills = {backfill.status.value for backfill in history.get_backfills()}
        return "REQUESTED" not in backfills and all(run.is_finished for run in history.get_runs())


def test_one_partition_of_a_new_study_can_be_materialized(served, signed_in, page):
    study, address = served[0], served[1][1]
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    materialize(page, address, "samples", "south")
    page.get_by_role("button", name="Confirm").click()  # Dagster warns that psi is missing; the run computes it.
    page.get_by_role("button", name="Launch 1 run").click()
    eventually(lambda: launched_by_hand(study, "south"))
    assert query(study, "SELECT cohort, count(*) FROM samples GROUP BY ALL").values.tolist() == [["south", 120]]
    assert [url for url in requested if not url.startswith((address, "data:", "blob:"))] == []


def test_the_opening_graph_is_legible_and_materializing_it_gives_the_whole_study(served, signed_in, page, tmp_path):
    study, (address, path, _) = served[0], served[1].groups()
    page.set_viewport_size({"width": 1440, "height": 900})
    page.goto(address + path)
    pixels = "it => parseFloat(getComputedStyle(it).fontSize) * it.getBoundingClientRect().width / it.offsetWidth"
    lefts = []
    for name in ("splits", "signature", "validation_metrics", "report"):
        expect(label := page.locator("foreignObject").get_by_text(name, exact=True).first).to_be_in_viewport()
        eventually(lambda label=label: label.evaluate(pixels) >= 12, 20)
        lefts.append(label.bounding_box()["x"])
    assert lefts == sorted(lefts)

    page.get_by_role("button", name="Materialize all").click()
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("dialog").get_by_text("All", exact=True).click()
    page.get_by_role("button", name="Launch backfill").click()
    eventually((study / "results/report.html").exists)
    assert contents(study) == from_scratch(study, tmp_path)
    eventually(lambda: is_idle(study))
    assert all(run.is_success for run in runs(study))


def test_a_partition_of_cohort_and_signature_can_be_materialized_again_and_keeps_its_figure(served, signed_in, page):
    study, address = served[0], served[1][1]
    materialize(page, address, "validation_metrics", "south:main")
    page.get_by_role("button", name="Launch 1 run").click()
    eventually(lambda: launched_by_hand(study, "south:main"))
    page.goto(f"{address}/assets/validation_metrics?view=partitions&partition=south:main")
    expect(page.get_by_text("figures/main/summary-survival.svg").first).to_be_visible()
    page.get_by_text("[Show Markdown]").first.click()
    picture = page.get_by_role("img", name="figure", exact=True).first
    eventually(lambda: picture.evaluate("image => image.naturalWidth") > 300, seconds=30)
    page.goto(f"{address}/assets/report")
    expect(page.get_by_text("In the results folder").first).to_be_visible()


def test_a_schedule_added_to_the_running_study_picks_up_a_new_cohort(served, tmp_path):
    study, (address, _, token) = served[0], served[1].groups()
    add_cohort(study, "west")
    edit_study(study, lambda settings: settings.update(schedule="* * * * *"))
    eventually(lambda: succeeded(study, "dagster/schedule_name"))
    edit_study(study, lambda settings: settings.update(schedule=None))
    assert set(query(study, "FROM risk_scores")["cohort"]) == {"north", "south", "west"}
    assert contents(study) == from_scratch(study, tmp_path)
    keys = '{assetNodeOrError(assetKey: {path: ["psi"]}) {... on AssetNode {partitionKeys}}}'
    assert "west" in ask(address, keys, Authorization=token)["assetNodeOrError"]["partitionKeys"]


def test_the_sensor_picks_up_a_changed_file_and_a_failed_run_can_be_re_executed(served):
    study, (address, _, token) = served[0], served[1].groups()
    (study / "west.psi.tsv").write_text("spoilt")
    edit_study(study, lambda settings: settings.update(watch=True))
    eventually(lambda: [run for run in runs(study) if "dagster/sensor_name" in run.tags and run.is_failure])
    failed = next(run for run in runs(study) if run.is_failure and run.tags.get("dagster/partition") == "west")
    write_cohort(study, "west", seed=8, patients=50)
    again = f'{{parentRunId: "{failed.run_id}", strategy: ALL_STEPS}}'
    launched = ask(
        address, f"mutation {{launchRunReexecution(reexecutionParams: {again}) {{__typename}}}}", Authorization=token
    )
    assert launched["launchRunReexecution"]["__typename"] == "LaunchRunSuccess"
    eventually(lambda: succeeded(study, "dagster/parent_run_id") and succeeded(study, "dagster/sensor_name"))
    assert len(query(study, "FROM risk_scores WHERE cohort = 'west'")) == 50


def test_a_leak_in_one_cohort_shows_on_its_check_also_after_execute_all(served, signed_in, page):
    study, address = served[0], served[1][1]

    def leak(settings):
        settings["cohorts"] = {"east": settings["cohorts"]["north"] | {"role": "validation"}, **settings["cohorts"]}

    edit_study(study, leak)
    eventually(lambda: len(query(study, "FROM checks WHERE cohort = 'east' AND NOT passed")) and is_idle(study))
    before = {run.run_id for run in runs(study)}
    page.goto(f"{address}/assets/duplicates?view=checks")
    expect(page.get_by_text("east: 120 held-out samples of east were also in training").first).to_be_visible()
    page.get_by_role("button", name="Execute all").click()
    (launched,) = eventually(lambda: [run for run in runs(study) if run.run_id not in before and run.is_finished])
    assert launched.is_success
    page.reload()
    expect(page.get_by_text("Failed", exact=True).first).to_be_visible()
    page.goto(f"{address}/assets/signature?view=checks&checkDetail=proportional_hazards")
    expect(page.get_by_text("It passes for main.")).to_be_visible()


def test_a_refresh_that_is_killed_is_launched_again_and_a_withdrawn_partition_keeps_its_history(served):
    study, (address, _, token) = served[0], served[1].groups()
    (study / "west.psi.tsv").unlink()
    killed = eventually(lambda: _worker_of_refresh(study, served[3]))
    killed.kill()
    eventually(lambda: len(query(study, "FROM failures WHERE cohort = 'west'")) and is_idle(study))
    assert [run.is_failure for run in runs(study) if run.job_name == "refresh"][:2] == [True, True]
    asked = """{assetNodeOrError(assetKey: {path: ["risk_scores"]}) {... on AssetNode {
        assetMaterializations(partitions: ["west:main"]) {runId}
        assetPartitionStatuses {... on DefaultPartitionStatuses {failedPartitions}}}}}"""
    shown = ask(address, asked, Authorization=token)["assetNodeOrError"]
    assert shown["assetPartitionStatuses"]["failedPartitions"] == ["west:main"]
    assert len(shown["assetMaterializations"]) >= 2


def _worker_of_refresh(study, server):
    """The process under the UI's that holds the writer's lock for a run."""
    if list(Folders.of(study).internal.glob("running/*")):
        for child in psutil.Process(server.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if any(file.path == str(Folders.of(study).internal / "lock") for file in child.open_files()):
                    return child
    return None


def test_the_terminal_has_no_debug_lines(served):
    lines = served[2].read_text().splitlines()
    assert set(lines[2:]) == {"The study file changed, and the UI now shows it."}
