"""The REMARK checklist (McShane and others, 2005), with where this report answers each item."""

from collections.abc import Iterator, Mapping

import pandas as pd

from splicesig.report.blocks import Cell, Row, Section, Table, section
from splicesig.report.content import Content


def remark(content: Content, titles: Mapping[str, str]) -> Section:
    """`titles` are the report's sections by anchor. An item links to one only if that holds the analysis."""
    rows = []
    for number, (item, anchors, own) in enumerate(_items(content), 1):
        found = [anchor for anchor in anchors or () if anchor in titles]
        where = (
            Cell(titles[found[0]], link=found[0]) if found else Cell("" if anchors is None else "Not in this report")
        )
        rows.append(Row([f"{number}. {item}", where, own]))
    note = (
        "The items of McShane et al. (2005), Journal of the National Cancer Institute, in brief. A link leads to the "
        "first section that has the analysis."
    )
    table = Table("", ["Item", "In this report", "For the authors to add"], rows, note, text_columns=3)
    return section("remark", "REMARK checklist", [table])


def _items(content: Content) -> list[tuple[str, list[str] | None, str]]:
    """Each item in brief, the anchors that answer it, and what the data cannot tell."""

    def of_signatures(rows: pd.DataFrame, part: str) -> list[str]:
        return [f"{content.anchor(name)}-{part}" for name in rows["signature"].unique()]

    def of_subsets(rows: pd.DataFrame, part: str = "") -> Iterator[str]:
        """External cohorts come first, and training patients last."""
        keys = rows[["signature", "cohort", "subset"]].drop_duplicates().sort_values("subset", kind="stable")
        return (content.anchor(*key) + part for key in keys.itertuples(index=False))

    tests = content.rows("adjusted_tests", role="score").dropna(subset="p_value")
    adjusted = [*of_subsets(tests[tests["model"] != "unadjusted"], "-added")]
    joint = of_signatures(content.rows("joint_model", kind="covariate"), "discovery")
    related = content.rows("score_associations")
    related = [*of_subsets(related[related["variable"] != "batch"], "-robustness")]
    curves = [*of_subsets(content.rows("survival_curves"))]
    checked = [
        *of_signatures(content.rows("cv_folds"), "resampling"),
        *of_signatures(content.rows("null_distributions"), "resampling"),
        *of_signatures(content.rows("checks", asset="signature"), "checks"),
        *of_subsets(content.rows("subgroups").dropna(subset="hazard_ratio"), "-robustness"),
    ]
    power = ["power"] * bool(content.rows("split_power")["detectable_hazard_ratio"].notna().any())
    described = set(content.rows("baseline_characteristics")["variable"])
    clinical = bool(described - {"patients", "events", "follow-up"})
    return [
        ("Marker, objectives and prior hypotheses", ["verdicts"], "The objectives, and what was planned in advance"),
        ("Patients, and criteria for inclusion", ["flow"], "Where the patients came from"),
        ("Treatments", None, "Which were given, and how they were chosen"),
        ("Specimens", None, "The material and its storage"),
        ("Assay", ["methods-patients"], "The laboratory protocol, and blinding"),
        ("Selection of cases, and follow-up", ["baseline"] * ("follow-up" in described), "The design and its dates"),
        ("Endpoints", ["methods-patients"] * ("events" in described), "Their exact definitions"),
        ("Candidate variables", of_signatures(content.rows("feature_funnel"), "discovery"), ""),
        ("Sample size", power, "The rationale"),
        ("Statistical methods", ["methods"], ""),
        ("Handling of marker values, and cut-offs", of_signatures(content.rows("signature_features"), "formula"), ""),
        ("Flow of patients, with events", ["flow"], ""),
        ("Baseline characteristics and missing values", ["baseline"] * clinical, ""),
        ("Relation of the marker to standard variables", related, ""),
        ("Univariable analysis, with survival curves", curves, ""),
        ("Multivariable analysis", adjusted + joint, ""),
        ("Effect beside standard prognostic variables", adjusted, ""),
        ("Assumptions, sensitivity and internal validation", checked, ""),
        ("Interpretation and limitations", None, "The discussion"),
        ("Implications for research and practice", None, "The discussion"),
    ]
