"""`splicesig check`: read a study's inputs as a run would, and leave its results as they are."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from splicesig.assets.definition import Partition
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.assets.inputs.measurements import ASSAYS
from splicesig.cli.fetch import fetch_all
from splicesig.cli.run_warnings import foreseen_problems
from splicesig.cli.terminal import err, out, progress_bars, show_table
from splicesig.errors import InputError
from splicesig.io.annotation.gene_lists import read_collection, read_list
from splicesig.io.annotation.knowledge import read_gene_list, read_gene_sets, read_interactions, read_network
from splicesig.io.expression.copy_number import read_copy_number
from splicesig.orchestration.graph import downloads_of, plan_study
from splicesig.resources.folder import Folders
from splicesig.resources.planning.plan import Node, Plan
from splicesig.resources.planning.session import Session
from splicesig.resources.planning.side_by_side import compute
from splicesig.resources.publishing.warehouse import Warehouse
from splicesig.resources.storage.rows import gather
from splicesig.resources.storage.store import Store, Stored
from splicesig.signature.file import read_signature
from splicesig.signature.imported import read_coefficients
from splicesig.workers.pool import dismiss

_FEATURES_SHOWN = 20_000


def check_study(folders: Folders) -> int:
    """Returns the exit status."""
    missing = [download for download in downloads_of(folders) if download.files() is None]
    if missing and not fetch_all(missing)[1]:
        return 1
    plan = plan_study(folders)
    if not Warehouse(folders).is_settled():
        err.print(f"A run was stopped while it published, so {folders.results} may lack files until the next one.")
    due, stored = plan.to_compute(), plan.store.fingerprints()
    # kallisto takes hours, so reads that have not been quantified are only checked for being there.
    unquantified = {
        node.cohort for node in due if node.asset == "transcripts" and plan.study.cohorts[node.cohort].reads
    }
    wanted = _worth_trying(plan, unquantified)
    with TemporaryDirectory(prefix="splicesig-") as scratch:
        original = plan.store
        plan.folders = replace(folders, results=Path(scratch))
        plan.store = Store(plan.folders)
        plan.store.root.mkdir(parents=True)
        for fingerprint in stored:
            (plan.store.root / fingerprint).symlink_to(original[fingerprint].path)
        try:
            with progress_bars() as listener:
                list(compute(Session(plan, listener), plan.ancestors(wanted)))
        finally:
            dismiss()
        _show_cohorts(plan)
    for cohort in sorted(unquantified):
        out.print(f"{cohort}: its samples are known once a run has quantified its reads.")

    by_asset = defaultdict(list)
    for node in due:
        by_asset[node.asset].append("/".join(filter(None, (node.signature, node.cohort))))
    faults = {str(row["message"]): _place(row) for row in plan.failures()}
    faults = faults or _faults_in_other_files(plan)
    for message, where in faults.items():
        err.print(f"Error in {where}: {message}", style="red")
    if faults:
        return 1
    if len(due) == len(plan.nodes):
        out.print("\nThe inputs can be read. A run would compute everything.")
    elif by_asset:
        rows = ((name, ", ".join(keys)) for name, keys in by_asset.items())
        show_table(("asset", "partitions"), rows, "A run would compute")
    elif not _is_published(plan, folders):
        out.print("\nEverything has been computed, and a run would publish it.")
    else:
        out.print("\nEverything is up to date: a run would compute nothing.")
    return 0


def _place(failure: Mapping[str, str | None]) -> str:
    return ", ".join(filter(None, (failure["signature"], failure["cohort"]))) or str(failure["asset"])


def _is_published(plan: Plan, folders: Folders) -> bool:
    warehouse = Warehouse(folders)
    latest, current = warehouse.latest(), set(map(plan.fingerprint, plan.nodes))
    return bool(warehouse.is_settled() and latest and latest.current and set(latest.fingerprints) == current)


def _worth_trying(plan: Plan, unquantified: set[str]) -> list[Node]:
    """The cohorts, and their scores under signatures that take no discovery, with all that these read."""
    locked = {
        name
        for name, spec in plan.study.signatures.items()
        if spec.imported or plan.is_stored(Node("signature", signature=name))
    }
    scores = [node for node in plan.nodes if node.asset == "risk_scores" and node.signature in locked]
    wanted = [*(Node(asset, cohort) for cohort in plan.study.cohorts for asset in ("splits", "duplicates")), *scores]
    wanted += [node for node in plan.nodes if node.asset in ("published_lists", "named_variables", "covariates")]
    return [node for node in wanted if not any(each.cohort in unquantified for each in plan.ancestors([node]))]


def _other_files(plan: Plan) -> Iterator[tuple[str, Callable[[Path], object], Path | None]]:
    """The files that a run reads only after its cohorts, each with its place in the study and its reader."""
    for name, cohort in plan.study.cohorts.items():
        yield name, read_copy_number, cohort.copy_number
    for name, spec in plan.study.signatures.items():
        yield name, read_signature, spec.file
        yield name, partial(read_coefficients, assay=plan.study.assay_of(name), chosen=spec.set), spec.coefficients
        yield name, read_network, spec.network
        for step in (
            () if spec.imported else recipe_of(Partition(plan.study, plan.folders.study, signature=name)).steps.values()
        ):
            yield name, read_network, getattr(step.method, "network", None)
            read = read_gene_list if spec.label else partial(read_list, chosen=getattr(step.method, "set", None))
            yield name, read, getattr(step.method, "file", None)
    yield "markers", read_list, plan.study.markers.proliferation
    yield "markers", read_collection, plan.study.markers.gene_sets
    biology = plan.study.biology
    for analysis in filter(None, (biology.over_representation, biology.gsea)):
        yield from (("biology", read_gene_sets, path) for path in analysis.gene_sets)
    if biology.factor_network:
        yield "biology", read_gene_list, biology.factor_network.factors
    if biology.cancer_genes:
        yield "biology", read_gene_list, biology.cancer_genes.genes
    if biology.interactions:
        yield "biology", read_interactions, biology.interactions.network


def _faults_in_other_files(plan: Plan) -> dict[str, str]:
    faults = {}
    for where, read, path in _other_files(plan):
        try:
            if path:
                read(path)
        except InputError as error:
            faults[str(error)] = where
    return faults


def _show_what_was_read(plan: Plan, results: Sequence[Stored]) -> None:
    """Enough of each matrix, and every reading with its grounds, for a wrong one to be seen."""
    readings = gather("readings", results, []).to_pylist()
    for cohort in plan.study.cohorts:
        rows = [
            row for assay in ASSAYS if (stored := plan.stored(Node(assay, cohort))) for row in _glimpse(assay, stored)
        ]
        own = (row for row in readings if row["cohort"] == cohort)
        rows += [(row["about"], row["reading"], f"{row['grounds']}: {row['evidence']}") for row in own]
        if rows:  # PSI and expression can share a reading.
            show_table(("about", "read as", "grounds"), dict.fromkeys(rows), f"How {cohort} was read")


def _glimpse(assay: str, stored: Stored) -> Iterator[tuple[str, str, str]]:
    for kind, names in {"samples": stored.samples, "features": stored.features}.items():
        spread = names[np.unique(np.linspace(0, len(names) - 1, 3).astype(int))]
        yield f"{assay} {kind}", f"{len(names):,}, such as {', '.join(spread)}", ""
    values = stored.matrix(stored.features[:: len(stored.features) // _FEATURES_SHOWN + 1]).values
    if len(known := values[~np.isnan(values)]):
        about = "about " * (len(values) < len(stored.features))
        missing = 1 - len(known) / values.size
        share = "under 1%" if 0 < missing < 0.01 else f"{missing:.0%}"
        span = f"{about}{known.min():.3g} to {known.max():.3g}, with {share} missing"
        yield f"{assay} values, as analysed", span, ""


def _show_cohorts(plan: Plan) -> None:
    results = [stored for node in plan.nodes if node.cohort and not node.signature and (stored := plan.stored(node))]
    exclusions = gather("exclusions", results, [])
    reasons = pc.replace_substring_regex(exclusions["reason"], ", as .*", "")  # A duplicate's reason names its twin.
    tables = {
        "Cohorts": gather("cohorts", results, []),
        "Subsets": gather("splits", results, [])
        .group_by(["cohort", "subset"], use_threads=False)
        .aggregate([([], "count_all")]),
        "Exclusions": pa.table({"cohort": exclusions["cohort"], "reason": reasons})
        .group_by(["cohort", "reason"], use_threads=False)
        .aggregate([([], "count_all")]),
    }
    if "test" not in tables["Subsets"]["subset"].to_pylist():
        del tables["Subsets"]
    for title, rows in tables.items():
        if len(rows):
            columns = [name.replace("count_all", "samples") for name in rows.column_names]
            show_table(columns, (list(row.values()) for row in rows.to_pylist()), title)
    _show_what_was_read(plan, results)
    noting = ("covariates", "published_lists", "signature", "risk_scores")
    scored = [stored for node in plan.nodes if node.asset in noting and (stored := plan.stored(node))]
    notes = [
        (", ".join(filter(None, (row["signature"], row["cohort"]))) or row["asset"], row["note"])
        for row in gather("notes", [*results, *scored], []).to_pylist()
    ]
    if notes := [*notes, *foreseen_problems(plan)]:
        show_table(("about", "note"), notes, "Notes")
