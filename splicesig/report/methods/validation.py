"""The sentences of the Methods on how the locked signatures were judged, and on whom."""

from collections.abc import Iterable, Iterator

import pandas as pd

from splicesig.phrases import listed
from splicesig.report.analyses import methods_sentences
from splicesig.report.content import Content
from splicesig.report.patient_sets import IN_FOLDS
from splicesig.report.populations import grouped_by_description, places, strata_in, where
from splicesig.report.wording import BASES, INTERNAL, in_words, years_listed
from splicesig.signature.file import MIN_COVERAGE, Linear, Model
from splicesig.signature.scoring import MIN_FIDELITY, TOO_LITTLE
from splicesig.study.ready import READY
from splicesig.validation.robustness.unnamed_variables import MUCH
from splicesig.validation.subsets import CROSS_VALIDATED, LEFT_OUT, held_out

# Each sentence needs a value of its metric. {} stands for whom it was computed on, and {when} for its horizons.
_METRICS = {
    "hazard_ratio_per_sd": "The score's hazard ratio per SD{} came from a Cox model (Cox 1972; ties by Efron 1977).",
    "c_index": "Discrimination was measured by Harrell's C{} (Harrell et al. 1982).",
    "uno_c": "Uno's C{} weighs for censoring (Uno et al. 2011).",
    "auc": "The cumulative/dynamic AUC with censoring weights (Blanche et al. 2013) was taken at {when}{}.",
    "logrank_p": "Risk groups were compared by the log-rank test{}.",
    "observed_over_expected": "Observed risk was divided by expected risk at {when}{}.",
    "brier": "The Brier score (Graf et al. 1999) was taken at {when}{}.",
    "roc_auc": "Classifiers were measured by the ROC AUC{}.",
    "accuracy": "Accuracy, precision, recall and specificity were taken at the locked cut-off{}.",
}
_WITHOUT_COMPETITION = ("hazard_ratio_per_sd", "logrank_p")
"""The metrics that have other methods where events compete."""
_INTERVALS = {
    "c_index": "that of Harrell's C in a cohort is Wilson's (Wilson 1927) at the variance that C has by chance",
    "roc_auc": (
        "that of a ROC AUC in a cohort is DeLong's (DeLong et al. 1988) on the logit scale, clustered by patient, "
        "and that of a pooled one is symmetric"
    ),
    "accuracy": "those of shares are Wilson's (Wilson 1927)",
}
# These need a value in this table and column, outside the training patients, in whom the report does not show them.
_ANALYSES = {
    ("roc_areas", "auc"): "ROC curves were drawn at each horizon{}.",
    ("univariable_tests", "hazard_ratio"): "The score and each covariate had a Cox model of their own{}.",
    ("calibration", "observed"): "Calibration was plotted{}.",
    ("decision_curves", "net_benefit"): "Decision curves (Vickers and Elkin 2006) were drawn{}.",
    ("added_value", "difference"): (
        "Cox models of the covariates without and with the score were locked on training patients, and compared{}."
    ),
    ("subgroups", "interaction_p"): "Subgroups were compared by likelihood-ratio tests of interaction{}.",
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
        [*_scoring(content, scored), *_metrics(content, survival, scored[classifies])],
        [*_analyses(content, survival), *_adjusted(content, survival), *_strata(content)],
        [*_pooling(content), *_assumptions(content, survival), *methods_sentences("validation", content)],
    ]


def of_internal(content: Content) -> Iterator[str]:
    """Yield sentences on how the primary signature's discovery patients got curves from models that never saw them."""
    curves = pd.concat(content.rows(table)[["subset"]] for table in ("survival_curves", "classifier_curves"))
    if (curves["subset"] == LEFT_OUT).any():
        yield f"For {content.primary}, each cohort left out has the curves of the signature found without it."
    if (curves["subset"] == CROSS_VALIDATED).any():
        yield (
            f"For {content.primary}, cross-validated curves are of the first round, in which each fold was scored and "
            "grouped by the signature locked without it (Simon et al. 2011)."
        )
    if content.rows("roc_areas", subset=CROSS_VALIDATED)["auc"].notna().any():
        yield "Their ROC curves compare patients within folds (Janes and Pepe 2009)."
    if content.rows("univariable_tests")["subset"].isin(INTERNAL).any():
        yield "Those scores also entered Cox models, alone and beside the covariates."
    if (content.rows("risk_groups")["subset"] == CROSS_VALIDATED).any():
        yield IN_FOLDS
    if len(content.rows("pooled_gains", subset=CROSS_VALIDATED)):
        yield "Each fold's weight of the score beside the covariates came from a cross-validation of the other folds."


def _scoring(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    own = (
        (name, (places(held_out(rows)), _may_overlap(content, name)))
        for name, rows in scored.groupby("signature", sort=False)
    )
    for (whom, may_overlap), names in grouped_by_description(own).items():
        if whom:
            patients = "patients, who were taken to be new," if may_overlap else "held-out patients"
            yield f"Locked and without refitting, {listed(names)} scored {patients} in {whom}."
        else:
            yield f"No held-out patient was scored by {listed(names, 'or')} as locked, so its own figures are apparent."
    yield from _gaps(content, scored["signature"].unique())
    yield from _scales(content, scored)


def _scales(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    ways = []
    used = content.rows("cohort_scaling").merge(scored[["signature", "cohort"]].drop_duplicates())
    for name, rows in used.groupby("signature", sort=False):
        references = content.references(str(name))
        if own := [cohort for cohort in rows["cohort"].unique() if cohort not in references]:
            ways.append((str(name), f"within {listed(own)}"))
        ways += [(str(name), f"in {cohort} by {reference}") for cohort, reference in references.items()]
    for way, names in grouped_by_description(ways).items():
        yield f"For {listed(names)}, values were standardized {way}, so absolute risk is withheld there."


def _gaps(content: Content, names: Iterable[str]) -> Iterator[str]:
    """Yield sentences on what became of missing values, for the signatures that met any."""
    scores, excluded = content.rows("risk_scores"), content.rows("exclusions")
    gappy = {*scores.loc[scores["coverage"] < 1 - 1e-9, "signature"]}
    gappy |= {*excluded.loc[excluded["cause"] == TOO_LITTLE, "signature"]}
    rules = ((name, _rule_for_gaps(content.signatures[name].model)) for name in names if name in gappy)
    for rule, own in grouped_by_description(rules).items():
        yield f"For {listed(own)}, {rule}."


def _rule_for_gaps(model: Model | None) -> str:
    needed = f"a score needed {model.min_coverage if isinstance(model, Linear) else MIN_COVERAGE:.0%} of it measured"
    if isinstance(model, Linear) and model.has_loadings:
        return (
            "a missing value was predicted from the measured ones through factors found in training, and "
            f"{needed} or an expected correlation of {MIN_FIDELITY:g} with the whole score"
        )
    is_mean = isinstance(model, Linear) and model.averaged
    return f"a missing value {'was left out of the mean' if is_mean else 'counted as average'}, and {needed}"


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
            when = years_listed(rows["horizon_years"].dropna())
            yield text.format(where(rows, classified if metric in ("roc_auc", "accuracy") else survival), when=when)
    if bounded := set(metrics.dropna(subset="low")["metric"]):
        yield "; ".join(["Intervals are at 95%", *(text for name, text in _INTERVALS.items() if name in bounded)]) + "."


def _analyses(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    curves = content.rows("survival_curves")
    curves = curves[~curves["subset"].isin(INTERNAL)]
    if len(rows := curves[curves["estimator"] == "kaplan-meier"]):
        yield f"Survival curves are Kaplan-Meier estimates (Kaplan and Meier 1958){where(rows, scored)}."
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
    for (table, column), text in _ANALYSES.items():
        if len(rows := _shown(content, table, column)):
            yield text.format(where(rows, scored))
    yield from _weighting(content)
    weightless = [name for name in scored["signature"].unique() if content.has_no_weight(name)]
    if weightless:
        yield f"Beside the covariates, {listed(weightless)} earned no weight in training, so both models are the same."
    if len(rows := _shown(content, "signature_comparisons", "difference")):
        yield f"Signatures were compared by paired differences in {places(rows)}, on the patients that both scored."


def _weighting(content: Content) -> Iterator[str]:
    compared, resampled = _shown(content, "added_value", "difference"), set(content.rows("cv_scores")["signature"])
    if names := [name for name in compared["signature"].unique() if name in resampled]:
        yield f"For {listed(names)}, the score's weight beside the covariates was learned from cross-validated scores."


def _shown(content: Content, table: str, column: str) -> pd.DataFrame:
    rows = content.rows(table).dropna(subset=column)
    return rows[((rows["subset"] != "train") | ~rows["apparent"].astype(bool)) & ~rows["subset"].isin(INTERNAL)]


def _adjusted(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    tests = _shown(content, "adjusted_tests", "p_value")
    tests = tests[tests["role"] == "score"]
    for names, rows in tests[tests["model"] == "covariates"].groupby("adjusted_for", sort=False):
        yield f"The score was given a Wald test in a Cox model adjusted for {in_words(names)}{where(rows, scored)}."
    for names, rows in tests[tests["model"] == "partial"].groupby("adjusted_for", sort=False):
        yield f"In {places(rows)}, too few patients had every covariate, and a partial model held {in_words(names)}."
    if (freedom := _shown(content, "adjusted_tests", "degrees_of_freedom")["degrees_of_freedom"].max()) > 1:
        yield f"Numbers were fitted as B-splines with up to {freedom:.0f} degrees of freedom, as the events allowed."
    for marker, rows in tests.groupby("marker", sort=False):
        yield f"It was tested beside the known marker {marker}{where(rows, scored)}."
    named = {content.record("marker_values", cohort).get("published") for cohort in content.study.cohorts}
    for ready in (ready for name, ready in READY.items() if name in named):
        theirs = [f"{gene} {key.replace('_', ' ')}" for key, genes in ready.markers.items() for gene in genes]
        if count := tests["marker"].drop_duplicates().isin(theirs).sum():
            yield f"These include {count} of the {len(theirs)} markers of {ready.source}."


def _strata(content: Content) -> Iterator[str]:
    populations = content.rows("populations")
    for _, rows in populations.groupby("stratified_by", sort=False):
        yield f"In {places(rows)}, every ratio, test and measure of discrimination compared patients {strata_in(rows)}."
    if "batch" not in content.rows("samples"):
        yield "No cohort declared a batch, so no analysis allows for one."


def _assumptions(content: Content, scored: pd.DataFrame) -> Iterator[str]:
    if len(rows := _shown(content, "time_effects", "p_value")):
        yield f"The score's proportional hazards were tested{where(rows, scored)} (Grambsch and Therneau 1994)."
    if len(found := content.rows("unnamed_variables").dropna(subset="cohort")):
        whom = listed(BASES[subset] for subset in found["subset"].unique())
        yield (
            f"Of the other clinical columns, {listed(found['variable'].unique())} explained at least {MUCH:.0%} of a "
            f"score's variance in {whom}, so that score was measured again with each allowed for."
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
        yield f"The primary signature was {content.study.signatures[0]}."
        yield f"The verdict's tests of {listed(adjusted)} were Holm-adjusted (Holm 1979)."
    for row in content.rows("verdicts").dropna(subset="promoted_from").itertuples():
        yield (
            f"As {row.signature} was promoted after its results had been seen, its p-values were multiplied by the "
            f"{row.promoted_from:.0f} signatures that it was chosen from."
        )
