"""A lab's own Dagster, as the guide to deployment sets it up: PostgreSQL, a code server, a daemon and a webserver."""

import pytest

from tests.platform.deployment import CODE_SERVER, DAEMON, deployed, eventually
from tests.studies import build, contents, edit_study, query, write_cohort, write_study

pytestmark = pytest.mark.slow

SCHEDULE, SENSOR, BACKFILL = "dagster/schedule_name", "dagster/sensor_name", "dagster/backfill"
REQUESTED_BY = "splicesig/requested_by"


@pytest.fixture(scope="module")
def lab(tmp_path_factory, postgres):
    """A deployment of a study that has never run. The tests take it further in turn."""
    study = write_study(tmp_path_factory.mktemp("study"), schedule="* * * * *", watch=False)
    with deployed(study, tmp_path_factory.mktemp("dagster"), postgres) as deployment:
        yield deployment


def from_scratch(lab, tmp_path):
    build(lab.study, tmp_path / "scratch")
    return contents(lab.study, tmp_path / "scratch")


def next_run(lab, tag, earlier=()):
    """Wait for a run with this tag that is not among the earlier ones."""
    known = {run.id for run in earlier}
    return eventually(lambda: [run for run in lab.runs(tag) if run.id not in known])[0]


def outcome(lab, run):
    return eventually(lambda: [each.status for each in lab.runs() if each.id == run.id and each.is_finished])[0]


def requested_by(lab, parent):
    return [run for run in lab.runs(REQUESTED_BY) if run.tags[REQUESTED_BY] == parent.id]


def partitions_made(lab, run):
    asked = "query($id: ID!) {runOrError(runId: $id) {... on Run {assetMaterializations {partition}}}}"
    return {each["partition"] for each in lab.ask(asked, id=run.id)["assetMaterializations"]}


def scored(lab, cohort):
    return len(query(lab.study, f"FROM risk_scores WHERE cohort = '{cohort}'"))


def test_the_schedule_makes_the_first_results(lab, tmp_path):
    expected = from_scratch(lab, tmp_path)
    refresh = next_run(lab, SCHEDULE)
    assert refresh.job == "refresh" and outcome(lab, refresh) == "SUCCESS"
    assert {run.status for run in requested_by(lab, refresh)} == {"SUCCESS"}
    assert contents(lab.study) == expected
    assert not list(lab.home.rglob("*.db")) and not list(lab.study.rglob("*.db"))  # No history is in SQLite.


def test_a_backfill_after_a_reload_brings_in_a_new_cohort(lab, tmp_path):
    west = write_cohort(lab.study, "west", seed=7, patients=60)
    edit_study(lab.study, lambda study: study.update(schedule=None, cohorts=study["cohorts"] | {"west": west}))
    lab.reload()
    launch = """mutation($backfill: LaunchBackfillParams!) {launchPartitionBackfill(backfillParams: $backfill) {
        ... on LaunchBackfillSuccess {backfillId} ... on PythonError {message}}}"""
    assets = [{"path": [name]} for name in ("validation_metrics", "report")]
    launched = lab.ask(launch, backfill={"assetSelection": assets, "partitionNames": ["south:main", "west:main"]})
    assert "backfillId" in launched, launched
    expected = from_scratch(lab, tmp_path)
    eventually(lambda: sum(run.is_finished for run in lab.runs(BACKFILL)) == 3)
    assert {run.tags.get("dagster/partition") for run in lab.runs(BACKFILL)} == {"south:main", "west:main", None}
    assert {run.status for run in lab.runs(BACKFILL)} == {"SUCCESS"}
    assert scored(lab, "west") == 60 and contents(lab.study) == expected


def test_the_sensor_picks_up_a_changed_file(lab, tmp_path):
    earlier = lab.runs()
    write_cohort(lab.study, "south", seed=8, patients=50)
    edit_study(lab.study, lambda study: study.update(watch=True, settle_seconds=1))
    expected = from_scratch(lab, tmp_path)
    refresh = next_run(lab, SENSOR, earlier)
    assert outcome(lab, refresh) == "SUCCESS"
    assert partitions_made(lab, refresh) == {"south", "south:main", None}
    assert scored(lab, "south") == 50 and contents(lab.study) == expected


def test_a_refresh_that_a_crash_cut_short_is_finished_after_a_restart(lab, tmp_path):
    earlier, published = lab.runs(), query(lab.study, "FROM risk_scores ORDER BY ALL")
    # A new discovery cohort would not do: the verdict counts earlier signatures, which a build from scratch lacks.
    write_cohort(lab.study, "south", seed=9, patients=70)
    cut = next_run(lab, SENSOR, earlier)
    eventually(lambda: partitions_made(lab, cut))
    lab.kill(CODE_SERVER, DAEMON)
    at_crash = lab.runs()
    lab.database.crash()
    assert [run.status for run in at_crash if run.id == cut.id] == ["STARTED"]
    assert query(lab.study, "FROM risk_scores ORDER BY ALL").equals(published)

    lab.database.start()
    lab.start(CODE_SERVER, DAEMON)
    expected = from_scratch(lab, tmp_path)
    assert outcome(lab, next_run(lab, SENSOR, at_crash)) == "SUCCESS"
    assert contents(lab.study) == expected
    assert scored(lab, "south") == 70
    now = {run.id: run for run in lab.runs()}
    assert [run for run in now.values() if not run.is_finished] == []
    assert {now[run.id].status for run in at_crash if not run.is_finished} == {"FAILURE"}
    assert all(now[run.id] == run for run in at_crash if run.is_finished)


def test_the_daemon_closes_the_backfill(lab):
    """This comes last because the daemon looks at backfills only every 30 seconds."""

    def statuses():
        found = lab.ask("{partitionBackfillsOrError {... on PartitionBackfills {results {status}}}}")["results"]
        return [backfill["status"] for backfill in found]

    eventually(lambda: "REQUESTED" not in statuses())
    assert statuses() == ["COMPLETED_SUCCESS"]
