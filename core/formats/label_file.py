"""A label tree as a file: a table, a list, a Label Studio config or a SKOS vocabulary."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from rubricator.core.errors import RubricatorError, explain_os_errors
from rubricator.core.files import replacing
from rubricator.core.formats import csv_format, excel_format
from rubricator.core.formats.columns import ReadOptions, level_columns
from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.text_file import TextFile
from rubricator.core.formats.trees import label_studio_config, outline, skos, table
from rubricator.core.labels import MAX_LABELS, Codebook, LabelPath, LabelTree, checked_guideline

MAX_BYTES = 20 * 10**6
TREE_SUFFIXES = (*skos.SYNTAXES, ".xml")  # files that can only be a tree, and never documents
_HEADING = re.compile(rf'(^|[,;\t|])\s*"?({"|".join(table.NAME_HEADINGS)})"?\s*($|[,;\t|])', re.IGNORECASE)


def read_label_file(path: Path, language: str | None = None, encoding: str | None = None) -> Codebook:
    """Each label's description, in the file's order. `language` chooses among a SKOS vocabulary's names."""
    file = InputFile.at(path)
    descriptions = Codebook()
    for label_path, description, *guideline in _entries(file, language, encoding):
        if label_path:
            descriptions[label_path] = descriptions.get(label_path) or description.strip()
            if any(guideline):
                descriptions.guidelines.setdefault(label_path, checked_guideline(*guideline))
        if len(descriptions) > MAX_LABELS:
            raise RubricatorError(f"{file.name} has over {MAX_LABELS:,} labels, the most that a project may have.")
    if not descriptions:
        raise RubricatorError(f"{file.name} holds no labels. Write one path a line, such as Billing/Refund.")
    return descriptions


def write_label_file(tree: LabelTree, target: Path) -> None:
    columns = 3 if any(label.guideline for label in tree) else 2
    cells = ((tree.path(label.id), label.description, label.guideline) for label in tree)
    rows = [row[:columns] for row in (("label", "description", "guideline"), *cells)]
    if target.suffix.lower() not in (".csv", ".tsv"):
        raise RubricatorError(f"A label tree is written as a table. Give {target.name} the ending .csv or .tsv.")
    with explain_os_errors(f"write {target}"), replacing(target) as draft, draft.open("wb") as out:
        csv_format.write_rows(out, rows, "\t" if target.suffix.lower() == ".tsv" else ",")


def _entries(
    file: InputFile, language: str | None, encoding: str | None
) -> Iterator[tuple[LabelPath, str, *tuple[str, ...]]]:
    """A path, a description and, from a table, a guideline."""
    content, options = file.read_whole(MAX_BYTES), ReadOptions(encoding=encoding, also_expected=table.HEADINGS)
    if file.suffix == ".xlsx":
        return table.read_codebook(excel_format.read(file, options), file.name)
    if skos.SYNTAXES.get(file.suffix, "xml") == "xml" and file.suffix in TREE_SUFFIXES:
        with unreadable_as("a Label Studio config or a SKOS vocabulary", file):
            root = ElementTree.fromstring(content)
            is_rdf = root.tag.endswith("}RDF")
            return iter(list(skos.read(content, "xml", language) if is_rdf else label_studio_config.read(root)))
    text = TextFile(file, encoding).read(MAX_BYTES)
    if file.suffix in skos.SYNTAXES:
        with unreadable_as("a SKOS vocabulary", file):
            return iter(list(skos.read(text, "turtle", language)))
    lines = text.split("\n")
    return table.read_codebook(csv_format.read(file, options), file.name) if _is_table(lines) else outline.read(lines)


def _is_table(lines: list[str]) -> bool:
    """In a plain list, a later line that says only "label" is a label."""
    top = list(islice(filter(str.strip, lines), 20))
    if top and _HEADING.search(top[0]) and top[0].strip().lower() not in table.NAME_HEADINGS[2:]:
        return True
    return any(
        (_HEADING.search(line) and "description" in line.lower())
        or level_columns(re.split(r'"?[,;\t|]"?', line.strip('" ')))
        for line in top
    )
