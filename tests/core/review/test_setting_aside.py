import pytest
from corpus import contents, ids_of
from survey_tables import bring, given_back

from rubricator.core.diagnostics.project_check import check_project
from rubricator.core.results.counts import count_results
from rubricator.core.results.tables import describe_base
from rubricator.core.review.non_answers import find_non_answers, new_non_answers, set_aside
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_out

TEXTS = ["n/a", "N/A.", "-", "Nothing", "nothing", "", "Pass", "pass", "The ferry left an hour late again"]
JANUARY = [["id", "text"], *([f"jan-{at}", text] for at, text in enumerate(TEXTS))]


@pytest.fixture
def survey(project):
    bring(project, "january.csv", JANUARY)
    return project


def choose(project, *texts):
    found = find_non_answers(project)
    return set_aside(project, found, list(map(found.named, texts)))


def proposed(project):
    return {each.text.casefold().strip("."): len(each.present) for each in new_non_answers(project)}


def test_they_leave_the_base_in_one_step_and_come_back_with_their_answers(survey):
    survey.review(1, ids_of(survey, "Praise"))
    before = contents(survey)
    assert proposed(survey) == {"n/a": 2, "-": 1}
    assert choose(survey, "n/a", "pass") == (4, 0) and not proposed(survey)
    results = count_results(survey)
    assert (results.sizes.sum(), results.people.sum(), survey.status()["non_answers"]) == (4, 0, 4)
    assert "Of 9 rows, 4 are counted, which leaves out 1 with no text and 4 with a non-answer." in describe_base(
        results
    )
    assert not check_project(survey)
    survey.journal.undo()
    assert contents(survey) == before and proposed(survey) == {"n/a": 2, "-": 1}
    survey.journal.redo()
    assert choose(survey) == (0, 4) and contents(survey) == before


def test_later_files_propose_again_and_double_no_row(survey, tmp_path):
    (share,) = hand_out(survey, ["first"], tmp_path / "shares")
    choose(survey, "n/a", "pass")
    assert merge(survey, [share.file]).added == 0
    february = [["feb-1", "PASS"], ["feb-2", "-"], ["feb-3", "no comment"]]
    report = bring(survey, "both.csv", JANUARY + february)
    assert (report.added, survey.rows.counts().rows, proposed(survey)) == (3, 12, {"pass": 1, "no comment": 1})


def test_the_table_given_back_marks_them_and_can_be_corrected(survey, new_project):
    choose(survey, "n/a", "-")
    table = given_back(survey, 9)
    source = table[0].index("Label source")
    assert [row[:2] for row in table] == JANUARY and [row[source] for row in table[1:5]] == ["non-answer"] * 3 + [""]
    assert bring(survey, "back.csv", table).entry_id is None
    bring(other := new_project(), "back.csv", table)
    assert other.rows.counts() == survey.rows.counts() and other.journal.undo() and not other.rows.counts().rows
    before = contents(survey)
    table[1][2], table[3][1] = "Praise", "The crew found my bag and kept it safe"
    bring(survey, "corrected.csv", table, treat_as="update")
    assert survey.documents.get(1).labels == ids_of(survey, "Praise")
    assert (survey.rows.counts().non_answers, survey.rows.counts().rows) == (1, 9)
    assert survey.journal.undo() and contents(survey) == before and survey.rows.counts().non_answers == 3


def test_the_command_lists_sets_aside_and_brings_back(survey, as_json, command):
    assert [each["proposed"] for each in as_json("non-answers", survey.folder)["texts"]] == [True, True, False, False]
    assert as_json("non-answers", survey.folder, "--set-aside", "--keep", "-", "--add", "pass")["set_aside"] == 4
    assert "'ferry' is not a text" in command("non-answers", survey.folder, "--add", "ferry")[2]
    assert as_json("non-answers", survey.folder, "--bring-back")["brought_back"] == 4
