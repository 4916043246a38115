"""Reading the small JSON files that splicesig keeps for itself, any of which may be damaged."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")


def read_json(path: Path, shape: type[T]) -> T | None:
    """Return a JSON file's content, or None if it is absent, cannot be read or has another shape."""
    try:
        content: T = _adapter(cast(Any, shape)).validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None
    return content


@cache
def _adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # Not at the top: a run with nothing to do never gets here.

    return TypeAdapter(shape)
