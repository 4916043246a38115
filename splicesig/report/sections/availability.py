"""The statement of data availability: where and when each public file was obtained, and its checksum."""

from collections.abc import Iterator

import pandas as pd

from splicesig.downloads.paths import parse
from splicesig.phrases import listed
from splicesig.report.blocks import Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content

_ROUTES = {"service": "downloaded", "mirror": "downloaded through a mirror", "hand": "added by hand"}


def in_words(accession: str) -> str:
    """Return an accession as a manuscript names it, with the service's citation."""
    named = parse(accession)
    assert named
    return named[0].in_words()


def availability(content: Content) -> Section:
    """Return the statement. A study without accessions has none, since only its authors know where its files are."""
    files = content.rows("downloads")
    if files.empty:
        return section("availability", "Data availability", [])
    sentences = [_obtained(accession, own) for accession, own in files.groupby("accession")]
    sentences.append("The supplement gives each file's address, size and SHA-256 checksum.")
    statement = [Text(" ".join(sentences), see=["downloads"]), Text(" ".join(_others(content)))]
    return section("availability", "Data availability", statement)


def _obtained(accession: str, files: pd.DataFrame) -> str:
    dates = (
        f"{_ROUTES[route]} on {listed(f'{day.day} {day:%B %Y}' for day in sorted(set(own['downloaded_on'])))}"
        for route, own in files.groupby("route")
    )
    articles = files["pubmed_ids"].dropna()
    cited = f" Its source is described in PubMed {articles.iloc[0]}." if len(articles) else ""
    return f"We used {in_words(accession)}, {', and in part '.join(dates)}.{cited}"


def _others(content: Content) -> Iterator[str]:
    if local := [name for name, cohort in content.study.cohorts.items() if cohort.has_own_files]:
        yield f"This statement does not cover the local files of {listed(local)}."


def downloaded_files(content: Content) -> Table:
    rows = [
        Row([file.accession, Cell(file.address, file.sha256), str(file.downloaded_on), f"{file.size_bytes:,}"])
        for file in content.rows("downloads").sort_values(["accession", "file"]).itertuples()
    ]
    header = ["Accession", "Address and SHA-256", "Date", "Bytes"]
    return Table("Downloaded files", header, rows, text_columns=3, key="downloads")
