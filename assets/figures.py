"""The figures, in three assets so that a change redraws only what it touches."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

import pandas as pd

from splicesig.assets.added_value import added_value, clinical_models
from splicesig.assets.biology import (
    cancer_genes,
    factor_network,
    gsea,
    interaction_network,
    over_representation,
    splicing_switches,
)
from splicesig.assets.classification import classifier_metrics, cohort_pca
from splicesig.assets.coding import event_effects
from splicesig.assets.definition import Dep, asset, of_discovery, optional
from splicesig.assets.discovery import filtered_features, screen, selection
from splicesig.assets.further import case_mix, side_by_side, subgroup_survival
from splicesig.assets.internal import internal_validation
from splicesig.assets.measurements import expression, psi
from splicesig.assets.patients import MEASUREMENTS
from splicesig.assets.published import published_ranking
from splicesig.assets.resampling import resampling
from splicesig.assets.samples import samples, splits
from splicesig.assets.scoring import is_scored, risk_scores
from splicesig.assets.shown_sizes import held_out_sizes
from splicesig.assets.signature import signature
from splicesig.assets.validation import validation_metrics
from splicesig.assets.verdicts import meta_analysis
from splicesig.privacy import FEWEST_DESCRIBED
from splicesig.report.disclosure import disclosable
from splicesig.report.drawing import Place, Source, draw_all, sketches
from splicesig.report.registry import FIGURE_MODULES, Scope
from splicesig.resources.result import Result
from splicesig.resources.step import Step

_FIGURES = [f"splicesig.report.{name}" for name in FIGURE_MODULES]
"""Figures are found by the names of their modules."""


def _drawn(scoped: Iterable[tuple[Scope, Place]], source: Source) -> Result:
    figures = draw_all(sketch for scope, place in scoped for sketch in sketches(scope, place, source))
    return Result(
        files={f"{drawn.path}.{kind}": content for drawn, files in figures for kind, content in files.items()},
        record={"figures": [asdict(drawn) for drawn, _ in figures]},
        counts={"figures": len(figures)},
    )


@asset(
    by="signature",
    group_name="report",
    deps=[
        *(filtered_features, screen, selection, signature),
        *map(optional, (resampling, clinical_models, over_representation, event_effects)),
        *(optional(of_discovery(dep)) for dep in (Dep(samples), Dep(splits), *MEASUREMENTS)),
    ],
    loads=_FIGURES,
    illustrates={signature: "weights", screen: "screen"},
)
def discovery_figures(step: Step) -> Result:
    """How a signature was found, and how it fares under resampling, as SVG and PNG."""
    return _drawn([("signature", Place(step.signature))], disclosable(step.table))


@asset(
    by="signature and cohort",
    group_name="report",
    deps=[
        *(signature, risk_scores, samples, splits, *MEASUREMENTS),
        *map(optional, (validation_metrics, classifier_metrics, added_value, clinical_models, resampling)),
        optional(subgroup_survival),
    ],
    applies=is_scored,
    settings=lambda at: at.study.endpoint_of(at.cohort),
    loads=_FIGURES,
    illustrates={validation_metrics: "risk-groups", classifier_metrics: "classifier-curves"},
)
def validation_figures(step: Step, endpoint: str) -> Result:
    """How a signature does in each subset of a cohort, as SVG and PNG."""
    source = disclosable(step.table)
    return _drawn((("subset", place) for place in _subsets(step, source, endpoint)), source)


def _subsets(step: Step, source: Source, endpoint: str) -> Iterator[Place]:
    metrics = Place(step.signature, step.cohort).rows(source("validation_metrics"))
    counted = metrics[(metrics["metric"] == "patients") & (metrics["value"] >= FEWEST_DESCRIBED)]
    for row in counted.itertuples():
        yield Place(step.signature, step.cohort, row.subset, bool(row.apparent), endpoint)


@dataclass(frozen=True)
class Places:
    cohorts: list[str]
    signatures: list[str]


_SUMMARIZED = (
    *(psi, expression, signature, resampling, validation_metrics, classifier_metrics, added_value, cohort_pca),
    *(samples, splits, clinical_models, internal_validation, side_by_side, case_mix),
    *(meta_analysis, published_ranking, splicing_switches, factor_network, gsea, interaction_network),
    *(cancer_genes, held_out_sizes),
)


@asset(
    by="study",
    group_name="report",
    deps=list(map(optional, _SUMMARIZED)),
    settings=lambda at: Places(list(at.study.cohorts), list(at.study.signatures)),
    loads=_FIGURES,
)
def summary_figures(step: Step, places: Places) -> Result:
    """The figures that span cohorts or signatures, as SVG and PNG."""
    scoped: list[tuple[Scope, Place]] = [("primary", Place(places.signatures[0])), ("study", Place())]
    scoped += [("cohort", Place(cohort=name)) for name in places.cohorts]
    scoped += [("signature across cohorts", Place(name)) for name in places.signatures]
    source = disclosable(step.table)
    return _drawn(scoped, lambda name: _cohort_events(step) if name == "cohort_events" else source(name))


def _cohort_events(step: Step) -> pd.DataFrame:
    """The gene and type of each cohort's events, which the table `features` lists once for all cohorts."""
    return pd.concat(
        stored.table("features")[["gene", "event_type"]].assign(cohort=stored.cohort) for stored in step.each(psi)
    )
