"""What Dagster does not make public. If these fail after an upgrade, mend `orchestration/internals.py`."""

import re
from pathlib import Path

import dagster as dg

import splicesig
from splicesig.orchestration import internals

UPGRADED = "Dagster has changed a private part that orchestration/internals.py relies on."


def test_no_other_module_imports_a_private_part_of_dagster():
    package = Path(splicesig.__file__).parent
    sources = (file for child in package.iterdir() for file in (child.rglob("*.py") if child.is_dir() else [child]))
    private = re.compile(r"(from|import) (dagster\._|dagster_)")
    using = {file.name for file in sources if file.suffix == ".py" and private.search(file.read_text())}
    assert using == {"internals.py"}


def test_a_run_is_made_as_the_ui_makes_it_and_events_get_the_tags_of_a_step(tmp_path):
    @dg.asset(code_version="1")
    def parent():
        return dg.MaterializeResult(data_version=dg.DataVersion("a"))

    @dg.asset(code_version="2", deps=[parent])
    def child(context: dg.AssetExecutionContext):
        internals.forget_input_versions(context, [parent.key])
        return dg.MaterializeResult(data_version=dg.DataVersion("b"))

    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}")
    with internals.open_instance(tmp_path) as instance:
        assert internals.last_attempt(instance, child.key, None) == 0, UPGRADED
        selection = {parent.key, child.key}
        job = internals.job_of_assets(dg.Definitions([parent, child], executor=dg.in_process_executor))(selection)
        run = internals.create_run(instance, job, {}, selection, None)
        assert any(event.is_job_success for event in internals.execute_run(instance, job, run)), UPGRADED
        assert run.remote_job_origin.location_name == internals.LOCATION, UPGRADED

        above, below = (instance.fetch_materializations(each.key, limit=1).records[0] for each in (parent, child))
        assert internals.version_tags("b", "2", [(parent.key, above)]) == below.asset_materialization.tags, UPGRADED
        assert 0 < internals.last_attempt(instance, child.key, None) < below.storage_id, UPGRADED
        assert not internals.has_waiting_backfill(instance), UPGRADED
