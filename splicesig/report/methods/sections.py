"""Assembling the Methods from the record of what was computed. An analysis without a result is not mentioned."""

import json
from collections.abc import Iterable, Iterator

from splicesig.phrases import counted, listed
from splicesig.report.analyses import methods_sentences
from splicesig.report.blocks import Section, Table, Text, section, within
from splicesig.report.content import Content
from splicesig.report.methods.patients import of_patients
from splicesig.report.methods.validation import of_internal, of_multiplicity, of_validation
from splicesig.report.references import cited_in
from splicesig.validation.subsets import LEFT_OUT


def methods(content: Content) -> Section:
    primary = [content.primary] if content.primary in content.signatures else []
    own = content.about(primary)
    parts = [
        _part("patients", "Patients and data", of_patients(content)),
        _part("discovery", "Discovery", *(_signature(content, name) for name in primary)),
        _part("validation", "Statistical analysis", *of_validation(own), of_internal(own), of_multiplicity(content)),
        _part("software", "Software", _software(content)),
    ]
    return section("methods", "Methods", parts)


def more_methods(content: Content) -> Section:
    others = [name for name in content.signatures if name != content.primary]
    parts = [
        _part("others", "Discovery of the other signatures", *(_signature(content, name) for name in others)),
        _part("their-validation", "Their analysis", *of_validation(content.about(others))),
        _part("further", "Further analyses", methods_sentences("further", content), of_classifiers(content)),
        _part("biology", "Biology", methods_sentences("biology", content)),
    ]
    return section("more-methods", "Supplementary methods", parts)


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
    yield f"Signature {name}."
    yield from content.rows("signatures", signature=name)["methods"]
    if locked.note:
        # The note of a signature file tells of the study that made it.
        opening = "Its file notes: " if content.is_from_file(name) else ""
        yield opening + locked.note.replace("`", "")
    if lacking := content.record("filtered_features", signature=name).get("incomplete"):
        yield f"The recipe needs every covariate, which left {counted(lacking, 'training patient')} out of discovery."
    if locked.selected_on:
        yield f"Its features were chosen using {listed(locked.selected_on)}, so results there are apparent."
    if not content.rows("checks", signature=name, name="proportional_hazards").empty:
        yield "Proportional hazards were tested in the training patients (Grambsch and Therneau 1994)."
    if len(folds := content.rows("cv_folds", signature=name)):
        by_cohort = ["cohort"] if len(locked.trained_on) > 1 else []
        within = listed([*by_cohort, "fold", *content.trained_within(name)])
        yield (
            f"The whole recipe, short of any cut-off, was repeated in {counted(folds['repeat'].max(), 'round')} of "
            f"{folds['fold'].max()}-fold cross-validation, with patients compared within {within}."
        )
    if len(sizes := content.rows("panel_sizes", signature=name)["max_features"]):
        yield f"The same folds were run with caps of {sizes.min()} to {sizes.max()} features, which changed no setting."
    if len(left_out := content.rows("leave_one_cohort_out", signature=name)):
        yield f"All of discovery was repeated without each of its {len(left_out)} cohorts, which was then scored."
        if (content.rows("meta_analysis", signature=name, subset=LEFT_OUT)["cohorts"] > 1).any():
            yield (
                "Those results were pooled by random effects (REML; Viechtbauer 2005), with the variance doubled "
                "because the cohorts train each other's signatures."
            )
    if len(draws := content.rows("null_distributions", signature=name)):
        counts = draws["kind"].value_counts()
        nulls = {"permutation": "permutations of the outcome", "random_signature": "random signatures of its size"}
        among = listed(f"{counts[kind]:,} {words}" for kind, words in nulls.items() if kind in counts)
        yield (
            f"Its statistic ({draws['statistic'].iloc[0]}) was ranked among those of {among} (Phipson and Smyth 2010)."
        )


def _software(content: Content) -> Iterator[str]:
    for text in content.rows("materializations")["versions"].head(1):
        yield f"The analysis was run by splicesig {json.loads(text)['splicesig']}, with seed {content.study.seed}."
    if not content.rows("failures").empty:
        yield "Part of the run failed, and these methods describe the rest."


def of_classifiers(content: Content) -> Iterator[str]:
    yield from methods_sentences("classifiers", content)
    if len(rows := content.rows("cohort_pca", scaling="quantile")):
        yield (
            f"For {listed(rows['signature'].unique())}, principal components of all cohorts were also taken after "
            "quantile normalization of their samples together, which no classifier used."
        )
