"""Lists the packages, which setuptools cannot find by itself in five folders. All else is in pyproject.toml."""

from setuptools import find_packages, setup

BESIDE = ["assets", "orchestration", "resources", "sql"]

found = find_packages(include=[pattern for top in ("splicesig", *BESIDE) for pattern in (top, f"{top}.*")])
setup(packages=sorted({name if name.startswith("splicesig") else f"splicesig.{name}" for name in found}))
