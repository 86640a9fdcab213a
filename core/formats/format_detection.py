"""Which reader a file needs, where its ending alone does not tell."""

import re
from contextlib import suppress
from itertools import islice

from rubricator.core.formats import (
    READER_SUFFIXES,
    READERS,
    bibtex_format,
    endnote_format,
    fasttext_format,
    reader_name,
)
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.tagged_references import dialect_of
from rubricator.core.formats.text_file import TextFile
from rubricator.core.util.errors import RubricatorError

_NOT_TEXT = {
    suffix
    for name in ("excel", "parquet", "spss", "stata", "pdf", "docx", "email", "mbox")
    for suffix in READERS[name].suffixes
}
_BIBTEX_OPENING = re.compile(r"(\s*(%.*|Scopus\r?|EXPORT DATE:.*)\n)*\s*@")
# Zip, Excel 97, Excel 2 to 4, and the web pages and XML that some programs save under a workbook's name.
_WORKBOOK_OPENING = re.compile(rb"PK[\x03\x05]|\xd0\xcf\x11\xe0|\x09[\0\x02\x04\x08].\0|[\xef\xbb\xbf\xff\xfe\0\s]*<")


def detect_format(file: InputFile, options: ReadOptions) -> str:
    if options.format:
        return reader_name(file, options.format)
    name = _kind_of_references(file, options) or reader_name(file)
    if name == "excel" and is_text_named_as_workbook(file):
        return "csv"
    return _kind_of_text(file, options) if name == "text" and file.suffix == ".txt" else name


def is_table_in_text(file: InputFile, options: ReadOptions) -> bool:
    with suppress(RubricatorError):
        is_table = file.suffix == ".txt" and not options.format and _kind_of_text(file, options) != "text"
        return is_table or (not options.format and bool(_kind_of_references(file, options)))
    return False


def is_text_named_as_workbook(file: InputFile) -> bool:
    """Many systems export text under the ending .xls, because Excel opens it."""
    with suppress(RubricatorError):  # such as a file that is not text
        with file.open() as content:
            if _WORKBOOK_OPENING.match(content.read(1000)):
                return False
        first = next(filter(str.strip, TextFile(file).lines()), "")
        return "\0" not in first and first.endswith(("\n", "\r"))
    return False


def _kind_of_references(file: InputFile, options: ReadOptions) -> str | None:
    """Databases and reference managers give such files all kinds of endings."""
    if file.suffix == ".xml" and endnote_format.is_endnote_xml(file):
        return "endnote-xml"
    with suppress(RubricatorError):  # such as a file that is not text
        top = [] if file.suffix in _NOT_TEXT else list(islice(TextFile(file, options.encoding).lines(), 20))
        may_quote_one = file.suffix in READER_SUFFIXES and file.suffix != ".txt"
        written = "".join(top).lstrip()
        if (dialect := dialect_of(top)) and (not may_quote_one or dialect.line.match(written)):
            return "ris"
        if not may_quote_one and _BIBTEX_OPENING.match(written) and bibtex_format.SURE_SIGN.search(written):
            return "bibtex"
    return None


def _kind_of_text(file: InputFile, options: ReadOptions) -> str:
    """fastText's files end in .txt, and so do the tables that spreadsheets save with tabs."""
    top = list(islice(TextFile(file, options.encoding).lines(), 200))
    if top and top[0].startswith("WEBVTT"):
        return "transcript"
    if any(fasttext_format.LABEL.match(line.lstrip('"')) for line in top) or (
        top and all(fasttext_format.LABEL.search(line) for line in top if line.strip())
    ):
        return "fasttext"
    has_header = any(
        len(cells := line.split("\t")) > 1
        and options.expected_keys & {cell.strip().strip('"').casefold() for cell in cells}
        for line in top[:5]
    )
    has_header = has_header and sum("\t" in line for line in top) > len(top) / 2
    return "csv" if has_header or options.delimiter or (options.text_columns or ("text",)) != ("text",) else "text"
