"""The assets that draw the figures. There are three, so that a change redraws only what it touches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from splicesig.assets.definition import Asset, Dep, asset, of_discovery, optional
from splicesig.assets.discovery.signature import signature
from splicesig.assets.discovery.stages import filtered_features, screen, selection
from splicesig.assets.inputs.cohort_data import COHORT
from splicesig.assets.inputs.measurements import expression, psi
from splicesig.assets.inputs.samples import samples, splits
from splicesig.assets.scoring import is_scored, risk_scores
from splicesig.assets.validation.classification import classifier_metrics
from splicesig.assets.validation.metrics import validation_metrics
from splicesig.privacy import FEWEST_DESCRIBED
from splicesig.report.disclosure import disclosable
from splicesig.report.drawing import Place, Source, draw_all, sketches
from splicesig.report.registry import FIGURE_MODULES, Scope, registered
from splicesig.resources.result import Result
from splicesig.resources.step import Step

_FROM_EACH_COHORT = "cohort_events"
"""A table for figures that the warehouse lacks, since its `features` lists an event once for all cohorts."""


def _with_writers(
    scopes: Sequence[Scope], stated: Sequence[Asset | Dep], narrowed: Callable[[Dep], Dep] = lambda dep: dep
) -> Callable[[Sequence[Asset]], list[Asset | Dep]]:
    """Return a function that picks an asset's deps.

    They are those `stated` and, as optional ones, the writers of every other table that the scopes' figures read.
    """

    def deps(assets: Sequence[Asset]) -> list[Asset | Dep]:
        parents = [each.asset if isinstance(each, Dep) else each for each in stated]
        tables = {name for spec in registered(*scopes) for name in spec.reads}
        tables -= {name for parent in parents for name in parent.tables}
        writers = (each for each in assets if each not in parents and tables & each.writes(assets))
        return [*stated, *(narrowed(optional(each)) for each in writers)]

    return deps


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
    deps=_with_writers(
        ["signature"],
        [
            *(filtered_features, screen, selection, signature),
            *(optional(of_discovery(dep)) for dep in (Dep(samples), *COHORT)),
        ],
        narrowed=of_discovery,
    ),
    loads=FIGURE_MODULES,
    illustrates={signature: "weights", screen: "screen"},
)
def discovery_figures(step: Step) -> Result:
    """How a signature was found, and how it fares under resampling, as SVG and PNG."""
    return _drawn([("signature", Place(step.signature))], disclosable(step.table))


@asset(
    by="signature and cohort",
    group_name="report",
    deps=_with_writers(["subset"], [signature, risk_scores, samples, *COHORT]),
    applies=is_scored,
    settings=lambda at: at.study.endpoint_of(at.cohort),
    loads=FIGURE_MODULES,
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


_SUMMARY_SCOPES: list[Scope] = ["primary", "study", "cohort", "signature across cohorts"]


@asset(
    by="study",
    group_name="report",
    deps=_with_writers(_SUMMARY_SCOPES, list(map(optional, (psi, expression, samples, splits)))),
    settings=lambda at: Places(list(at.study.cohorts), list(at.study.signatures)),
    loads=FIGURE_MODULES,
)
def summary_figures(step: Step, places: Places) -> Result:
    """The figures that span cohorts or signatures, as SVG and PNG."""
    scoped: list[tuple[Scope, Place]] = [("primary", Place(places.signatures[0])), ("study", Place())]
    scoped += [("cohort", Place(cohort=name)) for name in places.cohorts]
    scoped += [("signature across cohorts", Place(name)) for name in places.signatures]
    source = disclosable(step.table)
    return _drawn(scoped, lambda name: _cohort_events(step) if name == _FROM_EACH_COHORT else source(name))


def _cohort_events(step: Step) -> pd.DataFrame:
    """Return the gene and type of each cohort's events."""
    return pd.concat(
        stored.table("features")[["gene", "event_type"]].assign(cohort=stored.cohort) for stored in step.each(psi)
    )
