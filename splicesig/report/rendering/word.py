"""Writing the report's blocks to a Word file."""

import io
import re
from collections.abc import Iterable

import docx
import numpy as np
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Emu, Inches, Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from splicesig.report.blocks import Answer, Block, Cell, Row, Section, Table, Text
from splicesig.report.drawing import Drawn
from splicesig.report.rendering.numbering import Numbering

FONT = "Times New Roman"
TEXT_WIDTH, FIGURE_HEIGHT = Mm(170), Mm(215)
CHARACTERS_ACROSS = 112
"""How many characters of a table's text fit in `TEXT_WIDTH`."""
_SIZES = {"Normal": 11, "Title": 18, "Heading 1": 14, "Heading 2": 12, "Heading 3": 11}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RULES = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in ("top", "bottom"))


class Word:
    """One Word file, written from the top down."""

    def __init__(self, title: str, numbering: Numbering) -> None:
        self._file, self._numbering = docx.Document(), numbering
        page, about = self._file.sections[0], self._file.core_properties
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
        page.footer.paragraphs[0]._p.append(
            parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r/></w:fldSimple>')
        )
        page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        about.title, about.author, about.comments = _plain(title)[:255], "", ""
        for name, size in _SIZES.items():
            style = self._file.styles[name]
            style.element.get_or_add_rPr().clear()  # The template's theme fonts would overrule a name.
            style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(size), RGBColor(0, 0, 0)
            style.font.bold, style.font.italic = name not in ("Normal", "Heading 3"), name == "Heading 3"
        self.heading(title, 0)

    def heading(self, title: str, level: int, new_page: bool = False) -> None:
        self._file.add_heading(_plain(title), min(level, 3)).paragraph_format.page_break_before = new_page

    def prose(self, blocks: Iterable[Block], level: int) -> None:
        """Write the blocks' headings and paragraphs. A numbered table or figure has its place at the end."""
        for block in blocks:
            if isinstance(block, Section):
                self.heading(block.title, level)
                self.prose(block.blocks, level + 1)
            elif isinstance(block, Answer):
                _add(paragraph := self._file.add_paragraph(), f"{block.question} ").bold = True
                _add(paragraph, f"{block.answer} {self._cited(block.detail)}".strip().replace("`", ""))
            elif isinstance(block, Text):
                text = self._cited(block)
                _add(self._file.add_paragraph(), text.replace("`", "") if block.style == "warning" else text)
            elif isinstance(block, Table) and not block.label:
                self.table(block)

    def _cited(self, text: Text) -> str:
        named = self._named(text.see)
        return f"{text.text.removesuffix('.')} ({named})." if named else text.text

    def _named(self, keys: Iterable[str]) -> str:
        return "; ".join(target.label for target in self._numbering.see(list(keys)))

    def table(self, table: Table) -> None:
        if table.label:
            _add(caption := self._file.add_paragraph(), f"{table.label}. {table.title}").bold = True
            caption.paragraph_format.keep_with_next, caption.paragraph_format.space_before = True, Pt(14)
        rows = [Row(table.header, "lead"), *table.rows]
        grid, widths = self._file.add_table(0, len(table.header)), self._widths(table)
        grid.autofit = False
        grid._tbl.tblPr.find(f"{{{grid._tbl.nsmap['w']}}}tblLayout").addprevious(_xml("tblBorders", _RULES))
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = width
        for row in rows:
            line = grid.add_row()
            line._tr.get_or_add_trPr().append(_xml("cantSplit"))
            cells = line.cells if len(row.cells) > 1 else [line.cells[0].merge(line.cells[-1])]
            for at, (cell, value) in enumerate(zip(cells, row.cells, strict=True)):
                paragraph = self._fill(cell, value, row.style in ("lead", "heading"))
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if at >= table.text_columns else WD_ALIGN_PARAGRAPH.LEFT
                paragraph.paragraph_format.left_indent = Mm(4 if row.style == "level" and not at else 0)
                paragraph.paragraph_format.keep_with_next = len(rows) < 36 and bool(table.label)
        grid.rows[0]._tr.trPr.append(_xml("tblHeader"))
        for cell in grid.rows[0].cells:
            cell._tc.get_or_add_tcPr().append(_xml("tcBorders", _RULES))
        _add(self._file.add_paragraph(), table.note).font.size = Pt(9)

    def _text(self, value: Cell | str) -> str:
        if isinstance(value, str):
            return value
        return value.text + self._named(value.see) + (f"\n{value.note}" if value.note else "")

    def _fill(self, cell: _Cell, value: Cell | str, bold: bool) -> Paragraph:
        run = _add(paragraph := cell.paragraphs[0], self._text(value))
        run.bold, run.font.size = bold, Pt(9)
        paragraph.paragraph_format.space_after = paragraph.paragraph_format.space_before = Pt(1)
        paragraph.paragraph_format.line_spacing = 1
        return paragraph

    def _widths(self, table: Table) -> list[Emu]:
        """Return column widths: each holds its longest word, and the rest goes to those whose texts would wrap."""
        full = [table.header, *(row.cells for row in table.rows if len(row.cells) > 1)]
        columns = [[self._text(value) for value in cells] for cells in zip(*full, strict=True)]
        least = np.array([3 + 1.15 * max(map(len, " ".join(texts).split() or [""])) for texts in columns]).clip(max=30)
        more = (np.array([3 + min(45, max(map(len, texts[1:] or texts))) for texts in columns]) - least).clip(0.1)
        needs = least + more * np.clip((CHARACTERS_ACROSS - least.sum()) / more.sum(), 0, 1)
        return [Emu(int(TEXT_WIDTH * need / needs.sum())) for need in needs]

    def figure(self, drawn: Drawn, png: bytes) -> None:
        """Add a figure's picture at its own size, or as large as the page allows, over its legend."""
        paragraph, (target,) = self._file.add_paragraph(), self._numbering.see([drawn.path])
        picture = paragraph.add_run().add_picture(io.BytesIO(png), Inches(drawn.inches))
        scale = min(1, TEXT_WIDTH / picture.width, FIGURE_HEIGHT / picture.height)
        picture.width, picture.height = Emu(int(scale * picture.width)), Emu(int(scale * picture.height))
        paragraph.paragraph_format.keep_with_next = True
        _add(legend := self._file.add_paragraph(), f"{target.label}. {drawn.title}. ").bold = True
        _add(legend, drawn.caption)
        legend.paragraph_format.keep_together = True

    def saved(self) -> bytes:
        self._file.save(buffer := io.BytesIO())
        return buffer.getvalue()


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _add(paragraph: Paragraph, text: str) -> Run:
    return paragraph.add_run(_plain(text))


def _xml(name: str, inside: str = "") -> object:
    """Return an XML element for which python-docx has no property."""
    return parse_xml(f"<w:{name} {nsdecls('w')}>{inside}</w:{name}>")
