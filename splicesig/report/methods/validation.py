"""The sentences of the Methods on how the locked signatures were judged, and on whom."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from splicesig.phrases import listed
from splicesig.report.analyses import methods_sentences
from splicesig.report.content import Content
from splicesig.report.patient_sets import IN_FOLDS
from splicesig.report.populations import grouped_by_description, places, where
from splicesig.report.sections.findings import kind_of
from splicesig.report.wording import INTERNAL, horizons_listed, in_words, sentence_case
from splicesig.signature.file import MIN_COVERAGE, Linear, Model
from splicesig.signature.scoring import MIN_FIDELITY, TOO_LITTLE
from splicesig.study.ready import READY
from splicesig.validation.added_value.clinical_fit import BEND_P, EVENTS_PER_COEFFICIENT
from splicesig.validation.robustness.unnamed_variables import MUCH
from splicesig.validation.subsets import CROSS_VALIDATED, LEFT_OUT, held_out

# Each sentence needs a value of its metric. {} stands for whom it was computed on, and {when} for its horizons.
_METRICS = {
    "c_index": "The primary measure of performance{} was Harrell's C-index (Harrell et al. 1982).",
    "uno_c": "We also estimated Uno's C-index{}, which is weighted for censoring (Uno et al. 2011).",
    "hazard_ratio_per_sd": (
        "Hazard ratios per standard deviation (SD) of the score{} were estimated by Cox regression (Cox 1972), with "
        "Efron's method for ties (Efron 1977)."
    ),
    "auc": (
        "Time-dependent discrimination{} was measured at {when} by the cumulative/dynamic area under the ROC curve "
        "(AUC), with weights for censoring (Blanche et al. 2013)."
    ),
    "logrank_p": "Risk groups were compared by the log-rank test{}.",
    "observed_over_expected": "Calibration{} was measured by the ratio of observed to expected risk at {when}.",
    "brier": "Overall accuracy{} was measured by the Brier score (Graf et al. 1999) at {when}.",
    "roc_auc": "The primary measure of classification{} was the area under the ROC curve (AUC).",
    "accuracy": "Sensitivity, specificity, precision and accuracy were calculated at the locked cut-off{}.",
}
_WITHOUT_COMPETITION = ("hazard_ratio_per_sd", "logrank_p")
"""The metrics that have other methods where events compete."""
_INTERVALS = {
    "c_index": (
        "Within a cohort, intervals for the C-index used Wilson's method (Wilson 1927), with the effective sample size "
        "taken from the variance of the C-index under the null hypothesis."
    ),
    "roc_auc": (
        "Within a cohort, intervals for the AUC used DeLong's variance (DeLong et al. 1988), clustered by patient, on "
        "the logit scale; intervals for a pooled AUC are symmetric."
    ),
    "accuracy": "Proportions have Wilson intervals (Wilson 1927).",
}
# These need a value in this table and column, outside the training patients, in whom the report does not show them.
_PLOTS = {
    ("roc_areas", "auc"): "time-dependent ROC curves",
    ("calibration", "observed"): "calibration plots",
    ("decision_curves", "net_benefit"): "decision curves (Vickers and Elkin 2006)",
}
_BESIDE_COVARIATES = {
    ("univariable_tests", "hazard_ratio"): "Univariable Cox models were fitted for the score and each covariate{}.",
    ("added_value", "difference"): (
        "To measure the gain in discrimination, two Cox models of the covariates, one with and one without the score, "
        "were locked in the training patients and then compared{}."
    ),
    (
        "subgroups",
        "interaction_p",
    ): "Differences between subgroups were assessed by likelihood-ratio tests of interaction{}.",
    ("secondary_metrics", "value"): "Secondary endpoints were analysed with the same scores{}.",
}


def of_validation(content: Content) -> list[Iterable[str]]:
    """Return the paragraphs on the statistical analysis, each as its sentences; none if nobody was scored."""
    metrics = content.rows("validation_metrics").dropna(subset="value")
    scored = metrics[(metrics["metric"] == "patients") & (metrics["value"] > 0)]
    if scored.empty:
        return []
    classifies = scored["signature"].map(content.classifies).astype(bool)
    survival = scored[~classifies]
    return [
        _scoring(content, scored),
        [*_metrics(content, survival, scored[classifies]), *_curves(content, survival), *_pooling(content)],
        [*_adjusted(content, survival), *_beside_covariates(content, survival)],
        [*_strata(content), *_assumptions(content, survival), *methods_sentences("validation", content)],
    ]


def of_internal(content: Content) -> Iterator[str]:
    """Yield sentences on how the primary signature's discovery patients got curves from models that never saw them."""
    curves = pd.concat(content.rows(table)[["subset"]] for table in ("survival_curves", "classifier_curves"))
    if (curves["subset"] == LEFT_OUT).any():
        yield "Each discovery cohort also served as a validation set, for the model that was developed without it."
    if (curves["subset"] == CROSS_VALIDATED).any():
        yield (
            "Cross-validated curves were drawn from the first round, in which each fold was scored and assigned to "
            "risk groups by the model that was developed without it (Simon et al. 2011)."
        )
    if content.rows("roc_areas", subset=CROSS_VALIDATED)["auc"].notna().any():
        yield "Cross-validated ROC curves compared only patients of the same fold (Janes and Pepe 2009)."
    if content.rows("univariable_tests")["subset"].isin(INTERNAL).any():
        yield "These scores were also entered into Cox models, alone and with the covariates."
    if (content.rows("risk_groups")["subset"] == CROSS_VALIDATED).any():
        yield IN_FOLDS
    if len(content.rows("pooled_gains", subset=CROSS_VALIDATED)):
        yield "In each fold, the score's weight in the combined model came from a cross-validation of the other folds."


def _scoring(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    own = (
        (name, (places(held_out(rows)), _may_overlap(content, name)))
        for name, rows in scored.groupby("signature", sort=False)
    )
    for (whom, may_overlap), names in grouped_by_description(own).items():
        if whom:
            patients = "were assumed to have had" if may_overlap else "had"
            yield (
                f"We applied {_called(content, names)} without refitting to {whom}, whose patients {patients} no part "
                "in the development."
            )
        else:
            yield (
                f"No independent patients were available for {_called(content, names)}, so results for the locked "
                "model are apparent, and optimistic."
            )
    if len(held_out(scored)):
        yield "Unless stated otherwise, the analyses below refer to these patients."
    yield from _gaps(content, scored["signature"].unique())
    yield from _scales(content, scored)


def _called(content: Content, names: Sequence[str]) -> str:
    """Return "the signature" for the primary one, which the main Methods are about, and others with their names."""
    kinds = {kind_of(content, name) for name in names}
    kind = kinds.pop() if len(kinds) == 1 else "signature"
    if list(names) == [content.primary]:
        return f"the {kind}"
    return f"the {kind}{'s' if len(names) > 1 else ''} {listed(names)}"


def _for(content: Content, names: Sequence[str], clause: str) -> str:
    """Return the clause as a sentence, which names the signatures unless it is about the primary one."""
    return f"{sentence_case(clause)}." if list(names) == [content.primary] else f"For {listed(names)}, {clause}."


def _scales(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    ways = []
    used = content.rows("cohort_scaling").merge(scored[["signature", "cohort"]].drop_duplicates())
    for name, rows in used.groupby("signature", sort=False):
        references = content.references(str(name))
        if own := [cohort for cohort in rows["cohort"].unique() if cohort not in references]:
            is_all = len(own) == len(content.study.cohorts) > 1
            ways.append((str(name), f"within {'each cohort' if is_all else listed(own)}"))
        ways += [(str(name), f"in {cohort} by {reference}") for cohort, reference in references.items()]
    for way, names in grouped_by_description(ways).items():
        yield _for(content, names, f"features were standardized {way}, so absolute risks were not estimated there")


def _gaps(content: Content, names: Iterable[str]) -> Iterator[str]:
    """Yield sentences on what became of missing values, for the signatures that met any."""
    scores, excluded = content.rows("risk_scores"), content.rows("exclusions")
    gappy = {*scores.loc[scores["coverage"] < 1 - 1e-9, "signature"]}
    gappy |= {*excluded.loc[excluded["cause"] == TOO_LITTLE, "signature"]}
    rules = ((name, _rule_for_gaps(content.signatures[name].model)) for name in names if name in gappy)
    for rule, own in grouped_by_description(rules).items():
        yield _for(content, own, rule)


def _rule_for_gaps(model: Model | None) -> str:
    share = model.min_coverage if isinstance(model, Linear) else MIN_COVERAGE
    needed = f"a patient was scored if at least {share:.0%} of the summed absolute weights was measured"
    if isinstance(model, Linear) and model.has_loadings:
        return (
            "missing features were predicted from the measured ones by a factor model of the training data, and "
            f"{needed}, or if the score was expected to correlate at least {MIN_FIDELITY:g} with the complete one"
        )
    is_mean = isinstance(model, Linear) and model.averaged
    return f"missing features {'were left out of the mean' if is_mean else 'were set to their mean'}, and {needed}"


def _may_overlap(content: Content, name: str) -> bool:
    """Tell whether a signature was made elsewhere, on patients who could not be sought here."""
    records = [content.record("training_overlap", cohort, name) for cohort in content.study.cohorts]
    searched = [record["checked"] for record in records if record]
    return content.is_imported(name) and not (searched and all(searched))


def _metrics(content: Content, survival: pd.DataFrame, classified: pd.DataFrame) -> Iterator[str]:
    metrics = content.rows("validation_metrics").dropna(subset="value")
    uncontested = content.rows("populations", competing_events=0)[["signature", "cohort", "subset"]]
    for metric, text in _METRICS.items():
        rows = metrics[metrics["metric"] == metric]
        if metric in _WITHOUT_COMPETITION:
            rows = rows.merge(uncontested)
        if len(rows):
            when = horizons_listed(rows["horizon_years"].dropna())
            yield text.format(where(rows, classified if metric in ("roc_auc", "accuracy") else survival), when=when)
    if bounded := set(metrics.dropna(subset="low")["metric"]):
        yield "All confidence intervals (CI) are two-sided, at 95%."
        yield from (text for name, text in _INTERVALS.items() if name in bounded)


def _curves(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    curves = content.rows("survival_curves")
    curves = curves[~curves["subset"].isin(INTERNAL)]
    if len(rows := curves[curves["estimator"] == "kaplan-meier"]):
        yield f"Survival was estimated by the Kaplan-Meier method (Kaplan and Meier 1958){where(rows, scored)}."
    if len(rows := curves[curves["estimator"] == "cumulative-incidence"]):
        yield (
            f"Events competed{where(rows, scored)}, so curves show the Aalen-Johansen cumulative incidence "
            "(Aalen and Johansen 1978)."
        )
    populations = content.rows("populations")
    if len(rows := populations[populations["competing_events"] > 0]):
        yield (
            f"In {places(rows)}, hazard ratios, adjusted or not, came from models of the subdistribution hazard "
            "(Fine and Gray 1999), with the cause-specific ratio beside them; groups were compared by Gray's test "
            "(Gray 1988); and C (Wolbers et al. 2014) and the AUC counted a competing event as no event."
        )
    plots = ((plot, _shown(content, *source)) for source, plot in _PLOTS.items())
    drawn = grouped_by_description((plot, where(rows, scored)) for plot, rows in plots if len(rows))
    for whom, names in drawn.items():
        yield f"We drew {listed(names)}{whom}."


def _beside_covariates(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    for (table, column), text in _BESIDE_COVARIATES.items():
        if len(rows := _shown(content, table, column)):
            yield text.format(where(rows, scored))
    yield from _bends(content)
    yield from _weighting(content)
    weightless = [name for name in scored["signature"].unique() if content.has_no_weight(name)]
    if weightless:
        yield _for(content, weightless, "the combined model gave the score no weight, so both models were the same")
    if len(rows := _shown(content, "signature_comparisons", "difference")):
        yield f"Pairs of signatures were compared in {places(rows)}, among the patients who had both scores."


def _bends(content: Content) -> Iterator[str]:
    covariates = content.rows("adjusted_tests")["adjusted_for"].dropna().astype(str).str.split(", ").explode()
    terms = content.rows("clinical_models")["term"].drop_duplicates()
    numbers = list(terms[terms.isin(covariates)])  # A factor has a term for each level instead.
    if numbers and len(_shown(content, "added_value", "difference")):
        subject = f"effect of {numbers[0]} was" if len(numbers) == 1 else f"effects of {listed(numbers)} were"
        yield (
            f"In the locked models, the {subject} linear, unless a linear spline with knots at the quartiles or, with "
            f"fewer events, at the median fitted the training patients better (likelihood-ratio p < {BEND_P:g}) and "
            f"left {EVENTS_PER_COEFFICIENT} events for each coefficient."
        )


def _weighting(content: Content) -> Iterator[str]:
    compared, resampled = _shown(content, "added_value", "difference"), set(content.rows("cv_scores")["signature"])
    if names := [name for name in compared["signature"].unique() if name in resampled]:
        yield _for(content, names, "the score's weight in the combined model was estimated from cross-validated scores")


def _shown(content: Content, table: str, column: str) -> pd.DataFrame:
    rows = content.rows(table).dropna(subset=column)
    return rows[((rows["subset"] != "train") | ~rows["apparent"].astype(bool)) & ~rows["subset"].isin(INTERNAL)]


def _adjusted(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    tests = _shown(content, "adjusted_tests", "p_value")
    tests = tests[tests["role"] == "score"]
    for names, rows in tests[tests["model"] == "covariates"].groupby("adjusted_for", sort=False):
        yield (
            f"Added value was assessed by the Wald test of the score in a Cox model adjusted for {in_words(names)}"
            f"{where(rows, scored)}."
        )
    for names, rows in tests[tests["model"] == "partial"].groupby("adjusted_for", sort=False):
        yield f"Too few patients in {places(rows)} had every covariate, so a partial model used only {in_words(names)}."
    if (freedom := _shown(content, "adjusted_tests", "degrees_of_freedom")["degrees_of_freedom"].max()) > 1:
        yield (
            f"For these tests, continuous covariates were modelled as B-splines with up to {freedom:.0f} degrees of "
            "freedom, depending on the number of events."
        )
    for marker, rows in tests.groupby("marker", sort=False):
        yield f"The score was also tested with adjustment for the known marker {marker}{where(rows, scored)}."
    named = {content.record("marker_values", cohort).get("published") for cohort in content.study.cohorts}
    for ready in (ready for name, ready in READY.items() if name in named):
        theirs = [f"{gene} {key.replace('_', ' ')}" for key, genes in ready.markers.items() for gene in genes]
        if count := tests["marker"].drop_duplicates().isin(theirs).sum():
            yield f"These include {count} of the {len(theirs)} markers of {ready.source}."


def _strata(content: Content) -> Iterator[str]:
    populations = content.rows("populations")
    for names, rows in populations.groupby("stratified_by", sort=False):
        yield f"In {places(rows)}, patients were compared only with others of the same {in_words(names)}."
    if "batch" not in content.rows("samples"):
        yield "No batch variable was supplied, so no analysis was adjusted for batch."


def _assumptions(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    if len(rows := _shown(content, "time_effects", "p_value")):
        yield (
            f"The proportional-hazards assumption for the score was tested{where(rows, scored)} by a score "
            "test for a trend over time (Grambsch and Therneau 1994)."
        )
    if len(found := content.rows("unnamed_variables").dropna(subset="cohort")):
        yield (
            f"As a sensitivity analysis, performance was estimated again allowing for each other clinical variable "
            f"that explained at least {MUCH:.0%} of the score's variance ({listed(found['variable'].unique())})."
        )


def _pooling(content: Content) -> Iterator[str]:
    pooled, members = content.rows("meta_analysis"), content.rows("meta_analysis_cohorts")
    pooled = pooled[pooled["subset"] != LEFT_OUT]
    members = members.merge(pooled.loc[pooled["cohorts"] > 1, ["signature", "subset"]].drop_duplicates())
    for _, rows in members.dropna(subset="weight").groupby("subset"):
        yield (
            f"Estimates from {places(rows)} were pooled by random effects (REML; Viechtbauer 2005), with each patient "
            "counted once."
        )
    lopsided = members[members["lopsided"].eq(True)]
    for name, rows in lopsided.groupby("signature", sort=False):
        yield f"The risk groups of {name} were too lopsided to pool in {places(rows)}."


def of_multiplicity(content: Content) -> Iterator[str]:
    if adjusted := content.holm_adjusted:
        yield (
            f"The primary signature ({content.primary}) was tested at the 5% level, and the tests of the secondary "
            f"ones ({listed(adjusted)}) were corrected for the number of signatures (Holm 1979)."
        )
    for row in content.rows("verdicts").dropna(subset="promoted_from").itertuples():
        yield (
            f"As {row.signature} was promoted after its results had been seen, its p-values were multiplied by the "
            f"{row.promoted_from:.0f} signatures that it was chosen from."
        )
