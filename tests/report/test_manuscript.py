import re
import shutil
from functools import cache
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from statsmodels.stats.multitest import multipletests
from typer.testing import CliRunner

from splicesig.cli.main import app
from splicesig.errors import InputError
from splicesig.report.references import WORKS
from tests.report.claims import check, sentences, warehouse_of
from tests.report.layout import watching_layout
from tests.report.markup import ENDPOINT, GENE, LEVEL
from tests.report.results import IN_FIGURES, RESULTS, TABLES
from tests.report.shapes import Built, text_of
from tests.studies import build

NAMES = ["crossed", "split", "many", "published", "classifier", "empty"]
CITED = re.compile(r" \((?:Supplement: \w+; )?((?:Figure|Table) S?\d+(?:; (?:Figure|Table) S?\d+)*)\)")


def write(study, target):
    CliRunner().invoke(app, ["manuscript", str(study), str(target)], catch_exceptions=False)
    return target


@pytest.fixture(scope="module")
def written(shape, tmp_path_factory):
    @cache
    def folder(name):
        with watching_layout() as faults:
            made = write(shape(name).folder, tmp_path_factory.mktemp(name) / "paper")
        assert faults == []
        return made

    return folder


def parts_of(folder):
    """The paragraphs and tables under each main heading."""
    parts, own = {}, []
    for item in docx.Document(folder / "manuscript.docx").iter_inner_content():
        if item.style.name == "Heading 1":
            own = parts[item.text] = []
        elif not item.style.name.startswith(("Heading", "Title")) and getattr(item, "text", True):
            own.append(item)
    return parts


def plain(text):
    return " ".join(CITED.sub("", text).replace("\N{MINUS SIGN}", "-").split())


def with_numbers(paragraph):
    """Its sentences that hold a number, without the bold words that lead it."""
    text = plain("".join(run.text for run in paragraph.runs if not run.bold))
    found = re.split(r"(?<=[.]) (?=[A-Z(\d])", text)
    return [each.removesuffix(".") for each in found if re.search(r"\d", re.sub(r"95% (bands|interval)", "", each))]


@pytest.mark.parametrize("name", NAMES)
def test_every_number_in_the_text_is_the_warehouses(shape, written, name):
    built, parts = shape(name), parts_of(written(name))
    # test_claims.py checks each sentence of the methods on the pages.
    for title, anchor in (("Methods", "methods"), ("Supplementary methods", "more-methods")):
        assert " ".join(each.text for each in parts.pop(title, [])) == built.text(anchor)
    assert {each.text for each in parts.pop("References")} <= {work.vancouver() for work in WORKS.values()}
    paragraphs = [each for part in parts.values() for each in part if hasattr(each, "runs")]
    said = [sentence for paragraph in paragraphs for sentence in with_numbers(paragraph)]
    assert said
    check(warehouse_of(built), said, RESULTS, "main")


def numbered_cells(table):
    header, *rows = ([plain(cell.text) for cell in row.cells] for row in table.rows)
    header, heading = [name + ".1" * (name in header[:at]) for at, name in enumerate(header)], ""
    for first, *others in rows:
        if set(others) == {first}:  # Merged across the table.
            heading = f"{first}/" * (", " in first)
        else:
            cells = zip(header[1:], others, strict=True)
            yield from (((heading + first, column), text) for column, text in cells if re.search(r"\d", text))


@pytest.mark.parametrize("name", NAMES)
def test_every_number_in_the_tables_and_every_estimate_in_the_figures_is_the_warehouses(shape, written, name):
    built, items = shape(name), parts_of(written(name))["Tables"]
    tables = {items[at - 1].text.partition(". ")[2]: each for at, each in enumerate(items) if hasattr(each, "rows")}
    assert items[0].text == "Table 1. Characteristics of the patients"
    for title, table in tables.items():
        found, expected = dict(numbered_cells(table)), {(a, b): c for a, b, c in built(TABLES[title]).to_numpy()}
        assert found.keys() == expected.keys(), title
        for key, text in found.items():
            if key[1] in ("p", "p.1"):
                assert float(text) == pytest.approx(float(expected[key]), rel=0.05, abs=5e-4 * ("e" not in text))
            else:
                assert text == expected[key], key
    drawn = " ".join(text_of(ElementTree.parse(path).getroot()) for path in written(name).glob("figures/*.svg"))
    estimates = set(re.findall(r"-?\d\.\d+ \(-?[\d.]+ to -?[\d.]+\)", plain(drawn)))
    assert estimates <= set(built(IN_FIGURES).iloc[:, 0])
    assert bool(estimates) == (name not in ("classifier", "empty"))


@pytest.mark.parametrize("name", NAMES)
def test_each_figure_and_table_is_cited_in_order_and_each_figure_has_a_journals_width(written, name):
    folder, parts = written(name), parts_of(written(name))
    cited = "; ".join(CITED.findall(" ".join(each.text for each in parts["Results"]))).split("; ")
    for kind, title in (("Table", "Tables"), ("Figure", "Figures and legends")):
        texts = (getattr(each, "text", "") for each in parts.get(title, []))
        labels = [found[0] for text in texts if (found := re.match(rf"{kind} \d+", text))]
        assert [label for label in dict.fromkeys(cited) if re.fullmatch(rf"{kind} \d+", label)] == labels
    assert all(f"{label}. " in (folder / "supplement.html").read_text("utf-8") for label in cited if "S" in label)
    assert len(list(folder.glob("figures/*"))) == 2 * len(labels)
    for label in labels:
        (page,) = PdfReader(folder / "figures" / f"{label.lower().replace(' ', '-')}.pdf").pages
        assert round(float(page.mediabox.width) / 72, 2) in (3.5, 5.3, 7.2)
        assert page.extract_text(), "its text can be edited"


def test_a_paper_has_an_abstract_first_and_its_limitations_after_the_results(shape, written):
    parts = parts_of(written("many"))
    assert list(parts)[:4] == ["Abstract", "Methods", "Results", "Limitations"]
    assert [each.runs[0].text for each in parts["Abstract"]] == [
        "Objective. ",
        "Methods. ",
        "Results. ",
        "Conclusions. ",
    ]
    limitations = " ".join(each.text for each in parts["Limitations"])
    doubts = shape("many")("FROM findings WHERE signature = 'main' AND part IN ('warning', 'reservation')")["text"]
    assert len(doubts) and all(text in limitations for text in doubts)
    assert "came from a simulation" in parts_of(written("split"))["Methods"][0].text


def test_the_flow_diagram_adds_up(study):
    drawn = text_of(ElementTree.parse(study / "results/figures/main/summary-flow.svg").getroot())
    measured, excluded, analysed = (
        [int(count) for count in re.findall(rf"(\d+) {word}", drawn)] for word in ("samples", "excluded", "patients")
    )
    assert measured == [120, 240] and excluded == [2, 4] and analysed == [118, 236]
    assert "2: no clinical row" in drawn


def test_one_cohort_gets_cross_validated_figures_and_no_apparent_one(written):
    legends = [each.text for each in parts_of(written("crossed"))["Figures and legends"]]
    for title in ("Outcome by risk group", "ROC curves", "Calibration", "What the score adds", "Univariable"):
        (legend,) = (text for text in legends if re.match(rf"Figure \d\. {title}", text))
        assert "each fold was scored by a signature found without it" in legend
    assert not [path for path in written("crossed").glob("figures/*.svg") if "apparent" in path.read_text("utf-8")]


def test_the_workbook_has_the_screen_with_genes_ratios_and_q_values(shape, written):
    sheets = pd.read_excel(written("split") / "supplementary-tables.xlsx", None)
    assert list(sheets["Contents"]["sheet"]) == list(sheets)[1:-1]
    assert not [name for name, rows in sheets.items() if {"sample", "patient"} & set(rows)]
    screen, stored = sheets["2 Screen"], shape("split")("FROM screen ORDER BY p_value")
    assert list(screen["gene"]) == list(stored["feature"].str.split(";").str[0])
    assert set(screen["event_type"]) == {"SE"}
    np.testing.assert_allclose(screen["hazard_ratio"], np.exp(stored["coefficient"]))
    np.testing.assert_allclose(screen["q_value"], multipletests(stored["p_value"], method="fdr_bh")[1])


def test_the_checklists_have_every_item_and_name_the_manuscripts_own_tables(written):
    remark, tripod = docx.Document(written("crossed") / "checklists.docx").tables
    assert (len(remark.rows), len(tripod.rows)) == (1 + 20, 1 + 52)
    assert [cell.text for cell in remark.rows[16].cells[:2]] == ["16. Multivariable analysis", "Table 4"]


def test_users_text_stays_text(study, tmp_path):
    text = "".join(docx.Document(write(study, tmp_path / "paper") / "manuscript.docx").element.itertext())
    assert all(label in text for label in (ENDPOINT, GENE, LEVEL))
    assert not re.search(r"(north|south|west)-\d{3}", text), "no sample is named"
    assert sentences(Built(study).text("methods-patients"))[0] in text


def test_nothing_is_overwritten_and_stale_results_are_refused(shape, written, tmp_path):
    with pytest.raises(InputError, match="exists"):
        write(shape("empty").folder, written("empty"))
    with pytest.raises(InputError, match="name a new folder"):
        write(shape("empty").folder, tmp_path / "paper.docx")
    study = shutil.copytree(shape("alone").folder, tmp_path / "study")
    (study / "north.psi.tsv").unlink()
    build(study)
    with pytest.raises(InputError, match="out of date"):
        write(study, tmp_path / "paper")
    assert not (tmp_path / "paper").exists()


def test_results_of_other_code_are_refused(shape, tmp_path, monkeypatch):
    study = shape("empty").folder
    monkeypatch.setattr("splicesig.resources.export.report_content.versions", lambda: {"code": "later"})
    with pytest.raises(InputError, match="from an earlier release"):
        write(study, tmp_path / "paper")
