"""Whether the score still predicts outcome beside the covariates, and beside each known marker.

These models are fitted in the patients at hand, as tests, within their strata. Nothing fitted here is used to predict.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from splicesig.stats.statistic import NotEstimable
from splicesig.validation.added_value.adjustment import Adjustment, complete_cases, usable_covariates
from splicesig.validation.added_value.markers import Marker
from splicesig.validation.estimate import Estimate, ResultRow
from splicesig.validation.metrics import per_sd
from splicesig.validation.scored import ScoredSet


def adjusted_ratio(scored: ScoredSet, covariates: Sequence[str]) -> Estimate:
    """Return the score's hazard ratio per SD beside all these covariates, in the patients who have them all."""
    return Adjustment.of(scored, covariates).score_ratio()


def adjusted_tests(scored: ScoredSet, covariates: Sequence[str], markers: Mapping[str, Marker]) -> pd.DataFrame:
    """Return the rows of `adjusted_tests`.

    Where too few patients have every covariate, a `partial` model has the others.
    """
    rows = list(_rows("unadjusted", scored, []))
    usable = usable_covariates(scored, covariates)
    if covariates:
        rows += _rows("covariates", scored, covariates)
    if usable and len(usable) < len(covariates):
        rows += _rows("partial", scored, usable)
    for name, marker in markers.items():
        others = [covariate for covariate in usable if covariate != name]
        rows += _rows("marker", _with_marker(complete_cases(scored, others), name, marker), [*others, name], name)
    return pd.DataFrame(rows)


def univariable_tests(scored: ScoredSet, covariates: Sequence[str]) -> pd.DataFrame:
    """Return the rows of `univariable_tests`: each variable of the adjusted model by itself, in the same patients."""
    try:
        whole = Adjustment.of(scored, usable_covariates(scored, covariates))
        rows = [{"term": "score"} | per_sd(whole.patients).row("hazard_ratio", "p_value")]
    except NotEstimable:  # `adjusted_tests` has the reason.
        return pd.DataFrame()
    if not whole.encoding.parts:
        return pd.DataFrame()
    for name in whole.encoding.covariates:
        for part, estimate in whole.only(name).covariate_ratios():
            term = {"term": part.name, "covariate": name, "level": part.level}
            rows.append(term | {"reference": whole.encoding.reference(name)} | estimate.row("hazard_ratio", "p_value"))
    return pd.DataFrame(rows).assign(**scored.key, **whole.patients.counts)


def _with_marker(scored: ScoredSet, name: str, marker: Marker) -> ScoredSet:
    values = marker.values.reindex(scored.samples)
    if marker.per_sd and values.std() > 0:
        values = values / values.std()
    marked = replace(scored, clinical=scored.clinical.assign(**{name: values}))
    return marked.keep(values.notna().to_numpy(), marker.absent)


def _rows(model: str, scored: ScoredSet, variables: Sequence[str], marker: str | None = None) -> Iterator[ResultRow]:
    common = scored.key | complete_cases(scored, variables).counts
    common |= {"model": model, "marker": marker, "adjusted_for": ", ".join(variables) or None}
    score = {"term": "score", "role": "score"}
    try:
        adjustment = Adjustment.of(scored, variables)
        ratio = adjustment.score_ratio()
    except NotEstimable as reason:
        yield common | score | Estimate(note=str(reason)).row("hazard_ratio", "std_error", "p_value")
        return
    # A covariate that is the same in all these patients has no term.
    varying = [name for name in variables if name in (*adjustment.encoding.covariates, *scored.stratifiers)]
    common["adjusted_for"] = ", ".join(varying or variables) or None
    yield common | score | ratio.row("hazard_ratio", "std_error", "p_value")
    for part, estimate in adjustment.covariate_ratios(with_score=True):
        term = {"term": part.name, "role": "marker" if part.covariate == marker else "covariate"}
        term_size = {"degrees_of_freedom": adjustment.freedom(part)}
        yield common | term | term_size | estimate.row("hazard_ratio", "std_error", "p_value")
