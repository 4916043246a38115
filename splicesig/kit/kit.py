"""The files of a kit."""

from collections.abc import Iterator, Mapping
from typing import Any

import jinja2

from splicesig.cohort.variables import STAGES, plain, sex, stage, truth
from splicesig.kit import card
from splicesig.kit.languages import js_step, r_step, r_value
from splicesig.kit.names import spellings
from splicesig.kit.program import Program, program_of
from splicesig.resources.export.cells import never_a_formula
from splicesig.signature.file import Signature, to_json
from splicesig.signature.patient import DRIVERS, doubt_about, risks_from
from splicesig.signature.risk import Baseline, Covariate
from splicesig.study.variable import Variable, label_of, unit_of

MOST_NAMED = 10
"""Of a patient's missing features."""
_LEVEL_SPELLINGS = [
    *(
        f"{word}{number}{substage}"
        for word in ("", "stage ")
        for number in (*map(str.lower, STAGES), *"1234")
        for substage in ("", *"abc")
    ),
    *("f", "m", "female", "male", "woman", "man", "yes", "no", "true", "false", "1", "0"),
]
"""What R users may write for a level, of which each stands for whichever level a study would read it as."""


def kit_files(signature: Signature, validation: card.Validation | None, stated: card.Stated) -> dict[str, str]:
    """The content of each file, by name. Raises InputError for a kind of model that a kit cannot hold."""
    program = program_of(signature)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("splicesig.kit", ""),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    variables = validation.variables if validation else {}
    facts = _facts(signature, program, variables)
    shared = {
        "signature": signature,
        "facts": facts,
        "numbers": program.numbers,
        "units": card.units(signature),
        "validation": validation,
    }
    sections = {
        "Intended population": card.population(signature, stated.population),
        "Inputs and units": card.inputs(signature, stated.platform, variables),
        "Outputs": card.outputs(signature),
    }
    pages: dict[str, dict[str, Any]] = {
        "score.R": {"steps": [r_step(*step) for step in program.steps], "r": r_value},
        "calculator.html": {
            "steps": [js_step(*step) for step in program.steps],
            "names": dict(program.steps),
            "warnings": list(card.warnings(signature, validation)),
        },
        "model-card.html": {
            "sections": {title: list(sentences) for title, sentences in sections.items()},
            "limits": list(card.limits(signature, validation)),
            "most_rows": card.MOST_ROWS,
        },
    }
    files = {name: environment.get_template(f"{name}.j2").render(shared | own) for name, own in pages.items()}
    inputs = "feature\tvalue\n" + "".join(f"{never_a_formula(name)}\t\n" for name in signature.inputs)
    return files | {"signature.json": to_json(signature), "inputs.tsv": inputs}


def _facts(signature: Signature, program: Program, variables: Mapping[str, Variable]) -> dict[str, Any]:
    """What both scorers need around the program."""
    combined = signature.combined if signature.combined and signature.combined.baseline else None
    return {
        "inputs": signature.inputs,
        "features": signature.features,
        "is_psi": signature.assay == "psi",
        "spellings": spellings(signature.inputs, signature.assay),
        "most_named": MOST_NAMED,
        "if_missing": "The result may differ from that with every feature, and so may the risk group.",
        "drivers": DRIVERS,
        "refusals": [{"step": step, "text": text} for step, text in program.refusals.items()],
        "remarks": [{"step": step, "text": text} for step, text in program.remarks.items()],
        "covariates": [_covariate(each, variables) for each in signature.combined.covariates]
        if signature.combined
        else [],
        "alone": _risks(risks_from(signature, False), signature.baseline, signature.curve),
        "combined": _risks(
            risks_from(signature, True), *((combined.baseline, combined.curve) if combined else ([], []))
        ),
    }


def _risks(source: str, baseline: list[Baseline], curve: list[Baseline]) -> dict[str, Any]:
    def columns(prefix: str, points: list[Baseline]) -> Iterator[tuple[str, list[float]]]:
        yield f"{prefix}years", [point.horizon_years for point in points]
        yield f"{prefix}hazards", [point.cumulative_hazard for point in points]

    names = [f"risk_{point.horizon_years:g}y" for point in baseline]
    return {
        "source": source,
        "columns": names,
        **dict(columns("", baseline)),
        **dict(columns("curve_", curve or baseline)),
    }


def _covariate(covariate: Covariate, variables: Mapping[str, Variable]) -> dict[str, Any]:
    levels = covariate.levels or {}
    read_as = stage if set(levels) <= set(STAGES) else sex if set(levels) <= {"female", "male"} else truth
    meant = {text: level for text in _LEVEL_SPELLINGS for level in levels if read_as(text) == read_as(level)}
    meant |= {plain(level): level for level in levels} | {level: level for level in levels}
    return {
        "name": covariate.name,
        "range": list(covariate.range or ()),
        "label": label_of(covariate.name, variables),
        "unit": "" if levels else unit_of(covariate.name, variables) or "",
        "doubt": doubt_about(covariate) if covariate.range else "",
        "levels": list(levels),
        "effects": list(levels.values()),
        "spellings": list(meant),
        "meant": list(meant.values()),
    }
