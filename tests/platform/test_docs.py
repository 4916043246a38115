import re
from pathlib import Path

import pytest

from splicesig.cli import manual as command_manual
from splicesig.sql import manual
from splicesig.study.cohort import Cohort
from splicesig.study.load import load_study
from splicesig.study.signature import SignatureSpec
from splicesig.study.study import Study

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_tables_page_is_what_make_docs_writes():
    assert (ROOT / "docs/reference/tables.md").read_text() == manual.page() + "\n"


def test_the_commands_page_is_what_make_docs_writes():
    assert (ROOT / "docs/reference/commands.md").read_text() == command_manual.page() + "\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_five_parts_and_each_part_lists_its_pages():
    parts = {"tutorial.md", "concepts.md", "guides/index.md", "reference/index.md", "evidence/index.md"}
    assert parts <= set(re.findall(r"\(docs/([\w/-]+\.md)", PAGES[0].read_text()))
    for part in ("guides", "reference", "evidence"):
        index, pages = ROOT / "docs" / part / "index.md", {page.name for page in ROOT.glob(f"docs/{part}/*.md")}
        assert set(re.findall(r"\(([\w-]+\.md)", index.read_text())) == pages - {"index.md"}


def test_the_study_file_page_has_every_key_and_a_valid_example(tmp_path):
    page = (ROOT / "docs/reference/study-file.md").read_text()
    assert [
        key for model in (Study, Cohort, SignatureSpec) for key in model.model_fields if f"`{key}`" not in page
    ] == []
    (tmp_path / "study.yaml").write_text(re.search(r"(?s)```yaml\n(.*?)```", page)[1])
    assert list(load_study(tmp_path / "study.yaml").cohorts) == ["coad", "ours"]
