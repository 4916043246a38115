"""The end of a run: held-out results, verdicts and failures, read from the warehouse."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from duckdb import DuckDBPyConnection

from splicesig.cli.terminal import err, out, show_table
from splicesig.formatting import narrow_interval
from splicesig.resources.export.query import connect
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.banner import why_outdated


def show_summary(folders: Folders) -> int:
    """Returns the exit status."""
    with connect(folders) as warehouse:
        failures = warehouse.sql(
            "SELECT string_agg(DISTINCT concat_ws(', ', signature, cohort), '; '), any_value(asset), message "
            "FROM failures GROUP BY message ORDER BY ALL"
        ).fetchall()
        outdated = is_outdated(warehouse)
        if not outdated and warehouse.sql("FROM signatures").fetchall():
            _show_results(warehouse)
            report = folders.results / "report.html"
            out.print(f"\nReport:    {report}" if report.exists() else "", soft_wrap=True)
            out.print(f"Warehouse: {folders.warehouse}", soft_wrap=True)
    for where, asset, message in failures:
        err.print(f"Error in {where or asset}: {message}", style="red")
    if outdated:
        err.print("The earlier results are kept, and marked as out of date.")
    return 1 if failures else 0


def is_outdated(warehouse: DuckDBPyConnection) -> bool:
    return bool(warehouse.sql("FROM materializations WHERE NOT is_current LIMIT 1").fetchall())


def caveat(warehouse: DuckDBPyConnection) -> str | None:
    """A sentence on why the warehouse's results are out of date or partial; None if they are neither."""
    failed = bool(warehouse.sql("FROM failures LIMIT 1").fetchall())
    if is_outdated(warehouse):
        reason = why_outdated(failed) + ", as the table `failures` shows" * failed
        return f"These results are out of date: {reason}."
    if not warehouse.sql("FROM materializations WHERE asset = 'report'").fetchall():
        return "Only a part of this study has been run, so some tables are empty. `splicesig run` computes the rest."
    return None


def _place(cohort: str, subset: str) -> str:
    if subset.startswith("cross-validated") and (count := cohort.count(" + ")) > 1:
        cohort = f"{count + 1} cohorts"
    return cohort if subset == "external" else f"{cohort}, {subset}"


def _show_held_out(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table for each signature, which rows name first, so that it fits 80 columns."""
    for name, own in groupby(rows, key=itemgetter(0)):
        show_table(("measured in", *columns), (row[1:] for row in own), f"Held-out results of {name}")


def _show_standings(warehouse: DuckDBPyConnection) -> None:
    from splicesig.analyses.published.standing import standing
    from splicesig.report.wording import BASES  # Slow to import.

    ranking = warehouse.sql(
        "FROM published_ranking JOIN (SELECT signature, task FROM signatures) USING (signature)"
    ).df()
    for (name, basis, task), rows in ranking.groupby(["signature", "basis", "task"]):
        out.print(standing(name, BASES[basis], "Harrell's C" if task == "survival" else "ROC AUC", rows))


def _show_results(warehouse: DuckDBPyConnection) -> None:
    rows = warehouse.sql("SELECT signature, recipe, assay, n_features, status, note FROM signatures").fetchall()
    show_table(("signature", "recipe", "assay", "features"), (row[:4] for row in rows), "Signatures")
    for name, *_, status, note in rows:
        if status == "empty":
            out.print(f"{name}: {note}")

    survival = warehouse.sql(
        "SELECT signature, cohort, patients_are, events || '/' || patients, c_index, c_low, c_high, "
        "hazard_ratio_per_sd, per_sd_low, per_sd_high FROM survival_results"
    ).fetchall()
    _show_held_out(
        ("events", "hazard ratio per SD", "C (95% CI)"),
        (
            (row[0], _place(*row[1:3]), row[3], narrow_interval(*row[7:10]), narrow_interval(*row[4:7]))
            for row in survival
        ),
    )
    classifiers = warehouse.sql(
        "SELECT signature, cohort, patients_are, positives || '/' || samples, roc_auc, auc_low, auc_high, "
        "printf('%.2f', recall), printf('%.2f', specificity), note FROM classifier_results"
    ).fetchall()
    _show_held_out(
        ("positive", "ROC AUC (95% CI)", "recall", "specificity"),
        ((row[0], _place(*row[1:3]), row[3], narrow_interval(*row[4:7]), *row[7:9]) for row in classifiers),
    )
    for name, cohort, subset, *_, note in classifiers:
        if note:
            out.print(f"{name} in {_place(cohort, subset)}: {note}.")
    left_out = warehouse.sql(
        "SELECT signature, cohort, events || '/' || patients, measured || ' of ' || n_features, value, low, high "
        "FROM leave_one_cohort_out"
    ).fetchall()
    for name, own in groupby(left_out, key=itemgetter(0)):
        lines = ((*row[1:4], narrow_interval(*row[4:])) for row in own)
        columns = ("left out", "events", "features measured", "C or ROC AUC (95% CI)")
        show_table(columns, lines, f"Discovery of {name}, repeated without each cohort")
    if warehouse.sql("FROM published_ranking LIMIT 1").fetchall():
        _show_standings(warehouse)
    for (note,) in warehouse.sql("SELECT note FROM notes WHERE asset = 'published_lists'").fetchall():
        out.print(note)
    if verdicts := warehouse.sql("SELECT signature, summary FROM verdicts").fetchall():
        out.print("\nVerdicts", style="bold")
        for name, sentence in verdicts:
            out.print(f"{name}: {sentence}")
