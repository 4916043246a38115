"""A commented study file from the user's files, for `splicesig init`. The endpoint is the user's to choose."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from splicesig.cohort.samples import assemble_samples
from splicesig.downloads.accession import Accession
from splicesig.downloads.paths import folder_of, parse
from splicesig.downloads.services import recount3
from splicesig.errors import InputError, some
from splicesig.io.clinical import presets
from splicesig.io.clinical.read import ClinicalTable
from splicesig.io.formats.numbers import is_missing
from splicesig.io.kinds import Found, look_at_one, things_in
from splicesig.starter.grouping import CohortFiles, group_files
from splicesig.starter.outcome_columns import DATES, possible_outcomes, varying_columns
from splicesig.starter.places import Places
from splicesig.starter.public_data import look_at_accession, settle_roles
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
    """The text of a study.yaml, and lines on its cohorts, on their outcomes, and on each file that it does not use."""

    text: str
    cohorts: list[str]
    outcomes: list[str]
    left_out: list[str]


def starter_study(
    inputs: Sequence[Path | str], folder: Path, progress: Callable[[str], object] = lambda _: None
) -> StarterStudy:
    """A study in `folder`, of files and accessions. The first cohort is for discovery and the others for validation."""
    found, places = _look_at(inputs, folder, progress)
    cohorts = group_files(found, progress)
    annotation = next((each.path for each in found if each.kind == "annotation"), None)
    left_out = _unused(found, cohorts, annotation, places)
    lines = [*_study_lines(cohorts, annotation, places, progress), *(_comment(f"Not used: {why}") for why in left_out)]
    summaries = [_summary(cohort, places) for cohort in cohorts]
    outcomes = [f"{cohort.name}, {line}" for cohort in cohorts if cohort.table for line in _outcomes(cohort.table)]
    return StarterStudy("\n".join(lines) + "\n", summaries, outcomes, left_out)


def _look_at(
    inputs: Sequence[Path | str], folder: Path, progress: Callable[[str], object]
) -> tuple[list[Found], Places]:
    found: dict[Path, Found] = {}
    accessions: dict[Path, Accession] = {}
    places = Places(folder, accessions)
    for given, named in [(given, parse(given)) for given in inputs]:  # A mistyped one is refused before any download.
        progress(f"Opening {given}")
        if named:
            accessions[folder_of(named[0], folder.resolve())] = named[0]
            found |= {each.path: each for each in look_at_accession(*named, folder, progress)}
            continue
        for path in things_in(whole := Path(given).absolute()):
            if path != whole:
                progress(f"Looking at {places.shown(path)}")
            found[path] = found.get(path) or look_at_one(path)
    return settle_roles(list(found.values())), places


def _summary(cohort: CohortFiles, places: Places) -> str:
    clinical = (
        f"clinical data from {places.shown(cohort.clinical.file)}" if cohort.clinical else "no clinical table fits"
    )
    files = ", ".join(f"{key} from {places.shown(path)}" for key, path in cohort.paths.items())
    return f"{cohort.name}: {files}; {clinical}"


def _outcomes(table: ClinicalTable) -> list[str]:
    """A line for each endpoint that the table is known to have or, without any, for the columns that may make one."""
    offered = presets.offered_endpoints(table.rows.columns)
    known = [f"preset {name}: {some(each.times)} and {each.event}" for name, each in offered.items()]
    return known or list(possible_outcomes(table))


def _study_lines(
    cohorts: list[CohortFiles], annotation: Path | None, places: Places, progress: Callable[[str], object]
) -> list[str]:
    lines = [
        "# A starter file: read it, choose the endpoint under `clinical`, then try `splicesig check`.",
        "seed: 1",
    ]
    lines += _covariates(cohorts[0])
    if annotation:
        lines.append(f"annotation: {_text(places.written(annotation))}")
    elif any("transcripts" in cohort.paths for cohort in cohorts):
        lines.append("# annotation: FILE.gtf.gz  # Needed: the GTF of the transcripts that were quantified.")
    elif any(isinstance(each, recount3.Recount3Project) for each in places.accessions.values()):
        lines.append(f"annotation: {recount3.ANNOTATION}")
    elif any("junctions" in cohort.paths for cohort in cohorts):
        lines.append("# annotation: FILE.gtf.gz  # Needed: a GTF of the genome build that the reads were aligned to.")
    lines += ["", "cohorts:"]
    for cohort in cohorts:
        progress(f"Counting the events of {cohort.name}")
        lines += _cohort_lines(cohort, cohorts, places)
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


def _unused(found: list[Found], cohorts: list[CohortFiles], annotation: Path | None, places: Places) -> list[str]:
    used: set[Path | None] = {annotation}
    in_folders = ("quantification", "rmats", "junction_file", "whippet")
    used.update(each.path for each in found if each.kind in in_folders and each.path.exists())
    used.update(each.path for each in found if each.kind in ("companion", "metadata") and not each.problem)
    reasons = {each.path: each.problem or _WHY_UNUSED.get(each.kind, "it fits no cohort") for each in found}
    for cohort in cohorts:
        used.update(cohort.paths.values())
        reasons |= dict.fromkeys(cohort.alternatives, f"{cohort.name} has another matrix of the same samples")
        if cohort.clinical:
            used.update((cohort.clinical.file, cohort.clinical.sample_file))
    return [f"{places.shown(path)} ({why})" for path, why in reasons.items() if path not in used]


def _text(value: str) -> str:
    """As YAML that reads back as this text."""
    plain = re.fullmatch(r"[A-Za-z_./][\w./-]*(:[\w./-]+)?", value) and not re.fullmatch(
        r"(?i)true|false|null|yes|no|on|off|\.\w+", value
    )
    return value if plain else json.dumps(value, ensure_ascii=not value.isprintable())


def _comment(text: str) -> str:
    return "# " + "".join(letter if letter.isprintable() else " " for letter in text)


def _covariates(files: CohortFiles) -> list[str]:
    known = [name for name, columns in presets.VARIABLES.items() if files.table and any(map(files.table.find, columns))]
    if not known:
        return []
    return [f"# covariates: [{', '.join(known)}]  # What a signature has to add to."]


def _cohort_lines(files: CohortFiles, cohorts: list[CohortFiles], places: Places) -> list[str]:
    lines = [f"role: {'discovery' if files is cohorts[0] else 'validation'}"]
    for key, path in files.paths.items():
        if key == "rmats":
            lines += ["psi:", f"  rmats: {_text(places.written(path))}"]
            lines += [f"  # samples_{n}: [NAME, NAME]  # Needed: the samples of --b{n}, in order." for n in (1, 2)]
        else:
            lines.append(f"{key}: {_text(places.written(path))}")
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
        lines += [f"  {line}" for line in _clinical_lines(files.clinical, sharing, places)]
    return [f"  {_text(files.name)}:", *(f"    {line}" for line in lines)]


def _clinical_lines(clinical: Clinical, sharing: list[CohortFiles], places: Places) -> list[str]:
    table = sharing[0].table
    assert table is not None
    lines = [f"file: {_text(places.written(clinical.file))}" + (f"  # {table.source.name}" if table.source else "")]
    if clinical.sample_file:
        lines.append(f"sample_file: {_text(places.written(clinical.sample_file))}")
    if clinical.id:
        lines.append(f"id: {_text(clinical.id)}")
    if not (offered := presets.offered_endpoints(table.rows.columns)):
        names, outcomes = varying_columns(table), list(possible_outcomes(table))
        has_dates = any(line.startswith(DATES) for line in outcomes)
        return [
            *lines,
            _comment(f"Name the endpoint's columns, or a classifier's `label` below, from: {some(names, 40)}"),
            *(_comment(f"Could be the {line}") for line in outcomes),
            *["# start: COLUMN  # If time is a date, and in place of time_unit."] * has_dates,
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
