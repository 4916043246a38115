"""One signature: what it is, the evidence for it, and how it was found."""

import numpy as np

from splicesig.formatting import number
from splicesig.report.analyses import signature_blocks
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.sections.evidence import in_cohorts, left_out, pooled, resampling, unnamed_variables
from splicesig.report.sections.formula import formula
from splicesig.report.sections.metrics import check_name


def signature(content: Content, name: str) -> Section:
    locked, anchor = content.signatures[name], content.anchor(name)
    discovery = section(
        f"{anchor}-discovery", "Discovery", [_funnel(content, name), content.gallery("discovery", name)]
    )
    if locked.model is None:
        result = (
            "This recipe found no signature in these patients. That is a result, not a fault: no threshold was "
            "relaxed to get one. To try other settings, add a second signature, so that the attempt is accounted for."
        )
        if content.is_imported(name):
            result = "The imported file holds no model, so nobody was scored."
        parts: list[Block] = [Text(locked.note or "", "lead"), Text(result), discovery, resampling(content, name)]
        parts.append(left_out(content, name))
        return section(anchor, f"Signature: {name}", parts)
    parts = [
        section(f"{anchor}-formula", "Formula", formula(content, name)),
        section(f"{anchor}-combined", "With the covariates", _combined(content, name)),
        pooled(content, name),
        *in_cohorts(content, name, "external"),
        left_out(content, name),
        unnamed_variables(content, name),
        *signature_blocks("supplement", content, name),
        resampling(content, name),
        *in_cohorts(content, name, "test"),
        discovery,
        section(f"{anchor}-checks", "Model checks", [_checks(content, name)]),
        *in_cohorts(content, name, "train"),
    ]
    return section(anchor, f"Signature: {name}", parts)


def _combined(content: Content, name: str) -> list[Block]:
    terms = content.rows("clinical_models", signature=name).dropna(subset="coefficient")
    alone = terms[terms["model"] == "clinical"].set_index("term")["coefficient"]
    rows = [
        Row([term.term, number(alone.get(term.term), 3), Cell(number(term.coefficient, 3), term.note)])
        for term in terms[terms["model"] == "combined"].itertuples()
    ]
    header, note = ["Term", "Covariates alone", "With the score"], "Log hazard ratios; for the score, per training SD."
    title = f"The Cox models of {name}, locked on training patients"
    table = Table(title, header, rows, note, key=f"models of {name}")
    return [table, content.gallery("added value", name)]


def _funnel(content: Content, name: str) -> Table:
    steps = content.rows("feature_funnel", signature=name)
    emptied = steps.loc[steps["kept"] == 0, "position"].min()
    most = np.log1p(max(steps["kept"].max(), 1))
    rows = [
        Row(
            [step.stage, step.step, step.setting or "", Cell(number(step.kept, 0), bar=np.log1p(step.kept) / most)],
            "warning" if step.position == emptied else "",
        )
        for step in steps.itertuples()
    ]
    header = ["Stage", "Features that are left", "Setting", "Number"]
    note = "In training patients. Bars are on a log scale."
    return Table(f"Feature funnel of {name}", header, rows, note, 3, f"{content.anchor(name)}-funnel")


def _checks(content: Content, name: str) -> Table:
    rows = [
        Row(
            [check_name(row), "holds" if row.passed else "fails", row.detail],
            "" if row.passed else "warning",
        )
        for row in content.rows("checks", signature=name).itertuples()
    ]
    return Table(f"Checks of {name}", ["Check", "Result", "Found"], rows, text_columns=3, key=f"checks of {name}")
