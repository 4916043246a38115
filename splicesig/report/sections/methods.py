"""A methods section, from the settings that were used and the analyses that gave results."""

from collections import defaultdict
from collections.abc import Iterator

from splicesig.phrases import counted, listed
from splicesig.report.blocks import Section, Text, section
from splicesig.report.content import CohortOutline, Content
from splicesig.signature.scoring import MIN_COVERAGE

# What to say where a table has a value in this column.
_ANALYSES = {
    ("risk_groups", "logrank_p"): (
        "Risk groups were compared by the log-rank test and Cox models with Efron's handling of ties."
    ),
    ("calibration", "observed"): (
        "Absolute risks were judged by calibration plots, observed over expected risk and the Brier score."
    ),
    ("decision_curves", "net_benefit"): "Decision curves show their net benefit.",
    ("added_value", "difference"): (
        "Cox models of the covariates alone and of the covariates with the score were locked on training patients, "
        "and compared in held-out patients."
    ),
    ("adjusted_tests", "p_value"): (
        "In each set of held-out patients, the score was also given a Wald test in a Cox model."
    ),
    ("subgroups", "interaction_p"): "Subgroups were compared by likelihood-ratio tests of interaction.",
    ("batch_checks", "std_error"): "Where batches were known, the test was repeated within them.",
    ("secondary_metrics", "value"): "Secondary endpoints were analysed with the same scores.",
    ("confusion_matrix", "samples"): (
        "Classifiers were measured by the ROC AUC, with DeLong's interval on the logit scale, clustered by patient, "
        "and at the locked cut-off by accuracy, precision, recall and specificity, with Wilson's intervals."
    ),
    ("signature_comparisons", "difference"): (
        "Signatures were compared by paired differences in the patients that both scored."
    ),
}


def methods(content: Content) -> Section:
    parts = [
        section("methods-patients", "Patients and data", [Text(" ".join(_patients(content)))]),
        section("methods-discovery", "Discovery", [Text(" ".join(_recipe(content, n))) for n in content.signatures]),
        section("methods-validation", "Validation", [Text(" ".join(_validation(content)))]),
    ]
    return section("methods", "Methods", parts)


def _patients(content: Content) -> Iterator[str]:
    study, measured = content.study, defaultdict(list)
    for row in content.rows("cohorts").itertuples():
        cohort = study.cohorts[row.cohort]
        size = counted(row.patients, "patient")
        if row.endpoint:
            size += f", {counted(row.events, 'event')}; endpoint: {row.endpoint}"
        criteria = listed(f"{column} {listed(values, 'or')}" for column, values in cohort.keep.items())
        yield f"The cohort {row.cohort} ({size}) served for {row.role}{f', restricted to {criteria}' * bool(criteria)}."
        measured[_measurement(cohort)].append(row.cohort)
    yield from (f"In {listed(names)}, {how}." for how, names in measured.items())
    trains = any(cohort.role == "discovery" for cohort in study.cohorts.values())
    if content.has_survival:
        complete = f", and a value for {listed(study.covariates)} in discovery" * (trains and bool(study.covariates))
        yield f"Survival analysis took one tumour sample of each patient with a known outcome{complete}."
    if study.split.test:
        yield (
            f"Before anything was learned, {100 * study.split.test:g}% of the discovery patients were set aside for "
            "testing, stratified by outcome, then by stage, sex and age where known."
        )
    elif study.split.column:
        yield f"The clinical column {study.split.column} divided the discovery patients into training and test sets."
    if trains:
        yield "Held-out patients whose accession or molecular profile was also in training were excluded."


def _measurement(cohort: CohortOutline) -> str:
    computed = (
        "per cent spliced in (PSI) was computed from transcript abundances for the annotation's local splicing "
        f"events, and left missing where an event's transcripts had under {cohort.min_tpm:g} TPM"
    )
    phrases = {
        "reads": f"reads were quantified with kallisto, and {computed}",
        "transcripts": computed,
        "psi": "per cent spliced in (PSI) was taken from the supplied files",
        "expression": "gene expression was taken from the supplied files and analysed on a log scale",
    }
    return "; ".join(phrases[source] for source in cohort.sources)


def _recipe(content: Content, name: str) -> Iterator[str]:
    locked, covariates = content.signatures[name], content.study.covariates
    if not content.rows("feature_funnel", signature=name).empty:
        assay = "PSI" if locked.assay == "psi" else "gene expression"
        adjusted = f", with {listed(covariates)} as covariates" * (bool(covariates) and not content.classifies(name))
        yield f"The signature {name} was sought in the {assay} of training patients alone{adjusted}."
    else:
        yield f"The signature {name} was imported."
    yield from content.rows("signatures", signature=name)["methods"]
    if locked.note:
        yield locked.note.replace("`", "")
    if locked.selected_on:
        yield f"Its features were chosen using {listed(locked.selected_on)}, so results there are apparent."
    if len(folds := content.rows("cv_folds", signature=name)):
        repeats = counted(folds["repeat"].max(), "round")
        yield f"All of these steps were repeated in {repeats} of {folds['fold'].max()}-fold cross-validation."
    if len(draws := content.rows("null_distributions", signature=name)):
        count = draws["draw"].max()
        yield (
            f"Its statistic ({draws['statistic'].iloc[0]}) was ranked among those of {counted(count, 'permutation')} "
            "of the outcome, and of as many random signatures of the same size."
        )


def _validation(content: Content) -> Iterator[str]:
    study = content.study
    if content.rows("risk_scores").empty:
        return
    yield (
        "Each signature was locked with its cut-off, and applied to held-out patients without refitting. A missing "
        f"value counted as the training mean, and a sample with under {MIN_COVERAGE:.0%} of the signature measured "
        "got no score."
    )
    if scaled := content.scaled_by_cohort:
        yield f"Expression in {listed(scaled)} was standardized within the cohort, so absolute risk is withheld there."
    if content.has_survival:
        yield (
            "Discrimination was measured by Harrell's and Uno's C, and by the cumulative/dynamic AUC with censoring "
            f"weights, at horizons in years of {listed(f'{horizon:g}' for horizon in study.horizons)}."
        )
    yield from (text for (table, column), text in _ANALYSES.items() if content.rows(table)[column].notna().any())
    if markers := list(content.rows("adjusted_tests")["marker"].dropna().unique()):
        yield f"The known markers that each score was tested beside were {listed(markers)}."
    if not content.rows("survival_curves", estimator="cumulative-incidence").empty:
        yield "Where events competed, cumulative incidence was estimated by the Aalen-Johansen method."
    if (content.rows("meta_analysis")["cohorts"] > 1).any():
        yield "Cohorts were pooled by random-effects meta-analysis (REML), with each patient counted once."
    if len(study.signatures) > 1:
        yield f"The primary signature was {study.signatures[0]}; tests of the others were Holm-adjusted."
    yield f"Intervals are at 95%. The analysis was run by splicesig with seed {study.seed}."
