"""The study file's key `validation: {restricted_mean}`."""

from typing import Annotated

from pydantic import Field

from splicesig.settings import Settings

# Strict, so that `restricted_mean: true` is refused and not read as one year.
Years = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]


class ValidationKeys(Settings):
    restricted_mean: Years | None = None
