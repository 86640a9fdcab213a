"""The text of a PDF file, with what was typed into its form."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import MAX_DOCUMENT_CHARACTERS, Table
from rubricator.core.formats.text_format import one_document
from rubricator.core.util.errors import RubricatorError

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads
_HYPHEN_AT_LINE_END = "\ufffe"


def read(file: InputFile, options: ReadOptions) -> Table:
    from pypdfium2 import PdfDocument

    content, pages, length = file.read_whole(), [], 0
    with _ONE_AT_A_TIME, unreadable_as("a PDF", file), closing(PdfDocument(content)) as document:
        document.init_forms()
        for page in document:
            with closing(page):
                answers = _answers(document.formenv, page) if document.formenv else ()
                pages.append("\n".join([page.get_textpage().get_text_range().strip(), *answers]).strip())
            if (length := length + len(pages[-1])) > MAX_DOCUMENT_CHARACTERS:
                break
    if not length:
        raise RubricatorError(f"{file.name} has no text, so it is probably a scan. Run it through OCR first.")
    blank = pages.count("")
    note = f"{blank} of the {len(pages)} pages of {file.name} have no text, and may be scans."
    text = "\n\n".join(filter(None, pages)).replace("\r\n", "\n").replace("\r", "\n").replace(_HYPHEN_AT_LINE_END, "")
    return one_document(file, text, notes=(note,) if blank else ())


def _answers(form: Any, page: Any) -> Iterator[str]:
    """A ticked box says nothing by itself, so it comes with its field's name."""
    from pypdfium2 import raw

    def text_from(getter: Any, field: Any) -> str:
        buffer = ctypes.create_string_buffer(size := getter(form, field, None, 0))
        getter(form, field, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
        return buffer.raw.decode("utf-16-le", "replace").strip("\0 ")

    for place in range(raw.FPDFPage_GetAnnotCount(page)):
        field = raw.FPDFPage_GetAnnot(page, place)
        value = text_from(raw.FPDFAnnot_GetFormFieldValue, field)
        if raw.FPDFAnnot_GetFormFieldType(form, field) in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            name = text_from(raw.FPDFAnnot_GetFormFieldName, field)
            value = f"{name}: {value}" if raw.FPDFAnnot_IsChecked(form, field) else ""
        raw.FPDFPage_CloseAnnot(field)
        if value:
            yield value
