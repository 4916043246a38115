"""How one patient is scored, as a short program over the signature's numbers. R and the page both run this one.

A step is an expression in arithmetic and a few functions, which each language's template defines. Values are
numbers or vectors, a missing one is NaN, and true is 1. The program starts from `x`, the patient's value of each
input, and `given`, one number for each covariate: its value, or the effect of its level.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splicesig.errors import InputError
from splicesig.signature import reach
from splicesig.signature.file import MIN_COVERAGE, Linear, Signature
from splicesig.signature.patient import MOVED, PARTIAL, UNLIKE, usual_distance
from splicesig.signature.scoring import MIN_FIDELITY
from splicesig.signature.transforms import GenePairs, RegulatorActivity, Unlogged

Step = tuple[str, str]


@dataclass
class Program:
    numbers: dict[str, Any] = field(default_factory=dict)
    """Numbers, vectors, and matrices as lists of columns. None is missing, and positions count from 0."""
    steps: list[Step] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)
    """Each step that, if true, means that there is no score; with what to say. The first counts."""
    remarks: dict[str, str] = field(default_factory=dict)
    """The same for what is said beside a score."""


def program_of(signature: Signature) -> Program:
    """Its results are `score`, `high`, `coverage`, `percentile`, `contribution`, `unlike` and both predictors."""
    model = signature.model
    if model is None:
        raise InputError(f"This signature cannot score anyone. {signature.note}")
    if not isinstance(model, Linear) or not isinstance(
        signature.transform, GenePairs | RegulatorActivity | Unlogged | None
    ):
        kind = "a classifier" if not isinstance(model, Linear) else "scaled by min-max"
        raise InputError(
            f"A kit holds a linear survival signature, and this one is {kind} (recipe {signature.recipe}). "
            "Hand over its JSON file, for `splicesig score`."
        )
    if signature.label:
        raise InputError(
            f"A kit holds a survival signature, and this one predicts {signature.label}. "
            "Hand over its JSON file, for `splicesig score`."
        )
    if model.scaling == "cohort":
        raise InputError(
            "This signature has no scale but each platform's own, so it cannot score one patient as it is. Give "
            "`--reference MATRIX`: ten or more tumours that were measured as the kit's patients will be."
        )
    program = Program()
    for part in (_features, _score, _limits, _risk):
        program.steps += part(signature, model, program)
    return program


def _features(signature: Signature, model: Linear, program: Program) -> Iterator[Step]:
    """`value` of each of the model's features, and how much of it is `known`."""
    transform = signature.transform and signature.transform.restrict(model.features)
    position = {name: at for at, name in enumerate(signature.inputs)}
    if isinstance(transform, GenePairs):
        first, second = ([position[pair[side]] for pair in transform.pairs] for side in (0, 1))
        program.numbers |= {"first": first, "second": second}
        yield "known", "1 - missing_in(take(x, first) + take(x, second))"
        yield "raw_value", "above(take(x, first), take(x, second))"
    elif isinstance(transform, RegulatorActivity):
        edges = [
            (at, position[gene], sign, transform.medians[gene])
            for at, targets in enumerate(transform.regulons.values())
            for gene, sign in targets.items()
        ]
        columns = map(list, zip(*edges, strict=True))
        program.numbers |= dict(zip(("regulator", "target", "direction", "target_median"), columns, strict=True))
        yield "seen", "1 - missing_in(take(x, target))"
        yield "known", "sum_by(seen, regulator) / sum_by(seen * 0 + 1, regulator)"
        yield "raw_value", "sum_by(where(seen, direction * (take(x, target) - target_median), 0), regulator)"
    else:
        yield "known", "1 - missing_in(x)"
        yield "raw_value", "2 ** x - 1" if isinstance(transform, Unlogged) else "x"
    lacks = signature.reference.lacks if signature.reference else ()
    program.numbers |= {"usable": [int(name not in lacks) for name in model.features], "none": None}
    yield "measured", "above(known * usable, 0)"
    yield "value", "where(measured, raw_value, none)"


def _score(signature: Signature, model: Linear, program: Program) -> Iterator[Step]:
    names = {"coefficient": "coefficient", "center": "center", "divisor": "scale", "usual": "mean", "spread": "sd"}
    program.numbers |= {name: [getattr(term, key) for term in model.terms] for name, key in names.items()}
    limited = (lambda z: f"limited({z}, {model.limit!r})") if model.limit else (lambda z: z)
    yield "coverage", "total(absolute(coefficient) * known * usable) / total(absolute(coefficient))"
    yield "z", limited("(where(measured, value, usual) - center) / divisor")
    share = " / coverage" * model.averaged
    yield (
        "contribution",
        f"coefficient * (z - {limited('where(missing_in(usual), 0, (usual - center) / divisor)')}){share}",
    )
    enough, stand_ins = f"above(coverage, {model.min_coverage - 1e-9!r})", ""
    if model.has_loadings and not model.averaged:
        columns = np.array([term.loadings for term in model.terms]).T.tolist()
        program.numbers["loadings"] = columns or [[0.0] * len(model.terms)]
        yield "own", "1 - row_squares(loadings)"
        yield "lost", "project(loadings, coefficient * (1 - measured))"
        yield "solved", "solve_factors(loadings, measured / own, lost)"
        yield "unknown", "total(coefficient * coefficient * own * (1 - measured)) + total(lost * solved)"
        yield "shared", "project(loadings, coefficient)"
        yield "variance", "total(coefficient * coefficient * own) + total(shared * shared)"
        enough += f" + above(1 - unknown / variance, {MIN_FIDELITY**2!r})"
        stand_ins = " + total(solved * project(loadings, measured * z / own))"
    yield "score", f"total(coefficient * z){share}{stand_ins}"
    yield "too_little", f"1 - above({enough}, 0)"
    yield "no_mean", "missing_in(score)"
    program.refusals |= {
        "too_little": "Too little of the signature was measured for a score.",
        "no_mean": "A value is missing, and the signature has no mean to stand in for it.",
    }


def _limits(signature: Signature, model: Linear, program: Program) -> Iterator[Step]:
    yield "distance", "absolute(value - usual) / spread"
    low, high = signature.usual_level if signature.usual_level and reach.is_watched(signature) else (-1e300, 1e300)
    yield "level", "mean_of((value - usual) / spread)"
    yield "moved", f"above({low!r}, level) + above(level, {high!r})"
    yield "scattered", f"(1 - moved) * above(mean_of(distance * distance), {usual_distance(len(model.terms)) ** 2!r})"
    yield "unlike", "moved + scattered"
    yield "partial", f"above({MIN_COVERAGE - 1e-9!r}, coverage)"
    program.remarks |= {"moved": MOVED, "scattered": UNLIKE, "partial": PARTIAL}
    if isinstance(signature.transform, Unlogged):
        least, most = Unlogged.RANGE
        yield "not_logged", f"total(where(known, above({least}, x) + above(x, {most}), 0))"
        program.refusals["not_logged"] = "The values must be log2(value + 1), as the model card says."
    if reach.is_watched(signature) and any(term.sd for term in model.terms):
        one = reach.FAR_FOR_ONE_VALUE
        yield "wild", f"total(above(distance, {one}) * above(absolute(value - usual), {one})) / total(above(spread, 0))"
        yield (
            "far",
            f"above(median_of(distance), {reach.FAR_FOR_A_SAMPLE}) + above(wild, {reach.wild_share(signature)})",
        )
        program.refusals["far"] = (
            "The values are far outside the range that the signature knows. "
            "They must be log2 expression, measured as the model card says."
        )


def _risk(signature: Signature, model: Linear, program: Program) -> Iterator[Step]:
    ranks = signature.percentiles
    program.numbers |= {"cutoff": signature.cutoff, "ranks": list(ranks), "rank_scores": list(ranks.values())}
    yield "high", "where(missing_in(cutoff), none, above(score, cutoff))"
    yield "percentile", "interpolate(score, rank_scores, ranks)" if ranks else "none"
    low, high = reach.fences(signature)
    yield "far_out", f"above({low!r}, score) + above(score, {high!r})" if np.isfinite(low) else "0"
    yield "predictor", "where(far_out + moved, none, score)"
    if signature.baseline:
        program.remarks["far_out"] = reach.FAR_OUT
    if combined := signature.combined:
        covariates = combined.covariates
        plausible = np.nan_to_num([each.plausible for each in covariates], posinf=1e300, neginf=-1e300).T.tolist()
        program.numbers |= {"per_unit": [1.0 if each.levels else each.coefficient for each in covariates]}
        program.numbers |= dict(zip(("least", "most"), plausible, strict=True))
        yield "implausible", "total(above(least, given) + above(given, most))"
        predictor = f"{combined.score_coefficient!r} * predictor + total(per_unit * given) - {combined.center!r}"
        if bends := [(at, bend.above, bend.coefficient) for at, each in enumerate(covariates) for bend in each.bends]:
            program.numbers |= dict(zip(("bent", "knot", "bend"), map(list, zip(*bends, strict=True)), strict=True))
            yield "excess", "take(given, bent) - knot"
            predictor += " + total(bend * excess * above(excess, 0))"
        yield "combined_predictor", f"where(implausible, none, {predictor})"
        program.remarks["implausible"] = "No risk: a covariate is far outside its training range."
    else:
        yield "combined_predictor", "none"
