"""Assembling the Methods from the record of what was computed. An analysis without a result is not mentioned."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain

from splicesig.phrases import counted, listed, spelt
from splicesig.report.analyses import methods_sentences
from splicesig.report.blocks import Section, Table, Text, section, within
from splicesig.report.content import Content
from splicesig.report.methods.patients import of_patients
from splicesig.report.methods.validation import of_internal, of_multiplicity, of_validation
from splicesig.report.references import cited_in
from splicesig.report.sections.findings import kind_of
from splicesig.validation.subsets import LEFT_OUT


def methods(content: Content) -> Section:
    primary = [content.primary] if content.primary in content.signatures else []
    own = content.about(primary)
    discovery = [paragraph(content, name) for name in primary for paragraph in (_signature, _resampling)]
    parts = [
        _part("patients", "Patients and data", of_patients(content)),
        _part("discovery", "Discovery", *discovery),
        _part("validation", "Statistical analysis", *of_validation(own), of_internal(own), of_multiplicity(content)),
        _part("software", "Software", _software(content)),
    ]
    return section("methods", "Methods", parts)


def more_methods(content: Content) -> Section:
    others = [name for name in content.signatures if name != content.primary]
    discovery = [[*_signature(content, name), *_resampling(content, name)] for name in others]
    parts = [
        _part("others", "Discovery of the other signatures", *discovery),
        _part("their-validation", "Analysis of the other signatures", _differences(content, others)),
        _part("further", "Further analyses", methods_sentences("further", content), of_classifiers(content)),
        _part("biology", "Biology", methods_sentences("biology", content)),
    ]
    return section("more-methods", "Supplementary methods", parts)


def _differences(content: Content, others: list[str]) -> Iterator[str]:
    """Yield what the main Methods do not already say of how the other signatures were analysed."""
    told = set(chain(*of_validation(content.about([content.primary]))))
    own = list(chain(*of_validation(content.about(others))))
    yield from (sentence for sentence in own if sentence not in told)
    if told.intersection(own):
        yield "The statistical methods were otherwise those of the primary signature."


def _part(key: str, title: str, *paragraphs: Iterable[str]) -> Section:
    return section(f"methods-{key}", title, (Text(" ".join(sentences)) for sentences in paragraphs))


def references(*citing: Section) -> Section:
    texts = [
        block.text if isinstance(block, Text) else block.note
        for block in within(citing)
        if isinstance(block, Text | Table)
    ]
    cited = [Text(work, "reference") for work in cited_in(" ".join(texts))]
    return section(f"{citing[0].anchor}-references", "References", cited)


def _signature(content: Content, name: str) -> Iterator[str]:
    locked = content.signatures[name]
    if name != content.primary:
        yield f"The {kind_of(content, name)} {name} was obtained as follows."
    if locked.label:
        yield f"The classifier predicts whether a sample's {locked.label} is {locked.positive_class}."
    yield from content.rows("signatures", signature=name)["methods"]
    if locked.note and locked.features:  # Why nothing was found is a result, and the verdict gives it.
        # The note of a signature file tells of the study that made it.
        opening = "Its file notes: " if content.is_from_file(name) else ""
        yield opening + locked.note.replace("`", "")
    if lacking := content.record("filtered_features", signature=name).get("incomplete"):
        yield f"Discovery excluded {counted(lacking, 'training patient')} with a missing covariate."
    if locked.selected_on:
        yield f"Its features were chosen using {listed(locked.selected_on)}, so results there are apparent."
    if not content.rows("checks", signature=name, name="proportional_hazards").empty:
        yield "Proportional hazards were tested in the training patients (Grambsch and Therneau 1994)."


def _resampling(content: Content, name: str) -> Iterator[str]:
    locked = content.signatures[name]
    if len(folds := content.rows("cv_folds", signature=name)):
        by_cohort = ["cohort"] if len(locked.trained_on) > 1 else []
        alike = listed([*by_cohort, "fold", *content.trained_within(name)])
        yield (
            "For internal validation, the whole procedure except the choice of a cut-off was repeated in "
            f"{spelt(folds['repeat'].max(), 'round')} of {folds['fold'].max()}-fold cross-validation; concordance "
            f"used only pairs of patients from the same {alike}."
        )
    if len(sizes := content.rows("panel_sizes", signature=name)["max_features"]):
        yield (
            f"The same folds were used to describe how performance varied with {sizes.min()} to {sizes.max()} "
            "features; this did not influence the model."
        )
    if len(left_out := content.rows("leave_one_cohort_out", signature=name)):
        yield (
            f"The procedure was also repeated with each of the {spelt(len(left_out), 'discovery cohort')} left out "
            "in turn, and the resulting model was tested in that cohort."
        )
        if (content.rows("meta_analysis", signature=name, subset=LEFT_OUT)["cohorts"] > 1).any():
            yield (
                "Those results were pooled by random effects (REML; Viechtbauer 2005), with the variance doubled "
                "because the models share training patients."
            )
    if len(draws := content.rows("null_distributions", signature=name)):
        counts = draws["kind"].value_counts()
        nulls = {"permutation": "permutations of the outcome", "random_signature": "random signatures of the same size"}
        among = listed(f"{counts[kind]:,} {words}" for kind, words in nulls.items() if kind in counts)
        yield (
            f"Empirical p-values (Phipson and Smyth 2010) compared the observed statistic "
            f"({draws['statistic'].iloc[0]}) with those from {among}."
        )
        if "random_signature" in counts:
            yield "Each random signature was fitted and cross-validated in the same way, on randomly drawn features."


def _software(content: Content) -> Iterator[str]:
    for text in content.rows("materializations")["versions"].head(1):
        yield f"All analyses used splicesig {json.loads(text)['splicesig']}, with random seed {content.study.seed}."
    if not content.rows("failures").empty:
        yield "Part of the run failed, and these methods describe the rest."


def of_classifiers(content: Content) -> Iterator[str]:
    yield from methods_sentences("classifiers", content)
    if len(rows := content.rows("cohort_pca", scaling="quantile")):
        yield (
            f"For {listed(rows['signature'].unique())}, principal components of all cohorts were also taken after "
            "quantile normalization of their samples together, which no classifier used."
        )
