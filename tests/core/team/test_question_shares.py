"""Shares and merges find their own question."""

import shutil

import pytest
from questions import BETTER, answer, answers, import_survey, texts

from rubricator.core.project import Project
from rubricator.core.team.agreement import measure_agreement
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_back, hand_out, open_share
from rubricator.core.util.errors import RubricatorError


@pytest.fixture
def survey(new_project, tmp_path):
    first = new_project(labels={("Staff",): "", ("Food",): ""})
    return first, import_survey(first, tmp_path / "march.csv")


@pytest.fixture
def handed_back(survey, tmp_path, encoder_folder):
    first, second = survey
    first.labels.change(first.tree().find(("Staff",)).id, guideline="Only for the first question.")
    (share,) = hand_out(second, ["Colleague"], tmp_path / "out", overlap=0)
    with open_share(share.file, tmp_path / "theirs", str(encoder_folder)) as theirs:
        assert (texts(theirs), theirs.questions.current().name) == (texts(second), BETTER)
        assert not any(label.guideline for label in theirs.tree())
        answer(theirs, "R-1002", "Food")
        hand_back(theirs, tmp_path / "back.rubricator")
    return tmp_path / "back.rubricator"


def test_a_hand_back_goes_to_its_question_whichever_is_open(survey, handed_back):
    first, second = survey
    assert (len(first.handed_out.ids()), len(second.handed_out.ids())) == (0, 4)
    answer(second, "R-1002", "Food")
    (note,) = merge(first, [handed_back]).notes
    assert f"belongs to the question '{BETTER}'" in note
    assert (answers(first), len(texts(first))) == ({}, 4)
    assert [measure_agreement(each).documents for each in survey] == [0, 1]
    assert second.journal.undo().description == "Merge back.rubricator"


def test_a_hand_back_for_a_removed_question_is_refused(survey, handed_back):
    survey[0].questions.remove(BETTER)
    with pytest.raises(RubricatorError, match="does not have"):
        merge(survey[0], [handed_back])


def test_a_whole_copy_is_merged_question_by_question(survey, tmp_path):
    first, second = survey
    first.close()
    with Project.open(shutil.copytree(first.folder, tmp_path / "copy")) as copy:
        copy.sign_as("Colleague")
        import_survey(copy, tmp_path / "april.csv", [["R-2001", "East", "", "The lift was broken all week"]])
        answer(copy, "R-1001", "Staff")
        answer(copy.question(BETTER), "R-2001", "Food")
        copy.questions.add("Urgency")
    (note,) = merge(second, [tmp_path / "copy"]).notes
    assert "'Urgency', which this project does not have" in note
    assert (answers(first), answers(second)) == ({"R-1001": ["Staff"]}, {"R-2001": ["Food"]})
    assert [each.rows.counts().rows for each in survey] == [7, 7]
