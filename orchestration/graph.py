"""A study's asset graph, and the plan that walks it."""

from pathlib import Path

from splicesig.assets.catalogue import all_assets
from splicesig.assets.definition import Partition
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.assets.inputs.downloads import download_assets
from splicesig.downloads.paths import Download, downloads_among
from splicesig.errors import InputError
from splicesig.orchestration.cron import check_schedule
from splicesig.orchestration.dagster_assets import define
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import stamp
from splicesig.resources.planning.plan import Plan, paths_in
from splicesig.study.load import load_study
from splicesig.study.study import Study


def plan_study(folders: Folders) -> Plan:
    """Reads the study file. An asset without a partition in this study is not in its graph."""
    study_stamp, study = stamp(folders.study_file), load_study(folders.study_file)
    named = _named_files(study, folders)
    downloads = downloads_among(named)
    place = Partition(study, folders.study)
    nodes = {each: each.nodes(place) for each in (*download_assets(downloads), *all_assets())}
    assets = [define(each, place, nodes) for each, own in nodes.items() if own]
    return Plan(folders, study, study_stamp, assets, [*named, *(each.folder for each in downloads)])


def downloads_of(folders: Folders) -> list[Download]:
    """Return the accessions and addresses that the study names."""
    return downloads_among(_named_files(load_study(folders.study_file), folders))


def _named_files(study: Study, folders: Folders) -> list[Path]:
    """Return every path in the study and in its recipes, whose settings are checked only here."""
    try:
        check_schedule(study)
        recipes = [
            recipe_of(Partition(study, folders.study, signature=name))
            for name, spec in study.signatures.items()
            if not spec.imported
        ]
    except InputError as error:
        raise InputError(f"{folders.study_file}: {error}") from None
    return list(paths_in([study, *(step.method for recipe in recipes for step in recipe.steps.values())]))
