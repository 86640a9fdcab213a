import pytest
from colleagues import answer
from corpus import add

from rubricator.core.team.agreement import measure_agreement


def import_answers(project, answers_by_person):
    for who, given in answers_by_person.items():
        rows = [{"text": f"unit {n}", "labels": [value]} for n, value in enumerate(given) if value != "."]
        add(project, rows, annotator=who)


def test_alpha_equals_the_published_example(new_project):
    """Four observers and twelve units with gaps, from a paper, as the tests of NLTK quote them."""
    project = new_project(labels={}, single_label=True)
    import_answers(project, {"A": "123321412...", "B": "1233224125..", "C": ".33323422513", "D": "12332441251."})
    found = measure_agreement(project)
    assert (found.documents, len(found.pairs), found.disputes) == (11, 6, 3)
    assert found.alpha.value == pytest.approx(0.743421052632)


def test_kappa_equals_the_published_example(new_project):
    """Two readers of fifty grant proposals, from howcodex.com/statistics/cohen_kappa_coefficient.htm."""
    project = new_project(labels={}, single_label=True)
    import_answers(project, {"A": "Y" * 25 + "N" * 25, "B": "Y" * 20 + "N" * 5 + "Y" * 10 + "N" * 15})
    summary = measure_agreement(project).summary()
    assert summary["pairs"] == [{"annotators": ["A", "B"], "documents": 50, "kappa": pytest.approx(0.4)}]
    by_hand = 1 - 99 * 15 / (55 * 45)  # of 100 answers 55 are a yes, and 15 pairs differ
    assert summary["labels"] == {"Y": pytest.approx(by_hand), "N": pytest.approx(by_hand)}


def test_unknown_labels_and_answers_made_with_others_in_view_are_left_out(new_team):
    team = new_team()
    assert measure_agreement(team.lead).summary()["alpha"] is None
    first, second = team.colleagues
    first.add_label("New")
    answer(first, 1, "Billing/Refund", "New")
    answer(second, 1, "Billing/Invoice")
    answer(first, 2, "Praise", "New")
    answer(second, 2, "Praise")
    answer(first, 3, "Praise")
    team.merge()
    before = measure_agreement(team.lead).summary()
    assert (before["documents"], before["disputes"]) == (2, 1)
    assert before["labels"] == {"Billing": 1, "Billing/Refund": 0, "Billing/Invoice": 0, "Praise": 1, "New": None}
    for document_id in (1, 2, 3):
        answer(team.lead, document_id, "Praise")
    assert measure_agreement(team.lead).summary() == before | {"disputes": 0}
