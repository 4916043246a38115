"""What the Methods and the report say of a signature among published ones, and beside proliferation."""

from collections.abc import Iterator

import pandas as pd

from splicesig.analyses.published.standing import standing
from splicesig.formatting import MISSING, interval, number, p_number, p_text
from splicesig.phrases import counted, listed
from splicesig.report.analyses import for_signature, methods
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.populations import size
from splicesig.report.sections.metrics import difference_of, metric_name
from splicesig.report.wording import BASES
from splicesig.validation.subsets import ALPHA

SHEETS = {"Published signatures": "published_ranking"}

_SCORED = {"signs": "signed mean", "training": "weighted"}


@for_signature("results")
def answer(content: Content, name: str) -> Section:
    return section("published", "Among published signatures", standings(content, name))


@for_signature("supplement")
def published(content: Content, name: str) -> Section:
    anchor, ranking = f"{content.anchor(name)}-published", content.rows("published_ranking", signature=name)
    blocks = [*(standings(content, name) if name != content.primary else ()), content.gallery("published", name)]
    for at, (basis, where) in enumerate(BASES.items(), 1):
        if len(rows := ranking[ranking["basis"] == basis]):
            blocks.append(section(f"{anchor}-{at}", f"The ranking in {where}", [_table(content, name, rows)], True))
    return section(anchor, "Among published signatures", blocks)


def standings(content: Content, name: str) -> Iterator[Block]:
    """Say how the signature ranks in each kind of held-out patients."""
    ranking, tests = (content.rows(table, signature=name) for table in ("published_ranking", "proliferation_tests"))
    for basis, where in BASES.items():
        if len(rows := ranking[ranking["basis"] == basis]):
            yield Text(standing(name, where, _measure(content, name), rows), see=[f"ranking of {name} in {basis}"])
            yield Text(" ".join(_proliferation(tests[tests["basis"] == basis])))
    lists = content.rows("published_lists").merge(ranking.dropna(subset="difference")["published"].drop_duplicates())
    if undirected := int(((lists["weights"] == "signs") & lists["has_directions"].eq(False)).sum()):
        yield Text(
            f"For want of directions, {counted(undirected, 'list')} counted as plain means, which are easier to beat."
        )
    if len(ranking):
        yield from (Text(note, "warning") for note in content.rows("notes", asset="published_lists")["note"])
        yield Text(_CAVEAT, "aside")


_CAVEAT = (
    "A published signature may have been made with some of these patients, which would flatter it; that cannot be "
    "checked. A list's score is not its authors' own model, so this ranks its genes and not their test."
)


def _measure(content: Content, name: str) -> str:
    return metric_name("roc_auc" if content.classifies(name) else "c_index")


def _genes(tests: pd.DataFrame) -> str:
    counts = tests.dropna(subset="hazard_ratio")["genes"].agg(["min", "max"])
    return " to ".join(dict.fromkeys(number(count, 0) for count in counts))


def _proliferation(tests: pd.DataFrame) -> Iterator[str]:
    for row in tests[tests["cohort"].isna()].itertuples():
        if pd.isna(row.hazard_ratio):
            yield f"Whether it adds to a proliferation score could not be tested: {row.note}."
            continue
        claim = "It adds to" if row.p_value < ALPHA and row.hazard_ratio > 1 else "It has not been shown to add to"
        whom = "; ".join(filter(None, (size(row.patients, row.events), row.note)))
        yield (
            f"{claim} a proliferation score of {_genes(tests)} measured genes, with which it correlates "
            f"{number(row.correlation)}: beside it, the hazard "
            f"ratio per SD is {interval(row.hazard_ratio, row.low, row.high)}, {p_text(row.p_value)} ({whom})."
        )


def _table(content: Content, name: str, ranking: pd.DataFrame) -> Table:
    lists = content.rows("published_lists").set_index("published")
    measured = content.rows("published_cohorts", signature=name, basis=ranking["basis"].iloc[0])
    spans = measured.dropna(subset="difference").groupby("published")["measured"].agg(["min", "max"])
    rows = []
    for row in ranking.sort_values(["difference", "published"]).itertuples():
        if row.published in lists.index:
            genes, how = lists.loc[row.published, "genes"], _SCORED[lists.loc[row.published, "weights"]]
        else:
            locked = content.signatures.get(row.published)
            genes, how = len(locked.features) if locked else None, "as imported"
        span = dict.fromkeys(spans.loc[row.published]) if row.published in spans.index else ()
        cells: list[Cell | str] = [Cell(row.published, how), number(row.rank, 0)]
        cells += [f"{' to '.join(number(count, 0) for count in span) or MISSING} of {number(genes, 0)}"]
        cells += [number(row.patients, 0), number(row.published_c_index), number(row.c_index)]
        rows.append(Row([*cells, difference_of(row), p_number(row.holm_p_value)]))
    short = "AUC" if content.classifies(name) else "C"
    header = ["Published", "Rank", "Genes measured", "Patients", f"Its {short}", f"Our {short}"]
    note = (
        f"Each row is on the patients that both scored, pooled over cohorts. A difference above 0 favours {name}. "
        "Intervals are not adjusted for the number of rows, and p is, by Holm's method."
    )
    basis = ranking["basis"].iloc[0]
    title, key = f"Published signatures against {name} in {BASES[basis]}", f"ranking of {name} in {basis}"
    return Table(title, [*header, "Difference (95% CI)", "p"], rows, note, key=key)


@methods("validation")
def describe(content: Content) -> Iterator[str]:
    ranking = content.rows("published_ranking").dropna(subset="difference")
    if ranking.empty:
        return
    names = ranking["signature"].unique()
    subject = f"The signature {names[0]} was" if len(names) == 1 else f"The signatures {listed(names)} were"
    measures = listed(dict.fromkeys(_measure(content, name) for name in names), "or")
    rivals = counted(ranking["published"].nunique(), "published signature")
    yield (
        f"{subject} compared with {rivals} on the same held-out patients, by "
        f"paired differences in {measures}, pooled over any cohorts by random effects and Holm-adjusted (Holm 1979)."
    )
    lists = content.rows("published_lists")
    counts = lists.loc[lists["published"].isin(ranking["published"]), "weights"].value_counts()
    if count := counts.get("training"):
        yield (
            f"In {count} of them, each gene was weighted by the z of its own Cox score test, in the patients who "
            "trained the signature that it was compared with."
        )
    if count := counts.get("signs"):
        yield f"In {count} of them, the score was the signed mean of the genes' z-scores within each cohort."
    if len(tests := content.rows("proliferation_tests").dropna(subset=["hazard_ratio", "genes"])):
        yield f"The score was tested in a Cox model beside the mean z-score of {_genes(tests)} proliferation genes."
