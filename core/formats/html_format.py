"""A web page's visible text."""

from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Table
from rubricator.core.formats.text_file import MAX_LINE_CHARACTERS, TextFile
from rubricator.core.formats.text_format import one_document

_WITHIN_WORDS = ("a", "b", "i", "u", "em", "strong", "span", "font", "mark", "sub", "sup", "wbr")


def read(file: InputFile, options: ReadOptions) -> Table:
    from w3lib.encoding import html_to_unicode

    if encoding := options.encoding:
        page = TextFile(file, encoding).read(MAX_LINE_CHARACTERS)
    else:
        encoding, page = html_to_unicode(None, file.read_whole(MAX_LINE_CHARACTERS))  # as a browser would
    with unreadable_as("HTML", file):
        return one_document(file, visible_text(page), encoding)


def visible_text(page: str) -> str:
    from html_text import extract_text, parse_html
    from lxml.etree import strip_tags

    tree = parse_html(page)
    strip_tags(tree, *_WITHIN_WORDS)  # the library would put a space at each
    return extract_text(tree)
