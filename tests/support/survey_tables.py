"""Tables as people's programs save and read them, and a survey's answers."""

import csv
import random
from datetime import date, timedelta

import openpyxl
import pyarrow.parquet

from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.io.original_export import export_original

STOCK = ("good", "good", "n/a", "Did not answer", "Thanks", "")
_WORDS = "ferry pier crew ticket queue late cold kind gate lamp deck lift ramp tea seat sign fare bell map dog"


def write_table(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if cell == "" else cell for cell in row])
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return path


def read_table(path):
    if path.suffix == ".xlsx":
        return [list(row) for row in openpyxl.load_workbook(path).active.values]
    if path.suffix == ".parquet":
        table = pyarrow.parquet.read_table(path)
        return [table.column_names, *(list(row.values()) for row in table.to_pylist())]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def bring(project, name, rows, options=None, **flags):
    return import_files(project, [Source(write_table(project.folder.parent / name, rows), options)], **flags)


def given_back(project, width, ending=".csv"):
    """The rows of the table given back, with its header, in its first columns."""
    export_original(project, target := project.folder.parent / f"given back{ending}")
    return [row[:width] for row in read_table(target)]


def month_of_answers(month, count, chance=None, stock=0.7):
    """Rows of a date, a rating and an answer. Most answers are stock phrases or blank."""
    chance = chance or random.Random(month)
    days = sorted(date(2026, month, 1) + timedelta(chance.randrange(28)) for _ in range(count))

    def answer():
        return chance.choice(STOCK) if chance.random() < stock else " ".join(chance.sample(_WORDS.split(), 9))

    return [[day.isoformat(), str(chance.randint(1, 5)), answer()] for day in days]
