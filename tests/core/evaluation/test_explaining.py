import shutil
from dataclasses import replace

import pytest
from corpus import add, ids_of, messages
from scipy.special import expit

from rubricator.core.analysis.quality import HeldOutExample, confusion_matrix
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.domain.words import without_words
from rubricator.core.evaluation.comparison import label_differences
from rubricator.core.evaluation.explaining import (
    Explanation,
    GivenLabels,
    ModelChoice,
    labels_to_contrast,
    model_that_erred,
)
from rubricator.core.evaluation.influence import learned_neighbours, strongest_pulls
from rubricator.core.evaluation.label_profile import profile_label
from rubricator.core.formats.record import Record
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.predicting import load_predictor, predict_records
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.model_changes import describe_model_changes
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain

MIXED = "please repay my order, refund the money, but it was late"
PATHS = ("Billing/Refund", "Shipping/Delay", "Praise", "Billing")


def labels_of(project):
    return [min(ids_of(project, each)) for each in PATHS]


def opener(project):
    return lambda model: load_predictor(project.models_folder / model.id)


def written(text, words):
    return [text[word.start : word.end] for word in words]


@pytest.mark.parametrize(("single_label", "head"), [(False, "glen"), (True, "lguided")])
def test_contributions_add_up_to_the_logit_with_one_run_of_the_encoder_and_deleting_words_bears_them_out(
    new_project, trainer, monkeypatch, single_label, head
):
    project = new_project(single_label=single_label)
    add(project, [{"text": MIXED}, *messages(20)])
    refund, delay, _, billing = labels_of(project)
    project.labels.change(refund, words={"repay": True})
    model = retrain(project, trainer, TrainOptions(head))
    predictor, runs, encode = opener(project)(model), [], Encoder.encode
    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "encode", lambda self, texts: runs.extend(texts) or encode(self, texts))
        prediction = predictor.explain(MIXED)
    assert runs.count(MIXED) == 1 and len(runs) == len(set(runs))
    scores = prediction.suggestion.scores
    for label_id in (refund, delay, billing):
        found = prediction.contributions(label_id)
        assert expit(found.baseline + sum(word.weight for word in found.words)) == pytest.approx(
            scores[label_id], abs=1e-4
        )
    found, contrast = prediction.contributions(refund), prediction.contributions(refund, delay)
    assert written(MIXED, found.in_favour[:1] + found.against[:1]) == ["repay", "late"]
    assert written(MIXED, contrast.against[:1]) == ["late"]
    assert contrast.baseline + sum(word.weight for word in contrast.words) == pytest.approx(contrast.logit)
    assert prediction.contributions(delay, refund).logit == pytest.approx(-contrast.logit)
    lower, higher = predictor.predict([without_words(MIXED, [(each.start, each.end)]) for each in found.strongest(1)])
    assert lower.suggestion.scores[refund] < scores[refund] < higher.suggestion.scores[refund]

    (line,) = predict_records(predictor, [Record(MIXED, "1")], 2)
    listed = line["contributions"]["Billing/Refund"]
    assert [each["start"] for each in listed] == [word.start for word in found.strongest(2)]
    assert listed[0]["weight"] > 0 > listed[-1]["weight"]
    assert [predictor.explain(each).contributions(refund).words for each in ("", "?!")] == [[], []]

    explained = Explanation.of(project, opener(project), ModelChoice(model), project.documents.get(1))
    if head == "glen":
        assert explained.attention(refund, "global") != explained.attention(refund, "local")
    else:
        assert {7, 13} <= explained.matched_vectors(refund).keys()


def test_a_paper_model_is_explained_by_deleting_each_word(project, trainer):
    add(project, messages(20))
    predictor = opener(project)(retrain(project, trainer, TrainOptions(recipe="paper", epochs=1)))
    refund, text = labels_of(project)[0], "refund my refund today"
    assert predictor.explain(text, occlude=False).contributions(refund) is None
    found = predictor.explain(text).contributions(refund)
    together = sum(word.weight for word in found.words if text[word.start] == "r")
    assert found.baseline is None and len(found.words) == 4 and together
    assert expit(found.logit - together) == pytest.approx(
        predictor.predict([" my  today"])[0].suggestion.scores[refund], abs=1e-5
    )


def test_an_error_is_explained_by_the_fit_that_made_it_and_traced_to_wrong_answers(new_project, trainer):
    project, rows = new_project(single_label=True), messages(40)
    wrong = [{"text": f"zebra quartz {each}", "labels": ["Praise"]} for each in ("refund", "money order", "credit it")]
    add(
        project,
        [*wrong, *rows[1:], {"text": "it was late", "labels": ["Billing/Invoice"]}, {"text": "zebra quartz repay"}],
    )
    refund, _, praise, _ = labels_of(project)
    model, open_model = retrain(project, trainer), opener(project)
    for example in held_out_examples(project, model)[::5]:
        explained = Explanation.of(
            project, open_model, ModelChoice(model, True), project.documents.get(example.document_id)
        )
        assert explained.choice.held_out and example.document_id not in explained.learned
        assert explained.suggestion.scores == pytest.approx(example.suggestion.scores, abs=0.005)
    error = next(each for each in held_out_examples(project, model) if not each.is_right)
    document, answer = project.documents.get(error.document_id), GivenLabels(error.given)
    choice = model_that_erred(project, open_model, model, document, answer)
    assert labels_to_contrast(Explanation.of(project, open_model, choice, document).suggestion, answer) == (
        *error.suggested,
        *error.given,
    )

    explained = Explanation.of(project, open_model, ModelChoice(model, True), project.documents.get(44))
    assert not explained.choice.held_out
    pulls = strongest_pulls(project.tree(), learned_neighbours(project, explained), praise, refund, 3)
    assert pulls[0].document.id <= 3 and pulls[0].strength > 0

    project.bulk.correct_answer(1, frozenset([praise]), frozenset([refund]))
    project.review(44, frozenset([praise]), explained.suggestion.as_shown(explained.suggestion.labels))
    project.labels.change(praise, words={"zebra": False})
    later = retrain(project, trainer)
    assert project.documents.model_first_shown(44) == model.id
    assert (
        describe_model_changes(project, model, later)
        == "1 answer added; 1 answer corrected; 'zebra' marked as no evidence."
    )
    shutil.rmtree(project.models_folder / model.id)
    assert (
        describe_model_changes(project, model, later)
        == "1 more example; corrections and marked words are not recorded."
    )


def test_correcting_one_label_keeps_the_others_and_leaves_unknown_ones_unknown(project):
    add(project, [{"text": "late refund"}, {"text": "thanks for the money"}])
    refund, delay, praise, _ = labels_of(project)
    project.review(1, frozenset([delay, praise]), drawn_at_random=True)
    project.bulk.answer_batch(praise, {2: frozenset([praise])})
    for each in (1, 2):
        project.bulk.correct_answer(each, frozenset([praise]), frozenset([refund]))
    whole, partial = (each.review for each in project.documents.many([1, 2]))
    assert whole.yes == {delay, refund} and whole.is_random_sample() and not whole.in_bulk
    assert (
        partial.yes == {refund}
        and partial.says_no_to(praise, project.tree())
        and not partial.decides(delay, project.tree())
    )


def test_a_labels_strongest_words_and_its_shortcut_are_found_within_the_limit_of_the_cache(project, trainer):
    signed = [
        {"text": f"{row['text']}\nZebra quartz {number}", "labels": ["Praise"]}
        for number, row in enumerate(messages(12, seed=3))
    ]
    add(project, [row | {"text": f"For my order. {row['text']}"} for row in [*messages(40), *signed]])
    predictor, (refund, _, praise, _) = opener(project)(retrain(project, trainer)), labels_of(project)
    shutil.rmtree(project.cache_folder)
    project.set_setting("cache_limit", 0)
    plain, carried = (profile_label(project, predictor, each, 5) for each in (refund, praise))
    assert not [path for path in project.cache_folder.rglob("*") if path.is_file()]
    assert set(plain.in_favour[0].text.split()) & {"refund", "money", "repay", "reimburse", "credit"}
    assert all(each.weight < 0 for each in plain.against) and plain.against and not plain.shortcuts
    (shortcut,) = carried.shortcuts
    assert shortcut.text.startswith("Zebra quartz") and (len(shortcut.document_ids), shortcut.elsewhere) == (12, 0)


def example(document_id, given, suggested):
    return HeldOutExample(document_id, frozenset(given), frozenset(), Suggestion("m", {}, tuple(suggested)))


def test_the_confusion_matrix_places_every_label_of_a_document_with_several():
    examples = [example(1, [1, 2], [1, 3]), example(2, [1, 2], [1]), example(3, [], [3]), example(4, [], [])]
    assert confusion_matrix(examples) == {
        (1, 1): [1, 2],
        (2, 3): [1],
        (2, None): [2],
        (None, 3): [3],
        (None, None): [4],
    }


def test_a_labels_difference_is_tested_and_corrected_for_the_other_tests(project):
    refund, delay, praise, _ = labels_of(project)
    given = [refund] * 10 + [delay] * 10 + [praise] * 10
    right = [example(number, [each], [each]) for number, each in enumerate(given)]
    missing = range(12), [*range(12, 16), 20]
    first, second = (
        [replace(each, suggestion=Suggestion("m", {}, ())) if each.document_id in own else each for each in right]
        for own in missing
    )
    found = label_differences(first, second, project.tree())
    assert [(each.label_id, len(each.first_only), len(each.second_only)) for each in found] == [
        (refund, 0, 10),
        (delay, 4, 2),
        (praise, 1, 0),
    ]
    assert [each.p for each in found] == [pytest.approx(2 * 2 / 2**10), pytest.approx(2 * 22 / 64), None]
