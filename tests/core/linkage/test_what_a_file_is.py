import random

import pytest
from corpus import contents, ids_of
from survey_tables import bring, given_back, month_of_answers

from rubricator.core.diagnostics.project_check import check_project
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.row_links import UnclearFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.search.document_search import find_documents
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_back, hand_out, open_share

HEADER = ["Date", "Rating", "Comment"]
BY_COMMENT = ReadOptions(text_columns=("Comment",))
LONG = [f"The ferry from pier {number} left before the stated time" for number in ("one", "two", "three", "four")]


def outcome(report):
    (file,) = report.files
    return file.kind, file.new, file.known, file.changed


def in_shape(shape, month, rows):
    """With the columns that some survey tool would write."""
    return [
        {
            "dated": row,
            "rated": row[1:],
            "bare": row[2:],
            "numbered from one": [str(number), *row],
            "with ids": [f"R{month}-{number}", *row[1:]],
            "stamped": [f"{row[0]} 09:{number // 60:02}:{number % 60:02}", *row[1:]],
        }[shape]
        for number, row in enumerate(rows, 1)
    ]


HEADERS = {
    "dated": HEADER,
    "rated": HEADER[1:],
    "bare": HEADER[2:],
    "numbered from one": ["id", *HEADER],
    "with ids": ["id", *HEADER[1:]],
    "stamped": HEADER,
}


@pytest.mark.parametrize("shape", HEADERS)
@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_monthly_repeated_and_cumulative_files_leaves_each_row_once(project, shape, seed):
    chance, header, months, newest_first = random.Random(f"{shape}{seed}"), HEADERS[shape], [], seed == 2
    for step in range(7):
        kind = chance.choice(["month", "again", "cumulative", "last two"]) if months else "month"
        if kind != "again":
            rows = month_of_answers(len(months) + 1, chance.randint(30, 60), chance)
            months.append(in_shape(shape, len(months), rows))
        chosen = {"month": months[-1:], "again": [chance.choice(months)], "cumulative": months}.get(kind, months[-2:])
        rows = [row for month in chosen for row in month][:: -1 if newest_first else 1]
        report = bring(project, f"{step}.csv", [header, *rows], BY_COMMENT)
        assert outcome(report)[0] == {"month": "new", "again": "same"}.get(kind, "cumulative")
        table = given_back(project, len(header))[1:]
        assert sorted(table) == sorted(row for month in months for row in month)
        assert kind != "cumulative" or table == rows
    assert project.documents.counts().documents == sum(bool(row[-1]) for month in months for row in month)


@pytest.mark.parametrize("shape", HEADERS)
def test_a_corrected_copy_changes_its_rows_keeps_their_answers_and_can_be_undone(project, shape):
    header, rows = HEADERS[shape], in_shape(shape, 1, month_of_answers(1, 60))
    bring(project, "january.csv", [header, *rows], BY_COMMENT)
    blank = next(at for at, row in enumerate(rows) if at > 9 and not row[-1])
    long = next(at for at, row in enumerate(rows) if at > 9 and len(row[-1]) > 30)
    (typo,) = find_documents(project, Filter(search=f'"{rows[long][-1]}"'))
    project.review(typo, ids_of(project, "Praise"))
    before, corrected = contents(project), [list(row) for row in rows]
    corrected[long][-1] += " indeed"
    corrected[blank][-1] = "It was typed in later"
    rerated = [at for at, row in enumerate(rows) if row[-1] == "good"][:2] if len(header) > 1 else []
    for at in rerated:
        corrected[at][-2] = "9"

    report = bring(project, "corrected.csv", [header, *corrected], BY_COMMENT)
    assert outcome(report) == ("corrected", 0, 60, 2 + len(rerated))
    assert given_back(project, len(header))[1:] == corrected
    assert find_documents(project, Filter(search="indeed")) == [typo]
    assert project.documents.get(typo).labels == ids_of(project, "Praise")
    assert not check_project(project)

    project.journal.undo()
    assert (contents(project), given_back(project, len(header))[1:]) == (before, rows)
    assert find_documents(project, Filter(search="indeed")) == []


def test_stock_answers_alone_are_asked_about_and_either_answer_is_followed(project):
    first = [["Comment"], ["good"], ["n/a"], ["good"]]
    bring(project, "january.csv", first)
    before = contents(project)
    with pytest.raises(UnclearFile, match=r"february\.csv is much like 'january\.csv'"):
        bring(project, "february.csv", [*first, ["fine"]])
    assert contents(project) == before
    assert outcome(bring(project, "february.csv", [*first, ["fine"]], treat_as="update")) == ("cumulative", 1, 3, 0)
    project.journal.undo()
    assert outcome(bring(project, "february.csv", [*first, ["fine"]], treat_as="new")) == ("new", 4, 0, 0)


def test_the_same_stock_answers_on_other_days_are_new_rows(project):
    for month in (1, 2):
        rows = [[f"2026-0{month}-1{day}", "5", text] for day, text in enumerate(["good", "n/a", "good", ""])]
        assert outcome(bring(project, "answers.csv", [HEADER, *rows], BY_COMMENT)) == ("new", 4, 0, 0)


def test_a_wholly_other_text_replaces_a_document_only_when_the_person_says_so(project):
    rows = [["id", "text"], *([str(number), text] for number, text in enumerate(LONG))]
    bring(project, "a.csv", rows)
    project.review(4, ids_of(project, "Praise"))
    rows[4][1] = "Dogs run loose on the upper deck every morning"
    with pytest.raises(UnclearFile, match="such as its row 5"):
        bring(project, "b.csv", rows)
    bring(project, "b.csv", rows, treat_as="update")
    assert given_back(project, 3) == [[*rows[0], "Assigned label, level 1"], *([*row, ""] for row in rows[1:])]
    assert [each.text for each in project.documents] == [text for _, text in rows[1:]]


def test_rows_that_were_numbered_again_are_known_by_their_texts(project):
    bring(project, "a.csv", [["id", "text"], *enumerate(LONG[1:], 1)])
    project.review(1, ids_of(project, "Praise"))
    assert bring(project, "b.csv", [["id", "text"], *enumerate(LONG, 1)]).added == 1
    assert [row[1:] for row in given_back(project, 3)[1:3]] == [[LONG[0], ""], [LONG[1], "Praise"]]


def test_a_column_that_changes_with_every_export_hides_no_row(project):
    rows = month_of_answers(1, 50)
    for day, part in (("Monday", rows[:30]), ("Friday", rows)):
        bring(project, "export.csv", [["Exported", *HEADER], *([day, *row] for row in part)], BY_COMMENT)
    assert given_back(project, 4)[1:] == [["Friday", *row] for row in rows]


def test_a_part_of_the_table_with_a_new_column_adds_it_and_loses_none(project):
    rows = month_of_answers(1, 40, stock=0)
    bring(project, "all.csv", [HEADER, *rows], BY_COMMENT)
    report = bring(project, "some.csv", [["Comment", "Ward"], *([row[2], "North"] for row in rows[5:9])], BY_COMMENT)
    assert (outcome(report), report.files[0].left_out) == (("corrected", 0, 4, 4), 36)
    wards = ["North" * (5 <= at < 9) for at in range(40)]
    assert given_back(project, 4) == [[*HEADER, "Ward"], *([*row, ward] for row, ward in zip(rows, wards, strict=True))]


def test_a_rejected_row_is_kept_and_gets_its_document_once_it_is_mended(new_project):
    project, rows = new_project(single_label=True), [["text", "label"], *([text, "Praise"] for text in LONG)]
    rows[2][1] = "Praise; Billing"
    assert len(bring(project, "a.csv", rows).rejected) == 1 and given_back(project, 2) == rows
    rows[2][1] = "Billing"
    assert bring(project, "a.csv", rows).added == 1 and given_back(project, 2) == rows


def test_a_month_in_which_nobody_wrote_anything_is_kept(project):
    january, february = month_of_answers(1, 20), [["2026-02-01", "4", ""], ["2026-02-02", "5", ""]]
    bring(project, "january.csv", [HEADER, *january], BY_COMMENT)
    assert bring(project, "february.csv", [HEADER, *february], BY_COMMENT).blank == 2
    assert outcome(bring(project, "both.csv", [HEADER, *january, *february], BY_COMMENT))[0] == "same"
    project.journal.undo()
    assert given_back(project, 3)[1:] == january


def test_a_share_made_before_a_text_was_corrected_doubles_nothing(project, tmp_path):
    rows = [["id", "text"], *([str(number), text] for number, text in enumerate(LONG))]
    bring(project, "a.csv", rows)
    (share,) = hand_out(project, ["second"], tmp_path / "shares", overlap=0)
    with open_share(share.file, tmp_path / "theirs", project.encoder) as theirs:
        theirs.review(1, ids_of(theirs, "Praise"))
        hand_back(theirs, tmp_path / "back.rubricator")
    rows[1][1] += "!"
    bring(project, "a.csv", rows)
    assert merge(project, [tmp_path / "back.rubricator"]).added == 0
    assert project.documents.get(1).labels == ids_of(project, "Praise")
