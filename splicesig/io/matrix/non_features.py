"""Finding the rows of a matrix that are no features. An outcome, or a score fitted to it, would predict itself."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splicesig.genes.hgnc import MOSTLY, is_gene
from splicesig.io.formats.header import fold
from splicesig.io.formats.words import words
from splicesig.matrix import Matrix

_OUTCOME = (
    r"(fu|surv|survival|os|pf[si]|df[si]|dss|rfs|efs|dmfs|vital)?(time|stat|status|event)s?|os|pf[si]|df[si]|dss|rfs"
    r"|efs|dmfs|surv(ival|ived)?|days?|months?|years?|weeks?|died|dead|death|deceased|alive|relapsed?|recurrence"
    r"|progression|cens(or|ored|oring)?|cnsr|follow ?up|outcome"
)
_DERIVED = (
    r"\w*(risk|score|hazard|nomogram|predict|prognos|signature)\w*|pred|prob|probability|residuals?|index|points"
    r"|age|sex|gender|stage|grade|batch|label|class|group|cluster|subtype|response|purity"
)
_NAMES_AN_OUTCOME = re.compile(rf"\b({_OUTCOME})\b")
_NAMES_NO_FEATURE = re.compile(rf"\b({_OUTCOME}|{_DERIVED})\b")
_IN_A_SYMBOL = re.compile(r"(stat|os|dss|[deprs]fs|surv|age|prob|pred)-?\d|\dos\b|^efs$", re.IGNORECASE)
"""Clinical words that are part of a gene's symbol, as in STAT3, OS9, PROB1 and DIO3OS."""
_TALLY = (
    r"^(__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous))$"
)
"""Where HTSeq and STAR count the reads that belong to no gene."""
_A_WORD = re.compile(r"[^\d]*[a-z]{2}[^\d]*|[^\d]*[^\x00-\x7f][^\d]*")
_LONG_BLOCK, _SHORT_RUN, _NEAR = 50, 20, 2
_SAME = 0.995


def find_non_features(matrix: Matrix, places: np.ndarray, named: Iterable[str]) -> dict[str, np.ndarray]:
    """Return a mask of the rows that are no features, for each reason.

    Args:
        matrix: All rows, as they were read.
        places: Where each row stood in the file.
        named: The study's clinical columns, if this file is also its clinical table.
    """
    names = pa.array(matrix.features, pa.large_string())
    # A splicing event or a gene with its id holds one of these marks, and a clinical column seldom does.
    plain = ~_matches(names, r"[|;]|:\d\d") & (pc.utf8_length(names).to_numpy() < 60)
    suspects = np.flatnonzero(plain & _matches(names, f"(?i){_OUTCOME.replace(' ?', '.?')}|{_DERIVED}"))
    said = {row: _said(matrix.features[row]) for row in suspects.tolist()}
    clinical, outcomes = (_named(pattern, said, len(names)) for pattern in (_NAMES_NO_FEATURE, _NAMES_AN_OUTCOME))
    if wanted := set(map(fold, named)):
        clinical |= matrix.features.map(fold).isin(wanted)
        outcomes |= matrix.features.map(fold).isin(wanted)
    found = {"counts of unassigned reads": _matches(names, _TALLY), "clinical data": clinical}
    if wanted or clinical.sum() > 1 or outcomes.any():
        copies, computed = _copies(matrix, outcomes) & ~clinical, np.zeros_like(clinical)
        # A word such as `up` or `rest` is no gene, though it is a symbol in capitals.
        is_known = np.array(is_gene(matrix.features)) & ~_matches(names, "^[a-z]+$")
        # Genes that HGNC does not list have long numbers, as AC004687.1 has.
        could_be_gene = is_known | _matches(names, r"\d{4}")
        while True:  # Each row that goes brings others to an edge.
            out = clinical | copies | computed
            out = _beside_the_genes(could_be_gene, places, out) if wanted else out
            out = _beside_the_features(matrix, places, out, plain & ~is_known)
            if out.all() or not (more := _computed(matrix, places, out, plain)).any():
                break
            computed |= more
        found["clinical data"] = out & ~copies & ~computed
        found |= {"copies of the outcome": copies, "scores computed from other columns": computed}
    return {reason: rows for reason, rows in found.items() if rows.any()}


def _matches(names: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(names, pattern).to_numpy(zero_copy_only=False)


def _said(name: str) -> str:
    """Return a name's words.

    A change of case parts only long ones, so that riskScore has a score and OSTalpha no OS.
    """
    name = _IN_A_SYMBOL.sub("x", name)
    whole = words(name.casefold())
    return " ".join([*whole, *(word for word in words(name) if len(word) > 3 and word not in whole)])


def _named(pattern: re.Pattern[str], said: dict[int, str], count: int) -> np.ndarray:
    """Mark rows by a word of their name, unless that is how the features are named, as in event_1 and event_2."""
    hits = {row: (hit[0], re.sub(r"\d+", "0", text)) for row, text in said.items() if (hit := pattern.search(text))}
    uses, shapes = Counter(word for word, _ in hits.values()), Counter(shape for _, shape in hits.values())
    found = np.zeros(count, bool)
    for row, (word, shape) in hits.items():
        found[row] = uses[word] <= max(10, count / 2) and ("0" not in shape or shapes[shape] < max(2, count / 5))
    return found


def _near_an_edge(places: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Return the rows, last first, that stand close to an end of the table or to a row that is left out."""
    edges = np.array([places.min() - 1, places.max() + 1, *places[out]])
    near = np.isin(places, edges[:, None] + np.arange(-_NEAR, _NEAR + 1)) & ~out
    return np.flatnonzero(near)[np.argsort(-places[near])]


def _beside_the_genes(is_known: np.ndarray, places: np.ndarray, clinical: np.ndarray) -> np.ndarray:
    """Where most rows are known genes, add to `clinical` each row that does not stand among known genes.

    An unknown row counts as a gene only if known genes stand on both sides of it.
    """
    if clinical.all() or is_known[~clinical].mean() < MOSTLY:
        return clinical
    order = np.argsort(places)
    genes = pd.Series(is_known[order] & ~clinical[order])
    runs = np.cumsum(clinical[order])
    is_between = genes.groupby(runs).cummax() & genes[::-1].groupby(runs[::-1]).cummax()
    return ~is_between.sort_index().to_numpy(bool)[np.argsort(order)]


def _beside_the_features(matrix: Matrix, places: np.ndarray, clinical: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """Add to `clinical` the words among symbols, the codes among measurements, and the strays outside the block."""
    names, values = matrix.features, matrix.values
    if not len(usual := np.flatnonzero(~clinical)[:: len(names) // 200 + 1]):
        return clinical
    has_symbols = np.mean([not _A_WORD.fullmatch(name) for name in names[usual]]) > 0.5
    has_fractions = (values[usual] % 1 > 0).any(axis=1).mean() > 0.5

    def is_odd(row: int) -> bool:
        known = values[row][~np.isnan(values[row])]
        is_code = len(known) >= 10 and not (known % 1).any() and 1 < len(set(known)) <= 5
        return plain[row] and bool((has_symbols and _A_WORD.fullmatch(names[row])) or (has_fractions and is_code))

    out = clinical.copy()
    while odd := [row for row in _near_an_edge(places, out) if is_odd(row)]:
        out[odd] = True
    runs = np.searchsorted(np.sort(places[out]), places)
    lengths = np.bincount(runs[~out], minlength=runs.max() + 1)
    if lengths.max() >= _LONG_BLOCK:
        out |= plain & (lengths[runs] <= min(_SHORT_RUN, lengths.max() / 10))
    return out


def _z_scores(values: np.ndarray) -> np.ndarray:
    """Return the rows centred and scaled to length 1, with 0 for a missing value."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        return np.nan_to_num(centred / np.linalg.norm(centred, axis=1, keepdims=True))


def _copies(matrix: Matrix, outcomes: np.ndarray) -> np.ndarray:
    """Mark the copies of an outcome: the time in another unit or as a logarithm, or the event in another coding."""
    known = matrix.values[outcomes].astype(np.float64)
    known = known[[np.count_nonzero(row != np.median(row)) >= 3 for row in known]]
    if len(matrix.samples) < 10 or not len(known):
        return np.zeros(len(matrix.features), bool)
    forms = _z_scores(np.vstack([known, np.log1p(np.abs(known)), np.log(np.abs(known) + 1e-3)]))
    return np.concatenate([(np.abs(_z_scores(block) @ forms.T) > _SAME).any(axis=1) for block in matrix.blocks()])


def _computed(matrix: Matrix, places: np.ndarray, out: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """Mark the columns at an edge that are a weighted sum of features, or its exponential, as a risk score is."""
    found = np.zeros(len(matrix.features), bool)
    edge = [row for row in _near_an_edge(places, out) if plain[row]]
    if not edge:
        return found
    z = _z_scores(matrix.values)
    z[out] = 0
    sums = []
    for row in edge:
        values = matrix.values[[row]]
        for form in (values, np.log(values)) if np.nanmin(values, initial=1) > 0 else (values,):
            if parts := _as_sum(_z_scores(form)[0], z, row):
                sums.append((max(parts.values()), row, parts))
    # A gene is just as much a sum of the score and the other genes, but there the score outweighs it.
    for _, row, parts in sorted(sums, key=lambda each: each[0]):
        found[row] |= not found[list(parts)].any()
    return found


def _as_sum(target: np.ndarray, z: np.ndarray, own: int) -> dict[int, float]:
    """Find the rows of `z` that add up to the target, and their weights' sizes, by orthogonal matching pursuit."""
    chosen: list[int] = []
    rest = target
    # With many columns to choose from, a few samples can be fitted exactly by chance.
    most = min(30, len(z) - 1, int(len(target) / (2 + np.log(len(z)))))
    while len(chosen) < most:
        fit = np.abs(z @ rest)
        fit[[own, *chosen]] = -1
        chosen.append(int(fit.argmax()))
        weights = np.linalg.lstsq(z[chosen].T, target, rcond=None)[0]
        rest = target - weights @ z[chosen]
        # By the median too, since a few extreme samples can hold nearly all of the variance.
        if rest @ rest < 5e-4 and np.median(np.abs(rest)) < 0.03 * np.median(np.abs(target - np.median(target))):
            parts = {row: float(abs(weight)) for row, weight in zip(chosen, weights, strict=True) if abs(weight) > 0.02}
            return parts if len(parts) > 1 else {}
    return {}
