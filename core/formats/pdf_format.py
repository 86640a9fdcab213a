"""The text of a PDF file."""

import threading
from contextlib import closing

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.columns import ReadOptions
from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.record import MAX_DOCUMENT_CHARACTERS, Table
from rubricator.core.formats.text_format import one_document

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads
_HYPHEN_AT_LINE_END = "\ufffe"


def read(file: InputFile, options: ReadOptions) -> Table:
    from pypdfium2 import PdfDocument

    content, pages, length = file.read_whole(), [], 0
    with _ONE_AT_A_TIME, unreadable_as("a PDF", file), closing(PdfDocument(content)) as document:
        for page in document:
            with closing(page):
                pages.append(page.get_textpage().get_text_range().strip())
            if (length := length + len(pages[-1])) > MAX_DOCUMENT_CHARACTERS:
                break
    if not length:
        raise RubricatorError(f"{file.name} has no text, so it is probably a scan. Run it through OCR first.")
    blank = pages.count("")
    note = f"{blank} of the {len(pages)} pages of {file.name} have no text, and may be scans."
    text = "\n\n".join(filter(None, pages)).replace("\r\n", "\n").replace(_HYPHEN_AT_LINE_END, "")
    return one_document(file, text, notes=(note,) if blank else ())
