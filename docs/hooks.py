"""An MkDocs hook that makes pages of the Markdown files at the top of the repository."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
PAGES = {"README.md": "index.md", "CONTRIBUTING.md": "contributing.md", "CHANGELOG.md": "changelog.md"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Their links lead into docs/, which is the site's root."""
    for source, page in PAGES.items():
        text = (ROOT / source).read_text(encoding="utf-8").replace("](docs/", "](")
        for name, renamed in PAGES.items():
            text = text.replace(f"]({name}", f"]({renamed}")
        files.append(File.generated(config, page, content=text))
    return files
