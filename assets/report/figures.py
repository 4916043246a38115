"""The assets that draw the pages' figures. There are two, so that a new cohort does not redraw those of discovery."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

from splicesig.assets.definition import Asset, Dep, asset, of_discovery, optional
from splicesig.assets.discovery.signature import signature
from splicesig.assets.discovery.stages import filtered_features, screen, selection
from splicesig.assets.inputs.measurements import expression, psi
from splicesig.assets.inputs.samples import samples, splits
from splicesig.assets.scoring import risk_scores
from splicesig.assets.validation.classification import classifier_metrics
from splicesig.assets.validation.metrics import validation_metrics
from splicesig.privacy import FEWEST_DESCRIBED
from splicesig.report.drawing import Place, Source
from splicesig.report.registry import FIGURE_MODULES, Scope, registered
from splicesig.report.selection import by_preference, draw_shown
from splicesig.resources.export.report_content import figure_source
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.study.study import Study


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


def _drawn(places: dict[Scope, list[Place]], source: Source) -> Result:
    """Draw one figure of each kind. The record of all places lets `splicesig figures` draw the rest."""
    figures = draw_shown(places, source)
    return Result(
        files={f"{drawn.path}.svg": files["svg"] for drawn, files in figures},
        record={
            "figures": [asdict(drawn) for drawn, _ in figures],
            "places": {scope: list(map(asdict, own)) for scope, own in places.items()},
        },
        counts={"figures": len(figures)},
    )


@asset(
    by="study",
    group_name="report",
    deps=_with_writers(
        ["signature"],
        [
            *map(optional, (filtered_features, screen, selection, signature)),
            *(optional(of_discovery(dep)) for dep in (psi, expression, samples, splits)),
        ],
        narrowed=of_discovery,
    ),
    settings=lambda at: list(at.study.signatures),
    loads=FIGURE_MODULES,
    spreads=True,
    illustrates={signature: "weights", screen: "screen"},
)
def discovery_figures(step: Step, signatures: list[str]) -> Result:
    """How the signatures were found, and how they fare under resampling: one figure of each kind, as SVG."""
    places = [Place(name) for name in signatures if step.find(signature, signature=name)]
    return _drawn({"signature": places}, figure_source(step.upstream, step.failures))


@dataclass(frozen=True)
class Names:
    """The study's signatures, and each cohort's endpoint. Both are in the order in which the pages prefer them."""

    signatures: list[str]
    endpoints: dict[str, str]

    @classmethod
    def of(cls, study: Study) -> "Names":
        validation_first = sorted(study.cohorts, key=lambda name: name in study.discovery)
        return cls(list(study.signatures), {name: study.endpoint_of(name) for name in validation_first})


@asset(
    by="study",
    group_name="report",
    deps=_with_writers(
        ["primary", "study", "cohort", "signature across cohorts", "subset"],
        list(map(optional, (psi, expression, signature, risk_scores, samples, splits))),
    ),
    settings=lambda at: Names.of(at.study),
    loads=FIGURE_MODULES,
    spreads=True,
    illustrates={validation_metrics: "summary-survival", classifier_metrics: "summary-classifier"},
)
def summary_figures(step: Step, names: Names) -> Result:
    """The report's figures, and those of cohorts, validation and comparisons: one of each kind, as SVG."""
    source = figure_source(step.upstream, step.failures)
    subsets = list(_subsets(source, names))
    places: dict[Scope, list[Place]] = {
        "primary": [Place(names.signatures[0])],
        "study": [Place()],
        "cohort": [Place(cohort=name) for name in names.endpoints],
        "signature across cohorts": [Place(name) for name in names.signatures],
        "subset": by_preference(subsets, names.signatures, list(names.endpoints)),
    }
    return _drawn(places, source)


def _subsets(source: Source, names: Names) -> Iterator[Place]:
    """Yield each set of patients that a signature scored, if it is large enough to be described."""
    metrics = source("validation_metrics")
    counted = metrics[(metrics["metric"] == "patients") & (metrics["value"] >= FEWEST_DESCRIBED)]
    for row in counted.itertuples():
        yield Place(row.signature, row.cohort, row.subset, bool(row.apparent), names.endpoints[row.cohort])
