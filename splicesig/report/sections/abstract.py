"""The manuscript's structured abstract."""

from collections.abc import Iterator

from splicesig.phrases import counted, listed, spelt
from splicesig.report.blocks import Answer, Section, Text, section
from splicesig.report.content import Content
from splicesig.report.patient_sets import FEW
from splicesig.report.populations import places
from splicesig.report.sections.findings import conclusion, features_of, kind_of, said
from splicesig.report.sections.limitations import in_brief
from splicesig.report.sections.story import rates_at_cutoff
from splicesig.validation.subsets import held_out

_LOCKED = ("train", "test", "external")


def abstract(content: Content) -> Section:
    name = content.primary
    if name not in content.signatures or content.rows("verdicts", signature=name).empty:
        return section("abstract", "Abstract", [])
    results = [
        *said(content, "main")[:1],
        *said(content, "other", "held_out"),
        rates_at_cutoff(content),
        *said(content, "added", "adds", "not_shown_to_add"),
    ]
    parts = {
        "Objective.": _objective(content),
        "Methods.": " ".join(_methods(content)),
        "Results.": " ".join(filter(None, results)),
        "Conclusions.": " ".join(_conclusions(content)),
    }
    return section("abstract", "Abstract", [Answer(title, "", Text(text)) for title, text in parts.items() if text])


def _objective(content: Content) -> str:
    locked = content.signatures[content.primary]
    assay = "alternative splicing" if locked.assay == "psi" else "gene expression"
    if locked.label:
        outcome = f"whether a sample's {locked.label} is {locked.positive_class}"
    else:
        endpoints = {cohort.endpoint for cohort in content.study.cohorts.values()}
        outcome = endpoints.pop() if len(endpoints) == 1 else "prognosis"
    aim = "validate an existing" if content.is_imported(content.primary) else "develop and validate a"
    return f"We aimed to {aim} {kind_of(content, content.primary)} that uses {assay} to predict {outcome}."


def _methods(content: Content) -> Iterator[str]:
    name = content.primary
    unit = "sample" if content.classifies(name) else "patient"
    sets = content.rows("populations", signature=name).query("patients > 0")
    sets = sets[sets["subset"].isin(_LOCKED)]
    training, new = sets[sets["subset"] == "train"], held_out(sets)
    if not content.signatures[name].features:
        yield f"Features were screened in {listed(content.signatures[name].trained_on) or 'the training data'}."
        return
    if content.is_imported(name):
        yield f"The {kind_of(content, name)} had {features_of(content, name)}, and was not refitted."
    else:
        cohorts = list(training["cohort"])
        source = listed(cohorts) if len(cohorts) <= FEW else spelt(len(cohorts), "cohort")
        yield (
            f"A {kind_of(content, name)} of {features_of(content, name)} was developed in "
            f"{counted(training['patients'].sum(), unit)} from {source}, and then locked."
        )
    if len(new):
        source = places(new) if len(new) <= FEW else spelt(new["cohort"].nunique(), "cohort")
        yield f"It was tested in {counted(new['patients'].sum(), unit)} from {source}."
    if others := len(content.study.signatures) - 1:
        yield f"The study also examined {spelt(others, 'secondary signature')}."
    measure = "the area under the ROC curve (AUC)" if content.classifies(name) else "Harrell's C-index"
    yield f"The primary measure of performance was {measure}."


def _conclusions(content: Content) -> Iterator[str]:
    yield conclusion(content)
    adds = content.rows("verdicts", signature=content.primary)["adds_to_clinical"].dropna()
    if len(adds) and adds.iloc[0]:
        yield "It added prognostic information to the clinical variables."
    elif len(adds):
        yield "It was not shown to add prognostic information to the clinical variables."
    if doubts := in_brief(content):
        yield f"Interpretation is limited by {listed(doubts)}."
