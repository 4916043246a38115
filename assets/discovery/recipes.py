"""A helper with which assets load the recipe that a signature's entry in the study file asks for."""

from splicesig.assets.definition import Partition
from splicesig.discovery.recipe import Recipe, load_recipe
from splicesig.errors import InputError


def recipe_of(at: Partition) -> Recipe:
    try:
        recipe = load_recipe(at.spec.recipe_name, at.assay, at.spec.overrides, at.folder)
    except InputError as error:
        raise InputError(f"signatures.{at.signature}.{error}") from None
    if recipe.task == "classification" and not at.spec.label:
        raise InputError(f"signatures.{at.signature}: '{recipe.name}' classifies, so give `label` and `positive`.")
    if recipe.task == "survival" and at.spec.label:
        raise InputError(
            f"signatures.{at.signature}: '{recipe.name}' is a recipe for survival. "
            "With a `label`, choose boruta-forest or svfs-ensemble."
        )
    return recipe
