"""Setting the workers to load what the partitions that are due will need, while the first steps run."""

from splicesig.assets.definition import Partition
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.assets.discovery.stages import screen
from splicesig.assets.report.figures import summary_figures
from splicesig.assets.validation.resampling import resampling
from splicesig.resources.planning.plan import Plan
from splicesig.workers.pool import DRAWING, rehearse


def rehearse_for(plan: Plan) -> None:
    due = plan.to_compute()
    names = {node.signature for node in due if node.asset in (screen.name, resampling.name)}
    recipes = [recipe_of(Partition(plan.study, plan.folders.study, signature=name)) for name in names]
    needed = {
        "splicesig.resampling.warm_up:cox": any(recipe.task == "survival" for recipe in recipes),
        "splicesig.resampling.warm_up:ridge": any(recipe.weighs_all for recipe in recipes),
        DRAWING: any(node.asset == summary_figures.name for node in due),
    }
    rehearse([call for call, is_needed in needed.items() if is_needed])
