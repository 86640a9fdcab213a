"""fastText's lines: `__label__a __label__b text`."""

import csv
import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import IO

from rubricator.core.domain.labels import format_path
from rubricator.core.formats.csv_rows import CsvDialect
from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import ExportLayout, Record, Row, RowProblem, Rows, Table
from rubricator.core.formats.text_file import TextFile, write_text

PREFIX = "__label__"
LABEL = re.compile(rf"(?<!\S){PREFIX}(\S+)[ \t]*")


def read(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)
    # doccano writes its lines as a CSV file of one column, so it quotes those with a comma or a line break.
    top = list(islice(text.lines(), 200))
    is_doccanos = any(line[0] == '"' for line in top) and all(len(cells) < 2 for _, cells in CsvDialect().parse(top))

    def rows() -> Rows:
        for number, line in (lines := enumerate(text.lines(), 1)):
            if line.startswith('"' if is_doccanos else f'"{PREFIX}'):
                with unreadable_as("fastText", file):
                    line = ",".join(next(csv.reader(chain([line], (more for _, more in lines)))))
            if fault := text.fault_in(line):
                yield RowProblem(number, fault)
            elif line.strip():
                yield Row(number, {"text": LABEL.sub("", line).strip(), "labels": LABEL.findall(line)})

    return Table(["text", "labels"], rows, encoding=text.encoding, tool="fastText")


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    """Only the labels of documents that people have decided whole. The export's companion has all else."""

    def line(record: Record) -> str:
        labels = (PREFIX + "_".join(format_path(path).split()) for path in record.labels if record.is_decided)
        words = record.text.replace("\0", " ").replace(PREFIX, "__label_ _").split()
        return " ".join([*labels, *words]) + "\n"

    write_text(out, map(line, records))
