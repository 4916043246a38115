import re
import shutil

import pytest

from tests.report.markup import ENDPOINT, GENE, LEVEL, SECOND_ENDPOINT
from tests.studies import build, edit_study, query


def show(page, study):
    page.goto((study / "results" / "report.html").as_uri())
    return page


def cells(page, selector):
    return [
        [cell.strip() for cell in row.split("\t")] for row in page.locator(f"{selector} tbody tr").all_inner_texts()
    ]


def test_the_report_is_whole_and_inert(study, page):
    assert query(study, "FROM failures").empty
    requests, alarms = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: (alarms.append(dialog.message), dialog.dismiss()))
    # The page's security policy would block a request, and say so on the console.
    page.on("console", lambda message: alarms.append(message.text))
    show(page, study)
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert not alarms

    text = page.locator("main").text_content()
    for label in (ENDPOINT, SECOND_ENDPOINT, GENE, LEVEL):
        assert label in text
    assert page.locator("script, i, [onerror], td b").count() == 0

    saved = {path.relative_to(study / "results").as_posix() for path in study.glob("results/figures/**/*.svg")}
    assert sorted(page.locator("figcaption .file").all_text_contents()) == sorted(saved)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * len(saved)

    anchors = page.evaluate("[...document.querySelectorAll('[id]')].map(element => '#' + element.id)")
    assert len(anchors) == len(set(anchors))
    assert set(page.evaluate("[...document.links].map(link => link.getAttribute('href'))")) <= set(anchors)
    assert not re.search(r"\b(nan|None|inf)\b", text)
    assert not re.search(r"(north|south|west)-\d{3}", text), "no sample is named"
    assert str(study) not in text
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_the_report_says_what_the_warehouse_holds(study, page):
    show(page, study)
    assert page.locator("main > section").first.get_attribute("id") == "verdicts"
    assert page.locator(".verdict h3").all_inner_texts() == ["main: validated", "strict: no signature"]
    assert "That is a result" in page.locator("#signature-2").inner_text()
    assert [row[-1] for row in cells(page, "#signature-2-discovery")][-1] == "0"

    rows = cells(page, "#held-out")
    assert [row[:2] for row in rows[1:]] == [
        ["2 external cohorts, pooled", f"{ENDPOINT}; relapse"],
        ["south, external", ENDPOINT],
        ["west, external", "relapse"],
        ["Cross-validated", "survival"],
    ]
    c = query(study, "FROM validation_metrics WHERE (signature, cohort, metric) = ('main', 'west', 'c_index')").iloc[0]
    assert rows[3][2] == "118"
    assert rows[3][5] == f"{c.value:.2f} ({c.low:.2f} to {c.high:.2f})"

    training = page.locator("#signature-1-train-1 figcaption b").all_text_contents()
    assert training
    assert all("(apparent)" in title for title in training)
    assert "apparent" not in " ".join(page.locator("#signature-1-external-2 figcaption b").all_text_contents())

    assert re.search(
        r"120 samples measured\s+\N{MINUS SIGN} 1: .*118 patients", page.locator(".flow").first.inner_text(), re.S
    )
    methods = page.locator("#methods").inner_text()
    assert "1 round of 5-fold" in methods
    assert "Aalen-Johansen" in methods
    assert "permutation" not in methods
    assert len(cells(page, "#remark")) == 20

    page.emulate_media(media="print")
    assert page.evaluate("[...document.images].every(image => image.checkVisibility())"), "folded parts are printed"


@pytest.fixture
def copy(study, tmp_path):
    return shutil.copytree(study, tmp_path / "study")


def test_failed_parts_never_show_their_old_results(copy, page):
    (copy / "west.psi.tsv").unlink()
    edit_study(copy, lambda study: study["signatures"].update(strict={"coefficients": "absent.tsv"}))
    computed = build(copy)
    assert {name for name in computed if "figures" in name} == {"summary_figures"}
    show(page, copy)
    assert page.locator("main > section").first.get_attribute("id") == "failures"
    assert all(name in page.get_by_role("alert").inner_text() for name in ("west.psi.tsv", "absent.tsv"))
    assert page.locator(".verdict h3").all_inner_texts() == ["main: validated", "strict: failed"]
    assert "Incomplete: psi for west failed" in page.locator(".verdict").first.inner_text()
    results = " ".join(page.locator("main > section:not(#failures, #verdicts)").all_text_contents())
    assert "south" in results
    assert not re.search(r"\b(west|strict)\b", results)
    assert not [path for path in copy.glob("results/figures/**/*") if re.search("west|strict", path.name)]

    (copy / "north.psi.tsv").unlink()
    build(copy)
    assert show(page, copy).locator("body > *").first.inner_text().startswith("Out of date.")


def test_a_first_run_that_fails_entirely_still_explains_itself(copy, page):
    shutil.rmtree(copy / "results")
    for path in copy.glob("*.psi.tsv"):
        path.unlink()
    build(copy)
    assert set(query(copy, "FROM failures")["asset"]) == {"psi"}
    assert show(page, copy).locator(".verdict h3").all_inner_texts() == ["main: failed", "strict: failed"]
