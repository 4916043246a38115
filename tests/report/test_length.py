"""The report stays short, and its figures legible, however many cohorts there are."""

import io

import pytest
from pypdf import PdfReader

from splicesig.report.selection import draw_shown
from tests.report.layout import watching_layout
from tests.report.shapes import TOP
from tests.studies import add_cohort, build, write_study


def printed_pages(page, folder):
    page.goto((folder / "results" / "report.html").as_uri())
    return len(PdfReader(io.BytesIO(page.pdf(format="A4"))).pages)


@pytest.mark.slow
def test_twenty_cohorts_add_at_most_four_pages(tmp_path, page, monkeypatch):
    only_the_reports = lambda places, source: draw_shown({"primary": places.get("primary", [])}, source)  # noqa: E731
    monkeypatch.setattr("splicesig.assets.report.figures.draw_shown", only_the_reports)
    write_study(tmp_path, signatures={"main": TOP}, covariates=["age", "stage"], horizons=[1, 3, 5])
    with watching_layout() as faults:
        build(tmp_path)
        before = printed_pages(page, tmp_path)
        for number in range(20):
            add_cohort(tmp_path, f"GSE{10000 + number}", seed=10 + number)
        build(tmp_path)
    assert before < printed_pages(page, tmp_path) <= before + 4
    assert page.locator("figure").count() == 8
    assert faults == []
