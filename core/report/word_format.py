"""A report as a Word document, whose styles a person can change."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import IO, Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Inches, Pt, RGBColor

from rubricator.core.report.blocks import Block, Chart, Heading, Link, Paragraph, Quote, Table, anchor_of
from rubricator.core.report.charts import as_image
from rubricator.core.util.progress import Progress, Step

_PAGE, _MARGIN = (21.0, 29.7), 2.0  # centimetres, for A4
_CHARACTER, _PADDING, _LEAST_NAMES = 0.19, 0.3, 4.0  # centimetres, in a table
_AMPLE_NAMES = 8.0
_SHORT_TABLE = 22  # rows
_LONGEST_HEADING = 14  # characters in one line
_RED, _BLACK, _GREY = "B3311F", "22201D", "5D5952"
_SHADES = ("D9ECF9", "FBE3D5")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# A style's size in points, its colour, and the space before and after it.
_STYLES = {
    "Normal": (10, _BLACK, 0, 6),
    "Title": (22, _RED, 0, 4),
    "Heading 1": (15, _RED, 14, 4),
    "Heading 2": (12, _BLACK, 12, 3),
    "Heading 3": (10.5, _BLACK, 10, 2),
    "List Bullet": (10, _BLACK, 0, 6),
    "Contents": (9.5, _BLACK, 0, 2),
    "Quote": (9.5, _BLACK, 0, 5),
    "Note": (8.5, _GREY, 4, 6),
    "Table text": (8.5, _BLACK, 1, 1),
    "Table figure": (8.5, _BLACK, 1, 1),
}


def write_word(out: IO[bytes], title: str, blocks: Sequence[Block], progress: Progress) -> None:
    document = _empty_document(title)
    for at, block in enumerate(blocks):
        progress(Step("Writing the report", at, len(blocks)))
        match block:
            case Heading():
                heading = document.add_heading(_clean(block.text), block.level)
                heading.paragraph_format.page_break_before = block.starts_page
                if block.level == 1:
                    heading._p.insert(1, _element("w:bookmarkStart", id=str(at), name=anchor_of(block.text)))
                    heading._p.append(_element("w:bookmarkEnd", id=str(at)))
            case Link():
                paragraph, link = (
                    document.add_paragraph(style="Contents"),
                    _element("w:hyperlink", anchor=anchor_of(block.heading)),
                )
                name = paragraph.add_run(_clean(block.heading))
                name.underline, name.font.color.rgb = True, RGBColor.from_string(_RED)
                link.append(name._r)
                paragraph._p.append(link)
                paragraph.add_run(f"  {block.about}")
            case Paragraph():
                paragraph = document.add_paragraph(
                    style="Note" if block.is_note else "List Bullet" if block.is_item else "Normal"
                )
                paragraph.add_run(f"{_clean(block.lead)} " * bool(block.lead)).bold = True
                paragraph.add_run(_clean(block.text))
                following = blocks[at + 1] if at + 1 < len(blocks) else None
                paragraph.paragraph_format.keep_with_next = isinstance(following, Chart | Table) or not block.text
            case Quote():
                paragraph = document.add_paragraph(f"“{_clean(block.text)}”", "Quote")
                source = paragraph.add_run(f"\n{_clean(block.source)}" * bool(block.source))
                source.italic, source.font.size, source.font.color.rgb = False, Pt(8.5), RGBColor.from_string(_GREY)
            case Chart():
                image = io.BytesIO(as_image(block.figure, "png"))
                picture = document.add_picture(image, width=Inches(block.figure.get_figwidth()))
                picture._inline.docPr.set("descr", _clean(block.description))
            case Table():
                _add_table(document, block)
    document.save(out)


def _empty_document(title: str) -> Any:
    document = Document()
    about, page = document.core_properties, document.sections[0]
    about.title, about.author, about.comments = _clean(title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = map(Cm, _PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN)
    for name, (size, colour, before, after) in _STYLES.items():
        style = (
            document.styles[name]
            if name in document.styles
            else document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        )
        for inherited in style.element.xpath("w:rPr/w:rFonts | w:pPr/w:pBdr"):
            inherited.getparent().remove(inherited)
        style.font.name, style.font.size, style.font.color.rgb = "Arial", Pt(size), RGBColor.from_string(colour)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
    document.styles["Table figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    quote = document.styles["Quote"].paragraph_format
    quote.left_indent, quote.keep_together = Cm(0.5), True
    footer = page.footer.paragraphs[0]
    footer.style = document.styles["Table figure"]
    number = _element("w:fldSimple", instr="PAGE")
    number.append(footer.add_run("1")._r)
    footer._p.append(number)
    return document


def _add_table(document: Any, table: Table) -> None:
    widths = _column_widths(table)
    made = document.add_table(0, len(widths))
    made.autofit = False
    for column, width in zip(made.columns, widths, strict=True):
        column.width = Cm(width)
    borders = _element("w:tblBorders")
    borders.extend(_element(f"w:{side}", val="single", sz="4", color="DEDBD4") for side in ("bottom", "insideH"))
    margins = _element("w:tblCellMar")
    margins.extend(_element(f"w:{side}", w="57", type="dxa") for side in ("left", "right"))  # a millimetre
    layout = made._tbl.tblPr.find(qn("w:tblLayout"))
    layout.addprevious(borders)
    layout.addnext(margins)
    # Looking a style up by its name for each cell would take most of the time.
    text_style, figure_style = (document.styles[name].style_id for name in ("Table text", "Table figure"))
    shades = dict(zip("▼▲" if table.is_lower_better else "▲▼", _SHADES, strict=True))
    # A short table stays on one page, and no heading is left alone at the foot of a page.
    kept_together = len(table.rows) if len(table.rows) <= _SHORT_TABLE else 3
    for at, texts in enumerate([table.headings, *table.rows]):
        row = made.add_row()
        row._tr.get_or_add_trPr().extend(map(_element, ["w:cantSplit", *["w:tblHeader"] * (not at)]))
        for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph, is_figure = cell.paragraphs[0], place >= table.text_columns
            paragraph._p.style = figure_style if is_figure else text_style
            run, shade = paragraph.add_run(_clean(text)), "F1EFEA" if not at else is_figure and shades.get(text[:1])
            if shade:
                run.bold = True
                cell._tc.get_or_add_tcPr().append(_element("w:shd", val="clear", color="auto", fill=shade))
            if not place and at < kept_together:
                paragraph.paragraph_format.keep_with_next = True
            if at and not place and table.depths and table.depths[at - 1]:
                paragraph.paragraph_format.left_indent = Cm(0.4 * table.depths[at - 1])
    document.add_paragraph(style="Table text")  # or else two tables would join


def _column_widths(table: Table) -> list[float]:
    """Figures get the room that they need, and names the rest."""
    room, needed = _PAGE[0] - 2 * _MARGIN, []
    for place, heading in list(enumerate(table.headings))[table.text_columns :]:
        in_heading = max(min(len(heading), _LONGEST_HEADING), *map(len, heading.split() or [""]))
        needed.append(
            _PADDING
            + _CHARACTER
            * max(
                in_heading, *(len(row[place]) + row[place].count("▲") + row[place].count("▼") for row in table.rows), 0
            )
        )
    most, least = ((room - names * table.text_columns) / max(1, sum(needed)) for names in (_LEAST_NAMES, _AMPLE_NAMES))
    squeeze = min(most, max(1, min(least, 2)))
    figures = [each * squeeze for each in needed]
    return [(room - sum(figures)) / table.text_columns] * table.text_columns + figures


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)
