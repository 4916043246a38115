import re
import shutil

import pandas as pd
import pytest

from splicesig.report.drawing import Place
from splicesig.report.registry import FigureSpec
from splicesig.report.selection import ACROSS_COHORTS, by_preference, draw_shown
from splicesig.report.style import canvas
from tests.report.markup import ENDPOINT, GENE, LEVEL, SECOND_ENDPOINT
from tests.studies import build, edit_study, query

BROKEN_GENES = """() => {
    const broken = [], walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode())
        for (const found of walker.currentNode.data.matchAll(/GENE\\d+/g)) {
            const range = document.createRange();
            range.setStart(walker.currentNode, found.index);
            range.setEnd(walker.currentNode, found.index + found[0].length);
            if (range.getClientRects().length > 1) broken.push(found[0]);
        }
    return broken;
}"""

LOWEST_CONTRAST = """() => {
    const channels = colour => colour.match(/[\\d.]+/g).map(Number);
    const light = colour => channels(colour).slice(0, 3)
        .map(value => value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, value, at) => sum + value * [0.2126, 0.7152, 0.0722][at], 0.05);
    const ground = element => {
        const colour = getComputedStyle(element).backgroundColor;
        return channels(colour).length == 3 ? colour : ground(element.parentElement);
    };
    return Math.min(...[...document.querySelectorAll("body *:not(img, input, .bar)")].map(element => {
        const ratio = light(getComputedStyle(element).color) / light(ground(element));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


def show(page, study, name="report"):
    page.goto((study / "results" / f"{name}.html").as_uri())
    return page


def answers(page):
    return page.locator(".answer dd").all_inner_texts()


def cells(page, selector):
    return [
        [cell.strip() for cell in row.split("\t")] for row in page.locator(f"{selector} tbody tr").all_inner_texts()
    ]


def test_the_pages_are_whole_and_inert(study, page):
    assert query(study, "FROM failures").empty
    requests, alarms, text, shown, anchors, links = [], [], "", [], [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: (alarms.append(dialog.message), dialog.dismiss()))
    # The page's security policy would block a request, and say so on the console.
    page.on("console", lambda message: alarms.append(message.text))
    for name in ("report", "supplement"):
        text += show(page, study, name).locator("main").text_content()
        assert page.locator("script, i, [onerror], td b").count() == 0
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        shown += page.locator("figcaption .file").all_text_contents()
        anchors += [page.url, *page.evaluate("[...document.querySelectorAll('[id]')].map(e => `${location}#${e.id}`)")]
        links += page.evaluate("[...document.links].map(link => link.href)")
        for kind, selector in (("Figure", "figcaption b"), ("Table", "caption")):
            labels = [title.split(".")[0] for title in page.locator(selector).all_text_contents()]
            assert labels == [f"{kind} {'S' * (name != 'report')}{at + 1}" for at in range(len(labels))]
    assert len([url for url in requests if not url.startswith("data:")]) == 2
    assert not alarms

    for label in (ENDPOINT, SECOND_ENDPOINT, GENE, LEVEL):
        assert label in text
    saved = {path.relative_to(study / "results").as_posix() for path in study.glob("results/figures/**/*.svg")}
    assert set(shown) == saved
    assert "splicesig figures draws them all" in text
    assert len(anchors) == len(set(anchors))
    assert set(links) <= set(anchors)
    assert not re.search(r"\b(nan|None|inf)\b", text)
    assert not re.search(r"(north|south|west)-\d{3}", text), "no sample is named"
    assert str(study) not in text


def test_the_first_screen_has_three_answers_and_the_curves(study, page):
    page.set_viewport_size({"width": 1366, "height": 768})
    show(page, study)
    assert page.locator(".answer dt").count() == 3
    verdict, gain = (
        query(study, f"FROM {name} WHERE signature = 'main'").iloc[0] for name in ("verdicts", "pooled_gains")
    )
    validates, how_well, adds = answers(page)
    assert validates.startswith("Validated.")
    assert f"the C-index was {verdict.value:.2f} (95% CI {verdict.low:.2f} to {verdict.high:.2f})" in how_well
    assert re.match(rf"Yes\..* was {gain.clinical:.2f} for age and site alone and {gain.combined:.2f}", adds)
    curves = page.locator("#figure-1 img")
    assert curves.get_attribute("alt") == "Outcome by risk group"
    assert (box := curves.bounding_box())["y"] + 0.8 * box["height"] < 768
    assert "The C-index is the chance that" in how_well
    assert not re.search(r"judged|within batches|Failed check", page.locator("#summary").inner_text())


@pytest.mark.parametrize("name", ["report", "supplement"])
def test_a_phone_and_a_printer_get_the_contents_and_whole_names(study, page, name):
    page.set_viewport_size({"width": 360, "height": 844})
    show(page, study, name)
    assert page.locator("nav").bounding_box()["y"] < 300
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
    page.set_viewport_size({"width": 680, "height": 960})  # A4 within its margins.
    page.emulate_media(media="print")
    assert page.locator("nav").is_visible()
    assert page.evaluate("[...document.images].every(image => image.checkVisibility())"), "folded parts are printed"
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
    assert page.evaluate(BROKEN_GENES) == []


def test_each_kind_of_figure_is_shown_once(study, page):
    def kind(path):
        return re.sub(r".*/|(-north|-south|-west)?\.svg", "", str(path))

    shown = [
        path for name in ("report", "supplement") for path in show(page, study, name).locator(".file").all_inner_texts()
    ]
    saved = set(map(kind, study.glob("all/**/*.svg")))
    assert sorted(map(kind, shown)) == sorted(saved - set(ACROSS_COHORTS))
    assert "figures/main/south-external/subgroups.svg" in shown


def test_a_figure_is_drawn_unless_an_earlier_one_answers_its_question(monkeypatch):
    def risk_groups(cohorts, place):
        return None if place.cohort == "blank" else canvas()[0]

    def summary_survival(cohorts):
        return canvas()[0]

    specs = {
        "subset": [FigureSpec(risk_groups, "", "performance", "subset", True)],
        "primary": [FigureSpec(summary_survival, "", "summary", "primary", False)],
    }
    monkeypatch.setattr("splicesig.report.selection.registered", specs.get)

    def shown(*subsets, primary=()):
        preferred = by_preference(subsets, ["main", "other"], ["blank", "west", "south", "north"])
        figures = draw_shown({"subset": preferred, "primary": primary}, lambda _: pd.DataFrame({"patients": [9]}))
        return [drawn.place for drawn, _ in figures]

    training, secondary = Place("main", "north", "train"), Place("other", "west", "external")
    external, blank = Place("main", "south", "external"), Place("main", "blank", "external")
    assert shown(secondary, training, external, blank) == [external]
    assert shown(secondary, training) == [training]
    assert shown(training, external, primary=[Place("main")]) == [Place("main")]


def test_the_supplement_opens_with_its_figures_and_tables_in_order(study, page):
    show(page, study, "supplement")
    for at, selector in enumerate(("figcaption b", "caption")):
        links = page.locator("main > section").nth(at).locator("li a")
        titles = links.all_inner_texts()
        assert titles == [title.removesuffix(".") for title in page.locator(selector).all_inner_texts()]
        assert len({title.partition(". ")[2] for title in titles}) == len(titles)
        links.last.click()
        assert titles[-1] in page.locator(":target").inner_text()
    assert page.locator("details:not([open])").count() == 0
    corners = [(box["y"], box["x"]) for box in (each.bounding_box() for each in page.locator("figure").all())]
    assert corners == sorted(corners)


def test_a_phone_can_enlarge_a_figure_and_scroll_a_table(study, page):
    page.set_viewport_size({"width": 360, "height": 740})
    figure = show(page, study, "supplement").locator("figure").first
    before = figure.locator("img").bounding_box()["width"]
    figure.get_by_text("Enlarge").click()
    assert figure.locator("img").bounding_box()["width"] > 1.4 * before
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
    assert page.locator("#held-out .scroll").evaluate("table => (table.scrollLeft = 50, table.scrollLeft)") == 50


@pytest.mark.parametrize("name", ["report", "supplement"])
@pytest.mark.parametrize(("media", "scheme"), [("screen", "light"), ("screen", "dark"), ("print", "dark")])
def test_text_is_legible_in_either_scheme_and_figures_stay_white(study, page, name, media, scheme):
    page.emulate_media(media=media, color_scheme=scheme)
    show(page, study, name)
    ground = "element => getComputedStyle(element).backgroundColor"
    is_dark = page.locator("html").evaluate(ground) != "rgb(255, 255, 255)"
    assert is_dark == ((media, scheme) == ("screen", "dark"))
    assert page.locator("img").first.evaluate(ground) == "rgb(255, 255, 255)"
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5


def test_each_link_of_the_checklist_lands_on_its_answer(study, page):
    expected = {
        7: "relapse in west",
        9: "Smallest detectable hazard ratio",
        12: "Flow of patients",
        13: "Characteristics of the patients",
        14: "Score by group of patients",
        15: "Outcome by risk group",
        16: "Multivariable HR",
        18: "proportional hazards",
    }
    for item, words in expected.items():
        show(page, study, "supplement").locator("#remark tbody tr").nth(item - 1).locator("a").first.click()
        assert words in page.locator(":target").inner_text(), item


def test_the_supplement_says_what_the_warehouse_holds(study, page):
    assert cells(show(page, study), "#table-2")[0][:4] == ["north", "discovery", "survival", "120"]
    assert cells(page, "#other-signatures")[0][:3] == ["strict", "robust-forward", "no signature"]
    methods = page.locator("#methods").inner_text()
    assert "one round of 5-fold" in methods
    assert "Aalen-Johansen" in methods
    assert "permutation" not in methods

    show(page, study, "supplement")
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

    training = page.locator("#signature-1-discovery figcaption b").all_text_contents()
    assert training
    assert all("main (training, apparent)" in title for title in training)
    assert "apparent" not in " ".join(page.locator("#signature-1-external-2 figcaption b").all_text_contents())


@pytest.fixture
def copy(study, tmp_path):
    return shutil.copytree(study, tmp_path / "study")


def test_failed_parts_never_show_their_old_results(copy, page):
    (copy / "west.psi.tsv").unlink()
    edit_study(copy, lambda study: study["signatures"].update(strict={"coefficients": "absent.tsv"}))
    computed = build(copy)
    assert {name for name in computed if "figures" in name} == {"discovery_figures", "summary_figures"}
    show(page, copy)
    assert page.locator("main > section").first.get_attribute("id") == "failures"
    assert all(name in page.get_by_role("alert").inner_text() for name in ("west", "strict"))
    assert answers(page)[0].startswith("Validated.")
    assert "incomplete: psi for west failed" in page.locator("#summary").inner_text()
    assert cells(page, "#other-signatures")[0][::2][:2] == ["strict", "failed"]
    for name in ("report", "supplement"):
        parts = show(page, copy, name).locator(
            "main > section:not(#failures, #summary, #other-signatures, #limitations, #verdicts)"
        )
        assert "south" in (results := " ".join(parts.all_text_contents()))
        assert not re.search(r"\b(west|strict)\b", results)
    assert not [path for path in copy.glob("results/figures/**/*") if re.search("west|strict", path.name)]

    (copy / "north.psi.tsv").unlink()
    build(copy)
    for name in ("report", "supplement"):
        assert show(page, copy, name).locator("body > *").first.inner_text().startswith("Out of date.")


def test_a_first_run_that_fails_entirely_still_explains_itself(copy, page):
    shutil.rmtree(copy / "results")
    for path in copy.glob("*.psi.tsv"):
        path.unlink()
    build(copy)
    assert set(query(copy, "FROM failures")["asset"]) == {"psi"}
    assert [each.split()[0] for each in answers(show(page, copy))] == ["Failed."]
