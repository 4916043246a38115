"""Finding the files that a folder or a pattern names, each with the name of its sample."""

import glob
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from splicesig.downloads.paths import advice_on
from splicesig.errors import InputError
from splicesig.phrases import name_as_text

PACKED = r"(\.(gz|bz2|xz|zip))?$"


def expand(source: Path, within_folders: re.Pattern[str]) -> list[Path]:
    """Return the files that a path or glob names. A folder stands for the files below it whose names match."""
    # The folders that exist are literal, so a study may live in one with brackets in its name.
    root = next(path for path in (source, *source.parents) if path.exists())
    pattern = source.relative_to(root)
    named = [source] if root == source or root.is_file() else _glob(root, str(pattern))
    if not named:
        raise InputError(f"{source}: no such file or folder. {advice_on(source)}".strip())
    files = [path for path in named if not path.is_dir()]
    for folder in filter(Path.is_dir, named):
        files += [path for path in _glob(folder, "**") if within_folders.search(path.name) and not path.is_dir()]
    return files


def _glob(root: Path, pattern: str) -> list[Path]:
    # Unlike Path.glob this follows links, which workflow managers leave, and skips hidden files.
    return sorted(root / name for name in glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207


def sample_files(
    source: Path | Sequence[Path],
    ending: re.Pattern[str],
    lacking: str,
    tool_names: Collection[str] = (),
    wanted: Callable[[Path], bool] = lambda _: True,
) -> dict[str, Path]:
    """Return files by their names without the tool's `ending`, or else by the nearest folders that tell them apart.

    `lacking` is said of a folder without such files. A file that is called one of `tool_names` has no name of its own.
    """

    def stem(path: Path) -> str:
        if ending.search(path.name):
            return ending.sub("", path.name)
        name = Path(re.sub(PACKED, "", path.name)).stem
        return "" if name in tool_names else name

    files: list[Path] = []
    for path in [source] if isinstance(source, Path) else source:
        if not (found := list(filter(wanted, expand(path, ending)))):
            raise InputError(f"{path}: {lacking}.")
        files += found
    files = list(
        dict.fromkeys(path.parent.resolve() / path.name if ".." in path.parts else path.absolute() for path in files)
    )
    # In a layout such as SAMPLE/kallisto/abundance.tsv, the nearest folders do not tell samples apart.
    folders = {path.parent for path in files if not stem(path)}
    up = 0
    while len(folders) > 1 and len({folder.parts[-1 - up] for folder in folders}) == 1:
        up += 1
    labelled: dict[str, Path] = {}
    for path in files:
        label = name_as_text(stem(path) or path.parts[-2 - up])
        if labelled.setdefault(label, path) != path:
            raise InputError(
                f"{labelled[label]} and {path} would both be named '{label}'. "
                f"Rename one, or choose between them with a pattern such as FOLDER/*/{path.name}."
            )
    return dict(sorted(labelled.items()))
