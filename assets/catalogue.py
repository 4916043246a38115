"""Finding every asset, so that adding one edits no list."""

import pkgutil
from importlib import import_module

import splicesig.assets
from splicesig.assets.definition import Asset


def all_assets() -> list[Asset]:
    """Return the assets of every module in `assets/`, by name."""
    found = pkgutil.walk_packages(splicesig.assets.__path__, "splicesig.assets.")
    modules = [import_module(each.name) for each in found]
    assets = {value for module in modules for value in vars(module).values() if isinstance(value, Asset)}
    return sorted(assets, key=lambda each: each.name)
