"""Hand-made stored results and publications, for tests of storage that need no study."""

import duckdb
import numpy as np
import pandas as pd

from splicesig.matrix import Matrix
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.warehouse import Publication, Warehouse
from splicesig.resources.result import Result
from splicesig.resources.storage.store import Store

FAILURE = {"asset": "samples", "cohort": "c", "signature": None, "message": "c.tsv is <gone>.", "fingerprint": "f"}


def put(folders, fingerprint, result, asset="made", inputs=None):
    provenance = {"asset": asset, "cohort": "c", "signature": "s", "fingerprint": fingerprint, "upstream": []}
    provenance |= {"computed_at": "2026-01-01T00:00:00", "seconds": 1, "seed": 0, "settings": {}, "versions": {}}
    return Store(folders).put(result, provenance | {"inputs": inputs or {}})


def scores(**changes):
    rows = {"subset": "test", "sample": ["a", "b"], "score": [0.5, 1.5], "coverage": 1.0} | changes
    return pd.DataFrame({name: values for name, values in rows.items() if values is not None})


def files_of(edition):
    """What that edition publishes besides the warehouse: some files change, one stays, and one is its own."""
    names = ("signatures/s.json", "signatures/s.private", "figures/s/curve.svg", f"figures/only-{edition}.svg")
    files = {name: f"{name} {edition}".encode() for name in names}
    return files | {"report.html": f"<body>{edition}</body>".encode(), "figures/same.svg": b"same"}


def stored_edition(folders, edition):
    """Stores a matrix, scores and files that all tell this number, and gives their publication."""
    matrix = Matrix(np.full((2, 2), edition, np.float32), pd.Index(["f", "g"]), pd.Index(["a", "b"]))
    put(folders, f"matrix{edition}", Result(matrix=matrix), asset="psi")
    put(folders, f"rest{edition}", Result({"risk_scores": scores(score=edition)}, files=files_of(edition)))
    return Publication([f"matrix{edition}", f"rest{edition}"], [])


def published(folder):
    """The folders of a study whose results are the first edition."""
    folders = Folders.of(folder)
    Warehouse(folders).publish(stored_edition(folders, 1))
    return folders


def visible(folders):
    """The content of each file that users see, but for the warehouse and the earlier signatures."""
    names = (path.relative_to(folders.results) for path in folders.results.rglob("*") if path.is_file())
    hidden = (".splicesig", "warehouse.duckdb", "earlier-signatures")
    return {name.as_posix(): (folders.results / name).read_bytes() for name in names if name.parts[0] not in hidden}


def ask(folders, sql):
    with duckdb.connect(folders.warehouse, read_only=True) as warehouse:
        return warehouse.execute(sql).fetchall()


def edition_in(folders):
    return int(ask(folders, "SELECT max(score) FROM risk_scores")[0][0])


def truncate(path):
    path.chmod(0o644)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def alter(path):
    """One bit, so the size stays."""
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.chmod(0o644)
    path.write_bytes(content)


def delete(path):
    path.unlink()
