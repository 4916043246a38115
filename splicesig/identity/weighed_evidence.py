"""Matching patients where more pairs agree in id, follow-up, age or a few values than chance allows.

Each alone may be chance; together they seldom are.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import pdtrc

from splicesig.identity.panel_matches import near_pairs
from splicesig.identity.profiles import ProfilePair, Shared, shared_by_name
from splicesig.identity.records import PatientRecords

SURPRISING = 1e-4
"""How unlikely by chance a number of pairs must be. It must also be several times what chance gives."""
FALSE_DISCOVERIES = 0.005
NEAR = 0.6
"""The root mean square difference, in SDs, within which values may be one sample's. Strangers' is 1.4."""
FAR = 1.1
COPY_DISTANCE = 0.2
"""Within this, values are a copy. It is the distance of profiles that correlate at 0.98."""
_COMMON_DAY = 0.05
"""A day that this share of a cohort has, such as the end of a study, tells nobody apart."""


@dataclass(frozen=True, eq=False)
class Agreement:
    """Pairs of samples that agree in one way."""

    pairs: np.ndarray
    evidence: str
    certain: bool
    note: str


class Comparison:
    """A search for shared patients between two cohorts, or within one.

    Pairs are rows of two positions, in our `samples` and in theirs.
    """

    def __init__(
        self, ours: PatientRecords, theirs: PatientRecords, shared: Mapping[str, Shared] | None = None
    ) -> None:
        self.ours, self.theirs = ours, theirs
        if shared is None:
            assays = ours.matrices.keys() & theirs.matrices.keys()
            shared = {assay: shared_by_name(ours.matrices[assay], theirs.matrices[assay]) for assay in assays}
        self.assays, self._shared = sorted(shared), shared
        self._profiles: dict[object, ProfilePair] = {}
        sizes = [int(each.patients.max(initial=-1)) + 1 for each in (ours, theirs)]
        self.pairs = max(1.0, sizes[0] * (sizes[0] - 1) / 2 if ours is theirs else sizes[0] * sizes[1])

    def profiles(self, assay: str, tissue: str | None = None) -> ProfilePair:
        both = self.ours.profiles(assay, tissue), self.theirs.profiles(assay, tissue)
        return self._profiles.setdefault(both, ProfilePair(*both, self._shared[assay]))

    def _coded(self, kind: str) -> tuple[list[tuple[np.ndarray, np.ndarray]], int]:
        """Return either cohort's facts with a number for each value, and how many values there are."""
        ours, theirs = self.ours.of_kind(kind), self.theirs.of_kind(kind)
        codes, values = pd.factorize(np.concatenate([ours.values, theirs.values]))
        return [(ours.samples, codes[: len(ours.values)]), (theirs.samples, codes[len(ours.values) :])], len(values)

    def sharing(self, kind: str) -> np.ndarray:
        """Return the pairs that share a value of this kind.

        Within a cohort, each pair comes once, and only if it is of different patients.
        """
        (sides, count), has = self._coded(kind), []
        if not np.isin(sides[0][1], sides[1][1]).any():
            return np.zeros((0, 2), np.intp)
        for records, (samples, codes) in zip((self.ours, self.theirs), sides, strict=True):
            telling = (np.bincount(codes)[codes] <= max(3, _COMMON_DAY * len(codes))) | (kind != "day")
            has.append(csr_array((telling, (samples, codes)), (len(records.names), count)))
        pairs = np.column_stack((has[0] @ has[1].T).nonzero()).astype(np.intp)
        if self.ours is not self.theirs:
            return pairs
        patients, ranks = self.ours.patients[pairs], self.ours.names.argsort().argsort()[pairs]
        return pairs[(patients[:, 0] != patients[:, 1]) & (ranks[:, 0] < ranks[:, 1])]

    def _compared(self, pairs: np.ndarray, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """Return masks of the pairs in which both samples have a value of this kind, and in which those differ."""
        if not len(pairs):
            return np.zeros(0, bool), np.zeros(0, bool)
        values = []
        for records, (samples, codes), at in zip((self.ours, self.theirs), self._coded(kind)[0], pairs.T, strict=True):
            own = np.full(len(records.names), -1)
            own[samples[::-1]] = codes[::-1]  # The first, of several.
            values.append(own[at])
        known = (values[0] >= 0) & (values[1] >= 0)
        return known, known & (values[0] != values[1])

    def two_patients(self, pairs: np.ndarray) -> np.ndarray:
        """Return a mask of the pairs whose TCGA barcodes differ.

        TCGA gives a patient one barcode, so these are two patients whatever their records share.
        """
        return self._compared(pairs, "barcode")[1]

    def vetoed(self, pairs: np.ndarray) -> np.ndarray:
        """Return a mask of the pairs whose records are of two patients, and whose values are no copy."""
        found = self._conflicting(pairs)
        found[found] = self._distances(pairs[found]) >= COPY_DISTANCE
        return found

    def _conflicting(self, pairs: np.ndarray) -> np.ndarray:
        """Return a mask of the pairs whose records are of two patients: by barcode, sex, or ages years apart."""
        has_ages = self._compared(pairs, "possible age")[0]
        ages = self.ours.values_by_sample("age")
        possible = self.theirs.values_by_sample("possible age")
        other_age = [
            known and not ages[ours] & possible[theirs] for (ours, theirs), known in zip(pairs, has_ages, strict=True)
        ]
        return np.asarray(self.two_patients(pairs) | self._compared(pairs, "sex")[1] | np.array(other_age, bool))

    def _distances(self, pairs: np.ndarray) -> np.ndarray:
        """Return each pair's distance in the assay in which it is nearest; infinite where none compares it."""
        found = np.full(len(pairs), np.inf)
        for assay in self.assays if len(pairs) else ():
            at = np.array([self.ours.columns[assay][pairs[:, 0]], self.theirs.columns[assay][pairs[:, 1]]])
            measured = (at >= 0).all(axis=0)
            found[measured] = np.minimum(found[measured], self.profiles(assay).distances(*at[:, measured]))
        return found

    def _rate(self, kind: str) -> float:
        """Return how often two strangers agree in a fact of this kind."""
        sides, count = self._coded(kind)
        ours, theirs = (np.bincount(codes, minlength=count) / max(1, len(codes)) for _, codes in sides)
        return float((ours * theirs).sum())

    def agreements(self) -> Iterator[Agreement]:
        """Yield the ways in which pairs of samples agree, the strongest evidence first."""
        ids, days = self.sharing("identifier"), self.sharing("day")
        days = days[~self.two_patients(days)]
        (has_sex, other_sex), (has_age, other_age) = self._compared(days, "sex"), self._compared(days, "age")
        chance = float(np.where(has_sex, self._rate("sex"), 1)[has_age].sum()) * self._rate("age")
        facts = "age, sex" if has_sex.any() else "age"
        alike = ~other_age & ~other_sex
        by_record = _weighed(days[alike & has_age], chance, 2, "clinical", f"the same {facts} and follow-up")
        doubted = self._unlike_the_rest(by_record.pairs) if by_record.certain else np.zeros(len(by_record.pairs), bool)
        by_chance = Agreement(
            by_record.pairs[doubted], "clinical", False, f"the same {facts} and follow-up, but other values"
        )
        by_record = replace(by_record, pairs=by_record.pairs[~doubted])
        same_day, as_number = days[alike], [len(self.theirs.names), 1]
        both = same_day[np.isin(same_day @ as_number, ids @ as_number)]
        by_id = _weighed(both, len(ids) * len(same_day) / self.pairs, 10, "identifier", "the same id and follow-up")
        yield from (each for each in (by_id, by_record) if each.certain)
        for assay in self.assays if self.ours is not self.theirs else ():
            close = f"{assay} values that are closer than strangers'"
            for pairs, evidence, what in ((ids, "identifier", "id"), (same_day, "clinical", "follow-up")):
                yield Agreement(self._close(pairs, assay), evidence, True, f"the same {what}, and {close}")
            for pairs, chance in self._near(assay):
                if (by_values := _weighed(pairs, chance, 10, "profile", close)).certain:
                    yield by_values
        yield Agreement(ids, "identifier", False, "the same id")
        yield from (by_record, by_chance)

    def _unlike_the_rest(self, pairs: np.ndarray) -> np.ndarray:
        """Return a mask of the pairs whose values are as far apart as strangers', if most pairs have close values."""
        nearest = self._distances(pairs)
        known = nearest[np.isfinite(nearest)]
        return np.isfinite(nearest) & (nearest > FAR) & bool(len(known) and (known < NEAR).mean() >= 0.75)

    def _near(self, assay: str) -> Iterator[tuple[np.ndarray, float]]:
        for *columns, chance in near_pairs(self.profiles(assay), NEAR):
            sides = zip((self.ours, self.theirs), columns, strict=True)
            ends = [each.names.get_indexer(each.matrices[assay].samples[at]) for each, at in sides]
            yield np.column_stack(ends), chance

    def _close(self, pairs: np.ndarray, assay: str) -> np.ndarray:
        """Return the pairs whose values are near, at a false discovery rate that is measured on other pairs."""
        at = np.array([self.ours.columns[assay][pairs[:, 0]], self.theirs.columns[assay][pairs[:, 1]]])
        measured = (at >= 0).all(axis=0)
        pairs, at, profiles = pairs[measured], at[:, measured], self.profiles(assay)
        if not len(pairs) or not ((own := profiles.distances(*at)) < NEAR).any():
            return pairs[:0]
        strangers = profiles.other_distances(*at)
        p_values = (1 + np.searchsorted(strangers, own, side="right")) / (1 + len(strangers))
        ranked = np.sort(p_values)
        passing = ranked[ranked <= FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1) / len(ranked)]
        return np.asarray(pairs[(p_values <= passing.max(initial=0)) & (own < NEAR)])


def _weighed(pairs: np.ndarray, chance: float, times: float, evidence: str, what: str) -> Agreement:
    """Return these pairs as an agreement, which is certain if they are far more than chance gives.

    Leaving out a stranger costs little, so all pairs count once most of them cannot be chance.
    """
    count = len(pairs)
    certain = count >= max(3, times * chance) and pdtrc(count - 1, chance) < SURPRISING
    return Agreement(pairs, evidence, certain, f"{what}; {count:,} such pairs, where chance gives about {chance:.0f}")
