"""The parts of a signature file that turn a score into an absolute risk."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from splicesig.settings import Settings

Sketch = Annotated[str, Field(pattern="^[0-9a-f]{128}$")]


class Baseline(Settings):
    """The risk of an event by the horizon is `1 - exp(-cumulative_hazard * exp(predictor))`."""

    horizon_years: PositiveFloat
    cumulative_hazard: PositiveFloat


def baselines(hazards: dict[float, float]) -> list[Baseline]:
    return [Baseline(horizon_years=years, cumulative_hazard=hazard) for years, hazard in sorted(hazards.items())]


class Bend(Settings):
    """Adds `coefficient` times the amount by which a number is `above` a knot."""

    above: float
    coefficient: float


class Covariate(Settings):
    """A number, which adds `coefficient` times its value, and any bends; or a factor, which adds its level's effect."""

    name: str
    coefficient: float | None = None
    range: tuple[float, float] | None = None
    """Round numbers that span its training values."""
    bends: list[Bend] = Field(default_factory=list)
    levels: dict[str, float] | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.coefficient is None, self.range is None) != (bool(self.levels),) * 2 or (self.levels and self.bends):
            raise ValueError(f"{self.name}: give a coefficient with its range, or levels")
        return self

    @property
    def training_range(self) -> str:
        assert self.range is not None
        return f"{self.range[0]:g} to {self.range[1]:g}"

    @property
    def plausible(self) -> tuple[float, float]:
        """Beyond half its range again, a value is more probably in another unit, such as an age in months."""
        low, high = self.range or (-np.inf, np.inf)
        return low - (high - low) / 2, high + (high - low) / 2

    def effect(self, values: pd.Series) -> np.ndarray:
        """NaN for a value that is missing, of an unknown level, or not `plausible`."""
        if self.levels:
            return values.map(self.levels).to_numpy(float)
        numbers, (low, high) = values.to_numpy(float), self.plausible
        bent = sum(bend.coefficient * np.maximum(numbers - bend.above, 0) for bend in self.bends)
        return np.where((low <= numbers) & (numbers <= high), numbers * (self.coefficient or 0) + bent, np.nan)

    def times(self, factor: float) -> Self:
        """With every effect multiplied by this factor."""
        if self.levels:
            return self.model_copy(update={"levels": {level: factor * own for level, own in self.levels.items()}})
        bends = [Bend(above=bend.above, coefficient=factor * bend.coefficient) for bend in self.bends]
        return self.model_copy(update={"coefficient": factor * (self.coefficient or 0), "bends": bends})


class Combined(Settings):
    """A Cox model whose predictor is `score_coefficient` times the score, plus the covariates, minus `center`."""

    covariates: list[Covariate] = Field(min_length=1)
    score_coefficient: float = Field(ge=0)
    center: float
    baseline: list[Baseline] = Field(default_factory=list)
    curve: list[Baseline] = Field(default_factory=list)
    note: str | None = None

    @property
    def names(self) -> list[str]:
        return [covariate.name for covariate in self.covariates]

    def predictor(self, score: np.ndarray, clinical: pd.DataFrame) -> np.ndarray:
        """`clinical` has a column for each covariate, coded as it is here."""
        effects = sum(covariate.effect(clinical[covariate.name]) for covariate in self.covariates)
        return np.asarray(self.score_coefficient * score + effects - self.center)


class Recalibration(Settings):
    """The cohort whose outcomes gave the baseline in place of the training patients'."""

    cohort: str
    patients: PositiveInt
    events: PositiveInt
    slope: PositiveFloat | None = None
    """The factor by which the coefficients were multiplied; None if they were kept."""
    sketches: list[Sketch] = Field(default_factory=list)
