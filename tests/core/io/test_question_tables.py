"""One table goes in, serves several questions, and comes back."""

import json
from datetime import date

import openpyxl
import pytest
from questions import APRIL, BETTER, HEADINGS, MARCH, WELL, answer, answers, import_survey, read, save, texts

from rubricator.app.wording.imports import import_summary
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files, read_like_earlier
from rubricator.core.io.original_export import export_original
from rubricator.core.results.counts import count_results
from rubricator.core.util.errors import Cancelled, RubricatorError

THEMES = {("Staff",): "", ("Food",): "", ("Waiting",): ""}


@pytest.fixture
def survey(new_project, tmp_path):
    first = new_project(labels=THEMES)
    return first, import_survey(first, tmp_path / "march.csv")


def again(project, path, **options):
    return import_files(project, [read_like_earlier(project, path)[0]], **options)


def test_a_second_month_reaches_every_question_and_one_undo_takes_it_back(survey, tmp_path):
    first, second = survey
    answer(second, "R-1002", "Food")
    report = again(first, save(tmp_path / "april.csv", MARCH + APRIL))
    assert (report.added, report.questions[second.question_id].added) == (1, 2)
    assert answers(second) == {"R-1002": ["Food"], "R-1007": ["Food"]}  # the same words again
    results = count_results(second, Breakdown(by_import=True))
    assert dict(zip(results.groups.names, results.sizes.tolist(), strict=True)) == {"march.csv": 4, "april.csv": 2}
    second.journal.undo()
    assert [len(texts(each)) for each in survey] == [4, 4]


def test_other_headings_do_not_make_a_later_questions_column_the_firsts(survey, tmp_path):
    first, second = survey
    rows = [[*row, "web"] for row in APRIL]
    import_files(first, [Source(save(tmp_path / "april.csv", rows, [*HEADINGS, "Channel"]))])
    assert list(texts(first).values())[4:] == [APRIL[0][2]]
    assert list(texts(second).values())[4:] == [row[3] for row in APRIL]


def test_a_table_that_lacks_a_questions_column_says_so(survey, tmp_path):
    file = save(tmp_path / "april.csv", [row[:3] for row in APRIL], HEADINGS[:3])
    (note,) = import_files(survey[0], [Source(file)]).notes
    assert f"has no column '{BETTER}'" in note


def test_a_corrected_copy_keeps_the_answers_to_corrected_texts_only(survey, tmp_path):
    first, second = survey
    for each in ("R-1001", "R-1002", "R-1005"):
        answer(second, each, "Waiting")
    before, rows = texts(second), [list(row) for row in MARCH]
    rows[0][3], rows[1][3], rows[2][3], rows[4][3] = "I waited five hours to be seen", "Noisy", "No windows open", ""
    again(first, save(tmp_path / "corrected.csv", rows))
    assert texts(second) == {row[0]: row[3] for row in rows if row[3]}
    assert answers(second) == {"R-1001": ["Waiting"]}
    first.journal.undo()
    assert (texts(second), len(answers(second))) == (before, 3)


def test_a_cancelled_import_leaves_no_question_changed(survey, tmp_path):
    def cancel(step):
        if step.stage == "Imported":
            raise Cancelled

    with pytest.raises(Cancelled):
        again(survey[0], save(tmp_path / "april.csv", APRIL), progress=cancel)
    assert [(len(texts(each)), each.rows.counts().rows) for each in survey] == [(4, 6), (4, 6)]


def test_the_table_comes_back_with_each_questions_labels_and_takes_corrections(survey, tmp_path):
    first, second = survey
    answer(first, "R-1001", "Staff")
    answer(second, "R-1002", "Food")
    second.bulk.replace_machine_labels(
        {second.documents.named(["R-1001"])[0].id: [second.tree().find(("Food",)).id]}, ""
    )
    export_original(second, file := tmp_path / "back.csv")
    rows, (well, better) = read(file), (f"{name}: Assigned label" for name in (WELL, BETTER))
    assert [[row[name] for name in HEADINGS] for row in rows] == MARCH
    assert [(row[well], row[better], row[f"{BETTER}: Label source"]) for row in rows[:3]] == [
        ("Staff", "Food", "machine"),
        ("", "Food", "person"),
        ("", "", ""),
    ]
    assert again(first, file).entry_id is None
    rows[0][better], rows[2][well] = "Waiting", "Staff"
    first.questions.rename(BETTER, "Complaints")
    again(first, save(file, [row.values() for row in rows], rows[0]))
    assert answers(first) == {"R-1001": ["Staff"], "R-1003": ["Staff"]}
    assert answers(second) == {"R-1001": ["Waiting"], "R-1002": ["Food"]}


def test_a_files_labels_go_to_the_question_that_is_asked_and_to_no_other(new_project, tmp_path):
    project, rows = new_project(labels={}), [["t1", "My card was stolen"], ["t2", "How do I change my address?"]]
    import_files(
        project, [Source(save(tmp_path / "a.csv", [[*row, "Theme"] for row in rows], ["id", "text", "label"]))]
    )
    project.questions.add("Urgency", single_label=True)
    rows = [[*rows[0], "High"], ["t3", "The app is a little slow", "Low"]]
    import_files(project.question("Urgency"), [Source(save(tmp_path / "b.csv", rows, ["id", "text", "label"]))])
    assert answers(project.question("Urgency")) == {"t1": ["High"], "t3": ["Low"]}
    assert (answers(project), len(texts(project))) == ({"t1": ["Theme"], "t2": ["Theme"]}, 3)
    assert [label.name for label in project.tree()] == ["Theme"]
    export_original(project, tmp_path / "back.csv")
    assert read(tmp_path / "back.csv")[0]["label"] == "Theme"


def test_a_questions_own_export_comes_back_without_touching_the_rows(survey, tmp_path):
    first, second = survey
    export_file(second, file := tmp_path / "better.jsonl")
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    lines[1] |= {"labels": ["Food"], "state": "reviewed"}
    file.write_text(
        "\n".join(map(json.dumps, [*lines, {"id": "9", "text": "Unknown", "labels": [], "state": "unseen"}]))
    )
    before, report = texts(first), import_files(second, [Source(file)])
    assert (texts(first), answers(first), answers(second)) == (before, {}, {"R-1002": ["Food"]})
    assert [each.row for each in report.rejected] == [5]
    with pytest.raises(RubricatorError, match="import the whole table"):
        import_files(second, [Source(save(tmp_path / "part.csv", [[APRIL[1][3]]], [BETTER]))])


def test_a_workbooks_cells_are_the_same_columns_whether_or_not_the_first_question_is_blank(project, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Day", "Ward", "Stars", WELL, BETTER])
    for well, better in (("Kind nurses", "Cold food"), (None, "Long wait"), ("Clean room", "#N/A")):
        book.active.append([date(2026, 3, 4), 7, 4.5, well, better])
        book.active.cell(book.active.max_row, 2).number_format = "000"
    book.save(file := tmp_path / "survey.xlsx")
    import_files(project, [Source(file, ReadOptions((WELL,), question_columns=(BETTER,)))])
    same = {"Day": "2026-03-04", "Ward": "007", "Stars": 4.5}
    assert [each.meta for each in project.question(BETTER).documents] == [
        same | {WELL: "Kind nurses"},
        same | {WELL: ""},
    ]


def test_rows_that_share_a_document_share_it_in_a_later_question(project, tmp_path):
    rows = [["t1", "My card was stolen", "Cards"], ["t1", "My card was stolen", "Fraud"], ["t2", "Thank you", "Praise"]]
    import_files(project, [Source(save(tmp_path / "long.csv", rows, ["id", "text", "label"]))])
    project.questions.add("Urgency")
    urgency = project.question("Urgency")
    assert (list(texts(urgency)), urgency.documents.counts().documents) == (["t1", "t2"], 2)
    assert urgency.rows.counts().answered == 3


def test_a_replaced_text_leaves_no_document_behind_and_is_told(project, tmp_path):
    headings, labels = ["id", "text", "Reply", "label"], ("Cards", "Fraud")
    for name, reply in (("one.csv", "We have blocked it"), ("two.csv", "Ring your branch tomorrow")):
        path = save(
            tmp_path / name, [["t1", "My card was stolen on the bus today", reply, each] for each in labels], headings
        )
        report = import_files(project, [Source(path, ReadOptions(question_columns=("Reply",)))])
    assert [each.text for each in project.question("Reply").documents] == ["Ring your branch tomorrow"]
    assert "It lost 1 document whose text" in import_summary(report)


@pytest.mark.parametrize("text", ["Did not answer yet", "The lifts were out of order", ""])
def test_a_non_answer_follows_a_corrected_copy(survey, tmp_path, text):
    first, better = survey
    better.bulk.set_aside([better.documents.named(["R-1004"])[0].id])
    again(first, save(tmp_path / "fixed.csv", [[*row[:3], text] if row[0] == "R-1004" else row for row in MARCH]))
    assert (texts(better).get("R-1004", ""), better.documents.count_set_aside()) == (text, 0)
    first.journal.undo()
    assert ("R-1004" in texts(better), better.documents.count_set_aside()) == (False, 1)


def test_numbered_months_that_pass_the_first_question_over_do_not_overwrite_each_other(project, tmp_path):
    def month(name):
        rows = [[number, "Did not answer", f"What patient {number} said in {name}"] for number in range(1, 13)]
        options = ReadOptions(text_columns=(WELL,), id_column="id", question_columns=(BETTER,))
        return [Source(save(tmp_path / f"{name}.csv", rows, ["id", WELL, BETTER]), options)]

    import_files(project, month("May"))
    with pytest.raises(RubricatorError, match="whether the same people answered"):
        import_files(project, month("June"))


def test_a_table_that_lacks_the_first_questions_column_is_refused_with_the_cause(survey, tmp_path):
    path = save(tmp_path / "april.csv", [[row[0], row[3]] for row in APRIL], ["Response ID", BETTER])
    with pytest.raises(RubricatorError, match=r"no column 'What went well\?', which the first question reads"):
        import_files(survey[0], [Source(path)])


def test_a_new_project_takes_every_questions_labels_from_a_table_given_back(survey, new_project, tmp_path):
    first, better = survey
    answer(first, "R-1001", "Staff")
    answer(better, "R-1002", "Food")
    better.bulk.set_aside([better.documents.named(["R-1004"])[0].id])
    export_original(first, path := tmp_path / "back.csv")
    other = new_project(labels={})
    report = import_files(other, [Source(path, ReadOptions(id_column="Response ID")).with_separate_questions()])
    theirs = other.question(BETTER)
    assert (answers(other), answers(theirs), report.notes) == ({"R-1001": ["Staff"]}, {"R-1002": ["Food"]}, [])
    assert (texts(theirs), len(theirs.tree())) == (texts(better), 1)


def test_a_name_is_masked_in_a_row_that_is_blank_for_the_first_question(project, tmp_path):
    rows = [["Zubrowka Vantongeren", "", "More tea would be welcome"], ["", "The nurses were kind", ""]]
    options = ReadOptions(text_columns=(WELL,), question_columns=(BETTER,))
    import_files(project, [Source(save(tmp_path / "in.csv", rows, ["Name", WELL, BETTER]), options)])
    export_original(project, tmp_path / "back.csv", masked=True)
    assert read(tmp_path / "back.csv")[0]["Name"] == "[name]"


def test_rows_with_no_ids_are_known_by_their_long_answers_to_a_later_question(project, tmp_path):
    def take(name, rows):
        options = ReadOptions(text_columns=(WELL,), question_columns=(BETTER,))
        import_files(project, [Source(save(tmp_path / name, rows, [WELL, BETTER]), options)])

    march = [row[2:] for row in MARCH]
    april = [["", f"The lift on floor {floor} was out of order again"] for floor in range(7)]
    take("march.csv", march)
    take("april.csv", april[:5])
    take("april again.csv", april[2:])
    april[2][1] += " today"
    take("both.csv", march + april)
    export_original(project, tmp_path / "back.csv")
    assert [[row[WELL], row[BETTER]] for row in read(tmp_path / "back.csv") if row[BETTER]] == [
        row for row in march + april if row[1]
    ]
