"""The covariates of a test in held-out patients: who has them all, and the columns that stand for them.

The models are fitted by our kernel. lifelines' Newton steps can run off on a spline that R fits, as they do for the
patients of tests/validation/test_added_value.py, and it cannot tell which column is collinear or separates the events.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from splicesig.discovery.covariates import Column, Encoding, fit_encoding
from splicesig.errors import InputError
from splicesig.phrases import listed
from splicesig.stats.cox.model import CoxFit
from splicesig.stats.cox.splines import curvature
from splicesig.stats.statistic import NotEstimable
from splicesig.validation import hazards
from splicesig.validation.estimate import MIN_EVENTS, MIN_EVENTS_FOR_VERDICT, Estimate
from splicesig.validation.scored import ScoredSet

EVENTS_PER_COEFFICIENT = 2
"""With fewer events than this for each coefficient, there is no test."""
EVENTS_PER_BEND = 5
"""Numbers bend only as far as leaves the model this many events for each coefficient."""
MOST_FREEDOM = 5
"""A number's degrees of freedom, its straight line included."""


def complete_cases(scored: ScoredSet, covariates: Sequence[str]) -> ScoredSet:
    """Return the patients who have every one of these covariates."""
    absent = [name for name in covariates if not scored.has_all([name]).any()]
    reason = f"no patient has {listed(absent, 'or')}" if absent else f"no patient has all of {listed(covariates)}"
    return scored.keep(scored.has_all(covariates), reason)


def usable_covariates(scored: ScoredSet, covariates: Sequence[str]) -> list[str]:
    """Return all covariates if enough patients have them all for a test, or else those that half the patients have."""
    try:
        if Adjustment.of(scored, covariates).patients.outcome.events >= MIN_EVENTS_FOR_VERDICT:
            return list(covariates)
    except NotEstimable:
        pass
    return [name for name in covariates if 2 * scored.has_all([name]).sum() >= max(len(scored), 1)]


@dataclass(frozen=True, eq=False)
class Adjustment:
    """Covariates in the patients who have them all. Each number is a spline, as far as the events allow."""

    patients: ScoredSet
    encoding: Encoding

    @classmethod
    def of(cls, scored: ScoredSet, covariates: Sequence[str]) -> "Adjustment":
        """Encode the covariates in the patients who have them all.

        Raises NotEstimable where these patients cannot carry the covariates and a score.
        """
        patients = complete_cases(scored, covariates)
        patients.require_events()
        # A stratum leaves nothing for the same variable to explain.
        names = [name for name in covariates if name not in patients.stratifiers]
        try:
            encoding = fit_encoding(patients.clinical[names], patients.outcome, is_published=True)
        except InputError as error:
            raise NotEstimable(str(error)) from None
        events, coefficients = patients.outcome.events, len(encoding.parts) + 1
        if covariates and events < max(MIN_EVENTS, EVENTS_PER_COEFFICIENT * coefficients):
            raise NotEstimable(f"{events} events are too few for {coefficients} coefficients")
        return cls(patients, encoding)

    @cached_property
    def _linear(self) -> np.ndarray:
        return self.encoding.apply(self.patients.clinical)

    @cached_property
    def _bends(self) -> Mapping[Column, np.ndarray]:
        """Return each number's columns beyond its straight line. It gets fewer where a model of them fails."""
        numbers = {part: own for part, own in zip(self.encoding.parts, self._linear.T, strict=True) if not part.known}
        spare = self.patients.outcome.events // EVENTS_PER_BEND - len(self.encoding.parts) - 1
        most = min(MOST_FREEDOM, 1 + max(spare // max(len(numbers), 1), self._has_room_for_one_bend(len(numbers))))
        return {part: self._bends_that_converge(values, most) for part, values in numbers.items()}

    def _has_room_for_one_bend(self, numbers: int) -> bool:
        """Tell whether the events allow a test with one bend in each number.

        A U-shape is the commonest departure from a line, so it is allowed for wherever a test can be made.
        """
        return self.patients.outcome.events >= EVENTS_PER_COEFFICIENT * (len(self.encoding.parts) + numbers + 1)

    def _bends_that_converge(self, values: np.ndarray, most: int) -> np.ndarray:
        for freedom in range(most, 1, -1):
            bends = curvature(values, freedom)
            fit = hazards.fit_effects(np.column_stack([values, bends]), self.patients.survival, self.patients.strata)
            if "unconverged" not in fit.column_status:
                return bends
        return np.empty((len(values), 0))

    @cached_property
    def design(self) -> np.ndarray:
        """Return the design matrix, patients by columns: those of `encoding`, and then the bends."""
        return np.hstack([self._linear, *self._bends.values()])

    def freedom(self, part: Column) -> int:
        """Return the degrees of freedom of a column with its bends."""
        return 1 + self._bends[part].shape[1] if part in self._bends else 1

    def only(self, covariate: str) -> "Adjustment":
        """Return the adjustment for just one of the covariates, in the same patients."""
        return replace(self, encoding=Encoding(tuple(p for p in self.encoding.parts if p.covariate == covariate)))

    @cached_property
    def _with_score(self) -> CoxFit:
        # The score comes last, so that it is the one to be called collinear if it follows from the rest.
        x = np.column_stack([self.design, self.patients.standardized()])
        return hazards.fit_effects(x, self.patients.survival, self.patients.strata)

    def score_ratio(self) -> Estimate:
        """Return the score's hazard ratio per SD beside the covariates."""
        notes = " ".join(self.encoding.notes(in_training=False))
        return hazards.ratio_of(self._with_score, widening=self.patients.widening).noting(notes)

    def covariate_ratios(self, with_score: bool = False) -> Iterator[tuple[Column, Estimate]]:
        """Yield each column with its hazard ratio. That of a number is its spline's mean slope."""
        survival = self.patients.survival
        fit = self._with_score if with_score else hazards.fit_effects(self.design, survival, self.patients.strata)
        for at, part in enumerate(self.encoding.parts):
            has_events = not part.known or self._linear[survival.event, at].any()
            yield (
                part,
                hazards.ratio_of(fit, at) if has_events else Estimate(note="no estimate: no events at this level"),
            )
