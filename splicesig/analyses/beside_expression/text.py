"""What the Methods and the report say of a splicing signature beside the expression of its genes."""

from collections.abc import Iterator

import pandas as pd

from splicesig.analyses.beside_expression.answer import rivals_in_words
from splicesig.formatting import MISSING, interval, number, p_number
from splicesig.phrases import counted, listed
from splicesig.report.analyses import for_signature, for_study, methods
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.sections.biology import FDR_METHOD
from splicesig.report.wording import SUBSETS, FeatureNames, in_words, subset_name

SHEETS = {"Events beside expression": "events_beside_expression"}

FDR = 0.05


@for_signature("results")
def answer(content: Content, name: str) -> Section:
    answers = content.rows("expression_answers", signature=name)["summary"]
    paragraphs = (Text(each, see=[f"{name} beside expression"]) for each in answers)
    return section("splicing", "Splicing or expression", paragraphs)


@for_study("before signatures")
def splicing_or_expression(content: Content) -> Section:
    answers = content.rows("expression_answers").set_index("signature")
    blocks: list[Block] = []
    for name in (name for name in content.signatures if name in answers.index):
        answer, anchor = answers.loc[name], f"{content.anchor(name)}-expression"
        events = _shown(content.rows("events_beside_expression", signature=name), answer)
        scores = content.rows("score_beside_expression", signature=name)
        detail = [_score(name, scores), _events(content, name, events)]
        sentences = [answer["summary"]] if name != content.primary else []
        sentences.extend(_events_that_hold(events))
        parts: list[Block] = [
            Text(" ".join(sentences)),
            section(f"{anchor}-tests", "The score and each event beside expression", detail, folded=True),
        ]
        blocks.append(section(anchor, name, parts))
    aside = "These answers shape no verdict, and are not adjusted for the number of signatures."
    return section(
        "expression", "Is it splicing, or just expression?", [*blocks, Text(aside if blocks else "", "aside")]
    )


def _shown(events: pd.DataFrame, answer: pd.Series) -> pd.DataFrame:
    """Return the rows of the patients whom the answer rests on or, without any, the apparent ones."""
    if answer["subset"] is None:
        return events[events["apparent"]]
    events = events[events["subset"] == answer["subset"]]
    return events[events["cohort"].isna() if ", " in answer["cohorts"] else events["cohort"] == answer["cohorts"]]


def _events_that_hold(events: pd.DataFrame) -> Iterator[str]:
    if len(tested := events[~events["apparent"]].dropna(subset="fdr")):
        holds = (tested["fdr"] < FDR) & ((tested["hazard_ratio"] - 1) * tested["direction"] > 0)
        yield (
            f"Events that predict outcome there beside their own gene, in the signature's direction and at "
            f"FDR {FDR:g}: {holds.sum():,} of {len(tested):,} tested."
        )


def _by_patients(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the rows in titled groups: held-out patients first, and pooled rows before their cohorts."""
    rows = rows.assign(cohort=rows["cohort"].fillna(""), rank=rows["subset"].map(list(SUBSETS).index))
    for _, own in rows.groupby(["apparent", "rank", "cohort"]):
        first = own.iloc[0]
        yield f"{first['cohort'] or 'Pooled'}, {subset_name(first['subset'], first['apparent'])}", own


def _ratio(row: pd.Series) -> list[Cell | str]:
    explained = MISSING if pd.isna(row["explained"]) else f"{row['explained']:.0%}"
    return [
        explained,
        Cell(interval(row["hazard_ratio"], row["low"], row["high"]), row["note"]),
        p_number(row["p_value"]),
    ]


def _model(row: pd.Series, among: pd.DataFrame) -> str:
    """Return the label of a row's model, which is empty where the row repeats that of the genes."""
    if row["model"] == "all":
        if row["expression_signatures"]:
            return "Beside all of these"
        return "Beside expression" if len(among) == 1 else ""
    if row["model"] == "signature":
        return f"Beside {rivals_in_words(row['expression_signatures'])}"
    if row["model"] == "alone":
        return "Without expression"
    is_whole = row["weight_with_gene"] > 1 - 1e-9
    return f"Beside its {counted(row['genes'], 'gene')}" if is_whole else f"Beside {row['genes']:,.0f} of its genes"


def _score(name: str, tests: pd.DataFrame) -> Table:
    rows = []
    for title, own in _by_patients(tests):
        adjusted = (f", adjusted for {in_words(names)}" for names in own["adjusted_for"].dropna())
        rows.append(Row([title + next(adjusted, "")], "heading"))
        for _, row in own.iterrows():
            if model := _model(row, own):
                cells = [model, number(row["patients"], 0), number(row["events"], 0)]
                rows.append(Row([*cells, *_ratio(row)], "apparent" if row["apparent"] else ""))
    header = ["Model", "Patients", "Events", "Explained", "HR per SD (95% CI)", "p"]
    note = (
        "Explained is the share of the score's variance, beyond covariates and strata, that this expression predicts."
    )
    return Table(f"The score of {name} beside expression", header, rows, note, key=f"{name} beside expression")


def _events(content: Content, signature: str, events: pd.DataFrame) -> Table:
    rows, names = [], FeatureNames(content.rows("features", assay="psi"))
    for title, own in _by_patients(events):
        rows.append(Row([title], "heading"))
        own = own.sort_values(["p_value", "feature"])
        for name, (_, row) in zip(names.uncut(own["feature"]), own.iterrows(), strict=True):
            risk = {1: "higher", -1: "lower"}.get(row["direction"], MISSING)
            alone = [number(row["patients"], 0), number(row["gene_hazard_ratio"]), number(row["alone_hazard_ratio"])]
            style = "apparent" if row["apparent"] else ""
            event = Cell(name, row["feature"] if name != row["feature"] else None)
            rows.append(Row([event, risk, *alone, *_ratio(row), p_number(row["fdr"])], style))
    header = ["Event", "Risk", "Patients", "Gene alone", "PSI alone", "Explained", "PSI beside its gene"]
    note = "Hazard ratios per SD, with the score's covariates. Risk is what the signature makes of more PSI."
    return Table(f"Each event of {signature} beside its gene", [*header, "p", "FDR"], rows, note, 2)


@methods("biology")
def describe(content: Content) -> Iterator[str]:
    tests = content.rows("score_beside_expression", model="all").dropna(subset=["cohort", "explained"])
    if tests.empty:
        return
    yield (
        f"For {listed(tests['signature'].unique())}, each event's PSI was regressed on a spline of its gene's "
        "expression and on principal components of the signature's genes, without any outcome, and the score was "
        "given a Wald test in a Cox model beside the part so predicted."
    )
    if len(rivals := tests.dropna(subset="expression_signatures")):
        names = ", ".join(dict.fromkeys(", ".join(rivals["expression_signatures"]).split(", ")))
        yield f"In {listed(rivals['cohort'].unique())}, both models also held {rivals_in_words(names)}, where scored."
    if content.rows("events_beside_expression")["fdr"].notna().any():
        yield f"Each event was tested likewise beside its own gene alone, with {FDR_METHOD}."
    if tests["apparent"].all():
        yield "These tests were of no held-out patient, and are apparent."
    elif content.rows("expression_answers")["cohorts"].dropna().str.contains(", ").any():
        yield "The held-out cohorts of these tests were pooled by random effects."
