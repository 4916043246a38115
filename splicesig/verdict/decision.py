"""Deciding each signature's verdict: whether it is validated, and whether it adds to the clinical covariates."""

from collections.abc import Sequence
from math import isnan, nan

import numpy as np
import pandas as pd

from splicesig.matrix import Tables
from splicesig.stats.statistic import holm
from splicesig.validation.estimate import ResultRow, stack
from splicesig.validation.subsets import ALPHA, CROSS_VALIDATED
from splicesig.verdict.evidence import Evidence, HeldOut, HeldOutResult
from splicesig.verdict.findings import detectable, findings_of
from splicesig.verdict.words import findings_table, summary_columns


def judge(evidence: Sequence[Evidence], order: Sequence[str], covariates: Sequence[str]) -> Tables:
    """Return the rows of `verdicts` and `findings`.

    The first signature of `order` is tested alone, and the others pay for all of the study's. One that was promoted
    pays for its whole family, by Bonferroni's rule.
    """
    raw = pd.DataFrame(map(_p_values, evidence), dtype=float)
    p_values, secondary = raw.copy(), np.array([each.signature != order[0] for each in evidence], dtype=bool)
    for name in raw:
        if ((tested := raw[name].notna().to_numpy()) & secondary).any():
            p_values.loc[tested & secondary, name] = holm(raw.loc[tested, name].to_numpy())[secondary[tested]]
    p_values = np.maximum(p_values, raw.mul([each.family for each in evidence], axis=0).clip(upper=1))

    verdicts, findings = [], []
    for each, p in zip(evidence, p_values.to_dict("records"), strict=True):
        row = {"signature": each.signature, "position": order.index(each.signature) + 1} | p | _verdict(each, p)
        found = findings_table(findings_of(each, row["verdict"], p, _adjusted_in(each), covariates))
        verdicts.append(row | summary_columns(found))
        findings.append(found.assign(signature=each.signature))
    return {"verdicts": pd.DataFrame(verdicts), "findings": stack(findings)}


def _p(figure: HeldOutResult | None) -> float:
    return nan if figure is None else figure.p_value


def _adjusted_in(evidence: Evidence) -> HeldOut | None:
    """Return the results in which added value is judged: external, or else the test split, or else cohorts left out."""
    places = (evidence.external, evidence.test, evidence.left_out)
    return next((each for each in places if not isnan(_p(each.adjusted))), None)


def _p_values(evidence: Evidence) -> dict[str, float]:
    """Return the p-value of each test of a signature, before adjustment for other signatures.

    The training patients give one test, so that chance gets one try: permutations, cohorts left out, or folds.
    """
    if evidence.is_empty:
        evidence = Evidence(evidence.signature, evidence.is_classifier, True, None)
    left_out = _p(evidence.left_out.ranking) if isnan(evidence.permutation_p) else nan
    adjusted = (_adjusted_in(evidence) or HeldOut()).adjusted
    return {
        "external_p": _p(evidence.external.ranking),
        "test_p": _p(evidence.test.ranking),
        "permutation_p": evidence.permutation_p,
        "left_out_p": left_out,
        "cv_p": _p(evidence.cross_validated) if isnan(evidence.permutation_p) and isnan(left_out) else nan,
        "added_value_p": 1.0 if adjusted and adjusted.opposed else _p(adjusted),
    }


def decide(p: ResultRow) -> str:
    """Return the verdict that these p-values give. NaN stands for a test that was not made."""
    internal = [p[name] for name in ("test_p", "permutation_p", "left_out_p", "cv_p")]
    if p["external_p"] < ALPHA:
        return "validated"
    if any(value < ALPHA for value in internal):
        return "internal evidence only" if isnan(p["external_p"]) else "not confirmed"
    return "not tested" if all(map(isnan, [p["external_p"], *internal])) else "no evidence"


def _verdict(evidence: Evidence, p: ResultRow) -> ResultRow:
    row: ResultRow = {"metric": "roc_auc" if evidence.is_classifier else "c_index"}
    if evidence.is_empty:
        return row | {"verdict": "no signature"}
    if lead := evidence.lead:
        row |= {"basis": "cross-validation" if lead.subset == CROSS_VALIDATED else lead.subset}
        row |= {"value": lead.estimate.value, "low": lead.estimate.low, "high": lead.estimate.high}
        row |= {"detectable": detectable(lead, evidence.is_classifier)}
    external = evidence.external.ranking
    return row | {
        "verdict": "inconsistent" if external and external.opposed else decide(p),
        "adds_to_clinical": None if isnan(p["added_value_p"]) else p["added_value_p"] < ALPHA,
        "signatures_tried": max(evidence.tried.values(), default=None),
        "promoted_from": evidence.family if evidence.family > 1 else None,
    }
