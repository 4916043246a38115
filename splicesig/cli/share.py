"""`splicesig share`: a kit for someone who has neither splicesig nor the study."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from splicesig.cli.files import say
from splicesig.errors import InputError
from splicesig.formatting import narrow_interval
from splicesig.kit.card import MOST_ROWS, Stated, Validation
from splicesig.kit.kit import kit_files
from splicesig.output import Output
from splicesig.phrases import listed
from splicesig.resources.export.query import connect
from splicesig.resources.folder import Folders
from splicesig.signature.file import Signature, identity, read_signature
from splicesig.study.variable import Variable
from splicesig.validation.matrix_file import MatrixFile
from splicesig.verdict.meanings import MEANINGS


def share(
    file: Path, folder: Path, reference: Path | None, form: MatrixFile, results: Path | None, stated: Stated
) -> None:
    output = Output.folder(folder)
    signature = read_signature(file)
    if reference:
        signature = form.frozen(signature, reference, say)
    validation = _validation(signature, results or file.resolve().parent.parent, is_named=results is not None)
    try:
        files = kit_files(signature, validation, stated)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    with output.writing() as made:
        for name, text in files.items():
            (made / name).write_text(text, encoding="utf-8")
    say(f"Wrote {', '.join(sorted(files))} to {folder}.")
    if validation is None:
        say("The model card has no validation. To add it, name the study's results folder with --results.")


def _validation(signature: Signature, results: Path, is_named: bool) -> Validation | None:
    """From the current results of a signature that ranks patients as this one does, under any name."""
    folders = Folders.of(results.parent, results)
    published = sorted((results / "signatures").glob("*.json")) if folders.warehouse.is_file() else []
    names = [path.stem for path in published if identity(read_signature(path)) == identity(signature)]
    if not names:
        if is_named:
            raise InputError(f"{results}: is no results folder that holds this signature.")
        return None
    name = signature.name if signature.name in names else names[0]
    with connect(folders) as warehouse:
        verdicts = warehouse.execute("FROM verdicts WHERE signature = ?", [name]).df()
        if verdicts.empty or warehouse.sql("FROM materializations WHERE NOT is_current").fetchall():
            raise InputError(
                f"{results}: its results are out of date, so a model card cannot quote them. Run the study."
            )
        pooled = warehouse.execute(_POOLED, [name]).fetchall()
        own = warehouse.execute(_OWN, [name]).fetchall()
        [(outline,)] = warehouse.sql(_OUTLINE).fetchall()
        verdict = verdicts.iloc[0]
        said = [verdict.get(part) for part in ("main_finding", "added_finding", "reservations")]
        findings = [
            *filter(None, said),
            *_findings(signature, read_signature(results / f"signatures/{name}.json"), warehouse, name),
        ]
    rows = [
        (row[0], row[1], narrow_interval(*row[2:5]) or "", narrow_interval(*row[5:8]) or "") for row in (*pooled, *own)
    ]
    study = json.loads(outline or "{}")
    opening = verdict.get("opening") or f"{verdict['verdict'].capitalize()}."
    return Validation(
        verdict["verdict"],
        opening,
        MEANINGS[verdict["verdict"]],
        rows,
        findings,
        (verdict.get("warnings") or "").splitlines(),
        study.get("description"),
        {name: Variable(**own) for name, own in study.get("variables", {}).items()},
    )


def _findings(signature: Signature, published: Signature, warehouse: DuckDBPyConnection, name: str) -> Iterator[str]:
    def rows(sql: str) -> list[tuple[Any, ...]]:
        return warehouse.execute(sql, [name]).fetchall()

    if scaled := [cohort for (cohort,) in rows(_SCALED)]:
        yield f"Each cohort's own scale was used in {listed(scaled)}, so those figures do not test this kit's scale."
    if not signature.baseline:
        return
    # A study's figures are of the baseline that its own file has.
    ratios = rows(_CALIBRATION) if signature.baseline == published.baseline else []
    if not ratios:
        yield "Its absolute risks have not been checked in any held-out patient."
        return
    found = [f"{ratio:.2f} in {cohort} by year {year:g}" for cohort, year, ratio in ratios[:MOST_ROWS]]
    yield f"For the score alone, observed over expected risk, which should be 1, is {listed(found)}."


_OUTLINE = """
SELECT any_value(settings ->> '$[0]') FROM materializations WHERE asset = 'report'
"""
_SCALED = """
SELECT DISTINCT cohort FROM cohort_scaling WHERE signature = ? ORDER BY cohort
"""
_CALIBRATION = """
SELECT cohort, max(horizon_years), arg_max(value, horizon_years) FROM validation_metrics
WHERE signature = ? AND metric = 'observed_over_expected' AND NOT apparent AND value IS NOT NULL
GROUP BY cohort, subset ORDER BY subset, cohort
"""
_POOLED = """
SELECT c.cohorts || if(subset = 'external', ' external cohorts, pooled', ' discovery cohorts, each left out'),
    c.events || ' of ' || c.patients, h.value, h.low, h.high, c.value, c.low, c.high
FROM (FROM meta_analysis WHERE metric = 'c_index') c
JOIN (FROM meta_analysis WHERE metric = 'hazard_ratio_per_sd') h USING (signature, subset)
WHERE signature = ? AND subset <> 'test' AND c.cohorts > 1 ORDER BY subset
"""
_OWN = """
SELECT if(patients_are = 'cross-validated', 'Cross-validation', cohort || ', ' || patients_are),
    events || ' of ' || patients, hazard_ratio_per_sd, per_sd_low, per_sd_high, c_index, c_low, c_high
FROM survival_results WHERE signature = ? AND patients_are NOT LIKE '%apparent%' AND c_index IS NOT NULL
"""
