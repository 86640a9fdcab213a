"""Files in and out. Each format is one module that reads a file as a table, or writes records, or both."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO

from rubricator.core.formats import (
    bibtex_format,
    csv_format,
    docx_format,
    email_format,
    endnote_format,
    excel_format,
    fasttext_format,
    html_format,
    json_format,
    jsonl_format,
    parquet_format,
    pdf_format,
    ris_format,
    survey_format,
    text_format,
    transcript_format,
    workbook,
)
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import ExportLayout, Record, Table
from rubricator.core.formats.tools import doccano, label_studio, spacy
from rubricator.core.formats.trees import label_studio_config
from rubricator.core.util.errors import Remedy, RubricatorError

Write = Callable[[IO[bytes], Iterable[Record], ExportLayout], None]


@dataclass(frozen=True)
class Reader:
    title: str
    suffixes: tuple[str, ...]
    read: Callable[[InputFile, ReadOptions], Table]
    holds_documents: bool = False  # and not rows; in a folder, such files are the rows of one table


@dataclass(frozen=True)
class Writer:
    title: str
    suffixes: tuple[str, ...]  # the first is the usual one
    write: Write
    companion: tuple[str, Write] | None = None  # a second file beside the first: its ending, and its writer
    says_unknown: bool = True  # or else a partly decided document is written as undecided

    def companion_of(self, target: Path) -> Path | None:
        stem = PurePath(target.name.removesuffix(".gz")).stem
        return target.with_name(stem + self.companion[0]) if self.companion else None


def _read_delimited(file: InputFile, options: ReadOptions) -> Table:
    table = csv_format.read(file, options)
    if options.format or file.suffix not in READERS["excel"].suffixes:
        return table
    return replace(table, notes=(f"{file.name} holds plain text, so it is read as CSV or TSV.", *table.notes))


READERS = {
    "csv": Reader("CSV or TSV", (".csv", ".tsv", ".tab"), _read_delimited),
    "excel": Reader("Excel or OpenDocument", (".xlsx", ".xlsm", *workbook.OLDER_SUFFIXES), excel_format.read),
    "parquet": Reader("Parquet", (".parquet", ".pq"), parquet_format.read),
    "json": Reader("JSON or JSONL", (".json", ".jsonl", ".ndjson"), json_format.read),
    "spss": Reader("SPSS", (".sav", ".zsav", ".por"), survey_format.read_spss),
    "stata": Reader("Stata", (".dta",), survey_format.read_stata),
    "ris": Reader("RIS, PubMed, Web of Science or EndNote", (".ris", ".nbib", ".ciw", ".enw"), ris_format.read),
    "bibtex": Reader("BibTeX", (".bib", ".bibtex"), bibtex_format.read),
    "endnote-xml": Reader("EndNote XML", (), endnote_format.read),  # known by its content: other XML is no table
    "fasttext": Reader("fastText", (".ft", ".fasttext", ".train", ".valid", ".test"), fasttext_format.read),
    "text": Reader("Text, as one document", (".txt", ".md", ".markdown", ".text", ".rst"), text_format.read, True),
    "lines": Reader("Text, a document a line", (), text_format.read_lines, True),
    "paragraphs": Reader("Text, a document a paragraph", (), text_format.read_paragraphs, True),
    "html": Reader("HTML", (".html", ".htm", ".xhtml"), html_format.read, True),
    "pdf": Reader("PDF", (".pdf",), pdf_format.read, True),
    "docx": Reader("Word", (".docx",), docx_format.read, True),
    "email": Reader("E-mail", (".eml",), email_format.read, True),
    "mbox": Reader("Mailbox", (".mbox",), email_format.read_mailbox, True),
    "transcript": Reader("Transcript or subtitles", transcript_format.SUFFIXES, transcript_format.read, True),
}
# Where two share an ending, it stands for the first.
WRITERS = {
    "csv": Writer("CSV", (".csv",), csv_format.write),
    "excel": Writer("Excel", (".xlsx",), excel_format.write),
    "jsonl": Writer("JSON Lines", (".jsonl", ".ndjson"), jsonl_format.write),
    "json": Writer("JSON", (".json",), json_format.write),
    "tsv": Writer("TSV", (".tsv",), csv_format.write_tabs),
    "parquet": Writer("Parquet", (".parquet",), parquet_format.write),
    "label-studio": Writer("Label Studio", (".json",), label_studio.write, (".config.xml", label_studio_config.write)),
    "doccano": Writer("doccano", (".jsonl",), doccano.write, says_unknown=False),
    "spacy": Writer("spaCy", (".jsonl",), spacy.write),
    "fasttext": Writer(
        "fastText", (".txt",), fasttext_format.write, (".rows.csv", csv_format.write), says_unknown=False
    ),
    "ris": Writer("RIS", (".ris",), ris_format.write, says_unknown=False),
}
READER_SUFFIXES = tuple(suffix for reader in READERS.values() for suffix in reader.suffixes)
SUFFIXES = (*READER_SUFFIXES, ".xml", ".zip")
_SAVE_AS = {
    ".numbers": ".xlsx",
    ".doc": ".docx",
    ".odt": ".docx",
    ".rtf": ".docx",
    ".msg": ".eml",
}


def reader_name(file: InputFile, named: str | None = None) -> str:
    readers = {name: reader.suffixes for name, reader in READERS.items()}
    if named:
        return _named(named, readers)
    if file.suffix in _SAVE_AS:
        raise RubricatorError(f"{file.name} is of a kind that cannot be read. Save it as {_SAVE_AS[file.suffix]}.")
    return _by_suffix(file.name, file.suffix, readers)


def writer_for(target: Path, named: str | None = None) -> Writer:
    writers = {name: writer.suffixes for name, writer in WRITERS.items()}
    suffix = PurePath(target.name.lower().removesuffix(".gz")).suffix
    return WRITERS[_named(named, writers) if named else _by_suffix(target.name, suffix, writers)]


def _named(named: str, formats: dict[str, tuple[str, ...]]) -> str:
    """By its name, however that is spaced, or by one of its endings."""
    key = re.sub(r"[\W_]", "", named.lower())
    by_key = {suffix[1:]: name for name, suffixes in reversed(formats.items()) for suffix in suffixes}
    by_key |= {name.replace("-", ""): name for name in formats}
    if key not in by_key:
        raise RubricatorError(f"There is no format named '{named}'. Choose one of {', '.join(formats)}.")
    return by_key[key]


def _by_suffix(file_name: str, suffix: str, formats: dict[str, tuple[str, ...]]) -> str:
    for name, suffixes in formats.items():
        if suffix in suffixes:
            return name
    usual = dict.fromkeys(suffixes[0] for suffixes in formats.values() if suffixes)
    raise RubricatorError(
        f"Cannot tell the format of {file_name}: its name must end in {', '.join(usual)} or the like. "
        "Rename it, or name its format.",
        remedy=Remedy.NAME_FORMAT,
    )
