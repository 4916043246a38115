"""A commented study file from the user's files, for `splicesig init`. The endpoint is the user's to choose."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from splicesig.cohort.samples import assemble_samples
from splicesig.errors import InputError, some
from splicesig.io.clinical import presets
from splicesig.io.clinical.read import ClinicalTable
from splicesig.io.formats.numbers import is_missing
from splicesig.io.formats.parts import file_of
from splicesig.io.kinds import Found, look_at_one, things_in
from splicesig.starter.grouping import CohortFiles, group_files
from splicesig.study.clinical import ENDPOINTS, Clinical, Endpoint
from splicesig.study.cohort import Cohort

_WHY_UNUSED = {
    "reads": "name FASTQ files in a sample sheet, under a cohort's `reads`",
    "knowledge": "gene sets, networks and coefficients go under `biology` or a signature",
    "table": "no matrix, and not the best clinical table for any cohort",
    **dict.fromkeys(("psi", "expression", "transcripts", "junctions"), "no clinical table shares its names"),
    "gene_totals": "one sample's totals by gene; splicing is read from its transcripts",
    "other_assay": "neither splicing nor gene expression",
    "quantification": "unpack the archive first",
    "rmats": "unpack the archive first",
    "junction_file": "unpack the archive first",
    "whippet": "unpack the archive first",
    "gene_structure": "it describes SpliceSeq's events, which no cohort has",
    "chain": "name it under `chain` in each cohort that is on its first genome build",
}


@dataclass(frozen=True)
class StarterStudy:
    """The text of a study.yaml, and a line for each of its cohorts and for each file that it does not use."""

    text: str
    cohorts: list[str]
    left_out: list[str]


def starter_study(files: list[Path], folder: Path, progress: Callable[[str], object] = lambda _: None) -> StarterStudy:
    """A study in `folder`. The first cohort is for discovery and the others for validation."""
    found: dict[Path, Found] = {}
    for given in files:
        progress(f"Opening {given}")
        for path in things_in(given.absolute()):
            if path != given.absolute():
                progress(f"Looking at {_shown(path)}")
            found[path] = found.get(path) or look_at_one(path)
    cohorts = group_files(list(found.values()), progress)
    annotation = next((path for path, each in found.items() if each.kind == "annotation"), None)
    left_out = _unused(list(found.values()), cohorts, annotation)
    lines = [*_study_lines(cohorts, annotation, folder, progress), *(_comment(f"Not used: {why}") for why in left_out)]
    return StarterStudy("\n".join(lines) + "\n", list(map(_summary, cohorts)), left_out)


def _shown(path: Path) -> str:
    """A file's name, or a part's name after that of its file."""
    return str(path.relative_to(file_of(path).parent))


def _summary(cohort: CohortFiles) -> str:
    clinical = f"clinical data from {_shown(cohort.clinical.file)}" if cohort.clinical else "no clinical table fits"
    files = ", ".join(f"{key} from {_shown(path)}" for key, path in cohort.paths.items())
    return f"{cohort.name}: {files}; {clinical}"


def _study_lines(
    cohorts: list[CohortFiles], annotation: Path | None, folder: Path, progress: Callable[[str], object]
) -> list[str]:
    lines = [
        "# A starter file: read it, choose the endpoint under `clinical`, then try `splicesig check`.",
        "seed: 1",
    ]
    lines += _covariates(cohorts[0])
    if annotation:
        lines.append(f"annotation: {_path(annotation, folder)}")
    elif any("transcripts" in cohort.paths for cohort in cohorts):
        lines.append("# annotation: FILE.gtf.gz  # Needed: the GTF of the transcripts that were quantified.")
    elif any("junctions" in cohort.paths for cohort in cohorts):
        lines.append("# annotation: FILE.gtf.gz  # Needed: a GTF of the genome build that the reads were aligned to.")
    lines += ["", "cohorts:"]
    for cohort in cohorts:
        progress(f"Counting the events of {cohort.name}")
        lines += _cohort_lines(cohort, cohorts, folder)
    lines += [
        "",
        "# split: {test: 0.3}  # Hold out part of discovery. With few events, cross-validation tells more.",
    ]
    lines += ["", "signatures:", "  main: {}  # The default recipe."]
    if others := ", ".join(_text(cohort.name) for cohort in cohorts[1:]):
        lines.append(f"  # shared: {{filter: {{measured_in: [{others}]}}}}  # Only features that these measure too.")
    lines.append("  # paper: {recipe: robust-forward}")
    lines.append("  # classifier: {recipe: boruta-forest, label: COLUMN, positive: VALUE}  # Needs no endpoint.")
    return lines


def _unused(found: list[Found], cohorts: list[CohortFiles], annotation: Path | None) -> list[str]:
    used: set[Path | None] = {annotation}
    in_folders = ("quantification", "rmats", "junction_file", "whippet")
    used.update(each.path for each in found if each.kind in in_folders and each.path.exists())
    reasons = {each.path: each.problem or _WHY_UNUSED.get(each.kind, "it fits no cohort") for each in found}
    for cohort in cohorts:
        used.update(cohort.paths.values())
        reasons |= dict.fromkeys(cohort.alternatives, f"{cohort.name} has another matrix of the same samples")
        if cohort.clinical:
            used.update((cohort.clinical.file, cohort.clinical.sample_file))
    return [f"{_shown(path)} ({why})" for path, why in reasons.items() if path not in used]


def _text(value: str) -> str:
    """As YAML that reads back as this text."""
    plain = re.fullmatch(r"[A-Za-z_./][\w./-]*", value) and not re.fullmatch(
        r"(?i)true|false|null|yes|no|on|off|\.\w+", value
    )
    return value if plain else json.dumps(value, ensure_ascii=not value.isprintable())


def _path(path: Path, folder: Path) -> str:
    return _text(Path(os.path.relpath(path, folder.resolve())).as_posix())


def _comment(text: str) -> str:
    return "# " + "".join(letter if letter.isprintable() else " " for letter in text)


def _covariates(files: CohortFiles) -> list[str]:
    known = [name for name, columns in presets.VARIABLES.items() if files.table and any(map(files.table.find, columns))]
    if not known:
        return []
    return [f"# covariates: [{', '.join(known)}]  # What a signature has to add to."]


def _cohort_lines(files: CohortFiles, cohorts: list[CohortFiles], folder: Path) -> list[str]:
    lines = [f"role: {'discovery' if files is cohorts[0] else 'validation'}"]
    for key, path in files.paths.items():
        if key == "rmats":
            lines += ["psi:", f"  rmats: {_path(path, folder)}"]
            lines += [f"  # samples_{n}: [NAME, NAME]  # Needed: the samples of --b{n}, in order." for n in (1, 2)]
        else:
            lines.append(f"{key}: {_path(path, folder)}")
    if "gene_structure" in files.paths:
        lines.append(
            "# chain: hg19ToHg38.over.chain.gz  # SpliceSeq is on hg19. Needed to meet events on another build."
        )
    sharing = [other for other in cohorts if other.clinical == files.clinical]
    anchor = f"clinical_{cohorts.index(sharing[0]) + 1}"
    if files.clinical is None:
        lines += [
            _comment(
                "Needed: a clinical table" + (f" with ids such as {some(files.samples, 3)}." if files.samples else ".")
            ),
            "# clinical: {file: FILE, id: COLUMN, time: COLUMN, time_unit: days, event: COLUMN}",
        ]
    elif files is not sharing[0]:
        lines.append(f"clinical: *{anchor}")
    else:
        lines.append(f"clinical: &{anchor}" if len(sharing) > 1 else "clinical:")
        lines += [f"  {line}" for line in _clinical_lines(files.clinical, sharing, folder)]
    return [f"  {_text(files.name)}:", *(f"    {line}" for line in lines)]


def _clinical_lines(clinical: Clinical, sharing: list[CohortFiles], folder: Path) -> list[str]:
    table = sharing[0].table
    assert table is not None
    lines = [f"file: {_path(clinical.file, folder)}" + (f"  # {table.source.name}" if table.source else "")]
    if clinical.sample_file:
        lines.append(f"sample_file: {_path(clinical.sample_file, folder)}")
    if clinical.id:
        lines.append(f"id: {_text(clinical.id)}")
    if not (offered := presets.offered_endpoints(table.rows.columns)):
        # A column that is the same for everyone, as most of GEO's are, is no outcome.
        varying = table.rows.columns[(table.rows.nunique() > 1).to_numpy()]
        names = [name for name in varying if name and name != table.id and not name.startswith("characteristics_ch")]
        return [
            *lines,
            _comment(f"Name the endpoint's columns, or a classifier's `label` below, from: {some(names, 40)}"),
            "# time: COLUMN",
            "# time_unit: days  # or months, or years",
            "# event: COLUMN",
        ]
    lines.append("# Choose one endpoint: remove the # in front of it.")
    for name, endpoint in offered.items():
        lines += _choice(name, endpoint, clinical, table, sharing)
    return lines


def _choice(
    name: str, endpoint: Endpoint, clinical: Clinical, table: ClinicalTable, sharing: list[CohortFiles]
) -> list[str]:
    """An endpoint with its events in each cohort, and whatever else it needs that cannot be known."""
    needs, counts, time = [], [], ", or else ".join(f"'{column}'" for column in endpoint.times)
    if endpoint.time_unit is None:
        needs.append("# time_unit: UNIT  " + _comment(f"With {name}: is {time} in days, months or years?"))
    # Counts do not depend on the unit.
    trial = {"preset": name, "time_unit": endpoint.time_unit or "days", "check_follow_up": False}
    for files in sharing:
        cohort = Cohort(
            role="validation", clinical=clinical.model_copy(update=trial), psi=clinical.file, replicates=True
        )
        try:
            patients = assemble_samples(cohort, files.samples, ()).table.query("eligible")
            counts.append(f"{patients['event'].sum():,} events in {len(patients):,} {files.name} patients")
        except InputError as error:
            if "`event_value`" not in str(error):
                counts.append(str(error).partition(": ")[2])
                continue
            values = table.rows[endpoint.event][~is_missing(table.rows[endpoint.event])].value_counts()
            held = some(f"{value} ({count:,})" for value, count in values.items())
            needs.append("# event_value: VALUE  " + _comment(f"With {name}: which of {held} is the event?"))
            break
    about = "; ".join(counts) or f"{time} and '{endpoint.event}'"
    return [f"# preset: {name:<3}  " + _comment(f"{ENDPOINTS[name]}: {about}"), *needs]
