"""Files in and out. Each format is one module that reads a file as a table and writes records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from rubricator.core.errors import RubricatorError
from rubricator.core.formats import csv_format, jsonl_format
from rubricator.core.formats.record import ExportLayout, Record, Table
from rubricator.core.formats.text_file import TextFile


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[TextFile, Sequence[str]], Table]  # takes the column names to look for
    write: Callable[[TextIO, Iterable[Record], ExportLayout], None]


FORMATS = {
    "jsonl": Format((".jsonl", ".ndjson"), jsonl_format.read, jsonl_format.write),
    "csv": Format((".csv",), csv_format.read, csv_format.write),
    "tsv": Format((".tsv",), csv_format.read, csv_format.write_tabs),
}
SUFFIXES = tuple(suffix for each in FORMATS.values() for suffix in each.suffixes)


def format_of(path: Path) -> Format:
    name = path.name.lower().removesuffix(".gz")
    for candidate in FORMATS.values():
        if name.endswith(candidate.suffixes):
            return candidate
    raise RubricatorError(
        f"Cannot tell the format of {path.name}: its name must end in {', '.join(SUFFIXES)}, with .gz if it is gzipped."
    )
