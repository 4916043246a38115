"""A study's asset graph, and the plan that walks it."""

import pkgutil
from importlib import import_module

import splicesig.assets
from splicesig.assets.definition import Asset, Partition
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.errors import InputError
from splicesig.orchestration.cron import check_schedule
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import stamp
from splicesig.resources.planning.plan import Plan, paths_in
from splicesig.study.load import load_study


def all_assets() -> list[Asset]:
    """Those of every module in `assets/`, by name."""
    modules = (
        import_module(each.name) for each in pkgutil.walk_packages(splicesig.assets.__path__, "splicesig.assets.")
    )
    found = {value for module in modules for value in vars(module).values() if isinstance(value, Asset)}
    return sorted(found, key=lambda each: each.name)


def plan_study(folders: Folders) -> Plan:
    """Reads the study file. An asset without a partition in this study is not in its graph."""
    study_stamp, study = stamp(folders.study_file), load_study(folders.study_file)
    try:
        check_schedule(study)
        recipes = [
            recipe_of(Partition(study, folders.study, signature=name))
            for name, spec in study.signatures.items()
            if not spec.imported
        ]
    except InputError as error:
        raise InputError(f"{folders.study_file}: {error}") from None
    place = Partition(study, folders.study)
    nodes = {each: each.nodes(place) for each in all_assets()}
    assets = [each.define(place, nodes) for each, own in nodes.items() if own]
    named = paths_in([study, *(step.method for recipe in recipes for step in recipe.steps.values())])
    return Plan(folders, study, study_stamp, assets, named)
