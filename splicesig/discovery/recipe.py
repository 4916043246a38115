"""A recipe is data: the method and default settings of each stage, in `recipes/NAME.yaml`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from splicesig.discovery.method import STAGES, Method, Stage, Task, find_method
from splicesig.errors import InputError, suggest
from splicesig.settings import Assay, explain

RECIPES = Path(__file__).with_name("recipes")


@dataclass(frozen=True)
class Step:
    name: str
    method: Method


@dataclass(frozen=True)
class Recipe:
    name: str
    task: Task
    steps: dict[Stage, Step]
    """In order. A stage that a recipe leaves out passes the draft on unchanged."""
    permutations: int
    repeats: int
    """How often resampling repeats discovery unless the study says otherwise."""
    weighs_all: bool = False
    """Whether selection weighs every candidate itself, so that the screen need not rank them."""
    needs_covariates: bool = True
    """Whether it trains only on the patients who have every covariate, as the papers do."""

    def up_to(self, last: Stage) -> "Recipe":
        """Without whatever cannot bear on this stage or an earlier one."""
        if last == STAGES[-1]:
            return self
        steps = {stage: step for stage, step in self.steps.items() if STAGES.index(stage) <= STAGES.index(last)}
        return Recipe("", self.task, steps, 0, 0, self.weighs_all and STAGES.index(last) >= STAGES.index("screen"))

    @property
    def cap(self) -> int | None:
        """The most features that selection may keep, where that is a setting."""
        method = self.steps["select"].method if "select" in self.steps else None
        return getattr(method, method.size_setting) if method and method.size_setting else None

    def capped_at(self, size: int) -> "Recipe":
        """For a recipe that has a `cap`."""
        step = self.steps["select"]
        method = step.method.model_copy(update={str(step.method.size_setting): size})
        return replace(self, steps=self.steps | {"select": Step(step.name, method)})

    def describe(self) -> str:
        """What each stage is set to do. `account.of_discovery` says what a run did."""
        return " ".join(step.method.describe() for step in self.steps.values())


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


@cache
def _definition(name: str) -> dict[str, Any]:
    if name not in recipe_names():
        raise InputError(f"recipe: unknown recipe '{name}'. {suggest(name, recipe_names())}")
    return dict(yaml.safe_load((RECIPES / f"{name}.yaml").read_text(encoding="utf-8")))


def load_recipe(
    name: str,
    assay: Assay,
    overrides: Mapping[str, Any] | None = None,
    folder: Path | None = None,
) -> Recipe:
    """The named recipe with a user's settings laid over it; their paths are relative to `folder`."""
    definition, overrides = _definition(name), overrides or {}
    task: Task = definition.get("task", "survival")
    for key in overrides:
        if key not in STAGES:
            raise InputError(f"unknown stage '{key}'. {suggest(key, STAGES)}")
    steps = {}
    for stage in STAGES:
        defaults = definition.get(stage, {}) | definition.get(assay, {}).get(stage, {})
        given = _as_settings(stage, overrides.get(stage, {}))
        another_method = given.get("method", defaults.get("method")) != defaults.get("method")
        if settings := given if another_method else defaults | given:
            steps[stage] = load_step(stage, settings, task, folder or Path.cwd())
    resampling = definition.get("resampling", {})
    weighs_all = "select" in steps and steps["select"].method.weighs_all
    permutations, repeats = resampling.get("permutations", 0), resampling.get("repeats", 1)
    return Recipe(name, task, steps, permutations, repeats, weighs_all, definition.get("needs_covariates", True))


def _as_settings(stage: Stage, given: Any) -> dict[str, Any]:
    """A name is short for a method, and a number for a fixed cut-off."""
    if stage == "cutoff" and isinstance(given, int | float) and not isinstance(given, bool):
        return {"method": "fixed", "value": given}
    if not isinstance(given, str | Mapping | None):
        raise InputError(f"{stage}: give a method's name or its settings, as `{{key: value}}`, not {given!r:.60}.")
    return {"method": given} if isinstance(given, str) else dict(given or {})


def load_step(stage: Stage, settings: dict[str, Any], task: Task, folder: Path) -> Step:
    if "method" not in settings:
        raise InputError(f"{stage}: this recipe has no such stage, so name a method for it.")
    name = str(settings.pop("method"))
    method = find_method(stage, name)
    if task not in method.tasks:
        raise InputError(f"{stage}: the method '{name}' cannot be used for {task}.")
    try:
        return Step(name, method.model_validate(settings, context={"folder": folder}))
    except ValidationError as error:
        raise InputError(explain(error, stage)) from None
