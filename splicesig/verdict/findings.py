"""What a verdict says, as findings. Each rests on a figure that was computed, and carries that figure's patients."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import exp, isnan, nan, sqrt
from typing import Any

import pandas as pd

from splicesig.findings import Finding
from splicesig.stats.metrics.power import POWER, STANDARD_ERRORS, detectable_log_hazard_ratio
from splicesig.validation.estimate import MIN_EVENTS_FOR_VERDICT, ResultRow
from splicesig.validation.meta_analysis import variance_factor
from splicesig.validation.robustness.unnamed_variables import MUCH
from splicesig.validation.subsets import ALPHA, names_in
from splicesig.verdict.evidence import Evidence, HeldOut, HeldOutResult

Placed = tuple[str, Finding]
"""A finding with its part of the summary: opening, main, other, reservation, added or warning."""
SUPPORTED = ("validated", "internal evidence only")


def findings_of(
    evidence: Evidence, verdict: str, p: ResultRow, adjusted: HeldOut | None, covariates: Sequence[str]
) -> Iterator[Placed]:
    """Yield a signature's findings in the order of the summary.

    `p` has the adjusted p-values, and `adjusted` is where added value was tested.
    """
    if evidence.is_empty:
        yield "opening", Finding.of("no_signature", note=evidence.note)
        return
    yield "opening", _opening(evidence, verdict)
    for figure, found in _by_basis(evidence, p):
        yield from _in("main" if figure and figure is evidence.lead else "other", found)
    yield from _in("reservation", _reservations(evidence, verdict))
    if not evidence.is_classifier:
        yield from _in("added", _added_value(evidence, adjusted, p["added_value_p"], covariates, verdict in SUPPORTED))
    yield from _in("reservation", _tries(evidence))
    yield from _in("warning", [*_unnamed(evidence), *evidence.warnings])


def detectable(figure: HeldOutResult, is_classifier: bool) -> float:
    """Return the effect with 80% power: a hazard ratio between halves (Schoenfeld), or a ROC AUC (Noether).

    It is unknown where the cohorts disagree, since their number then limits the power, and not that of the events.
    """
    if figure.disagree or figure.opposed:
        return nan
    events, others = figure.events, figure.patients - figure.events
    widening = sqrt(variance_factor(figure.subset)) if len(figure.cohorts) != 1 else 1.0
    if is_classifier:
        return min(1.0, 0.5 + widening * STANDARD_ERRORS * sqrt((events + others) / (12 * events * others)))
    return exp(2 * widening * detectable_log_hazard_ratio(events))


def _in(part: str, findings: Iterable[Finding]) -> Iterator[Placed]:
    return ((part, finding) for finding in findings)


def _interval(figure: HeldOutResult) -> list[float]:
    return [figure.estimate.value, figure.estimate.low, figure.estimate.high]


def _competes(figure: HeldOutResult) -> bool:
    return bool((figure.members["competing_events"] > 0).any())


def _opening(evidence: Evidence, verdict: str) -> Finding:
    """Return the opening finding.

    A verdict in the signature's favour is qualified by whatever would make it mislead.
    """
    within = _within_unnamed(evidence)
    if verdict in SUPPORTED and within is not None and not within["low"] > 0.5:
        own = _cohort_rows(evidence, within)
        is_everywhere = evidence.lead is not None and set(own["cohort"]) >= set(evidence.lead.cohorts)
        about = {"variable": within["variable"], "has_levels": own["levels"].notna().all()}
        return Finding.of(
            "only_between_levels", verdict=verdict, **about, cohorts=None if is_everywhere else list(own["cohort"])
        )
    if verdict in SUPPORTED and any(each.values.get("change") == "turns" for each in evidence.warnings):
        return Finding.of("only_on_average", verdict=verdict)
    if verdict in SUPPORTED and evidence.cutoff_fails_in:
        return Finding.of("only_as_ranking", verdict=verdict, cohorts=evidence.cutoff_fails_in)
    return Finding.of("verdict", verdict=verdict)


def _by_basis(evidence: Evidence, p: ResultRow) -> list[tuple[HeldOutResult | None, list[Finding]]]:
    """Return the findings on each kind of held-out patients, with the figure that they rest on."""
    external = list(_held_out(evidence, evidence.external, p["external_p"]))
    if evidence.unused and evidence.external.ranking:
        external.append(Finding.of("counts_as_external", cohorts=evidence.unused))
    return [
        (evidence.external.ranking, external),
        (evidence.left_out.ranking, list(_left_out(evidence, p))),
        (evidence.cross_validated, list(_resampled(evidence, p))),
        (evidence.test.ranking, list(_held_out(evidence, evidence.test, p["test_p"]))),
    ]


def _held_out(evidence: Evidence, held_out: HeldOut, adjusted_p: float) -> Iterator[Finding]:
    if not (found := held_out.ranking):
        return
    ratio, ending = held_out.per_sd, None
    if isnan(found.p_value):
        ending = "too_few"
    elif found.estimate.high < 0.5:
        ending = "wrong_way"
    elif found.p_value < ALPHA <= adjusted_p:
        ending = "adjusted_away"
    elif ratio and (ratio.p_value < ALPHA) != (found.p_value < ALPHA):
        ending = "tests_differ"
    yield Finding.of(
        "held_out",
        place=found.place,
        classifies=evidence.is_classifier,
        ranking=_interval(found),
        ratio=_interval(ratio) if ratio else None,
        ratio_place=ratio.place if ratio and ratio.cohorts != found.cohorts else None,
        competes=_competes(found),
        ending=ending,
        fewest_events=MIN_EVENTS_FOR_VERDICT,
    )
    if found.opposed:
        right, wrong = (found.members.loc[cohort, ["value", "low", "high"]].tolist() for cohort in found.opposed)
        yield Finding.of("opposed", cohorts=found.opposed, right=right, wrong=wrong, classifies=evidence.is_classifier)
    if own := held_out.cause_specific:
        competing = found.members.loc[found.members["competing_events"] > 0, "competing_events"]
        yield Finding.of("competing", cohorts=list(competing.index), events=competing.sum(), ratio=_interval(own))
    for names, cohorts in found.members.groupby("stratified_by", sort=False).groups.items():
        yield Finding.of("within_strata", cohorts=list(cohorts), stratifiers=names.split(", "))
    if held_out.note:
        yield Finding.of("pooling_note", note=held_out.note)


def _left_out(evidence: Evidence, p: ResultRow) -> Iterator[Finding]:
    yield from _held_out(evidence, evidence.left_out, p["left_out_p"])
    if (found := evidence.left_out.ranking) and not found.p_value < ALPHA:
        yield Finding("does_not_carry")
    elif not found and evidence.left_out.note:
        yield Finding.of("nothing_left_out", reason=evidence.left_out.note)


def _resampled(evidence: Evidence, p: ResultRow) -> Iterator[Finding]:
    if found := evidence.cross_validated:
        yield Finding.of(
            "cross_validated",
            place=found.place,
            classifies=evidence.is_classifier,
            ranking=_interval(found),
            stratifiers=evidence.trained_within,
            is_adjusted_away=found.p_value < ALPHA <= p["cv_p"],
        )
    if not isnan(evidence.permutation_p):
        yield Finding.of("permuted", test=_test(evidence, p["permutation_p"], evidence.permutation_p))


def _test(evidence: Evidence, p_value: float, unadjusted: float) -> dict[str, Any]:
    method = "Bonferroni" if evidence.family > 1 else "Holm"
    return {"p_value": p_value, "adjustment": None if p_value == unadjusted else method}


def _reservations(evidence: Evidence, verdict: str) -> Iterator[Finding]:
    if evidence.has_apparent_only:
        yield Finding("apparent_does_not_count")
    if not evidence.external.ranking:
        yield Finding.of("no_external_cohort", reason=evidence.external.note)
    if verdict == "not tested":
        yield Finding("only_apparent" if evidence.has_apparent_only else "untested")
    elif (lead := evidence.lead) and verdict not in SUPPORTED:
        effect = detectable(lead, evidence.is_classifier)
        # Power is for an effect that could have been missed, and not for one that was seen and then adjusted away.
        if not isnan(effect) and lead.estimate.high >= 0.5 and evidence.family == 1:
            yield Finding.of("power", place=lead.place, classifies=evidence.is_classifier, power=POWER, effect=effect)


def _added_value(
    evidence: Evidence, tested: HeldOut | None, p_value: float, covariates: Sequence[str], holds_alone: bool
) -> Iterator[Finding]:
    if not covariates:
        yield Finding("no_covariates")
        return
    if tested and (found := tested.adjusted):
        yield Finding.of(
            "adds" if p_value < ALPHA else "not_shown_to_add",
            covariates=covariates,
            place=found.place,
            ratio=_interval(found),
            competes=_competes(found),
            test=_test(evidence, p_value, found.p_value) if found.estimate.value > 1 and not found.opposed else None,
            holds_alone=holds_alone,
        )
        yield from _of_complete_cases(tested, found)
        if tested is not evidence.external and evidence.external.ranking:
            yield from _not_established(evidence.external, covariates, "not_established_externally")
    elif measured := [each for each in (evidence.external, evidence.test, evidence.left_out) if each.ranking]:
        yield from _not_established(measured[0], covariates, "not_established")
    else:
        yield Finding.of("added_value_untested", covariates=covariates)


def _of_complete_cases(tested: HeldOut, found: HeldOutResult) -> Iterator[Finding]:
    if found.disagree or found.opposed:
        yield Finding.of("adjusted_disagree", span=found.members["value"].agg(["min", "max"]).tolist())
    if not tested.ranking:
        return
    lost = tested.complete[tested.complete["weight"].isna() & tested.complete["cohort"].isin(tested.ranking.cohorts)]
    if len(lost):
        yield Finding.of("adjusted_leaves_out", reasons=dict(zip(lost["cohort"], lost["note"], strict=True)))
    everyone = tested.ranking.members["patients"].reindex(found.cohorts).sum()
    if everyone > found.patients:
        yield Finding.of("lack_covariates", patients=int(everyone - found.patients))


def _not_established(held_out: HeldOut, covariates: Sequence[str], code: str) -> Iterator[Finding]:
    assert held_out.ranking
    patients, events = held_out.complete[["patients", "events"]].sum().astype(int)
    reasons = held_out.complete["note"].dropna().unique().tolist() if not patients else []
    place = held_out.ranking.place
    yield Finding.of(code, covariates=covariates, place=place, patients=patients, events=events, reasons=reasons)
    if found := held_out.partly_adjusted:
        yield Finding.of(
            "partly_adjusted",
            covariates=names_in(found.members["adjusted_for"]),
            differ=found.members["adjusted_for"].nunique() > 1,
            place=found.place,
            ratio=_interval(found),
            competes=_competes(found),
        )


def _tries(evidence: Evidence) -> Iterator[Finding]:
    by_count = defaultdict(list)
    for cohort, count in evidence.tried.items():
        by_count[count].append(cohort)
    for count, cohorts in sorted(by_count.items(), reverse=True):
        if count > 1:
            yield Finding.of("tries", cohorts=cohorts, count=count)
    if evidence.family > 1:
        yield Finding.of("promoted", family=evidence.family)


def _within_unnamed(evidence: Evidence) -> pd.Series | None:
    """Return the pooled row of `unnamed_variables` that leaves the score least, in the leading figure's patients."""
    rows = evidence.unnamed
    if rows.empty or not evidence.lead:
        return None
    pooled = rows[rows["leaves_least"].eq(True) & (rows["subset"] == evidence.lead.subset)]
    return pooled.iloc[0] if len(pooled) else None


def _cohort_rows(evidence: Evidence, pooled: pd.Series) -> pd.DataFrame:
    """Return the rows of `unnamed_variables` behind a pooled one."""
    rows = evidence.unnamed.dropna(subset="cohort").sort_values("cohort")
    return rows[(rows["subset"] == pooled["subset"]) & (rows["variable"] == pooled["variable"])]


def _unnamed(evidence: Evidence) -> Iterator[Finding]:
    if (pooled := _within_unnamed(evidence)) is None:
        return
    hardest, rows = _cohort_rows(evidence, pooled), evidence.unnamed.dropna(subset="cohort")
    rows = rows[(rows["subset"] == pooled["subset"]) & (rows["explained"] >= MUCH)]
    rows = rows.assign(is_quoted=rows["variable"] == pooled["variable"])
    rows = rows.sort_values(["is_quoted", "explained", "variable"], ascending=[False, False, True])
    columns = [
        {"variable": name, "cohorts": sorted(own["cohort"]), "shares": own["explained"].agg(["min", "max"]).tolist()}
        for name, own in rows.groupby("variable", sort=False)
    ]
    yield Finding.of(
        "explained_by",
        columns=columns,
        has_levels=hardest["levels"].notna().all(),
        place=dict(pooled[["subset", "patients", "events"]]) | {"cohorts": list(hardest["cohort"])},
        classifies=evidence.is_classifier,
        ranking=pooled[["value", "low", "high"]].tolist(),
        ratio=pooled[["hazard_ratio", "ratio_low", "ratio_high"]].tolist(),
        tests_differ=(pooled["ratio_low"] > 1) != (pooled["low"] > 0.5),
    )
