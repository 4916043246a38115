"""The asset checks, each of which speaks for all partitions of its asset.

Of a check that is itself partitioned, the UI shows only the partition that ran last, which can hide a failure.
"""

from collections.abc import Iterator

import dagster as dg

from splicesig.errors import some
from splicesig.phrases import listed
from splicesig.resources.planning.plan import Plan, Planned

CHECKS = "checks"
_OF_LEAKAGE = ("held_out_patients_are_new", "patients_did_not_train_it")
"""These turn their asset red in the graph when they fail. The others are warnings."""


def checks_of(plan: Plan) -> dg.Definitions:
    """One step for all checks, and its job. It computes nothing, and reports what the current results found."""
    specs = [
        dg.AssetCheckSpec(check, asset=name, description=description)
        for name, asset in plan.assets.items()
        for check, description in asset.checks.items()
    ]

    @dg.multi_asset_check(specs=specs, required_resource_keys={"study"}, can_subset=True)
    def report_checks(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        current: Plan = context.resources.study.plan
        for key in sorted(context.selected_asset_check_keys):
            asset = current.assets.get(key.asset_key.to_user_string())
            if asset and (result := result_of(current, asset, key.name)):
                yield result
            else:
                context.log.info(f"{key.name} applies to no current result.")

    job = dg.define_asset_job(
        CHECKS, dg.AssetSelection.all_asset_checks(), description="Reports what the current results' checks found."
    )
    return dg.Definitions(asset_checks=[report_checks], jobs=[job])


def result_of(plan: Plan, asset: Planned, name: str) -> dg.AssetCheckResult | None:
    """The check over every partition that has a current result, or None if it applies to none of them."""
    stored = {key or "the study": plan.stored(node) for key, node in asset.nodes.items()}
    found = {key: each.about["checks"][name] for key, each in stored.items() if each and name in each.about["checks"]}
    if not found:
        return None
    failed = [key for key, check in found.items() if not check["passed"]]
    sentences = [f"{key}: {found[key]['detail']}" for key in failed] or [f"It passes for {listed(found)}."]
    if lacking := [key for key, each in stored.items() if not each]:
        sentences.append(f"There is no current result for {some(lacking)}.")
    return dg.AssetCheckResult(
        asset_key=asset.spec.key,
        check_name=name,
        passed=not failed,
        severity=dg.AssetCheckSeverity.ERROR if name in _OF_LEAKAGE else dg.AssetCheckSeverity.WARN,
        description=" ".join(sentences),
        metadata={key: check["detail"] for key, check in found.items()},
    )
