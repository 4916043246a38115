"""The statement of data availability: where and when each public file was obtained, and its checksum."""

import pandas as pd

from splicesig.downloads.paths import parse
from splicesig.phrases import listed
from splicesig.report.blocks import Cell, Row, Section, Table, Text, section
from splicesig.report.content import LOCAL, Content
from splicesig.report.populations import grouped_by_description
from splicesig.report.wording import sentence_case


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
    obtained = grouped_by_description((_cited(own), _when(own)) for _, own in files.groupby("accession"))
    sentences = [
        f"{sentence_case(when)}, we obtained the following public data: {'; '.join(sources)}."
        for when, sources in obtained.items()
    ]
    sentences.append("The supplement gives each file's address, size and SHA-256 checksum.")
    if local := [name for name, cohort in content.study.cohorts.items() if LOCAL in cohort.origins]:
        sentences.append(f"This statement does not cover the local files of {listed(local)}.")
    return section("availability", "Data availability", [Text(" ".join(sentences), see=["downloads"])])


def _cited(files: pd.DataFrame) -> str:
    """Name one accession, with the articles that its service gives as the source."""
    articles = files["pubmed_ids"].dropna()
    cited = f", whose article is PMID {articles.iloc[0]}" if len(articles) else ""
    return in_words(files["accession"].iloc[0]) + cited


def _when(files: pd.DataFrame) -> str:
    days = listed(f"{day.day} {day:%B %Y}" for day in sorted(set(files["downloaded_on"])))
    # Of a file that was saved by hand, only the day on which a run first found it is known.
    on = "by" if (files["route"] == "hand").any() else "on"
    mirror = ", through a mirror" if (files["route"] == "mirror").any() else ""
    return f"{on} {days}{mirror}"


def downloaded_files(content: Content) -> Table:
    rows = [
        Row([file.accession, Cell(file.address, file.sha256), str(file.downloaded_on), f"{file.size_bytes:,}"])
        for file in content.rows("downloads").sort_values(["accession", "file"]).itertuples()
    ]
    header = ["Accession", "Address and SHA-256", "Date", "Bytes"]
    return Table("Downloaded files", header, rows, text_columns=3, key="downloads")
