"""`splicesig fetch`: get all that a study names by accession or address, ahead of a run."""

from collections.abc import Sequence

from splicesig.cli.terminal import err, out, progress_bars, show_table
from splicesig.downloads.paths import Download
from splicesig.errors import InputError
from splicesig.orchestration.graph import downloads_of
from splicesig.resources.folder import Folders


def fetch_study(folders: Folders, update: bool) -> int:
    """Return the exit status."""
    if not (downloads := downloads_of(folders)):
        out.print("The study names no accession or address, so there is nothing to fetch.")
        return 0
    rows, is_whole = fetch_all(downloads, update)
    if rows:
        show_table(("accession", "file", "bytes", "of", "status"), rows)
    if is_whole:
        out.print(f"\nAll files are in {downloads[0].folder.parent}. The study now runs without any request.")
    return 0 if is_whole else 1


def fetch_all(downloads: Sequence[Download], update: bool = False) -> tuple[list[tuple[object, ...]], bool]:
    """Fetch each accession, and print why any failed. Return a row for each file, and whether none failed."""
    from splicesig.downloads.fetch import Watcher, fetch  # Slow to import.

    rows, is_whole = list[tuple[object, ...]](), True
    with progress_bars() as listener:
        for done, download in enumerate(downloads):
            listener.remaining(len(downloads) - done)
            listener.started(download.accession.name)
            try:
                files = fetch(download, Watcher(listener.told, listener.advanced), update)
            except InputError as error:
                err.print(f"Error in {download.accession}: {error}", style="red")
                is_whole = False
                continue
            rows += [
                (download.accession, name, f"{record.size_bytes:,}", record.downloaded_on, status)
                for name, record, _, status in files
            ]
    return rows, is_whole
