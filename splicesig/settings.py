"""The base of everything a user can set."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from splicesig.downloads.paths import DownloadedPath, parse, path_of
from splicesig.errors import suggest

Assay = Literal["psi", "expression"]
Scale = Literal["counts", "log-counts", "linear", "log", "ct"]
"""How a file holds expression."""
FittedOn = Literal["linear", "log2", "z"]
"""The values on which published coefficients were fitted."""


def _located(given: Any, as_path: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Path | None:
    folder = (info.context or {}).get("folder", Path.cwd())
    if isinstance(given, DownloadedPath):
        return given
    if named := parse(given):
        return path_of(*named, str(info.field_name), folder)
    return _within(folder, as_path(given))


def _within(folder: Path, path: Path) -> Path:
    try:
        path = path.expanduser()
    except RuntimeError:
        raise ValueError(f"'{path}' starts in the home folder of an unknown user") from None
    # A study file is text, but a name on disk is bytes, which an archive from Windows leaves in Latin-1.
    in_latin_1 = Path(os.fsdecode(str(path).encode("latin-1", "backslashreplace")))
    if in_latin_1 != path and not os.path.lexists(folder / path) and os.path.lexists(folder / in_latin_1):
        return Path(folder / in_latin_1)
    return Path(folder / path)


InputPath = Annotated[Path, WrapValidator(_located)]
"""A file, folder or glob relative to the study file, or an accession. Only its content enters fingerprints."""


def as_list(given: Any) -> list[Any]:
    """Wherever a list is expected, one value may stand for it."""
    return list(given) if isinstance(given, list | tuple) else [given]


def _as_values(given: Any) -> Any:
    return [str(value) if isinstance(value, bool) else value for value in as_list(given)]


Values = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_as_values)]
"""One value of a clinical column, or a list of them."""


class Settings(BaseModel):
    """Frozen settings that refuse an unknown key and suggest the nearest known one."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key '{key}'. {suggest(str(key), cls.model_fields)}")
        elif isinstance(given, str | int | float) and cls.model_fields:
            key = max(cls.model_fields, key=lambda name: cls.model_fields[name].is_required())
            raise ValueError(f"expected keys with values, as in `{{{key}: {given!s:.60}}}`")
        return given


def explain(error: ValidationError, *within: str) -> str:
    """Pydantic's findings as `place: cause` lines."""
    lines = []
    for finding in error.errors()[:5]:
        # Pydantic adds the names of its own validators and union members to a location.
        place = ".".join([*within, *(str(part) for part in finding["loc"] if "[" not in str(part))])
        cause = finding["msg"].removeprefix("Value error, ")
        if finding["type"] == "missing":
            cause = "is required"
        elif finding["type"] == "list_type" and isinstance(finding["input"], str | int | float):
            cause = f"expected a list, as in `[{finding['input']!s:.60}]`"
        elif finding["type"] != "value_error" and isinstance(finding["input"], str | int | float | None):
            cause += f", not {finding['input']!r:.60}"
        lines.append(f"{place}: {cause}" if place else cause)
    return "\n".join(dict.fromkeys(lines))
