"""A label tree as a file. Its kind is told by its content, and a file of no known kind is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, islice
from pathlib import Path
from xml.etree import ElementTree

from rubricator.core.domain.labels import MAX_LABELS, Codebook, LabelPath, LabelTree, checked_guideline
from rubricator.core.formats import READERS, csv_format, endnote_format, excel_format
from rubricator.core.formats.column_guess import level_columns
from rubricator.core.formats.format_detection import is_text_named_as_workbook
from rubricator.core.formats.headings import listed
from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.text_file import TextFile
from rubricator.core.formats.trees import json_labels, label_studio_config, outline, refi_qda, skos, table
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.files import writing

MAX_BYTES = 20 * 10**6
TREE_SUFFIXES = (*skos.SYNTAXES, ".xml", ".qdc")  # of documents, only EndNote's have one of these
_LIST_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".lst", ".list", ".labels", ".csv", ".tsv", ".tab")
_HEADING = re.compile(rf'(^|[,;\t|])\s*"?({"|".join(table.NAME_HEADINGS)})"?\s*($|[,;\t|])', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_BETWEEN_CELLS = re.compile(r"\S\t+\S|[;|](?! )|,(?! |\d{3}\b)|^\|")  # in a name, a space follows a comma
_KINDS = "a table, a list, JSON, SKOS, a REFI-QDA codebook or a Label Studio config"

_Entries = Iterable[tuple[LabelPath, str, *tuple[str, ...]]]  # a path, a description and, from a table, a guideline


def read_label_file(path: Path, language: str | None = None, encoding: str | None = None) -> Codebook:
    """Each label's description, in the file's order. `language` chooses among a SKOS vocabulary's names."""
    file, descriptions = InputFile.at(path), Codebook()
    descriptions.file = path
    try:
        for label_path, description, *guideline in _entries(file, language, encoding, descriptions.notes):
            if label_path:
                descriptions[label_path] = descriptions.get(label_path) or description.strip()
                if any(guideline):
                    descriptions.guidelines.setdefault(label_path, checked_guideline(*guideline))
            if len(descriptions) > MAX_LABELS:
                raise RubricatorError(f"{file.name} has over {MAX_LABELS:,} labels, the most that a project may have.")
    except RubricatorError as error:  # the readers advise choices that only an import of documents offers
        if error.remedy is Remedy.NAME_ENCODING:
            raise RubricatorError(f"{file.name} has letters that cannot be read. Save it as UTF-8.") from error
        raise (_unknown(file) if error.remedy else error) from None
    if not descriptions:
        raise RubricatorError(f"{file.name} holds no labels. Write one path a line, such as Billing/Refund.")
    return descriptions


def is_label_tree(path: Path) -> bool:
    """Whether it can only be a tree, and never documents."""
    with suppress(RubricatorError):  # whoever reads it reports that
        if path.suffix.lower() == ".xml" and endnote_format.is_endnote_xml(InputFile.at(path)):
            return False
    return path.suffix.lower() in TREE_SUFFIXES


def write_label_file(tree: LabelTree, target: Path) -> None:
    columns = 3 if any(label.guideline for label in tree) else 2
    cells = ((tree.path(label.id), label.description, label.guideline) for label in tree)
    rows = [row[:columns] for row in (table.OWN_HEADINGS, *cells)]
    if target.suffix.lower() not in (".csv", ".tsv"):
        raise RubricatorError(f"A label tree is written as a table. Give {target.name} the ending .csv or .tsv.")
    with writing(target) as out:
        csv_format.write_rows(out, rows, "\t" if target.suffix.lower() == ".tsv" else ",")


def _entries(file: InputFile, language: str | None, encoding: str | None, notes: list[str]) -> _Entries:
    content, options = file.read_whole(MAX_BYTES), ReadOptions(encoding=encoding, also_expected=table.HEADINGS)
    if file.suffix in READERS["excel"].suffixes and not is_text_named_as_workbook(file):
        found = excel_format.read(file, options)
        notes += [f"The labels come from the sheet {listed(found.sheets[:1])}."] * (len(found.sheets) > 1)
        return table.read_codebook(found, file.name, notes)
    if skos.SYNTAXES.get(file.suffix, "xml") == "xml" and file.suffix in TREE_SUFFIXES:
        return _from_xml(file, content, language)
    text_file = TextFile(file, encoding)
    if not encoding and not text_file.encoding.startswith("utf"):
        notes.append(f"{file.name} is read as {text_file.encoding}. If letters look wrong, save it as UTF-8.")
    text = whole = text_file.read(MAX_BYTES)
    if file.suffix in (".md", ".markdown", ".txt") or whole.lstrip().startswith("```"):  # elsewhere they are in a cell
        text = outline.without_fences(whole)
    if file.suffix in skos.SYNTAXES or re.search(r"^(@prefix|PREFIX) \S*: <", text, re.MULTILINE):
        with unreadable_as("a SKOS vocabulary", file):
            return list(skos.read(text, "turtle", language))
    if re.match(r"\s*<[?!a-zA-Z]", re.sub(r"(?s)<!--.*?-->", "", text[:10_000])) and re.search("</|/>", text):
        return _from_xml(file, text.lstrip(), language)
    if file.suffix in READERS["json"].suffixes or re.match(r'\s*(\[\s*["{\[]|\{\s*")', text):
        return json_labels.read(text, file.name)
    if file.suffix not in (*_LIST_SUFFIXES, *READERS["excel"].suffixes):
        raise _unknown(file)
    lines = text.split("\n")
    kept = outline.without_comments(lines)
    if is_table := _is_table(kept, file.suffix):  # a cell may hold lines that start with #
        first = next(filter(None, map(str.strip, kept)))
        kept = list(dropwhile(lambda line: first not in line, lines))
    if skipped := whole.count("\n") + 1 - len(kept):
        notes.append(f"Comments and Markdown's fences are left out: {skipped:,} of the file's lines.")
    if not is_table:
        return outline.read(kept, notes)
    rows = InputFile.holding(file.name, "\n".join(kept).encode())
    return table.read_codebook(csv_format.read(rows, replace(options, encoding="utf-8")), file.name, notes)


def _from_xml(file: InputFile, content: bytes | str, language: str | None) -> _Entries:
    with unreadable_as("SKOS, a REFI-QDA codebook or a Label Studio config", file):
        root = ElementTree.fromstring(content)
        if root.tag.endswith("}RDF"):
            return list(skos.read(content, "xml", language))
        if root.find(".//{*}Codes") is not None:
            return list(refi_qda.read(root))
        if not (choices := list(label_studio_config.read(root))) and root.tag != "View":
            raise _unknown(file)
        return choices


def _unknown(file: InputFile) -> RubricatorError:
    return RubricatorError(f"{file.name} is no kind of label file that can be read. Save it as {_KINDS}.")


def _is_table(lines: list[str], suffix: str) -> bool:
    """By its headings or its cells. In a plain list, a later line that says only "label" is a label."""
    top = list(islice(filter(str.strip, lines), 200))
    if top and _HEADING.search(top[0]) and top[0].strip().lower() not in table.NAME_HEADINGS[2:]:
        return True
    if outline.has_memos(top):
        return False
    unquoted = [_QUOTED.sub("", line).strip() for line in top]
    with_cells = sum(bool(_BETWEEN_CELLS.search(line)) for line in unquoted)
    if with_cells > len(top) / 2 or (
        suffix == ".csv" and len(top) > 1 and all(re.search("[,;]", line) for line in unquoted)
    ):
        return True
    return any(
        (_HEADING.search(line) and "description" in line.lower())
        or level_columns(re.split(r'"?[,;\t|]"?', line.strip('" ')))
        for line in top[:20]
    )
