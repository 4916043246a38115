"""The printed formula is applied as a reader would: from the page alone, to the measured values."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.report.shapes import table_of, text_of

MINUS, TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
TERM = re.compile(rf"(- )?([\d.e-]+) {TIMES} \(?\[(.+?)\](?: ([-+] [\d.e-]+)\))?(?: / ([\d.e-]+))?")


def numbers(table):
    cells = table.set_index("Feature").replace({MINUS: "-", "±": ""}, regex=True)
    return cells.apply(pd.to_numeric, errors="coerce")


def printed_tables(part):
    """Each table's numbers and the note under it: the training scale under None, and each cohort with its own."""
    tables = {}
    for element in part.iterfind(".//div[@id]"):
        if element.get("class", "").startswith("table"):
            cohort = element.findtext(".//caption").partition(" on the scale of ")[2]
            terms = numbers(table_of(element.find(".//table")))
            terms["Mean"] = terms.get("Mean", terms.get("Training mean", terms.get("Centre")))
            tables[cohort or None] = terms, text_of(element.find("p")).replace(MINUS, "-")
    return tables


def check_the_equation(part, terms):
    equation = text_of(part.find("p[@class='formula']")).replace(MINUS, "-")
    for minus, weight, feature, offset, scale in TERM.findall(equation):
        written = [float(weight) * (-1 if minus else 1), -float(offset.replace(" ", "") or 0), float(scale or 1)]
        assert written == list(terms.loc[feature, ["Coefficient", "Centre", "Scale"]])
    assert len(TERM.findall(equation)) == (0 if "sum over" in equation else len(terms))
    assert ("limited to" in equation) == ("Limit of z" in terms)


def as_the_table_says(values, terms, text):
    assert f"sum of coefficient {TIMES} z, where z is (value - centre) / scale" in text
    z = (values.fillna(terms["Mean"]) - terms["Centre"]) / terms["Scale"]
    if "Limit of z" in terms:
        assert f"limited to -{terms['Limit of z'].iloc[0]:g} to" in text
        z = z.clip(-terms["Limit of z"], terms["Limit of z"], axis=1)
    loadings = terms.filter(like="Loading").to_numpy()
    assert ("A missing z is L·f" in text) == bool(loadings.size)
    for sample, seen in values.notna().iterrows():
        over_u = loadings[seen].T / (1 - (loadings[seen] ** 2).sum(axis=1))
        if loadings.size:
            f = np.linalg.solve(np.eye(len(over_u)) + over_u @ loadings[seen], over_u @ z.loc[sample, seen])
            z.loc[sample, ~seen] = loadings[~seen] @ f
    is_mean = "divide by the sum of their absolute coefficients" in text
    return z @ terms["Coefficient"] / (values.notna().astype(float) @ terms["Coefficient"].abs() if is_mean else 1)


@pytest.mark.parametrize(
    ("name", "position", "standardized"),
    [
        ("alone", 1, set()),
        ("split", 1, set()),
        ("imported", 1, set()),
        ("many", 1, {"south", "west"}),
        ("many", 2, {"south", "west"}),
        ("pooled", 1, {"north", "south"}),
        ("pooled", 2, {"north", "south"}),
        ("published", 1, {"north", "south", "west", "east"}),
        ("published", 2, {"north", "south", "west", "east"}),
    ],
)
def test_one_table_alone_gives_every_stored_score_and_group(shape, name, position, standardized):
    built = shape(name)
    signature, assay = built(
        f"SELECT signature, assay FROM signatures JOIN verdicts USING (signature) WHERE position = {position}"
    ).iloc[0]
    anchor = f"signature-{position}-formula"
    tables, text = printed_tables(built.part(anchor)), built.text(anchor).replace(MINUS, "-")
    check_the_equation(built.part(anchor), tables[None][0])
    assert all(cohort in tables[None][1] for cohort in standardized), "the first table says where it does not apply"
    assert ("PSI is a share from 0 to 1" if assay == "psi" else "supplied as logarithms") in text
    assert set(tables) - {None} == standardized
    assert ("standardized by itself" in text) == bool(standardized)
    cutoff = float(re.search(r"high-risk above a score of (\S+?)\.(?: |$)", text)[1])

    cohorts = built(f"FROM risk_scores WHERE signature = '{signature}'").groupby("cohort")
    assert cohorts.ngroups
    for cohort, stored in cohorts:
        terms, note = tables.get(cohort, tables[None])
        values = built(f"FROM {assay} WHERE cohort = '{cohort}'").pivot(
            index="sample", columns="feature", values="value"
        )
        values = values.reindex(stored["sample"], columns=terms.index.str.replace("gene", "GENE")).astype(float)
        values.columns = terms.index
        if "SD" in terms:
            values.loc[:, terms["SD"].isna()] = np.nan
        score = as_the_table_says(values, terms, note)
        np.testing.assert_allclose(score, stored["score"], rtol=0, atol=1e-3)
        assert list(np.where(score > cutoff, "high", "low")) == list(stored["risk_group"])


def test_the_limit_stands_beside_each_coefficient(shape):
    terms, _ = printed_tables(shape("split").part("signature-1-formula"))[None]
    assert list(terms.filter(regex="Coefficient|Centre|Scale|Limit")) == [
        "Coefficient",
        "Centre",
        "Scale",
        "Limit of z",
    ]
    assert terms["Limit of z"].notna().all()


def test_a_cutoff_that_is_a_patients_own_score_is_printed_clear_of_it(shape):
    built = shape("alone")
    assert len(built("FROM risk_scores JOIN signatures USING (signature) WHERE score = cutoff")) == 1
    assert "rounding could change their group" in built.text("signature-1-formula")


def test_the_stored_means_and_sds_are_those_of_the_patients_outside_the_test_split(shape):
    rows = shape("pooled")(
        "SELECT avg(value) - any_value(mean) AS mean, stddev(value) - any_value(sd) AS sd FROM cohort_scaling "
        "JOIN expression USING (cohort, feature) JOIN splits USING (cohort, sample) WHERE subset = 'train' "
        "GROUP BY signature, cohort, feature"
    )
    assert len(rows) == 2 * (3 + 4)
    np.testing.assert_allclose(rows, 0, atol=1e-5)


def test_no_risk_formula_is_offered_where_risk_is_withheld(shape):
    assert "That does not hold in south and west" in shape("many").text("signature-1-formula")
    assert "The risk of an event" not in shape("pooled").text("signature-1-formula")
