"""What the results were computed from."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from splicesig.identity.training_patients import SUFFIX
from splicesig.phrases import counted
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.sections.availability import downloaded_files

MAX_FILES = 4
"""More files than this from one step are one for each sample, and are only counted."""
_ABOUT_NO_PATIENT = ("signature", "published_lists", "gene_set_tests", "training_overlap", "marker_values")
"""The assets whose notes speak only of signatures, genes and whole cohorts. The supplement shows no others."""


def provenance(content: Content) -> Section:
    versions = content.rows("materializations")["versions"].head(1)
    software = ", ".join(f"{name} {version}" for text in versions for name, version in json.loads(text).items())
    blocks: list[Block] = [
        Text(f"Seed {content.study.seed}. Software: {software}." * bool(software)),
        downloaded_files(content),
        _inputs(content),
        section("notes", "Checks and notes", _notes(content)),
        section("settings", "Settings", [_settings(content)], folded=True),
    ]
    return section("provenance", "Provenance", blocks)


def file_names(content: Content, cohort: str) -> list[str]:
    """Return the names of a cohort's measurement and clinical files; none where they may be named after samples."""
    files = _files(content)
    own = files[(files["cohort"] == cohort) & files["asset"].isin(["psi", "expression", "transcripts", "samples"])]
    if own["path"].nunique() > MAX_FILES or _has_few_samples(content, cohort):
        return []
    return sorted({path.rpartition("/")[2] for path in own["path"]})


def _files(content: Content) -> pd.DataFrame:
    """Return the files that results were computed from, apart from downloaded ones, which have their own table."""
    files = content.rows("input_files").merge(content.rows("materializations"))
    is_private = files["path"].str.endswith(SUFFIX)  # Digests of another study's patients.
    return files[~is_private & ~files["sha256"].isin(content.rows("downloads")["sha256"])]


def _inputs(content: Content) -> Table:
    files = _files(content)
    rows: dict[tuple[str, str], None] = {}
    for (asset, cohort), read in files.fillna({"cohort": ""}).groupby(["asset", "cohort"], sort=False):
        if read["path"].nunique() > MAX_FILES or _has_few_samples(content, cohort):
            files_read = counted(read["path"].nunique(), "file")
            rows[f"{files_read} of {asset} for {cohort}", "see the table input_files"] = None
        else:
            # Names alone: a path may tell of the machine or of its user.
            whose = f" ({cohort})" * bool(cohort)
            rows |= dict.fromkeys((file.path.rpartition("/")[2] + whose, file.sha256) for file in read.itertuples())
    lines = [Row([name, Cell("", digest)]) for name, digest in rows]
    return Table("Input files", ["Input", "SHA-256"], lines, text_columns=2)


def _has_few_samples(content: Content, cohort: str) -> bool:
    """Tell whether even a few files could be one for each sample, and named after it."""
    counts = content.rows("samples", cohort=cohort)[["psi_sample", "expression_sample"]].count()
    return bool(counts.between(1, MAX_FILES).any())


def _notes(content: Content) -> list[Block]:
    notes, checks = content.rows("notes"), content.rows("checks", passed=False)
    rows = [Row([_place(row), f"The check {row.name} fails. {row.detail}"], "warning") for row in checks.itertuples()]
    is_public = notes["asset"].isin(_ABOUT_NO_PATIENT)
    rows += [Row([_place(row), row.note]) for row in notes[is_public].itertuples()]
    rest = ""
    if private := (~is_public).sum():
        rest = f"The table notes has {counted(private, 'note')} on the patients' files, which may quote their records."
    return [Table("Notes", ["Step", "Note"], rows, text_columns=2), Text(rest, "aside")]


def _place(row: Any) -> str:
    return ", ".join(filter(None, (row.signature, row.cohort, row.asset)))


def _settings(content: Content) -> Table:
    rows = []
    for name in content.signatures:
        locked, resampled = content.signatures[name], content.settings("resampling", signature=name)
        used = {"recipe": locked.recipe, "seed": locked.seed, **locked.settings, "selected_on": locked.selected_on}
        used["horizons"] = content.settings("signature", signature=name).get("horizons")
        used |= {key: resampled.get(key) for key in ("repeats", "permutations")}
        rows += [Row([name], "heading"), *(Row([key, text]) for key, text in _written(used))]
    return Table("Settings of each signature", ["Setting", "Value"], rows, text_columns=2)


def _written(settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if value not in (None, [], {}):
            yield key, json.dumps(value, ensure_ascii=False).replace('"', "")
