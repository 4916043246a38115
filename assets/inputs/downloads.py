"""The assets at the head of the lineage: one for each accession or address that the study names."""

from collections.abc import Sequence

import pandas as pd

from splicesig.assets.definition import Asset, Partition
from splicesig.downloads.paths import SERVICES, Download
from splicesig.downloads.record import Record
from splicesig.plugins import module_names
from splicesig.resources.planning.plan import Expanded
from splicesig.resources.result import Result
from splicesig.resources.step import Step


def download_assets(downloads: Sequence[Download]) -> list[Asset]:
    return [_asset(download) for download in downloads]


def _asset(download: Download) -> Asset:
    def settings(at: Partition) -> Expanded[Download]:
        """Return the download, for which its files are hashed beside their records, so that a changed one is seen."""
        files = download.files() or {}
        return Expanded(download, [[path, record.model_dump(mode="json")] for path, record in files.items()])

    return Asset(
        compute=_fetched,
        by="study",
        group_name="downloads",
        tables=["downloads"],
        settings=settings,
        download=download,
        loads=module_names(SERVICES),
    )


def _fetched(step: Step, settings: Expanded[Download]) -> Result:
    """Its files, each with its address, date, size and SHA-256. They are fetched once, and then stay as they are."""
    from splicesig.downloads.fetch import Watcher, fetch  # Slow to import.

    download = settings.value
    files = fetch(download, Watcher(step.say, step.progress))
    uses = Record.load(download.folder).uses
    pubmed_ids = sorted({each for use in download.uses for each in uses[use].pubmed_ids})
    about = {"accession": str(download.accession), "pubmed_ids": ", ".join(pubmed_ids) or None}
    rows = pd.DataFrame([about | {"file": each.name} | each.record.model_dump() for each in files])
    described = {
        name: f"{record.address}, {record.downloaded_on}, {record.size_bytes:,} bytes, SHA-256 {record.sha256}"
        for name, record, *_ in files
    }
    return Result({"downloads": rows}, counts=described)
