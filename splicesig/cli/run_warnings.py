"""What a run would show only after discovery, told from the cohorts alone."""

from collections.abc import Iterator
from functools import partial, reduce

import pandas as pd

from splicesig.assets.definition import Partition
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.io.names import MATCH
from splicesig.resources.planning.plan import Node, Plan
from splicesig.settings import Assay

SAFE_SHARE = 0.95
"""A cohort with this share of discovery's features is unlikely to lack too much of a signature."""
SAFE_WITH_STAND_INS = 0.8
"""The same where measured features stand in for missing ones."""


_RENAMING = {"psi": "`gene_structure`, `chain` or `feature_map`", "expression": "`probes`"}


def foreseen_problems(plan: Plan) -> Iterator[tuple[str, str]]:
    """What each is about, and a note."""
    for name, spec in plan.study.signatures.items():
        if not (spec.imported or spec.genes) and not plan.is_stored(Node("signature", signature=name)):
            yield from _unmeasured(plan, name)
    for cohort in plan.study.cohorts:
        stored = plan.stored(Node("samples", cohort))
        if stored and (longest := stored.table("samples")["time_years"].max()) < min(plan.study.horizons):
            fix = "Check `time_unit` and `horizons`, which are in years."
            yield cohort, f"Follow-up ends at {longest:.2g} years, before the first horizon. {fix}"


def _unmeasured(plan: Plan, name: str) -> Iterator[tuple[str, str]]:
    study, assay = plan.study, plan.study.assay_of(name)
    features = {cohort: stored.features for cohort in study.cohorts if (stored := plan.stored(Node(assay, cohort)))}
    measured_in = study.signatures[name].measured_in
    if not {*study.discovery, *measured_in} <= set(features):
        return
    steps = recipe_of(Partition(study, plan.folders.study, signature=name)).steps
    pools_all = "filter" in steps and getattr(steps["filter"].method, "min_cohorts", "all") != "all"
    discovery = [features[cohort] for cohort in study.discovery]
    ours = reduce(partial(_either if pools_all else _shared, assay=assay), discovery)
    ours = reduce(partial(_shared, assay=assay), (features[cohort] for cohort in measured_in), ours)
    safe = SAFE_WITH_STAND_INS if steps.get("select") and steps["select"].method.weighs_all else SAFE_SHARE
    for cohort in study.external:
        theirs = features.get(cohort)
        if theirs is None or (shared := len(_shared(ours, theirs, assay))) >= safe * len(ours):
            continue
        if shared:
            note = (
                f"Measures {shared:,} of discovery's {len(ours):,} features, which may be too little of the signature "
                f"for a score. To select among those alone, give {name} "
                f"`filter: {{measured_in: [{', '.join([*measured_in, cohort])}]}}`."
            )
        else:
            note = (
                f"Has none of discovery's features, so nobody would get a score. Its names are like {theirs[0]}, and "
                f"discovery's like {ours[0]}. Rename them with {_RENAMING[assay]}."
            )
        yield f"{name}, {cohort}", note


def _either(ours: pd.Index, theirs: pd.Index, assay: Assay) -> pd.Index:
    return ours.append(theirs[MATCH[assay](theirs, ours) < 0])


def _shared(ours: pd.Index, theirs: pd.Index, assay: Assay) -> pd.Index:
    return ours[MATCH[assay](ours, theirs) >= 0]
