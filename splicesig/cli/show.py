"""`splicesig show`: one gene or event, as tables in the terminal and a page of figures."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from duckdb import DuckDBPyConnection

from splicesig.cli.commands import prepare_to_read
from splicesig.cli.summary import is_outdated
from splicesig.cli.terminal import err, out, show_table, working
from splicesig.errors import InputError
from splicesig.formatting import narrow_interval
from splicesig.output import Output
from splicesig.phrases import listed
from splicesig.resources.export.query import connect
from splicesig.resources.folder import Folders
from splicesig.resources.planning.receipt import Receipt

if TYPE_CHECKING:
    from splicesig.explore.look import Finding, Look
    from splicesig.validation.estimate import ResultRow

FORMATS = (".pdf", ".png", ".svg")


def show(folders: Folders, name: str, training_only: bool, output: Path | None, force: bool) -> None:
    if output and output.suffix.lower() not in FORMATS:
        raise InputError(f"{output}: name a {listed(FORMATS, 'or')} file.")
    named = output and Output.file(output, force)
    caveat = prepare_to_read(folders)
    with connect(folders) as warehouse:
        doubts = [] if is_outdated(warehouse) else list(_doubts(warehouse, folders))
        for sentence in doubts:
            err.print(sentence)
        with working(f"Looking at {name}"):
            look = _look(warehouse, folders, name, training_only)
    _print(look)
    target = named or Output.file(folders.results / "explore" / f"{_file_name(look)}.pdf", replace=True)
    with working("Drawing"):
        from splicesig.explore.page import save_page

        try:
            with target.writing() as path:
                save_page(look, [*filter(None, [caveat]), *doubts], path)
        except InputError as error:
            raise InputError(f"{error} Name another file with -o.") from None
    out.print(f"\nFigures: {target.path}", soft_wrap=True)


def _look(warehouse: DuckDBPyConnection, folders: Folders, name: str, training_only: bool) -> "Look":
    from splicesig.explore.lookup import find
    from splicesig.explore.results import Results

    found = find(results := Results(warehouse, folders), name)
    from splicesig.explore.look import look_at  # Slow to import, and not needed for a mistyped name.

    return look_at(results, *found, training_only)


def _doubts(warehouse: DuckDBPyConnection, folders: Folders) -> Iterator[str]:
    """What the warehouse may lack. The inputs' sizes and times tell of a change without opening any."""
    if (receipt := Receipt.load(folders)) and receipt.is_stale(folders):
        yield "These results may be out of date: the study file or an input was saved, added or removed after the run."
    failed = warehouse.sql("SELECT DISTINCT cohort FROM failures WHERE cohort NOT IN (SELECT cohort FROM cohorts)")
    if lost := sorted(filter(None, (cohort for (cohort,) in failed.fetchall()))):
        yield f"These results lack {listed(lost)}, which failed in the latest run."
    if warehouse.sql("FROM failures WHERE asset IN ('duplicates', 'external_duplicates')").fetchall() and not lost:
        yield "The search for repeated patients failed in the latest run, so one may be counted twice."


def _file_name(look: "Look") -> str:
    """A name that had to be changed gets a digest, so that two never share a file."""
    plain = re.sub(r"[^\w.-]+", "_", look.name)[:80].lstrip(".")
    if plain != re.sub(r"[ |]", "_", look.name):
        plain += "_" + hashlib.sha256(look.name.encode()).hexdigest()[:6]
    return plain + "_training" * look.training_only


def _print(look: "Look") -> None:
    from splicesig.explore import text

    out.print(text.label(look), style="yellow")
    for assay, noun in (("expression", "gene"), ("psi", "event")):
        own = [each for each in look.findings if each.feature.assay == assay]
        if len(own) == 1:
            _by_cohort(own[0])
            out.print(*text.remarks(own[0], look.covariates), sep="\n")
        elif own:
            _by_feature(own, noun, look.name)
            out.print(*text.overview_remarks(own, look.covariates), sep="\n")
    for sentence in text.choice(look):
        out.print(sentence)


def _estimate(row: "ResultRow") -> str | None:
    return narrow_interval(row["value"], row["low"], row["high"])


def _counts(row: "ResultRow") -> str | None:
    return f"{row['events']}/{row['patients']}" if row["patients"] else None


def _by_cohort(finding: "Finding") -> None:
    """A table for survival, and one for each label."""
    from splicesig.formatting import p_number

    title = finding.feature.title
    if not finding.effects:
        out.print(f"\n{title}", style="bold")
    for label in dict.fromkeys(effect.label for effect in finding.effects):
        effects = [effect for effect in finding.effects if effect.label == label]
        columns = ["cohort", "positive" if label else "events"]
        lines: list[list[str | None]] = [[name, _counts(row)] for name, row in effects[0].rows]
        for effect in effects:
            columns += [effect.title] if label else [effect.title, "p"]
            for line, (_, row) in zip(lines, effect.rows, strict=True):
                p_value = None if pd.isna(row["p_value"]) else p_number(row["p_value"])
                own = f" in {_counts(row)}" * bool(_estimate(row) and _counts(row) != line[1])  # Covariates may lack.
                line += [_estimate(row)] if label else [_estimate(row) and f"{_estimate(row)}{own}", p_value]
        show_table(columns, lines, title)


def _by_feature(findings: Sequence["Finding"], noun: str, name: str) -> None:
    """Each feature's pooled estimates, and its rank in the first screen."""
    titles = list(dict.fromkeys(effect.title for each in findings for effect in each.effects))
    first = next((place for each in findings for place in each.places if place.tested), None)
    is_timed = any(not effect.label for each in findings for effect in each.effects)
    lines = []
    for each in findings:
        pooled = {effect.title: effect.pooled for effect in each.effects}
        counts = _counts(each.effects[0].pooled) if each.effects else None
        ranks = [place.rank for place in each.places if first and place.signature == first.signature]
        estimates = [_estimate(pooled[title]) if title in pooled else None for title in titles]
        lines.append([each.feature.label, f"{each.sd:.3f}", counts, *estimates, *(ranks or [None])[: bool(first)]])
    cohorts = {row["cohort"] for each in findings for effect in each.effects for row in effect.cohorts}
    where = f" in {min(cohorts)}" if len(cohorts) == 1 else ", each pooled over its cohorts"
    columns = [noun, "SD", "events" if is_timed else "positive", *titles, *["rank"] * bool(first)]
    show_table(columns, lines, f"{len(findings):,} {noun}s of {name}{where}")
    if first:
        out.print(f"The rank is among the {first.tested:,} that the screen of {first.signature} tested in training.")
    for signature in dict.fromkeys(place.signature for each in findings for place in each.places if place.is_member):
        held = [e.feature.label for e in findings if any(p.is_member and p.signature == signature for p in e.places)]
        out.print(f"The signature {signature} holds {listed(held)}.")
