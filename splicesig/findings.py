"""What an analysis found, as a code and values. Words are made from it elsewhere, and never read back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Finding:
    code: str
    """The name of its template."""
    values: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, code: str, **values: Any) -> "Finding":
        """With values as JSON holds them, so that a stored finding gives the same words."""
        return cls(code, _plain(values))

    def values_as_json(self) -> str:
        return json.dumps(self.values, allow_nan=False)


def _plain(value: Any) -> Any:
    """A number that is not finite becomes None."""
    if isinstance(value, Mapping):
        return {key: _plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(own) for own in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not isfinite(value) else value
