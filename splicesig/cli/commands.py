"""The commands that work on a study's results."""

import os
from collections import Counter
from pathlib import Path

import duckdb

from splicesig.cli.summary import caveat, show_summary
from splicesig.cli.terminal import err, out, progress_bars, show_table, standard_output, working
from splicesig.errors import InputError
from splicesig.output import Output
from splicesig.phrases import counted
from splicesig.resources.export.query import connect, is_surely_settled, write_csv
from splicesig.resources.folder import Folders
from splicesig.resources.planning.receipt import Receipt
from splicesig.sql import dictionary

ROWS_SHOWN = 200


def run(folders: Folders) -> int:
    receipt = Receipt.load(folders)
    computed = 0 if receipt and receipt.holds(folders) else _refresh(folders)
    out.print(f"Computed {computed} result{'s' * (computed > 1)}." if computed else "Nothing was computed.")
    return show_summary(folders)


def _refresh(folders: Folders) -> int:
    if not os.access(next(filter(Path.exists, (folders.results, *folders.results.parents))), os.W_OK):
        raise InputError(f"{folders.results} cannot be written. Name another folder for the results with --out.")
    with progress_bars() as listener:
        from splicesig.workers.pool import ASSETS, dismiss, rehearse

        try:
            rehearse([ASSETS])  # The other cores are idle while this one imports its libraries.
            from splicesig.study.load import load_study

            load_study(folders.study_file)  # A faulty one is refused before Dagster is imported.
            from splicesig.orchestration.sessions import refresh

            return len(refresh(folders, listener).computed)
        finally:
            dismiss()


def demo(folder: Path) -> int:
    from splicesig.simulation.demo import write_demo

    planted = write_demo(folder)
    status = run(folders := Folders.of(folder))
    with connect(folders) as warehouse:
        found = warehouse.execute("SELECT signature FROM signature_features WHERE feature IN ?", [planted])
        for name, count in Counter(name for (name,) in found.fetchall()).items():
            out.print(f"Planted events in {name}: {count} of {len(planted)}")
    out.print(f"\nNext: splicesig ui {folder}, or splicesig sql {folder}")
    return status


def prepare_to_read(folders: Folders, warn: bool = True) -> str | None:
    """Finish what the last run left unfinished. Say, and return, why the results are not whole and current."""
    # A query or a target that was given in the study's place is named as such.
    if not folders.study.exists() and not folders.warehouse.exists():
        raise InputError(f"There is no folder {folders.study}. Name the study's folder first.")
    if not is_surely_settled(folders):
        from splicesig.resources.publishing.warehouse import Warehouse

        Warehouse(folders).settle(err.print)
    with connect(folders) as warehouse:
        if warn and (sentence := caveat(warehouse)):
            err.print(sentence)
            return sentence
    return None


def sql(folders: Folders, query: str | None, as_csv: bool) -> None:
    from splicesig.resources.export.sandbox import confined

    prepare_to_read(folders)
    if query and query.isidentifier():
        query = f"FROM {dictionary.identifier(query)}"
    with confined(folders, query or "") as warehouse:
        try:
            if query is None or not warehouse.extract_statements(query):
                return _list_contents(warehouse)
            answer = warehouse.execute(query)
            if as_csv:
                write_csv(answer, standard_output())
            else:
                first = answer.fetchmany(ROWS_SHOWN + 1)
                show_table([column[0] for column in answer.description], first[:ROWS_SHOWN])
                if len(first) > ROWS_SHOWN:
                    err.print(f"Only the first {ROWS_SHOWN} rows are shown. --csv prints them all.")
        except duckdb.Error as error:
            raise InputError(str(error)) from None


def _list_contents(warehouse: duckdb.DuckDBPyConnection) -> None:
    tables = warehouse.sql(
        "SELECT table_name, estimated_size, comment FROM duckdb_tables() "
        "WHERE schema_name = 'main' AND estimated_size > 0 UNION ALL "
        "SELECT view_name, NULL, comment FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal ORDER BY 1"
    )
    show_table(("table", "rows", "what it holds"), tables.fetchall(), "Views, and the tables that have rows")
    out.print("\nExamples", style="bold")
    for example in dictionary.examples():
        out.print(f"\n-- {example.comment}\n{example.sql}", soft_wrap=True)


def export(folders: Folders, target: Path) -> None:
    from splicesig.resources.export.tables import export

    prepare_to_read(folders)
    with working(f"Writing {target}"):
        left_out = export(folders, target)
    out.print(f"Wrote {target}. It holds patient-level data.")
    if left_out:
        out.print(f"Only a .duckdb export holds: {', '.join(left_out)}.")


def manuscript(folders: Folders, target: Path) -> None:
    if target.suffix.lower() in (".doc", ".docx", ".pdf"):
        raise InputError(f"{target}: a manuscript is several files, so name a new folder, such as {target.stem}.")
    output = Output.folder(target)
    prepare_to_read(folders, warn=False)
    with working(f"Writing {target}"):
        from splicesig.resources.export.manuscript import write_manuscript

        publication = write_manuscript(folders, output)
    out.print(f"Wrote {', '.join(sorted(path.name for path in target.iterdir()))} to {target}.", soft_wrap=True)
    if publication.failures:
        err.print("Part of the run failed. The manuscript begins by saying what is missing.")
    if (receipt := Receipt.load(folders)) and receipt.is_stale(folders):
        err.print("The study file or an input was saved after the run. If it changed, run again for a new manuscript.")


def figures(folders: Folders, target: Path, formats: list[str], signatures: list[str]) -> None:
    if target.suffix.lower() in (".pdf", ".png", ".svg"):
        raise InputError(f"{target}: each figure is a file, so name a new folder, and choose a format with --format.")
    output = Output.folder(target)
    prepare_to_read(folders, warn=False)
    with working(f"Drawing into {target}"):
        from splicesig.resources.export.figures import write_figures

        count, publication = write_figures(folders, output, formats, signatures)
    out.print(f"Wrote {counted(count, 'figure')} to {target}.", soft_wrap=True)
    if publication.failures:
        err.print("Part of the run failed, so its figures are missing. The report begins by saying which part.")
    if (receipt := Receipt.load(folders)) and receipt.is_stale(folders):
        err.print("The study file or an input was saved after the run. If it changed, run again for new figures.")
