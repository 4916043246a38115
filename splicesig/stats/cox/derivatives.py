"""Likelihood, score and information of many Cox models at once, one in each lane.

The models share the columns of a `design` and differ in their last column, the feature. With r the risk,
e a patient's expected events and m the risk-weighted mean of the columns at an event,

    score = sum over events of x - sum over patients of e x
    information = sum over patients of e x x' - sum over events of m m'

so no matrix is carried along the risk sets. Loops take several columns at a time, which keeps the multipliers busy.
"""

from typing import NamedTuple

import numpy as np

from splicesig.stats.cox.risk_sets import LARGEST_PREDICTOR, RiskSets
from splicesig.stats.simd import (
    WIDTH,
    Lanes,
    allocate,
    allocator,
    exp,
    exponent,
    gather,
    if_above,
    load,
    log,
    mantissa,
    splat,
    store,
    subroutine,
)

# The first few shared columns are handled in one loop with the feature, and the others a group at a time.
LEADING, GROUP = 3, 8


class Model(NamedTuple):
    """What the lanes share. `design` is (columns + GROUP, rows), in risk-set order; zeros fill the last group."""

    design: np.ndarray
    offset: np.ndarray
    patient: np.ndarray
    times: np.ndarray
    share: np.ndarray

    @property
    def coefficients(self) -> int:
        """Return the number of coefficients: those of the shared columns and of the feature."""
        return len(self.design) - GROUP + 1


def model_of(columns: np.ndarray, sets: RiskSets, offset: np.ndarray | None = None) -> Model:
    """Build the model that the lanes share. `columns` is (columns, patients), standardized."""
    design = np.zeros((len(columns) + GROUP, len(sets.patient)))
    # Only the default mode copies its output.
    columns.take(sets.patient, axis=1, out=design[:-GROUP], mode="clip")
    return Model(design, design[-1] if offset is None else offset[sets.patient], *sets)


class Terms(NamedTuple):
    """Working memory for the likelihood and its derivatives.

    Up to `information`, every row is one value for each lane, and a matrix is flattened by rows.

    Rows that are at risk at the same events, and to the same degree, have the same `slot` in `hazard` and `sums`. That
    lets loops run over all rows or all events without a branch. `dying` is the row of each event, `strata` the first
    row and the first event of each stratum and the end of the last, and `unweighted` a weight of 1 for each event.
    """

    risk: np.ndarray
    work: np.ndarray
    jump: np.ndarray
    by_event: np.ndarray
    hazard: np.ndarray
    sums: np.ndarray
    likelihood: np.ndarray
    score: np.ndarray
    information: np.ndarray
    slot: np.ndarray
    dying: np.ndarray
    strata: np.ndarray
    unweighted: np.ndarray


@allocator
def terms_for(design: np.ndarray, times: np.ndarray) -> Terms:
    p, rows, unweighted = len(design) - GROUP + 1, design.shape[1], np.empty(design.shape[1])
    slot, dying, strata = np.empty(rows, np.int64), np.empty(rows, np.int64), np.empty((len(times) + 1, 2), np.int64)
    slots = events = count = np.int64(0)
    for t in range(len(times)):
        first, died, end = times[t, 0], times[t, 1], times[t, 2]
        if times[t, 3]:
            # A stratum opens with a slot that no row has, for a sum of nothing.
            strata[count, 0], strata[count, 1] = first, events
            slots, count = slots + 1, count + 1
        for i in range(first, end):
            if i == died and first < died < end - 1:
                slots += 1
            slot[i] = slots
            if i >= died:
                dying[events], unweighted[events] = i, 1.0
                events += 1
        slots += 1
    strata[count, 0], strata[count, 1] = rows, events
    return Terms(
        allocate(rows),
        allocate(rows),
        allocate(events),
        allocate(events),
        allocate(slots),
        allocate(slots),
        allocate(np.int64(1)),
        allocate(p),
        allocate(p * p),
        slot,
        dying,
        strata[: count + 1],
        unweighted,
    )


@subroutine
def _at_risk(sums: np.ndarray, slot: int, share: float) -> Lanes:
    """Return the sum over an event's risk set. Tied events leave it by degrees (Efron)."""
    return share * load(sums, slot) + (1.0 - share) * load(sums, slot - 1)


@subroutine
def _spread(values: np.ndarray, share: np.ndarray, terms: Terms, sums: np.ndarray) -> None:
    """Store in each slot the sum of the values of the events at which its rows are at risk."""
    for s in range(len(terms.strata) - 1):
        running = own = splat(0.0)
        for event in range(terms.strata[s + 1, 1] - 1, terms.strata[s, 1] - 1, -1):
            i = terms.dying[event]
            running, own = running + load(values, event), own + share[i] * load(values, event)
            store(sums, terms.slot[i], own)
            store(sums, terms.slot[i] - 1, running)
            if share[i] == 1:
                own = running


@subroutine
def likelihood(model: Model, feature: np.ndarray, beta: np.ndarray, terms: Terms) -> None:
    """Fill in `risk`, `jump` (the reciprocal of each event's denominator) and `likelihood`."""
    x, risk, q = model.design, terms.risk, len(beta) - 1
    # Past the last shared column, the feature's coefficient meets zeros.
    for j in range(LEADING, q, GROUP):
        b0, b1, b2, b3 = load(beta, j), load(beta, j + 1), load(beta, min(j + 2, q)), load(beta, min(j + 3, q))
        b4, b5 = load(beta, min(j + 4, q)), load(beta, min(j + 5, q))
        b6, b7 = load(beta, min(j + 6, q)), load(beta, min(j + 7, q))
        for i in range(len(risk)):
            partial = load(risk, i) if j > LEADING else splat(model.offset[i])
            partial = partial + b0 * x[j, i] + b1 * x[j + 1, i] + b2 * x[j + 2, i] + b3 * x[j + 3, i]
            store(risk, i, partial + b4 * x[j + 4, i] + b5 * x[j + 5, i] + b6 * x[j + 6, i] + b7 * x[j + 7, i])
    b0, b1, b2, slope = load(beta, 0), load(beta, min(1, q)), load(beta, min(2, q)), load(beta, q)
    for i in range(len(risk)):
        partial = load(risk, i) if q > LEADING else splat(model.offset[i])
        predictor = partial + b0 * x[0, i] + b1 * x[1, i] + b2 * x[2, i] + slope * load(feature, i)
        predictor = if_above(LARGEST_PREDICTOR, predictor, predictor, LARGEST_PREDICTOR)
        store(risk, i, if_above(predictor, -LARGEST_PREDICTOR, predictor, -LARGEST_PREDICTOR))
    for s in range(len(terms.strata) - 1):
        running = splat(0.0)
        store(terms.sums, terms.slot[terms.strata[s, 0]] - 1, running)
        for i in range(np.uint64(terms.strata[s, 0]), np.uint64(terms.strata[s + 1, 0])):
            store(risk, i, exp(load(risk, i)))
            running += load(risk, i)
            store(terms.sums, terms.slot[i], running)
    # The likelihood is kept as product * 2**power, which needs one logarithm instead of one per event.
    product, power = splat(1.0), splat(0.0)
    for event in range(len(terms.jump)):
        i = terms.dying[event]
        jump = 1.0 / _at_risk(terms.sums, terms.slot[i], model.share[i])
        store(terms.jump, event, jump)
        product *= load(risk, i) * jump
        power += exponent(product)
        product = mantissa(product)
    store(terms.likelihood, 0, log(product) + power * np.log(2.0))


@subroutine
def _project(x: np.ndarray, columns: int, feature: np.ndarray, vector: np.ndarray, out: np.ndarray, first: int) -> None:
    """Store a vector's products with the first `columns` from row `first` of `out` on, and with the feature last."""
    for j in range(0, columns or 1, GROUP):
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = own = splat(0.0)
        for i in range(len(vector)):
            v = load(vector, i)
            s0, s1, s2, s3 = s0 + v * x[j, i], s1 + v * x[j + 1, i], s2 + v * x[j + 2, i], s3 + v * x[j + 3, i]
            s4, s5, s6, s7 = s4 + v * x[j + 4, i], s5 + v * x[j + 5, i], s6 + v * x[j + 6, i], s7 + v * x[j + 7, i]
            if j == 0:
                own += v * load(feature, i)
        sums = s0, s1, s2, s3, s4, s5, s6, s7
        for k in range(min(GROUP, columns - j)):
            store(out, first + j + k, sums[k])
        if j == 0:
            store(out, len(out) - 1, own)


@subroutine
def feature_derivatives(
    model: Model, feature: np.ndarray, partner: np.ndarray, weight: np.ndarray, columns: int, terms: Terms
) -> None:
    """Fill in the feature's score, and its information with the first `columns` and with `partner`, usually itself.

    Each event counts `weight[event]` times. The information is the product of the columns with one vector,
    r (x sum of jump - sum of jump m), the sums being over the events at which a row is at risk.
    """
    share, slot, risk, work, p = model.share, terms.slot, terms.risk, terms.work, len(terms.score)
    for event in range(len(terms.jump)):
        store(terms.by_event, event, load(terms.jump, event) * weight[event])
    _spread(terms.by_event, share, terms, terms.hazard)
    for s in range(len(terms.strata) - 1):
        running = splat(0.0)
        store(terms.sums, slot[terms.strata[s, 0]] - 1, running)
        for i in range(np.uint64(terms.strata[s, 0]), np.uint64(terms.strata[s + 1, 0])):
            running += load(risk, i) * load(feature, i)
            store(terms.sums, slot[i], running)
    score = splat(0.0)
    for event in range(len(terms.jump)):
        i = terms.dying[event]
        mean = _at_risk(terms.sums, slot[i], share[i]) * load(terms.jump, event)
        score += (load(feature, i) - mean) * weight[event]
        store(terms.by_event, event, load(terms.by_event, event) * mean)
    _spread(terms.by_event, share, terms, terms.sums)
    for i in range(len(work)):
        store(work, i, load(risk, i) * (load(feature, i) * load(terms.hazard, slot[i]) - load(terms.sums, slot[i])))
    _project(model.design, columns, partner, work, terms.information, (p - 1) * p)
    store(terms.score, p - 1, score)


@subroutine
def shared_derivatives(model: Model, spare: np.ndarray, terms: Terms) -> None:
    """Fill in the score and the information where all lanes hold one model, which has no feature.

    `WIDTH` columns at a time take the feature's place.
    """
    p, q, information = len(terms.score), len(terms.score) - 1, terms.information
    for first in range(0, q, WIDTH):
        end = min(first + WIDTH, q)
        for i in range(len(spare)):
            store(spare, i, gather(model.design, first, i))
        feature_derivatives(model, spare, spare, terms.unweighted, end, terms)
        for j in range(first, end):
            store(terms.score, j, splat(terms.score[q, j - first]))
            for k in range(j + 1):
                store(information, j * p + k, splat(information[q * p + k, j - first]))
    store(terms.score, q, splat(0.0))
    for k in range(p):
        store(information, q * p + k, splat(0.0))


@subroutine
def trailing_derivatives(model: Model, feature: np.ndarray, spare: np.ndarray, terms: Terms) -> None:
    """Fill in the score and the information of the shared columns after the `LEADING`, whose turn must come later.

    Each in turn takes the feature's place.
    """
    p, q, information = len(terms.score), len(terms.score) - 1, terms.information
    for j in range(q - 1, LEADING - 1, -1):
        for i in range(len(spare)):
            store(spare, i, splat(model.design[j, i]))
        feature_derivatives(model, spare, feature, terms.unweighted, j + 1, terms)
        store(terms.score, j, load(terms.score, q))
        for k in range(j + 1):
            store(information, j * p + k, load(information, q * p + k))
        store(information, q * p + j, load(information, p * p - 1))


@subroutine
def leading_derivatives(model: Model, feature: np.ndarray, terms: Terms) -> None:
    """Fill in the score and the information of the feature and the `LEADING` columns.

    These are often the whole model, and one loop does them in the time that two would take one at a time.
    """
    x, times, risk, p = model.design, model.times, terms.risk, len(terms.score)
    sa = sb = sc = sf = ua = ub = uc = uf = splat(0.0)
    aa = ba = bb = ca = cb = cc = fa = fb = fc = ff = splat(0.0)
    _spread(terms.jump, model.share, terms, terms.hazard)
    event = 0
    for t in range(len(times)):
        first, dying, end = np.uint64(times[t, 0]), np.uint64(times[t, 1]), np.uint64(times[t, 2])
        if times[t, 3]:
            sa = sb = sc = sf = splat(0.0)
        for i in range(first, end):
            a, b, c, f, r = x[0, i], x[1, i], x[2, i], load(feature, i), load(risk, i)
            e = r * load(terms.hazard, terms.slot[i])
            sa, sb, sc, sf = sa + r * a, sb + r * b, sc + r * c, sf + r * f
            ea, eb, ec, ef = e * a, e * b, e * c, e * f
            aa, ba, bb, ca, cb, cc = aa + ea * a, ba + eb * a, bb + eb * b, ca + ec * a, cb + ec * b, cc + ec * c
            fa, fb, fc, ff = fa + ef * a, fb + ef * b, fc + ef * c, ff + ef * f
        # Efron's correction: tied events leave their risk set by degrees.
        ta = tb = tc = tf = splat(0.0)
        for i in range(dying, end if end - dying > 1 else dying):
            r = load(risk, i)
            ta, tb, tc, tf = ta + r * x[0, i], tb + r * x[1, i], tc + r * x[2, i], tf + r * load(feature, i)
        for i in range(dying, end):
            jump, gone = load(terms.jump, event), 1.0 - model.share[i]
            ma, mb = (sa - gone * ta) * jump, (sb - gone * tb) * jump
            mc, mf = (sc - gone * tc) * jump, (sf - gone * tf) * jump
            ua, ub, uc = ua + (x[0, i] - ma), ub + (x[1, i] - mb), uc + (x[2, i] - mc)
            uf += load(feature, i) - mf
            aa, ba, bb, ca, cb, cc = aa - ma * ma, ba - mb * ma, bb - mb * mb, ca - mc * ma, cb - mc * mb, cc - mc * mc
            fa, fb, fc, ff = fa - mf * ma, fb - mf * mb, fc - mf * mc, ff - mf * mf
            event += 1
    scores, triangle, with_feature, q = (ua, ub, uc), (aa, ba, bb, ca, cb, cc), (fa, fb, fc), p - 1
    for j in range(min(LEADING, q)):
        store(terms.score, j, scores[j])
        store(terms.information, q * p + j, with_feature[j])
        for k in range(j + 1):
            store(terms.information, j * p + k, triangle[j * (j + 1) // 2 + k])
    store(terms.score, q, uf)
    store(terms.information, p * p - 1, ff)


@subroutine
def score_only(model: Model, feature: np.ndarray, terms: Terms) -> None:
    """Fill in the score without the information: the products of the columns with observed less expected events."""
    _spread(terms.jump, model.share, terms, terms.hazard)
    for i in range(len(terms.work)):
        observed = 1.0 if model.share[i] > 0 else 0.0
        store(terms.work, i, observed - load(terms.risk, i) * load(terms.hazard, terms.slot[i]))
    _project(model.design, len(terms.score) - 1, feature, terms.work, terms.score, np.int64(0))
