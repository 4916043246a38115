"""One signature: what it is, the evidence for it, and how it was found."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from splicesig.phrases import counted
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.sections.evidence import in_cohorts, pooled, resampling
from splicesig.report.sections.metrics import check_name
from splicesig.report.wording import FeatureNames, number, significant, years
from splicesig.signature.file import Linear, Signature

TERMS_WRITTEN_OUT = 10
MINUS, TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
_DERIVED = {
    "gene-pairs": "A pair's value is 1 where the first gene exceeds the second in a sample, and else 0.",
    "regulator-activity": "A regulator's value is its activity, which is computed from its targets' expression.",
}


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
        parts: list[Block] = [Text(locked.note or "", "lead"), Text(result), discovery, resampling(content, name)]
        return section(anchor, f"Signature: {name}", parts)
    parts = [
        section(f"{anchor}-formula", "Formula", _formula(content, name)),
        section(f"{anchor}-combined", "With the covariates", _combined(content, name), folded=True),
        pooled(content, name),
        *in_cohorts(content, name, "external"),
        resampling(content, name),
        *in_cohorts(content, name, "test"),
        discovery,
        section(f"{anchor}-checks", "Model checks", [_checks(content, name)]),
        *in_cohorts(content, name, "train"),
    ]
    return section(anchor, f"Signature: {name}", parts)


def _formula(content: Content, name: str) -> Iterator[Block]:
    locked = content.signatures[name]
    if isinstance(locked.model, Linear):
        yield Text(_equation(locked.model, FeatureNames(content.rows("features"))), "formula")
    yield Text(" ".join(_reading(locked)))
    yield Text(locked.note or "", "aside")
    yield _classes(content, name)
    features = _features(content, name)
    many = len(features.rows) > TERMS_WRITTEN_OUT
    title = f"All {counted(len(features.rows), 'feature')}"
    yield section(f"{content.anchor(name)}-features", title, [features], folded=True) if many else features
    yield content.gallery("signature", name)
    yield Text(f"signatures/{name}.json holds the signature in full; splicesig score applies it.", "aside")


def _equation(model: Linear, names: FeatureNames) -> str:
    if len(model.terms) > TERMS_WRITTEN_OUT:
        return f"score = sum over {len(model.terms)} features of coefficient {TIMES} (value {MINUS} centre) / scale"
    lines = []
    for term, name in zip(model.terms, names(model.features, 60), strict=True):
        value = f"([{name}] {_signed(-term.center)})" if term.center else f"[{name}]"
        divided = f" / {significant(term.scale)}" if term.scale != 1 else ""
        lines.append(f"{_signed(term.coefficient)} {TIMES} {value}{divided}")
    return "score = " + "\n        ".join(lines).removeprefix("+ ")


def _signed(value: float) -> str:
    return ("+ " if value >= 0 else f"{MINUS} ") + significant(abs(value))


def _reading(locked: Signature) -> Iterator[str]:
    if not isinstance(locked.model, Linear):
        yield f"The score is the classifier's probability that {locked.label} is {locked.positive_class}."
    elif locked.model.scaling == "cohort":
        yield "Each value is first standardized within its cohort."
    if locked.transform is not None and locked.transform.kind in _DERIVED:
        yield _DERIVED[locked.transform.kind]
    if locked.cutoff is not None:
        called = "A patient is high-risk" if isinstance(locked.model, Linear) else "A sample is called positive"
        yield f"{called} above a score of {significant(round(locked.cutoff, 10))}."
    if locked.baseline:
        hazards = ", ".join(
            f"{significant(at.cumulative_hazard)} at {years(at.horizon_years)}" for at in locked.baseline
        )
        yield f"The risk of an event is 1 {MINUS} exp({MINUS}H {TIMES} exp(score)), where H is {hazards}."


def _classes(content: Content, name: str) -> Table:
    rows = [
        Row([row.cohort, row.value, "positive" if row.positive else "negative", number(row.samples, 0)])
        for row in content.rows("classes", signature=name).itertuples()
    ]
    return Table("Classes", ["Cohort", "Label", "Class", "Samples"], rows, text_columns=3)


def _features(content: Content, name: str) -> Table:
    terms = content.rows("signature_features", signature=name)
    described = content.rows("features", assay=content.signatures[name].assay)
    described = described[described["feature"].isin(terms["feature"])].dropna(subset="gene")
    frequency = content.rows("selection_frequencies", signature=name).set_index("feature")["frequency"]
    genes = terms["feature"].map(dict(zip(described["feature"], described["gene"], strict=True)))
    columns = {
        "Gene": genes.where(genes != terms["feature"]),
        "Coefficient": terms["coefficient"].map(significant, na_action="ignore"),
        "Centre": terms["center"].map(significant, na_action="ignore"),
        "Scale": terms["scale"].map(significant, na_action="ignore"),
        "Folds that chose it": terms["feature"].map(frequency).map("{:.0%}".format, na_action="ignore"),
    }
    table = pd.DataFrame({"Feature": terms["feature"]} | columns).dropna(axis=1, how="all").fillna("")
    return Table("", list(table), [Row(row) for row in table.to_numpy().tolist()], text_columns=1 + ("Gene" in table))


def _combined(content: Content, name: str) -> list[Block]:
    terms = content.rows("clinical_models", signature=name).dropna(subset="coefficient")
    alone = terms[terms["model"] == "clinical"].set_index("term")["coefficient"]
    rows = [
        Row([term.term, number(alone.get(term.term), 3), Cell(number(term.coefficient, 3), term.note)])
        for term in terms[terms["model"] == "combined"].itertuples()
    ]
    note = "Log hazard ratios; for the score, per training SD."
    table = Table(
        "The Cox models locked on training patients", ["Term", "Covariates alone", "With the score"], rows, note
    )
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
    return Table("Feature funnel", header, rows, "In training patients. Bars are on a log scale.", 3)


def _checks(content: Content, name: str) -> Table:
    rows = [
        Row(
            [check_name(row), "holds" if row.passed else "fails", row.detail],
            "" if row.passed else "warning",
        )
        for row in content.rows("checks", signature=name).itertuples()
    ]
    return Table("", ["Check", "Result", "Found"], rows, text_columns=3)
