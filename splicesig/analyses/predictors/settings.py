"""The study file's key `validation: {neighbour_roc}`. The analysis also runs at the `landmarks` of the subgroups."""

from pydantic import Field

from splicesig.settings import Settings
from splicesig.study.validation import Years


class ValidationKeys(Settings):
    neighbour_roc: Years = Field(default_factory=list)
