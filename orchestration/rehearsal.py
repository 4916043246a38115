"""Setting the workers to load what the partitions that are due will need, while the first steps run."""

from splicesig.assets.definition import Partition
from splicesig.assets.discovery import screen
from splicesig.assets.figures import summary_figures
from splicesig.assets.recipes import recipe_of
from splicesig.assets.resampling import resampling
from splicesig.resources.plan import Plan
from splicesig.workers import DRAWING, rehearse


def rehearse_for(plan: Plan) -> None:
    due = plan.to_compute()
    names = {node.signature for node in due if node.asset in (screen.name, resampling.name)}
    recipes = [recipe_of(Partition(plan.study, plan.folders.study, signature=name)) for name in names]
    needed = {
        "splicesig.validation.rehearsal:cox": any(recipe.task == "survival" for recipe in recipes),
        "splicesig.validation.rehearsal:ridge": any(recipe.weighs_all for recipe in recipes),
        DRAWING: any(node.asset == summary_figures.name for node in due),
    }
    rehearse([call for call, is_needed in needed.items() if is_needed])
