"""Which reader a file needs, where its ending alone does not tell."""

from contextlib import suppress
from itertools import islice

from rubricator.core.errors import RubricatorError
from rubricator.core.formats import READERS, SUFFIXES, fasttext_format, reader_name
from rubricator.core.formats.columns import ReadOptions
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.tagged_references import dialect_of
from rubricator.core.formats.text_file import TextFile

_NOT_TEXT = {
    suffix for name in ("excel", "parquet", "pdf", "docx", "email", "mbox") for suffix in READERS[name].suffixes
}


def detect_format(file: InputFile, options: ReadOptions) -> str:
    has_references = not options.format and _holds_references(file, options)
    name = "ris" if has_references else reader_name(file, options.format)
    return _kind_of_text(file, options) if name == "text" and file.suffix == ".txt" and not options.format else name


def is_table_in_text(file: InputFile, options: ReadOptions) -> bool:
    with suppress(RubricatorError):
        is_table = file.suffix == ".txt" and not options.format and _kind_of_text(file, options) != "text"
        return is_table or (not options.format and _holds_references(file, options))
    return False


def _holds_references(file: InputFile, options: ReadOptions) -> bool:
    """Databases and reference managers give such files all kinds of endings."""
    with suppress(RubricatorError):  # such as a file that is not text
        top = [] if file.suffix in _NOT_TEXT else list(islice(TextFile(file, options.encoding).lines(), 20))
        may_quote_one = file.suffix in SUFFIXES and file.suffix != ".txt"
        if dialect := dialect_of(top):
            return not may_quote_one or bool(dialect.line.match("".join(top).lstrip()))
    return False


def _kind_of_text(file: InputFile, options: ReadOptions) -> str:
    """fastText's files end in .txt, and so do the tables that spreadsheets save with tabs."""
    top = list(islice(TextFile(file, options.encoding).lines(), 200))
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
