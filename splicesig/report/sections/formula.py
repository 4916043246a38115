"""A signature written out, so that a reader can compute every stored score and risk group from the page."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil, log10

import numpy as np
import pandas as pd

from splicesig.formatting import number, significant
from splicesig.phrases import counted, listed
from splicesig.report.blocks import Block, Row, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.methods.patients import expression_units
from splicesig.report.populations import grouped_by_description
from splicesig.report.wording import years
from splicesig.signature.file import Linear, Signature
from splicesig.signature.transforms import RegulatorActivity

TERMS_WRITTEN_OUT = 10
TOLERANCE = 1e-3
"""The most that rounding the printed numbers may move a score. It is usually a hundredth of this."""
MINUS, TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
TERM = f"coefficient {TIMES} (value {MINUS} centre) / scale"
_DERIVED = {
    "gene-pairs": "A pair's value is 1 where the first gene's expression exceeds the second's in a sample, and else 0.",
    "regulator-activity": (
        "A regulator's value is the sum over its targets of expression minus the gene's median, negated for repressed "
        "targets. The signature's file lists the targets and their training medians."
    ),
    "unlogged": "Each value is then brought back from the log scale, as 2 to its power, minus 1.",
    "min-max": "Each sample is first scaled from 0 to 1, over the genes that the signature's file lists.",
}


def formula(content: Content, name: str) -> Iterator[Block]:
    locked, anchor = content.signatures[name], content.anchor(name)
    scaling = content.rows("cohort_scaling", signature=name)
    references = content.references(name)
    digits, cutoff = _precision(locked, scaling, content.rows("risk_scores", signature=name))
    if isinstance(locked.model, Linear):
        but = f"\n\nIn {listed(scaling['cohort'].unique())}, use that cohort's own centres and scales, below."
        yield Text(_equation(locked.model, digits) + but * bool(len(scaling)), "formula")
    yield Text(" ".join([*_values(content, name), *_scaling(locked, scaling, references)]))
    yield Text(" ".join([*_groups(locked, cutoff, digits), *_risk(content, name)]))
    yield Text(locked.note or "", "aside")
    yield _classes(content, name)
    terms = _terms(content, name, digits, list(scaling["cohort"].unique()))
    title = f"All {counted(len(terms.rows), 'feature')}"
    yield section(f"{anchor}-features", title, [terms], folded=True) if len(terms.rows) > TERMS_WRITTEN_OUT else terms
    own = [
        _own_scale(name, locked, str(cohort), rows, digits, references.get(str(cohort)))
        for cohort, rows in scaling.groupby("cohort", sort=False)
    ]
    yield section(f"{anchor}-scaling", "The formula in the standardized cohorts", own, folded=True)
    yield content.gallery("signature", name)
    yield Text(f"signatures/{name}.json holds the signature in full; splicesig score applies it.", "aside")


def _precision(locked: Signature, scaling: pd.DataFrame, scores: pd.DataFrame) -> tuple[int, float | None]:
    """The significant digits, and the cut-off, with which rounding moves no patient to the other group.

    A median is often a patient's own score, which no number of digits would keep on its side.
    """
    if not isinstance(locked.model, Linear):
        return 6, locked.cutoff
    weights = {term.feature: abs(term.coefficient) for term in locked.model.terms}
    offsets = (scaling["center"].abs() / scaling["scale"]).groupby(scaling["feature"]).max()
    # A bound on how much the score moves with the relative error of its numbers, for values within 10 SDs.
    reach = sum(
        weights[term.feature] * (10 + max(abs(term.center) / term.scale, offsets.get(term.feature, 0)))
        for term in locked.model.terms
    )
    low, high = (scores.loc[scores["risk_group"] == group, "score"].to_numpy() for group in ("low", "high"))
    below, above = low.max(initial=-np.inf), high.min(initial=np.inf)
    digits = int(np.clip(ceil(log10(5 * reach / min(TOLERANCE, (above - below) / 4))), 4, 15))
    margin = 2 * 5 * reach / 10**digits
    if locked.cutoff is None or below + margin > above - margin:
        return digits, locked.cutoff
    return digits, float(np.clip(locked.cutoff, below + margin, above - margin))


def _standardized(model: Linear) -> str:
    z = f"(value {MINUS} centre) / scale"
    return f"{z}, limited to {significant(-model.limit)} to {significant(model.limit)}" if model.limit else z


def _equation(model: Linear, digits: int) -> str:
    total = f"score = sum over {counted(len(model.terms), 'feature')} of"
    if model.limit:
        return f"{total} coefficient {TIMES} z,\nwhere z is {_standardized(model)}"
    if len(model.terms) > TERMS_WRITTEN_OUT or model.scaling == "cohort":
        return f"{total} {TERM}"

    def signed(value: float) -> str:
        return ("+ " if value >= 0 else f"{MINUS} ") + significant(abs(value), digits)

    lines = []
    for term in model.terms:
        value = f"([{term.feature}] {signed(-term.center)})" if term.center else f"[{term.feature}]"
        divided = f" / {significant(term.scale, digits)}" if term.scale != 1 else ""
        lines.append(f"{signed(term.coefficient)} {TIMES} {value}{divided}")
    return "score = " + "\n        ".join(lines).removeprefix("+ ")


def _values(content: Content, name: str) -> Iterator[str]:
    locked = content.signatures[name]
    if not isinstance(locked.model, Linear):
        yield f"The score is the classifier's probability that {locked.label} is {locked.positive_class}."
    if locked.assay == "psi":
        yield "PSI is a share from 0 to 1, not a percentage."
    else:
        yield "Expression is on a log scale, as in the table expression."
        cohorts = content.rows("risk_scores", signature=name)["cohort"].unique()
        for units, names in grouped_by_description(
            (cohort, expression_units(content, cohort)) for cohort in cohorts
        ).items():
            yield f"In {listed(names)} it was {units}."
    if locked.transform is not None:
        yield _DERIVED[locked.transform.kind]
    model = locked.model
    if isinstance(model, Linear) and model.scaling != "cohort" and all(t.mean == t.center for t in model.terms):
        yield (
            f"The centre is the mean in {locked.reference.name}."
            if locked.reference
            else "The centre is the training mean."
        )


def _gaps(model: Linear) -> str:
    if model.averaged:
        return "Where values are missing, sum over the others, and divide by the sum of their absolute coefficients."
    if model.terms[0].loadings:
        return (
            "A missing z is L·f, where L is its row of loadings, and f is the vector of factors that the measured "
            f"features imply: it solves (I + Σ L Lᵀ / u) f = Σ L z / u, summed over those, with u = 1 {MINUS} L·L."
        )
    if any(term.mean is not None for term in model.terms):
        return "A missing value counts as the mean: that of the cohort where it is standardized, else that of training."
    return "A feature that a whole cohort lacks is left out there."


def _scaling(locked: Signature, scaling: pd.DataFrame, references: Mapping[str, str]) -> Iterator[str]:
    if isinstance(locked.model, Linear) and locked.model.scaling == "cohort":
        yield "It has no centre and scale but each cohort's own."
    if scaling.empty:
        return
    if cohorts := [cohort for cohort in scaling["cohort"].unique() if cohort not in references]:
        yield (
            f"{'The cohort' if len(cohorts) == 1 else 'Each of the cohorts'} {listed(cohorts)} was standardized by "
            "itself, so its own centres and scales apply there."
        )
    for cohort, reference in references.items():
        yield f"In {cohort}, the centres and scales are those of {reference}."
    if isinstance(locked.transform, RegulatorActivity):
        yield "The medians are then the cohort's own too."


def _groups(locked: Signature, cutoff: float | None, digits: int) -> Iterator[str]:
    if cutoff is None or locked.cutoff is None:
        return
    called = (
        "A patient is high-risk"
        if isinstance(locked.model, Linear) and not locked.label
        else "A sample is called positive"
    )
    printed, exact = (significant(round(value, digits + 2), digits) for value in (cutoff, locked.cutoff))
    yield f"{called} above a score of {printed}."
    if printed != exact:
        yield f"The locked cut-off, {exact}, is so near a patient's score that rounding could change their group."


def _risk(content: Content, name: str) -> Iterator[str]:
    locked = content.signatures[name]
    if not locked.baseline or (isinstance(locked.model, Linear) and locked.model.scaling == "cohort"):
        return
    hazards = ", ".join(f"{significant(at.cumulative_hazard)} at {years(at.horizon_years)}" for at in locked.baseline)
    yield f"The risk of an event is 1 {MINUS} exp({MINUS}H {TIMES} exp(score)), where H is {hazards}."
    for why, cohorts in content.withheld_risks(name).items():
        yield f"That does not hold in {listed(cohorts)}: {why}."


def _classes(content: Content, name: str) -> Table:
    rows = [
        Row([row.cohort, row.value, "positive" if row.positive else "negative", number(row.samples, 0)])
        for row in content.rows("classes", signature=name).itertuples()
    ]
    return Table(f"Classes of {name}", ["Cohort", "Label", "Class", "Samples"], rows, text_columns=3)


def _terms(content: Content, name: str, digits: int, standardized: Sequence[str]) -> Table:
    """The table of features. `standardized` names the cohorts that have a table of their own."""
    locked = content.signatures[name]
    features = pd.Series(locked.features, dtype=object)
    described = content.rows("features", assay=locked.assay)
    described = described[described["feature"].isin(features)].dropna(subset="gene")
    genes = features.map(dict(zip(described["feature"], described["gene"], strict=True)))
    columns = {"Feature": features, "Gene": genes.where(genes != features)}
    notes: list[str] = []
    if isinstance(locked.model, Linear):
        terms = pd.DataFrame([term.model_dump() for term in locked.model.terms])
        shown = {}
        if locked.model.scaling != "cohort":
            shown = {"Centre": "center", "Scale": "scale"}
            shown |= {} if terms["mean"].equals(terms["center"]) else {"Training mean": "mean"}
        columns |= _scoring_columns(locked.model, terms, shown, digits)
        notes += _how_to_score(locked, locked.model)
        if locked.model.scaling == "cohort":
            notes.append("The centre and scale are the feature's mean and SD in the cohort that is scored.")
        if standardized:
            notes.append(f"In {listed(standardized)}, use that cohort's own table in place of this one.")
    frequency = content.rows("selection_frequencies", signature=name).set_index("feature")["frequency"]
    columns["Folds that chose it"] = features.map(frequency).map("{:.0%}".format, na_action="ignore")
    table = pd.DataFrame(columns).dropna(axis=1, how="all").fillna("")
    rows = [Row(row) for row in table.to_numpy().tolist()]
    text_columns = 2 if "Gene" in table else 1
    return Table(f"The features of {name}", list(table), rows, " ".join(notes), text_columns, f"features of {name}")


def _own_scale(
    name: str, locked: Signature, cohort: str, rows: pd.DataFrame, digits: int, reference: str | None
) -> Table:
    """Imported coefficients expect the training cohort's scale, so their centre and scale are not the mean and SD."""
    assert isinstance(locked.model, Linear)
    rows = rows.set_index("feature").reindex(locked.features).reset_index()
    usable = rows.dropna(subset="sd")
    is_plain = len(usable) == len(rows) and np.array_equal(rows[["mean", "sd"]], rows[["center", "scale"]])
    shown = {"Centre": "center", "Scale": "scale"} | ({} if is_plain else {"Mean": "mean", "SD": "sd"})
    table = pd.DataFrame({"Feature": rows["feature"]} | _scoring_columns(locked.model, rows, shown, digits))
    whose = reference or "this cohort, apart from any test split"
    notes = [
        *_how_to_score(locked, locked.model),
        f"The centre and scale are the mean and SD in {whose}."
        if is_plain
        else f"The centre and scale bring to those of training the mean and SD in {whose}.",
    ]
    if len(usable) < len(rows):
        notes.append("A feature without an SD is constant or hardly measured here, and counts as missing.")
    lines = [Row(row) for row in table.fillna("").to_numpy().tolist()]
    return Table(f"The features of {name} on the scale of {cohort}", list(table), lines, " ".join(notes))


def _scoring_columns(
    model: Linear, scales: pd.DataFrame, shown: Mapping[str, str], digits: int
) -> dict[str, pd.Series]:
    """Return every number that a score needs, by heading, since a table is often copied without the text around it.

    `scales` has a row for each term, and `shown` names its columns to print, by heading.
    """
    columns = {"Coefficient": _printed(pd.Series([term.coefficient for term in model.terms]), digits)}
    columns |= {heading: _printed(scales[column], digits) for heading, column in shown.items()}
    if model.limit:
        columns["Limit of z"] = pd.Series(f"±{significant(model.limit)}", index=scales.index)
    for at, loadings in enumerate(zip(*(term.loadings or () for term in model.terms), strict=True), 1):
        columns[f"Loading {at}"] = _printed(pd.Series(loadings), 3)
    return columns


def _how_to_score(locked: Signature, model: Linear) -> Iterator[str]:
    """Yield the sentences under a table of coefficients that turn it into a score."""
    yield f"The score is the sum of coefficient {TIMES} z, where z is {_standardized(model)}."
    if locked.transform is not None:
        yield _DERIVED[locked.transform.kind]
    elif locked.assay == "psi":
        yield "A value is PSI, from 0 to 1."
    else:
        yield "A value is expression on the log scale."
    yield _gaps(model)


def _printed(values: pd.Series, digits: int) -> pd.Series:
    return values.map(lambda value: significant(value, digits), na_action="ignore")
