"""How tables and a kit show a clinical variable."""

from collections.abc import Mapping

from splicesig.settings import Settings


class Variable(Settings):
    label: str | None = None
    unit: str | None = None


def label_of(name: str, variables: Mapping[str, Variable]) -> str:
    return variables.get(name, Variable()).label or name


def unit_of(name: str, variables: Mapping[str, Variable]) -> str | None:
    """Return the unit that the study states. An age needs none, since a study turns every age into years."""
    return "years" if name == "age" else variables.get(name, Variable()).unit
