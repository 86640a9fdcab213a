import csv

import openpyxl
from corpus import ids_of

from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.io.original_export import export_original

TABLE = "Comment,Ward\nmoney back,A\n,B\nlate,A\nhalf read,B\nunread,A\nnothing fits,B\n"


def coded(project, tmp_path):
    (tmp_path / "mine.csv").write_text(TABLE)
    import_files(project, [Source(tmp_path / "mine.csv")])
    project.review(1, ids_of(project, "Billing/Refund", "Praise"))
    project.bulk.replace_machine_labels({2: ids_of(project, "Shipping/Delay")}, "")
    project.bulk.add_label([3], *ids_of(project, "Billing/Invoice"))
    project.review(5, frozenset())


def test_each_label_has_a_one_a_zero_or_nothing_where_it_is_unknown(project, as_json, command, tmp_path):
    coded(project, tmp_path)
    as_json("export", project.folder, file := tmp_path / "wide.csv", "--original", "--wide")
    rows = list(csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))
    columns = {name: [row[f"Label = {name}"] for row in rows] for name in ("Billing", "Billing/Refund", "Shipping")}
    assert columns == {
        "Billing": ["1", "", "0", "1", "", "0"],
        "Billing/Refund": ["1", "", "0", "", "", "0"],
        "Shipping": ["0", "", "1", "", "", "0"],
    }
    assert "with --original" in command("export", project.folder, file, "--wide")[2]


def test_the_workbook_has_filters_and_counts_and_comes_back_in(project, tmp_path):
    coded(project, tmp_path)
    for _ in range(2):  # its two sheets do not protect it from the next export
        export_original(project, file := tmp_path / "wide.xlsx", wide=True)
    book = openpyxl.load_workbook(file)
    assert book.sheetnames == ["Documents", "Counts"]
    assert all(sheet.auto_filter.ref == sheet.dimensions for sheet in book)
    counts = {row[0]: row[1:6] for row in book["Counts"].values}
    assert (counts["Billing"], counts["Shipping/Delay"]) == ((2, 2, 0, 4, 0.5), (1, 0, 1, 3, 0.3333))
    before = [(each.labels, each.machine_labels, each.meta) for each in project.documents]
    source = Source(file)
    assert "The columns of 1 and 0" in " ".join(source.guesses) and "Only the sheet" not in " ".join(source.guesses)
    import_files(project, [source])
    assert [(each.labels, each.machine_labels, each.meta) for each in project.documents] == before
