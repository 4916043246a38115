"""The files that users see in the results folder. Only files that splicesig wrote are replaced or removed."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from splicesig.resources.folder import Folders, move_into_place
from splicesig.resources.inputs import sha256
from splicesig.validation.training_patients import SUFFIX


def place_outputs(folders: Folders, staged: Mapping[str, Path]) -> Iterator[str]:
    """Move the staged files into the results folder in order, withdraw our others, and say what was set aside."""
    ledger = folders.internal / "outputs.json"
    written: dict[str, list[str]] = json.loads(ledger.read_bytes()) if ledger.exists() else {}
    digests = {name: sha256(path) for name, path in staged.items()}
    # Old and new are both ours from here on, so that after a crash neither is taken for a user's file.
    intent = written | {name: [*written.get(name, []), digest] for name, digest in digests.items()}
    folders.write(ledger, json.dumps(intent).encode())

    names = [*(name for name in written if name not in staged), *staged]
    present = {name: sha256(folders.results / name) for name in names if (folders.results / name).is_file()}
    ours = {name: found for name, found in present.items() if found in intent[name]}
    _keep_earlier_signatures(folders, {name: found for name, found in ours.items() if found != digests.get(name)})
    for name in names:
        target, found = folders.results / name, present.get(name)
        log = target.with_name(f"{target.name}.wal")
        if found is not None and found == digests.get(name) and not log.exists():
            continue
        if found in intent[name] and not log.exists():
            if name not in staged:
                _withdraw(target)
        elif name in staged and (target.exists() or log.exists()):
            yield _set_aside(target, log)
        if name in staged:
            move_into_place(staged[name], target)
    folders.write(ledger, json.dumps({name: [digest] for name, digest in digests.items()}).encode())


def _keep_earlier_signatures(folders: Folders, leaving: Mapping[str, str]) -> None:
    """Someone may have published one, so a locked signature is never lost, nor the file that lies beside it."""
    for name, digest in leaving.items():
        target = folders.results / name
        if target.parent == folders.results / "signatures" and target.suffix == ".json":
            for file in filter(Path.exists, (target.with_suffix(SUFFIX), target)):
                kept = folders.results / "earlier-signatures" / f"{target.stem}-{digest[:12]}{file.suffix}"
                if not kept.exists():
                    folders.write(kept, file.read_bytes())


def _withdraw(target: Path) -> None:
    target.unlink()
    with suppress(OSError):
        target.parent.rmdir()


def _set_aside(target: Path, log: Path) -> str:
    """A DuckDB file takes its write-ahead log along: without it the user's tables are lost."""
    names = (target.with_stem(f"{target.stem}.yours-{number}") for number in count(1))
    aside = next(path for path in names if not path.exists() and not Path(f"{path}.wal").exists())
    for source, destination in ((log, Path(f"{aside}.wal")), (target, aside)):
        if source.exists():
            source.rename(destination)
    return f"{target} was written or changed by someone else. It is now {aside.name}."
