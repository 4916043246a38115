"""The `validation:` and `biology:` blocks of the study file, whose keys come from each analysis's `settings.py`.

That module declares its keys in a class `ValidationKeys` or `BiologyKeys`. It may also have a function `check(study)`,
which raises ValueError if the analysis cannot run on the study.
"""

from typing import Any

from pydantic import field_validator

from splicesig.plugins import analysis_modules
from splicesig.settings import Settings

_MODULES = analysis_modules("settings")


def _keys(name: str) -> Any:
    """Join the analyses' classes of this name into one. Pydantic lists the fields of the last base first."""
    bases = [getattr(module, name) for module in reversed(_MODULES) if hasattr(module, name)]
    return type(name, (*bases, Settings), {"__module__": __name__})


_ValidationKeys, _BiologyKeys = _keys("ValidationKeys"), _keys("BiologyKeys")


class Validation(_ValidationKeys):  # type: ignore[misc, valid-type]
    """Optional analyses of survival signatures; each is off until it is named."""

    @property
    def variables(self) -> list[str]:
        """The clinical columns that any of the analyses needs, as its `clinical_variables` gives them."""
        asking = (keys for keys in reversed(_ValidationKeys.__bases__) if hasattr(keys, "clinical_variables"))
        return list(dict.fromkeys(name for keys in asking for name in keys.clinical_variables(self)))


class Biology(_BiologyKeys):  # type: ignore[misc, valid-type]
    """Optional analyses of what the signatures mean; each is off until it is named."""

    @field_validator("*", mode="before")
    @classmethod
    def _switch(cls, given: Any) -> Any:
        """A bare name or `true` turns an analysis on, and `false` off."""
        if given is False:
            return None
        return {} if given is None or given is True else given


def check_analyses(study: Any) -> None:
    """Refuse an analysis that is turned on but has nothing to run on."""
    for module in _MODULES:
        if hasattr(module, "check"):
            module.check(study)
