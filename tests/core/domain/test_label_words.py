import pytest
from colleagues import label
from corpus import add, contents, ids_of, messages

from rubricator.core.domain.label_words import MAX_PHRASES, occurrences, words_of
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.training.retrain import retrain, retrain_if_behind
from rubricator.core.util.errors import RubricatorError


def words(project, path):
    return words_of(project.tree()[label(project, path)])


def test_marks_are_edits_that_can_be_undone_and_follow_a_merge(project):
    before, (refund,), (invoice,) = (
        contents(project),
        *(ids_of(project, f"Billing/{each}") for each in ("Refund", "Invoice")),
    )
    project.labels.change(refund, words={" (Money\n back!": True})
    assert project.journal.recent(1)[0].description == "Mark “Money back” as evidence for Billing/Refund"
    project.labels.change(refund, words={"money BACK": False, "tax": True, "late": True})
    project.labels.change(invoice, words={"money back": True, "late": None})
    project.labels.change(refund, words={"Late": None})
    assert words(project, "Billing/Refund") == {"tax": True, "Money back": False}
    project.labels.merge(refund, invoice)
    assert words(project, "Billing/Invoice") == {"money back": True, "tax": True}
    while project.journal.undo():
        pass
    assert contents(project) == before


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        (["?!"], "no word"),
        (["a " * 40], "60 characters"),
        (["a; b"], "semicolon"),
        ([f"w{number}" for number in range(MAX_PHRASES + 1)], "100 marked words"),
    ],
)
def test_what_cannot_be_marked_is_refused(project, marked, cause):
    with pytest.raises(RubricatorError, match=cause):
        project.labels.change(*ids_of(project, "Praise"), words=dict.fromkeys(marked, True))


def test_a_phrase_is_found_as_whole_words_in_any_case():
    assert occurrences("Share, shareholder, a  SHARE\nprice (c++) 退款了", ["share price", "c", "退款"]) == [
        (23, 34),
        (36, 37),
        (41, 43),
    ]


def test_words_that_colleagues_marked_are_joined(new_team):
    team = new_team()
    first = team.colleagues[0]
    team.lead.labels.change(label(team.lead, "Praise"), words={"lovely": True, "order": False})
    first.labels.change(label(first, "Praise"), words={"great": True})
    team.merge()
    assert words(team.lead, "Praise") == {"lovely": True, "great": True, "order": False}


def test_no_colleagues_words_are_lost_over_several_rounds(new_team):
    team = new_team()
    first, second = team.colleagues[:2]
    for who, marked in (
        (team.lead, {"lovely": True}),
        (first, {"great": True}),
        (second, {"super": True, "lovely": False}),
    ):
        who.labels.change(label(who, "Praise"), words=marked)
    first.labels.change(label(first, "Billing/Refund"), words={"money back": True})
    team.lead.labels.merge(label(team.lead, "Billing/Refund"), label(team.lead, "Billing/Invoice"))
    team.merge()
    assert words(team.lead, "Praise") == {"lovely": True, "great": True, "super": True}
    assert words(team.lead, "Billing/Invoice") == {"money back": True}
    first.labels.change(label(first, "Praise"), words={"nice": True, "great": None})
    team.merge()
    assert words(team.lead, "Praise") == {"lovely": True, "super": True, "nice": True}


def test_a_model_is_behind_once_words_are_marked(project, trainer):
    add(project, messages(12, labelled=False))
    first = retrain_if_behind(project, trainer)
    project.labels.change(label(project, "Praise"), words={"great": True})
    assert first != retrain_if_behind(project, trainer) == retrain_if_behind(project, trainer)


@pytest.mark.parametrize(("single_label", "labelled"), [(False, False), (True, True)])
def test_the_next_model_obeys_in_its_scores_and_its_shading(new_project, trainer, single_label, labelled):
    project = new_project(single_label=single_label)
    add(project, messages(40, labelled=labelled))
    (praise,), (damage,) = ids_of(project, "Praise"), ids_of(project, "Shipping/Damage")
    texts = ["the Zebra quartz order was great", "quartz zebra was great", "a torn order, and dented"]

    def predictions():
        found = load_predictor(project.models_folder / retrain(project, trainer).id).predict(texts)
        for text, each, label_id in zip(texts, found, (praise, praise, damage), strict=True):
            shaded = [text[word.start : word.end] for word in each.evidence(label_id) if word.weight]
            yield each.suggestion.scores[label_id], shaded

    before = list(predictions())
    project.labels.change(praise, words={"zebra quartz": True})
    project.labels.change(*ids_of(project, "Shipping"), words={"torn": False})
    after = list(predictions())
    assert before[0][1][0] == after[1][1][0] == "great" and set(after[0][1][:2]) == {"Zebra", "quartz"}
    assert after[0][0] > before[0][0]
    assert set(before[2][1]) == {"torn", "dented", "order"} and set(after[2][1]) == {"dented", "order"}
    assert after[2][0] < before[2][0]


def test_the_command_marks_and_lists_words(as_json, project):
    command = ("labels", project.folder, "words", "Praise")
    as_json(*command, "--evidence", "well done", "--evidence", "x", "--not-evidence", "a")
    assert as_json(*command, "--forget", "X") == {"path": "Praise", "evidence": ["well done"], "not_evidence": ["a"]}
