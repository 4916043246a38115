"""What the Methods and the report say of a signature beside sets of genes."""

from collections.abc import Iterator

import pandas as pd

from splicesig.formatting import interval, number, p_number
from splicesig.phrases import counted, listed
from splicesig.report.analyses import for_signature, methods
from splicesig.report.blocks import Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.populations import size
from splicesig.report.wording import BASES
from splicesig.validation.subsets import ALPHA

SHEETS = {"Gene sets": "gene_set_tests"}

MOST_NAMED = 5


@for_signature("results")
def answer(content: Content, name: str) -> Section:
    return section("gene-sets", "Beside sets of genes", gene_set_answers(content, name))


def gene_set_answers(content: Content, name: str) -> Iterator[Text]:
    """Say what was found in the weightiest kind of held-out patients that gave a test."""
    pooled = _pooled(content, name)
    tested = pooled.dropna(subset="hazard_ratio")
    if not (basis := next((each for each in BASES if each in set(tested["basis"])), None)):
        yield from (Text(f"It could not be tested beside any set of genes: {why}.") for why in pooled["note"].head(1))
        return
    tested = tested[tested["basis"] == basis].sort_values(["low", "gene_set"])
    adds = (tested["p_value"] < ALPHA) & (tested["hazard_ratio"] > 1)
    failing, weakest = list(tested.loc[~adds, "gene_set"]), tested.iloc[0]
    sets = counted(len(tested), "set")
    claim = f"it adds to each of the {sets} of genes" if len(tested) > 1 else f"it adds to {weakest['gene_set']}"
    if failing:
        names = listed(failing) if len(failing) <= MOST_NAMED else f"{len(failing)} of the {sets} of genes"
        claim = f"it has not been shown to add to {names}"
    sentences = [
        f"In {BASES[basis]}, {claim}.",
        f"Beside {weakest['gene_set']}, with which it correlates {number(weakest['correlation'])}, "
        f"the hazard ratio per SD is {interval(*weakest[['hazard_ratio', 'low', 'high']])} "
        f"({size(*weakest[['patients', 'events']])}).",
    ]
    if weakest["note"]:
        sentences.append(f"That is {weakest['note']}.")
    if untested := (pooled["basis"] == basis).sum() - len(tested):
        sentences.append(f"{untested} more could not be tested there.")
    yield Text(" ".join(sentences), see=[f"gene sets of {name}"])


@for_signature("supplement")
def gene_sets(content: Content, name: str) -> Section:
    """List every set of genes, in each kind of held-out patients."""
    pooled, rows = _pooled(content, name), []
    for basis, where in BASES.items():
        if len(own := pooled[pooled["basis"] == basis].sort_values(["low", "gene_set"])):
            rows.append(Row([f"In {where}"], "heading"))
        for row in own.itertuples():
            ratio = Cell(interval(row.hazard_ratio, row.low, row.high), row.note)
            counts = f"{row.events}/{number(row.patients, 0)}"
            rows.append(Row([row.gene_set, counts, number(row.correlation), ratio, p_number(row.p_value)]))
    header = ["Beside", "Events", "Correlation", "Hazard ratio per SD (95% CI)", "p"]
    note = "Each row is a model of the score and one set's score, pooled over cohorts. No p is adjusted for the others."
    table = Table(f"The score of {name} beside sets of genes", header, rows, note, key=f"gene sets of {name}")
    answers = gene_set_answers(content, name) if name != content.primary else ()
    return section(f"{content.anchor(name)}-gene-sets", "Beside sets of genes", [*answers, table])


@methods("validation")
def describe(content: Content) -> Iterator[str]:
    if count := content.rows("gene_set_tests").dropna(subset="hazard_ratio")["gene_set"].nunique():
        yield f"The score was tested beside the mean z-score of {counted(count, 'set')} of genes, one at a time."


def _pooled(content: Content, name: str) -> pd.DataFrame:
    tests = content.rows("gene_set_tests", signature=name)
    return tests[tests["cohort"].isna()]
